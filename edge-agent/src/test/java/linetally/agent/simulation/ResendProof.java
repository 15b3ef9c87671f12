package linetally.agent.simulation;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import linetally.agent.event.ActionId;
import linetally.agent.rules.Permission;
import linetally.agent.rules.Policy;

/**
 * Holds a resend against what the plant has really seen: the writes that reached the target, and
 * the queries that the store answered. It trusts nothing that the agent says of its own proof.
 *
 * @param earlier the event's writes that may have had an effect, as far as its ledger has lived
 *     through them
 */
record ResendProof(
    Policy policy, SimulatedStore store, MemoryLedger ledger, List<Write> earlier, Write resend) {
  /** The longest from the agent's choice to send until the write: one slow commit. */
  private static final long COMMIT = 1_000;

  /**
   * Whether the store has just been asked, and has not shown the event. An anchor's query may
   * follow.
   */
  boolean hasFreshLookup() {
    ActionId id = resend.event.actionId();
    boolean isAnchor =
        ledger.events.stream().anyMatch(other -> id.text().equals(other.history().anchor()));
    // What a query for an anchor shows is evidence only for the event that needed it.
    SimulatedStore.Read last =
        reads(id).stream()
            .filter(read -> !isAnchor || !read.shown().contains(id))
            .reduce((earlier, later) -> later)
            .orElse(null);
    return last != null
        && !last.shown().contains(id)
        && resend.sentAt - last.answered() <= 5_000 + 2 * COMMIT + store.slowest;
  }

  /** Whether the plant has shown all that this ground for a resend needs. */
  boolean holds(Permission.Basis ground) {
    ActionId id = resend.event.actionId();
    if (!earlier.stream().limit(1).allMatch(first -> first.destination.equals(resend.destination))
        || reads(id).stream().anyMatch(read -> read.shown().contains(id))) {
      return false;
    }
    long ended = earlier.stream().mapToLong(write -> write.endedAt).max().orElse(0);
    List<SimulatedStore.Read> misses =
        reads(id).stream().filter(read -> read.begun() >= ended + policy.syncDelay()).toList();
    return switch (ground) {
      case DEDUPLICATES -> (!misses.isEmpty() || !policy.hasStore()) && receiverRemembers();
      case ORDERED ->
          policy.confidence() == Policy.Confidence.ORDERED
              && misses.stream().anyMatch(miss -> witnessBefore(miss) && anchorAfter(miss));
      case BOUNDED ->
          policy.confidence() == Policy.Confidence.BOUNDED
              && misses.stream().filter(this::anchorAfter).count() >= 2;
      case NO_EFFECT, PERSON -> false;
    };
  }

  private boolean receiverRemembers() {
    return policy.deduplicatesForever()
        || (policy.deduplicates() > 0
            && !earlier.isEmpty()
            && earlier.get(0).run == resend.run
            && resend.sentAt - earlier.get(0).sentAt < policy.deduplicates() / 2 + COMMIT);
  }

  /**
   * Another event, first written behind every write of this one, had been shown when the miss
   * began.
   */
  private boolean witnessBefore(SimulatedStore.Read miss) {
    return shownBy(read -> read.answered() <= miss.begun())
        .flatMap(other -> ledger.effectiveWrites(other).stream().limit(1))
        .anyMatch(
            witness ->
                witness.run == resend.run
                    && earlier.stream().allMatch(write -> isBehind(witness, write)));
  }

  private boolean isBehind(Write witness, Write write) {
    return (write.acknowledged() && witness.sentAt >= write.endedAt)
        || (policy.takeover() && witness.connection > write.connection);
  }

  /** The very next query showed an entry that was there before this event's first write. */
  private boolean anchorAfter(SimulatedStore.Read miss) {
    long firstWrite = earlier.isEmpty() ? resend.sentAt : earlier.get(0).sentAt;
    return shownBy(read -> read.number() == miss.number() + 1 && read.begun() >= miss.answered())
        .anyMatch(anchor -> store.storedBy(anchor, firstWrite));
  }

  private Stream<ActionId> shownBy(Predicate<SimulatedStore.Read> wanted) {
    return allReads().filter(wanted).flatMap(read -> read.shown().stream());
  }

  private Stream<SimulatedStore.Read> allReads() {
    return store.reads().values().stream().flatMap(List::stream);
  }

  private List<SimulatedStore.Read> reads(ActionId actionId) {
    return store.reads().getOrDefault(actionId, List.of());
  }
}
