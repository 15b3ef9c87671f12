package linetally.agent.adapter.folder;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import linetally.agent.adapter.folder.FolderCursor.Habit;
import linetally.agent.adapter.spi.FileImport;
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
  /** For so many bytes that are compared in full, the next such comparison waits a millisecond. */
  private static final long COMPARED = 4_000;

  private final Folder folder;
  private final OpenGroups groups;
  private final ResultFiles files;
  private final SourceContext context;
  private final WatchedFile watched;
  private final String name;
  private final String recordName;
  private final long settle;
  private Event.Arrival arrival;
  private FileMark mark;
  private FolderCursor cursor;

  /** Whether the records that are taken now may have been made long ago. */
  private boolean old;

  /** Whether they may have been in the file that had this name before. */
  private boolean rewritten;

  /** Why the next row is held, or nothing. */
  private String doubt = "";

  FileRead(
      Folder folder,
      OpenGroups groups,
      ResultFiles files,
      SourceContext context,
      WatchedFile watched,
      long settle,
      Event.Arrival arrival) {
    this.arrival = arrival;
    this.folder = folder;
    this.groups = groups;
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
    if (watched.file.size() > FileImport.MAX_BYTES) {
      throw new IOException("it is larger than the limit of 1 GiB");
    }
    try (OpenFile file = files.open(folder.open(name), watched.file.size())) {
      boolean settled = now() - watched.steadySince >= settle && isStill();
      if (!mark.goesOnIn(file) || hasChangedMiddle(file, settled, lastLook)) {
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
              && (!files.isOneRecord(mark) || mark.position.offset() > 0);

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
            SourceBatch batch =
                take(
                    chunk.more() ? chunk : end(file).check(chunk),
                    file,
                    grew && !(files.isOneRecord(mark) && chunk.rows().isEmpty()),
                    settled);
            if (settled && !chunk.more()) {
              end(file)
                  .report(
                      groups,
                      batch,
                      Math.min(lastLook, watched.writtenAfter),
                      context.clocks().wall());
            }
            if (!chunk.more()) {
              cursor = end(file).habits(settled, context.clocks().wall());
            }
            noteFile(file, end, check, !chunk.more());
            if (!chunk.rows().isEmpty()) {
              watched.unreadSince =
                  chunk.more() ? watched.unreadSince : Math.max(watched.unreadSince, lastLook);
              watched.writtenAfter = chunk.more() ? watched.writtenAfter : lastLook;
            }
            groups.store(batch);
            stored = commit(batch, stored);
            List<Group> closed = groups.closeSurplus();
            if (!closed.isEmpty()) {
              GroupRecorder.record(closed, groups, files, context);
              mark = files.markOf(name, context);
              stored = mark.write();
            }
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

  /** Its ends show that a file is the same. A large one's middle is compared only now and then. */
  private boolean hasChangedMiddle(OpenFile file, boolean settled, long lastLook)
      throws IOException {
    if (mark.summed <= 2 * OpenFile.SAMPLE) {
      return false;
    }
    if (!settled && now() < watched.comparedAgainAt) {
      watched.uncomparedSince = watched.uncomparedSince == 0 ? lastLook : watched.uncomparedSince;
      return false;
    }
    watched.comparedAgainAt = now() + mark.summed / COMPARED;
    watched.middleChanged = file.sum(0, mark.summed) != mark.sum;
    watched.uncomparedSince = 0;
    return watched.middleChanged;
  }

  private FileEnd end(OpenFile file) {
    return new FileEnd(files, file, watched.file, mark, cursor);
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

  private void noteFile(OpenFile file, long end, long check, boolean complete) throws IOException {
    if (end > 2 * OpenFile.SAMPLE) {
      mark.sum += end < mark.summed ? -file.sum(end, mark.summed) : file.sum(mark.summed, end);
      mark.summed = end;
    } else {
      mark.sum = 0;
      mark.summed = 0;
    }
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
    if (!next.equals(stored) || batch.hasMarks() || !cursor.equals(FolderCursor.of(context))) {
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
    boolean single =
        chunk.rows().size() + (chunk.unfinished() == null ? 0 : 1) == 1 && !chunk.more();
    old = mark.again || !(mark.grown || single || mark.replaced != null);
    if (old) {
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
    if (lastRowGoesOn(chunk, file, grew)) {
      rows = rows.subList(1, rows.size());
    }
    Row last = chunk.unfinished();
    // An array that is left open is not cut short, if its writer is known to go on.
    last = last != null && last.text().isEmpty() && mark.grown ? null : last;
    mark.hasRecords |= !chunk.rows().isEmpty();
    long writtenAt = chunk.more() || last != null ? 0 : watched.file.modified() / 1_000;
    ResultFiles.Records records = files.recordsOrKeys(recordName, rows, chunk.next(), writtenAt);
    mark.position = records.next();
    List<SourceRecord> lastRecords = List.of();
    if (last == null) {
      mark.lastRow = null;
    } else {
      lastRecords =
          lastRow(last, chunk.ending(), mark.nextId != null || !rows.isEmpty(), file, settled);
    }
    mark.hasRecords |= last != null;
    rewritten = mark.replaced != null;
    new Overwrite(context, name, mark, files, groups)
        .judge(
            Stream.concat(records.items().stream(), lastRecords.stream()).toList(),
            !chunk.more(),
            settled,
            batch);
    for (int i = 0; i < rows.size(); i++) {
      add(records.byRow().get(i), rows.get(i), batch);
    }
    if (last != null) {
      add(lastRecords, last, batch);
    }
    return batch;
  }

  /**
   * Sees what has become of the row that had no line end.
   *
   * @return whether it is the chunk's first row, and was recorded as it is
   */
  private boolean lastRowGoesOn(Chunk chunk, OpenFile file, boolean grew) throws IOException {
    FileMark.LastRow before = mark.lastRow;
    Row first = chunk.rows().isEmpty() ? chunk.unfinished() : chunk.rows().get(0);
    if (before == null || first == null) {
      return false;
    }
    boolean same = before.digest() == FileMark.LastRow.digestOf(first);
    if (same && chunk.rows().isEmpty()) {
      return false;
    }
    long header = chunk.next().context();
    boolean headerFollows =
        mark.format == Format.CSV
            && header > mark.position.offset()
            && mark.position.offset() > 0
            && new String(
                        file.range(
                            mark.position.offset(),
                            Math.min(header, mark.position.offset() + OpenFile.SAMPLE)),
                        file.charset())
                    .strip()
                    .lines()
                    .count()
                == 1;
    if (!(same && before.recordedAs() != null)) {
      boolean mayHaveRested =
          watched.restedBefore || context.clocks().wall() - mark.seenAt >= settle;
      doubt = rules().doubtAbout(first, before, same, mayHaveRested, headerFollows);
    }
    // A cut row that was only caught while it was being written says nothing about the writer.
    boolean cutWhileResting = watched.restedBefore && mark.nextId != null;
    if (!before.ended()
        && !(same && (headerFollows || !first.fault().isEmpty()))
        && mark.hasPlainLines()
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

  private LastRowRules rules() {
    return new LastRowRules(files.mapping(), name, mark, cursor, context.clocks().wall());
  }

  private void learn(Habit habit) {
    cursor = cursor.with(habit, context.clocks().wall());
  }

  /** Keeps an unfinished last row in the mark, and returns its records once they are due. */
  private List<SourceRecord> lastRow(
      Row row, Chunk.Ending ending, boolean hasRowAbove, OpenFile file, boolean settled)
      throws IOException {
    LastRowRules rules = rules();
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
            .recordsOrKeys(recordName, List.of(row), mark.position, watched.file.modified() / 1_000)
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
    boolean wasCut = mark.cutId != null;
    mark.cutId = null;
    if (records.get(0).isUnreadable() || records.get(0).isSkipped()) {
      mark.unreadableWith = files.settings();
    }
    FileMark.Inherited released = mark.inherited;
    SourceBatch.Before before =
        mark.again && files.isGrouped()
            ? SourceBatch.Before.IN_ROWS
            : rewritten || completes != null ? SourceBatch.Before.IN_A_LIST : SourceBatch.Before.NO;
    if (released != null && mark.fault == null) {
      boolean untouched =
          released.size() == watched.file.size() && released.modified() == watched.file.modified();
      before =
          untouched
              ? SourceBatch.Before.YES
              : released.records() > 0 ? SourceBatch.Before.PERHAPS : SourceBatch.Before.NO;
      mark.inherited =
          new FileMark.Inherited(
              released.size(),
              released.modified(),
              released.records() == 1 ? -1 : released.records() - 1);
    }
    if (files.isGrouped()) {
      SourceRecord key = records.get(0);
      Group.Origin origin =
          new Group.Origin(
              name,
              recordName,
              mark.origin,
              mark.position,
              mark.grown || rewritten,
              old,
              mark.again,
              arrival,
              before,
              wasCut || mark.fault != null ? completes : null);
      String why =
          key.hasOwnId() && key.reservation() != null
              ? key.detail()
              : wasCut && doubt.isEmpty()
                  ? "One of its rows was read before, while it was cut off."
                  : doubt;
      // A last row has waited already.
      Group group =
          groups.add(
              row,
              why,
              origin,
              mark.lastRow != null && !mark.hasRowToTake() ? watched.steadySince : now());
      group.made(watched.unreadSince, watched.file.modified() / 1_000);
    } else {
      for (SourceRecord record : records) {
        batch.add(
            new SourceBatch.Entry(
                doubt.isEmpty() ? record : record.ambiguous(doubt),
                mark.origin,
                completes,
                before));
      }
    }
    doubt = "";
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
      new Overwrite(context, name, mark, files, groups).judge(List.of(whole), true, true, batch);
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
