package linetally.agent.source.file;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import linetally.agent.source.record.RecordMapping;
import org.jspecify.annotations.Nullable;

/**
 * Collects a file's rows into a chunk. Rows that follow each other with one id stay in one chunk,
 * so that it shows if they disagree.
 */
final class ChunkBuilder {
  private static final int MAX_ROWS = 500;
  private static final int MAX_BYTES = 64 * 1024;
  private static final long MAX_HEAP = 3L * 1024 * 1024;

  private final RecordMapping mapping;
  private final String file;
  private final Position from;
  private final List<Row> rows = new ArrayList<>();

  /** The last rows, which have one id. */
  private final List<Row> run = new ArrayList<>();

  private List<JsonNode> id = List.of();
  private Position beforeRun;
  private Position end;
  private long heap;
  private long runHeap;

  ChunkBuilder(RecordMapping mapping, String file, Position from) {
    this.mapping = mapping;
    this.file = file;
    this.from = from;
    this.beforeRun = from;
    this.end = from;
  }

  /** The place behind all that it has taken. */
  Position end() {
    return end;
  }

  int size() {
    return rows.size() + run.size();
  }

  /** Takes a line that is no record. */
  void pass(Position behind) {
    end = behind;
    beforeRun = run.isEmpty() ? behind : beforeRun;
  }

  void add(Row given, Position behind) {
    Row row = shaped(given);
    List<JsonNode> own =
        row.values() == null
            ? List.of()
            : mapping.idColumns().stream().map(row.values()::path).toList();
    if (!own.equals(id) || run.size() >= MAX_ROWS || runHeap > MAX_HEAP) {
      closeRun();
    }
    id = own;
    run.add(row);
    runHeap += row.heap();
    end = behind;
  }

  /** The source's steps see a group's rows only together. */
  private Row shaped(Row row) {
    return mapping.layout().group().isEmpty() ? row.shapedBy(mapping, file) : row;
  }

  private void closeRun() {
    rows.addAll(run);
    heap += runHeap;
    run.clear();
    runHeap = 0;
    beforeRun = end;
  }

  boolean isFull() {
    return rows.size() >= MAX_ROWS
        || beforeRun.offset() - from.offset() > MAX_BYTES
        || heap > MAX_HEAP;
  }

  /** All that it has taken, where the file goes on. */
  Chunk rest() {
    closeRun();
    return full();
  }

  /** The chunk, when it is full. */
  Chunk full() {
    return new Chunk(rows, beforeRun, null, Chunk.Ending.IN_A_LINE, true);
  }

  /**
   * The chunk, at the end of the file.
   *
   * @param last a row with no line end
   */
  Chunk atEnd(@Nullable Row last) {
    return atEnd(last, Chunk.Ending.IN_A_LINE);
  }

  Chunk atEnd(@Nullable Row last, Chunk.Ending ending) {
    closeRun();
    return new Chunk(rows, end, last == null ? null : shaped(last), ending, false);
  }
}
