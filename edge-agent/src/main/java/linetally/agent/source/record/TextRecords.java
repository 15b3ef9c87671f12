package linetally.agent.source.record;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.CharMatcher;
import com.google.common.primitives.Ints;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.support.files.CsvDialect;

/** Reads the formats {@code key-value} and {@code lines}, and a message of CSV. */
public final class TextRecords {
  private static final Pattern SECTION = Pattern.compile("\\[([^\\]]*+)]\\s*+([#;].*)?");
  private static final Pattern COMMENT = Pattern.compile("#|;|//|'");
  private static final CharMatcher SEPARATOR = CharMatcher.anyOf("=:");
  private static final CharMatcher BLANK = CharMatcher.whitespace().or(JsonRecords.PADDING);

  private TextRecords() {}

  static ObjectNode keyValue(String text) throws BadEvent {
    RecordTree tree = new RecordTree();
    ObjectNode record = Json.object();
    ObjectNode section = record;
    for (String written : (Iterable<String>) text.lines()::iterator) {
      String line = BLANK.trimFrom(written);
      if (COMMENT.matcher(line).lookingAt() || RecordMapping.columnName(line).isEmpty()) {
        continue;
      }
      Matcher heading = SECTION.matcher(line);
      int at = SEPARATOR.indexIn(line);
      String name = RecordMapping.columnName(at < 0 ? line : line.substring(0, at));
      if (heading.matches()) {
        section = Json.object();
        tree.add(record, RecordMapping.columnName(heading.group(1)), section);
      } else if (at >= 0 && !name.isEmpty()) {
        tree.add(section, name, TextNode.valueOf(unquoted(BLANK.trimFrom(line.substring(at + 1)))));
      } else if (!record.isEmpty()) {
        // Above the first value, such a line is a title.
        tree.add(section, "text", TextNode.valueOf(line));
      }
    }
    if (record.isEmpty()) {
      throw BadEvent.malformed(
          "It has no line such as name=value or name: value. Check the source's format.");
    }
    return record;
  }

  private static String unquoted(String value) {
    return value.length() > 1
            && value.charAt(0) == '"'
            && value.indexOf('"', 1) == value.length() - 1
        ? value.substring(1, value.length() - 1)
        : value;
  }

  static ObjectNode lines(String text, List<CsvDialect> dialects) throws BadEvent {
    ObjectNode record = Json.object();
    ArrayNode lines = record.putArray("lines");
    for (List<String> cells : table(text, 0, dialects)) {
      ObjectNode line = lines.addObject();
      cells.forEach(cell -> line.put("c" + (line.size() + 1), cell));
    }
    return record;
  }

  /** The rows of a message. Without names for the columns, its first line has them. */
  public static List<ObjectNode> csv(String text, Layout layout) throws BadEvent {
    List<String> columns = layout.columns();
    List<List<String>> lines = new ArrayList<>(table(text, columns.size(), layout.dialects()));
    List<String> names =
        columns.isEmpty() && !lines.isEmpty()
            ? lines.remove(0).stream().map(RecordMapping::columnName).toList()
            : columns;
    if (lines.isEmpty() || Set.copyOf(names).size() < names.size()) {
      throw BadEvent.malformed(
          "It has no row below a header of different names. If it has no header, set the source's"
              + " columns.");
    }
    // Each row gets every column.
    new RecordTree().count(Ints.saturatedCast((long) lines.size() * names.size()));
    List<ObjectNode> rows = new ArrayList<>();
    for (List<String> cells : lines) {
      if (cells.size() > names.size()) {
        throw BadEvent.malformed(
            "A row has %d cells, and there are %d columns.".formatted(cells.size(), names.size()));
      }
      ObjectNode row = Json.object();
      names.forEach(name -> row.put(name, row.size() < cells.size() ? cells.get(row.size()) : ""));
      rows.add(row);
    }
    return rows;
  }

  /**
   * The cells of each line that has any, without the empty ones with which a spreadsheet pads it.
   */
  private static List<List<String>> table(String text, int width, List<CsvDialect> dialects)
      throws BadEvent {
    List<String> lines =
        text.replace("\uFEFF", "")
            .lines()
            .filter(line -> !BLANK.matchesAllOf(line))
            .limit(50_001)
            .toList();
    RecordTree bound = new RecordTree();
    List<List<String>> table = new ArrayList<>();
    try {
      CsvDialect dialect = CsvDialect.ofRows(dialects, lines, width);
      for (String line : lines) {
        bound.count(1 + CharMatcher.is(dialect.separator()).countIn(line));
        List<String> cells = dialect.cells(line, false);
        if (cells == null) {
          throw BadEvent.malformed(
              "The line %s has a quote that is not closed. If the file has no quoted cells, set quote: none."
                  .formatted(Json.quoted(TextNode.valueOf(line))));
        }
        int end = cells.size();
        while (end > 0 && cells.get(end - 1).isEmpty()) {
          end--;
        }
        if (end > 0) {
          table.add(cells.subList(0, end));
        }
      }
    } catch (IOException e) {
      throw BadEvent.malformed("Its lines cannot be read (" + e.getMessage() + ").");
    }
    return table;
  }
}
