package linetally.agent.adapter.store;

/**
 * Finds how many action ids a store takes in one query. It starts with one, grows while answers are
 * quick, and shrinks when they are slow or refused. Any thread may use it.
 */
final class BatchSizer {
  /** A lookup should end within this time, so that sending need not wait for it. */
  private static final long SOON = 500;

  private static final int LARGEST_LOOKUP = 1_024;

  /**
   * After so many answers a refused size is tried again: the refusal may have had another cause.
   */
  private static final int FORGET_REFUSAL = 1_000;

  private final int full;
  private final long timeout;
  private int limit;
  private int answers;
  private volatile int size = 1;
  private volatile long lastMillis = SOON;

  BatchSizer(int full, long timeout) {
    this.full = full;
    this.timeout = timeout;
    this.limit = full;
  }

  int size() {
    return size;
  }

  /**
   * Whether queries should go side by side. That helps if most of their time is the network's. A
   * store that is slow by itself, or has refused anything, is not given more to do.
   */
  synchronized boolean gainsBySeveral() {
    return size == full && lastMillis >= 10 && lastMillis < SOON / 2;
  }

  int lookupSize() {
    return (int) Math.min(LARGEST_LOOKUP, size * Math.max(1, SOON / Math.max(1, lastMillis)));
  }

  synchronized void answered(int ids, long millis) {
    lastMillis = millis;
    if (limit < full && ++answers % FORGET_REFUSAL == 0) {
      limit = Math.min(full, 2 * limit);
    }
    if (millis > timeout * 3 / 4) {
      size = Math.max(1, Math.min(size, ids / 2));
    } else if (millis < timeout / 3) {
      // Even if the time grows with the number of ids, the next query stays within its timeout.
      long fits = ids * Math.min(128, timeout / Math.max(1, millis) * 2 / 3);
      size = (int) Math.min(limit, Math.max(size, fits));
    }
  }

  /** The store has refused so many ids, and has answered for one. */
  synchronized void refused(int ids) {
    limit = Math.max(1, ids / 2);
    size = Math.min(size, limit);
  }

  synchronized void timedOut() {
    size = 1;
    lastMillis = timeout;
  }
}
