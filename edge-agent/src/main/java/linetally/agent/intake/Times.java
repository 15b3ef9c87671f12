package linetally.agent.intake;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.CharMatcher;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import org.slf4j.LoggerFactory;

/** Reads the times in a source's records. */
final class Times {
  private static final String OFFSET = "[ ][XXX][XX][X]";

  /** The spellings that mean one thing everywhere. */
  private static final List<DateTimeFormatter> PLAIN =
      Stream.of(
              "uuuu-M-d",
              "uuuu/M/d",
              "uuuu.M.d",
              "d.M.uuuu",
              "d MMM uuuu",
              "d-MMM-uuuu",
              "d MMMM uuuu",
              "MMM d[,] uuuu",
              "MMMM d[,] uuuu")
          .flatMap(
              date ->
                  Stream.of("h:mm[:ss]", "H:mm[:ss]")
                      .map(
                          clock ->
                              new DateTimeFormatterBuilder()
                                  .parseCaseInsensitive()
                                  .appendPattern(date)
                                  .optionalStart()
                                  .appendPattern("['T'][,][ ]" + clock)
                                  .optionalStart()
                                  .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
                                  .optionalEnd()
                                  .appendPattern((clock.startsWith("h") ? "[ ]a" : "") + OFFSET)
                                  .optionalEnd()
                                  .toFormatter(Locale.ENGLISH)
                                  .withResolverStyle(ResolverStyle.STRICT)))
          .toList();

  private final ZoneId zone;
  private final List<DateTimeFormatter> forms = new ArrayList<>();
  private final String advice;

  /** The form that worked last. A file keeps to one, and each failed try costs an exception. */
  private volatile int likely;

  Times(Section section, ZoneId plantZone) {
    zone = section.find("time-zone").map(Setting::zone).orElse(plantZone);
    Optional<Setting> pattern = section.find("date-pattern");
    pattern.ifPresent(given -> forms.add(given.as(Times::formatter)));
    forms.addAll(PLAIN);
    advice =
        pattern
            .map(given -> "It does not fit the date-pattern " + given.text() + ".")
            .orElse("Set the source's date-pattern, such as dd/MM/yyyy HH:mm:ss.");
  }

  private static DateTimeFormatter formatter(String pattern) {
    if (pattern.replaceAll("'[^']*'", "").matches(".*[YD].*|[^a]*h[^a]*")) {
      throw new IllegalArgumentException(
          "write the year as yyyy, the day as dd, and the hour as HH, or as hh with a for AM and"
              + " PM");
    }
    // A strict year of the era would need the era too.
    return new DateTimeFormatterBuilder()
        .parseCaseInsensitive()
        .appendPattern(pattern)
        .parseDefaulting(ChronoField.ERA, 1)
        .toFormatter(Locale.ENGLISH)
        .withResolverStyle(ResolverStyle.STRICT);
  }

  /** A local time in the hour that comes twice in autumn is taken as the first. */
  Instant read(String given) throws BadEvent {
    String text = CharMatcher.whitespace().trimAndCollapseFrom(given, ' ');
    // The site's own pattern always has the first word.
    for (int tried = -2; tried < forms.size(); tried++) {
      int form = tried == -2 ? 0 : tried == -1 ? likely : tried;
      try {
        TemporalAccessor parsed = forms.get(form).parse(text);
        LocalDateTime local =
            LocalDate.from(parsed)
                .atTime(
                    requireNonNullElse(
                        parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT));
        likely = form;
        return local
            .atZone(requireNonNullElse(parsed.query(TemporalQueries.zone()), zone))
            .toInstant();
      } catch (DateTimeException e) {
        LoggerFactory.getLogger(Times.class).trace("Not this form", e);
      }
    }
    throw BadEvent.malformed(
        "The time %s %s. %s"
            .formatted(
                Json.quoted(TextNode.valueOf(text)),
                text.matches("\\d\\d?[-/]\\d\\d?[-/]\\d.*")
                    ? "is ambiguous, because day and month can be swapped"
                    : "cannot be read",
                advice));
  }
}
