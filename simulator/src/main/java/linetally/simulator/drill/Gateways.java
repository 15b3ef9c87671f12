package linetally.simulator.drill;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Ports;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Service;
import linetally.simulator.rig.Wait;
import org.jspecify.annotations.Nullable;

/** The agent and the usual gateways, each row with its plant, as two real processes. */
final class Gateways implements AutoCloseable {
  /** Longer than a late write takes, and than the wait for an entry's second lookup. */
  private static final long REST = 12 * DrillRow.SYNC_DELAY;

  private final Path folder;
  private final Map<DrillRow, Plant> plants;
  private final AgentProcess agent;
  private final Service usual;
  private final Http usualApi;

  private final Map<DrillRow, String> urls = new HashMap<>();

  /** Starts them, with empty queues. */
  Gateways(
      Path launcher, Path folder, Map<DrillRow, Plant> plants, @Nullable DrillDatabase database)
      throws IOException {
    for (Map.Entry<DrillRow, Plant> one : plants.entrySet()) {
      DrillRow row = one.getKey();
      urls.put(
          row,
          row.via() == DrillRow.Via.SQL
              ? requireNonNull(database).url(row, one.getValue())
              : row.url(one.getValue()));
    }
    this.folder = folder;
    this.plants = plants;
    int port = Ports.free();
    Http api = new Http("http://127.0.0.1:" + port, "");
    this.usualApi = api;
    this.agent = new AgentProcess(launcher, folder, configuration());
    this.usual =
        new Service(
            Service.simulator("usual-gateways", plan(port).toString()),
            folder.resolve("usual.log"),
            () -> api.answers("/waiting"));
    try {
      start();
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  private String configuration() {
    StringBuilder connections = new StringBuilder("connections:\n");
    StringBuilder routes = new StringBuilder("routes:\n");
    plants.forEach(
        (row, plant) -> {
          if (row.strategy() == null) {
            connections.append(row.connections(plant, requireNonNull(urls.get(row))));
            routes.append(row.route());
          }
        });
    return connections.append(routes).toString();
  }

  private Path plan(int port) throws IOException {
    ObjectNode plan = Jsons.object().put("port", port);
    ArrayNode planned = plan.putArray("rows");
    plants.forEach(
        (row, plant) -> {
          if (row.strategy() != null) {
            planned
                .addObject()
                .put("name", row.name())
                .put("way", row.strategy().name())
                .put("url", urls.get(row))
                .put("store", plant.httpUrl());
          }
        });
    return Files.writeString(folder.resolve("usual.json"), plan.toString());
  }

  void start() throws IOException {
    usual.launch();
    agent.start();
    usual.awaitReady();
  }

  void kill() {
    agent.service().kill();
    usual.kill();
  }

  AgentProcess agent() {
    return agent;
  }

  Producer producer(DrillRow row) {
    return new Producer(row.strategy() == null ? agent.producer() : usualApi, row.name());
  }

  Map<String, String> cases() throws IOException {
    return AgentProcess.cases(agent.reviewer());
  }

  long count(String state) throws IOException {
    return agent.status().path("counts").path(state).asLong();
  }

  int usualWaiting() throws IOException {
    return usualApi.get("/waiting").asInt();
  }

  void sendUsualAgain(int last) throws IOException {
    usualApi.post("/again", Jsons.object().put("last", last));
  }

  /** Whatever is still on its way at the deadline counts as lost. */
  void awaitRest() throws IOException {
    long[] quietSince = {System.nanoTime(), -1};
    Wait.atMost(
        Duration.ofMinutes(10),
        () -> {
          long writes = plants.values().stream().mapToLong(plant -> plant.store().writes()).sum();
          JsonNode status = agent.status();
          resumeWhereAsked(status);
          if (writes != quietSince[1]
              || usualWaiting() > 0
              || AgentProcess.moving(status.path("counts")) > 0) {
            quietSince[0] = System.nanoTime();
            quietSince[1] = writes;
          }
          return System.nanoTime() - quietSince[0] > MILLISECONDS.toNanos(REST);
        });
  }

  /** The line has stopped, so no new part follows a first send that was lost. A person steps in. */
  private void resumeWhereAsked(JsonNode status) throws IOException {
    for (JsonNode incident : status.path("incidents")) {
      String route = incident.path("route").asText();
      if (incident.path("kind").asText().equals("silent")
          && incident.path("waiting").asLong() > 0
          && incident.path("message").asText().endsWith("route resume " + route)
          && Instant.parse(incident.path("since").asText())
              .plusMillis(5 * REST)
              .isBefore(Instant.now())) {
        agent.reviewer().post("/v1/routes/" + route + "/resume", Jsons.object());
      }
    }
  }

  @Override
  public void close() {
    usual.close();
    agent.close();
  }
}
