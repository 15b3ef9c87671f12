package linetally.agent.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import linetally.agent.operation.incident.Incident;
import linetally.agent.operation.incident.IncidentRegistry;
import linetally.agent.rules.LostPast;
import linetally.agent.rules.Rollback;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.SendLog;
import linetally.agent.rules.State;
import linetally.agent.rules.StoreInUse;
import org.jspecify.annotations.Nullable;

/**
 * How far a route has come. It is committed with every change to the route's events.
 *
 * @param clock the route's running time
 * @param untouched events from this position on are ready and have no history, unless their source
 *     held them or they went ahead of their turn
 * @param active events before this position are settled, or have a {@link ListingRow}
 * @param unrechecked events before this position have had their recheck, or have an open row
 * @param sends how many attempts the route has made
 * @param anchor the action id of the entry that the store confirmed last
 * @param suspended whether automatic resends wait for a person
 * @param token the send that the route's token is spent on, or 0 if it is free
 * @param counts deliveries by state, but for ready: those are the rest
 * @param incidentCount how many incidents the route has ever had
 */
public record RouteCheckpoint(
    long clock,
    long untouched,
    long active,
    long unrechecked,
    long sends,
    long lastSeenSend,
    @Nullable String anchor,
    boolean paused,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean suspended,
    @Nullable Rollback rollback,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) long token,
    @Nullable LostPast past,
    @Nullable StoreInUse store,
    Map<State, Long> counts,
    List<Incident> incidents,
    long incidentCount) {
  public static final RouteCheckpoint NONE = first(null);

  /** For a route that has not run yet. */
  public static RouteCheckpoint first(@Nullable LostPast past) {
    return new RouteCheckpoint(
        0, 1, 1, 1, 0, 0, null, false, false, null, 0, past, null, Map.of(), List.of(), 0);
  }

  /** The stored form of what a route knows. */
  public static RouteCheckpoint of(
      long clock,
      long untouched,
      long active,
      long unrechecked,
      RouteEvidence evidence,
      Map<State, Long> counts,
      IncidentRegistry incidents) {
    SendLog sends = evidence.sends();
    RouteEvidence.Restrictions limits = evidence.restrictions();
    return new RouteCheckpoint(
        clock,
        untouched,
        active,
        unrechecked,
        sends.count(),
        sends.lastSeen(),
        sends.anchor(),
        limits.paused(),
        limits.suspended(),
        limits.rollback(),
        evidence.path().unprovenToken(),
        evidence.oldEvents().past(),
        evidence.store().inUse(),
        new EnumMap<>(counts),
        incidents.open(),
        incidents.count());
  }

  /** What the rules take up again, given how many events the route has. */
  public RouteEvidence.Kept kept(long recorded) {
    return new RouteEvidence.Kept(
        new SendLog(sends, lastSeenSend, anchor, null),
        paused,
        suspended,
        rollback,
        token,
        past,
        recorded);
  }

  /** A number for every state, given how many events the route has. */
  public Map<State, Long> tally(long recorded) {
    Map<State, Long> all = new EnumMap<>(State.class);
    for (State state : State.values()) {
      all.put(state, counts.getOrDefault(state, 0L));
    }
    all.put(State.READY, recorded - counts.values().stream().mapToLong(Long::longValue).sum());
    return all;
  }
}
