package linetally.agent.simulation;

import java.util.List;
import java.util.Optional;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Reason;

/**
 * Judges each write that has doubled a part, by what the plant saw. One part may have such a write
 * on its way at a time. Another may follow only once that has landed, after a resume, or after a
 * loss that the ledger does not know of.
 *
 * <p>Each excuse has its two stories in {@link SameEvidenceTest}.
 */
record RepeatJudge(SimulatedRoute route) {
  /** From the begin of the lookup before a write until the write, apart from a slow store. */
  private static final long LOOKUP_TO_WRITE = 7_000;

  void run() {
    List<Write> writes = route.target.writes;
    Write last = null;
    for (Write write : writes) {
      Optional<Write> repeated =
          writes.stream().filter(earlier -> doubles(write, earlier)).reduce((one, later) -> later);
      if (repeated.isEmpty()) {
        continue;
      }
      if (wasOvertaken(repeated.get(), write)) {
        route.reached.add("excuse overtaken");
      } else if (followsLostEntry(write)) {
        route.reached.add("excuse lost entry in time");
      } else {
        long since = last == null ? 0 : last.sentAt;
        Invariants.require(
            last == null
                || last.event.actionId().equals(write.event.actionId())
                || last.landedAt <= write.sentAt
                || route.mishaps.stream().anyMatch(at -> at >= since && at <= write.sentAt),
            "one part at most has an unproven repeat on its way",
            write.event);
        route.reached.add(write.byPerson ? "doubled with a retry" : "doubled by a lost ledger");
        last = write;
      }
    }
  }

  /** Both have landed, and the earlier one was still on its way when the store was asked. */
  private boolean doubles(Write write, Write earlier) {
    return earlier.number < write.number
        && earlier.event.actionId().equals(write.event.actionId())
        && write.hasLanded()
        && earlier.hasLanded()
        && earlier.landedAt >= write.sentAt - LOOKUP_TO_WRITE - route.store.slowest
        && !write.shownBefore;
  }

  /** A later write had landed a whole sync delay before the repeat, and this one had not. */
  private boolean wasOvertaken(Write earlier, Write repeat) {
    long delay = route.policy.syncDelay();
    return route.target.writes.stream()
        .anyMatch(
            later ->
                later.number > earlier.number
                    && later.hasLanded()
                    && later.landedAt + delay <= Math.min(repeat.sentAt, earlier.landedAt));
  }

  private static boolean showedBeforeItWasACase(History history) {
    return history.entries().stream()
        .map(HistoryEntry::event)
        .takeWhile(
            event ->
                !(event instanceof HistoryEvent.LookedUp lookup && lookup.result().showsEntry()))
        .noneMatch(
            event ->
                event instanceof HistoryEvent.StatusChanged change
                    && change.to().reason() == Reason.NOT_SEEN);
  }

  /** A lost ledger's write has landed just when the entry of this ledger's token was due. */
  private boolean followsLostEntry(Write repeat) {
    List<Write> before = route.target.writes.subList(0, repeat.number);
    return before.stream()
        .filter(token -> token.withToken && token.ledger == repeat.ledger)
        .filter(token -> showedBeforeItWasACase(token.ledger.history(token.event.actionId())))
        .anyMatch(
            token ->
                before.stream()
                    .filter(
                        lost ->
                            lost.ledger != token.ledger
                                && lost.event.actionId().equals(token.event.actionId()))
                    .anyMatch(lost -> lost.landedAt <= Math.min(repeat.sentAt, token.landedAt)));
  }
}
