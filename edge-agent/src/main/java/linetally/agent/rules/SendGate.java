package linetally.agent.rules;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The only place where an attempt is made. A delivery is sent only if all of these hold:
 *
 * <ol>
 *   <li>The route is not paused, and its check after the start has ended.
 *   <li>No lookup of the delivery is under way.
 *   <li>Where a lookup is {@linkplain #needsLookup needed}, one has just answered "not seen".
 *   <li>The store answers, if the route looks before every send.
 *   <li>{@link Rules#next} gives a {@link Permission} at this moment.
 * </ol>
 *
 * <p>The caller commits the attempt before any byte leaves.
 */
public final class SendGate {
  private SendGate() {}

  public static Optional<HistoryEvent.AttemptStarted> attempt(
      History history, Clearance clearance, RouteEvidence route, RouteTime now) {
    if (!isOpen(route) || !isCleared(history, clearance, route, now)) {
      return Optional.empty();
    }
    SendLog sends = route.sends();
    return Optional.ofNullable(Rules.next(history, route, now).send())
        .map(
            permission ->
                new HistoryEvent.AttemptStarted(
                    sends.count() + 1, route.destination(), sends.anchor(), permission));
  }

  /** Point 1. */
  public static boolean isOpen(RouteEvidence route) {
    return !route.restrictions().paused() && !route.restrictions().unchecked();
  }

  /** Points 2 to 4. */
  public static boolean isCleared(
      History history, Clearance clearance, RouteEvidence route, RouteTime now) {
    return !clearance.lookupUnderWay()
        && !needsLookup(history, clearance, route.policy(), now)
        && (route.storeAnswers() || !route.policy().looksFirst());
  }

  /**
   * Whether the store must be asked before the delivery can go. Behind a receiver that deduplicates
   * for ever, only a person's retry and a held event are looked up first.
   */
  public static boolean needsLookup(
      History history, Clearance clearance, Policy policy, RouteTime now) {
    boolean fresh =
        now.millis() <= clearance.until() && clearance.attempts() == history.attempts().size();
    return !fresh
        && (policy.looksFirst()
            || (policy.hasStore() && (history.retry() != null || history.hold() != null)));
  }

  /**
   * Stands for the sends that a ledger which went back has no record of. Nothing is sent for it.
   * Waits count from its end, so that is never before the end of a real attempt of this run.
   */
  static Attempt presumed(HistoryEvent.PossiblySent doubt, RouteTime at, @Nullable Attempt last) {
    RouteTime past = new RouteTime(-1, at.run() - 1, at.wall());
    return new Attempt(
        past,
        new HistoryEvent.AttemptStarted(
            0, doubt.destination(), doubt.anchor(), Permission.NO_EFFECT),
        last == null || !last.ended().sameRun(at) ? past : last.ended(),
        SendResult.unknown("the ledger went back, and this event may have been sent before that"));
  }
}
