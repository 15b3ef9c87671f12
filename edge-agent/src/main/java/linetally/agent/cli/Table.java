package linetally.agent.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import linetally.agent.support.Words;

/** Columns of text for a terminal. */
final class Table {
  private final List<List<String>> rows = new ArrayList<>();

  Table(String... header) {
    if (header.length > 0) {
      rows.add(List.of(header));
    }
  }

  /** A producer's or a server's text must not steer the terminal. */
  static String printable(String text) {
    return Words.oneLine(text);
  }

  Table row(List<String> cells) {
    rows.add(cells.stream().map(Table::printable).toList());
    return this;
  }

  /** A row for each object, with the named fields. */
  Table rows(Iterable<JsonNode> objects, String... fields) {
    objects.forEach(
        object -> row(Arrays.stream(fields).map(field -> object.path(field).asText()).toList()));
    return this;
  }

  void print(PrintWriter out) {
    int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        widths[i] = Math.max(widths[i], row.get(i).length());
      }
    }
    for (List<String> row : rows) {
      out.println(
          IntStream.range(0, row.size())
              .mapToObj(i -> Strings.padEnd(row.get(i), widths[i] + 2, ' '))
              .collect(Collectors.joining())
              .stripTrailing());
    }
  }
}
