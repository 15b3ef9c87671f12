package linetally.agent.rules;

import java.time.Duration;
import java.time.Instant;
import linetally.agent.event.Event;

/**
 * Which events are provably new: made after this run began, so that no lost ledger can have sent
 * them. Its source has seen such an event appear, and its own time does not deny that. Or its own
 * time says so by more than a clock can be off. Producers repeat their events in a first burst. A
 * post after that is new, unless its time is older than the run.
 *
 * @param inherited the last position that was recorded before this run
 * @param burstThrough the last position of the burst so far
 * @param burstEnds five sync delays after the run's first event, or after the last repeat
 * @param runBegan by the wall clock as it is now, once the route has taken a step
 */
public record NewEvents(long inherited, long burstThrough, long burstEnds, long runBegan) {
  private static final long CLOCK_ERROR = Duration.ofMinutes(5).toMillis();
  private static final int BURST = 5;
  private static final long CLOCK_STEP = 10_000;

  static NewEvents atStart(long recorded) {
    return new NewEvents(recorded, recorded, RouteTime.NEVER, RouteTime.NEVER);
  }

  NewEvents at(RouteTime now, long recorded, Policy policy) {
    long began = now.wall() - (now.millis() - now.run());
    long known = runBegan == RouteTime.NEVER ? began : runBegan;
    if (began < known - CLOCK_STEP) {
      // The clock was set back, and old times may now look new. That is like another start.
      return new NewEvents(recorded, recorded, RouteTime.NEVER, began);
    }
    boolean grows = recorded > burstThrough && now.millis() < burstEnds;
    return new NewEvents(
        inherited,
        grows ? recorded : burstThrough,
        grows ? Math.min(burstEnds, endFrom(now, policy)) : burstEnds,
        Math.max(known, began));
  }

  /** The store has an event that this ledger never sent, so somebody is repeating events. */
  NewEvents repeatSeen(RouteTime now, Policy policy) {
    return new NewEvents(inherited, burstThrough, endFrom(now, policy), runBegan);
  }

  private static long endFrom(RouteTime now, Policy policy) {
    return now.millis() + BURST * policy.syncDelay();
  }

  /** A correction never counts as new, so that it does not pass the event that it corrects. */
  boolean contains(Candidate candidate) {
    Event event = candidate.event();
    if (candidate.position() <= inherited || event.outline().corrects()) {
      return false;
    }

    boolean afterBurst =
        event.arrival() == Event.Arrival.POSTED && candidate.position() > burstThrough;
    Instant time = event.outline().ownTime();
    if (event.arrival() == Event.Arrival.APPEARED) {
      // An old file can be copied in again.
      return time == null || time.toEpochMilli() + CLOCK_ERROR > runBegan;
    }

    // A time that is still to come says nothing.
    if (time == null || time.toEpochMilli() > event.recordedAt().toEpochMilli() + CLOCK_ERROR) {
      return afterBurst;
    }
    return event.arrival() == Event.Arrival.POSTED
        ? afterBurst && time.toEpochMilli() > runBegan
        : time.toEpochMilli() - CLOCK_ERROR > runBegan;
  }
}
