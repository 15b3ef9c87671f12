package linetally.agent.ledger;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import linetally.agent.event.ActionId;

/** Reads what is left of purged events. */
public interface PurgedEvents {
  /**
   * How many of a route's events have been purged from the quarters of an hour that a period
   * touches.
   */
  long between(String name, Instant from, Instant to);

  /** What is left of the event's first delivery, if it has been purged. */
  Optional<PurgedEvent> find(ActionId actionId);

  /** What is left of those of its deliveries that have been purged. */
  List<PurgedEvent> deliveries(ActionId actionId);

  /** Gives every purged event to the visitor, in the order of their action ids. */
  void each(Consumer<PurgedEvent> visitor);
}
