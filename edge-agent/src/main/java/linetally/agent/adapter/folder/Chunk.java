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
  private static final int MAX_BYTES = 512 * 1024;

  static boolean isFull(List<Row> rows, Position from, Position next) {
    return rows.size() >= MAX_ROWS || next.offset() - from.offset() > MAX_BYTES;
  }
}
