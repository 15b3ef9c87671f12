package linetally.agent.ledger;

import java.util.Optional;
import linetally.agent.event.Event;

/** Goes back through the events of all routes, in the order in which they were recorded. */
public interface NewestEvents {
  /** The next older event, if there is one. */
  Optional<Event> next();

  /** Where another reading can go on. */
  String cursor();

  /** How much of the ledger has been read, in percent. It is 100 only at the end. */
  int progress();
}
