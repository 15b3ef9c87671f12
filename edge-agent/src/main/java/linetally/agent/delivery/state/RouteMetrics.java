package linetally.agent.delivery.state;

import java.util.List;
import java.util.stream.LongStream;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.History;
import linetally.agent.rules.RouteTime;

/** What a route's loop has observed in this run. Any thread may read it. No rule does. */
public final class RouteMetrics {
  /** How many minutes it remembers. */
  public static final int MINUTES = 60;

  /**
   * One minute of the route's running time.
   *
   * @param longestDelay the longest that an entry took to be seen, in milliseconds, or -1
   */
  public record Minute(long confirmed, long longestDelay) {}

  private final long[] confirmed = new long[MINUTES];
  private final long[] longestDelay = new long[MINUTES];
  private long minute = -MINUTES;
  private long steps;
  private long lastAnswer;
  private long seen;
  private long totalDelay;

  /** Moves on to the present minute, and returns its place. */
  private int slot(RouteTime now) {
    long present = now.millis() / 60_000;
    for (minute = Math.max(minute, present - MINUTES); minute < present; ) {
      minute++;
      confirmed[Math.floorMod(minute, MINUTES)] = 0;
      longestDelay[Math.floorMod(minute, MINUTES)] = -1;
    }
    return Math.floorMod(minute, MINUTES);
  }

  public synchronized void stepped(RouteTime now) {
    slot(now);
    steps++;
  }

  public synchronized void answered(RouteTime now) {
    lastAnswer = now.wall();
  }

  synchronized void changed(History before, History after, RouteTime now) {
    int slot = slot(now);
    if (after.status().confirmedByEvidence() && !after.status().equals(before.status())) {
      confirmed[slot]++;
    }
    Attempt attempt = after.lastEffective();
    if (!before.seen()
        && after.shown() != null
        && attempt != null
        && attempt.ended().sameRun(now)) {
      long delay = now.millis() - attempt.ended().millis();
      longestDelay[slot] = Math.max(longestDelay[slot], delay);
      seen++;
      totalDelay += delay;
    }
  }

  /** It grows for as long as the loop is not stuck. */
  public synchronized long steps() {
    return steps;
  }

  /** When the store last gave a reliable answer, in epoch milliseconds, or 0. */
  public synchronized long lastAnswer() {
    return lastAnswer;
  }

  /** How many sends the store has shown. */
  public synchronized long seenCount() {
    return seen;
  }

  /** The milliseconds from those attempts' ends until they were seen. */
  public synchronized long totalDelay() {
    return totalDelay;
  }

  /** The last minutes, oldest first. */
  public synchronized List<Minute> last(int minutes) {
    return LongStream.rangeClosed(minute - minutes + 1, minute)
        .mapToObj(
            one ->
                new Minute(
                    confirmed[Math.floorMod(one, MINUTES)],
                    steps == 0 ? -1 : longestDelay[Math.floorMod(one, MINUTES)]))
        .toList();
  }
}
