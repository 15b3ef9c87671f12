package linetally.agent.cli;

import static linetally.agent.cli.AgentClient.path;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.math.BigDecimal;
import linetally.agent.event.Json;
import linetally.agent.operation.audit.Actor;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "source",
    description = "A source's gaps and incidents.",
    subcommands = {
      SourceCommand.Gaps.class,
      SourceCommand.Explain.class,
      SourceCommand.Clear.class
    })
final class SourceCommand {
  /** A gap of the API in one line. */
  static String describe(JsonNode gap) {
    JsonNode why = gap.path("explanation");
    String from = gap.hasNonNull("start") ? "from " + gap.path("start").asText() : "up";
    String line =
        "%s, %s, %s to ".formatted(gap.path("id"), gap.path("state").asText(), from)
            + gap.path("end").asText()
            + ": "
            + gap.path("detail").asText();
    if (!why.isMissingNode()) {
      String quantity = why.hasNonNull("quantity") ? ", with quantity " + why.path("quantity") : "";
      line +=
          " Explained by " + why.path("by").asText() + quantity + ": " + why.path("note").asText();
    }
    return Table.printable(line);
  }

  @Command(
      name = "gaps",
      description = "Lists the spans in which a source may have missed parts, a line each.")
  static final class Gaps extends Reporting {
    @Parameters(paramLabel = "NAME")
    private String name;

    @Override
    public Integer call() throws IOException {
      try (AgentClient agent = AgentClient.running(settings())) {
        for (String next = "0"; next != null; ) {
          JsonNode page = agent.get(path("/v1/gaps?limit=1000&source=%s&after=%s", name, next));
          page.path("gaps").forEach(gap -> report(gap, "Gap " + describe(gap)));
          next = page.path("next").textValue();
        }
      }
      return 0;
    }
  }

  @Command(name = "explain", description = "Closes a gap in a person's name.")
  static final class Explain extends Reporting {
    @Parameters(index = "0", paramLabel = "NAME")
    private String name;

    @Parameters(index = "1", paramLabel = "GAP", description = "Its number, or several as 3-7.")
    private String gap;

    @Option(
        names = "--note",
        required = true,
        paramLabel = "TEXT",
        description = "What happened, and what was done about it.")
    private String note = "";

    @Option(
        names = "--quantity",
        paramLabel = "N",
        description = "How many parts were missed. It is noted, and not sent.")
    private @Nullable BigDecimal quantity;

    @Option(
        names = "--by",
        paramLabel = "NAME",
        description = "Who explains. It is recorded as claimed. Default: your login.")
    private @Nullable String by;

    @Option(
        names = "--together",
        description = "Also closes the open gaps of the same restart or outage, of any source.")
    private boolean together;

    @Override
    public Integer call() throws IOException {
      try (AgentClient agent = AgentClient.running(settings())) {
        ObjectNode body =
            Json.object().put("note", note).put("quantity", quantity).put("together", together);
        body.put("by", by == null ? Actor.ofProcess().login() : by).put("claimed", by != null);
        JsonNode result = agent.post(path("/v1/gaps/explain?source=%s&gap=%s", name, gap), body);
        String who = result.path("by").asText();
        return report(
            result,
            () ->
                printText(
                    "Gap %s of source %s is explained%s, in the name of %s.",
                    gap,
                    name,
                    together
                        ? " with those of its time (" + result.path("together").asText() + ")"
                        : "",
                    who));
      }
    }
  }

  @Command(name = "clear", description = "Closes a source's incidents. Their cases stay.")
  static final class Clear extends Reporting {
    @Parameters(paramLabel = "NAME")
    private String name;

    @Override
    public Integer call() throws IOException {
      try (AgentClient agent = AgentClient.running(settings())) {
        JsonNode result = agent.post(path("/v1/sources/clear?source=%s", name), Json.object());
        return report(result, "The incidents of source " + name + " are closed.");
      }
    }
  }
}
