package linetally.agent.delivery;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import linetally.agent.rules.Moment;

/**
 * The addresses that the target refuses, such as a denied topic. One event at a time tries such an
 * address again, at growing pauses, while events for other addresses flow.
 */
final class Refusals {
  private static final long FIRST_PAUSE = 250;
  private static final long LONGEST_PAUSE = Duration.ofMinutes(5).toMillis();

  private record Refusal(String cause, long pause, long tryAt) {}

  private final Map<String, Refusal> byAddress = new LinkedHashMap<>();

  boolean any() {
    return !byAddress.isEmpty();
  }

  boolean refused(String address) {
    return byAddress.containsKey(address);
  }

  boolean blocked(String address, Moment now) {
    Refusal refusal = byAddress.get(address);
    return refusal != null && now.millis() < refusal.tryAt();
  }

  void add(String address, String cause, Moment now) {
    if (!blocked(address, now)) {
      Refusal earlier = byAddress.get(address);
      long pause = earlier == null ? FIRST_PAUSE : Math.min(LONGEST_PAUSE, earlier.pause() * 2);
      byAddress.put(address, new Refusal(cause, pause, now.millis() + pause));
    }
  }

  /** What mended one address has probably mended the others. */
  void accepted(String address) {
    if (byAddress.remove(address) != null) {
      tryAgain();
    }
  }

  void tryAgain() {
    byAddress.replaceAll((address, refusal) -> new Refusal(refusal.cause(), FIRST_PAUSE, 0));
  }

  /** Forgets the addresses for which no event waits any more. */
  void keep(Set<String> addresses) {
    byAddress.keySet().retainAll(addresses);
  }

  Optional<String> cause() {
    return byAddress.values().stream().findFirst().map(Refusal::cause);
  }
}
