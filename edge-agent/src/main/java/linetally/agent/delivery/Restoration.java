package linetally.agent.delivery;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import linetally.agent.ledger.Change;
import linetally.agent.ledger.Listing;
import linetally.agent.ledger.Progress;
import linetally.agent.ledger.Recorded;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.Fact;
import linetally.agent.rules.History;
import linetally.agent.rules.Moment;
import linetally.agent.rules.Reason;
import linetally.agent.rules.Standing;

/**
 * Prepares a route of a restored ledger. Whatever was unfinished at the backup may have been sent
 * since, so it is put in doubt, and a retry that was authorised may have been used, so it lapses.
 * An event that is recorded anew may be a producer's repeat, whose first send is still on its way.
 */
public final class Restoration {
  private static final int PAGE = 256;

  private final RouteLedger ledger;
  private final Progress start;
  private final Moment now;
  private final Incidents incidents;
  private final Hand hand;
  private final boolean holdsNewEvents;
  private long unfinished;

  public Restoration(Route route, RouteLedger ledger, Instant backupMade, long wall) {
    this.ledger = ledger;
    start = ledger.progress();
    now = new Moment(start.clock() + 1, start.clock() + 1, wall);
    incidents = new Incidents(route, start);
    holdsNewEvents = !route.policy().deduplicatesForever();
    incidents.restored(backupMade, holdsNewEvents, now);
    hand =
        new Hand(
            route,
            start,
            0,
            new Doubt(route.policy(), start.lastSeenSend(), 0),
            incidents,
            new Pulse());
  }

  /**
   * Prepares a route of a ledger that last ran elsewhere. Its original may be sending the same
   * events, so those that the store does not show are put in doubt as the route comes to them.
   */
  public static void moved(Route route, RouteLedger ledger, String from, long wall) {
    Progress start = ledger.progress();
    Moment now = new Moment(start.clock() + 1, start.clock() + 1, wall);
    Incidents incidents = new Incidents(route, start);
    incidents.copied(
        "this ledger last ran as "
            + from
            + ", so the events that it inherited may have been sent from there.",
        now);
    Progress.Rollback rollback =
        new Progress.Rollback(
            now.run(),
            Math.max(
                ledger.recorded(), start.rollback() == null ? 0 : start.rollback().inherited()),
            start.anchor());
    ledger.commit(
        new Progress(
            now.millis(),
            start.untouched(),
            start.active(),
            start.unrechecked(),
            start.sends(),
            start.lastSeenSend(),
            start.anchor(),
            start.paused(),
            rollback,
            start.counts(),
            incidents.open(),
            incidents.count()),
        List.of());
  }

  /** Whether the route also holds each new event in doubt, until a person resumes it. */
  public boolean holdsNewEvents() {
    return holdsNewEvents;
  }

  /** Returns how many events were unfinished. The ledger is of no use until this has returned. */
  public long run(Consumer<String> progress) {
    // Before the first active position, only a listed event can be unfinished.
    for (List<Recorded> page = ledger.unsettled(0, start.active(), PAGE);
        !page.isEmpty();
        page = ledger.unsettled(page.get(page.size() - 1).position(), start.active(), PAGE)) {
      doubt(page, progress);
    }
    for (long from = start.active(); from <= ledger.recorded(); ) {
      List<Recorded> page = ledger.range(from, PAGE);
      doubt(page, progress);
      from += page.size();
    }
    commit(List.of());
    return unfinished;
  }

  private void doubt(List<Recorded> page, Consumer<String> progress) {
    List<Change> changes = new ArrayList<>();
    for (Recorded recorded : page) {
      if (!recorded.history().standing().settled()) {
        Tracked tracked = hand.take(recorded, now);
        fact(tracked.history).ifPresent(fact -> hand.note(tracked, fact, now));
        hand.drop(tracked);
        changes.add(
            new Change(
                tracked.position,
                tracked.uncommitted,
                recorded.listing(),
                Listing.of(tracked.history, 1)));
      }
    }
    commit(changes);
    unfinished += changes.size();
    progress.accept("Put " + unfinished + " events in doubt");
  }

  private Optional<Fact> fact(History history) {
    if (Inheritance.mayHaveBeenSent(history)) {
      return Optional.of(Inheritance.doubt(history, hand.destination(), start.anchor()));
    }
    return history.retry() == null
        ? Optional.empty()
        : Optional.of(new Fact.Moved(Standing.held(Reason.VANISHED), null));
  }

  private void commit(List<Change> changes) {
    long end = ledger.recorded() + 1;
    ledger.commit(
        new Progress(
            now.millis(),
            end,
            end,
            start.unrechecked(),
            start.sends(),
            start.lastSeenSend(),
            start.anchor(),
            start.paused(),
            holdsNewEvents
                ? new Progress.Rollback(now.run(), Progress.Rollback.UNTIL_RESUMED, start.anchor())
                : start.rollback(),
            hand.counts(),
            incidents.open(),
            incidents.count()),
        changes);
  }
}
