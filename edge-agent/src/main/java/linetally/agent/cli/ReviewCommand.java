package linetally.agent.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import linetally.agent.event.Json;
import picocli.CommandLine.Command;

@Command(
    name = "review",
    description = "Cases: the events that wait for a person.",
    subcommands = {ReviewCommand.Cases.class})
final class ReviewCommand {
  @Command(name = "list", description = "Lists the cases, each with its question.")
  static final class Cases extends Reporting {
    /** Prints page by page, so that any number of cases fits in memory. */
    @Override
    public Integer call() throws IOException {
      long count = 0;
      try (AgentClient agent = AgentClient.anyway(home())) {
        out().print(json() ? "{\"cases\":[" : "");
        for (String next = "0"; next != null; ) {
          JsonNode page = agent.get("/v1/cases?limit=1000&after=" + next);
          for (JsonNode held : page.path("cases")) {
            if (json()) {
              out().print((count == 0 ? "" : ",") + Json.text(held));
            } else {
              out()
                  .printf(
                      "%s  %s  route %s, since %s%n  %s%n",
                      held.path("action_id").asText(),
                      held.path("reason").asText(),
                      held.path("route").asText(),
                      held.path("since").asText(),
                      Table.printable(held.path("question").asText()));
            }
            count++;
          }
          next = page.path("next").textValue();
        }
      }
      out()
          .println(
              json()
                  ? "]}"
                  : count == 0 ? "No cases." : count == 1 ? "1 case." : count + " cases.");
      return 0;
    }
  }
}
