package linetally.agent.folder;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.intake.Item;
import linetally.agent.intake.RecordShape;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads a CSV result file. Its header is the first row that has the id's columns, and that row
 * shows the separator.
 */
final class CsvRecords {
  private static final int MAX_TITLE_LINES = 200;
  private static final int MAX_LINE = 128 * 1024;

  /**
   * A quoted cell may hold line breaks, but a quote that is never closed must not swallow the file.
   */
  private static final int MAX_LINES_IN_A_ROW = 20;

  private record Line(long number, String text, boolean ended) {}

  private final RecordShape shape;
  private final String name;
  private final BufferedReader text;
  private final Deque<Line> ahead = new ArrayDeque<>();
  private long lines;
  private CSVFormat format = CSVFormat.RFC4180;
  private List<String> header = List.of();

  CsvRecords(RecordShape shape, String name, Reader text) {
    this.shape = shape;
    this.name = name;
    this.text = new BufferedReader(text);
  }

  void read(FileRecords sink) throws IOException, BadEvent {
    if (!findHeader()) {
      return;
    }
    for (Line first = next(); first != null; first = next()) {
      List<Line> row = new ArrayList<>(List.of(first));
      List<String> cells = cells(first.text(), format);
      for (Line more;
          cells == null && row.size() < MAX_LINES_IN_A_ROW && (more = next()) != null; ) {
        row.add(more);
        // Strictly, or the next row's opening quote would pass for this one's closing quote.
        cells =
            cells(
                row.stream().map(Line::text).collect(Collectors.joining("\n")),
                format.builder().setTrailingData(false).get());
      }
      boolean atEnd = cells == null && row.size() < MAX_LINES_IN_A_ROW;
      if (row.size() > 1 && (cells == null || cells.size() != header.size())) {
        Lists.reverse(row.subList(1, row.size())).forEach(ahead::addFirst);
        sink.take(unreadable(first, "It has a quote that is not closed."), atEnd);
      } else if (cells == null) {
        sink.take(unreadable(first, "It has a quote that is not closed."), true);
      } else if (isHeader(cells)) {
        useHeader(cells);
      } else if (!cells.stream().allMatch(String::isEmpty)) {
        sink.take(item(first, cells), !row.get(row.size() - 1).ended());
      }
    }
  }

  /** Returns false for a file with nothing in it. */
  private boolean findHeader() throws IOException, BadEvent {
    boolean empty = true;
    for (Line line = next(); line != null && lines <= MAX_TITLE_LINES; line = next()) {
      empty &= line.text().isBlank();
      for (char separator : ",;\t|".toCharArray()) {
        format =
            CSVFormat.RFC4180
                .builder()
                .setDelimiter(separator)
                .setIgnoreSurroundingSpaces(separator != '\t')
                .setTrailingData(true)
                .get();
        List<String> cells = cells(line.text(), format);
        if (cells != null && isHeader(cells)) {
          useHeader(cells);
          return true;
        }
      }
    }
    if (empty) {
      return false;
    }
    throw BadEvent.malformed(
        "It has no header row with the columns "
            + String.join(", ", shape.idColumns())
            + ". Check the source's id and encoding.");
  }

  private boolean isHeader(List<String> cells) {
    List<String> wanted = shape.idColumns();
    return cells.stream()
        .filter(cell -> !cell.isEmpty() && !Character.isDigit(cell.charAt(0)))
        .map(RecordShape::columnName)
        .toList()
        .containsAll(wanted);
  }

  private void useHeader(List<String> cells) throws BadEvent {
    if (cells.stream().anyMatch(ResultFiles::garbled)) {
      throw BadEvent.malformed(ResultFiles.WRONG_ENCODING);
    }
    header = cells.stream().map(RecordShape::columnName).toList();
    for (String column : header) {
      if (!column.isEmpty() && Collections.frequency(header, column) > 1) {
        throw BadEvent.malformed("Its header has the column " + column + " twice.");
      }
    }
    for (String column : shape.columns()) {
      if (!header.contains(column)) {
        throw BadEvent.malformed(
            "Its header has no column " + column + ", which the source's settings name.");
      }
    }
  }

  private Item item(Line line, List<String> cells) {
    if (line.text().length() > MAX_LINE) {
      return unreadable(line, "It is longer than the limit of 128 KiB.");
    }
    if (cells.stream().anyMatch(ResultFiles::garbled)) {
      return unreadable(line, ResultFiles.WRONG_ENCODING);
    }
    ObjectNode record = Json.object();
    for (int i = 0; i < Math.max(header.size(), cells.size()); i++) {
      String column = i < header.size() ? header.get(i) : "";
      if (i >= cells.size() ? !column.isEmpty() : i >= header.size() && !cells.get(i).isEmpty()) {
        return unreadable(
            line, "It has %d cells, and the header has %d.".formatted(cells.size(), header.size()));
      }
      if (!column.isEmpty()) {
        record.put(column, cells.get(i));
      }
    }
    try {
      return shape.read(record, Map.of());
    } catch (BadEvent e) {
      return unreadable(line, e.getMessage());
    }
  }

  private Item unreadable(Line line, String cause) {
    return Item.unreadable(
        line.text(), line.text(), name + ", line " + line.number() + ": " + cause);
  }

  /** The cells of one row, or null if a quote is still open. */
  private static @Nullable List<String> cells(String row, CSVFormat format) throws IOException {
    if (row.indexOf('"') < 0) {
      return Splitter.on(format.getDelimiterString()).trimResults().splitToList(row);
    }
    try (CSVParser parser = CSVParser.parse(row, format)) {
      return parser.stream()
          .flatMap(CSVRecord::stream)
          .map(CharMatcher.whitespace()::trimFrom)
          .toList();
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof CSVException) {
        return null;
      }
      throw e;
    }
  }

  /** Reads a line, but keeps only as much as shows that it is too long. */
  private @Nullable Line next() throws IOException {
    if (!ahead.isEmpty()) {
      return ahead.removeFirst();
    }
    StringBuilder line = new StringBuilder();
    int c = text.read();
    for (; c >= 0 && c != '\n' && c != '\r'; c = text.read()) {
      if (line.length() <= MAX_LINE) {
        line.append((char) c);
      }
    }
    text.mark(1);
    if (c == '\r' && text.read() != '\n') {
      text.reset();
    }
    return c < 0 && line.isEmpty() ? null : new Line(++lines, line.toString(), c >= 0);
  }
}
