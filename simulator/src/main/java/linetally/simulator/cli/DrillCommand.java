package linetally.simulator.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import linetally.simulator.drill.Drill;
import linetally.simulator.drill.Report;
import linetally.simulator.drill.UsualGateways;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "drill",
    description =
        "Runs each of the agent's policies, and the usual ways, under the same faults and kills.")
final class DrillCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private AgentOption agent = new AgentOption();

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Decides which writes the faults hit, and when the kills come.")
  private long seed = 1;

  @Option(
      names = "--events",
      paramLabel = "N",
      description = "Parts for each row, from 100 to 50000.")
  private int events = 2_000;

  @Option(
      names = "--kills",
      paramLabel = "N",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = "At most 100. Default: one for each 1,000 events, and at least one.")
  private @Nullable Integer kills;

  @Option(names = "--json", description = "Prints JSON.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    int killCount = requireNonNullElse(kills, Math.max(1, events / 1_000));
    if (events < 100 || events > 50_000 || killCount < 0 || killCount > 100) {
      throw new CommandLine.ParameterException(
          spec.commandLine(), "--events is from 100 to 50000, and --kills from 0 to 100.");
    }
    Report report =
        new Drill(seed, events, killCount, spec.commandLine().getErr()).run(agent.launcher());
    if (json) {
      spec.commandLine().getOut().println(report.json());
    } else {
      report.print(spec.commandLine().getOut());
    }
    return report.passed() ? 0 : 1;
  }

  /** What the drill starts, and kills. */
  @Command(name = "usual-gateways", hidden = true)
  static final class Gateways implements Callable<Integer> {
    @Parameters private Path plan;

    @Override
    public Integer call() throws IOException {
      UsualGateways.serve(plan);
      return 0;
    }
  }
}
