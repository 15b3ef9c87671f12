package linetally.agent.rules;

import java.util.List;
import java.util.Map;
import linetally.agent.event.Event;
import org.jspecify.annotations.Nullable;

/**
 * All that the rules know about a route, beside each delivery's {@link History}. It is immutable:
 * each method that takes in news returns the next value.
 *
 * @param destination the digest of the target's present settings
 */
public record RouteEvidence(
    Policy policy,
    String destination,
    SendLog sends,
    Restrictions restrictions,
    StoreState store,
    PathProof path,
    NewEvents newEvents,
    OldEvents oldEvents) {
  /**
   * What keeps a route from sending as usual.
   *
   * @param paused by a person. Nothing is sent.
   * @param unchecked the check after the start has not ended. Nothing is sent.
   * @param suspended nothing is resent automatically
   */
  public record Restrictions(
      boolean paused, boolean unchecked, boolean suspended, @Nullable Rollback rollback) {}

  /**
   * What is known of the store.
   *
   * @param answers whether the last lookup was reliable
   * @param compares whether the last entry had something to compare with its event
   */
  public record StoreState(StoreInUse inUse, boolean answers, boolean compares) {}

  /** What the ledger has kept of the last run. */
  public record Kept(
      SendLog sends,
      boolean paused,
      boolean suspended,
      @Nullable Rollback rollback,
      long token,
      @Nullable LostPast past,
      long recorded) {}

  /** A route that looks before each send first checks that its ledger is current. */
  public static RouteEvidence atStart(
      Policy policy, String destination, StoreInUse store, Kept kept) {
    return new RouteEvidence(
        policy,
        destination,
        kept.sends,
        new Restrictions(kept.paused, policy.looksFirst(), kept.suspended, kept.rollback),
        new StoreState(store, true, false),
        PathProof.atStart(kept.sends.count(), policy.checksPath() ? kept.token : 0),
        NewEvents.after(kept.recorded, RouteTime.NEVER),
        new OldEvents(kept.past, Long.MAX_VALUE, Map.of()));
  }

  /** Takes in the newest entry of a delivery's history. */
  public RouteEvidence after(Event event, History before, History after) {
    SendLog next = sends.after(event.actionId(), before, after);
    PathProof proof = policy.checksPath() ? RepeatRule.after(path, before, after, policy) : path;
    return new RouteEvidence(
        policy, destination, next, restrictions, store, proof, newEvents, oldEvents);
  }

  /** Time has passed, and the ledger has this many events. */
  public RouteEvidence at(RouteTime now, long recorded, boolean storeAnswers) {
    return with(new StoreState(store.inUse, storeAnswers, store.compares))
        .with(path.at(now, policy.syncDelay()), newEvents.at(now, recorded));
  }

  /** The route has taken up a delivery, and the ledger has this many events. */
  public RouteEvidence meeting(Candidate one, long recorded, RouteTime now) {
    return awaitsProof() ? with(path, newEvents.meeting(one, recorded, now, policy)) : this;
  }

  /** Whether first sends still wait for the path to be proven since the start. */
  public boolean awaitsProof() {
    return policy.checksPath() && path.clear() <= path.beforeRun();
  }

  /** The target has found its guard table, which has this identity and was there at that time. */
  public RouteEvidence withGuard(String identity, long born) {
    ExpectedGuard found = new ExpectedGuard(identity, null, store.inUse.guardOnly().since());
    return with(new StoreInUse(store.inUse.digest(), store.inUse.since(), found))
        .with(new OldEvents(oldEvents.past(), born, oldEvents.searched()));
  }

  /** A person accepts another guard table. It knows nothing of what was sent until now. */
  public RouteEvidence guardGivenUp(RouteTime now) {
    return with(new StoreInUse(store.inUse.digest(), now.millis(), null))
        .with(new OldEvents(oldEvents.past(), Long.MAX_VALUE, Map.of()));
  }

  public RouteEvidence withStoreComparing(boolean compares) {
    return with(new StoreState(store.inUse, store.answers, compares));
  }

  /**
   * The store has an entry for an event that this ledger never sent. The next such entry may be
   * about to come, so the sync delay after the proof begins again.
   *
   * @param justLanded whether an earlier lookup of this run did not see it. The path then still
   *     holds a lost ledger's sends, whatever seemed proven.
   */
  public RouteEvidence foundUnsent(boolean justLanded, RouteTime now) {
    return with(
        justLanded ? path.disproved() : path.pausedAgain(), newEvents.bursting(now, policy));
  }

  /** A lookup has these entries for a delivery, which may be one of the {@link OldEvents}. */
  public RouteEvidence withEntries(Candidate one, List<StoreEntry> entries) {
    return entries.stream().anyMatch(entry -> !entry.isReservation() || entry.isRefusal())
            && OldEvents.isOld(one, this)
        ? with(oldEvents.found(one.position(), one.event()))
        : this;
  }

  /** Automatic resends stop, as when the store {@link Rules#contradicts} a declaration. */
  public RouteEvidence suspended() {
    return with(restrictions.paused, restrictions.unchecked, true, restrictions.rollback);
  }

  /** The check after the start has ended. */
  public RouteEvidence checked() {
    return with(restrictions.paused, false, restrictions.suspended, restrictions.rollback);
  }

  /** What this run must doubt, if it finds that its ledger went back. Ask at the start. */
  public Rollback suspicion(RouteTime now) {
    return new Rollback(now.run(), newEvents.inherited(), sends.anchor());
  }

  /**
   * That is like another start. The lost past may have spent the token, so it comes back only when
   * the next send or a later one is proven.
   */
  public RouteEvidence wentBack(Rollback found, long recorded) {
    long through = Math.max(found.inherited(), suspectThrough());
    Rollback all = new Rollback(found.run(), through, found.anchor());
    return with(restrictions.paused, restrictions.unchecked, restrictions.suspended, all)
        .with(
            PathProof.atStart(sends.count(), policy.checksPath() ? sends.count() + 1 : 0),
            NewEvents.after(recorded, newEvents.runBegan()));
  }

  /** The ledger last ran elsewhere. Its original may be sending the same events. */
  public RouteEvidence copied(long recorded, RouteTime now) {
    return wentBack(new Rollback(now.run(), recorded, sends.anchor()), recorded);
  }

  /**
   * The ledger is a restored backup. Resends stop, because a person may have booked by hand what it
   * takes for lost. And a new event may be a producer's repeat whose first send is still on its
   * way, which only a receiver that deduplicates makes harmless.
   */
  public RouteEvidence restored(RouteTime now) {
    Rollback all = new Rollback(now.run(), Rollback.UNTIL_RESUMED, sends.anchor());
    return (policy.deduplicatesForever() ? this : wentBack(all, 0))
        .suspended()
        .withPast(LostPast.until(now.wall()));
  }

  public RouteEvidence withPast(@Nullable LostPast past) {
    return with(new OldEvents(past, oldEvents.guardBorn(), oldEvents.searched()));
  }

  public RouteEvidence paused(boolean paused) {
    return with(paused, restrictions.unchecked, restrictions.suspended, restrictions.rollback);
  }

  /** A person ends a suspension. Later events are not held, though repeats may still come. */
  public RouteEvidence resumed(long recorded) {
    Rollback known = restrictions.rollback;
    if (known == null || known.inherited() != Rollback.UNTIL_RESUMED) {
      return with(restrictions.paused, restrictions.unchecked, false, known);
    }
    Rollback ended = new Rollback(known.run(), recorded, known.anchor());
    return with(restrictions.paused, restrictions.unchecked, false, ended)
        .with(path, NewEvents.after(recorded, newEvents.runBegan()));
  }

  /** The token is spent on this send. With 0, a person vouches that the path has no backlog. */
  public RouteEvidence withToken(long send) {
    return with(path.withToken(send), newEvents);
  }

  /** The last position that may have been sent in a past that the ledger has lost, or 0. */
  public long suspectThrough() {
    return restrictions.rollback == null ? 0 : restrictions.rollback.inherited();
  }

  public RouteEvidence with(OldEvents next) {
    return new RouteEvidence(
        policy, destination, sends, restrictions, store, path, newEvents, next);
  }

  private RouteEvidence with(
      boolean paused, boolean unchecked, boolean suspended, @Nullable Rollback rollback) {
    Restrictions next = new Restrictions(paused, unchecked, suspended, rollback);
    return new RouteEvidence(policy, destination, sends, next, store, path, newEvents, oldEvents);
  }

  private RouteEvidence with(StoreInUse inUse) {
    return with(new StoreState(inUse, store.answers, store.compares));
  }

  private RouteEvidence with(StoreState next) {
    return new RouteEvidence(
        policy, destination, sends, restrictions, next, path, newEvents, oldEvents);
  }

  private RouteEvidence with(PathProof proof, NewEvents next) {
    return new RouteEvidence(
        policy, destination, sends, restrictions, store, proof, next, oldEvents);
  }
}
