package linetally.agent.rules;

import org.jspecify.annotations.Nullable;

/**
 * What the rules say about a delivery.
 *
 * @param send what allows a send now, if anything does
 * @param askAgainAt when the passing of time alone may change this answer
 */
public record NextAction(DeliveryStatus status, @Nullable Permission send, long askAgainAt) {
  static NextAction stay(DeliveryStatus status) {
    return new NextAction(status, null, RouteTime.NEVER);
  }

  static NextAction send(Permission permission) {
    return new NextAction(DeliveryStatus.of(State.READY), permission, RouteTime.NEVER);
  }
}
