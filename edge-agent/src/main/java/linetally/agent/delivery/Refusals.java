package linetally.agent.delivery;

import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import linetally.agent.event.BadEvent;
import linetally.agent.rules.Moment;
import org.jspecify.annotations.Nullable;

/**
 * The addresses that the target refuses, such as a denied topic. One event at a time tries such an
 * address again, at growing pauses, while events for other addresses flow.
 */
final class Refusals {
  private static final long FIRST_PAUSE = 250;
  private static final long LONGEST_PAUSE = Duration.ofMinutes(5).toMillis();

  private record Refusal(String cause, long pause, long tryAt) {}

  private final Map<String, Refusal> byAddress = new LinkedHashMap<>();

  private final Target target;
  private boolean lifted;

  Refusals(Target target) {
    this.target = target;
  }

  private String address(Tracked tracked) {
    if (tracked.address == null) {
      try {
        tracked.address = target.address(tracked.event.fields());
      } catch (BadEvent e) {
        // The target will reject it, with the same words.
        tracked.address = "";
      }
    }
    return tracked.address;
  }

  private @Nullable Refusal of(Tracked tracked) {
    return byAddress.isEmpty() ? null : byAddress.get(address(tracked));
  }

  boolean refused(Tracked tracked) {
    return of(tracked) != null;
  }

  boolean blocked(Tracked tracked, Moment now) {
    Refusal refusal = of(tracked);
    return refusal != null && now.millis() < refusal.tryAt();
  }

  void add(Tracked tracked, String cause, Moment now) {
    if (!blocked(tracked, now)) {
      Refusal earlier = of(tracked);
      long pause = earlier == null ? FIRST_PAUSE : Math.min(LONGEST_PAUSE, earlier.pause() * 2);
      byAddress.put(address(tracked), new Refusal(cause, pause, now.millis() + pause));
    }
  }

  /** What mended one address has probably mended the others. */
  void accepted(Tracked tracked) {
    if (refused(tracked)) {
      byAddress.remove(address(tracked));
      lifted = true;
      tryAgain();
    }
  }

  /** Whether a refusal has ended since the last call. */
  boolean takeLifted() {
    boolean was = lifted;
    lifted = false;
    return was;
  }

  void tryAgain() {
    byAddress.replaceAll((address, refusal) -> new Refusal(refusal.cause(), FIRST_PAUSE, 0));
  }

  /**
   * The events that wait behind the first one for a refused address. An address for which none
   * waits any more is forgotten.
   */
  Set<Tracked> queuedBehind(Collection<Tracked> events) {
    Set<String> tried = new HashSet<>();
    Set<Tracked> behind = new HashSet<>();
    for (Tracked tracked : byAddress.isEmpty() ? List.<Tracked>of() : events) {
      if ((tracked.sendable() || tracked.sending())
          && refused(tracked)
          && !tried.add(address(tracked))) {
        behind.add(tracked);
      }
    }
    lifted |= byAddress.keySet().retainAll(tried);
    return behind;
  }

  Optional<String> cause() {
    return byAddress.values().stream().findFirst().map(Refusal::cause);
  }
}
