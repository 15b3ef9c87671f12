package linetally.agent.spi;

import linetally.agent.rules.PolicyRules;

/** A target's settings. */
public interface TargetSettings {
  PolicyRules.TargetTraits traits();

  /** Makes the target, which connects at its first use. The timeout is in milliseconds. */
  Target open(String route, long sendTimeout, SharedConnections shared);
}
