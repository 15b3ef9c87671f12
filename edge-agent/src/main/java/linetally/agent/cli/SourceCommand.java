package linetally.agent.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.math.BigDecimal;
import linetally.agent.event.Json;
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
    return Table.printable(
        "%s, %s, %s to %s: %s%s"
            .formatted(
                gap.path("id"),
                gap.path("state").asText(),
                gap.hasNonNull("start") ? "from " + gap.path("start").asText() : "up",
                gap.path("end").asText(),
                gap.path("detail").asText(),
                why.isMissingNode()
                    ? ""
                    : " Explained by %s%s: %s"
                        .formatted(
                            why.path("by").asText(),
                            why.hasNonNull("quantity")
                                ? ", with quantity " + why.path("quantity")
                                : "",
                            why.path("note").asText())));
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
          JsonNode page =
              agent.get(
                  "/v1/gaps?limit=1000&source=" + AgentClient.escape(name) + "&after=" + next);
          page.path("gaps")
              .forEach(gap -> report(gap, () -> out().println("Gap " + describe(gap))));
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

    @Override
    public Integer call() throws IOException {
      try (AgentClient agent = AgentClient.running(settings())) {
        JsonNode result =
            agent.post(
                "/v1/gaps/explain?source="
                    + AgentClient.escape(name)
                    + "&gap="
                    + AgentClient.escape(gap),
                Json.object()
                    .put("note", note)
                    .put("quantity", quantity)
                    .put("by", by == null ? DecideCommand.login() : by)
                    .put("claimed", by != null));
        return report(
            result,
            () ->
                out()
                    .println(
                        Table.printable(
                            "Gap %s of source %s is explained, in the name of %s."
                                .formatted(gap, name, result.path("by").asText()))));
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
        return report(
            agent.post("/v1/sources/clear?source=" + AgentClient.escape(name), Json.object()),
            () -> out().println("The incidents of source " + name + " are closed."));
      }
    }
  }
}
