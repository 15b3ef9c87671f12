package linetally.agent.adapter.folder;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import linetally.agent.adapter.spi.FileImport;
import linetally.agent.event.BadEvent;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.file.Chunk;
import linetally.agent.source.file.FileBytes;
import linetally.agent.source.file.LastRow;
import linetally.agent.source.file.OpenFile;
import linetally.agent.source.file.Position;
import linetally.agent.source.file.ResultFiles;
import linetally.agent.source.file.Row;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.support.Memory;

/** A file that is read once and not followed, as for {@code preview} and {@code record}. */
record FinishedFile(ResultFiles files, String name, long size) {
  private static final int MAX_CAUSES = 20;

  private Chunk read(OpenFile file, Position from) throws IOException, BadEvent {
    FileMark mark = FileMark.fresh(files.formatOf(name), null);
    Chunk chunk =
        new FileEnd(files, file, new Folder.File(name, size, 0, 0, 0), mark, FolderCursor.NONE)
            .checkLastRow(files.read(file, name, mark.format, from, true));
    Row last = chunk.unfinished();

    boolean hasRowAbove = from.offset() > 0 || !chunk.rows().isEmpty();
    if (last != null
        && last.values() != null
        && LastRow.of(chunk, hasRowAbove, file, mark.format, files.mapping()).showsCut()) {
      String why =
          "It has no line end, and its last cell looks cut off. If it is whole, add a line end.";
      chunk = chunk.endingIn(last.spoiled(why), chunk.ending());
    }
    if (from.equals(Position.START)) {
      files.checkReadable(file, name, mark.format, chunk, true, OpenGroups::joined);
    }
    return chunk;
  }

  /** Its first records, as a source that has read nothing would take them. */
  SourceBatch sample(FileBytes bytes) throws IOException {
    SourceBatch batch = new SourceBatch().mayBeOld();
    long origin = ThreadLocalRandom.current().nextLong();
    try (OpenFile file = files.open(bytes, size)) {
      try {
        Chunk chunk = read(file, Position.START);
        List<Row> rows = chunk.allRows(true);
        if (files.isGrouped()) {
          List<Group> groups = OpenGroups.of(files.mapping().layout(), rows);
          // The last of them may go on behind the chunk.
          groups =
              chunk.more() && groups.size() > 1 ? groups.subList(0, groups.size() - 1) : groups;
          Streams.forEachPair(
              groups.stream(),
              files
                  .records(name, Lists.transform(groups, Group::joined), chunk.next(), 0)
                  .byRow()
                  .stream(),
              (group, own) ->
                  own.forEach(record -> batch.add(GroupRecorder.withDoubt(record, group), origin)));
        } else {
          batch.addAll(files.records(name, rows, chunk.next(), 0).items(), origin);
        }
        if (chunk.more()) {
          batch.stoppedEarly();
        }
      } catch (BadEvent e) {
        batch.add(ResultFiles.unreadable(file, name, e.getMessage()));
      }
    }
    return batch;
  }

  FileImport.Result record(FileBytes bytes, SourceContext context, Consumer<String> progress)
      throws IOException {
    long origin = ThreadLocalRandom.current().nextLong();
    SourceContext.Counts counts = SourceContext.Counts.NONE;
    List<String> causes = new ArrayList<>();
    OpenGroups groups = new OpenGroups(files.mapping().layout());
    try (OpenFile file = files.open(bytes, size)) {
      for (Position from = Position.START; ; ) {
        Memory.Turn turn = Memory.PROCESS.beginOnShare(Chunk.heapFrom(from, file));
        try {
          Chunk chunk = read(file, from);
          List<Row> rows = chunk.allRows(true);
          ResultFiles.Records records = files.recordsOrKeys(name, rows, chunk.next(), 0);
          SourceBatch batch = new SourceBatch().mayBeOld();
          if (files.isGrouped()) {
            rows.forEach(
                row -> groups.add(row, "", Group.Origin.given(name, origin, records.next()), 0));
            List<Group> closed = chunk.more() ? groups.closeSurplus() : groups.close(all -> true);
            batch = closed.isEmpty() ? batch : GroupRecorder.batch(closed, files, context);
          } else {
            batch.addAll(records.items(), origin);
          }
          batch.items().stream()
              .filter(SourceRecord::isUnreadable)
              .limit(MAX_CAUSES - causes.size())
              .forEach(record -> causes.add(record.detail()));
          counts = counts.plus(context.commitIfRoom(batch.givenByHand()));
          if (!chunk.more()) {
            return new FileImport.Result(counts, causes);
          }
          from = records.next();
        } catch (BadEvent e) {
          SourceRecord whole = ResultFiles.unreadable(file, name, e.getMessage());
          causes.add(whole.detail());
          counts = counts.plus(context.commitIfRoom(new SourceBatch().givenByHand().add(whole)));
          return new FileImport.Result(counts, causes);
        } finally {
          turn.end();
        }
        progress.accept("Read %d%% of the file".formatted(100 * from.offset() / file.size()));
      }
    }
  }
}
