package linetally.agent.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Strings;
import java.io.PrintWriter;
import java.util.EnumMap;
import java.util.Map;
import linetally.agent.event.Json;
import linetally.agent.review.DecisionResult;
import linetally.agent.review.files.inbox.DecisionImport;
import linetally.agent.support.Words;

/** Prints a receipt as its lines come, so that any number of them fits in memory. */
final class ReceiptPrinter implements DecisionImport.Receipt {
  private final PrintWriter out;
  private final boolean json;
  private final Map<DecisionResult.Result, Integer> counts =
      new EnumMap<>(DecisionResult.Result.class);

  ReceiptPrinter(PrintWriter out, boolean json) {
    this.out = out;
    this.json = json;
  }

  @Override
  public void add(DecisionImport.Line line) {
    if (json) {
      var json = Json.object().put("row", Strings.emptyToNull(line.row()));
      json.put("action_id", line.actionId())
          .put("decision", line.decision())
          .setAll(line.answer().json());
      out.print((counts.isEmpty() ? "{\"results\":[" : ",") + Json.text(json));
    } else {
      String row = line.row().isEmpty() ? "" : "row %-5s  ".formatted(line.row());
      String result =
          "%-15s  %s".formatted(Words.of(line.answer().result()), line.answer().detail());
      out.println(
          Table.printable(
              "%s%-26s  %-9s  %s".formatted(row, line.actionId(), line.decision(), result)));
    }
    counts.merge(line.answer().result(), 1, Integer::sum);
  }

  /** Prints the counts, and returns the exit status: 1 if any decision was stale or wrong. */
  int finish() {
    ObjectNode numbers = Json.object();
    counts.forEach((result, count) -> numbers.put(Words.of(result), count));
    out.println(
        json
            ? (counts.isEmpty() ? "{\"results\":[" : "") + "],\"counts\":" + numbers + "}"
            : "In all: " + DecisionImport.summary(counts) + ".");
    return counts.keySet().stream().anyMatch(DecisionResult.Result::needsAttention) ? 1 : 0;
  }
}
