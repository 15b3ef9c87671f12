package linetally.agent.adapter.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.math.LongMath;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import linetally.agent.event.BadEvent;
import linetally.agent.intake.SourceBatch;
import linetally.agent.intake.SourceContext;
import linetally.agent.intake.record.DecimalMarks;
import linetally.agent.intake.record.Fingerprint;
import linetally.agent.intake.record.JsonRecords;
import linetally.agent.intake.record.ReadHints;
import linetally.agent.intake.record.RecordMapping;
import linetally.agent.intake.record.SourceRecord;
import linetally.agent.spi.WholeFiles;
import linetally.agent.support.Memory;

/** Makes records of a source's result files, a chunk at a time. */
public final class ResultFiles implements WholeFiles {
  static final String WRONG_ENCODING =
      "It has bytes that do not fit the source's encoding. Set encoding to what the station writes,"
          + " such as windows-1252 or UTF-16LE.";
  private static final int MAX_CAUSES = 20;

  /** How many chunks may hold no readable record before the whole file is taken for unreadable. */
  private static final int MAX_UNREADABLE_CHUNKS = 20;

  /** Some rows as records, and the place behind them. */
  record Records(List<SourceRecord> items, Position next) {}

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

  static boolean isJson(String name) {
    return Stream.of(".json", ".jsonl", ".ndjson").anyMatch(Ascii.toLowerCase(name)::endsWith);
  }

  RecordMapping mapping() {
    return mapping;
  }

  /** Stands for the settings that decide whether a record can be read. */
  String settings() {
    return Integer.toHexString((mapping.settings() + encoding).hashCode());
  }

  OpenFile open(Folder.Bytes bytes, long size) throws IOException {
    return new OpenFile(bytes, size, encoding);
  }

  Chunk read(OpenFile file, String name, boolean json, Position from, boolean settled)
      throws IOException, BadEvent {
    return json ? JsonFile.read(file, name, from) : CsvRecords.read(mapping, file, from, settled);
  }

  /**
   * Refuses a file of which no record can be read. A wrong setting would otherwise make a case of
   * every row.
   */
  void checkReadable(OpenFile file, String name, boolean json, Chunk first, boolean settled)
      throws IOException, BadEvent {
    long count = 0;
    String cause = "";
    Chunk chunk = first;
    for (int chunks = 1; ; chunks++) {
      List<Row> rows = withUnfinished(chunk, settled);
      DecimalMarks marks = learn(chunk.next().marks(), rows);
      for (Row row : rows) {
        SourceRecord record = item(name, row, new ReadHints(Map.of(), true, marks, 0, 0));
        if (!record.isUnreadable()) {
          return;
        }
        cause = count++ == 0 ? record.detail() : cause;
      }
      if (!chunk.more() || chunks == MAX_UNREADABLE_CHUNKS) {
        break;
      }
      chunk = read(file, name, json, chunk.next(), settled);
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

  private DecimalMarks learn(DecimalMarks known, List<Row> rows) {
    DecimalMarks marks = known;
    for (Row row : rows) {
      marks = row.values() == null ? marks : mapping.learn(marks, row.values());
    }
    return marks;
  }

  /**
   * Makes records of rows that follow each other.
   *
   * @param writtenAt when the last of them was written, or 0
   */
  Records records(String name, List<Row> rows, Position place, long writtenAt) {
    DecimalMarks marks = learn(place.marks(), rows);
    long time = place.time();
    List<SourceRecord> items = new ArrayList<>();
    for (Row row : rows) {
      SourceRecord record =
          item(
              name,
              row,
              new ReadHints(
                  Map.of(), true, marks, time, items.size() == rows.size() - 1 ? writtenAt : 0));
      items.add(record);
      time =
          record.time() == null
              ? time
              : LongMath.saturatedMultiply(record.time().getEpochSecond(), 1_000);
    }
    return new Records(items, place.knowing(marks, time));
  }

  private SourceRecord item(String name, Row row, ReadHints hints) {
    String fault = row.fault();
    if (row.values() != null) {
      try {
        return mapping.read(row.values(), hints);
      } catch (BadEvent e) {
        fault = e.getMessage();
      }
    }
    SourceRecord record =
        SourceRecord.unreadable(
            row.identity(), row.text(), name + ", line " + row.line() + ": " + fault);
    return record.with(new Fingerprint(record.id(), null, null));
  }

  /** The one case of a file that cannot be read. */
  static SourceRecord unreadable(OpenFile file, String name, String cause) throws IOException {
    String start = new String(file.range(0, Math.min(file.size(), 32 * 1024)), UTF_8);
    return SourceRecord.unreadable(
        name + "\n" + Ascii.truncate(start, 1_024, ""), start, name + ": " + cause);
  }

  @Override
  public Result recordWhole(
      Path path, String name, SourceContext context, Consumer<String> progress) throws IOException {
    long origin = ThreadLocalRandom.current().nextLong();
    SourceContext.Counts counts = SourceContext.Counts.NONE;
    List<String> causes = new ArrayList<>();
    try (OpenFile file = open(DiskFolder.bytesOf(path), Files.size(path))) {
      try {
        for (Position from = Position.START; ; ) {
          Memory.Turn turn = Memory.PROCESS.beginOnShare(Chunk.heapFrom(from, file));
          try {
            Chunk chunk = read(file, name, isJson(name), from, true);
            if (from.equals(Position.START)) {
              checkReadable(file, name, isJson(name), chunk, true);
            }
            Records records = records(name, withUnfinished(chunk, true), chunk.next(), 0);
            SourceBatch batch = new SourceBatch().mayBeOld();
            records.items().forEach(record -> batch.add(record, origin));
            records.items().stream()
                .filter(SourceRecord::isUnreadable)
                .limit(MAX_CAUSES - causes.size())
                .forEach(record -> causes.add(record.detail()));
            counts = counts.plus(commit(batch, context));
            if (!chunk.more()) {
              return new Result(counts, causes);
            }
            from = records.next();
          } finally {
            turn.end();
          }
          progress.accept("Read %d%% of the file".formatted(100 * from.offset() / file.size()));
        }
      } catch (BadEvent e) {
        SourceRecord whole = unreadable(file, name, e.getMessage());
        return new Result(commit(new SourceBatch().add(whole), context), List.of(whole.detail()));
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
