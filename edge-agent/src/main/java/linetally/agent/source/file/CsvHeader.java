package linetally.agent.source.file;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.support.files.CsvDialect;
import org.jspecify.annotations.Nullable;

/** A CSV file's header: which name each column gets, and whether a later line is a header too. */
final class CsvHeader {

  private static final Pattern INDEX = Pattern.compile("\\[\\d++(,\\d++){1,9}]");
  static final Pattern NUMBER = Pattern.compile("[-+]?\\d++([.,]\\d++)?([eE][-+]?\\d++)?");
  static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');

  final TextLines.Line line;
  final CsvDialect dialect;

  /** The places of the columns that identify a part. */
  final List<Integer> key;

  /** The columns by which it is known. Unless rows are reshaped, they are the id's. */
  final List<String> idColumns;

  /** As they are written, in plain form. Some may be empty or alike. */
  final List<String> headings;

  final List<String> names;

  /** Whether its last column may have any number of cells, as that of a curve has. */
  private final boolean endsOpen;

  CsvHeader(RecordMapping mapping, TextLines.Line line, CsvDialect dialect, List<String> cells) {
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
        mapping, new TextLines.Line(0, "", 0, 0, true), dialect, mapping.layout().columns());
  }

  /** Those of some columns that the settings or their expressions name, the id's first. */
  static List<String> known(RecordMapping mapping, List<String> columns) {
    return mapping.reshapes()
        ? mapping.words().stream().filter(columns::contains).toList()
        : List.of();
  }

  static List<String> names(List<String> headings) {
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

  List<List<String>> cells(List<TextLines.Line> lines) throws IOException {
    List<List<String>> rows = new ArrayList<>();
    for (TextLines.Line one : lines) {
      List<String> cells = dialect.cells(one.text(), false);
      if (cells != null && filled(cells) > 0) {
        rows.add(cells);
      }
    }
    return rows;
  }

  static String cell(List<String> row, int index) {
    return index < row.size() ? row.get(index) : "";
  }

  static long filled(List<String> cells) {
    return cells.stream().filter(cell -> !cell.isEmpty()).count();
  }

  boolean hasDigitInKey(List<String> row) {
    return key.stream().anyMatch(place -> DIGIT.matchesAnyOf(cell(row, place)));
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

  /** Whether the line ends with this header, and has a part's values in front of it. */
  boolean followsHalfARow(List<String> cells) {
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

  boolean hasCurve(List<String> cells) {
    return endsOpen
        && cells.size() > width()
        && cells.stream()
            .skip(width() - 2)
            .allMatch(cell -> cell.isEmpty() || NUMBER.matcher(cell).matches());
  }

  /** Names a row's cells, but not an empty one with no heading. */
  ObjectNode values(List<String> cells) throws BadEvent {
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

  /** Whether a header has one of these columns in another place. */
  boolean isReorderedBy(List<String> cells) {
    return IntStream.range(0, cells.size())
        .anyMatch(
            i -> {
              String name = RecordMapping.columnName(cells.get(i));
              return !name.isEmpty() && headings.contains(name) && !name.equals(cell(headings, i));
            });
  }
}
