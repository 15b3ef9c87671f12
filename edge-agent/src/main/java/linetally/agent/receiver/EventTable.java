package linetally.agent.receiver;

import java.io.IOException;
import java.util.List;

/** The plant's table of events, and its side table. */
public interface EventTable extends AutoCloseable {
  /** What became of a message. */
  enum Result {
    STORED,
    REPEAT,
    CONFLICT,
    UNREADABLE,
    /** It is not stored, and must be given again. Later messages may show whose fault that is. */
    UNDECIDED
  }

  /**
   * Stores the messages, and returns their fates once all are durable. With none, it only makes
   * sure that it could.
   *
   * @throws IOException if that is not known to have happened. Giving them again is safe.
   */
  List<Result> store(List<Message> messages) throws IOException;

  /** Why the last undecided message was so. */
  String undecided();

  @Override
  void close();
}
