package linetally.agent.rules;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import linetally.agent.event.Event;

/**
 * The time of which a ledger knows nothing: all before its birth, or before its last restore.
 *
 * @param until in epoch milliseconds
 * @param lastPost the last position at which a post can be from that time. A person can set it.
 */
public record LostPast(@JsonProperty("until") long until, @JsonProperty("lastPost") long lastPost) {
  /** Producers often give whole seconds. */
  public static LostPast until(long wall) {
    return new LostPast(wall - Math.floorMod(wall, 1_000), Long.MAX_VALUE);
  }

  /** Whether the event may be from that time. A post with no time, and a PLC's part, are not. */
  boolean mayHave(long position, Event event) {
    return switch (event.arrival()) {
      case FOUND, AFTER_LONG_STOP -> true;
      case APPEARED, WAITING, GIVEN -> false;
      case POSTED -> {
        Instant time = position > lastPost ? null : event.outline().ownTime();
        yield time != null && time.toEpochMilli() < until;
      }
    };
  }
}
