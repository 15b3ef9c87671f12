package linetally.agent.simulation;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.incident.Incident;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryChange;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.Decision;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.Permission;
import linetally.agent.rules.Policy;
import linetally.agent.rules.State;

/**
 * What must hold whatever goes wrong. The ledger changes only at a commit, so that is when it is
 * checked.
 */
final class Invariants {
  private final Policy policy;
  private final SimulatedStore store;
  private final Set<String> reached;
  private final Map<ActionId, Long> sentUnder = new HashMap<>();

  /** The sends that went alone while an earlier one was overdue. */
  private final Set<Long> probes = new HashSet<>();

  private long sendsBefore;

  Invariants(Policy policy, SimulatedStore store, Set<String> reached) {
    this.policy = policy;
    this.store = store;
    this.reached = reached;
  }

  void ledgerReplaced(MemoryLedger ledger) {
    sentUnder.clear();
    sendsBefore = ledger.checkpoint().sends();
  }

  void atSend(MemoryLedger ledger, Event event) {
    History history = ledger.history(event.actionId());
    Attempt attempt = history.lastAttempt();
    require(
        attempt != null
            && attempt.result() == null
            && !Objects.equals(
                sentUnder.put(event.actionId(), attempt.start().send()), attempt.start().send()),
        "every send has an earlier durable attempt",
        event);
    Permission.Basis basis = attempt.start().permission().basis();
    reached.add("permission " + basis);
    boolean repeat = ledger.effectiveSends.merge(event.actionId(), 1, Integer::sum) > 1;
    boolean permitted =
        switch (basis) {
          case NO_EFFECT -> !repeat && !history.heldBack();
          case DEDUPLICATES -> policy.deduplicates() > 0;
          case ORDERED -> policy.confidence() == Policy.Confidence.ORDERED;
          case BOUNDED -> policy.confidence() == Policy.Confidence.BOUNDED;
          case PERSON ->
              history.effective().stream()
                      .filter(earlier -> earlier.start().permission().basis() == basis)
                      .count()
                  < history.decisions().stream()
                      .filter(decided -> decided.decision() == Decision.RETRY)
                      .count();
        };
    require(permitted, "every repeat has a recorded permission", event);
    require(
        history.decisions().stream().reduce((first, second) -> second).stream()
            .allMatch(last -> last.decision() == Decision.RETRY),
        "a closed event is never sent",
        event);
    require(
        !repeat
            || basis == Permission.Basis.PERSON
            || !incident(ledger, Incident.Kind.DECLARATION_CONTRADICTED),
        "a contradicted route makes no resend",
        event);
    require(!ledger.checkpoint().paused(), "a paused route sends nothing", event);
  }

  static boolean incident(MemoryLedger ledger, Incident.Kind kind) {
    return ledger.checkpoint().incidents().stream().anyMatch(incident -> incident.kind() == kind);
  }

  void atCommit(MemoryLedger ledger, List<DeliveryChange> changes) {
    RouteCheckpoint checkpoint = ledger.checkpoint();
    for (DeliveryChange change : changes) {
      Delivery delivery = ledger.events.get((int) change.position() - 1);
      DeliveryStatus status = delivery.history().status();
      reached.add(
          status.reason() != null
              ? "case " + status.reason()
              : status.confirmedBy() != null
                  ? "confirmed by " + status.confirmedBy()
                  : "state " + status.state());
      require(
          status.state() != State.CONFIRMED
              || status.confirmedBy() == DeliveryStatus.Confirmer.PERSON
              || store.counted(delivery.event().actionId()) > 0,
          "every confirmation had its entry",
          delivery.event());
      require(
          status.state() != State.FAILED
              || ledger.effectiveSends.getOrDefault(delivery.event().actionId(), 0) == 0,
          "a failed event can have had no effect",
          delivery.event());
    }
    checkpoint.incidents().forEach(incident -> reached.add("incident " + incident.kind()));
    Map<State, Long> counts = new EnumMap<>(checkpoint.tally(ledger.recorded()));
    long sending = 0;
    long unseen = 0;
    boolean missed = !policy.hasStore();
    for (Delivery delivery : ledger.events) {
      History history = delivery.history();
      State state = history.status().state();
      counts.merge(state, -1L, Long::sum);
      require(
          accountedFor(delivery, checkpoint),
          "no acknowledged event is unaccounted for",
          delivery.event());
      sending += state == State.SENDING ? 1 : 0;
      Attempt open =
          state == State.SENDING
              ? history.lastAttempt()
              : history.inDoubt() && !history.decidedSinceAttempt()
                  ? history.lastEffective()
                  : null;
      if (open != null && open.start().send() > checkpoint.lastSeenSend()) {
        unseen += probes.contains(open.start().send()) ? 0 : 1;
        missed |=
            history.lookups().stream()
                .anyMatch(lookup -> lookup.result().kind() == LookupResult.Kind.NOT_SEEN);
      }
    }
    require(
        counts.values().stream().allMatch(count -> count == 0),
        "the counts are the events' states",
        counts);
    require(
        sending <= 64 || policy.deduplicatesForever(), "at most 64 events are sending", sending);
    if (missed && sending == 1 && checkpoint.sends() == sendsBefore + 1) {
      probes.add(checkpoint.sends());
      unseen--;
    }
    require(unseen <= policy.maxUnconfirmed(), "only probes pass max-unconfirmed", unseen);
    sendsBefore = checkpoint.sends();
  }

  /** Whether a start would take the event up again, if anything is still owed for it. */
  private boolean accountedFor(Delivery delivery, RouteCheckpoint checkpoint) {
    DeliveryStatus status = delivery.history().status();
    if (delivery.position() >= checkpoint.untouched()
        && delivery.history().entries().stream()
            .noneMatch(entry -> entry.event() instanceof HistoryEvent.Held)) {
      return delivery.history().entries().isEmpty() && delivery.row() == null;
    }
    if (delivery.row() != null) {
      return delivery.row().isCase() == (status.reason() != null);
    }
    return status.reason() == null
        && (status.settled() || delivery.position() >= checkpoint.active());
  }

  static void require(boolean holds, String invariant, Object subject) {
    if (!holds) {
      throw new AssertionError(
          "Broken: "
              + invariant
              + " ("
              + (subject instanceof Event event ? event.fields().id() : subject)
              + ")");
    }
  }
}
