package linetally.agent.adapter.folder;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import linetally.agent.adapter.folder.FolderCursor.Habit;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Event;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.record.Format;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.support.Memory;

/**
 * One read of one file, from where the last one stopped. Each chunk is committed with the file's
 * mark.
 */
final class FileRead {
  private final Folder folder;
  private final ResultFiles files;
  private final SourceContext context;
  private final WatchedFile watched;
  private final String name;
  private final String recordName;
  private final long settle;
  private Event.Arrival arrival;
  private FileMark mark;
  private FolderCursor cursor;

  FileRead(
      Folder folder,
      ResultFiles files,
      SourceContext context,
      WatchedFile watched,
      long settle,
      Event.Arrival arrival) {
    this.arrival = arrival;
    this.folder = folder;
    this.files = files;
    this.context = context;
    this.watched = watched;
    this.name = watched.file.name();
    this.settle = settle;
    this.mark = files.markOf(name, context);
    this.recordName = mark.nameFor(name);
    this.cursor = FolderCursor.of(context);
  }

  private long now() {
    return context.clocks().monotonic();
  }

  private boolean isGrouped() {
    return !files.mapping().layout().group().isEmpty();
  }

  private boolean isStill() throws IOException {
    return folder.stat(name).equals(Optional.of(watched.file));
  }

  /**
   * Reads until the file's end, or the deadline.
   *
   * @param lastLook the time of the poll before this one
   * @return false if the file is not the one that was read before
   */
  boolean run(long deadline, long lastLook) throws IOException {
    if (watched.file.size() > ResultFiles.MAX_BYTES) {
      throw new IOException("it is larger than the limit of 1 GiB");
    }
    try (OpenFile file = files.open(folder.open(name), watched.file.size())) {
      if (!mark.goesOnIn(file)) {
        return false;
      }
      String stored = mark.write();
      if (mark.unreadableWith != null && !mark.unreadableWith.equals(files.settings())) {
        mark = mark.rewound(files.fresh(recordName).format);
      }
      arrival = mark.again && mark.found ? Event.Arrival.FOUND : arrival;
      mark.found |= arrival == Event.Arrival.FOUND;
      if (mark.replaced != null
          && mark.size < 0
          && folder
              .stat(name)
              .filter(later -> !later.equals(watched.file) && later.size() <= watched.file.size())
              .isPresent()) {
        // A file that is being overwritten can show half of a new row on half of an old one.
        throw new IOException("it is overwritten whenever it is read");
      }
      // A file that is one record grows while it is written, which says nothing of the station.
      boolean grew =
          mark.hasRecords
              && mark.complete
              && file.size() > mark.length
              && !mark.format.isOneRecord();
      boolean settled = now() - watched.steadySince >= settle && isStill();
      try {
        for (boolean more = true; more; ) {
          Memory.Turn turn = Memory.PROCESS.beginOnShare(Chunk.heapFrom(mark.position, file));
          try {
            Chunk chunk = files.read(file, recordName, mark.format, mark.position, settled);
            if (!mark.hasRecords && (mark.inherited == null || mark.inherited.records() == 0)) {
              files.checkReadable(file, recordName, mark.format, chunk, settled);
            }
            long end = endOf(chunk, file);
            long check = file.check(end);
            if (!isStill()
                && !(mark.goesOnIn(file)
                    && chunk.equals(
                        files.read(file, recordName, mark.format, mark.position, settled))
                    && check == file.check(end))) {
              return true;
            }
            SourceBatch batch = take(chunk, file, grew, settled);
            noteFile(file, end, check, !chunk.more());
            if (!chunk.rows().isEmpty()) {
              watched.unreadSince =
                  chunk.more() ? watched.unreadSince : Math.max(watched.unreadSince, lastLook);
              watched.writtenAfter = chunk.more() ? watched.writtenAfter : lastLook;
            }
            stored = commit(batch, stored);
            more = chunk.more() && now() < deadline;
          } finally {
            turn.end();
          }
        }
        watched.faultySince = null;
      } catch (BadEvent e) {
        unreadable(file, e.getMessage(), stored);
      }
      schedule(settled);
      return true;
    }
  }

  /**
   * A JSON array's closing bracket is no part of what was seen: the writer puts its next record
   * there.
   */
  private long endOf(Chunk chunk, OpenFile file) {
    Row last = chunk.unfinished();
    return (last != null && !last.text().isEmpty())
            || (mark.format != Format.JSON && !chunk.more() && chunk.next().offset() == 0)
        ? file.size()
        : chunk.next().offset();
  }

  private void noteFile(OpenFile file, long end, long check, boolean complete) {
    mark.size = watched.file.size();
    mark.modified = watched.file.modified();
    mark.changed = watched.file.changed();
    mark.inode = watched.file.inode();
    mark.seenAt = watched.seenAt;
    mark.length = file.size();
    mark.end = end;
    mark.check = check;
    mark.complete = complete;
    if (complete && !mark.hasRowToTake()) {
      mark.again = false;
      mark.inherited = null;
      mark.fault = null;
    }
  }

  private String commit(SourceBatch batch, String stored) throws IOException {
    String next = mark.write();
    if (!next.equals(stored)) {
      ResultFiles.commit(batch.mark(name, next).cursor(cursor).arrived(arrival), context);
    }
    return next;
  }

  private void schedule(boolean settled) {
    watched.state =
        !mark.complete && watched.faultySince == null
            ? WatchedFile.State.UNREAD
            : mark.waits()
                ? WatchedFile.State.WAITING
                : settled ? WatchedFile.State.DONE : WatchedFile.State.FRESH;
    watched.dueAt =
        watched.faultySince != null && !mark.complete
            ? watched.faultySince + settle
            : watched.steadySince + (settled ? LastRowRules.PATIENCE * settle : settle);
  }

  private SourceBatch take(Chunk chunk, OpenFile file, boolean grew, boolean settled)
      throws IOException {
    SourceBatch batch = new SourceBatch();
    if (grew && !mark.grown) {
      mark.grown = true;
      learn(Habit.APPENDS);
    }
    FileMark.LastRow counted = mark.lastRow;
    if (isGrouped()
        && !settled
        && counted != null
        && counted.recordedAs() != null
        && chunk.rows().isEmpty()
        && chunk.ending() == Chunk.Ending.IN_A_LINE) {
      // Only the whole line shows whether it belongs to the group that is counted already.
      return batch;
    }
    boolean single =
        chunk.rows().size() + (chunk.unfinished() == null ? 0 : 1) == 1 && !chunk.more();
    if (mark.again || !(mark.grown || single || mark.replaced != null)) {
      batch.mayBeOld();
      // A station may write its whole day again, and no time shows that.
      boolean mayRepeat = arrival == Event.Arrival.APPEARED && !files.mapping().hasTime();
      arrival = mayRepeat ? Event.Arrival.GIVEN : arrival;
    }
    if (mark.again
        && mark.fault == null
        && !mark.hasRecords
        && mark.inherited != null
        && mark.inherited.records() == 0) {
      mark.fault = new FileMark.Fault(ResultFiles.unreadable(file, name, "").id(), file.size());
    }
    List<Row> rows = chunk.rows();
    if (lastRowGoesOn(chunk, grew)) {
      rows = rows.subList(1, rows.size());
    }
    Row last = chunk.unfinished();
    // An array that is left open is not cut short, if its writer is known to go on.
    last = last != null && last.text().isEmpty() && mark.grown ? null : last;
    mark.hasRecords |= !chunk.rows().isEmpty();
    long writtenAt = chunk.more() || last != null ? 0 : watched.file.modified() / 1_000;
    ResultFiles.Records records = files.records(recordName, rows, chunk.next(), writtenAt);
    mark.position = records.next();
    for (int i = 0; i < rows.size(); i++) {
      add(records.byRow().get(i), rows.get(i), batch);
    }
    if (last == null) {
      mark.lastRow = null;
    } else {
      add(
          lastRow(last, chunk.ending(), mark.nextId != null || !rows.isEmpty(), file, settled),
          last,
          batch);
    }
    mark.hasRecords |= last != null;
    new Overwrite(context, name, mark).judge(batch.items(), !chunk.more(), settled, batch);
    return batch;
  }

  /**
   * Sees what has become of the row that had no line end.
   *
   * @return whether it is the chunk's first row, and was recorded as it is
   */
  private boolean lastRowGoesOn(Chunk chunk, boolean grew) {
    FileMark.LastRow before = mark.lastRow;
    Row first = chunk.rows().isEmpty() ? chunk.unfinished() : chunk.rows().get(0);
    if (before == null || first == null) {
      return false;
    }
    boolean same = before.digest() == FileMark.LastRow.digestOf(first);
    if (same && chunk.rows().isEmpty()) {
      return false;
    }
    // A cut row that was only caught while it was being written says nothing about the writer.
    boolean cutWhileResting = watched.restedBefore && mark.nextId != null && !isGrouped();
    if (before.ended()
        ? !same && before.recordedAs() != null
        : mark.hasPlainLines()
            && grew
            && (same || before.recordedAs() != null || cutWhileResting)) {
      learn(
          !same
              ? Habit.CUTS_ROWS
              : cursor.has(Habit.ENDS_LATE) ? Habit.ALWAYS_ENDS_LATE : Habit.ENDS_LATE);
    }
    if (!same && before.recordedAs() != null) {
      mark.cutId = before.recordedAs();
    }
    mark.lastRow = null;
    return same && before.recordedAs() != null;
  }

  private void learn(Habit habit) {
    cursor = cursor.with(habit, context.clocks().wall());
  }

  /** Keeps an unfinished last row in the mark, and returns its records once they are due. */
  private List<SourceRecord> lastRow(
      Row row, Chunk.Ending ending, boolean hasRowAbove, OpenFile file, boolean settled)
      throws IOException {
    LastRowRules rules =
        new LastRowRules(files.mapping(), name, mark, cursor, context.clocks().wall());
    FileMark.LastRow kept =
        mark.lastRow == null || (ending == Chunk.Ending.WITH_A_LINE && mark.hasRowToTake())
            ? rules.describe(row, ending, hasRowAbove, file)
            : mark.lastRow;
    mark.lastRow = kept;
    if (!settled || kept.recordedAs() != null) {
      return List.of();
    }
    List<SourceRecord> records =
        files
            .records(recordName, List.of(row), mark.position, watched.file.modified() / 1_000)
            .items();
    SourceRecord first = records.get(0);
    if (rules.isSurelyCut(kept, first)
        && now() - watched.steadySince < LastRowRules.PATIENCE * settle) {
      return List.of();
    }
    mark.lastRow = kept.recorded(first);
    return rules.isWhole(kept, first) ? records : rules.held(kept, records);
  }

  /** Adds the records of one row. */
  private void add(List<SourceRecord> records, Row row, SourceBatch batch) {
    if (records.isEmpty()) {
      return;
    }
    FileMark.CountedRow counted = mark.countedRow;
    if (counted != null
        && row.text().startsWith(counted.text())
        && row.text().strip().length() > counted.text().length()) {
      mark.cutId = counted.id();
      mark.countedRow = null;
    }
    String completes =
        mark.cutId != null
            ? mark.cutId
            : mark.fault != null
                ? mark.fault.id()
                : mark.again ? SourceRecord.unreadableId(files.identity(recordName, row)) : null;
    mark.cutId = null;
    if (records.get(0).isUnreadable()) {
      mark.unreadableWith = files.settings();
    }
    FileMark.Inherited old = mark.inherited;
    SourceBatch.Before before =
        mark.again && isGrouped()
            ? SourceBatch.Before.IN_ROWS
            : mark.replaced != null || completes != null
                ? SourceBatch.Before.IN_A_LIST
                : SourceBatch.Before.NO;
    if (old != null && mark.fault == null) {
      boolean untouched =
          old.size() == watched.file.size() && old.modified() == watched.file.modified();
      before =
          untouched
              ? SourceBatch.Before.YES
              : old.records() > 0 ? SourceBatch.Before.PERHAPS : SourceBatch.Before.NO;
      mark.inherited =
          new FileMark.Inherited(
              old.size(), old.modified(), old.records() == 1 ? -1 : old.records() - 1);
    }
    for (SourceRecord record : records) {
      batch.add(new SourceBatch.Entry(record, mark.origin, completes, before));
    }
  }

  /**
   * Gives the file one case once it has been unreadable for {@code settle}, whether or not it has
   * rested.
   */
  private void unreadable(OpenFile file, String cause, String stored) throws IOException {
    long since = requireNonNullElse(watched.faultySince, now());
    watched.faultySince = since;
    SourceBatch batch = new SourceBatch();
    FileMark.Fault fault = mark.fault;
    boolean due = fault != null || now() - since >= settle;
    if (due && fault == null) {
      SourceRecord whole = ResultFiles.unreadable(file, name, cause);
      batch.add(whole);
      fault = new FileMark.Fault(whole.id(), file.size());
      new Overwrite(context, name, mark).judge(List.of(whole), true, true, batch);
    }
    mark.lastRow = null;
    noteFile(file, file.size(), file.check(file.size()), due);
    mark.fault = fault;
    mark.unreadableWith = files.settings();
    commit(batch, stored);
    if (fault != null && file.size() > fault.size()) {
      throw new IOException(
          "it has grown since it was held as a case. "
              + cause
              + " If it is no result file, leave it out of the source's files");
    }
  }
}
