package linetally.agent.adapter.mqtt;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One connection of a persistent session, as a source uses it. */
public interface Subscription {

  List<ReceivedMessage> take();

  /** If that fails, the connection ends. The broker then delivers them again, as repeats. */
  void acknowledge(List<ReceivedMessage> messages);

  /**
   * Subscribes, in place of an earlier filter if one is given. The answer is why that failed, if it
   * did. It comes behind a session's backlog, which must be taken meanwhile.
   */
  CompletableFuture<Optional<String>> subscribe(String filter, Optional<String> earlier);

  /** Asks the broker something, whose answer comes behind all that it has sent so far. */
  CompletableFuture<?> roundTrip();

  /** Ends the connection, so that a new one is made. */
  void end();
}
