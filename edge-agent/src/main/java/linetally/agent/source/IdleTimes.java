package linetally.agent.source;

import com.google.common.base.Ascii;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;

/** The times of the week in which nothing is made. */
public record IdleTimes(List<Span> spans, ZoneId zone) {
  public static final IdleTimes NONE = new IdleTimes(List.of(), ZoneOffset.UTC);

  private static final int MAX_SPANS = 50;
  private static final int DAY = 24 * 60;
  private static final int WEEK = 7 * DAY;
  private static final String MOMENT = "(?:(\\p{L}{2,9})\\.?,? +)?(\\d\\d?)[:.]([0-5]\\d)";
  private static final Pattern SPAN = Pattern.compile(MOMENT + " *[-–] *" + MOMENT);

  /** In minutes of the plant's clock: from Monday at midnight, and how long. */
  public record Span(int start, int length) {}

  /** Reads the setting {@code idle}, if the section has it. */
  public static Optional<IdleTimes> read(Section section, ZoneId zone) {
    if (!section.has("idle")) {
      return Optional.empty();
    }
    List<Setting> given = section.list("idle");
    if (given.size() > MAX_SPANS) {
      throw section.get("idle").wrong("may have at most " + MAX_SPANS + " times");
    }
    return Optional.of(
        new IdleTimes(
            given.stream().flatMap(one -> one.as(IdleTimes::spans).stream()).toList(), zone));
  }

  private static List<Span> spans(String text) {
    Matcher span = SPAN.matcher(text.strip());
    if (!span.matches() || (span.group(1) == null && span.group(4) != null)) {
      throw new IllegalArgumentException(
          "write a time of each day, such as \"22:00-06:00\", or of the week, such as \"Sat"
              + " 06:00-Sun 22:00\"");
    }
    int from = minute(span.group(2), span.group(3));
    int to = minute(span.group(5), span.group(6));
    int first = span.group(1) == null ? 0 : day(span.group(1));
    int length = span.group(4) == null ? to - from : (day(span.group(4)) - first) * DAY + to - from;
    if (length == 0) {
      throw new IllegalArgumentException(
          "its end must differ from its start. For a whole day, write 00:00-24:00");
    }
    int minutes = length > 0 ? length : length + (span.group(4) == null ? DAY : WEEK);
    return IntStream.range(first, span.group(1) == null ? 7 : first + 1)
        .mapToObj(day -> new Span(day * DAY + from, minutes))
        .toList();
  }

  private static int minute(String hour, String minute) {
    int ofDay = Integer.parseInt(hour) * 60 + Integer.parseInt(minute);
    if (ofDay > DAY) {
      throw new IllegalArgumentException("a time of day goes from 00:00 to 24:00");
    }
    return ofDay;
  }

  private static int day(String name) {
    return Arrays.stream(DayOfWeek.values())
        .filter(day -> day.name().startsWith(Ascii.toUpperCase(name)))
        .findFirst()
        .map(day -> day.getValue() - 1)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    name + " is no day. Write Mon, Tue, Wed, Thu, Fri, Sat or Sun"));
  }

  /** Whether all from one time to another is idle. Both are epoch milliseconds. */
  public boolean hold(long from, long to) {
    if (spans.isEmpty()) {
      return false;
    }
    LocalDate today = LocalDate.ofInstant(Instant.ofEpochMilli(from), zone);
    LocalDateTime monday = today.with(DayOfWeek.MONDAY).atStartOfDay();
    RangeSet<Long> idle = TreeRangeSet.create();
    for (int week = -1; week <= 1; week++) {
      for (Span span : spans) {
        LocalDateTime start = monday.plusWeeks(week).plusMinutes(span.start());
        long begins = start.atZone(zone).toInstant().toEpochMilli();
        long ends = start.plusMinutes(span.length()).atZone(zone).toInstant().toEpochMilli();
        idle.add(Range.closedOpen(begins, Math.max(begins, ends)));
      }
    }
    return from <= to && idle.encloses(Range.closed(from, to));
  }
}
