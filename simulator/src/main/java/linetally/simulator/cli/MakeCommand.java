package linetally.simulator.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.concurrent.Callable;
import linetally.simulator.plant.Jsons;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "make",
    showDefaultValues = false,
    description = "Has each station of a running simulator make parts, and shows how far they are.")
final class MakeCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private PlantOption plant = new PlantOption();

  @Parameters(
      arity = "0..1",
      paramLabel = "PARTS",
      description = "How many more. With none, it only shows.")
  private int parts;

  @Option(
      names = "--part-time",
      paramLabel = "TIME",
      converter = Millis.class,
      description = "How long a part takes. Default: one cycle.")
  private long partTime;

  @Option(names = "--station", paramLabel = "NAME", description = "Only this one makes them.")
  private @Nullable String only;

  @Override
  public Integer call() throws IOException {
    if (parts < 0) {
      throw new CommandLine.ParameterException(
          spec.commandLine(), "The number of parts cannot be negative.");
    }

    for (JsonNode station :
        plant.call(
            "/line",
            parts == 0
                ? null
                : Jsons.object()
                    .put("parts", parts)
                    .put("part_time", partTime)
                    .put("station", only))) {
      spec.commandLine()
          .getOut()
          .printf(
              "Station %s: %s ordered, %s made, %s acknowledged%s%n",
              station.path("name").asText(),
              station.path("ordered"),
              station.path("made"),
              station.path("acknowledged"),
              station.path("stopped").asBoolean() ? "; stopped, because its queue is full" : "");
    }
    return 0;
  }
}
