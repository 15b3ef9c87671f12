package linetally.agent.source.file;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The lines of a file, with the bytes at which each starts and ends. */
final class TextLines {
  static final int MAX_LINE = 128 * 1024;

  /** A line from one byte up to another, which is behind its line end if it has one. */
  record Line(long number, String text, long start, long end, boolean ended) {}

  private final OpenFile.Text text;
  private final Deque<Line> ahead = new ArrayDeque<>();
  private long number;

  /** The first character of the next line, if the search for a line feed has taken it. */
  private int first = -1;

  TextLines(OpenFile file, long offset, long number) {
    this.text = file.textFrom(offset);
    this.number = number;
  }

  /** Reads a line, but keeps only as much as shows that it is too long. */
  @Nullable Line next() throws IOException {
    if (!ahead.isEmpty()) {
      return ahead.removeFirst();
    }
    int c = first >= 0 ? first : text.read();
    long start = text.lastStart();
    StringBuilder line = new StringBuilder();
    for (; c >= 0 && c != '\n' && c != '\r'; c = text.read()) {
      if (line.length() <= MAX_LINE) {
        line.append((char) c);
      }
    }
    first = c == '\r' ? text.read() : -1;
    first = first == '\n' ? -1 : first;
    long end = first >= 0 ? text.lastStart() : text.position();
    return c < 0 && line.isEmpty() ? null : new Line(number++, line.toString(), start, end, c >= 0);
  }

  /** The next lines, which stay to be read. */
  List<Line> peek(int most) throws IOException {
    List<Line> lines = new ArrayList<>();
    for (Line line; lines.size() < most && (line = next()) != null; ) {
      lines.add(line);
    }
    putBack(lines);
    return lines;
  }

  void putBack(List<Line> lines) {
    Lists.reverse(lines).forEach(ahead::addFirst);
  }
}
