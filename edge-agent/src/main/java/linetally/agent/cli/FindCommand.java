package linetally.agent.cli;

import static linetally.agent.cli.AgentClient.path;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import linetally.agent.event.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "find",
    description =
        "Finds events by the producer's id, or by a whole value in data, such as a serial.")
final class FindCommand extends Reporting {
  @Parameters(paramLabel = "TEXT")
  private String text;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Stops after N events, at most 1,000. Default: ${DEFAULT-VALUE}.")
  private int limit = 100;

  @Override
  public Integer call() throws IOException {
    if (limit < 1 || limit > 1_000) {
      throw usage("--limit must be from 1 to 1,000.");
    }
    ObjectNode result = Json.object();
    ArrayNode events = result.putArray("events");
    String next = "0";
    try (AgentClient agent = AgentClient.anyway(settings())) {
      for (long searched = 0; next != null && events.size() < limit; ) {
        int left = limit - events.size();
        JsonNode page = agent.get(path("/v1/events?find=%s&limit=%s&after=%s", text, left, next));
        page.path("events").forEach(events::add);
        next = page.path("next").textValue();
        searched += page.path("searched").asLong();
        progress("Searched " + searched + " events");
      }
    }
    if (next != null) {
      err().println("Stopped at the limit of " + limit + " events. There may be more.");
    }
    return report(
        result.put("complete", next == null),
        () -> {
          if (events.isEmpty()) {
            println("No event has that id, or that whole value in its data.");
          } else {
            new Table("action id", "state", "recorded", "source", "id", "type")
                .rows(events, "action_id", "state", "recorded_at", "source", "id", "type")
                .print(out());
          }
        });
  }
}
