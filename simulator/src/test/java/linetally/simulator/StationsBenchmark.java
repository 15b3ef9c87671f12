package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import linetally.simulator.plant.Background;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.StationsFile;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Footprint;
import linetally.simulator.rig.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A Boolean handshake, a transform and a large tree, with the packaged agent. It is run by hand:
 * see docs/performance.md.
 */
class StationsBenchmark {
  private static final int FILES = Integer.getInteger("files", 500_000);
  private static final int FILES_A_DAY = 250;

  @TempDir Path folder;

  private AgentProcess agent(Plant plant, String connection, String source) throws IOException {
    String route =
        RouteSetup.MQTT5
            .configuration(plant, "", "")
            .replace("send-timeout: 1s", "send-timeout: 10s")
            .replace("300ms, timeout: 1s", "2s")
            .replace("[serial, quantity]", "[serial]");
    AgentProcess agent =
        new AgentProcess(
            AgentProcess.findLauncher(),
            Files.createTempDirectory(folder, "agent"),
            route.replace("connections:\n", "connections:\n" + connection)
                + "sources: [{name: st, event-type: part, "
                + source
                + "}]\n");
    agent.start();
    return agent;
  }

  private static long status(AgentProcess agent, String pointer) throws IOException {
    return agent.status().at(pointer).asLong();
  }

  @Test
  void aBooleanHandshakeHandsOverItsParts() throws Exception {
    String tag = "'nsu=http://www.siemens.com/simatic-s7-opcua;s=\"St10\".\"%s\"'";
    try (Plant plant =
            Plant.start(
                RouteSetup.WITH_PLC,
                StationsFile.read(
                    Files.copy(
                        Path.of("../config/stations.yaml"), folder.resolve("stations.yaml"))));
        AgentProcess agent =
            agent(
                plant,
                "  plc: {type: opcua, security: none, url: \"" + plant.opcuaUrl() + "\"}\n",
                "type: opcua-handshake, connection: plc, request: %s, ack: %s, time: %s, time-zone: Europe/Berlin, fields: {result: %s}, transform: '{\"serial\": result.Serial}'"
                    .formatted(
                        Stream.of("DataReady", "DataAck", "Time", "Result")
                            .map(tag::formatted)
                            .toArray()))) {
      EmbeddedAgent.eventually(
          () -> assertThat(agent.status().at("/sources/0/read_until").isTextual()).isTrue());
      long began = System.nanoTime();
      plant.plc().order("st10", 1_000, 0);
      Wait.until(
          "the parts",
          Duration.ofMinutes(3),
          () -> plant.plc().tallies().get(0).acknowledged() == 1_000);
      System.out.printf(
          "A Boolean handshake: %.1f parts a second%n",
          1_000 / ((System.nanoTime() - began) / 1e9));
      EmbeddedAgent.eventually(
          () ->
              assertThat(plant.store().bySerial())
                  .hasSize(1_000)
                  .allSatisfy((serial, entries) -> assertThat(entries).isEqualTo(1)));
    }
  }

  /** Both give the same events. They take turns, and each has a new agent. */
  @Test
  void aTransformCostsLittle() throws Exception {
    Path file =
        Files.write(
            folder.resolve("rows.csv"),
            Stream.concat(
                    Stream.of("serial;made;torque;result;station"),
                    IntStream.range(0, 100_000)
                        .mapToObj(row -> "S%d;06.09.2026 18:19:04;1,52;OK;st40".formatted(row)))
                .toList());
    String steps =
        ", where: 'station != \"\"', transform: '{\"serial\": serial, \"made\": made, \"torque\":"
            + " torque, \"result\": result = \"OK\" ? \"OK\" : \"NOK\", \"station\":"
            + " $lowercase(station)}'";
    for (String more : List.of("", steps, "", steps, "", steps)) {
      Path results = Files.createTempDirectory(folder, "results");
      try (Plant plant = RouteSetup.MQTT5.plant(false);
          AgentProcess agent =
              agent(
                  plant,
                  "",
                  "type: folder, path: '"
                      + results
                      + "', id: '{serial}', time: '{made}', numbers: [torque], poll: 100ms"
                      + more)) {
        // Paused, so that the source has the processor to itself.
        agent.reviewer().post("/v1/routes/parts/pause", Jsons.object());
        Files.createLink(results.resolve("rows.csv"), file);
        long began = System.nanoTime();
        Wait.until(
            "the rows",
            Duration.ofMinutes(5),
            () -> status(agent, "/sources/0/recorded") == 100_000);
        System.out.printf(
            "%s: %.0f rows a second%n",
            more.isEmpty() ? "No transform" : "A transform",
            100_000 / ((System.nanoTime() - began) / 1e9));
        assertThat(status(agent, "/sources/0/held")).isZero();
      }
    }
  }

  @Test
  void anIdleTreeCostsLittle() throws Exception {
    Path results = folder.resolve("results");
    Path today = results;
    for (int file = 0; file < FILES; file++) {
      if (file % FILES_A_DAY == 0) {
        today =
            Files.createDirectories(
                results.resolve(
                    LocalDate.of(2021, 1, 1)
                        .plusDays(file / FILES_A_DAY)
                        .toString()
                        .replace('-', '/')));
      }
      Files.writeString(
          today.resolve("S" + file + ".xml"),
          "<Report><serial>S" + file + "</serial><old>1</old></Report>");
    }
    // The old files are skipped, which leaves the same marks and takes no time for sending.
    try (Plant plant = RouteSetup.MQTT5.plant(false);
        AgentProcess agent =
            agent(
                plant,
                "",
                "type: folder, path: '"
                    + results
                    + "', files: '**/*.xml', id: '{serial}', where: '$not($exists(old))', settle:"
                    + " 2s")) {
      long began = System.nanoTime();
      Wait.until(
          "the tree",
          Duration.ofHours(1),
          () -> {
            Background.pause(1_000);
            return status(agent, "/sources/0/skipped") == FILES;
          });
      System.out.printf("%d files read in %.0f s%n", FILES, (System.nanoTime() - began) / 1e9);
      for (String run : List.of("after the first read", "after a restart")) {
        // The daily verification of the ledger begins soon after each start, and is no part of
        // watching.
        long starts = run.contains("restart") ? 2 : 1;
        Wait.until(
            "the verification",
            Duration.ofMinutes(30),
            () ->
                agent
                        .service()
                        .log()
                        .lines()
                        .filter(line -> line.contains("Verified the ledger"))
                        .count()
                    >= starts);
        Background.pause(40_000);
        Duration before = Footprint.processorTime(agent.service());
        Background.pause(60_000);
        double share = Footprint.processorTime(agent.service()).minus(before).toMillis() / 600.0;
        long recorded = status(agent, "/sources/0/recorded");
        Files.writeString(
            today.resolve("new" + recorded + ".xml"),
            "<Report><serial>new" + recorded + "</serial></Report>");
        began = System.nanoTime();
        Wait.until(
            "the new file",
            Duration.ofMinutes(1),
            () -> status(agent, "/sources/0/recorded") == recorded + 1);
        System.out.printf(
            "Idle %s: %.1f%% of a core for the whole agent; a new file is read in %.1f s%n",
            run, share, (System.nanoTime() - began) / 1e9);
        assertThat(status(agent, "/sources/0/gap_count")).isZero();
        agent.service().stop();
        agent.start();
      }
    }
  }
}
