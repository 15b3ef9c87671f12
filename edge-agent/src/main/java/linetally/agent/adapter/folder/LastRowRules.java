package linetally.agent.adapter.folder;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import linetally.agent.adapter.folder.FolderCursor.Habit;
import linetally.agent.source.file.Chunk;
import linetally.agent.source.file.LastRow;
import linetally.agent.source.file.OpenFile;
import linetally.agent.source.file.ResultFiles;
import linetally.agent.source.file.Row;
import linetally.agent.source.record.Format;
import linetally.agent.source.record.SourceRecord;

/**
 * Decides about a last record that does not show its end: a row with no line end, or a record of
 * many lines. Its writer may be in the middle of it, or may be done.
 */
record LastRowRules(ResultFiles files, String name, FileMark mark, FolderCursor cursor, long wall) {
  /** How many times {@code settle} a surely cut row waits. A writer's buffer fills slowly. */
  private static final int PATIENCE = 120;

  /**
   * What has become of the row that had no line end.
   *
   * @param isRecorded whether it is the chunk's first row, and was recorded as it is
   * @param doubt why it is held, or nothing
   * @param cursor with what that shows of the writer
   */
  record Sequel(boolean isRecorded, String doubt, FolderCursor cursor) {}

  /**
   * Holds the row in the mark against the start of the next chunk.
   *
   * @param rested whether a poll had seen the writer rest before the file's last change
   */
  Sequel sequel(Chunk chunk, OpenFile file, boolean grew, boolean rested, long settle)
      throws IOException {
    LastRow before = mark.lastRow;
    Row first = chunk.rows().isEmpty() ? chunk.unfinished() : chunk.rows().get(0);
    boolean same = before != null && first != null && before.is(first);
    if (before == null || first == null || (same && chunk.rows().isEmpty())) {
      return new Sequel(false, "", cursor);
    }
    boolean headerFollows = headerFollows(chunk, file);
    boolean recorded = before.recordedAs() != null;
    // A cut row that was only caught while it was being written says nothing about the writer.
    boolean teaches =
        !before.ended()
            && !(same && (headerFollows || !first.fault().isEmpty()))
            && mark.format.hasPlainLines()
            && grew
            && (same || recorded || (rested && mark.nextId != null));
    Habit habit =
        !same
            ? Habit.CUTS_ROWS
            : cursor.has(Habit.ENDS_LATE) ? Habit.ALWAYS_ENDS_LATE : Habit.ENDS_LATE;
    String doubt =
        same && recorded
            ? ""
            : doubtAbout(
                first, before, same, rested || wall - mark.seenAt >= settle, headerFollows);
    mark.cutId = !same && recorded ? before.recordedAs() : mark.cutId;
    mark.lastRow = null;
    return new Sequel(same && recorded, doubt, teaches ? cursor.with(habit, wall) : cursor);
  }

  private boolean headerFollows(Chunk chunk, OpenFile file) throws IOException {
    long from = mark.position.offset();
    long header = chunk.next().context();
    return mark.format == Format.CSV
        && header > from
        && from > 0
        && new String(file.range(from, Math.min(header, from + OpenFile.SAMPLE)), file.charset())
                .strip()
                .lines()
                .count()
            == 1;
  }

  /** Keeps a chunk's unfinished row in the mark, unless that has it. */
  void keep(Chunk chunk, boolean hasRowAbove, OpenFile file) throws IOException {
    if (mark.lastRow == null
        || (chunk.ending() == Chunk.Ending.WITH_A_LINE && mark.hasRowToTake())) {
      mark.lastRow = LastRow.of(chunk, hasRowAbove, file, mark.format, files.mapping());
    }
  }

  /**
   * The records of the row that it keeps, once they are due.
   *
   * @param rests for how many times {@code settle} the writer has rested
   */
  List<SourceRecord> take(Row row, long modified, long rests) {
    LastRow kept = requireNonNull(mark.lastRow);
    List<SourceRecord> records = recordsOf(row, modified);
    SourceRecord first = records.get(0);
    if (isSurelyCut(kept, first) && rests < PATIENCE) {
      return List.of();
    }
    mark.lastRow = kept.recorded(FileMark.idOf(first));
    return isWhole(kept, first) ? records : held(kept, records);
  }

  List<SourceRecord> recordsOf(Row row, long modified) {
    return files
        .recordsOrKeys(mark.nameFor(name), List.of(row), mark.position, modified / 1_000)
        .items();
  }

  /**
   * Why a row that was seen with no line end may be half a row, after which its writer has started
   * again; or nothing.
   *
   * @param same whether it has only gained its line end
   */
  private String doubtAbout(
      Row row, LastRow before, boolean same, boolean rested, boolean headerFollows) {
    if (before.isOverrunBy(row, mark.position)) {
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
  private boolean isSurelyCut(LastRow row, SourceRecord record) {
    return row.atBuffer()
        || (mark.format != Format.JSON && !row.ended() && cursor.hadLately(Habit.CUTS_ROWS, wall))
        || (mark.grown && record.isUnreadable());
  }

  /** Whether a row counts, once its writer has rested. */
  boolean isWhole(LastRow row, SourceRecord record) {
    // The first time can be an accident of a writer's buffer.
    boolean endsLate =
        cursor.has(Habit.ALWAYS_ENDS_LATE) || (cursor.has(Habit.ENDS_LATE) && !row.shorter());
    boolean isInALog =
        mark.grown || (cursor.has(Habit.APPENDS) && !cursor.has(Habit.FILE_FOR_EACH_PART));
    return !isSurelyCut(row, record)
        && !(row.shorter() && row.endsInId())
        && !(row.looksCut() && !cursor.has(Habit.ALWAYS_ENDS_LATE))
        && (!isInALog || endsLate || row.ended());
  }

  List<SourceRecord> held(LastRow row, List<SourceRecord> records) {
    String why =
        row.ended()
            ? "It is the last record of "
                + name
                + ", and nothing shows that its writer was done, so lines may be missing."
            : "It is the last line of "
                + name
                + ", and has no line end, so its last cell may be cut off.";
    // A number that may be cut off says nothing of the others.
    return records.stream()
        .map(record -> (row.endsInId() ? record.numbered(null) : record).ambiguous(why))
        .toList();
  }
}
