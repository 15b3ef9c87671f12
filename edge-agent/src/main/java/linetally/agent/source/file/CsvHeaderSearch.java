package linetally.agent.source.file;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static linetally.agent.source.file.CsvHeader.DIGIT;
import static linetally.agent.source.file.CsvHeader.cell;
import static linetally.agent.source.file.CsvHeader.filled;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import linetally.agent.event.BadEvent;
import linetally.agent.source.record.JsonRecords;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.support.files.CsvDialect;
import org.jspecify.annotations.Nullable;

/** Finds the header of a CSV file, below any title. */
final class CsvHeaderSearch {
  private static final int MAX_TITLE_LINES = 200;
  private static final int SAMPLE_LINES = 20;

  /** A header, and the lines above it that look like its rows. */
  record Found(CsvHeader header, List<Row> rowsAbove) {}

  private CsvHeaderSearch() {}

  /**
   * Finds the first line that has the id's columns and heads a table, and reads up to its end. If
   * rows are reshaped, it is the first that has most of the columns that the settings name.
   *
   * @return null if the file has nothing in it, or nothing below its header
   */
  static @Nullable Found find(RecordMapping mapping, TextLines lines) throws IOException, BadEvent {
    String fault = null;
    boolean empty = true;
    int needed = mapping.reshapes() ? mostKnown(mapping, lines) : 0;
    List<TextLines.Line> above = new ArrayList<>();
    for (TextLines.Line line;
        above.size() < MAX_TITLE_LINES && (line = lines.next()) != null;
        above.add(shortened(line))) {
      empty &= line.text().isBlank();
      CsvHeader header = candidate(mapping, line);
      if (header == null || header.idColumns.size() < needed) {
        if (fault == null
            && line.number() == 1
            && JsonRecords.PADDING.countIn(line.text()) * 3 > line.text().length()) {
          fault = ResultFiles.WRONG_ENCODING;
        }
        continue;
      }
      List<TextLines.Line> below = lines.peek(SAMPLE_LINES);
      String wrong = fault(header, mapping, above, below);
      if (wrong == null) {
        return below.isEmpty() ? null : new Found(header, rowsAbove(header, above, below));
      }
      fault = requireNonNullElse(fault, wrong);
    }
    if (empty) {
      return null;
    }
    String wanted =
        mapping.reshapes()
            ? "a column that the source's group or transform names. Check those, and its encoding."
            : "the columns "
                + String.join(", ", mapping.idColumns())
                + ". Check the source's id and encoding.";
    throw BadEvent.malformed(
        requireNonNullElse(
            fault,
            "It has no header row with "
                + wanted
                + " For a file with no header, set columns or format."));
  }

  /** A title may have one of the names too. */
  private static int mostKnown(RecordMapping mapping, TextLines lines) throws IOException {
    int most = 0;
    for (TextLines.Line line : lines.peek(2 * SAMPLE_LINES)) {
      CsvHeader header = candidate(mapping, line);
      most = Math.max(most, header == null ? 0 : header.idColumns.size());
    }
    return most;
  }

  private static TextLines.Line shortened(TextLines.Line line) {
    String start = Ascii.truncate(line.text(), 1_000, "");
    return new TextLines.Line(line.number(), start, line.start(), line.end(), line.ended());
  }

  /** The line as a header, if a dialect gives it the id's columns. */
  private static @Nullable CsvHeader candidate(RecordMapping mapping, TextLines.Line line)
      throws IOException {
    List<String> id = mapping.idColumns();
    CsvDialect dialect =
        CsvDialect.ofHeader(
                mapping.layout().dialects(),
                line.text(),
                cells -> {
                  List<String> headings = cells.stream().map(RecordMapping::columnName).toList();
                  return mapping.reshapes()
                      ? !CsvHeader.known(mapping, headings).isEmpty()
                      : CsvHeader.names(headings).containsAll(id)
                          && id.stream().anyMatch(headings::contains);
                })
            .orElse(null);
    return dialect == null
        ? null
        : new CsvHeader(
            mapping, line, dialect, requireNonNull(CsvHeader.headings(dialect, line.text())));
  }

  /** Why the line is not the header, if it is not. */
  private static @Nullable String fault(
      CsvHeader header,
      RecordMapping mapping,
      List<TextLines.Line> above,
      List<TextLines.Line> below)
      throws IOException {
    if (header.line.text().indexOf('\uFFFD') >= 0) {
      return ResultFiles.WRONG_ENCODING;
    }
    int id = header.names.indexOf(header.idColumns.get(0));
    List<List<String>> rows =
        header.cells(below).stream().filter(row -> !CsvTable.isUnits(row)).toList();
    List<String> ids = rows.stream().map(row -> cell(row, id)).toList();
    String beside =
        id + 1 < header.width()
                && !mapping.columns().contains(header.names.get(id + 1))
                && !header.idColumns.contains(header.names.get(id + 1))
            ? header.headings.get(id + 1)
            : "";
    // In a log, the line SN;A1001 gives a name and its value, which looks more like a serial than
    // the names below it.
    boolean besideIsSerial =
        DIGIT.countIn(beside) > 1
            && beside.indexOf('_') < 0
            && ids.stream()
                .allMatch(
                    other ->
                        DIGIT.countIn(other) < DIGIT.countIn(beside)
                            && (other.isEmpty()
                                || filled(header.headings) == 2
                                || !DIGIT.matchesAllOf(other)));
    boolean ragged =
        rows.stream()
                    .filter(
                        row -> filled(row) > header.width() || row.size() < filled(header.headings))
                    .count()
                * 2
            > rows.size();
    boolean labelsBelow =
        filled(header.headings) == 2
            && !ids.isEmpty()
            && ids.stream().allMatch(DIGIT::matchesNoneOf)
            && (ids.size() == 1 || ids.stream().map(String::length).distinct().count() > 1);
    if (besideIsSerial
        || (!beside.isEmpty()
            && (ragged || labelsBelow)
            && header.cells(above).stream().anyMatch(row -> filled(row) > header.width()))) {
      return "It looks like no table: line %d has %s beside a value, and not as the heading of a column. If the file is one part's log, set format: lines. If that is a heading, list it in numbers."
          .formatted(header.line.number(), header.idColumns.get(0));
    }
    return mapping.columns().stream()
        .filter(column -> !mapping.reshapes() && !header.names.contains(column))
        .findFirst()
        .map(column -> "Its header has no column " + column + ", which the source's settings name.")
        .orElse(null);
  }

  /** A line above the header is no title if its id is written like the first one below. */
  private static List<Row> rowsAbove(
      CsvHeader header, List<TextLines.Line> above, List<TextLines.Line> below) throws IOException {
    int id = header.names.indexOf(header.idColumns.get(0));
    UnaryOperator<String> form =
        text ->
            CharMatcher.forPredicate(c -> Character.isLetter(c))
                .collapseFrom(DIGIT.collapseFrom(text, '9'), 'a');
    Optional<String> first =
        header.cells(below).stream()
            .map(row -> form.apply(cell(row, id)))
            .filter(text -> text.contains("9"))
            .findFirst();
    List<Row> rowsAbove = new ArrayList<>();
    for (TextLines.Line one : above) {
      for (List<String> row : header.cells(List.of(one))) {
        if (filled(row) * 2 > filled(header.headings)
            && first.equals(Optional.of(form.apply(cell(row, id))))) {
          rowsAbove.add(
              Row.unreadable(
                  one.number(), one.text(), "It looks like a row, and stands above the header."));
        }
      }
    }
    return rowsAbove;
  }
}
