package linetally.agent.delivery.state;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import linetally.agent.adapter.spi.Route;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryChange;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.operation.incident.Incident;
import linetally.agent.operation.incident.IncidentRegistry;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.NextAction;
import linetally.agent.rules.RecoveryRules;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.Rules;
import linetally.agent.rules.State;
import linetally.agent.rules.StoreInUse;

/**
 * Owns a route's evidence and its counts. Every entry of a history is added here, and is followed
 * at once by what the rules make of it.
 */
public final class RouteState {
  private final RouteLedger ledger;
  private final RouteIncidents incidents;
  private final Map<State, Long> counts = new EnumMap<>(State.class);
  private final RouteMetrics metrics = new RouteMetrics();
  private RouteEvidence evidence;

  public RouteState(Route route, RouteLedger ledger) {
    this.ledger = ledger;
    RouteCheckpoint start = ledger.checkpoint();
    incidents = new RouteIncidents(route.name(), start);
    counts.putAll(start.counts());
    StoreInUse store = route.storeInUse(start.store(), start.anchor(), start.clock() + 1);
    evidence =
        RouteEvidence.atStart(
            route.policy(), route.destination(), store, start.kept(ledger.recorded()));
  }

  public RouteEvidence evidence() {
    return evidence;
  }

  public RouteMetrics metrics() {
    return metrics;
  }

  public RouteIncidents incidents() {
    return incidents;
  }

  /** Takes in news about the route, by one of the evidence's own methods. */
  public void update(UnaryOperator<RouteEvidence> news) {
    evidence = news.apply(evidence);
  }

  /** Reads a delivery in, and ends an attempt that a crash has left open. */
  public ActiveDelivery takeUp(Delivery stored, RouteTime now) {
    ActiveDelivery delivery = new ActiveDelivery(stored, now);
    RecoveryRules.afterCrash(stored.history()).ifPresent(ended -> append(delivery, ended, now));
    decide(delivery, now);
    evidence = evidence.meeting(delivery.candidate(), ledger.recorded(), now);
    return delivery;
  }

  public void add(ActiveDelivery delivery, HistoryEvent event, RouteTime now) {
    append(delivery, event, now);
    decide(delivery, now);
  }

  /** Asks the rules, and records a change of status. */
  public void decide(ActiveDelivery delivery, RouteTime now) {
    History history = delivery.history();
    NextAction next = Rules.next(history, evidence, now);
    delivery.setNext(next);
    if (!next.status().equals(history.status())) {
      append(
          delivery,
          new HistoryEvent.StatusChanged(next.status(), incidents.behind(history, next.status())),
          now);
    }
  }

  private void append(ActiveDelivery delivery, HistoryEvent event, RouteTime now) {
    History before = delivery.history();
    delivery.append(new HistoryEntry(now, event));
    evidence = evidence.after(delivery.event(), before, delivery.history());
    counts.merge(before.status().state(), -1L, Long::sum);
    counts.merge(delivery.history().status().state(), 1L, Long::sum);
    counts.remove(State.READY);
    metrics.changed(before, delivery.history(), now);
  }

  public long count(State state) {
    return counts.getOrDefault(state, 0L);
  }

  /** Whether something must be committed though no delivery has changed. */
  boolean hasChanged() {
    RouteCheckpoint last = ledger.checkpoint();
    return !last.equals(
        checkpoint(last.clock(), last.untouched(), last.active(), last.unrechecked()));
  }

  /** Commits the changes, with all of this and with the {@linkplain RouteCheckpoint cursors}. */
  public void commit(
      List<DeliveryChange> changes, long untouched, long active, long unrechecked, RouteTime now) {
    List<Incident> before = ledger.checkpoint().incidents();
    ledger.commit(checkpoint(now.millis(), untouched, active, unrechecked), changes);
    IncidentRegistry.log(before, incidents.registry().open());
  }

  private RouteCheckpoint checkpoint(long clock, long untouched, long active, long unrechecked) {
    return RouteCheckpoint.of(
        clock, untouched, active, unrechecked, evidence, counts, incidents.registry());
  }
}
