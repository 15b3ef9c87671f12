package linetally.agent.source.plc;

import com.google.common.base.Splitter;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;
import org.jspecify.annotations.Nullable;

/**
 * When a counter is meant to be reset.
 *
 * @param times of day
 * @param with the field with whose change it is reset
 * @param declared whether the site has said so, and the counter has no other resets
 */
public record PlannedResets(
    List<LocalTime> times, ZoneId zone, @Nullable String with, boolean declared) {
  /** People reset a counter some minutes early or late, and a PLC's clock drifts. */
  static final long NEAR = Duration.ofMinutes(15).toMillis();

  /**
   * Reads the settings {@code resets} and {@code reset-with}.
   *
   * @param shiftChanges when the plant's shifts start and end
   */
  public static PlannedResets read(Section section, List<LocalTime> shiftChanges, ZoneId zone) {
    String with = section.find("reset-with").map(Setting::text).orElse(null);
    List<String> fields = List.copyOf(section.names("fields").keys());
    if (with != null && !fields.contains(with)) {
      throw section
          .get("reset-with")
          .wrong(
              "names "
                  + with
                  + ", which is not among the source's fields"
                  + Section.didYouMean(with, fields));
    }
    List<Setting> planned = section.list("resets");
    if (planned.stream().anyMatch(given -> given.text().equalsIgnoreCase("never"))) {
      if (planned.size() > 1 || with != null) {
        throw section
            .get("resets")
            .wrong("is never, which does not go with a time or with reset-with. Keep one");
      }
      return new PlannedResets(List.of(), zone, null, true);
    }
    List<LocalTime> times = new ArrayList<>();
    for (Setting given : planned) {
      boolean byShift = given.text().matches("(?i)shifts?");
      if (byShift && shiftChanges.isEmpty()) {
        throw given.wrong("is shift, and the configuration names no shifts. Add balance.shifts");
      }
      times.addAll(
          byShift
              ? shiftChanges
              : Splitter.on(',')
                  .trimResults()
                  .splitToStream(given.text())
                  .map(text -> timeOfDay(given, text))
                  .toList());
    }
    return new PlannedResets(List.copyOf(times), zone, with, with != null || !times.isEmpty());
  }

  private static LocalTime timeOfDay(Setting setting, String text) {
    try {
      return LocalTime.parse(
          text.replace("24:00", "00:00"), DateTimeFormatter.ofPattern("H:mm[:ss]", Locale.ROOT));
    } catch (DateTimeParseException e) {
      throw setting.wrong("must be never, shift, or times of day such as [\"06:00\", \"14:00\"]");
    }
  }

  /** Whether one is planned between two times. */
  boolean isWithin(long from, long to) {
    LocalDate today = LocalDate.ofInstant(Instant.ofEpochMilli(to), zone);
    return today
        .minusDays(1)
        .datesUntil(today.plusDays(2))
        .flatMap(day -> times.stream().map(time -> day.atTime(time).atZone(zone).toInstant()))
        .anyMatch(planned -> planned.toEpochMilli() >= from && planned.toEpochMilli() <= to);
  }
}
