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
import linetally.agent.ledger.Change;
import linetally.agent.ledger.Incident;
import linetally.agent.ledger.Progress;
import linetally.agent.ledger.Recorded;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.Decision;
import linetally.agent.rules.Fact;
import linetally.agent.rules.Finding;
import linetally.agent.rules.History;
import linetally.agent.rules.Permission;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Standing;
import linetally.agent.rules.State;

/**
 * What must hold whatever goes wrong. The ledger changes only at a commit, so that is when it is
 * checked.
 */
final class Invariants {
  private final Policy policy;
  private final Receiver receiver;
  private final Set<String> reached;
  private final Map<ActionId, Long> sentUnder = new HashMap<>();

  /** The sends that went alone while an earlier one was overdue. */
  private final Set<Long> probes = new HashSet<>();

  private long sendsBefore;

  Invariants(Policy policy, Receiver receiver, Set<String> reached) {
    this.policy = policy;
    this.receiver = receiver;
    this.reached = reached;
  }

  void ledgerReplaced(MemoryLedger ledger) {
    sentUnder.clear();
    sendsBefore = ledger.progress().sends();
  }

  void atSend(MemoryLedger ledger, Event event) {
    History history = ledger.history(event.actionId());
    Attempt attempt = history.lastAttempt();
    require(
        attempt != null
            && attempt.outcome() == null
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
    require(!ledger.progress().paused(), "a paused route sends nothing", event);
  }

  static boolean incident(MemoryLedger ledger, Incident.Kind kind) {
    return ledger.progress().incidents().stream().anyMatch(incident -> incident.kind() == kind);
  }

  void atCommit(MemoryLedger ledger, List<Change> changes) {
    Progress progress = ledger.progress();
    for (Change change : changes) {
      Recorded recorded = ledger.events.get((int) change.position() - 1);
      Standing standing = recorded.history().standing();
      reached.add(
          standing.reason() != null
              ? "case " + standing.reason()
              : standing.confirmedBy() != null
                  ? "confirmed by " + standing.confirmedBy()
                  : "state " + standing.state());
      require(
          standing.state() != State.CONFIRMED
              || standing.confirmedBy() == Standing.Confirmer.PERSON
              || receiver.counted(recorded.event().actionId()) > 0,
          "every confirmation had its entry",
          recorded.event());
      require(
          standing.state() != State.FAILED
              || ledger.effectiveSends.getOrDefault(recorded.event().actionId(), 0) == 0,
          "a failed event can have had no effect",
          recorded.event());
    }
    progress.incidents().forEach(incident -> reached.add("incident " + incident.kind()));
    Map<State, Long> counts = new EnumMap<>(progress.tally(ledger.recorded()));
    long sending = 0;
    long unseen = 0;
    boolean missed = !policy.hasStore();
    for (Recorded recorded : ledger.events) {
      History history = recorded.history();
      State state = history.standing().state();
      counts.merge(state, -1L, Long::sum);
      require(
          accountedFor(recorded, progress),
          "no acknowledged event is unaccounted for",
          recorded.event());
      sending += state == State.SENDING ? 1 : 0;
      Attempt open =
          state == State.SENDING
              ? history.lastAttempt()
              : history.inDoubt() && !history.decidedSinceAttempt()
                  ? history.lastEffective()
                  : null;
      if (open != null && open.start().send() > progress.lastSeenSend()) {
        unseen += probes.contains(open.start().send()) ? 0 : 1;
        missed |=
            history.lookups().stream()
                .anyMatch(lookup -> lookup.finding().kind() == Finding.Kind.NOT_SEEN);
      }
    }
    require(
        counts.values().stream().allMatch(count -> count == 0),
        "the counts are the events' states",
        counts);
    require(
        sending <= 64 || policy.deduplicatesForever(), "at most 64 events are sending", sending);
    if (missed && sending == 1 && progress.sends() == sendsBefore + 1) {
      probes.add(progress.sends());
      unseen--;
    }
    require(unseen <= policy.maxUnconfirmed(), "only probes pass max-unconfirmed", unseen);
    sendsBefore = progress.sends();
  }

  /** Whether a start would take the event up again, if anything is still owed for it. */
  private boolean accountedFor(Recorded recorded, Progress progress) {
    Standing standing = recorded.history().standing();
    if (recorded.position() >= progress.untouched()
        && recorded.history().notes().stream()
            .noneMatch(note -> note.fact() instanceof Fact.Held)) {
      return recorded.history().notes().isEmpty() && recorded.listing() == null;
    }
    if (recorded.listing() != null) {
      return recorded.listing().isCase() == (standing.reason() != null);
    }
    return standing.reason() == null
        && (standing.settled() || recorded.position() >= progress.active());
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
