package linetally.agent.adapter.spi;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import linetally.agent.event.Json;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.record.RecordMapping;
import org.jspecify.annotations.Nullable;

/** Something that the agent reads events from by itself. */
public interface Source {
  /**
   * Reads what is there, commits it, and only then acknowledges it. It is called again and again,
   * one call at a time, and it returns within a deadline. It tells the context each time that it
   * has caught up, and before that it commits a gap for any span in which it may have missed
   * something.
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

  /**
   * What to take a sample from.
   *
   * @param file a file or a message that a person gives, in place of the station's own
   * @param patience how many milliseconds to wait for a station that has to speak first
   */
  record Sampling(@Nullable Path file, long patience) {}

  /**
   * Some of the records that it would make now, a batch for each file, message or reading. It
   * writes and acknowledges nothing.
   */
  List<SourceBatch> sample(Sampling sampling) throws IOException;

  /** Why it would not read this file by itself, if it would not. */
  default Optional<String> passesOver(Path file) {
    return Optional.empty();
  }

  /** The present values of its tags, by their names in the settings. It writes nothing. */
  default ObjectNode values() throws IOException {
    return Json.object();
  }

  /** Whether its station is known not to run, though it can be read. It does not wait. */
  default boolean stationStopped() {
    return false;
  }

  /** The fields of its events' data that are floating-point tags, as they are. */
  default Set<String> floatFields() throws IOException {
    return Set.of();
  }

  /** Whether the settings alone show that its events' data never has a field of this name. */
  boolean neverHas(String field);

  /** How it makes ids of its records, if settings decide that. */
  default @Nullable RecordMapping mapping() {
    return null;
  }

  /** Whether its station numbers its records. */
  default boolean hasSequence() {
    RecordMapping mapping = mapping();
    return mapping != null && mapping.hasSequence();
  }

  /** Present if it reads files. */
  default Optional<FileImport> wholeFiles() {
    return Optional.empty();
  }

  default void close() {}

  /** A poll fails with this while the first try to connect is under way, and nothing has failed. */
  final class Starting extends IOException {
    private static final long serialVersionUID = 1;

    public Starting() {
      super("the connection is not up yet.");
    }
  }
}
