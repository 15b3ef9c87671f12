package linetally.agent.delivery;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import linetally.agent.event.Event;
import linetally.agent.rules.Outcome;

/** The state of a target's connection. */
public sealed interface Link {
  /** The first try since the start, or since a connection was lost, has not ended yet. */
  record Connecting() implements Link {}

  /** The last try failed. The cause is a sentence that says what to check. */
  record Down(String cause) implements Link {}

  /** One connection. The next connection is another object. */
  non-sealed interface Up extends Link {
    /**
     * Sends each event at most once, in order, on this connection and no other.
     *
     * @return an outcome for each event. It never fails, and it comes within the send timeout, at a
     *     moment when no more of the event's bytes can leave this PC.
     */
    List<CompletableFuture<Outcome>> send(List<Event> events);
  }
}
