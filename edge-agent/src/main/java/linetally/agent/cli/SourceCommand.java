package linetally.agent.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import linetally.agent.event.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "source",
    description = "A source's gaps and incidents.",
    subcommands = {SourceCommand.Gaps.class, SourceCommand.Clear.class})
final class SourceCommand {
  @Command(
      name = "gaps",
      description = "Lists what a source knows that it has missed, a line each.")
  static final class Gaps extends Reporting {
    @Parameters(paramLabel = "NAME")
    private String name;

    @Override
    public Integer call() throws IOException {
      try (AgentClient agent = AgentClient.running(home())) {
        for (String next = "0"; next != null; ) {
          JsonNode page =
              agent.get(
                  "/v1/gaps?limit=1000&source=" + AgentClient.escape(name) + "&after=" + next);
          page.path("gaps")
              .forEach(
                  gap ->
                      report(
                          gap,
                          () ->
                              out()
                                  .println(
                                      gap.path("time").asText()
                                          + "  "
                                          + gap.path("detail").asText())));
          next = page.path("next").textValue();
        }
      }
      return 0;
    }
  }

  @Command(name = "clear", description = "Closes a source's incidents. Their cases stay.")
  static final class Clear extends Reporting {
    @Parameters(paramLabel = "NAME")
    private String name;

    @Override
    public Integer call() throws IOException {
      try (AgentClient agent = AgentClient.running(home())) {
        return report(
            agent.post("/v1/sources/clear?source=" + AgentClient.escape(name), Json.object()),
            () -> out().println("The incidents of source " + name + " are closed."));
      }
    }
  }
}
