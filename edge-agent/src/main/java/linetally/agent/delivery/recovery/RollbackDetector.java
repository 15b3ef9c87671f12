package linetally.agent.delivery.recovery;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import linetally.agent.delivery.lookup.StoreClient;
import linetally.agent.delivery.state.ActiveDelivery;
import linetally.agent.delivery.state.RouteState;
import linetally.agent.delivery.state.WorkingSet;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.RecoveryRules;
import linetally.agent.rules.Rollback;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.RouteTime;

/** Runs the check after a start that {@link RecoveryRules} describes, a page at a time. */
public final class RollbackDetector {
  private static final int PAGE = 500;

  /** A lost past has sent the oldest events first. The rest are looked up before their sends. */
  private static final long LONGEST = 2_000;

  private final RouteLedger ledger;
  private final RouteState state;
  private final WorkingSet workingSet;
  private final StoreClient store;
  private final long startAt;
  private final Rollback suspicion;
  private final long firstUntouched;

  /** The first untouched position not yet read, or 0 before the touched deliveries are. */
  private long next;

  private final List<Event> waiting = new ArrayList<>();
  private long endAt = RouteTime.NEVER;

  public RollbackDetector(
      RouteLedger ledger,
      RouteState state,
      WorkingSet workingSet,
      StoreClient store,
      RouteTime now) {
    this.ledger = ledger;
    this.state = state;
    this.workingSet = workingSet;
    this.store = store;
    this.startAt = RecoveryRules.checkAt(workingSet.policy(), now);
    this.suspicion = new Rollback(now.run(), ledger.recorded(), ledger.checkpoint().anchor());
    this.firstUntouched = ledger.checkpoint().untouched();
  }

  /** Asks about the next events, and returns whether that was any work. */
  public boolean step(RouteTime now) {
    if (!state.evidence().restrictions().unchecked()
        || now.millis() < startAt
        || !store.free(now)) {
      return false;
    }
    if (now.millis() >= endAt || (waiting.isEmpty() && next > 0 && next > suspicion.inherited())) {
      state.update(route -> route.checked(null));
    } else if (waiting.isEmpty()) {
      waiting.addAll(nextPage());
    } else {
      ask(waiting.stream().limit(store.lookupSize()).toList(), now);
    }
    return true;
  }

  private List<Event> nextPage() {
    // What an earlier rollback covers is in doubt already.
    long known = state.evidence().suspectThrough();
    if (next == 0) {
      next = Math.max(firstUntouched, known + 1);
      return workingSet.all().stream()
          .filter(one -> one.position() > known && one.position() <= suspicion.inherited())
          .filter(one -> one.position() < firstUntouched || one.listed())
          .filter(one -> one.sendable() && !one.repeat())
          .map(ActiveDelivery::event)
          .toList();
    }
    List<Delivery> page =
        ledger.range(next, (int) Math.min(PAGE, suspicion.inherited() - next + 1));
    next += page.size();
    return page.stream()
        .filter(one -> one.history().entries().isEmpty())
        .map(Delivery::event)
        .toList();
  }

  /** After a failure, the next step asks for the same events again. */
  private void ask(List<Event> events, RouteTime begun) {
    store.ask(
        events.stream().map(Event::actionId).toList(),
        () -> events.stream().map(Event::recordedAt).min(Comparator.naturalOrder()).orElseThrow(),
        (entries, now) -> {
          waiting.subList(0, events.size()).clear();
          endAt = Math.min(endAt, begun.millis() + LONGEST);
          Maps.filterValues(entries, RecoveryRules::showsRollback).keySet().stream()
              .findFirst()
              .ifPresent(found -> wentBack(found, now));
        },
        (cause, now) -> {});
  }

  /** A lookup after the check has shown an entry for an event that this ledger never sent. */
  public void foundEntry(ActiveDelivery delivery, RouteTime now) {
    RouteEvidence route = state.evidence();
    if (route.policy().looksFirst()
        && !route.restrictions().unchecked()
        && delivery.position() > route.suspectThrough()
        && delivery.position() <= suspicion.inherited()) {
      wentBack(delivery.event().actionId(), now);
    }
  }

  private void wentBack(ActionId found, RouteTime now) {
    state.update(route -> route.checked(suspicion));
    state.incidents().wentBack(found, now);
    workingSet.all().forEach(delivery -> examine(delivery, now));
  }

  /** Has a suspect delivery looked up. With no store, it is in doubt at once. */
  public void examine(ActiveDelivery delivery, RouteTime now) {
    if (!workingSet.policy().hasStore()) {
      RecoveryRules.whenUnseen(delivery.position(), delivery.history(), state.evidence())
          .ifPresent(doubt -> workingSet.add(delivery, doubt, now));
    } else if (RecoveryRules.isSuspect(delivery.position(), delivery.history(), state.evidence())) {
      delivery.lookups().request(now);
    }
  }
}
