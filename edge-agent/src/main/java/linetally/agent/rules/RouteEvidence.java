package linetally.agent.rules;

import linetally.agent.event.ActionId;
import org.jspecify.annotations.Nullable;

/**
 * All that the rules know about a route, beside each delivery's {@link History}. It is immutable:
 * each method that takes in news returns the next value.
 *
 * @param destination the digest of the target's present settings
 * @param storeAnswers whether the last lookup was reliable
 */
public record RouteEvidence(
    Policy policy,
    String destination,
    SendLog sends,
    Restrictions restrictions,
    boolean storeAnswers) {
  /**
   * What keeps a route from sending as usual.
   *
   * @param paused by a person. Nothing is sent.
   * @param unchecked the check after the start has not ended. Nothing is sent.
   * @param suspended nothing is resent automatically
   */
  public record Restrictions(
      boolean paused, boolean unchecked, boolean suspended, @Nullable Rollback rollback) {}

  /** A route that can double a part sends nothing until it knows that its ledger is current. */
  public static RouteEvidence atStart(
      Policy policy,
      String destination,
      SendLog sends,
      boolean paused,
      boolean suspended,
      @Nullable Rollback rollback) {
    Restrictions restrictions = new Restrictions(paused, policy.looksFirst(), suspended, rollback);
    return new RouteEvidence(policy, destination, sends, restrictions, true);
  }

  /** See {@link SendLog#after}. */
  public RouteEvidence after(
      ActionId actionId, History before, History after, @Nullable Witness firstSend) {
    SendLog next = sends.after(actionId, before, after, firstSend);
    return new RouteEvidence(policy, destination, next, restrictions, storeAnswers);
  }

  public RouteEvidence withStoreAnswering(boolean answers) {
    return new RouteEvidence(policy, destination, sends, restrictions, answers);
  }

  /** The store has shown what {@link Rules#contradicts} the route's declaration. */
  public RouteEvidence contradicted() {
    return with(restrictions.paused, restrictions.unchecked, true, restrictions.rollback);
  }

  /** The check after the start has ended, and has found that the ledger went back, or has not. */
  public RouteEvidence checked(@Nullable Rollback found) {
    return with(
        restrictions.paused,
        false,
        restrictions.suspended,
        found == null ? restrictions.rollback : found);
  }

  /** The ledger last ran elsewhere. Its original may be sending the same events. */
  public RouteEvidence copied(long recorded, RouteTime now) {
    Rollback found = new Rollback(now.run(), Math.max(recorded, suspectThrough()), sends.anchor());
    return with(restrictions.paused, restrictions.unchecked, restrictions.suspended, found);
  }

  /**
   * The ledger is a restored backup. Resends stop, because a person may have booked by hand what it
   * takes for lost. And a new event may be a producer's repeat whose first send is still on its
   * way, which only a receiver that deduplicates makes harmless.
   */
  public RouteEvidence restored(RouteTime now) {
    Rollback all = new Rollback(now.run(), Rollback.UNTIL_RESUMED, sends.anchor());
    Rollback rollback = policy.deduplicatesForever() ? restrictions.rollback : all;
    return with(restrictions.paused, restrictions.unchecked, true, rollback);
  }

  public RouteEvidence paused() {
    return with(true, restrictions.unchecked, restrictions.suspended, restrictions.rollback);
  }

  /** A person ends a pause and a suspension, and vouches that later events are new. */
  public RouteEvidence resumed(long recorded) {
    Rollback known = restrictions.rollback;
    if (known != null && known.inherited() == Rollback.UNTIL_RESUMED) {
      known = new Rollback(known.run(), recorded, known.anchor());
    }
    return with(false, restrictions.unchecked, false, known);
  }

  /** The last position that may have been sent in a past that the ledger has lost, or 0. */
  public long suspectThrough() {
    return restrictions.rollback == null ? 0 : restrictions.rollback.inherited();
  }

  private RouteEvidence with(
      boolean paused, boolean unchecked, boolean suspended, @Nullable Rollback rollback) {
    Restrictions next = new Restrictions(paused, unchecked, suspended, rollback);
    return new RouteEvidence(policy, destination, sends, next, storeAnswers);
  }
}
