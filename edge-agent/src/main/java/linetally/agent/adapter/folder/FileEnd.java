package linetally.agent.adapter.folder;

import java.io.IOException;
import linetally.agent.adapter.folder.FolderCursor.Habit;
import linetally.agent.ledger.Gap;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.file.Chunk;
import linetally.agent.source.file.OpenFile;
import linetally.agent.source.file.ResultFiles;
import linetally.agent.source.file.Row;
import linetally.agent.source.file.ZeroBytes;
import linetally.agent.source.record.Format;

/**
 * What a loss of power leaves at the end of a file: NUL bytes, or no record at all. Some stations
 * write that on purpose, so it goes by what the station's last file was like.
 */
record FileEnd(
    ResultFiles files, OpenFile file, Folder.File listed, FileMark mark, FolderCursor cursor) {
  /** A table does not gain so much in the seconds that a loss of power takes away. */
  private static final long ROOM = 64 * 1024;

  private boolean hasLostText() throws IOException {
    boolean isSetAside = file.zerosAtEnd() > ROOM && file.size() > 0 && !mark.isOneRecord(files);
    return file.zerosAtEnd() > 0
        && !isSetAside
        && (file.size() == 0 || !cursor.has(Habit.PADS) || mark.zeros)
        && !ZeroBytes.padsItsLines(file);
  }

  /** The chunk, with a last record that can only be held if text is lost. */
  Chunk checkLastRow(Chunk chunk) throws IOException {
    Row last = chunk.unfinished();
    return last != null && !chunk.more() && hasLostText()
        ? chunk.endingIn(last.spoiled(ZeroBytes.lost(file.zerosAtEnd())), Chunk.Ending.WITH_A_LINE)
        : chunk;
  }

  /** The same, with a record that stands for a part's file that is empty. */
  Chunk check(Chunk chunk) throws IOException {
    if (chunk.unfinished() != null) {
      return checkLastRow(chunk);
    }
    boolean isEmpty =
        chunk.rows().isEmpty() && !mark.hasWholeRecord() && !chunk.more() && mark.replaced == null;
    boolean wasOnePart =
        mark.isOneRecord(files)
            || cursor.has(Habit.FILE_FOR_EACH_PART)
            || (listed.size() == 0 && !cursor.has(Habit.APPENDS));
    if (!isEmpty
        || !wasOnePart
        || mark.records > 0
        || (chunk.next().offset() > 0 && mark.format != Format.CSV)) {
      return chunk;
    }
    String why =
        "The file is empty, or has only a header, as after a loss of power. Find out whether a part"
            + " is missing.";
    Row row = Row.of(1, "(empty)", listed.name() + listed.modified(), null, why);
    return chunk.endingIn(
        row, file.zerosAtEnd() == 0 ? Chunk.Ending.CUT : Chunk.Ending.WITH_A_LINE);
  }

  /** For a file that has rested: opens a gap for NUL bytes behind its last record. */
  void report(OpenGroups groups, SourceBatch batch, long since, long wall) throws IOException {
    if (!hasLostText() || mark.zeros) {
      return;
    }
    mark.zeros = true;
    groups.holdThoseOf(listed.name(), ZeroBytes.lost(file.zerosAtEnd()));
    boolean isWhole =
        mark.records == 1
            && !mark.grown
            && !mark.format.hasPlainLines()
            && !cursor.has(Habit.APPENDS);
    if (mark.lastRow == null && !isWhole) {
      String what =
          "%s ends in %d NUL (zero) bytes, as after a loss of power. They may have been records.";
      batch.gap(
          Gap.of(since, wall, what.formatted(listed.name(), file.zerosAtEnd())).causedBy("zeros"));
    }
  }

  /** What the station is like, after this file has been read to its end. */
  FolderCursor habits(boolean settled, long wall) {
    long zeros = file.zerosAtEnd();
    boolean fills =
        mark.size == listed.size() && file.size() > mark.length && mark.size > mark.length;
    mark.zeros &= !fills && zeros > 0;
    FolderCursor next = cursor;
    if (fills || (settled && file.size() > 0) || zeros == 0) {
      next =
          next.having(
              Habit.PADS, fills || (zeros > 0 && (!mark.grown || next.has(Habit.PADS))), wall);
    }
    return mark.records > 1 || (settled && mark.records == 1)
        ? next.having(Habit.FILE_FOR_EACH_PART, mark.records == 1, wall)
        : next;
  }
}
