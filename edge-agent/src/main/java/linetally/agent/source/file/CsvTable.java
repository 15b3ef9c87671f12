package linetally.agent.source.file;

import static linetally.agent.source.file.CsvHeader.DIGIT;
import static linetally.agent.source.file.CsvHeader.NUMBER;
import static linetally.agent.source.file.CsvHeader.cell;
import static linetally.agent.source.file.CsvHeader.filled;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import linetally.agent.event.BadEvent;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.support.files.Workbook;

/**
 * The rows below one header. It tells a part's row from one of units or totals, or a damaged one.
 */
final class CsvTable {
  private static final Pattern UNIT = Pattern.compile("|-|\\[.*]|\\(.*\\)");
  private static final Pattern TOTAL =
      Pattern.compile(
          "((grand_|sub_?)?totals?|sum|summe|gesamt(summe)?|totale|suma)(_\\d+)?|average|avg|mean|mittelwert|min|max|[ul][sc]l");
  private static final Pattern BARE_UNIT =
      Pattern.compile(
          "(?i:n[or]\\.|#|nm|bar|psi|deg|°[cf]?|%|rpm|ohm|hz|kg|sec|min)|[mµk][msVAN]|[sV]");
  private static final Pattern VALUE = Pattern.compile("\\d\\d|^[-+]?\\d([.,]\\d|$)");

  private final CsvHeader header;

  /** The first rows of its table, which show what a part's row is like. */
  private final List<List<String>> firstRows;

  CsvTable(CsvHeader header, List<TextLines.Line> below) throws IOException {
    this.header = header;
    this.firstRows =
        header.cells(below).stream().filter(row -> row.size() >= filled(header.headings)).toList();
  }

  ObjectNode values(List<String> cells) throws BadEvent {
    checkPlaces(cells);
    return header.values(cells);
  }

  /** Refuses a row whose cells may stand below the wrong headings, so that no where reads them. */
  private void checkPlaces(List<String> cells) throws BadEvent {
    // An empty cell too many is only a separator too many if the other rows have it too.
    if (cells.size() > header.width()
        && !header.hasCurve(cells)
        && (filled(cells.subList(header.width(), cells.size())) > 0
            || firstRows.stream()
                .anyMatch(row -> header.hasDigitInKey(row) && row.size() < cells.size()))) {
      throw BadEvent.malformed(cellCount(cells));
    }
    if (header.followsHalfARow(cells)) {
      throw BadEvent.malformed("It is the start of a row, and then a header.");
    }
    if (startsTwice(cells)) {
      throw BadEvent.malformed(
          "Its first cell looks like half a serial and a whole one. Its writer may have started"
              + " again in the middle of a row.");
    }
  }

  /** Whether its first cell is the start of a serial, and then a whole one, as in A10A1003. */
  private boolean startsTwice(List<String> row) {
    String own = row.get(0);
    String first =
        firstRows.stream()
            .filter(header::hasDigitInKey)
            .findFirst()
            .map(one -> one.get(0))
            .orElse("");
    int length = first.length();
    int cut = own.length() - length;
    return header.key.contains(0)
        && length > 0
        && cut > 0
        && cut <= length
        && own.regionMatches(0, own, cut, Math.min(cut, 2))
        // Numbers start alike by chance, so more of one must fit.
        && (!DIGIT.matches(own.charAt(0)) || (length >= 6 && own.regionMatches(cut, first, 0, 3)))
        && (cut > 1 || !first.startsWith(own.substring(0, 2)));
  }

  private String cellCount(List<String> cells) {
    return (cells.size() == 1 ? "It has %d cell" : "It has %d cells")
        .concat(", and the header has %d.")
        .formatted(cells.size(), header.width());
  }

  /** Why a row is no part, or nothing. The source's where may still skip it. */
  String faultOf(List<String> cells) {
    if (cells.size() < header.width()
        && filled(header.headings.subList(cells.size(), header.width())) > 0) {
      return cellCount(cells);
    }
    if (cells.stream().anyMatch(Workbook::hasNoValue)) {
      return "It has a formula with an error, or with no saved value. Have the station write"
          + " values, or open the workbook in a spreadsheet and save it.";
    }
    int place = header.names.indexOf(header.idColumns.get(0));
    String id = place < 0 ? "" : cell(cells, place);
    boolean isNoPart =
        !id.isEmpty()
            && (DIGIT.matchesNoneOf(id) || id.indexOf(':') > 0)
            && (isUnits(cells) || TOTAL.matcher(RecordMapping.columnName(id)).matches());
    if (startsAsATotal(cells, 0) || header.key.stream().anyMatch(at -> startsAsATotal(cells, at))) {
      return isNoPart("totals");
    }
    if (!header.hasDigitInKey(cells)
        && header.key.stream().anyMatch(at -> !cell(cells, at).isEmpty())
        && !isNoPart
        && firstRows.stream().anyMatch(header::hasDigitInKey)) {
      return "Its id has no digit, unlike those of other rows, so it may be a summary and no part."
          + " The source's where can skip such rows.";
    }
    return isNoPart ? isNoPart(isUnits(cells) ? "units" : "totals") : "";
  }

  /** Whether a cell has a word such as Total, where the first row has a date or a number. */
  private boolean startsAsATotal(List<String> cells, int place) {
    Predicate<String> isTotal =
        cell ->
            TOTAL
                .matcher(RecordMapping.columnName(Splitter.on(' ').splitToList(cell).get(0)))
                .matches();
    return isTotal.test(cell(cells, place))
        && firstRows.stream()
            .map(row -> cell(row, place))
            .anyMatch(other -> DIGIT.matchesAnyOf(other) && !isTotal.test(other));
  }

  static boolean isUnits(List<String> cells) {
    return cells.stream().allMatch(cell -> UNIT.matcher(cell).matches());
  }

  /**
   * Whether it is the first row, has no value, and has a unit, or a word where the next row has a
   * number.
   */
  boolean mayBeUnits(TextLines.Line row, List<String> cells, List<TextLines.Line> below)
      throws IOException {
    int id = Math.max(0, header.names.indexOf(header.idColumns.get(0)));
    if (row.start() != header.line.end()
        || DIGIT.matchesAnyOf(cell(cells, id))
        || cells.stream().anyMatch(cell -> VALUE.matcher(cell).find())) {
      return false;
    }
    List<String> next = header.cells(below).stream().findFirst().orElse(List.of());
    return IntStream.range(0, cells.size())
        .anyMatch(
            i ->
                BARE_UNIT.matcher(cells.get(i)).matches()
                    || (!cells.get(i).isEmpty() && NUMBER.matcher(cell(next, i)).matches()));
  }

  static String isNoPart(String what) {
    return "It looks like a row of %s, and not like a part. The source's where can skip such rows."
        .formatted(what);
  }
}
