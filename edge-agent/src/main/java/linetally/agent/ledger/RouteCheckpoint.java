package linetally.agent.ledger;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import linetally.agent.rules.State;
import org.jspecify.annotations.Nullable;

/**
 * How far a route has come. It is committed with every change to the route's events.
 *
 * @param clock the route's running time
 * @param untouched events from this position on are ready and have no history, unless their source
 *     held them
 * @param active events before this position are settled, or have a {@link OpenDeliveryRow}
 * @param unrechecked events before this position have had their recheck, or have a listing
 * @param sends how many attempts the route has made
 * @param anchor the action id of the entry that the store confirmed last
 * @param counts events by state, but for ready: those are the rest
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
    @Nullable Rollback rollback,
    Map<State, Long> counts,
    List<Incident> incidents,
    long incidentCount) {
  public static final RouteCheckpoint NONE =
      new RouteCheckpoint(0, 1, 1, 1, 0, 0, null, false, null, Map.of(), List.of(), 0);

  /**
   * The ledger was found to have gone back.
   *
   * @param run the run that found it
   * @param inherited the last position that this run inherited, or {@link #UNTIL_RESUMED}
   * @param anchor the route's anchor as this run inherited it
   */
  public record Rollback(long run, long inherited, @Nullable String anchor) {
    /** Every event is suspect, until a person resumes the route. */
    public static final long UNTIL_RESUMED = 1L << 60;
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
