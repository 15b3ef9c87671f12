package linetally.agent.adapter.folder;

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
import linetally.agent.source.file.Chunk;
import linetally.agent.source.file.OpenFile;
import linetally.agent.source.file.ResultFiles;
import linetally.agent.source.file.Row;
import linetally.agent.source.record.Format;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.support.Memory;

/**
 * One read of one file, from where the last one stopped. Each chunk is committed with the file's
 * mark.
 */
final class FileRead {
  private final Folder folder;
  private final OpenGroups groups;
  private final ResultFiles files;
  private final SourceContext context;
  private final FollowedFile followed;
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
      FollowedFile followed,
      long settle,
      Event.Arrival arrival) {
    this.arrival = arrival;
    this.folder = folder;
    this.groups = groups;
    this.files = files;
    this.context = context;
    this.followed = followed;
    this.name = followed.name();
    this.settle = settle;
    this.mark = FileMark.of(name, files, context);
    this.recordName = mark.nameFor(name);
    this.cursor = FolderCursor.of(context);
  }

  private long now() {
    return context.clocks().monotonic();
  }

  private boolean isStill() throws IOException {
    return folder.stat(name).equals(Optional.of(followed.listed()));
  }

  /**
   * Reads until the file's end, or the deadline.
   *
   * @param lastLook the time of the poll before this one
   */
  void run(long deadline, long lastLook) throws IOException {
    if (followed.listed().size() > FileImport.MAX_BYTES) {
      throw new IOException("it is larger than the limit of 1 GiB");
    }
    try (OpenFile file = files.open(folder.open(name), followed.listed().size())) {
      boolean settled = now() - followed.steadySince() >= settle && isStill();
      if (!followed.goesOnIn(file, mark, settled, now(), lastLook)) {
        return;
      }
      String stored = mark.write();
      if (mark.isToBeReadAgain(files.settings())) {
        mark = mark.rewound(files.formatOf(recordName));
      }
      arrival = mark.again && mark.found ? Event.Arrival.FOUND : arrival;
      mark.found |= arrival == Event.Arrival.FOUND;
      if (mark.replaced != null
          && mark.size < 0
          && folder
              .stat(name)
              .filter(
                  later ->
                      !later.equals(followed.listed()) && later.size() <= followed.listed().size())
              .isPresent()) {
        // A file that is being overwritten can show half of a new row on half of an old one.
        throw new IOException("it is overwritten whenever it is read");
      }
      // A file that is one record grows while it is written, which says nothing of the station.
      boolean grew =
          mark.hasRecords
              && mark.complete
              && file.size() > mark.length
              && (!mark.isOneRecord(files) || mark.position.offset() > 0);

      try {
        for (boolean more = true; more; ) {
          Memory.Turn turn = Memory.PROCESS.beginOnShare(Chunk.heapFrom(mark.position, file));
          try {
            Chunk chunk = files.read(file, recordName, mark.format, mark.position, settled);
            if (!mark.hasRecords && (mark.inherited == null || mark.inherited.records() == 0)) {
              files.checkReadable(
                  file, recordName, mark.format, chunk, settled, OpenGroups::joined);
            }
            long end = endOf(chunk, file);
            long check = file.check(end);
            if (!isStill()
                && !(mark.goesOnIn(file)
                    && chunk.equals(
                        files.read(file, recordName, mark.format, mark.position, settled))
                    && check == file.check(end))) {
              return;
            }
            SourceBatch batch =
                take(
                    chunk.more() ? chunk : end(file).check(chunk),
                    file,
                    grew && !(mark.isOneRecord(files) && chunk.rows().isEmpty()),
                    settled);
            long wall = context.clocks().wall();
            if (settled && !chunk.more()) {
              end(file).report(groups, batch, Math.min(lastLook, followed.writtenAfter()), wall);
            }
            cursor = chunk.more() ? cursor : end(file).habits(settled, wall);
            mark.saw(followed, file, end, check, !chunk.more());
            if (!chunk.rows().isEmpty() && !chunk.more()) {
              followed.tookRows(lastLook);
            }
            groups.store(batch);
            stored = commit(batch, stored);
            List<Group> closed = groups.closeSurplus();
            if (!closed.isEmpty()) {
              GroupRecorder.record(closed, groups, files, context);
              mark = FileMark.of(name, files, context);
              stored = mark.write();
            }
            more = chunk.more() && now() < deadline;
          } finally {
            turn.end();
          }
        }
        followed.readable();
      } catch (BadEvent e) {
        unreadable(file, e.getMessage(), stored);
      }
      followed.read(mark, settled, settle, now());
    }
  }

  private FileEnd end(OpenFile file) {
    return new FileEnd(files, file, followed.listed(), mark, cursor);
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

  private String commit(SourceBatch batch, String stored) throws IOException {
    String next = mark.write();
    if (!next.equals(stored) || batch.hasMarks() || !cursor.equals(FolderCursor.of(context))) {
      context.commitIfRoom(batch.mark(name, next).cursor(cursor).arrived(arrival));
    }
    return next;
  }

  private SourceBatch take(Chunk chunk, OpenFile file, boolean grew, boolean settled)
      throws IOException {
    SourceBatch batch = new SourceBatch();
    if (grew && !mark.grown) {
      mark.grown = true;
      cursor = cursor.with(Habit.APPENDS, context.clocks().wall());
    }
    boolean single =
        chunk.rows().size() + (chunk.unfinished() == null ? 0 : 1) == 1 && !chunk.more();
    old = mark.again || !(mark.grown || single || mark.replaced != null);
    if (old) {
      batch.mayBeOld();
      // A station may write its whole day again.
      arrival = arrival == Event.Arrival.APPEARED ? Event.Arrival.GIVEN : arrival;
    }
    if (mark.again
        && mark.fault == null
        && !mark.hasRecords
        && mark.inherited != null
        && mark.inherited.records() == 0) {
      mark.fault = new FileMark.Fault(ResultFiles.unreadable(file, name, "").id(), file.size());
    }
    LastRowRules.Sequel sequel =
        rules().sequel(chunk, file, grew, followed.hadRestedBefore(), settle);
    cursor = sequel.cursor();
    doubt = sequel.doubt();
    List<Row> rows = chunk.rows().subList(sequel.isRecorded() ? 1 : 0, chunk.rows().size());
    Row last = chunk.unfinished();
    // An array that is left open is not cut short, if its writer is known to go on.
    last = last != null && last.text().isEmpty() && mark.grown ? null : last;
    mark.hasRecords |= !chunk.rows().isEmpty();
    long writtenAt = chunk.more() || last != null ? 0 : followed.listed().modified() / 1_000;
    ResultFiles.Records records = files.recordsOrKeys(recordName, rows, chunk.next(), writtenAt);
    mark.position = records.next();
    List<SourceRecord> lastRecords = List.of();
    if (last == null) {
      mark.lastRow = null;
    } else {
      rules().keep(chunk, mark.nextId != null || !rows.isEmpty(), file);
      if (settled && mark.hasRowToTake()) {
        long rests = (now() - followed.steadySince()) / Math.max(1, settle);
        lastRecords = rules().take(last, followed.listed().modified(), rests);
      }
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

  private LastRowRules rules() {
    return new LastRowRules(files, name, mark, cursor, context.clocks().wall());
  }

  /** Adds the records of one row. */
  private void add(List<SourceRecord> records, Row row, SourceBatch batch) {
    if (records.isEmpty()) {
      return;
    }
    if (mark.renamedFrom != null && doubt.isEmpty()) {
      doubt = "Its file was read before, as " + mark.renamedFrom + ". It may be the same part.";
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
          released.size() == followed.listed().size()
              && released.modified() == followed.listed().modified();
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
              mark.lastRow != null && !mark.hasRowToTake() ? followed.steadySince() : now());
      group.made(followed.unreadSince(), followed.listed().modified() / 1_000);
      if (row.values() != null && context.clocks().wall() - followed.unreadSince() > settle) {
        files.mapping().timeOf(row.values()).ifPresent(time -> group.dated(time, settle));
      }
    } else {
      for (SourceRecord record : records) {
        SourceRecord taken = doubt.isEmpty() ? record : record.ambiguous(doubt);
        batch.add(new SourceBatch.Entry(taken, mark.origin, completes, before));
      }
    }
    doubt = "";
  }

  /**
   * Gives the file one case once it has been unreadable for {@code settle}, whether or not it has
   * rested.
   */
  private void unreadable(OpenFile file, String cause, String stored) throws IOException {
    SourceBatch batch = new SourceBatch();
    FileMark.Fault fault = mark.fault;
    boolean due = followed.unreadableFor(now()) >= settle || fault != null;
    if (due && fault == null) {
      SourceRecord whole = ResultFiles.unreadable(file, name, cause);
      batch.add(whole);
      fault = new FileMark.Fault(whole.id(), file.size());
      new Overwrite(context, name, mark, files, groups).judge(List.of(whole), true, true, batch);
    }
    mark.lastRow = null;
    mark.saw(followed, file, file.size(), file.check(file.size()), due);
    mark.fault = fault;
    mark.unreadableWith = files.settings();
    commit(batch, stored);
    if (mark.hasGrownSinceItsCase()) {
      throw new IOException(
          "it has grown since it was held as a case. "
              + cause
              + " If it is no result file, leave it out of the source's files");
    }
  }
}
