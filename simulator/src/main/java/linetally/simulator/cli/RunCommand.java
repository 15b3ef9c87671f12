package linetally.simulator.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.StationsFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "run",
    description =
        "Starts the OPC UA server, the MQTT broker, the consumer and the store, until it is"
            + " stopped.")
final class RunCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Option(
      names = "--listen",
      paramLabel = "ADDRESS",
      description = "The address to listen on. Nothing here needs a password.")
  private InetAddress listen = InetAddress.getLoopbackAddress();

  @Option(names = "--mqtt-port", paramLabel = "PORT")
  private int mqttPort = 11883;

  @Option(names = "--opcua-port", paramLabel = "PORT")
  private int opcuaPort = 14840;

  @Option(
      names = "--http-port",
      paramLabel = "PORT",
      description = "For the store's lookups, and for the fault command.")
  private int httpPort = 18080;

  @Option(
      names = "--database",
      paramLabel = "PORT",
      description =
          "The port of a database on this PC. The simulator then passes connections on to it, and"
              + " its faults can hit their commits.")
  private @Nullable Integer database;

  @Option(
      names = "--database-port",
      paramLabel = "PORT",
      description = "Where it takes those connections, on loopback.")
  private int databasePort = 15432;

  @Option(
      names = "--advertise",
      paramLabel = "HOST",
      description = "The name that the OPC UA server gives for itself.")
  private String advertise = "localhost";

  @Option(
      names = "--visibility-delay",
      paramLabel = "TIME",
      converter = Millis.class,
      defaultValue = "200ms",
      description = "How long an entry stays hidden from lookups.")
  private long visibilityDelay;

  @Option(
      names = "--unique-key",
      description =
          "The store keeps one entry for each action id, as a deduplicating receiver does.")
  private boolean uniqueKey;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Decides which writes a fault's --rate hits.")
  private long seed = 1;

  @Option(
      names = "--stations",
      paramLabel = "N",
      description = "How many stations the PLC has, up to 99.")
  private int stations = 1;

  @Option(
      names = "--stations-file",
      paramLabel = "FILE",
      description =
          "Your own stations, with their node ids, types and kinds of handshake, in place of"
              + " those.")
  private @Nullable Path stationsFile;

  @Option(
      names = "--cycle-time",
      paramLabel = "TIME",
      converter = Millis.class,
      defaultValue = "10ms",
      description = "Of the PLC's program.")
  private long cycleTime;

  @Override
  public Integer call() throws IOException {
    if (IntStream.of(mqttPort, opcuaPort, httpPort, databasePort, requireNonNullElse(database, 0))
        .anyMatch(port -> port < 0 || port > 65_535)) {
      throw new CommandLine.ParameterException(
          spec.commandLine(), "A port is from 1 to 65535, or 0 for any free one.");
    }
    if (stations < 1 || stations > 99 || cycleTime < 1) {
      throw new CommandLine.ParameterException(
          spec.commandLine(), "--stations is from 1 to 99, and --cycle-time at least 1ms.");
    }
    try (Plant plant =
        Plant.start(
            new Plant.Settings(
                listen,
                mqttPort,
                opcuaPort,
                httpPort,
                advertise,
                uniqueKey,
                visibilityDelay,
                seed,
                stations,
                cycleTime),
            stationsFile == null ? null : StationsFile.read(stationsFile))) {
      PrintWriter out = spec.commandLine().getOut();
      out.println("MQTT broker    " + plant.mqttUrl());
      out.println("OPC UA server  " + plant.opcuaUrl());
      out.println("Store          " + plant.httpUrl() + "/entries?action_id=ID, and /tally");
      if (database != null) {
        out.println("Database       127.0.0.1:" + plant.relayToDatabase(databasePort, database));
      }
      out.println("The plant is ready. Stop it with Ctrl-C.");
      return new CompletableFuture<Integer>().join();
    }
  }
}
