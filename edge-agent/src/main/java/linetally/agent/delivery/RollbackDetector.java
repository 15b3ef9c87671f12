package linetally.agent.delivery;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Reason;
import linetally.agent.rules.RouteTime;
import org.jspecify.annotations.Nullable;

/**
 * The check after a start. The route waits one sync delay, then looks up every event that it
 * inherited and never sent. If the store has one, this ledger is an old copy.
 */
final class RollbackDetector implements StoreClient.Listener {
  private static final int PAGE = 500;

  private final RouteLedger ledger;
  private final WorkingSet workingSet;
  private final StoreClient store;
  private final RouteIncidents incidents;
  private final long startAt;
  private final RouteCheckpoint.Rollback suspicion;
  private final long firstUntouched;
  private RouteCheckpoint.@Nullable Rollback rollback;
  private boolean checked;

  /** The first untouched position not yet looked up, or 0 while the touched events are. */
  private long next;

  private long nextAfterAnswer;

  RollbackDetector(
      RouteLedger ledger,
      Policy policy,
      WorkingSet workingSet,
      StoreClient store,
      RouteIncidents incidents,
      RouteTime now) {
    this.ledger = ledger;
    this.workingSet = workingSet;
    this.store = store;
    this.incidents = incidents;
    RouteCheckpoint start = ledger.checkpoint();
    this.startAt = now.millis() + policy.syncDelay();
    this.suspicion = new RouteCheckpoint.Rollback(now.run(), ledger.recorded(), start.anchor());
    this.firstUntouched = start.untouched();
    this.rollback = start.rollback();
    this.checked = !policy.looksFirst();
  }

  /** Whether the route may send. */
  boolean checked() {
    return checked;
  }

  /** Asks about the next page, and returns whether that was any work. */
  boolean step(RouteTime now) {
    if (checked || now.millis() < startAt || !store.free(now)) {
      return false;
    }
    // Events that an earlier rollback covers are doubted already.
    long known = rollback == null ? 0 : rollback.inherited();
    List<Event> events;
    if (next == 0) {
      events =
          workingSet.all().stream()
              .filter(
                  tracked ->
                      tracked.position > known
                          && tracked.position <= suspicion.inherited()
                          && (tracked.position < firstUntouched || tracked.row != null)
                          && tracked.sendable()
                          && !tracked.repeat())
              .map(tracked -> tracked.event)
              .toList();
      nextAfterAnswer = Math.max(firstUntouched, known + 1);
    } else if (next <= suspicion.inherited()) {
      List<Delivery> page =
          ledger.range(next, (int) Math.min(PAGE, suspicion.inherited() - next + 1));
      events =
          page.stream()
              .filter(delivery -> delivery.history().entries().isEmpty())
              .map(Delivery::event)
              .toList();
      nextAfterAnswer = next + page.size();
    } else {
      checked = true;
      return true;
    }
    if (events.isEmpty()) {
      next = nextAfterAnswer;
    } else {
      store.ask(
          events.stream().map(Event::actionId).toList(),
          () -> events.stream().map(Event::recordedAt).min(Comparator.naturalOrder()).orElseThrow(),
          this);
    }
    return true;
  }

  @Override
  public void answered(Map<ActionId, List<StoreEntry>> entries, RouteTime now) {
    next = nextAfterAnswer;
    entries.entrySet().stream()
        .filter(found -> found.getValue().stream().anyMatch(entry -> entry.doubt() == null))
        .findFirst()
        .ifPresent(
            found -> {
              rollback = suspicion;
              checked = true;
              incidents.wentBack(found.getKey(), now);
              workingSet.all().forEach(delivery -> lookIfInherited(delivery, now));
            });
  }

  @Override
  public void failed(String cause, RouteTime now) {
    // The same page is asked for again, once the line is free.
  }

  /** Makes an inherited event's lookup due, if the ledger went back. */
  void lookIfInherited(ActiveDelivery delivery, RouteTime now) {
    if (!workingSet.policy().hasStore()) {
      doubtIfInherited(delivery, now);
    } else if (suspect(delivery)) {
      delivery.lookAt = now.millis();
    }
  }

  /** The store does not show the event. If it may have been sent in the lost past, notes that. */
  void doubtIfInherited(ActiveDelivery delivery, RouteTime now) {
    if (rollback != null && suspect(delivery)) {
      workingSet.note(
          delivery, doubt(delivery.history, workingSet.destination(), rollback.anchor()), now);
    }
  }

  /** What to note about an event that may have been sent in the lost past. */
  static HistoryEvent doubt(History history, String destination, @Nullable String anchor) {
    HistoryEvent.Held hold = history.hold();
    // An entry under such an event's id may be another part's, so finding one must not confirm it.
    return hold != null && hold.reason() == Reason.OVERLAP && history.retry() == null
        ? new HistoryEvent.Held(
            Reason.AMBIGUOUS,
            "The ledger went back, and an event with this id may have been sent before that.",
            null)
        : new HistoryEvent.PossiblySent(destination, anchor);
  }

  private boolean suspect(ActiveDelivery delivery) {
    RouteCheckpoint.Rollback found = rollback;
    return found != null
        && delivery.position <= found.inherited()
        && mayHaveBeenSent(delivery.history)
        && delivery.history.entries().stream().noneMatch(entry -> dealsWith(entry, found));
  }

  /** A decision counts only if the person can have known that the ledger went back. */
  private static boolean dealsWith(HistoryEntry entry, RouteCheckpoint.Rollback found) {
    return entry.event() instanceof HistoryEvent.PossiblySent
        ? entry.at().run() >= found.run()
        : entry.event() instanceof HistoryEvent.Decided && entry.at().run() > found.run();
  }

  /** Whether a past that the ledger has lost can have sent an event that stood like this. */
  static boolean mayHaveBeenSent(History history) {
    return !history.seen()
        && (!history.heldBack() || history.retry() != null)
        && !history.status().settled();
  }

  /** A person says that what is recorded from now on is new. */
  void resume() {
    if (rollback != null && rollback.inherited() == RouteCheckpoint.Rollback.UNTIL_RESUMED) {
      rollback = new RouteCheckpoint.Rollback(rollback.run(), ledger.recorded(), rollback.anchor());
    }
  }

  RouteCheckpoint.@Nullable Rollback rollback() {
    return rollback;
  }
}
