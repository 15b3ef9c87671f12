package linetally.agent.rules;

/**
 * How far the path to the store is known to hold no send. A stalled consumer keeps sends for any
 * time, and a lookup does not show them. Once a later send is seen, they have landed or are lost. A
 * pause follows, for a consumer that is still catching up, and each late entry starts it again.
 *
 * @param inherited how many sends the route had made at this start
 * @param through the path is clear of all sends before this one
 * @param pending a later send that has been seen, and whose pause ends at {@code pendingUntil}
 * @param lookupsFrom only a lookup that begins at this time or later can rely on {@code through}
 * @param arrived the latest send that has surely arrived in this run. It is below the latest seen
 *     one if a retry went as the probe, because its entry may be that of its first send.
 * @param trusted whether new events have begun to flow since the start
 */
public record ClearPath(
    long inherited,
    long through,
    long pending,
    long pendingUntil,
    long lookupsFrom,
    long arrived,
    boolean trusted) {
  /** The pause after a start, if the first send showed in time and so met no stall. */
  private static final long SHORT_PAUSE = 1_000;

  static ClearPath atStart(Policy policy, long sends) {
    return new ClearPath(sends, sends, sends, 0, 0, 0, !policy.checksPath());
  }

  ClearPath at(RouteTime now, long lastSeen, Policy policy) {
    if (pending > through && now.millis() >= pendingUntil) {
      long from = Math.max(lookupsFrom, now.millis());
      return new ClearPath(inherited, pending, pending, pendingUntil, from, arrived, trusted);
    }
    if (pending == through && lastSeen > through) {
      long pause =
          through > inherited ? policy.syncDelay() : Math.min(SHORT_PAUSE, policy.syncDelay());
      return new ClearPath(
          inherited, through, lastSeen, now.millis() + pause, lookupsFrom, arrived, trusted);
    }
    return this;
  }

  /** An entry has come late, so more may follow. */
  ClearPath catchingUp(RouteTime now, Policy policy) {
    long from = now.millis() + policy.syncDelay();
    return new ClearPath(inherited, through, pending, pendingUntil, from, arrived, trusted);
  }

  ClearPath withArrived(long send) {
    return new ClearPath(
        inherited, through, pending, pendingUntil, lookupsFrom, Math.max(arrived, send), trusted);
  }

  ClearPath inUse() {
    return trusted
        ? this
        : new ClearPath(inherited, through, pending, pendingUntil, lookupsFrom, arrived, true);
  }

  /** Whether a pause that ends by itself is running. */
  public boolean pauses(RouteTime now) {
    return pending > through || now.millis() < lookupsFrom;
  }
}
