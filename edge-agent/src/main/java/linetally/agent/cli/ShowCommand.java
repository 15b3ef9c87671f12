package linetally.agent.cli;

import static linetally.agent.cli.AgentClient.path;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import linetally.agent.event.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "show", description = "Shows one event, and its timeline on each of its routes.")
final class ShowCommand extends Reporting {
  @Parameters(paramLabel = "ACTION_ID")
  private String actionId;

  @Override
  public Integer call() throws IOException {
    try (AgentClient agent = AgentClient.anyway(settings())) {
      JsonNode event = agent.get(path("/v1/events/%s", actionId));
      return report(
          event,
          () -> {
            print(event);
            event
                .path("deliveries")
                .valueStream()
                .skip(1)
                .forEach(
                    also -> {
                      out().println();
                      print(also);
                    });
          });
    }
  }

  private void print(JsonNode event) {
    Table facts = new Table();
    for (String field :
        List.of(
            "action_id",
            "route",
            "state",
            "purged",
            "confirmed_by",
            "reason",
            "question",
            "evidence",
            "event",
            "corrected_by")) {
      JsonNode value = event.path(field);
      if (value.isValueNode() || !value.isEmpty()) {
        facts.row(List.of(field.replace('_', ' '), Json.text(value)));
      }
    }
    facts.print(out());
    out().println();
    (event.has("purged")
            ? new Table().rows(event.path("decided"), "time", "decision", "by", "note")
            : new Table().rows(event.path("history"), "time", "text"))
        .print(out());
  }
}
