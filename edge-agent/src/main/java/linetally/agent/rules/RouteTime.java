package linetally.agent.rules;

/**
 * A point in a route's life.
 *
 * @param run the value of {@code millis} when this run of the agent began
 * @param millis how long the route has run, over all runs, by the monotonic clock. Every wait is
 *     measured in this, so it is never longer than the time that really passed.
 * @param wall the wall clock in epoch milliseconds. It is for people, and for ages across a
 *     restart.
 */
public record RouteTime(long run, long millis, long wall) {
  public static final long NEVER = Long.MAX_VALUE;

  /** When a wait that began at an earlier moment counts from: it starts again after a restart. */
  public long waitStart(RouteTime began) {
    return Math.max(began.millis, run);
  }

  public boolean sameRun(RouteTime other) {
    return run == other.run;
  }

  /**
   * The time since an earlier moment. Across a restart only the wall clock knows how long the agent
   * was down.
   */
  long since(RouteTime earlier) {
    return Math.max(millis - earlier.millis, sameRun(earlier) ? 0 : wall - earlier.wall);
  }
}
