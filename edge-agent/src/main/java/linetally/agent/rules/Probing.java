package linetally.agent.rules;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The one send that may be a repeat while the path is not known to be clear, and which events are
 * new enough to follow it if it is lost.
 *
 * <p>After a loss of the ledger, producers repeat their events in a burst. So an event counts as
 * new if it is recorded after the first burst of this run, and is not dated before the probe. The
 * burst is over after a sync delay with no event, or after five in which the store showed no
 * repeat.
 *
 * @param probe the send that may be a repeat, until it or a later one is seen
 * @param newAfter the last position of the burst, once that is over
 * @param recorded the last position that the ledger had at {@code grewAt}
 */
public record Probing(
    @Nullable Probe probe, long newAfter, long recorded, long grewAt, long burstBegan) {
  private static final long OPEN = Long.MAX_VALUE;
  private static final int LONGEST_BURST = 5;

  /**
   * It is stored, so that a restart allows no second one.
   *
   * @param time its event's, in epoch seconds
   */
  public record Probe(@JsonProperty("send") long send, @JsonProperty("time") long time) {}

  static Probing atStart(@Nullable Probe probe, long recorded) {
    return new Probing(probe, OPEN, recorded, 0, RouteTime.NEVER);
  }

  Probing at(RouteTime now, long recordedNow, Policy policy) {
    if (newAfter != OPEN) {
      return this;
    }
    long time = now.millis();
    if (probe != null
        && burstBegan != RouteTime.NEVER
        && (time - grewAt >= policy.syncDelay()
            || time - burstBegan >= LONGEST_BURST * policy.syncDelay())) {
      return new Probing(probe, recorded, recorded, grewAt, burstBegan);
    }
    return recordedNow > recorded
        ? new Probing(probe, OPEN, recordedNow, time, Math.min(burstBegan, time))
        : this;
  }

  Probing with(@Nullable Probe next) {
    return new Probing(next, newAfter, recorded, grewAt, burstBegan);
  }

  /** A burst that has begun counts from now. */
  Probing burstGoesOn(RouteTime now) {
    return burstBegan == RouteTime.NEVER
        ? this
        : new Probing(probe, newAfter, recorded, now.millis(), now.millis());
  }

  boolean isNew(Candidate candidate) {
    if (probe == null || candidate.position() <= newAfter) {
      return false;
    }
    Instant time = candidate.event().fields().time();
    // An event that has no time of its own has that of its recording, which says nothing.
    return time.getEpochSecond() >= probe.time() || time.equals(candidate.event().recordedAt());
  }
}
