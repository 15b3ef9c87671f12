package linetally.agent.simulation;

import static linetally.agent.simulation.Invariants.require;

import com.google.common.collect.Lists;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import linetally.agent.event.Event;
import linetally.agent.rules.Decision;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Reason;
import linetally.agent.rules.ReasonDetail;
import linetally.agent.rules.State;
import linetally.agent.simulation.FaultPlan.Fault;

/** What must hold for each part once the faults have stopped. */
record FinalCheck(FaultPlan plan, SimulatedRoute route) {
  void run(Event event) {
    int counted = route.store.counted(event.actionId());
    History history = route.history(event);
    Reason reason = history.status().reason();
    boolean closed =
        history.status().settled() && !history.decisions().isEmpty() && history.retry() == null;
    // A route that wants no confirmation has promised only the target's acknowledgement.
    boolean handedOver =
        history.status().state() == State.DELIVERED
            && route.ledger.writes.get(event.actionId()).stream().anyMatch(Write::acknowledged);
    require(
        counted > 0 || reason != null || closed || handedOver, "no part is silently lost", event);
    require(
        history.decisions().stream().map(HistoryEvent.Decided::evidence).distinct().count()
            == history.decisions().size(),
        "a decision works once",
        event);
    if (counted > 1) {
      require(
          !plan.declaredTruly()
              || counted
                  <= 1
                      + route.invariants.doubledByOthers.count(event.actionId())
                      + (plan.policy().checksPath() ? route.invariants.ledgersReplaced : 0),
          "no part is counted twice",
          event);
      route.reached.add(
          plan.declaredTruly() ? "duplicate by others" : "duplicate by a false declaration");
    }
    if (plan.keepsEntries()) {
      noticed(event, history, counted - namedInItsCase(history), closed);
    }
    if (plan.policy().deduplicatesForever()
        && plan.declaredTruly()
        && history.decisions().isEmpty()) {
      require(
          reason != Reason.NOT_SEEN
              && reason != Reason.STORE_UNREACHABLE
              && reason != Reason.NO_LOOKUP,
          "a deduplicating route mends what was lost",
          event);
    }
    if (Collections.disjoint(
            plan.faults(),
            Set.of(Fault.PURGE, Fault.WRONG_DATABASE, Fault.CLOCK_STEPS, Fault.LEDGER_ROLLS_BACK))
        && !sharesKey(event)) {
      require(reason != Reason.VANISHED, "an entry that expires has not vanished", event);
    }
  }

  /** What the store holds shows in the delivery's status. */
  private void noticed(Event event, History history, int counted, boolean closed) {
    Reason reason = history.status().reason();
    require(
        counted == 0 || reason == null || !reason.isDoubt(),
        "a case closes when its entry appears",
        event);
    // A person has seen its entry, and confirmed another event of that key with it.
    boolean givenToAnother =
        sharesKey(event)
            && history.shown() != null
            && withKeyOf(event).stream()
                .map(route::history)
                .anyMatch(other -> other != history && isConfirmedWithAnEntryOf(other, history));
    require(
        counted == 0 || history.status().state() != State.CANCELLED || givenToAnother,
        "a cancelled event that lands becomes a case",
        event);
    boolean knowinglyClosed =
        closed && history.shown() != null && history.shown().result().count() == counted;

    // By a key, entries whose owner or age is unknown are a mismatch, and either of two events may
    // have the case.
    boolean ownerUnknown =
        plan.byKey() && (reason == Reason.MISMATCH || (sharesKey(event) && keyAddsUp(event)));
    require(
        counted <= 1 || reason == Reason.DUPLICATE || knowinglyClosed || ownerUnknown,
        "every duplicate becomes a case",
        event);
  }

  private static boolean isConfirmedWithAnEntryOf(History other, History history) {
    return other.decisions().stream().anyMatch(decided -> decided.decision() == Decision.CONFIRM)
        && other.shown() != null
        && !Collections.disjoint(
            other.shown().result().entries(), history.shown().result().entries());
  }

  /**
   * A new ledger finds a part's own entries under its key, and puts them to a person as another's.
   */
  private int namedInItsCase(History history) {
    return route.invariants.ledgersReplaced == 0 ? 0 : entriesBeforeIt(history);
  }

  /** How many entries its same-key case has named. */
  private static int entriesBeforeIt(History history) {
    return history.entries().stream()
        .map(entry -> entry.event() instanceof HistoryEvent.Held held ? held.cause() : null)
        .filter(cause -> cause != null && cause.code() == ReasonDetail.Code.KEY_TAKEN)
        .mapToInt(cause -> Integer.parseInt(cause.values().get(2)))
        .max()
        .orElse(0);
  }

  /** Whether each entry of the key confirms an event, or is before a person, or has been. */
  private boolean keyAddsUp(Event event) {
    List<Event> all = withKeyOf(event);
    Set<String> accounted = new HashSet<>();
    int named = 0;
    for (History one : Lists.transform(all, route::history)) {
      if (one.shown() != null) {
        accounted.addAll(one.shown().result().entries());
      }
      named = Math.max(named, entriesBeforeIt(one));
    }
    return all.stream().mapToInt(one -> route.store.counted(one.actionId())).sum()
        <= accounted.size() + named;
  }

  private List<Event> withKeyOf(Event event) {
    return route.made.stream()
        .filter(other -> SimulatedStore.serial(other).equals(SimulatedStore.serial(event)))
        .toList();
  }

  private boolean sharesKey(Event event) {
    return plan.byKey() && withKeyOf(event).size() > 1;
  }
}
