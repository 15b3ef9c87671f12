package linetally.agent.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.math.LongMath;
import java.io.IOException;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import linetally.agent.event.BadEvent;
import linetally.agent.source.record.DecimalMarks;
import linetally.agent.source.record.Fingerprint;
import linetally.agent.source.record.Format;
import linetally.agent.source.record.JsonRecords;
import linetally.agent.source.record.Layout;
import linetally.agent.source.record.ReadHints;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.support.Failures;
import linetally.agent.support.files.BadFile;

/** Makes records of a source's result files, a chunk at a time. */
public final class ResultFiles {
  static final String WRONG_ENCODING =
      "It has bytes that do not fit the source's encoding. Set encoding to what the station writes,"
          + " such as windows-1252 or UTF-16LE.";

  /** How many chunks may hold no readable record before the whole file is taken for unreadable. */
  private static final int MAX_UNREADABLE_CHUNKS = 20;

  /** The records of each of some rows, and the place behind them. */
  public record Records(List<List<SourceRecord>> byRow, Position next) {
    public List<SourceRecord> items() {
      return byRow.stream().flatMap(List::stream).toList();
    }
  }

  private final RecordMapping mapping;
  private final Charset encoding;

  public ResultFiles(RecordMapping mapping, Charset encoding) {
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

  public Format formatOf(String name) {
    return mapping.layout().formatOf(name);
  }

  public RecordMapping mapping() {
    return mapping;
  }

  /** Stands for the settings that decide whether a record can be read. */
  public String settings() {
    return Integer.toHexString((mapping.settings() + encoding).hashCode());
  }

  public OpenFile open(FileBytes bytes, long size) throws IOException {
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

  public boolean isGrouped() {
    return !mapping.layout().group().isEmpty();
  }

  public Chunk read(OpenFile file, String name, Format format, Position from, boolean settled)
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
   *
   * @param joined makes one row of those of each group
   */
  public void checkReadable(
      OpenFile file,
      String name,
      Format format,
      Chunk first,
      boolean settled,
      BiFunction<Layout, List<Row>, List<Row>> joined)
      throws IOException, BadEvent {
    long count = 0;
    String cause = "";
    Chunk chunk = first;
    for (int chunks = 1; ; chunks++) {
      List<Row> rows = chunk.allRows(settled);
      if (isGrouped()) {
        // A group at the end may not be whole yet.
        rows = chunk.more() || settled ? joined.apply(mapping.layout(), rows) : List.of();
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

  /**
   * What a followed file's rows stand for. Those of a group stand for its key, until it is closed.
   */
  public Records recordsOrKeys(String name, List<Row> rows, Position place, long writtenAt) {
    if (!isGrouped()) {
      return records(name, rows, place, writtenAt);
    }
    Function<Row, SourceRecord> key =
        row ->
            row.values() == null || !row.fault().isEmpty()
                ? SourceRecord.unreadable(identity(name, row), "", row.fault())
                : SourceRecord.of(mapping.layout().groupKey(row.values()), null, row.values());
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
  public Records records(String name, List<Row> rows, Position place, long writtenAt) {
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
  public String identity(String name, Row row) {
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

  /** The one case of a file that cannot be read. */
  public static SourceRecord unreadable(OpenFile file, String name, String cause)
      throws IOException {
    String start = new String(file.range(0, Math.min(file.size(), 32 * 1024)), UTF_8);
    return SourceRecord.unreadable(
        name + "\n" + Ascii.truncate(start, 1_024, ""), start, name + ": " + cause);
  }
}
