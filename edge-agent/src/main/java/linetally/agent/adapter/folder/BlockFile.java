package linetally.agent.adapter.folder;

import java.io.IOException;
import linetally.agent.source.record.Format;
import linetally.agent.source.record.RecordEnds;
import linetally.agent.source.record.RecordMapping;

/** Reads a file that has many records of many lines, by the source's starts-with and ends-with. */
final class BlockFile {
  private static final String NO_START = "It has no first line that fits the source's starts-with.";
  private static final String NO_END = "It has no last line that fits the source's ends-with.";

  private final RecordMapping mapping;
  private final RecordEnds ends;
  private final Format format;

  /** The lines since the last record, from the first that is not empty. */
  private final StringBuilder text = new StringBuilder();

  private long firstLine;
  private boolean started;

  private BlockFile(RecordMapping mapping, Format format) {
    this.mapping = mapping;
    this.ends = mapping.layout().ends();
    this.format = format;
  }

  static Chunk read(RecordMapping mapping, OpenFile file, String name, Format format, Position from)
      throws IOException {
    return new BlockFile(mapping, format)
        .read(
            new CsvLines(file, from.offset(), from.line()),
            new ChunkBuilder(mapping, name, from),
            from);
  }

  private Chunk read(CsvLines lines, ChunkBuilder chunk, Position from) throws IOException {
    while (!chunk.isFull()) {
      CsvLines.Line line = lines.next();
      if (line == null) {
        break;
      }
      // Half a line may still become another.
      if (line.ended() && ends.starts(line.text())) {
        Position before = from.at(line.start(), line.number(), 0);
        if (started) {
          chunk.add(row(ends.last() == null ? "" : NO_END), before);
        } else {
          // What stands before a first line is a title.
          text.setLength(0);
          chunk.pass(before);
        }
        started = true;
      }
      append(line);
      if (ends.ends(line.text())) {
        Row row = row(started || ends.first() == null ? "" : NO_START);
        if (!line.ended()) {
          return chunk.atEnd(row, Chunk.Ending.IN_A_LINE);
        }
        chunk.add(row, from.at(line.end(), line.number() + 1, 0));
      }
    }
    if (chunk.isFull()) {
      return chunk.full();
    }
    if (text.isEmpty() || (!started && ends.first() != null && from.offset() + chunk.size() > 0)) {
      return chunk.atEnd(null);
    }
    String fault = !started && ends.first() != null ? NO_START : ends.last() != null ? NO_END : "";
    return chunk.atEnd(row(fault), fault.isEmpty() ? Chunk.Ending.WITH_A_LINE : Chunk.Ending.CUT);
  }

  private void append(CsvLines.Line line) {
    if (text.isEmpty()) {
      firstLine = line.number();
    }
    if (text.length() <= TextFile.MAX_BYTES && !(text.isEmpty() && line.text().isBlank())) {
      text.append(
              line.text().length() > CsvLines.MAX_LINE
                  ? " ".repeat(TextFile.MAX_BYTES)
                  : line.text())
          .append('\n');
    }
  }

  private Row row(String fault) {
    Row row =
        text.length() > TextFile.MAX_BYTES
            ? Row.unreadable(
                firstLine,
                text.toString().strip(),
                "It is larger than the limit of 2 MiB, or has a line of more than 128 KiB.")
            : fault.isEmpty()
                ? TextFile.row(mapping, format, firstLine, text.toString())
                : Row.unreadable(firstLine, text.toString(), fault);
    text.setLength(0);
    started = false;
    return row;
  }
}
