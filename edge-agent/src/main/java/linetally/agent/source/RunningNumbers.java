package linetally.agent.source;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import linetally.agent.event.Json;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.TotalReading;
import linetally.agent.source.record.Fingerprint;
import linetally.agent.source.record.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Follows the running numbers of a source with a {@code sequence}. A hole becomes a gap once the
 * source has caught up without finding its records. Its JSON is its stored form.
 */
final class RunningNumbers {
  static final String MARK = "/sequence";
  private static final int MAX_SERIES = 200;
  private static final int MAX_FIRST = 1_000;
  private static final int MAX_HOLES = 20;
  private static final int MAX_REPORTED = 10;

  /** How long a doubt waits for the next numbers. */
  private static final long PATIENCE = Duration.ofHours(1).toMillis();

  private static final long DAY = Duration.ofDays(1).toMillis();

  /**
   * A series' last record.
   *
   * @param lowest its lowest number, until the source first catches up. Old files come in any
   *     order.
   * @param madeAfter it was made after this time, and so was any that is missing behind it
   * @param awaited whether the doubt waits for this series
   * @param shown which records have shown its numbers
   * @param heard the highest number that a skipped record has shown since, or 0
   */
  record Last(
      @JsonProperty("n") long number,
      @JsonProperty("low") @Nullable Long lowest,
      @JsonProperty("after") long madeAfter,
      @JsonProperty("awaited") boolean awaited,
      @JsonProperty("by") Shown shown,
      @JsonProperty("heard") @JsonInclude(JsonInclude.Include.NON_DEFAULT) long heard) {
    Last {
      shown = requireNonNullElse(shown, Shown.KEPT);
    }

    Last awaiting(boolean yes) {
      return new Last(number, lowest, madeAfter, yes, shown, heard);
    }

    Last from(@Nullable Long first) {
      return new Last(number, first, madeAfter, awaited, shown, heard);
    }

    Last hearing(long value) {
      return new Last(number, lowest, madeAfter, awaited, shown, Math.max(heard, value));
    }
  }

  /** Whether the source's where has kept the record with a series' last number. */
  enum Shown {
    @JsonProperty("k")
    KEPT,
    @JsonProperty("s")
    SKIPPED,
    /** Skipped records repeat the numbers of kept ones, as a heartbeat does. They prove nothing. */
    @JsonProperty("b")
    BOTH
  }

  /**
   * Of the numbers from one to another, so many are missing. That is all of them, unless holes were
   * joined.
   */
  record Hole(
      @JsonProperty("series") String series,
      @JsonProperty("from") long from,
      @JsonProperty("to") long to,
      @JsonProperty("count") long count,
      @JsonProperty("start") long start,
      @JsonProperty("noticed") long noticed) {
    Hole(String series, long from, long to, long start, long noticed) {
      this(series, from, to, to - from + 1, start, noticed);
    }

    boolean has(String name, long number) {
      return series.equals(name) && from <= number && number <= to;
    }

    /** What is left once a number has come. */
    Stream<Hole> without(long number) {
      return (count == to - from + 1
              ? Stream.of(
                  new Hole(series, from, number - 1, start, noticed),
                  new Hole(series, number + 1, to, start, noticed))
              : Stream.of(new Hole(series, from, to, count - 1, start, noticed)))
          .filter(rest -> rest.count > 0);
    }

    Hole joinedWith(Hole other) {
      return new Hole(
          series,
          Math.min(from, other.from),
          Math.max(to, other.to),
          count + other.count,
          Math.min(start, other.start),
          Math.max(noticed, other.noticed));
    }

    Gap gap() {
      return Gap.of(
              start,
              noticed,
              "Sequence numbers from %d to %d%s are missing: %d in all."
                  .formatted(from, to, of(series), count))
          .between(from, to)
          .missing(count, count);
    }
  }

  /** By a digest of the series' name, and in the order of their last records. */
  @JsonProperty("series")
  private final Map<String, Last> series = new LinkedHashMap<>();

  @JsonProperty("holes")
  private final List<Hole> holes = new ArrayList<>();

  /** The latest holes that are gaps already. Their records may still come. */
  @JsonProperty("reported")
  private final List<Hole> reported = new ArrayList<>();

  @JsonProperty("doubt")
  private @Nullable Gap doubt;

  static RunningNumbers read(String json) {
    return Json.read(json.isEmpty() ? "{}" : json, RunningNumbers.class);
  }

  String write() {
    return Json.write(this);
  }

  private static String of(String series) {
    return series.isEmpty() ? "" : " of " + series;
  }

  /** Whether it knows a series, and that of each of these records. */
  boolean follows(List<SourceRecord> records) {
    return !series.isEmpty()
        && records.stream()
            .map(SourceRecord::number)
            .filter(Objects::nonNull)
            .allMatch(number -> series.containsKey(Fingerprint.shortDigest(number.series())));
  }

  /** Whether a hole may still be filled, or a doubt may still be settled. */
  boolean waits() {
    return !holes.isEmpty() || doubt != null;
  }

  /** Keeps a doubt until each series that is in use has gone on. */
  void doubt(Gap gap, List<Gap> gaps) {
    if (series.isEmpty()) {
      gaps.add(gap);
      return;
    }
    doubt = doubt == null ? gap : doubt.including(gap);
    long latest = latest();
    series.replaceAll(
        (name, last) -> last.awaiting(last.awaited() || last.madeAfter() > latest - DAY));
  }

  /**
   * Takes the number of a new record.
   *
   * @return false if it does not go on from the last one, so that it says nothing of what came
   *     between
   */
  boolean take(
      SourceRecord.RunningNumber number,
      boolean skipped,
      long madeAfter,
      long now,
      List<Gap> gaps) {
    String name = nameOf(number);
    String key = Fingerprint.shortDigest(number.series());
    long value = number.value();
    Last early = series.get(key);
    if (skipped && early != null && early.shown() == Shown.BOTH) {
      series.put(key, early.hearing(value));
      return true;
    }
    Shown own = skipped ? Shown.SKIPPED : Shown.KEPT;
    if (early != null
        && early.number() == value
        && early.shown() != own
        && early.shown() != Shown.BOTH) {
      series.put(
          key, new Last(value, early.lowest(), early.madeAfter(), early.awaited(), Shown.BOTH, 0));
      return true;
    }
    boolean goesOn = true;
    if (early != null && early.lowest() != null && value < early.lowest()) {
      holes.add(new Hole(name, value, early.lowest() - 1, madeAfter, now));
      series.put(key, early.from(value));
    }
    if (!fill(holes, name, value) && !fill(reported, name, value)) {
      Shown shown = early != null && early.shown() == Shown.BOTH ? Shown.BOTH : own;
      goesOn = advance(name, key, new Last(value, value, madeAfter, false, shown, 0), now, gaps);
    }

    while (holes.size() > MAX_HOLES) {
      joinTwoHoles(gaps);
    }
    return goesOn;
  }

  /**
   * Whether it goes on from the last of its series, or starts that series again.
   *
   * @param dated whether a time shows a record that is sent again to be an old one
   */
  boolean isNew(SourceRecord.RunningNumber number, boolean dated) {
    Last last = series.get(Fingerprint.shortDigest(number.series()));
    return last != null
        && (number.value() > last.number()
            || ((number.value() <= 1 || !dated) && number.value() < last.number()));
  }

  /** Notes what a number that is about to be taken shows of the station's count at a time. */
  void count(SourceRecord.RunningNumber number, boolean skipped, long at, StationCounts counts) {
    Last last = series.get(Fingerprint.shortDigest(number.series()));
    long value = number.value();
    if (last == null) {
      if (!series.isEmpty() && value > 1 && value <= MAX_FIRST) {
        counts.unknown(Math.max(0, latest() - DAY), at);
      }
      counts.add(at, at, 1);
    } else if (last.lowest() != null && value < last.lowest()) {
      counts.add(at, at, last.lowest() - value);
    } else if (value != last.number()
        && !(skipped && last.shown() == Shown.BOTH)
        && Stream.concat(holes.stream(), reported.stream())
            .noneMatch(hole -> hole.has(nameOf(number), value))) {
      long missed =
          value > last.number()
              ? value - last.number() - 1
              : value <= 1 && last.heard() <= last.number() ? 0 : StationCounts.UNKNOWN;
      if (missed != 0) {
        counts.add(Math.min(at, last.madeAfter()), at, missed);
      }
      counts.add(at, at, 1);
    }
  }

  /** The station's total has settled a doubt about a time that it covers. */
  void checkedBy(TotalReading total) {
    if (doubt != null && total.covers(doubt)) {
      forgetDoubt();
    }
  }

  private void forgetDoubt() {
    doubt = null;
    series.replaceAll((name, last) -> last.awaiting(false));
  }

  private static String nameOf(SourceRecord.RunningNumber number) {
    return Ascii.truncate(CharMatcher.javaIsoControl().removeFrom(number.series()), 100, "...");
  }

  boolean goesOn(SourceRecord.RunningNumber number) {
    Last last = series.get(Fingerprint.shortDigest(number.series()));
    return last == null || number.value() > last.number();
  }

  private void joinTwoHoles(List<Gap> gaps) {
    holes.sort(Comparator.comparing(Hole::series).thenComparingLong(Hole::from));
    for (int i = 1; i < holes.size(); i++) {
      if (holes.get(i).series().equals(holes.get(i - 1).series())) {
        holes.set(i - 1, holes.get(i - 1).joinedWith(holes.remove(i)));
        return;
      }
    }
    gaps.add(holes.remove(0).gap());
  }

  private boolean advance(String name, String key, Last next, long now, List<Gap> gaps) {
    long value = next.number();
    boolean first = series.isEmpty();
    long latest = latest();
    Last last = series.remove(key);
    // The next number may have been made at any time since this one first came.
    long since = last != null && last.number() == value ? last.madeAfter() : next.madeAfter();
    series.put(
        key,
        new Last(
            value, last == null ? (Long) value : last.lowest(), since, false, next.shown(), 0));
    if (series.size() > MAX_SERIES) {
      series.remove(series.keySet().iterator().next());
    }
    boolean again = last != null && value < last.number();
    reported.removeIf(hole -> again && hole.series().equals(name));
    if (last != null && again && last.heard() > last.number()) {
      gaps.add(new Hole(name, last.number() + 1, last.heard(), last.madeAfter(), now).gap());
    }
    if (last != null && value > last.number() + 1) {
      holes.add(new Hole(name, last.number() + 1, value - 1, last.madeAfter(), now));
    } else if (last != null && again && (value > 1 || last.awaited())) {
      gaps.add(
          Gap.of(
                  last.madeAfter(),
                  now,
                  "The sequence%s fell back from %d to %d. Records from the end of the old run or the start of the new one may be missing."
                      .formatted(of(name), last.number(), value))
              .between(last.number(), value));
    } else if (last == null && !first && value > 1 && doubt != null) {
      gaps.add(doubt);
    } else if (last == null && !first && value > 1 && value <= MAX_FIRST) {
      // A device that shows a high number at once has been counting elsewhere.
      // Nothing shows when it began, and the other devices say nothing of that.
      holes.add(new Hole(name, 1, value - 1, Math.max(0, latest - DAY), now));
      series.put(key, next.from(null));
    }
    if (series.values().stream().noneMatch(Last::awaited)) {
      doubt = null;
    }

    return last == null || value > last.number();
  }

  private long latest() {
    return series.values().stream().mapToLong(Last::madeAfter).max().orElse(0);
  }

  private static boolean fill(List<Hole> holes, String name, long value) {
    for (Hole hole : holes) {
      if (hole.has(name, value)) {
        holes.remove(hole);
        hole.without(value).forEach(holes::add);
        return true;
      }
    }
    return false;
  }

  /** The gaps that are certain, now that the source has read all that was made up to a time. */
  List<Gap> caughtUp(long time, long now) {
    if (time != 0) {
      series.replaceAll((name, last) -> last.from(null));
    }
    List<Gap> gaps = new ArrayList<>();
    // A hole that is noticed in the future means that the clock was set back.
    Predicate<Hole> due = hole -> time >= hole.noticed() || now < hole.noticed();
    holes.stream().filter(due).map(Hole::gap).forEach(gaps::add);
    holes.stream().filter(due).forEach(reported::add);
    reported.subList(0, Math.max(0, reported.size() - MAX_REPORTED)).clear();
    holes.removeIf(due);
    // The end of one with no start may lie ahead.
    if (doubt != null
        && Math.abs(now - (doubt.start() == null ? doubt.time() : doubt.end())) > PATIENCE) {
      gaps.add(doubt);
      forgetDoubt();
    }
    return gaps;
  }
}
