package linetally.simulator.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import linetally.simulator.bench.Bench;
import linetally.simulator.plant.Jsons;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "bench",
    description = "Measures the agent's speed, memory and disk. It needs Mosquitto.")
final class BenchCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private AgentOption agent = new AgentOption();

  @Option(
      names = "--node-red",
      paramLabel = "DIR",
      description = "Node-RED's folder in node_modules, to run the same posts through it.")
  private @Nullable Path nodeRed;

  @Option(
      names = "--measure",
      split = ",",
      paramLabel = "NAME",
      description =
          "Some of: posts, node-client, far-backlog, commands, cases, opcua, latency, idle,"
              + " lagging-store, slow-sync, large-ledger; or all.")
  private List<String> measures = List.of("posts", "opcua", "latency");

  @Option(
      names = "--events",
      paramLabel = "N",
      description = "Events in a round, from 1,000 to 200,000.")
  private int events = 100_000;

  @Option(names = "--large", paramLabel = "N", description = "Events in the large ledger.")
  private int large = 5_000_000;

  @Option(names = "--json", description = "Prints JSON.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    if (events < 1_000 || events > 200_000 || large < 1 || large > 100_000_000) {
      throw new CommandLine.ParameterException(
          spec.commandLine(),
          "--events must be from 1,000 to 200,000, and --large at most 100,000,000.");
    }
    List<Bench.Figure> figures =
        new Bench(
                agent.launcher(),
                nodeRed,
                events / 1_000 * 1_000,
                large,
                spec.commandLine().getErr())
            .run(chosen());
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(Jsons.object().set("figures", Jsons.MAPPER.valueToTree(figures)).toString());
    } else {
      figures.forEach(
          figure ->
              out.println(
                  (figure.value() >= 100 ? "%-56s %,10.0f %s" : "%-56s %10.2f %s")
                      .formatted(figure.name(), figure.value(), figure.unit())));
    }
    return 0;
  }

  private List<Bench.Measure> chosen() {
    try {
      return measures.contains("all")
          ? List.of(Bench.Measure.values())
          : measures.stream()
              .map(name -> Bench.Measure.valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_')))
              .toList();
    } catch (IllegalArgumentException e) {
      throw new CommandLine.ParameterException(
          spec.commandLine(), "There is no such measure. See --help.", e);
    }
  }
}
