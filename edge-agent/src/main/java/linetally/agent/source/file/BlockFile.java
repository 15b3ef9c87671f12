package linetally.agent.source.file;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import linetally.agent.source.record.Format;
import linetally.agent.source.record.RecordEnds;
import linetally.agent.source.record.RecordMapping;
import org.jspecify.annotations.Nullable;

/** Reads a file that has many records of many lines, by the source's starts-with and ends-with. */
final class BlockFile {
  private static final String NO_START = "It has no first line that fits the source's starts-with.";
  private static final String NO_END = "It has no last line that fits the source's ends-with.";

  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');

  private final RecordMapping mapping;
  private final RecordEnds ends;
  private final Format format;

  /** The lines since the last record, from the first that is not empty. */
  private final StringBuilder text = new StringBuilder();

  private long firstLine;
  private boolean started;

  /** The lines between the last record and this one, and the place behind those. */
  private @Nullable Row title;

  private Position behindTitle = Position.START;

  private BlockFile(RecordMapping mapping, Format format) {
    this.mapping = mapping;
    this.ends = mapping.layout().ends();
    this.format = format;
  }

  static Chunk read(RecordMapping mapping, OpenFile file, String name, Format format, Position from)
      throws IOException {
    return new BlockFile(mapping, format)
        .read(
            new TextLines(file, from.offset(), from.line()),
            new ChunkBuilder(mapping, name, from),
            from);
  }

  private Chunk read(TextLines lines, ChunkBuilder chunk, Position from) throws IOException {
    while (!chunk.isFull()) {
      TextLines.Line line = lines.next();
      if (line == null) {
        break;
      }
      // Half a line may still become another.
      if (line.ended() && ends.starts(line.text())) {
        Position before = from.at(line.start(), line.number(), 0);
        if (started) {
          add(chunk, row(ends.last() == null ? "" : NO_END), before);
        } else {
          title = text.isEmpty() ? null : row(NO_START);
          behindTitle = before;
        }
        started = true;
      }
      append(line);
      if (ends.ends(line.text())) {
        Row row = row(started || ends.first() == null ? "" : NO_START);
        if (!line.ended()) {
          return chunk.atEnd(row, Chunk.Ending.IN_A_LINE);
        }
        add(chunk, row, from.at(line.end(), line.number() + 1, 0));
      }
    }
    if (chunk.isFull()) {
      return chunk.full();
    }
    boolean mayBeATitle =
        !started
            && ends.first() != null
            && text.toString().lines().filter(line -> !isBare(line)).count() <= 2
            && !resembles(text.toString(), "");
    if (isBare(text) || mayBeATitle) {
      return chunk.atEnd(null);
    }
    String fault = !started && ends.first() != null ? NO_START : ends.last() != null ? NO_END : "";
    return chunk.atEnd(row(fault), fault.isEmpty() ? Chunk.Ending.WITH_A_LINE : Chunk.Ending.CUT);
  }

  /** Takes a record, after the lines before it: a title, unless they are like a record's. */
  private void add(ChunkBuilder chunk, Row row, Position behind) {
    if (title != null && resembles(title.text(), row.text())) {
      chunk.add(title, behindTitle);
    }
    title = null;
    chunk.add(row, behind);
  }

  private boolean resembles(String lines, String record) {
    Set<String> words = record.lines().map(BlockFile::firstWord).collect(Collectors.toSet());
    return lines
        .lines()
        .anyMatch(
            line ->
                ends.nearlyMatches(line)
                    || (!firstWord(line).isEmpty() && words.contains(firstWord(line))));
  }

  private static String firstWord(String line) {
    return line.replaceFirst("^\\P{L}*+(\\p{L}*+).*", "$1");
  }

  private static boolean isBare(CharSequence text) {
    return text.chars().noneMatch(Character::isLetterOrDigit);
  }

  /**
   * Whether a line ends in a first line like its own, as a writer leaves it that has started again.
   */
  private boolean hasTwoStarts() {
    List<String> lines = text.toString().lines().toList();
    String first = DIGIT.replaceFrom(lines.get(0), '9');
    return started
        && first.length() > 3
        && lines.stream()
            .anyMatch(
                line ->
                    line.length() > first.length() && DIGIT.replaceFrom(line, '9').endsWith(first));
  }

  private void append(TextLines.Line line) {
    if (text.isEmpty()) {
      firstLine = line.number();
    }
    if (text.length() <= TextFile.MAX_BYTES && !(text.isEmpty() && line.text().isBlank())) {
      text.append(
              line.text().length() > TextLines.MAX_LINE
                  ? " ".repeat(TextFile.MAX_BYTES)
                  : line.text())
          .append('\n');
    }
  }

  private Row row(String given) {
    String fault =
        hasTwoStarts() ? "One of its lines is cut off, and another record starts in it." : given;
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
