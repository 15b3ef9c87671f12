package linetally.agent.rules;

import com.google.common.collect.Sets;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import linetally.agent.event.Event;

/**
 * Which events are provably new: made after this run began, so that no lost ledger can have sent
 * them. Its source has seen such an event appear, and its own time does not deny that. Or its own
 * time says so by more than a clock can be off. Each source repeats its events in a first burst. A
 * post or a whole file after that is new, unless its time is older than the run.
 *
 * @param inherited the last position that was recorded before this run
 * @param burstThrough the last position of the burst so far
 * @param burstEnds five sync delays after the first event of a source, or after the last repeat
 * @param runBegan by the wall clock as it is now, once the route has taken a step
 * @param met each {@link OldEvents#series} that has had its first event
 */
public record NewEvents(
    long inherited, long burstThrough, long burstEnds, long runBegan, Set<String> met) {
  static final long CLOCK_ERROR = Duration.ofMinutes(5).toMillis();
  private static final int BURST = 5;
  private static final int MAX_SOURCES = 1_000;
  private static final long CLOCK_STEP = 10_000;

  /** For a start, and for all that is like one. */
  static NewEvents after(long recorded, long runBegan) {
    return new NewEvents(recorded, recorded, 0, runBegan, Set.of());
  }

  NewEvents at(RouteTime now, long recorded) {
    long began = now.wall() - (now.millis() - now.run());
    long known = runBegan == RouteTime.NEVER ? began : runBegan;
    long through = now.millis() < burstEnds ? recorded : burstThrough;
    // After the clock was set back, old times may look new.
    return began < known - CLOCK_STEP
        ? after(recorded, began)
        : new NewEvents(inherited, through, burstEnds, Math.max(known, began), met);
  }

  /** The route has taken up an event. */
  NewEvents meeting(Candidate one, long recorded, RouteTime now, Policy policy) {
    String series = OldEvents.series(one.event());
    if (one.position() <= inherited || met.contains(series) || met.size() == MAX_SOURCES) {
      return this;
    }
    Set<String> more = Set.copyOf(Sets.union(met, Set.of(series)));
    return new NewEvents(inherited, recorded, 0, runBegan, more).bursting(now, policy);
  }

  /** Somebody may be repeating events. */
  NewEvents bursting(RouteTime now, Policy policy) {
    long ends = now.millis() + BURST * policy.syncDelay();
    return new NewEvents(inherited, burstThrough, ends, runBegan, met);
  }

  /** A correction never counts as new, so that it does not pass the event that it corrects. */
  boolean contains(Candidate candidate) {
    Event event = candidate.event();
    if (candidate.position() <= inherited || event.outline().corrects()) {
      return false;
    }
    boolean afterBurst = event.arrival().isHandedOver() && candidate.position() > burstThrough;
    Instant time = event.outline().ownTime();
    if (event.arrival() == Event.Arrival.APPEARED) {
      // An old file can be copied in again.
      return time == null || time.toEpochMilli() + CLOCK_ERROR > runBegan;
    }
    // A time that is still to come says nothing.
    if (time == null || time.toEpochMilli() > event.recordedAt().toEpochMilli() + CLOCK_ERROR) {
      return afterBurst;
    }
    return event.arrival().isHandedOver()
        ? afterBurst && time.toEpochMilli() > runBegan
        : time.toEpochMilli() - CLOCK_ERROR > runBegan;
  }
}
