package linetally.agent.delivery.state;

import linetally.agent.rules.History;
import linetally.agent.rules.LastLookup;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.LookupRound;
import linetally.agent.rules.LookupRules;
import linetally.agent.rules.Policy;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.RouteTime;

/** When one delivery is looked up next, and what its last lookup allows. */
public final class LookupTimer {
  private long dueAt = RouteTime.NEVER;
  private long lastBegun = -1;
  private long lastAnswerBegun = -1;
  private LastLookup clearance = LastLookup.NONE;

  /** Makes the next lookup due now, at the latest. */
  public void request(RouteTime now) {
    dueAt = Math.min(dueAt, now.millis());
  }

  /** Whether a reliable lookup has begun since then, and ended. If not, one is requested. */
  public boolean ask(long since, RouteTime now) {
    if (lastAnswerBegun < since && !underWay()) {
      request(now);
    }
    return lastAnswerBegun >= since;
  }

  /** An attempt or a decision starts the schedule again. */
  void restart(History history, Policy policy, RouteTime now) {
    dueAt = LookupRules.next(history, policy, now);
  }

  public void begin() {
    dueAt = RouteTime.NEVER;
    clearance = LastLookup.LOOKUP_UNDER_WAY;
  }

  public void end(
      LookupRound round, LookupResult result, History history, RouteEvidence route, RouteTime now) {
    lastBegun = round.begun();
    lastAnswerBegun = result.kind() == LookupResult.Kind.UNRELIABLE ? lastAnswerBegun : lastBegun;
    clearance = round.clearance(history, result, route.path(), now);
    // A witness seen during this lookup may have made the next one due already.
    long next = LookupRules.next(history, route.policy(), lastBegun, now);
    dueAt = history.inDoubt() ? Math.min(dueAt, next) : next;
  }

  /** The last lookup no longer clears a send. */
  public void expire() {
    clearance = underWay() ? clearance : LastLookup.NONE;
  }

  public long dueAt() {
    return dueAt;
  }

  public boolean underWay() {
    return clearance.lookupUnderWay();
  }

  /** When the last finished lookup began. */
  public long lastBegun() {
    return lastBegun;
  }

  /** Whether a reliable lookup has ended since the delivery was taken up. */
  public boolean wasAnswered() {
    return lastAnswerBegun >= 0;
  }

  public LastLookup clearance() {
    return clearance;
  }
}
