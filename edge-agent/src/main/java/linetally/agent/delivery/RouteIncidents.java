package linetally.agent.delivery;

import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.Incident;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.Reason;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.Words;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A route's open incidents. Each is logged when it starts and when it ends. */
final class RouteIncidents {
  private static final Logger LOG = LoggerFactory.getLogger(RouteIncidents.class);

  private static final List<Incident.Kind> PATH_FAULTS =
      List.of(
          Incident.Kind.STORE_UNREACHABLE, Incident.Kind.SILENT, Incident.Kind.TARGET_UNREACHABLE);

  private final String route;
  private final long syncDelay;
  private final Map<Incident.Kind, Incident> open = new EnumMap<>(Incident.Kind.class);
  private long count;

  /** An event can become a case after the incident that left it in doubt is over. */
  private @Nullable String lastPathFault;

  private long lastPathFaultEnded;

  RouteIncidents(Route route, RouteCheckpoint start) {
    this.route = route.name();
    this.syncDelay = route.policy().syncDelay();
    this.count = start.incidentCount();
    start.incidents().forEach(incident -> open.put(incident.kind(), incident));
  }

  /**
   * Opens and closes the incidents that follow the route's condition. One cause makes one incident.
   */
  void update(Sender sender, StoreClient store, UnconfirmedWindow window, RouteTime now) {
    for (Incident.Kind kind : PATH_FAULTS) {
      if (open.containsKey(kind)) {
        lastPathFault = id(kind);
        lastPathFaultEnded = now.millis();
      }
    }
    sender.rival().ifPresent(evidence -> copied(evidence, now));
    if (sender.state() instanceof ConnectionState.Down down) {
      raise(
          Incident.Kind.TARGET_UNREACHABLE,
          down.cause() + " Events wait, and go once it is back.",
          now);
    }
    if (!(sender.state() instanceof ConnectionState.Up)) {
      return;
    }
    close(Incident.Kind.TARGET_UNREACHABLE);

    sender
        .refusal()
        .ifPresentOrElse(
            cause ->
                raise(
                    Incident.Kind.TARGET_REFUSES,
                    "%s. Events wait. Once that is mended, they go within five minutes, or at once after: edge-agent route resume %s"
                        .formatted(cause, route),
                    now),
            () -> close(Incident.Kind.TARGET_REFUSES));

    store
        .outage()
        .ifPresent(
            cause ->
                raise(
                    Incident.Kind.STORE_UNREACHABLE,
                    "the store cannot be read (%s). Nothing is confirmed until it can. Check the store and the route's store settings."
                        .formatted(cause),
                    now));
    if (store.answers()) {
      close(Incident.Kind.STORE_UNREACHABLE);
    }

    // A probe gets its sync delay to be seen before silence counts as a fault.
    long silentFor = now.millis() - Math.max(window.silentSince(), sender.reachableSince());
    if (!window.silent()) {
      close(Incident.Kind.SILENT);
    } else if (silentFor >= syncDelay * 3 / 2 && store.answers() && sender.refusal().isEmpty()) {
      raise(
          Incident.Kind.SILENT,
          "what it sends does not show in the store, so it sends only a probe now and then. Check"
              + " the consumer, the target's access rules, and that the lookup reads the right"
              + " data.",
          now);
    }
  }

  void wentBack(ActionId found, RouteTime now) {
    raise(
        Incident.Kind.LEDGER_WENT_BACK,
        "the store has event %s, which this ledger never sent, so the data folder is an old copy or a clone. Inherited events that the store does not show are in doubt, and events recorded after the copy was made are missing here. Find out what happened, then run: edge-agent route resume %s"
            .formatted(found, route),
        now);
  }

  void restored(Instant made, boolean holdsNewEvents, RouteTime now) {
    close(Incident.Kind.RESTORED);
    raise(
        Incident.Kind.RESTORED,
        "the ledger was restored from a backup of %s. Its unfinished events are in doubt, and automatic resends have stopped.%s Have the producers repeat their events since then, and make again the decisions made since. Then run: edge-agent route resume %s"
            .formatted(
                made,
                holdsNewEvents
                    ? " A new event may have been sent before, so it is held in doubt too."
                    : "",
                route),
        now);
  }

  void copied(String evidence, RouteTime now) {
    if (!open.containsKey(Incident.Kind.COPIED)) {
      raise(
          Incident.Kind.COPIED,
          "%s If this data folder or PC is a copy, stop one of the two agents, and give it a new ledger and a name of its own. Then, or if it is no copy, run: edge-agent route resume %s"
              .formatted(evidence, route),
          now);
    }
  }

  void contradicted(ActionId event, LookupResult result, RouteTime now) {
    if (!open.containsKey(Incident.Kind.DECLARATION_CONTRADICTED)) {
      raise(
          Incident.Kind.DECLARATION_CONTRADICTED,
          "event %s %s, so what the route declares (deduplicates or confidence) is not true. Automatic resends have stopped. Correct the declaration or the system, then run: edge-agent route resume %s"
              .formatted(
                  event,
                  result.count() > 1
                      ? "is in the store " + result.count() + " times"
                      : "arrived after the sync delay",
                  route),
          now);
    }
  }

  /** The id of the incident that explains why an event comes to this standing, if one does. */
  @Nullable String behind(History history, DeliveryStatus status) {
    Reason reason = status.reason();
    Attempt attempt = history.lastEffective();
    HistoryEvent.Held hold = history.hold();
    if (hold != null && reason == hold.reason()) {
      return hold.incident();
    }
    if (reason == Reason.DUPLICATE) {
      return id(Incident.Kind.DECLARATION_CONTRADICTED);
    }
    if (reason == null || !reason.isDoubt() || attempt == null) {
      return null;
    }
    if (history.incident() != null) {
      return history.incident();
    }
    for (Incident.Kind kind :
        List.of(Incident.Kind.RESTORED, Incident.Kind.COPIED, Incident.Kind.LEDGER_WENT_BACK)) {
      if (attempt.presumed() && open.containsKey(kind)) {
        return id(kind);
      }
    }
    return PATH_FAULTS.stream()
        .map(this::id)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(attempt.began().millis() <= lastPathFaultEnded ? lastPathFault : null);
  }

  private @Nullable String id(Incident.Kind kind) {
    Incident incident = open.get(kind);
    return incident == null ? null : incident.id();
  }

  /** After a restore, a person may have booked by hand what the ledger takes for lost. */
  boolean suspended() {
    return open.containsKey(Incident.Kind.DECLARATION_CONTRADICTED)
        || open.containsKey(Incident.Kind.RESTORED);
  }

  /** Closes the incidents that only a person can close. */
  void resume() {
    open().stream().map(Incident::kind).filter(Incident.Kind::needsResume).forEach(this::close);
  }

  private void raise(Incident.Kind kind, String cause, RouteTime now) {
    String message = "Route " + route + ": " + cause;
    Incident earlier = open.get(kind);
    if (earlier == null) {
      Incident incident =
          new Incident(route + "-" + Words.of(kind) + "-" + ++count, kind, message, now.wall());
      open.put(kind, incident);
      LOG.warn("Incident {} began. {}", incident.id(), message);
    } else if (!earlier.message().equals(message)) {
      open.put(kind, new Incident(earlier.id(), kind, message, earlier.since()));
    }
  }

  private void close(Incident.Kind kind) {
    Incident ended = open.remove(kind);
    if (ended != null) {
      LOG.info("Incident {} is over.", ended.id());
    }
  }

  List<Incident> open() {
    return List.copyOf(open.values());
  }

  long count() {
    return count;
  }
}
