package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.math.Quantiles;
import java.io.IOException;
import java.io.Writer;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Station;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Footprint;
import linetally.simulator.rig.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The sources' rates, with the packaged agent and its 128 MB heap. It is run by hand: see
 * docs/performance.md.
 */
class SourcesBenchmark {
  private static final int TURNS = 8;
  private static final int ROWS_IN_A_TURN = 50;

  @TempDir Path folder;

  private static String route(Plant plant) {
    return RouteSetup.MQTT5
        .configuration(plant, "", "")
        .replace("send-timeout: 1s", "send-timeout: 10s")
        .replace("300ms, timeout: 1s", "2s")
        .replace("[serial, quantity]", "[serial]");
  }

  @ParameterizedTest
  @CsvSource({"1, 600, 0", "50, 20, 1000"})
  void stationsHandOverTheirParts(int stations, int parts, long partTime) throws Exception {
    String sources =
        IntStream.rangeClosed(1, stations)
            .mapToObj(
                number ->
                    "  - {name: st%d, type: opcua-handshake, connection: line, event-type: part, sequence: \"@Seq\", ack: \"@Ack\", fields: {serial: \"@Serial\", quantity: \"@Quantity\"}}\n"
                        .formatted(number)
                        .replace("@", "nsu=urn:plant;s=Out" + (number == 1 ? "" : number) + "."))
            .collect(Collectors.joining("", "sources:\n", ""));
    try (Plant plant =
            Plant.start(
                new Plant.Settings(
                    InetAddress.getLoopbackAddress(),
                    0,
                    0,
                    0,
                    "127.0.0.1",
                    false,
                    0,
                    1,
                    stations,
                    10));
        AgentProcess agent =
            new AgentProcess(
                AgentProcess.findLauncher(),
                folder,
                route(plant)
                        .replace(
                            "connections:\n",
                            "connections:\n  line: {type: opcua, security: none, url: \""
                                + plant.opcuaUrl()
                                + "\"}\n")
                    + sources)) {
      agent.start();
      EmbeddedAgent.eventually(
          () -> assertThat(agent.status().findValuesAsText("condition")).containsOnly("running"));
      long began = System.nanoTime();
      plant.plc().order(parts, partTime);
      AtomicBoolean stopped = new AtomicBoolean();
      Wait.until(
          "the parts",
          Duration.ofMinutes(3),
          () -> {
            stopped.compareAndSet(
                false, plant.plc().tallies().stream().anyMatch(Station.Tally::stopped));
            return plant.plc().tallies().stream().allMatch(tally -> tally.acknowledged() == parts);
          });
      double seconds = (System.nanoTime() - began) / 1e9;
      System.out.printf(
          "%d stations: %d parts each in %.1f s; %.1f a second; a queue was full: %s%n",
          stations, parts, seconds, parts / seconds, stopped);
      EmbeddedAgent.eventually(
          () ->
              assertThat(plant.store().bySerial())
                  .hasSize(stations * parts)
                  .allSatisfy((serial, entries) -> assertThat(entries).isEqualTo(1)));
    }
  }

  @Test
  void aLargeFileIsReadAsAStream() throws Exception {
    Path results = Files.createDirectory(folder.resolve("results"));
    try (Plant plant = RouteSetup.MQTT5.plant(false);
        AgentProcess agent =
            new AgentProcess(
                AgentProcess.findLauncher(),
                folder,
                route(plant)
                    + "sources: [{name: screwing, type: folder, path: results, event-type: screw,"
                    + " id: \"{run_id}\", time: \"{date} {time}\", numbers: [torque], poll:"
                    + " 100ms}]\n")) {
      agent.start();
      Path file =
          Files.write(
              folder.resolve("large.csv"),
              Stream.concat(
                      Stream.of("run_id;serial;date;time;torque;curve"),
                      IntStream.range(0, 100_000)
                          .mapToObj(
                              run ->
                                  "%d;4%013d;06.09.2024;18:19:04;1,52;%s"
                                      .formatted(run, run, "x".repeat(1_400))))
                  .toList());
      long size = Files.size(file);
      long began = System.nanoTime();
      Files.move(file, results.resolve("large.csv"));
      Wait.until(
          "the rows",
          Duration.ofMinutes(5),
          () -> agent.status().at("/counts/confirmed").asInt() == 100_000);
      System.out.printf(
          "1 file of 100,000 rows and %d MB: confirmed in %.0f s%n",
          size / 1_000_000, (System.nanoTime() - began) / 1e9);
      assertThat(plant.store().writes()).isEqualTo(100_000);
    }
  }

  private static String longRow(int run) {
    return "%d;4%013d;%s\n".formatted(run, run, "x".repeat(14_000));
  }

  /** The agent's processor time in milliseconds, and the kilobytes that it has read and written. */
  private static double[] spent(AgentProcess agent) throws IOException {
    List<String> counts =
        Files.readAllLines(Path.of("/proc", Long.toString(agent.service().process().pid()), "io"));
    return DoubleStream.concat(
            DoubleStream.of(Footprint.processorTime(agent.service()).toNanos() / 1e6),
            counts.stream()
                .limit(2)
                .mapToDouble(line -> Double.parseDouble(line.substring("rchar: ".length())) / 1e3))
        .toArray();
  }

  /** Both files go into one ledger, and take turns, so that only their sizes differ. */
  @Test
  void aRowCostsNoMoreInALargeFileThanInASmallOne() throws Exception {
    Path results = Files.createDirectory(folder.resolve("results"));
    List<Path> files = List.of(results.resolve("small.csv"), results.resolve("large.csv"));
    int run = 0;
    for (Path file : files) {
      try (Writer out = Files.newBufferedWriter(file)) {
        out.write("run_id;serial;curve\n");
        for (int end = run + (run == 0 ? 250 : 25_000); run < end; run++) {
          out.write(longRow(run));
        }
      }
    }
    try (Plant plant = RouteSetup.MQTT5.plant(false);
        AgentProcess agent =
            new AgentProcess(
                AgentProcess.findLauncher(),
                folder,
                route(plant)
                        .replace(
                            "topic:",
                            "payload: {actionid: \"{action_id}\", serial: \"{data.serial}\"},"
                                + " topic:")
                    + "    recheck-after: 1h\n"
                    + "sources: [{name: log, type: folder, path: results, event-type: t, id:"
                    + " \"{run_id}\", poll: 20ms}]\n")) {
      agent.start();
      Wait.until(
          "the rows",
          Duration.ofMinutes(5),
          () -> agent.status().at("/counts/confirmed").asInt() == 25_250);
      double[][][] turns = new double[2][3][TURNS];
      for (int turn = 0; turn < 2 * TURNS + 2; turn++) {
        double[] before = spent(agent);
        for (int row = 0; row < ROWS_IN_A_TURN; row++) {
          Files.writeString(
              files.get(turn % 2), "%d;4%013d;x\n".formatted(run, run), StandardOpenOption.APPEND);
          long stored = ++run;
          EmbeddedAgent.eventually(() -> assertThat(plant.store().writes()).isEqualTo(stored));
        }
        double[] after = spent(agent);
        // The first turns warm up.
        for (int i = 0; turn >= 2 && i < after.length; i++) {
          turns[turn % 2][i][turn / 2 - 1] = (after[i] - before[i]) / ROWS_IN_A_TURN;
        }
      }
      // The median, because Derby now and then writes a new log file of 16 MB.
      double[][] cost =
          Arrays.stream(turns)
              .map(file -> Arrays.stream(file).mapToDouble(Quantiles.median()::compute).toArray())
              .toArray(double[][]::new);
      for (int i = 0; i < 2; i++) {
        System.out.printf(
            "A row behind %.1f MB: %.1f ms of processor time, %.0f kB read, %.0f kB written%n",
            Files.size(files.get(i)) / 1e6, cost[i][0], cost[i][1], cost[i][2]);
      }
      IntStream.range(0, 3).forEach(i -> assertThat(cost[1][i]).isLessThan(2 * cost[0][i]));
    }
  }
}
