package linetally.agent.delivery.send;

import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import linetally.agent.adapter.spi.Target;
import linetally.agent.delivery.state.ActiveDelivery;
import linetally.agent.event.BadEvent;
import linetally.agent.rules.RouteTime;
import linetally.agent.support.Backoff;
import linetally.agent.support.Memory;
import org.jspecify.annotations.Nullable;

/**
 * The addresses that the target refuses, such as a denied topic. One event at a time tries such an
 * address again, at growing pauses, while events for other addresses flow.
 */
public final class BlockedAddresses {
  private static final Backoff PAUSES = new Backoff(250, Duration.ofMinutes(5).toMillis());

  /** Stands for the events that wait for another to pass. No target has such an address. */
  private static final String AWAITING_OTHERS = "\0";

  private record Refusal(String cause, long pause, long tryAt) {}

  private final Map<String, Refusal> byAddress = new LinkedHashMap<>();
  private final Map<ActiveDelivery, String> addresses = new WeakHashMap<>();
  private final Target target;
  private boolean lifted;

  public BlockedAddresses(Target target) {
    this.target = target;
  }

  private String address(ActiveDelivery delivery) {
    if (target.awaitsOthers(delivery.event().actionId())) {
      return AWAITING_OTHERS + target.lockGroup(delivery.event().actionId());
    }
    return addresses.computeIfAbsent(
        delivery,
        key -> {
          try {
            return Memory.PROCESS.during(
                key.event().treeSize(), () -> target.address(key.event().fields()));
          } catch (BadEvent e) {
            // The target will reject it, with the same words.
            return "";
          }
        });
  }

  private @Nullable Refusal of(ActiveDelivery delivery) {
    return byAddress.isEmpty() ? null : byAddress.get(address(delivery));
  }

  boolean refused(ActiveDelivery delivery) {
    return of(delivery) != null;
  }

  boolean blocked(ActiveDelivery delivery, RouteTime now) {
    Refusal refusal = of(delivery);
    return refusal != null && now.millis() < refusal.tryAt();
  }

  void add(ActiveDelivery delivery, String cause, RouteTime now) {
    if (!blocked(delivery, now)) {
      Refusal earlier = of(delivery);
      long pause = PAUSES.next(earlier == null ? 0 : earlier.pause());
      byAddress.put(address(delivery), new Refusal(cause, pause, now.millis() + pause));
    }
  }

  /** What mended one address has probably mended the others. */
  void accepted(ActiveDelivery delivery) {
    if (refused(delivery)) {
      byAddress.remove(address(delivery));
      lifted = true;
      tryAgain();
    }
  }

  /** Whether a refusal has ended since the last call. */
  public boolean takeLifted() {
    boolean was = lifted;
    lifted = false;
    return was;
  }

  void tryAgain() {
    byAddress.replaceAll((address, refusal) -> new Refusal(refusal.cause(), PAUSES.first(), 0));
  }

  /**
   * The events that wait behind the first one for a refused address. An address for which none
   * waits any more is forgotten.
   */
  public Set<ActiveDelivery> queuedBehind(Collection<ActiveDelivery> events) {
    Set<String> tried = new HashSet<>();
    Set<ActiveDelivery> behind = new HashSet<>();
    for (ActiveDelivery delivery : byAddress.isEmpty() ? List.<ActiveDelivery>of() : events) {
      if ((delivery.sendable() || delivery.sending())
          && refused(delivery)
          && !tried.add(address(delivery))) {
        behind.add(delivery);
      }
    }
    lifted |= byAddress.keySet().retainAll(tried);
    return behind;
  }

  Optional<String> cause() {
    return byAddress.values().stream().findFirst().map(Refusal::cause);
  }
}
