package linetally.agent.spi;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import linetally.agent.intake.SourceContext;
import linetally.agent.intake.record.RecordMapping;
import org.jspecify.annotations.Nullable;

/** Something that the agent reads events from by itself. */
public interface Source {
  /**
   * Reads what is there, commits it, and only then acknowledges it. One thread calls this again and
   * again, and it returns within a deadline. It tells the context each time that it has caught up,
   * and before that it commits a gap for any span in which it may have missed something.
   *
   * @return how many milliseconds the next call can wait
   * @throws IOException if the source cannot be read just now. The message says what to check.
   */
  long poll(SourceContext context) throws IOException;

  /** Stands in for a poll while the disk is at its reserve. It may commit a gap, and no event. */
  default void whileFull(SourceContext context) {}

  /** Gives the source a way to end the wait for its next poll. It is called before the first. */
  default void onNews(Runnable wake) {}

  /** What is wrong with the source's nodes, topic or folder. It writes and acknowledges nothing. */
  List<String> check();

  /** What may be wrong, and may be as it is meant. */
  default List<String> warnings() {
    return List.of();
  }

  /** How it makes ids of its records, if settings decide that. */
  default @Nullable RecordMapping mapping() {
    return null;
  }

  /** Present if it reads files. */
  default Optional<WholeFiles> wholeFiles() {
    return Optional.empty();
  }

  default void close() {}
}
