package linetally.agent.delivery.state;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.History;
import linetally.agent.rules.RouteTime;

/** What a route's loop has observed. Any thread may read it. No rule does. */
public final class RouteMetrics {
  /** How many minutes it remembers. */
  public static final int MINUTES = 60;

  /**
   * One minute of the wall clock.
   *
   * @param longestDelay the longest that an entry took to be seen, in milliseconds, or -1
   */
  public record Minute(long confirmed, long longestDelay) {
    private static final Minute IDLE = new Minute(0, -1);
  }

  /** By the minutes since the epoch. */
  private final NavigableMap<Long, Minute> minutes = new TreeMap<>();

  /** It grows for as long as the loop is not stuck. */
  public final AtomicLong steps = new AtomicLong();

  /** When the store last gave a reliable answer, in epoch milliseconds, or 0. */
  public final AtomicLong lastAnswer = new AtomicLong();

  /** How many sends the store has shown, and the milliseconds from their ends until then. */
  public final AtomicLong seen = new AtomicLong();

  public final AtomicLong delays = new AtomicLong();

  /** Adds to a minute, which is counted from the epoch. */
  public synchronized void add(long minute, Minute more) {
    minutes.merge(
        minute,
        more,
        (one, other) ->
            new Minute(
                one.confirmed + other.confirmed, Math.max(one.longestDelay, other.longestDelay)));
    if (minutes.size() > 2 * MINUTES) {
      minutes.keySet().removeIf(other -> Math.abs(other - minute) >= MINUTES);
    }
  }

  /** The minutes in which something has happened. */
  public synchronized Map<Long, Minute> minutes() {
    return Map.copyOf(minutes);
  }

  synchronized void changed(History before, History after, RouteTime now) {
    long minute = now.wall() / 60_000;
    if (after.status().confirmedByEvidence() && !after.status().equals(before.status())) {
      add(minute, new Minute(1, -1));
    }
    Attempt attempt = after.lastEffective();
    if (!before.seen()
        && after.shown() != null
        && attempt != null
        && attempt.ended().sameRun(now)) {
      long delay = now.millis() - attempt.ended().millis();
      add(minute, new Minute(0, delay));
      seen.incrementAndGet();
      delays.addAndGet(delay);
    }
  }

  /** The last minutes up to a time of the wall clock, oldest first. */
  public synchronized List<Minute> last(int count, long wall) {
    long present = wall / 60_000;
    return LongStream.rangeClosed(present - count + 1, present)
        .mapToObj(minute -> minutes.getOrDefault(minute, Minute.IDLE))
        .toList();
  }
}
