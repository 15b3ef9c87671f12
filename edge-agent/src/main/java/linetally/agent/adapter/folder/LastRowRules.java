package linetally.agent.adapter.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import linetally.agent.adapter.folder.FolderCursor.Habit;
import linetally.agent.source.record.Format;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.source.record.SourceRecord;

/**
 * Decides about a last record that does not show its end: a row with no line end, or a record of
 * many lines. Its writer may be in the middle of it, or may be done.
 */
record LastRowRules(
    RecordMapping mapping, String name, FileMark mark, FolderCursor cursor, long wall) {
  /** How many times {@code settle} a surely cut row waits. A writer's buffer fills slowly. */
  static final int PATIENCE = 120;

  private static final int WRITERS_BUFFER = 4_096;
  private static final Pattern DECIMAL = Pattern.compile("-?\\d+[.,]\\d+");

  /**
   * What to keep of a row that has just been found.
   *
   * @param hasRowAbove whether the file has a record before it
   */
  FileMark.LastRow describe(Row row, Chunk.Ending ending, boolean hasRowAbove, OpenFile file)
      throws IOException {
    if (ending != Chunk.Ending.IN_A_LINE) {
      return FileMark.LastRow.of(row, ending == Chunk.Ending.CUT, true, false, false, false, 0);
    }
    List<String> cells = cells(lastLine(row.text()));
    List<List<String>> lines = hasRowAbove && mark.hasPlainLines() ? rowsAbove(file) : List.of();
    List<String> above = lines.isEmpty() ? List.of("") : lines.get(0);
    String own = cells.get(cells.size() - 1);
    String other = above.get(above.size() - 1);
    boolean shorter = own.length() < other.length();
    boolean looksCut =
        shorter
            && (DECIMAL.matcher(other).matches()
                ? own.matches("-?[\\d.,]*") && decimals(own) < decimals(other)
                : !own.isEmpty() && other.startsWith(own));
    boolean endsInId =
        row.values() != null
            && Streams.findLast(row.values().propertyStream())
                .filter(cell -> mapping.idColumns().contains(cell.getKey()))
                .isPresent();
    return FileMark.LastRow.of(
        row,
        mark.hasPlainLines() && file.size() % WRITERS_BUFFER == 0,
        false,
        shorter,
        endsInId,
        looksCut,
        cells.size() == 1
            ? lines.stream()
                .filter(line -> line.size() > 1)
                .mapToInt(line -> line.get(0).length())
                .min()
                .orElse(0)
            : 0);
  }

  private static int decimals(String number) {
    return number.replaceFirst("^[^.,]*[.,]?", "").length();
  }

  private List<String> cells(String line) {
    return Splitter.on(mark.position.marks().separator()).splitToList(line.strip());
  }

  /** The last few lines that have a digit, and so are no header; the nearest first. */
  private List<List<String>> rowsAbove(OpenFile file) throws IOException {
    long offset = mark.position.offset();
    String before =
        new String(file.range(Math.max(0, offset - 4_096), offset), ISO_8859_1)
            .replace("\0", "")
            .strip();
    return Lists.reverse(before.lines().toList()).stream()
        .filter(CharMatcher.inRange('0', '9')::matchesAnyOf)
        .limit(5)
        .map(this::cells)
        .toList();
  }

  private static String lastLine(String text) {
    return Streams.findLast(text.lines()).orElse("");
  }

  /**
   * Why a row that was seen with no line end may be half a row, after which its writer has started
   * again; or nothing.
   *
   * @param same whether it has only gained its line end
   */
  String doubtAbout(
      Row row, FileMark.LastRow before, boolean same, boolean rested, boolean headerFollows) {
    if (!same && before.firstCell() > 0 && cells(row.text()).get(0).length() > before.firstCell()) {
      return "Its writer had stopped in its first cell, which is now longer than those above. It"
          + " may be half a row and the next one.";
    }
    if (!same && rested && !row.fault().isEmpty()) {
      return row.fault();
    }
    boolean endsLate = cursor.has(Habit.ALWAYS_ENDS_LATE);
    return same && rested && !before.ended() && !endsLate && (headerFollows || before.looksCut())
        ? "Its writer had stopped before its line end, and may have started again. Its last cell"
            + " may be cut off."
        : "";
  }

  /** Whether the rest of the row is still to come, so that it is too early even for a case. */
  boolean isSurelyCut(FileMark.LastRow row, SourceRecord record) {
    return row.atBuffer()
        || (mark.format != Format.JSON && !row.ended() && cursor.hadLately(Habit.CUTS_ROWS, wall))
        || (mark.grown && record.isUnreadable());
  }

  /** Whether a row counts, once its writer has rested. */
  boolean isWhole(FileMark.LastRow row, SourceRecord record) {
    // The first time can be an accident of a writer's buffer.
    boolean endsLate =
        cursor.has(Habit.ALWAYS_ENDS_LATE) || (cursor.has(Habit.ENDS_LATE) && !row.shorter());
    return !isSurelyCut(row, record)
        && !(row.shorter() && row.endsInId())
        && !(row.looksCut() && !cursor.has(Habit.ALWAYS_ENDS_LATE))
        && (!mark.grown || endsLate || row.ended());
  }

  List<SourceRecord> held(FileMark.LastRow row, List<SourceRecord> records) {
    String why =
        row.ended()
            ? "It is the last record of "
                + name
                + ", and nothing shows that its writer was done, so lines may be missing."
            : "It is the last line of "
                + name
                + ", and has no line end, so its last cell may be cut off.";
    return records.stream().map(record -> record.ambiguous(why)).toList();
  }
}
