package linetally.agent.delivery;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryChange;
import linetally.agent.ledger.OpenDeliveryRow;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Reason;
import linetally.agent.rules.RouteTime;

/**
 * Prepares a route of a restored ledger. Whatever was unfinished at the backup may have been sent
 * since, so it is put in doubt, and a retry that was authorised may have been used, so it lapses.
 * An event that is recorded anew may be a producer's repeat, whose first send is still on its way.
 */
public final class RouteRecovery {
  private static final int PAGE = 256;

  private final RouteLedger ledger;
  private final RouteCheckpoint start;
  private final RouteTime now;
  private final RouteIncidents incidents;
  private final WorkingSet workingSet;
  private final boolean holdsNewEvents;
  private long unfinished;

  public RouteRecovery(Route route, RouteLedger ledger, Instant backupMade, long wall) {
    this.ledger = ledger;
    start = ledger.checkpoint();
    now = new RouteTime(start.clock() + 1, start.clock() + 1, wall);
    incidents = new RouteIncidents(route, start);
    holdsNewEvents = !route.policy().deduplicatesForever();
    incidents.restored(backupMade, holdsNewEvents, now);
    workingSet =
        new WorkingSet(
            route,
            start,
            0,
            new UnconfirmedWindow(route.policy(), start.lastSeenSend(), 0),
            incidents,
            new RouteMetrics());
  }

  /**
   * Prepares a route of a ledger that last ran elsewhere. Its original may be sending the same
   * events, so those that the store does not show are put in doubt as the route comes to them.
   */
  public static void moved(Route route, RouteLedger ledger, String from, long wall) {
    RouteCheckpoint start = ledger.checkpoint();
    RouteTime now = new RouteTime(start.clock() + 1, start.clock() + 1, wall);
    RouteIncidents incidents = new RouteIncidents(route, start);
    incidents.copied(
        "this ledger last ran as "
            + from
            + ", so the events that it inherited may have been sent from there.",
        now);
    RouteCheckpoint.Rollback rollback =
        new RouteCheckpoint.Rollback(
            now.run(),
            Math.max(
                ledger.recorded(), start.rollback() == null ? 0 : start.rollback().inherited()),
            start.anchor());
    ledger.commit(
        new RouteCheckpoint(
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
    for (List<Delivery> page = ledger.unsettled(0, start.active(), PAGE);
        !page.isEmpty();
        page = ledger.unsettled(page.get(page.size() - 1).position(), start.active(), PAGE)) {
      doubt(page, progress);
    }
    for (long from = start.active(); from <= ledger.recorded(); ) {
      List<Delivery> page = ledger.range(from, PAGE);
      doubt(page, progress);
      from += page.size();
    }
    commit(List.of());
    return unfinished;
  }

  private void doubt(List<Delivery> page, Consumer<String> progress) {
    List<DeliveryChange> changes = new ArrayList<>();
    for (Delivery recorded : page) {
      if (!recorded.history().status().settled()) {
        ActiveDelivery delivery = workingSet.take(recorded, now);
        fact(delivery.history).ifPresent(event -> workingSet.note(delivery, event, now));
        workingSet.drop(delivery);
        changes.add(
            new DeliveryChange(
                delivery.position,
                delivery.uncommitted,
                recorded.row(),
                OpenDeliveryRow.of(delivery.history, 1)));
      }
    }
    commit(changes);
    unfinished += changes.size();
    progress.accept("Put " + unfinished + " events in doubt");
  }

  private Optional<HistoryEvent> fact(History history) {
    if (RollbackDetector.mayHaveBeenSent(history)) {
      return Optional.of(RollbackDetector.doubt(history, workingSet.destination(), start.anchor()));
    }
    return history.retry() == null
        ? Optional.empty()
        : Optional.of(new HistoryEvent.StatusChanged(DeliveryStatus.held(Reason.VANISHED), null));
  }

  private void commit(List<DeliveryChange> changes) {
    long end = ledger.recorded() + 1;
    ledger.commit(
        new RouteCheckpoint(
            now.millis(),
            end,
            end,
            start.unrechecked(),
            start.sends(),
            start.lastSeenSend(),
            start.anchor(),
            start.paused(),
            holdsNewEvents
                ? new RouteCheckpoint.Rollback(
                    now.run(), RouteCheckpoint.Rollback.UNTIL_RESUMED, start.anchor())
                : start.rollback(),
            workingSet.counts(),
            incidents.open(),
            incidents.count()),
        changes);
  }
}
