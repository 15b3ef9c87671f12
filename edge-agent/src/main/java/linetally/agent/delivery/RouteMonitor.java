package linetally.agent.delivery;

import java.util.Optional;
import linetally.agent.delivery.lookup.StoreClient;
import linetally.agent.delivery.send.Sender;
import linetally.agent.delivery.state.RouteIncidents;
import linetally.agent.delivery.state.RouteState;
import linetally.agent.delivery.state.UnconfirmedWindow;
import linetally.agent.incident.Incident;
import linetally.agent.incident.IncidentRegistry;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.RouteTime;
import linetally.agent.spi.ConnectionState;
import linetally.agent.spi.Route;

/** Tells people how a route is: its condition, and one incident for each fault of its path. */
record RouteMonitor(
    Route route, RouteState state, Sender sender, StoreClient store, UnconfirmedWindow window) {
  void updateIncidents(RouteTime now) {
    RouteIncidents incidents = state.incidents();
    IncidentRegistry open = incidents.registry();
    incidents.tick(now);
    route.target().rival().ifPresent(evidence -> incidents.copied(evidence, now));
    if (sender.connection() instanceof ConnectionState.Down down) {
      incidents.raise(
          Incident.Kind.TARGET_UNREACHABLE,
          down.cause() + " Events wait, and go once it is back.",
          now);
    }
    if (!(sender.connection() instanceof ConnectionState.Up)) {
      return;
    }
    open.close(Incident.Kind.TARGET_UNREACHABLE);
    Optional<String> refusal = sender.refusal();
    if (refusal.isPresent()) {
      incidents.raise(
          Incident.Kind.TARGET_REFUSES,
          "%s. Events wait. Once that is mended, they go within five minutes, or at once after: edge-agent route resume %s"
              .formatted(refusal.get(), route.name()),
          now);
    } else {
      open.close(Incident.Kind.TARGET_REFUSES);
    }
    if (store.outage().isPresent()) {
      incidents.raise(
          Incident.Kind.STORE_UNREACHABLE,
          "the store cannot be read (%s). Nothing is confirmed until it can. Check the store and the route's store settings."
              .formatted(store.outage().get()),
          now);
    } else if (store.answers()) {
      open.close(Incident.Kind.STORE_UNREACHABLE);
    }
    // A probe gets its sync delay to be seen before silence counts as a fault.
    long silentFor = now.millis() - Math.max(window.silentSince(), sender.reachableSince());
    if (!window.silent()) {
      open.close(Incident.Kind.SILENT);
    } else if (silentFor >= route.policy().syncDelay() * 3 / 2
        && store.answers()
        && refusal.isEmpty()) {
      incidents.raise(
          Incident.Kind.SILENT,
          "what it sends does not show in the store, so it sends only a probe now and then. Check"
              + " the consumer, the target's access rules, and that the lookup reads the right"
              + " data.",
          now);
    }
  }

  RouteCondition condition() {
    RouteEvidence.Restrictions restrictions = state.evidence().restrictions();
    if (restrictions.paused()) {
      return RouteCondition.PAUSED;
    }
    if (sender.connection() instanceof ConnectionState.Down
        || sender.refusal().isPresent()
        || store.outage().isPresent()) {
      return RouteCondition.BLOCKED;
    }
    if (sender.connection() instanceof ConnectionState.Connecting) {
      return RouteCondition.CONNECTING;
    }
    return restrictions.unchecked()
        ? RouteCondition.STARTING
        : window.silent() ? RouteCondition.SILENT : RouteCondition.RUNNING;
  }
}
