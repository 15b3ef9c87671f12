package linetally.agent.adapter.folder;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.source.record.JsonRecords;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.support.files.CsvDialect;
import linetally.agent.support.files.Workbook;
import org.jspecify.annotations.Nullable;

/** A CSV file's header: which line it is, and which name each column gets. */
final class CsvHeader {
  private static final int MAX_TITLE_LINES = 200;
  private static final int SAMPLE_LINES = 20;

  private static final Pattern UNIT = Pattern.compile("|-|\\[.*]|\\(.*\\)");
  private static final Pattern TOTAL =
      Pattern.compile(
          "((grand_|sub_?)?totals?|sum|summe|gesamt(summe)?|totale|suma)(_\\d+)?|average|avg|mean|mittelwert|min|max|[ul][sc]l");
  private static final Pattern BARE_UNIT =
      Pattern.compile(
          "(?i:n[or]\\.|#|nm|bar|psi|deg|°[cf]?|%|rpm|ohm|hz|kg|sec|min)|[mµk][msVAN]|[sV]");
  private static final Pattern INDEX = Pattern.compile("\\[\\d++(,\\d++){1,9}]");
  private static final Pattern NUMBER = Pattern.compile("[-+]?\\d++([.,]\\d++)?([eE][-+]?\\d++)?");
  private static final Pattern VALUE = Pattern.compile("\\d\\d|^[-+]?\\d([.,]\\d|$)");
  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');

  final CsvLines.Line line;
  final CsvDialect dialect;
  final List<Row> rowsAbove = new ArrayList<>();

  /** The first rows of its table, which show what a part's row is like. */
  private List<List<String>> firstRows = List.of();

  /** The places of the columns that identify a part. */
  private final List<Integer> key;

  /** The columns by which it is known. Unless rows are reshaped, they are the id's. */
  private final List<String> idColumns;

  /** As they are written, in plain form. Some may be empty or alike. */
  private final List<String> headings;

  private final List<String> names;

  /** Whether its last column may have any number of cells, as that of a curve has. */
  private final boolean endsOpen;

  CsvHeader(RecordMapping mapping, CsvLines.Line line, CsvDialect dialect, List<String> cells) {
    this.line = line;
    this.dialect = dialect;
    this.headings = cells.stream().map(RecordMapping::columnName).toList();
    this.names = names(headings);
    List<String> known = known(mapping, names);
    this.idColumns = !mapping.reshapes() ? mapping.idColumns() : known.isEmpty() ? names : known;
    this.key =
        (mapping.layout().group().isEmpty() ? mapping.idColumns() : mapping.layout().group())
            .stream()
                .map(RecordMapping::columnName)
                .map(names::indexOf)
                .filter(place -> place >= 0)
                .toList();
    this.endsOpen =
        mapping.reshapes()
            && dialect.separator() != ','
            && headings.size() > 2
            && headings.get(width() - 1).isEmpty()
            && !known.contains(names.get(width() - 2));
  }

  /** A line's cells, if it is a header. EUROMAP 63 writes Zone[1,1] with no quotes. */
  static @Nullable List<String> headings(CsvDialect dialect, String line) throws IOException {
    return dialect.cells(
        INDEX.matcher(line).replaceAll(index -> index.group().replace(',', ' ')), false);
  }

  /** For a file that has none. */
  static CsvHeader ofSettings(RecordMapping mapping, CsvDialect dialect) {
    return new CsvHeader(
        mapping, new CsvLines.Line(0, "", 0, 0, true), dialect, mapping.layout().columns());
  }

  /** Those of some columns that the settings or their expressions name, the id's first. */
  private static List<String> known(RecordMapping mapping, List<String> columns) {
    return mapping.reshapes()
        ? mapping.words().stream().filter(columns::contains).toList()
        : List.of();
  }

  private static List<String> names(List<String> headings) {
    List<String> names = new ArrayList<>();
    Set<String> written = new HashSet<>(headings);
    Set<String> given = new HashSet<>();
    Map<String, Integer> suffixes = new HashMap<>();
    for (String heading : headings) {
      String base = heading.isEmpty() ? "column_" + (names.size() + 1) : heading;
      String name = base;
      while ((!name.equals(heading) && written.contains(name)) || !given.add(name)) {
        name = base + "_" + (1 + suffixes.merge(base, 1, Integer::sum));
      }
      names.add(name);
    }
    return names;
  }

  /**
   * Finds the first line that has the id's columns and heads a table, and reads up to its end. If
   * rows are reshaped, it is the first that has most of the columns that the settings name.
   *
   * @return null if the file has nothing in it, or nothing below its header
   */
  static @Nullable CsvHeader find(RecordMapping mapping, CsvLines lines)
      throws IOException, BadEvent {
    String fault = null;
    boolean empty = true;
    int needed = mapping.reshapes() ? mostKnown(mapping, lines) : 0;
    List<CsvLines.Line> above = new ArrayList<>();
    for (CsvLines.Line line;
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
      List<CsvLines.Line> below = lines.peek(SAMPLE_LINES);
      String wrong = header.fault(mapping, above, below);
      if (wrong == null) {
        header.findRowsAbove(above, below);
        return below.isEmpty() ? null : header;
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
  private static int mostKnown(RecordMapping mapping, CsvLines lines) throws IOException {
    int most = 0;
    for (CsvLines.Line line : lines.peek(2 * SAMPLE_LINES)) {
      CsvHeader header = candidate(mapping, line);
      most = Math.max(most, header == null ? 0 : header.idColumns.size());
    }
    return most;
  }

  private static CsvLines.Line shortened(CsvLines.Line line) {
    String start = Ascii.truncate(line.text(), 1_000, "");
    return new CsvLines.Line(line.number(), start, line.start(), line.end(), line.ended());
  }

  /** The line as a header, if a dialect gives it the id's columns. */
  private static @Nullable CsvHeader candidate(RecordMapping mapping, CsvLines.Line line)
      throws IOException {
    List<String> id = mapping.idColumns();
    CsvDialect dialect =
        CsvDialect.ofHeader(
                mapping.layout().dialects(),
                line.text(),
                cells -> {
                  List<String> headings = cells.stream().map(RecordMapping::columnName).toList();
                  return mapping.reshapes()
                      ? !known(mapping, headings).isEmpty()
                      : names(headings).containsAll(id) && id.stream().anyMatch(headings::contains);
                })
            .orElse(null);
    return dialect == null
        ? null
        : new CsvHeader(mapping, line, dialect, requireNonNull(headings(dialect, line.text())));
  }

  private List<List<String>> cells(List<CsvLines.Line> lines) throws IOException {
    List<List<String>> rows = new ArrayList<>();
    for (CsvLines.Line one : lines) {
      List<String> cells = dialect.cells(one.text(), false);
      if (cells != null && filled(cells) > 0) {
        rows.add(cells);
      }
    }
    return rows;
  }

  private static String cell(List<String> row, int index) {
    return index < row.size() ? row.get(index) : "";
  }

  private static long filled(List<String> cells) {
    return cells.stream().filter(cell -> !cell.isEmpty()).count();
  }

  /** Why the line is not the header, if it is not. */
  private @Nullable String fault(
      RecordMapping mapping, List<CsvLines.Line> above, List<CsvLines.Line> below)
      throws IOException {
    if (line.text().indexOf('\uFFFD') >= 0) {
      return ResultFiles.WRONG_ENCODING;
    }
    int id = names.indexOf(idColumns.get(0));
    List<List<String>> rows = cells(below).stream().filter(row -> !isUnits(row)).toList();
    List<String> ids = rows.stream().map(row -> cell(row, id)).toList();
    String beside =
        id + 1 < width()
                && !mapping.columns().contains(names.get(id + 1))
                && !idColumns.contains(names.get(id + 1))
            ? headings.get(id + 1)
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
                                || filled(headings) == 2
                                || !DIGIT.matchesAllOf(other)));
    boolean ragged =
        rows.stream().filter(row -> filled(row) > width() || row.size() < filled(headings)).count()
                * 2
            > rows.size();
    boolean labelsBelow =
        filled(headings) == 2
            && !ids.isEmpty()
            && ids.stream().allMatch(DIGIT::matchesNoneOf)
            && (ids.size() == 1 || ids.stream().map(String::length).distinct().count() > 1);
    if (besideIsSerial
        || (!beside.isEmpty()
            && (ragged || labelsBelow)
            && cells(above).stream().anyMatch(row -> filled(row) > width()))) {
      return "It looks like no table: line %d has %s beside a value, and not as the heading of a column. If the file is one part's log, set format: lines. If that is a heading, list it in numbers."
          .formatted(line.number(), idColumns.get(0));
    }
    return mapping.columns().stream()
        .filter(column -> !mapping.reshapes() && !names.contains(column))
        .findFirst()
        .map(column -> "Its header has no column " + column + ", which the source's settings name.")
        .orElse(null);
  }

  /** A line above the header is no title if its id is written like the first one below. */
  private void findRowsAbove(List<CsvLines.Line> above, List<CsvLines.Line> below)
      throws IOException {
    int id = names.indexOf(idColumns.get(0));
    UnaryOperator<String> form =
        text ->
            CharMatcher.forPredicate(c -> Character.isLetter(c))
                .collapseFrom(DIGIT.collapseFrom(text, '9'), 'a');
    Optional<String> first =
        cells(below).stream()
            .map(row -> form.apply(cell(row, id)))
            .filter(text -> text.contains("9"))
            .findFirst();
    for (CsvLines.Line one : above) {
      for (List<String> row : cells(List.of(one))) {
        if (filled(row) * 2 > filled(headings)
            && first.equals(Optional.of(form.apply(cell(row, id))))) {
          rowsAbove.add(
              Row.unreadable(
                  one.number(), one.text(), "It looks like a row, and stands above the header."));
        }
      }
    }
  }

  void learnFrom(List<CsvLines.Line> below) throws IOException {
    firstRows = cells(below).stream().filter(row -> row.size() >= filled(headings)).toList();
  }

  private boolean hasDigitInKey(List<String> row) {
    return key.stream().anyMatch(place -> DIGIT.matchesAnyOf(cell(row, place)));
  }

  /** Whether its first cell is the start of a serial, and then a whole one, as in A10A1003. */
  private boolean startsTwice(List<String> row) {
    String own = row.get(0);
    String first =
        firstRows.stream()
            .filter(this::hasDigitInKey)
            .findFirst()
            .map(one -> one.get(0))
            .orElse("");
    int length = first.length();
    int cut = own.length() - length;
    return key.contains(0)
        && length > 0
        && cut > 0
        && cut <= length
        && own.regionMatches(0, own, cut, Math.min(cut, 2))
        // Numbers start alike by chance, so more of one must fit.
        && (!DIGIT.matches(own.charAt(0)) || (length >= 6 && own.regionMatches(cut, first, 0, 3)))
        && (cut > 1 || !first.startsWith(own.substring(0, 2)));
  }

  /** Whether it has most of the headings, and not those by which a header is known. */
  boolean isRenamedBy(List<String> cells) {
    return !hasDigitInKey(cells)
        && line.end() > 0
        && cells.stream()
                    .map(RecordMapping::columnName)
                    .filter(cell -> !cell.isEmpty())
                    .distinct()
                    .filter(headings::contains)
                    .count()
                * 2
            > Math.max(2, filled(cells))
        && !followsHalfARow(cells);
  }

  int width() {
    return names.size();
  }

  /**
   * Whether a later row is a header too, as a station writes at each start. A cell that says Serial
   * is not enough.
   */
  boolean isRepeatedBy(List<String> cells) {
    // Most rows have a value where the id's first column has its heading.
    int id = names.indexOf(idColumns.get(0));
    if (cells.size() == width()
        && id >= 0
        && DIGIT.matchesAnyOf(cells.get(id))
        && DIGIT.matchesNoneOf(headings.get(id))) {
      return false;
    }
    if (followsHalfARow(cells)) {
      return false;
    }
    List<String> plain =
        cells.stream().map(RecordMapping::columnName).filter(cell -> !cell.isEmpty()).toList();
    if (!plain.containsAll(idColumns.stream().filter(headings::contains).toList())
        || idColumns.stream().noneMatch(plain::contains)) {
      return false;
    }
    boolean mostlyKnown =
        plain.stream().distinct().filter(headings::contains).count() * 2 > plain.size();
    boolean inPlace = id >= 0 && RecordMapping.columnName(cell(cells, id)).equals(idColumns.get(0));
    boolean newWords =
        plain.stream().noneMatch(cell -> !headings.contains(cell) && DIGIT.matchesAnyOf(cell));
    return newWords
        ? mostlyKnown || inPlace || plain.size() > width()
        : mostlyKnown && (inPlace || plain.size() > width());
  }

  private static boolean isUnits(List<String> cells) {
    return cells.stream().allMatch(cell -> UNIT.matcher(cell).matches());
  }

  /**
   * Whether it is the first row, has no value, and has a unit, or a word where the next row has a
   * number.
   */
  boolean mayBeUnits(CsvLines.Line row, List<String> cells, List<CsvLines.Line> below)
      throws IOException {
    int id = Math.max(0, names.indexOf(idColumns.get(0)));
    if (row.start() != line.end()
        || DIGIT.matchesAnyOf(cell(cells, id))
        || cells.stream().anyMatch(cell -> VALUE.matcher(cell).find())) {
      return false;
    }
    List<String> next = cells(below).stream().findFirst().orElse(List.of());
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

  /** Whether the line ends with this header, and has a part's values in front of it. */
  private boolean followsHalfARow(List<String> cells) {
    int before = cells.size() - width();
    if (before < 0
        || width() < 2
        || IntStream.range(1, width())
            .anyMatch(
                i ->
                    !RecordMapping.columnName(cells.get(width() + before - i))
                        .equals(headings.get(width() - i)))) {
      return false;
    }
    String first = RecordMapping.columnName(cells.get(before));
    return first.endsWith(headings.get(0))
        && (!first.equals(headings.get(0))
            || cells.stream().limit(before).anyMatch(DIGIT::matchesAnyOf));
  }

  private boolean hasCurve(List<String> cells) {
    return endsOpen
        && cells.size() > width()
        && cells.stream()
            .skip(width() - 2)
            .allMatch(cell -> cell.isEmpty() || NUMBER.matcher(cell).matches());
  }

  /** Names a row's cells, but not an empty one with no heading. */
  ObjectNode values(List<String> cells) throws BadEvent {
    checkPlaces(cells);
    ObjectNode values = Json.object();
    for (int i = 0, count = hasCurve(cells) ? cells.size() : Math.min(width(), cells.size());
        i < count;
        i++) {
      if (!(cell(headings, i).isEmpty() && cell(cells, i).isEmpty())) {
        ResultFiles.checkText(cell(cells, i));
        values.put(i < width() ? names.get(i) : "column_" + (i + 1), cell(cells, i));
      }
    }
    return values;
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

  /** Whether a header has one of these columns in another place. */
  boolean isReorderedBy(List<String> cells) {
    return IntStream.range(0, cells.size())
        .anyMatch(
            i -> {
              String name = RecordMapping.columnName(cells.get(i));
              return !name.isEmpty() && headings.contains(name) && !name.equals(cell(headings, i));
            });
  }

  private String cellCount(List<String> cells) {
    return (cells.size() == 1 ? "It has %d cell" : "It has %d cells")
        .concat(", and the header has %d.")
        .formatted(cells.size(), width());
  }

  /** Refuses a row whose cells may stand below the wrong headings, so that no where reads them. */
  private void checkPlaces(List<String> cells) throws BadEvent {
    // An empty cell too many is only a separator too many if the other rows have it too.
    if (cells.size() > width()
        && !hasCurve(cells)
        && (filled(cells.subList(width(), cells.size())) > 0
            || firstRows.stream()
                .anyMatch(row -> hasDigitInKey(row) && row.size() < cells.size()))) {
      throw BadEvent.malformed(cellCount(cells));
    }
    if (followsHalfARow(cells)) {
      throw BadEvent.malformed("It is the start of a row, and then a header.");
    }
    if (startsTwice(cells)) {
      throw BadEvent.malformed(
          "Its first cell looks like half a serial and a whole one. Its writer may have started"
              + " again in the middle of a row.");
    }
  }

  /** Why a row is no part, or nothing. The source's where may still skip it. */
  String faultOf(List<String> cells) {
    if (cells.size() < width() && filled(headings.subList(cells.size(), width())) > 0) {
      return cellCount(cells);
    }
    if (cells.contains(Workbook.NOT_CALCULATED)) {
      return "It has a formula with no saved value. Have the station write values, or open the"
          + " workbook in a spreadsheet and save it.";
    }
    int place = names.indexOf(idColumns.get(0));
    String id = place < 0 ? "" : cell(cells, place);
    boolean isNoPart =
        !id.isEmpty()
            && (DIGIT.matchesNoneOf(id) || id.indexOf(':') > 0)
            && (isUnits(cells) || TOTAL.matcher(RecordMapping.columnName(id)).matches());
    if (startsAsATotal(cells, 0) || key.stream().anyMatch(at -> startsAsATotal(cells, at))) {
      return isNoPart("totals");
    }
    if (!hasDigitInKey(cells)
        && key.stream().anyMatch(at -> !cell(cells, at).isEmpty())
        && !isNoPart
        && firstRows.stream().anyMatch(this::hasDigitInKey)) {
      return "Its id has no digit, unlike those of other rows, so it may be a summary and no part."
          + " The source's where can skip such rows.";
    }
    return isNoPart ? isNoPart(isUnits(cells) ? "units" : "totals") : "";
  }
}
