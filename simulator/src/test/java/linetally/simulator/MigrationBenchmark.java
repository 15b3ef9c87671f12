package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import linetally.agent.event.ActionId;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Faults;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Service;
import linetally.simulator.rig.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Has the release of format 1, whose launcher {@code -Dreleased} names, fill a large ledger, and
 * opens that with today's code.
 */
class MigrationBenchmark {
  private static final int EVENTS = Integer.getInteger("events", 1_000_000);

  @TempDir Path folder;

  @Test
  @EnabledIfSystemProperty(named = "released", matches = ".+")
  void itSurvivesKillsAndAnswersAsBefore() throws Exception {
    try (Plant plant = RouteSetup.MQTT5.plant(false);
        AgentProcess old =
            new AgentProcess(
                Path.of(System.getProperty("released")),
                folder,
                RouteSetup.MQTT5.configuration(plant, "", ""))) {
      old.start();
      plant.faults().on(Fault.REJECT, Faults.Rule.ALWAYS.times(3));
      List<String> asked =
          new ArrayList<>(new Producer(old.producer(), "first").make(0, 1_000).subList(0, 10));
      Wait.until(
          "the first parts",
          Duration.ofMinutes(1),
          () -> old.status().at("/counts/confirmed").asInt() == 997);
      old.reviewer().post("/v1/routes/parts/pause", Jsons.object());
      BookingBenchmark.fill(old, EVENTS);
      asked.add(
          ActionId.derive("ulm", "line3", Producer.part("line3", EVENTS - 1).path("id").asText())
              .text());
      List<JsonNode> before = answers(old.reviewer(), asked);
      old.service().stop();

      Path log = folder.resolve("new.log");
      try (Service today =
          new Service(
              List.of(
                  AgentProcess.findLauncher().toString(),
                  "run",
                  "--config",
                  folder.resolve("agent.yaml").toString()),
              log,
              () -> new Http(old.url(), "").answers("/healthz"))) {
        for (int format = 2; format <= 3; format++) {
          String step = "to format " + format;
          today.launch();
          await()
              .atMost(Duration.ofMinutes(2))
              .pollInterval(Duration.ofMillis(2))
              .until(() -> Files.readString(log).contains(step));
          today.kill();
          assertThat(Files.readString(log)).doesNotContain("is upgraded");
        }
        long began = System.nanoTime();
        today.start();
        System.out.printf(
            "%,d events: ready after %.1f s%n%s",
            EVENTS, (System.nanoTime() - began) / 1e9, today.log());
        assertThat(answers(old.reviewer(), asked)).isEqualTo(before);
        assertThat(old.status().at("/counts/ready").asInt()).isEqualTo(EVENTS);
        today.stop();
      }
      assertThat(
              Servers.run(
                      AgentProcess.findLauncher().toString(),
                      "ledger",
                      "verify",
                      "--config",
                      folder.resolve("agent.yaml").toString())
                  .replace(",", ""))
          .contains(EVENTS + 1_000 + " events");
    }
  }

  /** Without the new field, and without sentences, which each release words for itself. */
  private static List<JsonNode> answers(Http api, List<String> actionIds) throws IOException {
    List<JsonNode> answers = new ArrayList<>();
    for (String actionId : actionIds) {
      ObjectNode answer = (ObjectNode) api.get("/v1/events/" + actionId);
      answer.path("history").forEach(line -> ((ObjectNode) line).remove("text"));
      answers.add(answer.without(List.of("deliveries", "question")));
    }
    return answers;
  }
}
