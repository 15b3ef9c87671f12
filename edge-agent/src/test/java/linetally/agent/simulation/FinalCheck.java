package linetally.agent.simulation;

import static linetally.agent.simulation.Invariants.require;

import java.util.Collections;
import java.util.Set;
import linetally.agent.event.Event;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Reason;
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
    require(counted > 0 || reason != null || closed, "no part is silently lost", event);
    require(
        history.decisions().stream().map(HistoryEvent.Decided::evidence).distinct().count()
            == history.decisions().size(),
        "a decision works once",
        event);
    if (counted > 1) {
      require(
          !plan.declaredTruly()
              || counted <= 1 + route.invariants.doubledByOthers.count(event.actionId()),
          "no part is counted twice",
          event);
      route.reached.add(
          plan.declaredTruly() ? "duplicate by others" : "duplicate by a false declaration");
    }
    if (plan.keepsEntries()) {
      noticed(event, history, counted, closed);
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
    require(
        counted == 0 || history.status().state() != State.CANCELLED,
        "a cancelled event that lands becomes a case",
        event);
    boolean knowinglyClosed =
        closed && history.shown() != null && history.shown().result().count() == counted;
    // Entries that may be either of two events' are a mismatch.
    boolean ownerUnknown = sharesKey(event) && (reason == Reason.MISMATCH || closed);
    require(
        counted <= 1 || reason == Reason.DUPLICATE || knowinglyClosed || ownerUnknown,
        "every duplicate becomes a case",
        event);
  }

  private boolean sharesKey(Event event) {
    return plan.byKey()
        && route.made.stream()
                .filter(other -> SimulatedStore.serial(other).equals(SimulatedStore.serial(event)))
                .count()
            > 1;
  }
}
