package linetally.agent.adapter.spi;

import java.util.Optional;

/** A target's settings. */
public interface TargetSettings {
  /**
   * What a kind of target does.
   *
   * @param queues whether it can hold a send for any length of time, as a broker does
   * @param takeover whether a new connection makes the far side close the old one
   * @param namesEntry whether an accepting reply names the stored entry
   */
  record Traits(boolean queues, boolean takeover, boolean namesEntry) {}

  Traits traits();

  /** Makes the target, which connects at its first use. The timeout is in milliseconds. */
  Target open(String route, long sendTimeout, SharedConnections shared);

  /** Present if it has a {@link Guard}. */
  default Optional<GuardName> guard() {
    return Optional.empty();
  }
}
