package linetally.agent.delivery.state;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import linetally.agent.event.Event;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryChange;
import linetally.agent.ledger.ListingRow;
import linetally.agent.rules.Candidate;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.NextAction;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.State;
import org.jspecify.annotations.Nullable;

/** A delivery that the loop holds in memory. Only {@link RouteState} adds to its history. */
public final class ActiveDelivery {
  /** The heap that it takes with the entries of one send, and for each further entry. */
  private static final long OVERHEAD = 1_100;

  private static final long ENTRY = 200;

  private final long position;
  private final Event event;
  private final long takenAt;
  private final long size;
  private final LookupTimer lookups = new LookupTimer();
  private History history;
  private int committedEntries;
  private @Nullable ListingRow row;
  private NextAction next;

  /** Whether it was settled when it was taken up, and so only awaits a recheck. */
  final boolean rechecking;

  ActiveDelivery(Delivery delivery, RouteTime now) {
    position = delivery.position();
    event = delivery.event();
    takenAt = now.millis();
    size = OVERHEAD + 2L * event.json().length + ENTRY * delivery.history().entries().size();
    history = delivery.history();
    next = new NextAction(history.status(), null, RouteTime.NEVER);
    committedEntries = history.entries().size();
    row = delivery.row();
    rechecking = history.status().settled();
  }

  void setNext(NextAction action) {
    next = action;
  }

  void append(HistoryEntry entry) {
    history = history.with(entry);
  }

  /** What the next commit must write, if anything. From now on that counts as committed. */
  public Optional<DeliveryChange> takeChange(@Nullable ListingRow after) {
    List<HistoryEntry> entries = history.entries();
    if (entries.size() == committedEntries && Objects.equals(row, after)) {
      return Optional.empty();
    }
    DeliveryChange change =
        new DeliveryChange(position, entries.subList(committedEntries, entries.size()), row, after);
    committedEntries = entries.size();
    row = after;
    return Optional.of(change);
  }

  public long position() {
    return position;
  }

  public Event event() {
    return event;
  }

  /** About how much heap it takes, with the target's copy of its event. */
  long size() {
    return size;
  }

  long takenAt() {
    return takenAt;
  }

  public History history() {
    return history;
  }

  public Candidate candidate() {
    return new Candidate(position, event, history, lookups.clearance());
  }

  public LookupTimer lookups() {
    return lookups;
  }

  /** Whether the ledger has a row for it among the open deliveries. */
  public boolean listed() {
    return row != null;
  }

  public boolean sending() {
    return history.status().state() == State.SENDING;
  }

  /** Whether the rules gave a permission when they were last asked. The gate asks them again. */
  public boolean sendable() {
    return next.send() != null && !sending();
  }

  /** Whether an earlier attempt may have had an effect. */
  public boolean repeat() {
    return history.lastEffective() != null;
  }

  long askAgainAt() {
    return next.askAgainAt();
  }

  long wakeAt() {
    return Math.min(lookups.dueAt(), next.askAgainAt());
  }
}
