package linetally.agent.receiver;

import java.io.IOException;
import java.util.List;

/** Where the receiver's messages come from. */
public interface Feed extends AutoCloseable {
  /**
   * Some messages, in order. Until they are acknowledged, the feed gives them again after any
   * failure of its own.
   */
  record Batch(List<Message> messages, Runnable acknowledge) {}

  /**
   * What has come, after a short wait if nothing has. It connects by itself.
   *
   * @throws IOException while it is not connected. The message says what to check.
   */
  Batch take() throws IOException;

  @Override
  void close();
}
