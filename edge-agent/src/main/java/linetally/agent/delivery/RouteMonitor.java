package linetally.agent.delivery;

import com.google.common.base.CharMatcher;
import java.util.List;
import java.util.Optional;
import linetally.agent.adapter.spi.ConnectionState;
import linetally.agent.adapter.spi.Route;
import linetally.agent.delivery.lookup.StoreClient;
import linetally.agent.delivery.send.Sender;
import linetally.agent.delivery.send.SharedProbe;
import linetally.agent.delivery.state.RouteIncidents;
import linetally.agent.delivery.state.UnconfirmedWindow;
import linetally.agent.delivery.state.WorkingSet;
import linetally.agent.operation.incident.Incident;
import linetally.agent.operation.incident.IncidentRegistry;
import linetally.agent.rules.RecoveryRules;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.RouteTime;

/** Tells people how a route is: its condition, and one incident for each fault of its path. */
final class RouteMonitor {
  /** Leaves time to show within a minute. */
  private static final long STANDSTILL = 50_000;

  private static final List<Incident.Kind> OUTAGES =
      List.of(
          Incident.Kind.TARGET_UNREACHABLE,
          Incident.Kind.TARGET_REFUSES,
          Incident.Kind.STORE_UNREACHABLE);

  private final Route route;
  private final String retry;
  private final RouteIncidents incidents;
  private final IncidentRegistry open;
  private final Sender sender;
  private final StoreClient store;
  private final WorkingSet workingSet;
  private final UnconfirmedWindow window;
  private final SharedProbe probe;

  /** Up to when the route had no work, or a good reason to wait. */
  private long excusedUntil;

  RouteMonitor(
      Route route,
      Sender sender,
      StoreClient store,
      WorkingSet workingSet,
      SharedProbe probe,
      RouteTime start) {
    this.probe = probe;
    this.route = route;
    this.retry = "edge-agent route retry " + route.name();
    this.incidents = workingSet.state().incidents();
    this.open = incidents.registry();
    this.sender = sender;
    this.store = store;
    this.workingSet = workingSet;
    this.window = workingSet.window();
    if (open.isOpen(Incident.Kind.STORE_UNREACHABLE)) {
      // It lasts from the last run, until the store has answered.
      store.testNow();
    }
    this.excusedUntil =
        route.policy().looksFirst() ? RecoveryRules.checkAt(route.policy(), start) : start.millis();
  }

  void update(boolean searches, RouteTime now) {
    updateIncidents(now);
    if (searches || isExcused(now) || isCutOff() || open.isOpen(Incident.Kind.SILENT)) {
      excusedUntil = Math.max(excusedUntil, now.millis());
    }
    boolean stands = now.millis() - Math.max(excusedUntil, workingSet.movedAt()) >= STANDSTILL;
    incidents.set(
        Incident.Kind.NO_PROGRESS, stands ? Optional.of(standstill()) : Optional.empty(), now);
  }

  private boolean isCutOff() {
    return OUTAGES.stream().anyMatch(open::isOpen) || open.isOpen(Incident.Kind.GUARD_CHANGED);
  }

  private String standstill() {
    String cause =
        sender.isUp()
            ? lastFailureOr(awaitedProbe().isPresent() ? "" : "Check the target and the store.")
            : "The target's connection does not come up.";
    return ("events are waiting, and none has moved for about a minute. " + cause).strip()
        + advice();
  }

  private String lastFailureOr(String advice) {
    String failure = CharMatcher.is('.').trimTrailingFrom(sender.lastFailure());
    return failure.isEmpty() ? advice : "The last send failed: " + failure + ".";
  }

  /** The route whose unseen probe this one waits for. */
  private Optional<String> awaitedProbe() {
    return workingSet.evidence().path().unprovenToken() != 0
        ? Optional.of(route.name())
        : probe.otherThan(route.name()).filter(other -> route.policy().checksPath());
  }

  /** Whether it has no work, or waits for a time that its settings give. */
  private boolean isExcused(RouteTime now) {
    RouteEvidence evidence = workingSet.evidence();
    long since = now.millis() - workingSet.movedAt();
    return evidence.restrictions().paused()
        || evidence.path().pauses()
        || (window.silent()
            ? store.answers()
            : !window.unseen().isEmpty() && since < route.policy().syncDelay())
        || hasNoWork();
  }

  private boolean hasNoWork() {
    return workingSet.all().stream()
        .noneMatch(
            one ->
                one.sendable()
                    || one.sending()
                    || (window.holds(one) && one.history().status().reason() == null));
  }

  private String advice() {
    String waits =
        " Events that may have been sent before wait until a send is seen. A new event will try the"
            + " path. Or, once the consumer runs and has no backlog, run: edge-agent route resume ";
    return awaitedProbe().map(name -> waits + name).orElse(" To try again at once, run: " + retry);
  }

  private void updateIncidents(RouteTime now) {
    incidents.tick(now);
    route.target().rival().ifPresent(evidence -> incidents.copied(evidence, now));
    if (open.isOpen(Incident.Kind.GUARD_CHANGED)) {
      // It is why the target and the store fail.
      OUTAGES.forEach(open::close);
      return;
    }
    boolean fails = !sender.isUp() || store.outage().isPresent();
    if (fails && route.isIdle(now.wall()) && hasNoWork()) {
      return;
    }
    if (sender.connection() instanceof ConnectionState.Down down) {
      incidents.raise(
          Incident.Kind.TARGET_UNREACHABLE,
          down.cause() + " Events wait, and go once it is back. To try at once, run: " + retry,
          now);
    }
    if (!sender.isUp()) {
      return;
    }
    open.close(Incident.Kind.TARGET_UNREACHABLE);
    String advice =
        ". Events wait. When the cause is removed, they go within five minutes, or at once after: ";
    incidents.set(
        Incident.Kind.TARGET_REFUSES, sender.refusal().map(why -> why + advice + retry), now);
    if (store.outage().isPresent()) {
      incidents.raise(
          Incident.Kind.STORE_UNREACHABLE,
          "the store cannot be read (%s). Nothing is confirmed until it can. Check the store and the route's store settings. To try at once, run: %s"
              .formatted(store.outage().get(), retry),
          now);
    } else if (store.isKnownToAnswer()) {
      open.close(Incident.Kind.STORE_UNREACHABLE);
    }
    // A test send gets its sync delay to be seen before silence counts as a fault.
    long silentFor = now.millis() - Math.max(window.silentSince(), sender.reachableSince());
    if (!window.silent()) {
      open.close(Incident.Kind.SILENT);
    } else if (silentFor >= route.policy().syncDelay() * 3 / 2
        && store.answers()
        && sender.refusal().isEmpty()) {
      incidents.raise(
          Incident.Kind.SILENT,
          "sent events do not show in the store. The other events wait, and the agent sends only a"
              + " single one now and then, as a test. "
              + lastFailureOr(
                  "Check the consumer, the target's access rules, and that the lookup reads the"
                      + " right data.")
              + advice(),
          now);
    }
  }

  RouteCondition condition() {
    RouteEvidence.Restrictions restrictions = workingSet.evidence().restrictions();
    if (restrictions.paused()) {
      return RouteCondition.PAUSED;
    }
    if (isCutOff() || open.isOpen(Incident.Kind.NO_PROGRESS)) {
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
