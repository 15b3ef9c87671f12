package linetally.agent.delivery.state;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.operation.incident.Incident;
import linetally.agent.operation.incident.IncidentRegistry;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.Reason;
import linetally.agent.rules.Rollback;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.RouteTime;
import org.jspecify.annotations.Nullable;

/** A route's incidents in words, and which of them explains a case. */
public final class RouteIncidents {
  private static final List<Incident.Kind> PATH_FAULTS =
      List.of(
          Incident.Kind.STORE_UNREACHABLE, Incident.Kind.SILENT, Incident.Kind.TARGET_UNREACHABLE);
  private static final List<Incident.Kind> ROLLBACKS =
      List.of(Incident.Kind.RESTORED, Incident.Kind.COPIED, Incident.Kind.LEDGER_WENT_BACK);

  private final String route;
  private final IncidentRegistry registry;

  /** A delivery can become a case after the incident that left it in doubt is over. */
  private @Nullable String lastPathFault;

  private long lastPathFaultEnded;

  RouteIncidents(String route, RouteCheckpoint start) {
    this.route = route;
    this.registry = IncidentRegistry.stored(route, start.incidents(), start.incidentCount());
  }

  public IncidentRegistry registry() {
    return registry;
  }

  /** Notes that the open faults of the path have lasted until now. */
  public void tick(RouteTime now) {
    for (Incident.Kind kind : PATH_FAULTS) {
      if (registry.isOpen(kind)) {
        lastPathFault = registry.id(kind);
        lastPathFaultEnded = now.millis();
      }
    }
  }

  public void raise(Incident.Kind kind, String cause, RouteTime now) {
    registry.raise(kind, "Route " + route + ": " + cause, now.wall());
  }

  /** Opens it while there is a cause, and closes it otherwise. */
  public void set(Incident.Kind kind, Optional<String> cause, RouteTime now) {
    cause.ifPresentOrElse(words -> raise(kind, words, now), () -> registry.close(kind));
  }

  /** Opens one that lasts until the route is resumed. The first message stays. */
  private void raiseUntilResumed(Incident.Kind kind, String cause, RouteTime now) {
    registry.raiseOnce(
        kind,
        "Route %s: %s run: edge-agent route resume %s".formatted(route, cause, route),
        now.wall());
  }

  public void wentBack(ActionId found, RouteTime now) {
    raiseUntilResumed(
        Incident.Kind.LEDGER_WENT_BACK,
        "the store has event %s, which this ledger never sent. A spare PC or an earlier ledger has sent it, or the data folder is an old copy or a clone. What that ledger recorded and did not send is missing here. Events that may have been sent there wait, or are in doubt. Find out what happened, then"
            .formatted(found),
        now);
  }

  /**
   * Says that the ledger is not the one that was running.
   *
   * @param how such as "restored from a backup of" some time
   */
  public void restored(String how, RouteEvidence route, RouteTime now) {
    registry.close(Incident.Kind.RESTORED);
    String stopped =
        !route.restrictions().suspended()
            ? ". Decide the cases that come of it"
            : ", and automatic resends have stopped.%s Have the producers repeat the events that it lacks, and make again the decisions that it lacks"
                .formatted(
                    route.suspectThrough() == Rollback.UNTIL_RESUMED
                        ? " A new event may have been sent before, so it is held in doubt too."
                        : "");
    raiseUntilResumed(
        Incident.Kind.RESTORED,
        "the ledger was %s. Its unfinished events are in doubt%s. Then".formatted(how, stopped),
        now);
  }

  public void copied(String evidence, RouteTime now) {
    raiseUntilResumed(
        Incident.Kind.COPIED,
        evidence
            + " If this data folder or PC is a copy, stop one of the two agents, and give it a new"
            + " ledger and a name of its own. Then, or if it is no copy,",
        now);
  }

  public void contradicted(ActionId event, LookupResult result, RouteTime now) {
    raiseUntilResumed(
        Incident.Kind.DECLARATION_CONTRADICTED,
        "event %s %s, so what the route declares (deduplicates or confidence) is not true. Automatic resends have stopped. Correct the declaration or the system, then"
            .formatted(
                event,
                result.count() > 1
                    ? "is in the store " + result.count() + " times"
                    : "arrived after the sync delay"),
        now);
  }

  /** Returns the id of the incident for entries that may be other parts'. */
  public String idsInUse(ActionId event, RouteTime now) {
    if (first(ROLLBACKS) == null) {
      raiseUntilResumed(
          Incident.Kind.IDS_IN_USE,
          "the store has entries for events that this ledger never sent, such as %s, and they differ or have no field to compare. Another PC may use the same source and ids, or this ledger is new. These events are held. Give each station a source of its own, decide the cases, then"
              .formatted(event),
          now);
    }
    return requireNonNull(ofUnsentEntries());
  }

  /** Returns the id of the incident for events from before this ledger. */
  public String olderThanLedger(RouteTime now) {
    Incident.Kind kind = Incident.Kind.OLDER_THAN_LEDGER;
    if (!registry.isOpen(kind)) {
      String cause =
          "events are from before this ledger, a restore or a long stop, and may be booked already."
              + " They are held. Look in the MES, and decide them all at once. If they are not"
              + " booked, run: edge-agent review retry --incident %s --note TEXT. If they are, use"
              + " confirm in place of retry. If a producer goes on posting old times that were"
              + " never booked, run: edge-agent route resume %s";
      raise(kind, "", now);
      raise(kind, cause.formatted(registry.id(kind), route), now);
    }
    return requireNonNull(registry.id(kind));
  }

  private @Nullable String ofUnsentEntries() {
    return first(ROLLBACKS) != null ? first(ROLLBACKS) : registry.id(Incident.Kind.IDS_IN_USE);
  }

  private @Nullable String first(List<Incident.Kind> kinds) {
    return kinds.stream().map(registry::id).filter(Objects::nonNull).findFirst().orElse(null);
  }

  /** The id of the incident that explains why a delivery comes to this status, if one does. */
  @Nullable String behind(History history, DeliveryStatus status) {
    Reason reason = status.reason();
    Attempt attempt = history.lastEffective();
    HistoryEvent.Held hold = history.hold();
    if (hold != null && reason == hold.reason()) {
      return reason == Reason.HISTORY_LOST ? first(ROLLBACKS) : hold.incident();
    }
    if (reason == Reason.MISMATCH && attempt == null) {
      return ofUnsentEntries();
    }
    if (reason == Reason.DUPLICATE) {
      return registry.id(Incident.Kind.DECLARATION_CONTRADICTED);
    }
    if (reason == null || !reason.isDoubt() || attempt == null) {
      return null;
    }
    if (history.incident() != null) {
      return history.incident();
    }
    String rollback = attempt.presumed() ? first(ROLLBACKS) : null;
    String open = rollback != null ? rollback : first(PATH_FAULTS);
    return open == null && attempt.began().millis() <= lastPathFaultEnded ? lastPathFault : open;
  }
}
