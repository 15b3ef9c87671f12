package linetally.agent.simulation;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryChange;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.Decision;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.Permission;
import linetally.agent.rules.Policy;
import linetally.agent.rules.ReasonDetail;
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

  /** How often each part may be counted beyond once: by a retry that was sent, or by the broker. */
  final Multiset<ActionId> doubledByOthers = HashMultiset.create();

  /** The serials that someone else has booked. */
  final Set<String> bookedByHand = new HashSet<>();

  int ledgersReplaced;
  private long sendsBefore;

  Invariants(Policy policy, SimulatedStore store, Set<String> reached) {
    this.policy = policy;
    this.store = store;
    this.reached = reached;
  }

  void ledgerReplaced(MemoryLedger ledger) {
    ledgersReplaced++;
    sentUnder.clear();
    sendsBefore = ledger.checkpoint().sends();
  }

  void atSend(MemoryLedger ledger, Write write) {
    Event event = write.event;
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
    List<Write> earlier = ledger.effectiveWrites(event.actionId());
    boolean repeat = !earlier.isEmpty();
    ResendProof proof = new ResendProof(policy, store, ledger, earlier, write);
    boolean permitted =
        switch (basis) {
          case NO_EFFECT -> !repeat && !history.heldBack() && !keyIsTaken(ledger, event);
          case DEDUPLICATES, ORDERED, BOUNDED -> proof.holds(basis);
          case PERSON ->
              history.effective().stream()
                      .filter(one -> one.start().permission().basis() == basis)
                      .count()
                  < history.decisions().stream()
                      .filter(decided -> decided.decision() == Decision.RETRY)
                      .count();
        };
    require(permitted, "every send as " + basis + " has its ground", event);
    boolean byPerson = basis == Permission.Basis.PERSON;
    require(
        !(policy.looksFirst() || (byPerson && policy.hasStore())) || proof.hasFreshLookup(),
        "the store is asked just before a send",
        event);
    require(
        history.decisions().stream().reduce((first, second) -> second).stream()
            .allMatch(last -> last.decision() == Decision.RETRY),
        "a closed event is never sent",
        event);
    require(
        !repeat || byPerson || !incident(ledger, Incident.Kind.DECLARATION_CONTRADICTED),
        "a contradicted route makes no resend",
        event);
    require(!ledger.checkpoint().paused(), "a paused route sends nothing", event);
    ledger.writes.put(event.actionId(), write);
    write.ledger = ledger;
    write.byPerson = byPerson;
    write.withToken = attempt.start().withToken();
    write.shownBefore =
        store.keys != null
            && byPerson
            && history.hold() != null
            && store.counted(event.actionId()) > 0;
    doubledByOthers.add(
        event.actionId(), (byPerson ? 1 : 0) + (write.fault == WriteFault.DELIVERED_TWICE ? 1 : 0));
  }

  /** A person's retry can take the key after the event's last lookup. Both then become cases. */
  private boolean keyIsTaken(MemoryLedger ledger, Event event) {
    long lookedUp =
        store.reads().getOrDefault(event.actionId(), List.of()).stream()
            .mapToLong(SimulatedStore.Read::begun)
            .max()
            .orElse(Long.MAX_VALUE);
    String serial = store.keys == null ? null : SimulatedStore.serial(event);
    return serial != null
        && (bookedByHand.contains(serial)
            || ledger.writes.values().stream()
                .filter(
                    other ->
                        other.sentAt < lookedUp
                            || ledger.history(other.event.actionId()).decisions().isEmpty())
                .anyMatch(
                    other ->
                        other.mayHaveActed() && SimulatedStore.serial(other.event).equals(serial)));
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
          !status.confirmedByEvidence()
              || vouchedFor(delivery.history())
              || store.hasSpareEntryWithKeyOf(delivery.event())
              || store.counted(delivery.event().actionId()) > 0,
          "every confirmation had its entry",
          delivery.event());
      require(
          status.state() != State.FAILED
              || ledger.effectiveWrites(delivery.event().actionId()).isEmpty()
              || store.keptOut.containsKey(delivery.event().actionId()),
          "a failed event can have had no effect",
          delivery.event());
    }
    changes.stream()
        .flatMap(change -> change.entries().stream())
        .forEach(entry -> note(entry.event()));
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

  /** By a business key, an entry that a person has taken for the event's own is its own. */
  private boolean vouchedFor(History history) {
    return store.keys != null
        && history.decisions().stream().anyMatch(decided -> decided.decision() == Decision.CONFIRM);
  }

  private void note(HistoryEvent event) {
    if (event instanceof HistoryEvent.EntryExpired) {
      reached.add("entry expired");
    }
    ReasonDetail cause =
        event instanceof HistoryEvent.Held held
            ? held.cause()
            : event instanceof HistoryEvent.LookedUp lookup ? lookup.result().cause() : null;
    if (cause != null) {
      reached.add("cause " + cause.code());
    }
  }

  /** Whether a start would take the event up again, if anything is still owed for it. */
  private boolean accountedFor(Delivery delivery, RouteCheckpoint checkpoint) {
    DeliveryStatus status = delivery.history().status();
    if (delivery.position() >= checkpoint.untouched()
        && delivery.history().entries().stream()
            .noneMatch(entry -> entry.event() instanceof HistoryEvent.Held)) {
      // A probe from further back has a row for as long as it is open.
      return delivery.history().entries().isEmpty() || delivery.row() != null || status.settled();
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
