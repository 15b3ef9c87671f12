package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Ports;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Service;
import linetally.simulator.rig.Tally;
import linetally.simulator.rig.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged simulator, as the README and the manual use it. */
class CommandsLongRun {
  private static final String SIMULATOR =
      Path.of("target/plc-simulator/bin/plc-simulator").toAbsolutePath().toString();

  @TempDir Path folder;

  private String run(int status, String... arguments) throws Exception {
    Path out = folder.resolve("out.txt");
    Process process =
        new ProcessBuilder(Stream.concat(Stream.of(SIMULATOR), Stream.of(arguments)).toList())
            .redirectErrorStream(true)
            .redirectOutput(out.toFile())
            .start();
    Set<ProcessHandle> started = new HashSet<>();
    try {
      Wait.until(
          "plc-simulator",
          Duration.ofMinutes(4),
          () -> {
            process.descendants().forEach(started::add);
            return !process.isAlive();
          });
    } finally {
      process.destroy();
    }
    assertThat(process.exitValue()).as(Files.readString(out)).isEqualTo(status);
    assertThat(started).as("what it left running").noneMatch(ProcessHandle::isAlive);
    return Files.readString(out);
  }

  @Test
  void aShortDrillTellsTheAgentFromTheUsualWays() throws Exception {
    String printed = run(0, "drill", "--events", "200", "--seed", "7", "--json");
    JsonNode report = Jsons.parse(printed.substring(printed.indexOf('{')));
    assertThat(report.path("stalls"))
        .hasSize(10)
        .allSatisfy(
            row ->
                assertThat(
                        row.path("stored_twice").asInt() <= row.path("duplicates_reported").asInt())
                    .as(row.toString())
                    .isEqualTo(row.path("gateway").asText().equals("linetally")));
    List<JsonNode> rows = report.path("rows").valueStream().toList();
    assertThat(rows)
        .hasSize(21)
        .allMatch(row -> row.path("made").asInt() == 200 && row.path("faults").asInt() > 0);
    assertThat(rows)
        .allSatisfy(
            row ->
                assertThat(
                        row.path("stored_twice").asInt() + row.path("silently_lost").asInt() == 0)
                    .as(row.toString())
                    .isEqualTo(row.path("gateway").asText().equals("linetally")));
  }

  @Test
  void theExampleConfigurationWorksAndFaultsSwitchWhileItRuns() throws Exception {
    String mqtt = "" + Ports.free();
    String opcua = "" + Ports.free();
    String http = "" + Ports.free();
    Http store = new Http("http://127.0.0.1:" + http, "");
    String example =
        Files.readString(Path.of("../config/simulator.yaml"))
            .replace("11883", mqtt)
            .replace("14840", opcua)
            .replace("18080", http);
    try (Service plant =
            new Service(
                List.of(
                    SIMULATOR,
                    "run",
                    "--mqtt-port",
                    mqtt,
                    "--opcua-port",
                    opcua,
                    "--http-port",
                    http),
                folder.resolve("plant.log"),
                () -> store.answers("/tally"));
        EmbeddedAgent site =
            new EmbeddedAgent(folder, example.substring(example.indexOf("connections:")))) {
      plant.start();
      assertThat(
              run(
                  0,
                  "fault",
                  "deliver-twice",
                  "--count",
                  "1",
                  "--match",
                  "0600000001",
                  "--url",
                  "http://127.0.0.1:" + http))
          .containsPattern("deliver-twice +on");
      site.make(3);
      new Producer(site.api(), "press")
          .report(List.of(Producer.part("press", 7).put("type", "press.stroke")));
      site.awaitCounts("confirmed 3, review 1");
      assertThat(store.get("/tally").toString())
          .isEqualTo("{\"writes\":5,\"action_ids\":4,\"stored_twice\":1}");
      assertThat(run(2, "fault", "lose-replies")).contains("There is no fault lose-replies");
    }
  }

  @Test
  void theTallyCatchesADoubleCountAndASilentLoss() {
    Map<String, Integer> entries = Map.of("once", 1, "twice", 2, "held", 0, "lost", 0);
    assertThat(Tally.count(entries.keySet(), entries::get, Set.of("held", "twice")))
        .isEqualTo(new Tally(4, 1, 1, 1, 1));
    assertThat(List.of(new Tally(1, 0, 1, 0, 0), new Tally(1, 0, 0, 0, 1)))
        .noneMatch(Tally::keepsTheGuarantee);
  }
}
