package linetally.simulator.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import linetally.simulator.plant.Fault;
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
    name = "fault",
    showDefaultValues = false,
    description = "Switches a fault of a running simulator. With no name, it lists them.")
final class FaultCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Parameters(
      arity = "0..1",
      paramLabel = "NAME",
      description =
          "A fault; clear, to switch all off; reset, to cold-start the PLC; or renumber, to restart"
              + " the OPC UA server with other namespace indexes.")
  private @Nullable String name;

  @Option(names = "--off", description = "Switches it off.")
  private boolean off;

  @Option(
      names = "--count",
      paramLabel = "N",
      description = "Hits N writes, and then goes off. Default: until it is switched off.")
  private @Nullable Long count;

  @Option(
      names = "--rate",
      paramLabel = "SHARE",
      description = "Hits this share of the writes, from 0 to 1. Default: all.")
  private @Nullable Double rate;

  @Option(
      names = "--match",
      paramLabel = "TEXT",
      description = "Hits only writes that hold this text.")
  private @Nullable String match;

  @Option(
      names = "--delay",
      paramLabel = "TIME",
      converter = Millis.class,
      description = "How late act-late is. Default: 15s.")
  private @Nullable Long delay;

  @Mixin private PlantOption plant = new PlantOption();

  @Option(names = "--json", description = "Prints JSON.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    check();
    JsonNode faults =
        plant.call(
            "/faults",
            name == null
                ? null
                : Jsons.object()
                    .put("fault", name)
                    .put("off", off)
                    .put("count", count)
                    .put("rate", rate)
                    .put("match", match)
                    .put("delay", delay));
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(faults);
      return 0;
    }
    for (Fault fault : Fault.values()) {
      JsonNode state = faults.path(fault.word());
      if (name == null || name.equalsIgnoreCase(fault.word())) {
        out.printf(
            "%-17s %-4s %-9s %s%n",
            fault.word(),
            state.path("on").asBoolean() ? "on" : "off",
            fault.perWrite() ? state.path("hits") + " hit" : "",
            fault.effect());
      }
    }
    if (name != null && Fault.named(name).isEmpty()) {
      out.println(
          name.equals("clear")
              ? "Every fault is off."
              : name.equals("reset")
                  ? "The PLC has lost its sequences and its counter."
                  : "The OPC UA server has restarted with other namespace indexes.");
    }
    return 0;
  }

  private void check() {
    Optional<Fault> fault = Optional.ofNullable(name).flatMap(Fault::named);
    if (name != null && fault.isEmpty() && !Set.of("clear", "reset", "renumber").contains(name)) {
      throw usage(
          "There is no fault "
              + name
              + ". There are: "
              + Arrays.stream(Fault.values()).map(Fault::word).collect(Collectors.joining(", "))
              + ".");
    }
    if ((count != null || rate != null || match != null || delay != null)
        && !fault.map(Fault::perWrite).orElse(false)) {
      throw usage(
          "--count, --rate, --match and --delay are for a fault that hits single writes. The others"
              + " are on until --off.");
    }
    if ((count != null && count < 1) || (rate != null && !(rate > 0 && rate <= 1))) {
      throw usage("--count is at least 1, and --rate is above 0 and at most 1.");
    }
  }

  private CommandLine.ParameterException usage(String message) {
    return new CommandLine.ParameterException(spec.commandLine(), message);
  }
}
