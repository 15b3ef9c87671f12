package linetally.agent.source.file;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import linetally.agent.event.BadEvent;
import linetally.agent.source.record.DecimalMarks;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.support.files.CsvDialect;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a CSV result file, from any place between two of them. */
final class CsvRecords {
  /** A quoted cell may hold line breaks, but an unclosed quote must not swallow the file. */
  private static final int MAX_LINES_IN_A_ROW = 20;

  private static final String OPEN_QUOTE = "It has a quote that is not closed.";

  private static final int FIRST_ROWS = 10;

  private CsvRecords() {}

  /**
   * Reads the next rows.
   *
   * @param settled whether the writer is done, so that an open quote will not be closed
   * @throws BadEvent if the file has no header
   */
  static Chunk read(
      RecordMapping mapping, OpenFile file, String name, Position from, boolean settled)
      throws IOException, BadEvent {
    TextLines lines = new TextLines(file, from.offset(), from.line());
    boolean named = !mapping.layout().columns().isEmpty();
    CsvHeaderSearch.Found found = headerOf(mapping, file, lines, from);
    if (found == null) {
      return Chunk.empty(from);
    }
    CsvHeader header = found.header();
    CsvDialect dialect = header.dialect;
    CsvTable table =
        new CsvTable(
            header,
            (from.offset() == 0 ? lines : new TextLines(file, header.line.end(), 0))
                .peek(FIRST_ROWS));
    ChunkBuilder chunk =
        new ChunkBuilder(
            mapping,
            name,
            from.offset() > 0
                ? from
                : from.at(header.line.end(), header.line.number() + 1, header.line.start())
                    .knowing(DecimalMarks.NONE.separatedBy(dialect.separator()), 0));
    found.rowsAbove().forEach(row -> chunk.add(row, chunk.end()));
    for (TextLines.Line first; !chunk.isFull(); ) {
      if ((first = lines.next()) == null) {
        return chunk.atEnd(null);
      }
      List<TextLines.Line> row = new ArrayList<>(List.of(first));
      List<String> cells = dialect.cells(first.text(), false);
      for (TextLines.Line more;
          cells == null && row.size() < MAX_LINES_IN_A_ROW && (more = lines.next()) != null; ) {
        row.add(more);
        // Strictly, or the next row's opening quote would pass for this one's closing quote.
        cells = dialect.cells(text(row), true);
      }
      if (cells == null && row.size() < MAX_LINES_IN_A_ROW && !settled) {
        return chunk.atEnd(Row.unreadable(first.number(), text(row), OPEN_QUOTE));
      }
      if (row.size() > 1
          && (cells == null || cells.size() != header.width() || joinsRows(row, header))
          && (settled || row.get(row.size() - 1).ended())) {
        lines.putBack(row.subList(1, row.size()));
        row = List.of(first);
        cells = null;
      }
      boolean isHeader = cells != null && header.isRepeatedBy(cells);
      if (!isHeader && cells != null && first.ended() && header.isRenamedBy(cells)) {
        if (chunk.size() > 0) {
          return chunk.rest();
        }
        throw BadEvent.malformed(
            "Line %d is a new header that lacks the columns of the source's id. Move the rows from there on into a new file, and correct the id."
                .formatted(first.number()));
      }
      if (isHeader && named && cells != null && header.isReorderedBy(cells)) {
        if (chunk.size() > 0) {
          return chunk.rest();
        }
        throw BadEvent.malformed(
            "Line %d is a header with another order than the source's columns. Remove that setting, and the header counts."
                .formatted(first.number()));
      }
      Row read =
          isHeader || (cells != null && cells.stream().allMatch(String::isEmpty))
              ? null
              : row(table, row, cells);
      if (read != null
          && cells != null
          && !named
          && read.fault().isEmpty()
          && table.mayBeUnits(first, cells, lines.peek(1))) {
        read =
            Row.of(
                read.line(),
                read.text(),
                read.identity(),
                read.values(),
                CsvTable.isNoPart("units"));
      }
      TextLines.Line last = row.get(row.size() - 1);
      if (!last.ended()) {
        return chunk.atEnd(read);
      }
      if (isHeader && !named) {
        header =
            new CsvHeader(
                mapping,
                first,
                dialect,
                requireNonNullElse(CsvHeader.headings(dialect, text(row)), List.of()));
        table = new CsvTable(header, lines.peek(FIRST_ROWS));
      }
      Position behind =
          chunk
              .end()
              .at(last.end(), last.number() + 1, isHeader ? first.start() : chunk.end().context());
      if (read == null) {
        chunk.pass(behind);
      } else {
        chunk.add(read, behind);
      }
    }
    return chunk.full();
  }

  /** Two stray quotes, such as ditto marks, would make one row of several that are whole. */
  private static boolean joinsRows(List<TextLines.Line> lines, CsvHeader header) {
    CharMatcher separator = CharMatcher.is(header.dialect.separator());
    return header.width() > 2
        && lines.stream()
            .skip(1)
            .anyMatch(line -> separator.countIn(line.text()) == header.width() - 1)
        && (lines.size() > 2 || separator.countIn(lines.get(0).text()) == header.width() - 1);
  }

  /** For a file with no header. */
  private static CsvDialect dialectOf(TextLines lines, RecordMapping mapping) throws IOException {
    List<TextLines.Line> first = lines.peek(20);
    return CsvDialect.ofRows(
        mapping.layout().dialects(),
        first.stream().map(TextLines.Line::text).toList(),
        mapping.layout().columns().size());
  }

  private static CsvHeaderSearch.@Nullable Found headerOf(
      RecordMapping mapping, OpenFile file, TextLines lines, Position from)
      throws IOException, BadEvent {
    boolean atStart = from.offset() == 0;
    if (mapping.layout().columns().isEmpty()) {
      return atStart
          ? CsvHeaderSearch.find(mapping, lines)
          : new CsvHeaderSearch.Found(readAgain(mapping, file, from), List.of());
    }
    CsvDialect dialect =
        atStart ? dialectOf(lines, mapping) : mapping.layout().dialect(from.marks().separator());
    return new CsvHeaderSearch.Found(CsvHeader.ofSettings(mapping, dialect), List.of());
  }

  private static CsvHeader readAgain(RecordMapping mapping, OpenFile file, Position from)
      throws IOException {
    TextLines.Line line = new TextLines(file, from.context(), 0).next();
    CsvDialect dialect = mapping.layout().dialect(from.marks().separator());
    List<String> cells = line == null ? null : CsvHeader.headings(dialect, line.text());
    if (line == null || cells == null) {
      throw new IOException("its header is no longer where it was");
    }
    return new CsvHeader(mapping, line, dialect, cells);
  }

  private static String text(List<TextLines.Line> row) {
    return row.stream().map(TextLines.Line::text).collect(Collectors.joining("\n"));
  }

  private static Row row(CsvTable table, List<TextLines.Line> lines, @Nullable List<String> cells) {
    TextLines.Line first = lines.get(0);
    try {
      if (cells == null
          || lines.stream().anyMatch(line -> line.text().length() > TextLines.MAX_LINE)) {
        throw BadEvent.malformed(
            cells == null ? OPEN_QUOTE : "It is longer than the limit of 128 KiB.");
      }
      return Row.of(
          first.number(), text(lines), first.text(), table.values(cells), table.faultOf(cells));
    } catch (BadEvent e) {
      return Row.of(first.number(), text(lines), first.text(), null, e.getMessage());
    }
  }
}
