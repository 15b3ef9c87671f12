package linetally.agent.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import linetally.agent.event.Json;
import linetally.agent.ledger.Gap;
import linetally.agent.record.Item;
import org.jspecify.annotations.Nullable;

/**
 * Follows the running numbers of a source with a {@code sequence}. A hole becomes a gap once the
 * source has caught up without finding its records. Its JSON is its stored form.
 */
final class RunningNumbers {
  static final String MARK = "/sequence";
  private static final int MAX_SERIES = 200;
  private static final int MAX_HOLES = 20;

  /** How long a doubt waits for the next numbers. */
  private static final long PATIENCE = Duration.ofHours(1).toMillis();

  private static final long DAY = Duration.ofDays(1).toMillis();

  /**
   * A series' last record.
   *
   * @param madeAfter it was made after this time, and so was any that is missing behind it
   * @param awaited whether the doubt waits for this series
   */
  record Last(
      @JsonProperty("n") long number,
      @JsonProperty("after") long madeAfter,
      @JsonProperty("awaited") boolean awaited) {}

  record Hole(
      @JsonProperty("series") String series,
      @JsonProperty("from") long from,
      @JsonProperty("to") long to,
      @JsonProperty("start") long start,
      @JsonProperty("noticed") long noticed) {
    Gap gap() {
      long count = to - from + 1;
      return Gap.of(
              start,
              noticed,
              "Sequence numbers %d to %d%s are missing: %d in all."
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
        (name, last) ->
            new Last(
                last.number(),
                last.madeAfter(),
                last.awaited() || last.madeAfter() > latest - DAY));
  }

  /**
   * Takes the number of a new record.
   *
   * @return false if it does not go on from the last one, so that it says nothing of what came
   *     between
   */
  boolean take(Item.RunningNumber number, long madeAfter, long now, List<Gap> gaps) {
    String name =
        Ascii.truncate(CharMatcher.javaIsoControl().removeFrom(number.series()), 100, "...");
    String key =
        Hashing.murmur3_128().hashString(number.series(), UTF_8).toString().substring(0, 12);
    long value = number.value();
    if (fill(name, value)) {
      return true;
    }
    boolean first = series.isEmpty();
    long latest = latest();
    Last last = series.remove(key);
    series.put(key, new Last(value, madeAfter, false));
    if (series.size() > MAX_SERIES) {
      series.remove(series.keySet().iterator().next());
    }
    boolean again = last != null && value < last.number();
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
    } else if (last == null && !first && value > 1 && value <= 1_000) {
      // A device that shows a high number at once has been counting elsewhere.
      holes.add(new Hole(name, 1, value - 1, latest, now));
    }
    if (series.values().stream().noneMatch(Last::awaited)) {
      doubt = null;
    }
    while (holes.size() > MAX_HOLES) {
      gaps.add(holes.remove(0).gap());
    }
    return last == null || value > last.number();
  }

  private long latest() {
    return series.values().stream().mapToLong(Last::madeAfter).max().orElse(0);
  }

  private boolean fill(String name, long value) {
    for (Hole hole : holes) {
      if (hole.series().equals(name) && hole.from() <= value && value <= hole.to()) {
        holes.remove(hole);
        Stream.of(
                new Hole(name, hole.from(), value - 1, hole.start(), hole.noticed()),
                new Hole(name, value + 1, hole.to(), hole.start(), hole.noticed()))
            .filter(rest -> rest.from() <= rest.to())
            .forEach(holes::add);
        return true;
      }
    }
    return false;
  }

  /** The gaps that are certain, now that the source has read all that was made up to a time. */
  List<Gap> caughtUp(long time) {
    List<Gap> gaps = new ArrayList<>();
    // A time far before a hole means that the clock was set back.
    Predicate<Hole> due = hole -> time >= hole.noticed() || time < hole.noticed() - PATIENCE;
    holes.stream().filter(due).map(Hole::gap).forEach(gaps::add);
    holes.removeIf(due);
    if (doubt != null && Math.abs(time - doubt.end()) > PATIENCE) {
      gaps.add(doubt);
      doubt = null;
      series.replaceAll((name, last) -> new Last(last.number(), last.madeAfter(), false));
    }
    return gaps;
  }
}
