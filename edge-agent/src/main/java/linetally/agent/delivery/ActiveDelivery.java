package linetally.agent.delivery;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import linetally.agent.event.Event;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.OpenDeliveryRow;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.NextAction;
import linetally.agent.rules.Policy;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.State;
import linetally.agent.rules.Witness;
import org.jspecify.annotations.Nullable;

/** An event that the loop holds in memory, with what has not been committed about it yet. */
final class ActiveDelivery {
  final long position;
  final Event event;
  final long takenAt;
  final List<HistoryEntry> uncommitted = new ArrayList<>(2);
  History history;
  @Nullable OpenDeliveryRow row;
  NextAction next;

  /** When it is next looked up for its own sake. */
  long lookAt = RouteTime.NEVER;

  /** Until when the store's last "not seen" is fresh enough to send on. */
  long clearedUntil = -1;

  /** Whether it is part of the lookup under way. */
  boolean asked;

  /** When its last finished lookup began. */
  long lookedAt = -1;

  /** How many decisions wait for its next lookup. */
  int proposals;

  /** Whether it was taken up for its recheck. */
  boolean rechecking;

  /** Whether its last attempt was a probe. */
  boolean probe;

  /** Whether the hand has let it go. */
  boolean dropped;

  private @Nullable Instant earliest;

  /** Where it goes, once the sender has asked. */
  @Nullable String address;

  /** What it will be for other events once it is seen, if it was first sent in this run. */
  @Nullable Witness witness;

  /** The send under which it is counted as sent and unseen, or 0. */
  long unseenSend;

  ActiveDelivery(Delivery delivery, RouteTime now) {
    this.position = delivery.position();
    this.event = delivery.event();
    this.history = delivery.history();
    this.row = delivery.row();
    this.takenAt = now.millis();
    this.next = new NextAction(history.status(), null, RouteTime.NEVER);
  }

  boolean sending() {
    return history.status().state() == State.SENDING;
  }

  /** Whether the rules allow a send now. */
  boolean sendable() {
    return next.send() != null && !sending();
  }

  /** Whether an earlier attempt may have had an effect. */
  boolean repeat() {
    return history.lastEffective() != null;
  }

  /** Whether it may be sent only after a fresh lookup has not seen it. */
  boolean needsClearing(Policy policy) {
    return policy.looksFirst()
        || (policy.hasStore() && (history.retry() != null || history.hold() != null));
  }

  /** The earliest time at which its entry can have been made. */
  Instant earliest() {
    if (earliest == null) {
      earliest = Collections.min(List.of(event.recordedAt(), event.fields().time()));
    }
    return earliest;
  }

  long wakeAt() {
    return Math.min(lookAt, next.askAgainAt());
  }
}
