package linetally.agent.mqtt;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** One connection of a persistent session, as a source uses it. */
public interface Subscription {
  boolean hasMessages();

  List<Publication> take();

  /**
   * If that fails, the connection ends. The broker then delivers them again, and they are repeats.
   */
  void acknowledge(List<Publication> messages);

  /**
   * Subscribes, in place of an earlier filter if one is given. Returns why the broker refuses, if
   * it does.
   */
  Optional<String> subscribe(String filter, Optional<String> earlier) throws IOException;
}
