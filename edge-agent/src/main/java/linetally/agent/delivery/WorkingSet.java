package linetally.agent.delivery;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Policy;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.Rules;
import linetally.agent.rules.SendResult;
import linetally.agent.rules.State;
import org.jspecify.annotations.Nullable;

/**
 * The bounded set of events that a route's loop holds in memory. Everything else waits in the
 * ledger, so memory grows neither with the backlog nor with the cases. Every note passes through
 * here, and is followed at once by what the rules make of it.
 */
final class WorkingSet {
  private static final int SPARE_EVENTS = 4_000;

  private final Policy policy;
  private final String destination;
  private final long memory;
  private final UnconfirmedWindow window;
  private final RouteIncidents incidents;
  private final RouteMetrics metrics;
  private final Map<Long, ActiveDelivery> byPosition = new HashMap<>();

  /** Each step goes through them several times, which a tree was too slow for. */
  private final List<ActiveDelivery> events = new ArrayList<>();

  private boolean tidy = true;
  private final Map<State, Long> counts = new EnumMap<>(State.class);
  private long bytes;
  private @Nullable String anchor;

  WorkingSet(
      Route route,
      RouteCheckpoint start,
      long memory,
      UnconfirmedWindow window,
      RouteIncidents incidents,
      RouteMetrics metrics) {
    this.metrics = metrics;
    this.memory = memory;
    this.policy = route.policy();
    this.destination = route.destination();
    this.window = window;
    this.incidents = incidents;
    this.counts.putAll(start.counts());
    this.anchor = start.anchor();
  }

  /** In recorded order. */
  Collection<ActiveDelivery> all() {
    tidyUp();
    return events;
  }

  private void tidyUp() {
    if (!tidy) {
      events.removeIf(delivery -> delivery.dropped);
      events.sort(Comparator.comparingLong(delivery -> delivery.position));
      tidy = true;
    }
  }

  @Nullable ActiveDelivery get(long position) {
    return byPosition.get(position);
  }

  boolean holds(long position) {
    return byPosition.containsKey(position);
  }

  boolean full() {
    return byPosition.size() > policy.maxUnconfirmed() + SPARE_EVENTS || bytes > memory;
  }

  long memory() {
    return memory;
  }

  ActiveDelivery take(Delivery recorded, RouteTime now) {
    ActiveDelivery delivery = new ActiveDelivery(recorded, now);
    if (byPosition.put(delivery.position, delivery) != null) {
      throw new IllegalStateException("Position " + delivery.position + " was taken up twice");
    }
    if (events.size() > 2 * byPosition.size() + SPARE_EVENTS) {
      tidyUp();
    }
    tidy &= events.isEmpty() || events.get(events.size() - 1).position < delivery.position;
    events.add(delivery);
    bytes += delivery.event.json().length;
    if (delivery.sending()) {
      note(
          delivery,
          new HistoryEvent.AttemptEnded(SendResult.unknown("the agent stopped during the attempt")),
          now);
    } else {
      window.place(delivery);
      decide(delivery, now);
    }
    return delivery;
  }

  void drop(ActiveDelivery delivery) {
    byPosition.remove(delivery.position);
    delivery.dropped = true;
    tidy = false;
    bytes -= delivery.event.json().length;
    window.forget(delivery);
  }

  void note(ActiveDelivery delivery, HistoryEvent event, RouteTime now) {
    boolean seenBefore = delivery.history.seen();
    append(delivery, event, now);
    if (!seenBefore && delivery.history.seen()) {
      window.seen(delivery, now);
      Attempt attempt = delivery.history.lastEffective();
      if (event instanceof HistoryEvent.LookedUp
          && attempt != null
          && attempt.ended().sameRun(now)) {
        metrics.seen(now, now.millis() - attempt.ended().millis());
      }
    }
    window.place(delivery);
    decide(delivery, now);
  }

  /** Asks the rules, and notes a change of standing. */
  void decide(ActiveDelivery delivery, RouteTime now) {
    RouteEvidence route =
        new RouteEvidence(now, window.lastSeenSend(), incidents.suspended(), destination);
    delivery.next = Rules.next(delivery.history, policy, route);
    DeliveryStatus status = delivery.next.status();
    if (!status.equals(delivery.history.status())) {
      append(
          delivery,
          new HistoryEvent.StatusChanged(status, incidents.behind(delivery.history, status)),
          now);
      if (status.state() == State.CONFIRMED
          && status.confirmedBy() != DeliveryStatus.Confirmer.PERSON) {
        anchor = delivery.event.actionId().text();
        metrics.confirmed(now);
      }
    }
  }

  /** Asks the rules again about the events for which time alone may have changed the answer. */
  void reconsider(RouteTime now) {
    for (ActiveDelivery delivery : all()) {
      if (delivery.next.askAgainAt() <= now.millis()) {
        decide(delivery, now);
      }
    }
  }

  private void append(ActiveDelivery delivery, HistoryEvent event, RouteTime now) {
    HistoryEntry entry = new HistoryEntry(now, event);
    count(delivery.history.status().state(), -1);
    delivery.history = delivery.history.with(entry);
    count(delivery.history.status().state(), 1);
    delivery.uncommitted.add(entry);
  }

  private void count(State state, long change) {
    if (state != State.READY) {
      counts.merge(state, change, Long::sum);
    }
  }

  Map<State, Long> counts() {
    return new EnumMap<>(counts);
  }

  UnconfirmedWindow window() {
    return window;
  }

  Policy policy() {
    return policy;
  }

  String destination() {
    return destination;
  }

  /** The action id of the entry that was confirmed last. */
  @Nullable String anchor() {
    return anchor;
  }
}
