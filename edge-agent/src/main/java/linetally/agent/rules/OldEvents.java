package linetally.agent.rules;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import linetally.agent.event.Event;
import org.jspecify.annotations.Nullable;

/**
 * Holds what is older than the ledger's memory. An event from the {@link LostPast} may have been
 * booked, cancelled or entered by hand. It is sent only if the far end can vouch that it was not:
 *
 * <ul>
 *   <li>It reaches back to the event: a store by its retention, a guard table if it is older than
 *       the event or has an earlier one of its source, and a target if it deduplicates for ever.
 *   <li>And it is no hole: the far end has neither its refusal nor a later old event of its source.
 * </ul>
 *
 * <p>Another PC may have run the line during a long stop, so that counts as lost too. After a short
 * one, holes are held once the far end shows an event that this ledger never sent.
 *
 * <p>All others become cases under one incident, so that one decision answers for all.
 *
 * @param past absent for a ledger of a release that did not note it
 * @param guardBorn in epoch milliseconds, once the target has read it
 * @param searched by {@link #series}, how far the far end has been asked for its old events in this
 *     run
 */
public record OldEvents(@Nullable LostPast past, long guardBorn, Map<String, Search> searched) {
  private static final int MAX_SOURCES = 10_000;

  /** What becomes of an event that is about to be sent for the first time. */
  public enum Verdict {
    SEND,
    /** The far end must first be asked for the later events of its source. */
    SEARCH,
    /** It becomes a case, unless the store has it. */
    HOLD
  }

  /**
   * What the far end has of one source's old events.
   *
   * @param lastKnown the last position that it has an entry or a refusal for, or 0
   * @param through the last position that it was asked for
   */
  public record Search(long lastKnown, long through) {
    private static final Search NONE = new Search(0, 0);

    private Search and(Search other) {
      return new Search(Math.max(lastKnown, other.lastKnown), Math.max(through, other.through));
    }
  }

  public static Verdict verdict(Candidate candidate, RouteEvidence route, RouteTime now) {
    OldEvents old = route.oldEvents();
    Policy policy = route.policy();
    Event event = candidate.event();
    if (!isOld(candidate, route)) {
      return Verdict.SEND;
    }
    boolean away = event.arrival() == Event.Arrival.AFTER_LONG_STOP;
    boolean lost = away || (old.past != null && old.past.mayHave(candidate.position(), event));
    Search search = old.searched.get(series(event));
    if (!lost && (search == null || search.lastKnown == 0)) {
      return Verdict.SEND;
    }
    if (!policy.hasStore()) {
      return policy.deduplicatesForever() ? Verdict.SEND : Verdict.HOLD;
    }
    // A producer whose clock is wrong posts old events for ever, and none of them is a repeat.
    boolean mayRepeat = search != null && (event.arrival().isFound() || search.lastKnown > 0);
    if (search == null || (mayRepeat && candidate.position() > search.through)) {
      return Verdict.SEARCH;
    }
    boolean reaches =
        !lost || (away && policy.isGuarded()) || old.reachesBack(event, search, policy, now);
    return reaches && !old.isLeftOut(candidate.position(), event) ? Verdict.SEND : Verdict.HOLD;
  }

  /** Stands for the events that come in the order in which they were made. */
  public static String series(Event event) {
    return event.arrival() + " " + event.outline().source();
  }

  /** Whether another ledger may have had the event, and this one has not sent or decided it. */
  static boolean isOld(Candidate one, RouteEvidence route) {
    LostPast beforeRun = LostPast.until(route.newEvents().runBegan());
    LostPast past = route.oldEvents().past;
    return one.history().lastEffective() == null
        && one.history().decisions().isEmpty()
        && (one.event().arrival() == Event.Arrival.WAITING
            || beforeRun.mayHave(one.position(), one.event())
            || (past != null && past.mayHave(one.position(), one.event())));
  }

  private boolean reachesBack(Event event, Search search, Policy policy, RouteTime now) {
    Instant own = event.outline().ownTime();
    long time = own == null ? Long.MIN_VALUE : own.toEpochMilli();
    boolean storeKeeps =
        policy.retention() == Policy.FOREVER || time > now.wall() - policy.retention();
    boolean guardKeeps = time >= guardBorn || search.lastKnown > 0;
    return switch (policy.guarding()) {
      case NONE -> storeKeeps || policy.deduplicatesForever();
      case ALONE -> guardKeeps;
      case WITH_STORE -> guardKeeps || storeKeeps;
    };
  }

  /** Makes a case of an event whose verdict is to hold it. */
  public HistoryEvent.Held hold(Candidate candidate, String incident) {
    ReasonDetail cause =
        ReasonDetail.of(
            isLeftOut(candidate.position(), candidate.event())
                ? ReasonDetail.Code.LEFT_OUT
                : ReasonDetail.Code.OUT_OF_REACH);
    return new HistoryEvent.Held(Reason.OLDER_THAN_LEDGER, cause.text(), incident, cause);
  }

  /** Whether the far end knows the event, or a later old one of its source. */
  public boolean isLeftOut(long position, Event event) {
    return position <= searched.getOrDefault(series(event), Search.NONE).lastKnown;
  }

  /** The far end has booked or refused an old event. */
  public OldEvents found(long position, Event event) {
    return isLeftOut(position, event) ? this : with(Set.of(series(event)), new Search(position, 0));
  }

  /** A search has ended, and has met these series. */
  public OldEvents searched(Set<String> series, long through) {
    return with(series, new Search(0, through));
  }

  private OldEvents with(Set<String> series, Search news) {
    Map<String, Search> all = new HashMap<>(searched.size() < MAX_SOURCES ? searched : Map.of());
    series.forEach(one -> all.merge(one, news, Search::and));
    return new OldEvents(past, guardBorn, all);
  }
}
