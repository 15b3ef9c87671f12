package linetally.agent.spi;

import java.util.Optional;
import linetally.agent.rules.PolicyRules;

/** A target's settings. */
public interface TargetSettings {
  PolicyRules.TargetTraits traits();

  /** Makes the target, which connects at its first use. The timeout is in milliseconds. */
  Target open(String route, long sendTimeout, SharedConnections shared);

  /**
   * Names the table in which the target itself notes each action id with its write, if it has one.
   * It then deduplicates for ever.
   */
  default Optional<String> guard() {
    return Optional.empty();
  }

  /** That table as a store. */
  default Optional<StoreSettings> ownStore() {
    return Optional.empty();
  }
}
