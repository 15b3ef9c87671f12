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
 *   <li>The event is not one of the {@link OldEvents} that must wait or be held.
 *   <li>It is the delivery's turn by the {@link RepeatRule}.
 * </ol>
 *
 * <p>The caller commits the attempt before any byte leaves.
 */
public final class SendGate {
  /** A lost ledger's last sends are among the first that the next one makes. */
  private static final int WATCHED_AFTER_START = 1_000;

  private SendGate() {}

  public static Optional<HistoryEvent.AttemptStarted> attempt(
      Candidate candidate, RouteEvidence route, RouteTime now) {
    RepeatRule.Turn turn = turn(candidate, route, now);
    Permission permission = Rules.next(candidate.history(), route, now).send();
    if (!isOpen(route)
        || !isCleared(candidate, route, now)
        || turn == RepeatRule.Turn.LATER
        || permission == null) {
      return Optional.empty();
    }
    SendLog sends = route.sends();
    boolean watched =
        sends.count() < route.path().beforeRun() + WATCHED_AFTER_START
            && (route.path().unprovenToken() != 0
                || RepeatRule.mayRepeatLostSend(candidate, route));
    return Optional.of(
        new HistoryEvent.AttemptStarted(
            sends.count() + 1,
            route.destination(),
            sends.anchor(),
            permission,
            turn == RepeatRule.Turn.WITH_TOKEN,
            watched));
  }

  /** Points 6 and 7. */
  public static RepeatRule.Turn turn(Candidate candidate, RouteEvidence route, RouteTime now) {
    return OldEvents.verdict(candidate, route, now) == OldEvents.Verdict.SEND
        ? RepeatRule.turn(candidate, route)
        : RepeatRule.Turn.LATER;
  }

  /** Point 1. */
  public static boolean isOpen(RouteEvidence route) {
    return !route.restrictions().paused() && !route.restrictions().unchecked();
  }

  /** Points 2 to 4. */
  public static boolean isCleared(Candidate candidate, RouteEvidence route, RouteTime now) {
    return !candidate.clearance().lookupUnderWay()
        && !needsLookup(candidate, route, now)
        && (route.store().answers() || !route.policy().looksFirst());
  }

  /** Whether the store must be asked before the delivery can go. */
  public static boolean needsLookup(Candidate candidate, RouteEvidence route, RouteTime now) {
    History history = candidate.history();
    boolean fresh =
        candidate.clearance().isFresh(history, now) && RepeatRule.isLookedUp(candidate, route);
    if (route.policy().looksFirst()) {
      // A rollback can show after the last lookup of an event that is about to go.
      return !fresh
          || (history.retry() == null
              && RecoveryRules.isSuspect(candidate.position(), history, route));
    }
    // Only a lookup before the first send tells an earlier entry from the event's own: by a key,
    // beside a guard table, and where entries cannot be compared.
    Policy policy = route.policy();
    boolean wanted = !route.store().compares() || policy.guarding() == Policy.Guarding.WITH_STORE;
    boolean mayBeTaken =
        history.lastEffective() == null && (policy.byKey() || (wanted && route.store().answers()));
    return !fresh
        && policy.hasStore()
        && (history.retry() != null || history.hold() != null || mayBeTaken);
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
            0, doubt.destination(), doubt.anchor(), Permission.NO_EFFECT, false, false),
        last == null || !last.ended().sameRun(at) ? past : last.ended(),
        SendResult.unknown("the ledger went back, and this event may have been sent before that"));
  }
}
