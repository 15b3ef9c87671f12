package linetally.agent.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import linetally.agent.ledger.Disk;
import linetally.agent.rules.State;
import linetally.agent.support.Release;
import linetally.agent.support.Words;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    description = "Shows the counts by route and state, and the open incidents.")
final class StatusCommand extends Reporting {
  @Override
  public Integer call() throws IOException {
    try (AgentClient agent = AgentClient.running(settings())) {
      JsonNode status = agent.status();
      return report(status, () -> print(status));
    }
  }

  private void print(JsonNode status) {
    printf(
        "Agent %s, site %s, version %s%n%n",
        status.path("agent").asText(),
        status.path("site").asText(),
        new Release(status.path("version").asText(), status.path("commit").asText()));
    List<String> states = Arrays.stream(State.values()).map(Words::of).toList();
    Table table =
        new Table().row(Stream.concat(Stream.of("route", "condition"), states.stream()).toList());
    for (JsonNode route : status.path("routes")) {
      table.row(
          Stream.concat(
                  Stream.of(route.path("name"), route.path("condition")),
                  states.stream().map(route.path("counts")::path))
              .map(JsonNode::asText)
              .toList());
    }
    table.print(out());
    out().println();
    if (!status.path("sources").isEmpty()) {
      new Table("source", "type", "condition", "recorded", "held", "gaps", "open", "skipped")
          .rows(
              status.path("sources"),
              "name",
              "type",
              "condition",
              "recorded",
              "held",
              "gap_count",
              "open_gaps",
              "skipped")
          .print(out());
      out().println();
    }
    Iterables.concat(status.path("sources"), status.path("other_gaps")).forEach(this::printGaps);
    JsonNode disk = status.path("disk");
    String lasts = ". At the ledger's present growth, that lasts about " + disk.path("days_left");
    printf(
        "Disk: %s free, of which %s are the reserve%s.%n",
        Disk.words(disk.path("free_bytes").asLong()),
        Disk.words(disk.path("reserve_bytes").asLong()),
        disk.hasNonNull("days_left") ? lasts + " days" : "");
    if (status.path("incidents").isEmpty()) {
      println("No incidents.");
    }
    for (JsonNode incident : status.path("incidents")) {
      printf(
          "Incident %s, since %s%s:%n  %s%n",
          incident.path("id").asText(),
          incident.path("since").asText(),
          incident.has("waiting") ? ", " + incident.path("waiting") + " events waiting" : "",
          Table.printable(incident.path("message").asText()));
    }
    long cases = status.at("/counts/review").asLong() + status.at("/counts/failed").asLong();
    if (cases > 0) {
      printf("Cases that wait for a person: %d. See: edge-agent review list%n", cases);
    }
  }

  private void printGaps(JsonNode source) {
    if (source.path("open_gaps").asLong() > 0) {
      String name = source.path("name").asText();
      source
          .path("gaps")
          .valueStream()
          .filter(gap -> !gap.has("explanation"))
          .forEach(gap -> println("Source " + name + ", gap " + SourceCommand.describe(gap)));
      printf(
          "Open gaps of %s: %s. To close one, run: edge-agent source explain '%s' GAP --note"
              + " TEXT%n%n",
          name, source.path("open_gaps"), name);
    }
  }
}
