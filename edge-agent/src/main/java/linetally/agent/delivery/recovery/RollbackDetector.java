package linetally.agent.delivery.recovery;

import com.google.common.collect.Maps;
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
import linetally.agent.rules.RouteTime;

/** Runs the check after a start that {@link RecoveryRules} describes, a page at a time. */
public final class RollbackDetector {
  private static final int PAGE = 500;

  private final RouteLedger ledger;
  private final RouteState state;
  private final WorkingSet workingSet;
  private final StoreClient store;
  private final long startAt;
  private final Rollback suspicion;
  private final long firstUntouched;

  /** The first untouched position not yet looked up, or 0 while the touched deliveries are. */
  private long next;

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

  /** Asks about the next page, and returns whether that was any work. */
  public boolean step(RouteTime now) {
    if (!state.evidence().restrictions().unchecked()
        || now.millis() < startAt
        || !store.free(now)) {
      return false;
    }
    // What an earlier rollback covers is in doubt already.
    long known = state.evidence().suspectThrough();
    if (next == 0) {
      ask(
          workingSet.all().stream()
              .filter(one -> one.position() > known && one.position() <= suspicion.inherited())
              .filter(one -> one.position() < firstUntouched || one.listed())
              .filter(one -> one.sendable() && !one.repeat())
              .map(ActiveDelivery::event)
              .toList(),
          Math.max(firstUntouched, known + 1));
    } else if (next <= suspicion.inherited()) {
      List<Delivery> page =
          ledger.range(next, (int) Math.min(PAGE, suspicion.inherited() - next + 1));
      ask(
          page.stream()
              .filter(one -> one.history().entries().isEmpty())
              .map(Delivery::event)
              .toList(),
          next + page.size());
    } else {
      state.update(route -> route.checked(null));
    }
    return true;
  }

  /** After a failure, the next step asks for the same page again. */
  private void ask(List<Event> events, long nextPage) {
    if (events.isEmpty()) {
      next = nextPage;
      return;
    }
    store.ask(
        events.stream().map(Event::actionId).toList(),
        () -> events.stream().map(Event::recordedAt).min(Comparator.naturalOrder()).orElseThrow(),
        (entries, now) -> {
          next = nextPage;
          Maps.filterValues(entries, RecoveryRules::showsRollback).keySet().stream()
              .findFirst()
              .ifPresent(found -> wentBack(found, now));
        },
        (cause, now) -> {});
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
