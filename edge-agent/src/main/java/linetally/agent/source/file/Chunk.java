package linetally.agent.source.file;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * As many of a file's records as one commit takes.
 *
 * @param next the place behind them
 * @param unfinished a last record behind that, to which the writer may still add
 * @param ending how that one ends
 * @param more whether the file goes on
 */
public record Chunk(
    List<Row> rows, Position next, @Nullable Row unfinished, Ending ending, boolean more) {
  /** The heap for one cell, from its row to its event. A cell can be a single byte of the file. */
  static final long CELL = 250;

  /** What a chunk takes with a last record of the largest size. */
  private static final long MAX_HEAP_WITH_LAST = 20L * 1024 * 1024;

  /** How an unfinished record ends. */
  public enum Ending {
    IN_A_LINE,
    /** With a whole line, which more lines of the same record may follow. */
    WITH_A_LINE,
    /** Plainly too early. */
    CUT
  }

  static Chunk empty(Position at) {
    return new Chunk(List.of(), at, null, Ending.IN_A_LINE, false);
  }

  /** The most heap that one from a place takes until it is committed. */
  public static long heapFrom(Position from, OpenFile file) {
    return heapOf(file.size() - from.offset());
  }

  public static long heapOf(long bytes) {
    return Math.min(MAX_HEAP_WITH_LAST, CELL * Math.max(0, bytes));
  }

  /** The same, with another last record. */
  public Chunk endingIn(Row last, Ending how) {
    return new Chunk(rows, next, last, how, false);
  }

  /** Its rows, and the last one too if the writer is done. */
  public List<Row> allRows(boolean settled) {
    return Stream.concat(rows.stream(), Stream.ofNullable(settled ? unfinished : null)).toList();
  }
}
