package linetally.agent.source.file;

import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import linetally.agent.event.BadEvent;
import linetally.agent.source.record.Format;
import linetally.agent.source.record.JsonRecords;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.source.record.XmlRecord;

/** Reads a file whose every line is a record, and one that is a single record. */
final class TextFile {
  static final int MAX_BYTES = 2 * 1024 * 1024;

  private TextFile() {}

  static Chunk lines(RecordMapping mapping, OpenFile file, String name, Position from)
      throws IOException {
    TextLines lines = new TextLines(file, from.offset(), from.line());
    ChunkBuilder chunk = new ChunkBuilder(mapping, name, from);
    while (!chunk.isFull()) {
      TextLines.Line line = lines.next();
      Row row =
          line == null || JsonRecords.withoutPadding(line.text()).isEmpty()
              ? null
              : line.text().length() > TextLines.MAX_LINE
                  ? Row.unreadable(
                      line.number(), line.text(), "It is longer than the limit of 128 KiB.")
                  : row(mapping, Format.TEXT, line.number(), line.text());
      if (line == null || !line.ended()) {
        return chunk.atEnd(row);
      }
      Position behind = from.at(line.end(), line.number() + 1, 0);
      if (row == null) {
        chunk.pass(behind);
      } else {
        chunk.add(row, behind);
      }
    }
    return chunk.full();
  }

  /** Only XML shows that it is whole. The other formats wait until the writer has rested. */
  static Chunk whole(
      RecordMapping mapping,
      OpenFile file,
      Charset charset,
      String name,
      Format format,
      Position from)
      throws IOException, BadEvent {
    if (file.size() > MAX_BYTES) {
      throw BadEvent.malformed(
          "It is larger than the limit of 2 MiB for a file that is one record. If it has many, set "
              + (format == Format.XML ? "element." : "starts-with and ends-with."));
    }
    String text = file.text(charset);
    if (JsonRecords.withoutPadding(text).isEmpty()) {
      return Chunk.empty(from);
    }
    Row read = row(mapping, format, 1, text);
    // Equal files of two parts each need a case.
    Row row =
        Row.of(1, text, name + "\n" + text, read.values(), read.fault()).shapedBy(mapping, name);
    if (format == Format.XML && row.values() != null) {
      return new Chunk(
          List.of(row),
          from.at(file.size(), text.lines().count(), 0),
          null,
          Chunk.Ending.WITH_A_LINE,
          false);
    }
    Chunk.Ending ending =
        format == Format.XML && XmlRecord.isUnfinished(text)
            ? Chunk.Ending.CUT
            : Chunk.Ending.WITH_A_LINE;
    return new Chunk(List.of(), from, row, ending, false);
  }

  static Row row(RecordMapping mapping, Format format, long line, String text) {
    try {
      ResultFiles.checkEncoding(text);
      return Row.of(line, text, text, format.record(text, mapping.layout()), "");
    } catch (BadEvent e) {
      return Row.unreadable(line, text, e.getMessage());
    }
  }
}
