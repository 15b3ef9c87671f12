package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Footprint;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Wait;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Drains a backlog with the packaged agent and its 128 MB heap, and prints the rate and the heap
 * that stays in use. It is run by hand: see docs/performance.md.
 */
class BacklogBenchmark {
  private static final int EVENTS = Integer.getInteger("events", 200_000);

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"MQTT5", "OPCUA"})
  void aBacklogDrains(Wiring wiring) throws Exception {
    try (Plant plant = wiring.plant(false);
        AgentProcess agent =
            new AgentProcess(
                AgentProcess.findLauncher(),
                folder,
                wiring
                    .configuration(plant, "", "")
                    .replace("send-timeout: 1s", "recheck-after: 1h")
                    .replace("300ms, timeout: 1s", "5s"))) {
      agent
          .service()
          .environment()
          .put("EDGE_AGENT_JAVA_OPTS", System.getProperty("agent.options", ""));
      agent.start();
      agent.output("route", "pause", "parts");
      Producer producer = new Producer(agent.producer(), "line3");
      for (int made = 0; made < EVENTS; made += 1_000) {
        if (made == 1_000 || made % (EVENTS / 4) == 0) {
          System.out.printf("%s: %,d events wait, live heap %s%n", wiring, made, liveHeap(agent));
        }
        producer.report(
            IntStream.range(made, made + 1_000)
                .mapToObj(number -> Producer.padded(Producer.part("line3", number)))
                .toList());
      }
      System.out.printf("%s: %,d events wait, live heap %s%n", wiring, EVENTS, liveHeap(agent));

      long began = System.nanoTime();
      agent.reviewer().post("/v1/routes/parts/resume", Jsons.object());
      Wait.until(
          "the backlog to drain",
          Duration.ofMinutes(30),
          () -> agent.reviewer().get("/v1/status").at("/counts/confirmed").asInt() == EVENTS);
      double seconds = (System.nanoTime() - began) / 1e9;

      System.out.printf(
          "%s: confirmed %,.0f events/s, live heap %s, peak resident %d MB%n",
          wiring, EVENTS / seconds, liveHeap(agent), Footprint.peakResident(agent.service()));
      agent.service().stop();
      System.out.printf(
          "%s: %d bytes of tables an event%n",
          wiring, FileUtils.sizeOfDirectory(folder.resolve("data/ledger/seg0").toFile()) / EVENTS);
      assertThat(plant.store().writes()).isEqualTo(plant.store().actionIds()).isEqualTo(EVENTS);
    }
  }

  private static String liveHeap(AgentProcess agent) throws IOException {
    return Footprint.liveHeap(agent.service()) + " MB";
  }
}
