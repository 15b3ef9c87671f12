package linetally.agent.source.file;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Finds where a file has NUL bytes in place of its text, as a PC leaves it that has lost power. A
 * PLC pads with NULs too, but only behind a text, and then behind each line.
 */
public final class ZeroBytes {
  private static final int BLOCK = 512;

  /** No string of a PLC is this long. */
  private static final int IN_A_LINE = 256;

  private static final int AT_A_START = 4;

  private static final Pattern PADDED = Pattern.compile("\n\0++[^\n]++\n\0");

  private ZeroBytes() {}

  public static String lost(long zeros) {
    return "The file has %d NUL (zero) bytes here, where text may be lost, as after a loss of power. Find out what is missing."
        .formatted(zeros);
  }

  public static boolean padsItsLines(OpenFile file) throws IOException {
    return PADDED.matcher(new String(file.range(0, 8 * 1024), file.charset())).find();
  }

  /**
   * Holds the rows that have such bytes in them, and adds a row for those that are between rows.
   */
  static Chunk check(Chunk chunk, OpenFile file, Position from) throws IOException {
    long to = chunk.unfinished() == null ? chunk.next().offset() : file.size();
    if (!file.hasZeros(from.offset(), to, AT_A_START)) {
      return chunk;
    }
    int atAStart = padsItsLines(file) ? Integer.MAX_VALUE : AT_A_START;
    List<Row> rows = new ArrayList<>(chunk.rows());
    Row last = chunk.unfinished();
    OpenFile.Text text = file.textFrom(from.offset());
    long line = from.line();
    int before = '\n';
    int zeros = 0;
    for (int c; (c = text.read()) >= 0 && text.lastStart() < to; ) {
      if (c == 0) {
        zeros++;
        continue;
      }
      boolean atStart = before == '\n' || before == '\r';
      if (zeros >= (atStart ? atAStart : IN_A_LINE)) {
        String why = lost(zeros);
        // Behind whole blocks of them, the line may be the end of another.
        boolean spoils = !atStart || text.lastStart() % BLOCK == 0;
        long at = line;
        int index = Iterables.indexOf(rows, row -> row.line() > at || reaches(row, at));
        Row row = index >= 0 ? rows.get(index) : last;
        if (row != null && (row.line() < at || (spoils && row.line() == at))) {
          if (index >= 0) {
            rows.set(index, row.spoiled(why));
          } else {
            last = row.spoiled(why);
          }
        } else if (text.lastStart() < chunk.next().offset()) {
          String identity =
              "NUL %d %d %d".formatted(zeros, text.lastStart(), file.check(text.lastStart()));
          rows.add(
              index >= 0 ? index : rows.size(), Row.of(line, "(NUL bytes)", identity, null, why));
        }
      }
      line += c == '\r' || (c == '\n' && before != '\r') ? 1 : 0;
      before = c;
      zeros = 0;
    }
    return new Chunk(rows, chunk.next(), last, chunk.ending(), chunk.more());
  }

  private static boolean reaches(Row row, long line) {
    return row.line() + row.text().stripTrailing().lines().count() > line;
  }
}
