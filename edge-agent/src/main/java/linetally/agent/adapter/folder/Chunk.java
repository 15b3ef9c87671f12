package linetally.agent.adapter.folder;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * As many of a file's records as one commit takes.
 *
 * @param next the place behind them
 * @param unfinished a last record behind that, in the middle of which the writer may still be
 * @param more whether the file goes on
 */
record Chunk(List<Row> rows, Position next, @Nullable Row unfinished, boolean more) {
  private static final int MAX_ROWS = 500;
  private static final int MAX_BYTES = 64 * 1024;

  /** The heap for one cell, from its row to its event. A cell can be a single byte of the file. */
  private static final long CELL = 250;

  private static final long MAX_HEAP = 3L * 1024 * 1024;

  /** A last record of the largest size comes on top of that. */
  private static final long MAX_HEAP_WITH_LAST = 20L * 1024 * 1024;

  /** The most heap that one from a place takes until it is committed. */
  static long heapFrom(Position from, OpenFile file) {
    return Math.min(MAX_HEAP_WITH_LAST, CELL * Math.max(0, file.size() - from.offset()));
  }

  static boolean isFull(List<Row> rows, Position from, Position next) {
    return rows.size() >= MAX_ROWS
        || next.offset() - from.offset() > MAX_BYTES
        || (!rows.isEmpty() && rows.size() * heapOf(rows.get(rows.size() - 1)) > MAX_HEAP);
  }

  /** Each row's event repeats the headings. */
  private static long heapOf(Row row) {
    return row.values() == null
        ? 0
        : row.values().propertyStream().mapToLong(cell -> CELL + 2L * cell.getKey().length()).sum();
  }
}
