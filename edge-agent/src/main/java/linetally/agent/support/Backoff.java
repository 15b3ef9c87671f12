package linetally.agent.support;

import java.util.random.RandomGenerator;

/** Pauses that double, in milliseconds. None is shorter than the first, even if the longest is. */
public record Backoff(long first, long longest) {
  /** The pause after so many doublings. */
  public long after(long doublings) {
    return within(first << Math.min(doublings, 20));
  }

  /** The pause that follows another, or the first if that is 0. */
  public long next(long pause) {
    return within(2 * pause);
  }

  public long within(long pause) {
    return Math.max(first, Math.min(longest, pause));
  }

  /** Adds up to a quarter, so that many who wait do not all come back at once. */
  public static long spread(long pause, RandomGenerator random) {
    return pause + random.nextLong(pause / 4 + 1);
  }
}
