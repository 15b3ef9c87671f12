package linetally.agent.adapter.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.collect.Streams;
import com.google.common.math.LongMath;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import linetally.agent.adapter.spi.FileImport;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Event;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.record.DecimalMarks;
import linetally.agent.source.record.Fingerprint;
import linetally.agent.source.record.Format;
import linetally.agent.source.record.JsonRecords;
import linetally.agent.source.record.ReadHints;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.support.Failures;
import linetally.agent.support.Memory;
import linetally.agent.support.files.BadFile;

/** Makes records of a source's result files, a chunk at a time. */
final class ResultFiles {
  static final String WRONG_ENCODING =
      "It has bytes that do not fit the source's encoding. Set encoding to what the station writes,"
          + " such as windows-1252 or UTF-16LE.";
  private static final int MAX_CAUSES = 20;

  /** How many chunks may hold no readable record before the whole file is taken for unreadable. */
  private static final int MAX_UNREADABLE_CHUNKS = 20;

  /** The records of each of some rows, and the place behind them. */
  record Records(List<List<SourceRecord>> byRow, Position next) {
    List<SourceRecord> items() {
      return byRow.stream().flatMap(List::stream).toList();
    }
  }

  private final RecordMapping mapping;
  private final Charset encoding;

  ResultFiles(RecordMapping mapping, Charset encoding) {
    this.mapping = mapping;
    this.encoding = encoding;
  }

  /** Refuses what the decoder puts for bytes that do not fit. */
  static void checkEncoding(String text) throws BadEvent {
    if (text.indexOf('\uFFFD') >= 0) {
      throw BadEvent.malformed(WRONG_ENCODING);
    }
  }

  static void checkText(String text) throws BadEvent {
    checkEncoding(text);
    JsonRecords.checkNoNul(text);
  }

  /** The mark of a file that has not been read yet. */
  FileMark fresh(String name) {
    return FileMark.fresh(
        requireNonNullElse(
            mapping.layout().format(),
            mapping.layout().ends().element().isEmpty() ? Format.ofFile(name) : Format.XML),
        null);
  }

  /** The file's mark, or a fresh one. */
  FileMark markOf(String name, SourceContext context) {
    return context
        .mark(name)
        .map(stored -> FileMark.read(name, stored))
        .orElseGet(() -> fresh(name));
  }

  RecordMapping mapping() {
    return mapping;
  }

  /** Stands for the settings that decide whether a record can be read. */
  String settings() {
    return Integer.toHexString((mapping.settings() + encoding).hashCode());
  }

  OpenFile open(Folder.Bytes bytes, long size) throws IOException {
    OpenFile file = new OpenFile(bytes, size, encoding);
    try {
      if (!WorkbookText.isOne(file)) {
        return file;
      }
      OpenFile sheet = WorkbookText.of(file, size, mapping);
      sheet.isWorkbook = true;
      file.close();
      return sheet;
    } catch (BadFile e) {
      file.fault = String.valueOf(e.getMessage());
      return file;
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  boolean isGrouped() {
    return !mapping.layout().group().isEmpty();
  }

  /** Whether all of a file is one record, as far as is known. */
  boolean isOneRecord(FileMark mark) {
    return mark.format.isOneRecord() && !mapping.layout().ends().areGiven() && !mark.grown;
  }

  Chunk read(OpenFile file, String name, Format format, Position from, boolean settled)
      throws IOException, BadEvent {
    if (!file.fault.isEmpty()) {
      throw BadEvent.malformed(file.fault);
    }
    try {
      Chunk chunk =
          switch (format) {
            case CSV -> CsvRecords.read(mapping, file, name, from, settled);
            case JSON -> JsonFile.read(mapping, file, name, from);
            case TEXT -> TextFile.lines(mapping, file, name, from);
            case XML -> XmlFile.read(mapping, file, name, from);
            case KEY_VALUE, LINES ->
                mapping.layout().ends().areGiven()
                    ? BlockFile.read(mapping, file, name, format, from)
                    : TextFile.whole(mapping, file, file.charset(), name, format, from);
          };
      return ZeroBytes.check(chunk, file, from);
    } catch (RuntimeException | StackOverflowError e) {
      // It would fail at each poll, and hold up the files behind it.
      throw BadEvent.malformed(
          "Reading it has failed (%s). Check the source's settings against it."
              .formatted(Failures.describe(e)));
    }
  }

  /**
   * Refuses a file of which no record can be read. A wrong setting would otherwise make a case of
   * every row.
   */
  void checkReadable(OpenFile file, String name, Format format, Chunk first, boolean settled)
      throws IOException, BadEvent {
    long count = 0;
    String cause = "";
    Chunk chunk = first;
    for (int chunks = 1; ; chunks++) {
      List<Row> rows = withUnfinished(chunk, settled);
      if (isGrouped()) {
        // A group at the end may not be whole yet.
        rows =
            chunk.more() || settled
                ? groupsOf(name, rows).stream().map(Group::joined).toList()
                : List.of();
      }
      DecimalMarks marks = learn(name, chunk.next().marks(), rows);
      for (Row row : rows) {
        List<SourceRecord> records = items(row, new ReadHints(Map.of(), name, marks, 0, 0));
        if (!records.stream().allMatch(SourceRecord::isUnreadable)) {
          return;
        }
        cause = count++ == 0 ? records.get(0).detail() : cause;
      }
      if (!chunk.more() || chunks == MAX_UNREADABLE_CHUNKS) {
        break;
      }
      chunk = read(file, name, format, chunk.next(), settled);
    }
    if (count > 1) {
      throw BadEvent.malformed(
          "None of the file's %s%d records can be read. %s"
              .formatted(chunk.more() ? "first " : "", count, cause));
    }
  }

  private static List<Row> withUnfinished(Chunk chunk, boolean settled) {
    return Stream.concat(
            chunk.rows().stream(), Stream.ofNullable(settled ? chunk.unfinished() : null))
        .toList();
  }

  private List<Group> groupsOf(String name, List<Row> rows) {
    OpenGroups groups = new OpenGroups(mapping.layout());
    rows.forEach(row -> groups.add(row, "", given(name, 0, Position.START), 0));
    return groups.close(all -> true);
  }

  /** For a file that is not followed. */
  private static Group.Origin given(String name, long origin, Position place) {
    return new Group.Origin(
        name,
        name,
        origin,
        place,
        false,
        true,
        false,
        Event.Arrival.GIVEN,
        SourceBatch.Before.NO,
        null);
  }

  /**
   * What a followed file's rows stand for. Those of a group stand for its key, until it is closed.
   */
  Records recordsOrKeys(String name, List<Row> rows, Position place, long writtenAt) {
    if (!isGrouped()) {
      return records(name, rows, place, writtenAt);
    }
    Function<Row, SourceRecord> key =
        row ->
            row.values() == null || !row.fault().isEmpty()
                ? SourceRecord.unreadable(identity(name, row), "", row.fault())
                : SourceRecord.of(
                    OpenGroups.keyOf(mapping.layout(), row.values()), null, row.values());
    return new Records(rows.stream().map(key).map(List::of).toList(), place);
  }

  private DecimalMarks learn(String name, DecimalMarks known, List<Row> rows) {
    DecimalMarks marks = known;
    for (Row row : rows) {
      marks = mapping.learn(marks, row.shape(mapping, name));
    }
    return marks;
  }

  /**
   * Makes records of rows that follow each other.
   *
   * @param writtenAt when the last of them was written, or 0
   */
  Records records(String name, List<Row> rows, Position place, long writtenAt) {
    DecimalMarks marks = learn(name, place.marks(), rows);
    long time = place.time();
    List<List<SourceRecord>> byRow = new ArrayList<>();
    for (Row row : rows) {
      List<SourceRecord> records =
          items(
              row,
              new ReadHints(
                  Map.of(), name, marks, time, byRow.size() == rows.size() - 1 ? writtenAt : 0));
      byRow.add(records);
      Instant last = records.get(records.size() - 1).time();
      time = last == null ? time : LongMath.saturatedMultiply(last.getEpochSecond(), 1_000);
    }
    return new Records(byRow, place.knowing(marks, time));
  }

  /** Equal rows of two files are two records if the name is part of what they say. */
  String identity(String name, Row row) {
    return (mapping.usesFile() ? name + "\n" : "") + row.identity();
  }

  private List<SourceRecord> items(Row row, ReadHints hints) {
    Function<String, SourceRecord> unreadable =
        fault -> {
          SourceRecord record =
              SourceRecord.unreadable(
                  identity(hints.file(), row),
                  row.text(),
                  hints.file() + ", line " + row.line() + ": " + fault);
          return record.with(new Fingerprint(record.id(), null, null, 0));
        };
    return row.values() == null
        ? List.of(unreadable.apply(row.fault()))
        : mapping.read(row.values(), row.shape(mapping, hints.file()), hints, unreadable);
  }

  /** For a file that is not followed, and so is taken to be finished. */
  private Chunk readOnce(OpenFile file, long size, String name, Position from)
      throws IOException, BadEvent {
    FileMark mark = fresh(name);
    Chunk chunk =
        new FileEnd(this, file, new Folder.File(name, size, 0, 0, 0), mark, FolderCursor.NONE)
            .checkLastRow(read(file, name, mark.format, from, true));
    Row last = chunk.unfinished();
    if (last == null || last.values() == null) {
      return chunk;
    }
    mark.position = chunk.next();
    boolean hasRowAbove = from.offset() > 0 || !chunk.rows().isEmpty();
    FileMark.LastRow end =
        new LastRowRules(mapping, name, mark, FolderCursor.NONE, 0)
            .describe(last, chunk.ending(), hasRowAbove, file);
    String why =
        "It has no line end, and its last cell looks cut off. If it is whole, add a line end.";
    return end.looksCut() || (end.shorter() && end.endsInId())
        ? new Chunk(chunk.rows(), chunk.next(), last.spoiled(why), chunk.ending(), false)
        : chunk;
  }

  /** The first records of a file, as a source that has read nothing would take them. */
  SourceBatch sample(Folder.Bytes bytes, long size, String name) throws IOException {
    SourceBatch batch = new SourceBatch().mayBeOld();
    Format format = fresh(name).format;
    long origin = ThreadLocalRandom.current().nextLong();
    try (OpenFile file = open(bytes, size)) {
      try {
        Chunk chunk = readOnce(file, size, name, Position.START);
        checkReadable(file, name, format, chunk, true);
        List<Row> rows = withUnfinished(chunk, true);
        if (isGrouped()) {
          List<Group> groups = groupsOf(name, rows);
          // The last of them may go on behind the chunk.
          groups =
              chunk.more() && groups.size() > 1 ? groups.subList(0, groups.size() - 1) : groups;
          Records records =
              records(name, groups.stream().map(Group::joined).toList(), chunk.next(), 0);
          Streams.forEachPair(
              groups.stream(),
              records.byRow().stream(),
              (group, own) ->
                  own.forEach(record -> batch.add(GroupRecorder.withDoubt(record, group), origin)));
        } else {
          records(name, rows, chunk.next(), 0).items().forEach(record -> batch.add(record, origin));
        }
        if (chunk.more()) {
          batch.stoppedEarly();
        }
      } catch (BadEvent e) {
        batch.add(unreadable(file, name, e.getMessage()));
      }
    }
    return batch;
  }

  /** The one case of a file that cannot be read. */
  static SourceRecord unreadable(OpenFile file, String name, String cause) throws IOException {
    String start = new String(file.range(0, Math.min(file.size(), 32 * 1024)), UTF_8);
    return SourceRecord.unreadable(
        name + "\n" + Ascii.truncate(start, 1_024, ""), start, name + ": " + cause);
  }

  /** Records a file that a person gives. */
  FileImport.Result recordWhole(
      Path path, String name, SourceContext context, Consumer<String> progress) throws IOException {
    long origin = ThreadLocalRandom.current().nextLong();
    SourceContext.Counts counts = SourceContext.Counts.NONE;
    List<String> causes = new ArrayList<>();
    OpenGroups groups = new OpenGroups(mapping.layout());
    Format format = fresh(name).format;
    try (OpenFile file = open(DiskFolder.bytesOf(path), Files.size(path))) {
      try {
        for (Position from = Position.START; ; ) {
          Memory.Turn turn = Memory.PROCESS.beginOnShare(Chunk.heapFrom(from, file));
          try {
            Chunk chunk = readOnce(file, Files.size(path), name, from);
            if (from.equals(Position.START)) {
              checkReadable(file, name, format, chunk, true);
            }
            List<Row> rows = withUnfinished(chunk, true);
            Records records = recordsOrKeys(name, rows, chunk.next(), 0);
            SourceBatch batch = new SourceBatch().mayBeOld();
            if (isGrouped()) {
              rows.forEach(row -> groups.add(row, "", given(name, origin, records.next()), 0));
              List<Group> closed = chunk.more() ? groups.closeSurplus() : groups.close(all -> true);
              batch = closed.isEmpty() ? batch : GroupRecorder.batch(closed, this, context);
            } else {
              for (SourceRecord record : records.items()) {
                batch.add(record, origin);
              }
            }
            batch.items().stream()
                .filter(SourceRecord::isUnreadable)
                .limit(MAX_CAUSES - causes.size())
                .forEach(record -> causes.add(record.detail()));
            counts = counts.plus(commit(batch, context));
            if (!chunk.more()) {
              return new FileImport.Result(counts, causes);
            }
            from = records.next();
          } finally {
            turn.end();
          }
          progress.accept("Read %d%% of the file".formatted(100 * from.offset() / file.size()));
        }
      } catch (BadEvent e) {
        SourceRecord whole = unreadable(file, name, e.getMessage());
        return new FileImport.Result(
            commit(new SourceBatch().add(whole), context), List.of(whole.detail()));
      }
    }
  }

  static SourceContext.Counts commit(SourceBatch batch, SourceContext context) throws IOException {
    if (!context.hasRoom()) {
      throw new IOException("the agent's disk is down to its reserve");
    }
    return context.commit(batch);
  }
}
