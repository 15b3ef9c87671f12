package linetally.simulator.drill;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import linetally.simulator.plant.Background;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Faults;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Ports;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Scratch;
import linetally.simulator.rig.Service;
import linetally.simulator.rig.Tally;
import linetally.simulator.rig.Wait;

/**
 * Feeds every lane the same parts under the same faults, and kills the gateways while they send.
 */
public final class Drill {
  private static final int REQUEST = 100;

  /**
   * Each of these hits this share of the writes, or as much more as a short drill needs to see it.
   */
  private static final double RATE = 0.001;

  private static final List<Fault> PER_WRITE =
      List.of(
          Fault.LOSE_REPLY, Fault.LOSE_REQUEST, Fault.ACT_LATE, Fault.DROP, Fault.ACT_THEN_FAIL);
  private static final List<Fault> OUTAGES =
      List.of(Fault.STALL_CONSUMER, Fault.CUT_LINK, Fault.STORE_DOWN);
  private static final long OUTAGE = 1_500;

  private final long seed;
  private final int events;
  private final int kills;
  private final PrintWriter progress;
  private final SplittableRandom random;
  private final Map<DrillRow, Plant> plants = new LinkedHashMap<>();
  private final Map<DrillRow, List<String>> made = new ConcurrentHashMap<>();

  public Drill(long seed, int events, int kills, PrintWriter progress) {
    this.seed = seed;
    this.events = events;
    this.kills = kills;
    this.progress = progress;
    this.random = new SplittableRandom(seed);
  }

  public Report run(Path launcher) throws IOException {
    long began = System.nanoTime();
    progress.println("Starting a plant for each of " + DrillRow.all().size() + " rows...");
    try (Scratch folder = Scratch.create("drill")) {
      for (DrillRow row : DrillRow.all()) {
        Plant plant =
            Plant.start(Plant.Settings.loopback(row.mqtt(), !row.mqtt(), row.uniqueKey(), seed));
        plants.put(row, plant);
        made.put(row, new ArrayList<>());
        PER_WRITE.forEach(
            fault ->
                plant
                    .faults()
                    .on(
                        fault,
                        Faults.Rule.ALWAYS
                            .share(Math.min(0.02, Math.max(RATE, 3.0 / events)))
                            .lateBy(DrillRow.LATE)));
      }
      int port = Ports.free();
      Http usual = new Http("http://127.0.0.1:" + port, "");
      try (AgentProcess agent = new AgentProcess(launcher, folder.path(), configuration());
          Service gateways =
              new Service(
                  Service.simulator("usual-gateways", plan(folder.path(), port).toString()),
                  folder.path().resolve("usual.log"),
                  () -> usual.answers("/waiting"))) {
        restart(agent, gateways);
        for (int round = 0; round <= kills; round++) {
          round(round, agent, gateways, usual);
        }
        settle(agent, usual);
        return report(
            AgentProcess.cases(agent.reviewer()).keySet(),
            Duration.ofNanos(System.nanoTime() - began));
      }
    } finally {
      plants.values().forEach(Plant::close);
    }
  }

  private String configuration() {
    StringBuilder connections = new StringBuilder("connections:\n");
    StringBuilder routes = new StringBuilder("routes:\n");
    plants.forEach(
        (row, plant) -> {
          if (row.strategy() == null) {
            connections.append(row.connections(plant));
            routes.append(row.route());
          }
        });
    return connections.append(routes).toString();
  }

  private Path plan(Path folder, int port) throws IOException {
    ObjectNode plan = Jsons.object().put("port", port);
    ArrayNode lanes = plan.putArray("lanes");
    plants.forEach(
        (row, plant) -> {
          if (row.strategy() != null) {
            lanes
                .addObject()
                .put("name", row.name())
                .put("way", row.strategy().name())
                .put("url", row.url(plant))
                .put("store", plant.httpUrl());
          }
        });
    return Files.writeString(folder.resolve("usual.json"), plan.toString());
  }

  private static void restart(AgentProcess agent, Service gateways) throws IOException {
    gateways.launch();
    agent.start();
    gateways.awaitReady();
  }

  /**
   * Makes a share of the parts. Each round but the last has a kill, somewhere in the middle of
   * them.
   */
  private void round(int round, AgentProcess agent, Service gateways, Http usual)
      throws IOException {
    int first = (int) ((long) events * round / (kills + 1));
    int end = (int) ((long) events * (round + 1) / (kills + 1));
    Wait.until(
        "the routes to start",
        Duration.ofMinutes(2),
        () ->
            !Set.of("starting", "connecting").stream()
                .anyMatch(
                    agent.reviewer().get("/v1/status").findValuesAsText("condition")::contains));
    long storedBefore = stored();
    FutureTask<Boolean> making = new FutureTask<>(() -> make(first, end, agent.producer(), usual));
    Background.thread(making).start();
    long share = (long) (end - first) * plants.size();
    awaitStored(storedBefore + (long) (share * random.nextDouble(0.05, 0.3)));
    Fault outage = OUTAGES.get(round % OUTAGES.size());
    plants.values().forEach(plant -> plant.faults().on(outage));
    Background.pause(OUTAGE);
    plants.values().forEach(plant -> plant.faults().off(outage));
    if (round < kills) {
      awaitStored(
          Math.max(stored() + 1, storedBefore + (long) (share * random.nextDouble(0.4, 0.9))));
      agent.service().kill();
      gateways.kill();
      restart(agent, gateways);
    }
    try {
      making.get();
    } catch (ExecutionException | InterruptedException e) {
      throw new IOException(
          "Making the parts failed: " + requireNonNullElse(e.getCause(), e).getMessage(), e);
    }
    progress.printf(
        "Made %d of %d in each row; %d of %d kills.%n",
        end, events, Math.min(kills, round + 1), kills);
  }

  private boolean make(int first, int end, Http agent, Http usual) throws IOException {
    for (int from = first; from < end; from += REQUEST) {
      for (DrillRow row : plants.keySet()) {
        requireNonNull(made.get(row))
            .addAll(
                new Producer(row.strategy() == null ? agent : usual, row.name())
                    .make(from, Math.min(REQUEST, end - from)));
      }
    }
    return true;
  }

  private long stored() {
    return plants.values().stream().mapToLong(plant -> plant.store().actionIds()).sum();
  }

  private void awaitStored(long count) throws IOException {
    Wait.atMost(Duration.ofSeconds(10), () -> stored() >= count);
  }

  /**
   * The faults on single writes stay on. Whatever is still on its way at the deadline counts as
   * lost.
   */
  private void settle(AgentProcess agent, Http usual) throws IOException {
    progress.println("Waiting for every row to come to rest...");
    long[] quietSince = {System.nanoTime(), -1};
    Wait.atMost(
        Duration.ofMinutes(10),
        () -> {
          long writes = plants.values().stream().mapToLong(plant -> plant.store().writes()).sum();
          if (writes != quietSince[1]
              || usual.get("/waiting").asInt() > 0
              || AgentProcess.moving(agent.reviewer().get("/v1/status").path("counts")) > 0) {
            quietSince[0] = System.nanoTime();
            quietSince[1] = writes;
          }
          return System.nanoTime() - quietSince[0] > MILLISECONDS.toNanos(2 * DrillRow.LATE);
        });
  }

  private Report report(Set<String> cases, Duration took) {
    List<Report.Row> rows = new ArrayList<>();
    plants.forEach(
        (row, plant) ->
            rows.add(
                new Report.Row(
                    row.mqtt() ? "MQTT" : "OPC UA",
                    row.strategy() == null,
                    row.title(),
                    row.mendsEverything(),
                    Tally.count(
                        requireNonNull(made.get(row)),
                        actionId -> plant.store().held(actionId).size(),
                        cases),
                    PER_WRITE.stream().mapToLong(plant.faults()::hits).sum())));
    return new Report(seed, events, kills, took.toSeconds(), rows);
  }
}
