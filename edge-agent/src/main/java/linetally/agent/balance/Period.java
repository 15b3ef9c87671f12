package linetally.agent.balance;

import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import linetally.agent.event.Json;
import linetally.agent.support.Words;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * From one instant up to, and without, another.
 *
 * @param shift its name, if it is one
 */
public record Period(Instant from, Instant to, @Nullable String shift) {
  private static final Duration LONGEST = Duration.ofDays(366);
  private static final DateTimeFormatter LOCAL =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm", Locale.ROOT);

  /**
   * Reads two times: RFC 3339, or a date with or without a time in the plant's zone.
   *
   * @throws IllegalArgumentException with a sentence for the user
   */
  public static Period between(String from, String to, ZoneId zone) {
    Period period = new Period(time(from, zone), time(to, zone), null);
    if (!period.from.isBefore(period.to)) {
      throw new IllegalArgumentException("The period must end after it starts.");
    }
    if (period.length().compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException("A period may be at most 366 days long.");
    }
    return period;
  }

  private static Instant time(String given, ZoneId zone) {
    // A plus that was not escaped in a URL arrives as a space.
    String text =
        given
            .strip()
            .replaceFirst("^(\\d{4}-\\d\\d-\\d\\d)$", "$1T00:00")
            .replaceFirst("^(.{10}) ", "$1T")
            .replaceFirst(" (\\d\\d:?\\d\\d)$", "+$1")
            .replaceFirst("([-+]\\d\\d)(\\d\\d)$", "$1:$2");
    try {
      TemporalAccessor parsed =
          DateTimeFormatter.ISO_DATE_TIME.parseBest(
              text, OffsetDateTime::from, LocalDateTime::from);
      if (parsed instanceof LocalDateTime local) {
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
        if (offsets.size() != 1) {
          String fault =
              local + (offsets.isEmpty() ? " does not exist in " : " comes twice in ") + zone;
          String example = "" + local + zone.getRules().getOffset(local);
          throw new IllegalArgumentException(
              fault + ", because the clocks change. Add the offset, such as " + example + ".");
        }
        parsed = local.atOffset(offsets.get(0));
      }
      if (text.matches("\\d{4}-.*")) {
        return Instant.from(parsed).truncatedTo(ChronoUnit.MILLIS);
      }
    } catch (DateTimeParseException e) {
      LoggerFactory.getLogger(Period.class).trace("Not a time", e);
    }
    throw new IllegalArgumentException(
        "%s is not a time. Write it as 2026-09-28T06:00, in the plant's zone, or add an offset."
            .formatted(Json.quoted(TextNode.valueOf(given))));
  }

  public Duration length() {
    return Duration.between(from, to);
  }

  public boolean holds(Instant time) {
    return !time.isBefore(from) && time.isBefore(to);
  }

  /** For people: {@code Shift night, 2026-10-24 22:00 to 2026-10-25 06:00 (9h, Europe/Berlin)}. */
  public String words(ZoneId zone) {
    String span = local(from, zone) + " to " + local(to, zone);
    String length = " (" + Words.duration(length().toMillis()) + ", " + zone + ")";
    return (shift == null ? "" : "Shift " + shift + ", ") + span + length;
  }

  static String local(Instant time, ZoneId zone) {
    return LOCAL.format(time.atZone(zone));
  }
}
