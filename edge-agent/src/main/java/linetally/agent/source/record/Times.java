package linetally.agent.source.record;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Reads the times in a source's records. */
public final class Times {
  public static final List<String> KEYS = List.of("date-pattern", "time-zone");

  /**
   * A time as it was read.
   *
   * @param first its instant. In the hour that comes twice in autumn, it is the first of two.
   * @param second the other one then, and else the same
   */
  public record Time(LocalDateTime local, Instant first, Instant second) {
    private static final long LEEWAY = Duration.ofMinutes(10).toMillis();

    static Time of(LocalDateTime local, ZoneId zone) {
      ZonedDateTime zoned = local.atZone(zone);
      return new Time(local, zoned.toInstant(), zoned.withLaterOffsetAtOverlap().toInstant());
    }

    /**
     * It is the second if the row above is later than the first, or it was written in the hour
     * after that.
     */
    public Instant instant(long previousTime, long writtenAt) {
      if (first.equals(second)) {
        return first;
      }
      boolean wentBack =
          previousTime > first.toEpochMilli() + LEEWAY / 2
              && previousTime <= second.toEpochMilli() + LEEWAY;
      long since = writtenAt - second.toEpochMilli();
      return wentBack || (since > -LEEWAY && since < Duration.ofHours(1).toMillis())
          ? second
          : first;
    }
  }

  /** Seconds, milliseconds, microseconds or nanoseconds since 1970, from the year 2001 on. */
  private static final Pattern EPOCH =
      Pattern.compile("([1-3]\\d{9})(?:(\\d{3}|\\d{6}|\\d{9})(?:\\.\\d+)?|[.,](\\d{1,9})\\d*)?");

  /** Days since the end of 1899, as a spreadsheet counts, from 2009 to 2064. */
  private static final Pattern DAYS = Pattern.compile("[45]\\d{4}( 0)?([.,]\\d{1,20})?");

  /** Steps of 100 ns since 1601, as Windows, TwinCAT and OPC UA count. */
  private static final Pattern SINCE_1601 = Pattern.compile("1[2-5]\\d{16}");

  private static final List<DateTimeFormatter> COMPACT =
      List.of(formatter("uuuuMMddHHmmss"), formatter("uuuuMMdd['T'][ ][_][-]HHmmss[X]"));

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
  private final String pattern;

  /** The form that worked last. A file keeps to one. */
  private volatile int likely;

  public Times(Section section, ZoneId plantZone) {
    zone = section.find("time-zone").map(Setting::zone).orElse(plantZone);
    pattern = section.find("date-pattern").map(Setting::text).orElse("");
    section
        .find("date-pattern")
        .ifPresent(
            given ->
                forms.add(
                    given.as(
                        text -> checked(CharMatcher.whitespace().trimAndCollapseFrom(text, ' ')))));
    forms.addAll(PLAIN);
    forms.addAll(COMPACT);
  }

  /** A pattern must give back a time that was written with it. */
  private static DateTimeFormatter checked(String pattern) {
    if (pattern.replaceAll("'[^']*'", "").matches(".*[YD].*|[^a]*h[^a]*")) {
      throw new IllegalArgumentException(
          "write the year as yyyy, the day as dd, and the hour as HH, or as hh with a for AM and"
              + " PM");
    }
    DateTimeFormatter form = formatter(pattern);
    ZonedDateTime sample = ZonedDateTime.of(2026, 11, 28, 17, 43, 0, 0, ZoneId.of("Europe/Berlin"));
    try {
      TemporalAccessor parsed = form.parse(form.format(sample));
      LocalTime clock = parsed.query(TemporalQueries.localTime());
      if (sample.toLocalDate().equals(parsed.query(TemporalQueries.localDate()))
          && (clock == null ? !hasClock(pattern) : clock.equals(sample.toLocalTime()))) {
        return form;
      }
    } catch (DateTimeException e) {
      LoggerFactory.getLogger(Times.class).trace("The pattern cannot read what it writes", e);
    }
    throw new IllegalArgumentException(
        "it does not give a whole date and time. Write the month as MM, minutes as mm and seconds"
            + " as ss, such as dd/MM/yyyy HH:mm:ss");
  }

  /** Whether a pattern has any part of a time of day. */
  static boolean hasClock(String pattern) {
    return CharMatcher.anyOf("HhKkmsSAanN:").matchesAnyOf(pattern.replaceAll("'[^']*'", ""));
  }

  private static DateTimeFormatter formatter(String pattern) {
    // A strict year of the era would need the era too.
    return new DateTimeFormatterBuilder()
        .parseCaseInsensitive()
        .appendPattern(pattern)
        .parseDefaulting(ChronoField.ERA, 1)
        .toFormatter(Locale.ENGLISH)
        .withResolverStyle(ResolverStyle.STRICT);
  }

  public Time read(String given) throws BadEvent {
    String text = CharMatcher.whitespace().trimAndCollapseFrom(given, ' ');
    // The site's own pattern always has the first word.
    Time time = parse(text, 0);
    time = time != null ? time : epoch(text);
    time = time != null ? time : days(text);
    time = time != null ? time : parse(text, likely);
    for (int form = 1; time == null && form < forms.size(); form++) {
      time = parse(text, form);
    }
    if (time != null) {
      return time;
    }
    throw BadEvent.malformed(
        "The time %s %s. %s"
            .formatted(
                Json.quoted(TextNode.valueOf(text)),
                text.matches("\\d\\d?[-/]\\d\\d?[-/]\\d.*")
                    ? "is ambiguous, because day and month can be swapped"
                    : "cannot be read",
                pattern.isEmpty()
                    ? "Set the source's date-pattern, such as dd/MM/yyyy HH:mm:ss."
                    : "It does not fit the date-pattern " + pattern + "."));
  }

  private @Nullable Time parse(String text, int form) {
    try {
      // Most forms fail, and an exception costs far more than a second pass.
      ParsePosition end = new ParsePosition(0);
      if (forms.get(form).parseUnresolved(text, end) == null || end.getIndex() < text.length()) {
        return null;
      }
      TemporalAccessor parsed = forms.get(form).parse(text);
      LocalDateTime local =
          LocalDate.from(parsed)
              .atTime(
                  requireNonNullElse(
                      parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT));
      if (Math.abs(local.getYear()) > 9_999) {
        return null;
      }
      likely = form;
      return Time.of(local, requireNonNullElse(parsed.query(TemporalQueries.zone()), zone));
    } catch (DateTimeException e) {
      return null;
    }
  }

  private @Nullable Time days(String text) {
    if (!DAYS.matcher(text).matches()) {
      return null;
    }
    long seconds =
        Math.round(Double.parseDouble(text.replace(" 0", "").replace(',', '.')) * 86_400);
    return Time.of(LocalDate.of(1899, 12, 30).atStartOfDay().plusSeconds(seconds), zone);
  }

  private static @Nullable Time epoch(String text) {
    Matcher parts = EPOCH.matcher(text);
    Instant instant;
    // 2026092806 may be a date with its hour, and 2609280600 one with a short year.
    if (parts.matches()
        && Long.parseLong(parts.group(1))
            < Year.now(ZoneOffset.UTC).plusYears(2).atDay(1).toEpochDay() * 86_400) {
      String fraction = Strings.nullToEmpty(parts.group(2)) + Strings.nullToEmpty(parts.group(3));
      instant =
          Instant.ofEpochSecond(
              Long.parseLong(parts.group(1)), Long.parseLong(Strings.padEnd(fraction, 9, '0')));
    } else if (SINCE_1601.matcher(text).matches()) {
      long steps = Long.parseLong(text);
      instant =
          Instant.parse("1601-01-01T00:00:00Z")
              .plusSeconds(steps / 10_000_000)
              .plusNanos(steps % 10_000_000 * 100);
    } else {
      return null;
    }
    return Time.of(LocalDateTime.ofInstant(instant, ZoneOffset.UTC), ZoneOffset.UTC);
  }

  ZoneId zone() {
    return zone;
  }

  String pattern() {
    return pattern;
  }
}
