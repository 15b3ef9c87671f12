package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Faults;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Footprint;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Tally;
import linetally.simulator.rig.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the packaged agent through faults and reconnects, and fails if its threads, descriptors or
 * live heap grow. It is run by hand: see docs/performance.md.
 */
class SoakBenchmark {
  private static final int MINUTES = Integer.getInteger("minutes", 30);
  private static final List<Fault> FAULTS =
      List.of(
          Fault.CUT_LINK,
          Fault.BREAK_CONNECTION,
          Fault.LOSE_REPLY,
          Fault.STORE_HANGS,
          Fault.LOSE_REQUEST,
          Fault.STORE_DOWN,
          Fault.DENY,
          Fault.STALL_CONSUMER);

  private record Use(long threads, long descriptors, double heap) {}

  private final List<String> made = new ArrayList<>();
  @TempDir Path folder;

  @Test
  void nothingGrows() throws Exception {
    try (Plant plant = Plant.start(Plant.Settings.loopback(true, true, true, 1));
        AgentProcess agent =
            new AgentProcess(AgentProcess.findLauncher(), folder, configuration(plant))) {
      agent.start();

      // Derby's page cache is part of the heap, so it is filled before the first reading.
      while (made.size() < 30_000) {
        made.addAll(new Producer(agent.producer(), "call").make(made.size(), 1_000));
      }
      Wait.until(
          "the first events",
          Duration.ofMinutes(3),
          () -> AgentProcess.moving(agent.status().path("counts")) == 0);
      List<Use> uses = new ArrayList<>();
      int rounds = 0;
      for (int sixth = 1; sixth <= 6; sixth++) {
        for (long end = System.nanoTime() + Duration.ofSeconds(10L * MINUTES).toNanos();
            System.nanoTime() < end;
            rounds++) {
          Fault fault = FAULTS.get(rounds % FAULTS.size());
          plant
              .faults()
              .on(fault, fault.perWrite() ? Faults.Rule.ALWAYS.times(3) : Faults.Rule.ALWAYS);
          new Http(plant.httpUrl(), "").post("/line", Jsons.object().put("parts", 2));
          make(agent, 20);
          Thread.sleep(1_200);
          plant.faults().off(fault);
          Thread.sleep(1_200);
        }
        awaitCalm(agent);
        assertThat(agent.reviewer().text("/metrics")).contains("linetally_events");
        Path proc = Path.of("/proc/" + agent.service().process().pid());
        uses.add(
            new Use(
                proc.resolve("task").toFile().list().length,
                proc.resolve("fd").toFile().list().length,
                Footprint.liveHeap(agent.service())));
        System.out.printf(
            "After %d faults and %,d events: %s%n", rounds, made.size(), uses.get(uses.size() - 1));
      }
      // By the second reading, the pools have filled and the first events are purged.
      assertThat(uses.get(5).threads()).isLessThanOrEqualTo(uses.get(1).threads() + 5);
      assertThat(uses.get(5).descriptors()).isLessThanOrEqualTo(uses.get(1).descriptors() + 5);
      assertThat(uses.get(5).heap()).isLessThan(uses.get(1).heap() + 4);
      assertThat(
              Tally.count(
                      made,
                      actionId -> plant.store().held(actionId).size(),
                      AgentProcess.cases(agent.reviewer()).keySet())
                  .keepsTheGuarantee())
          .isTrue();
      assertThat(agent.service().log().lines())
          .allMatch(line -> line.matches("\\S+Z (INFO|WARN) .*"));
    }
  }

  private void make(AgentProcess agent, int each) throws IOException {
    for (String source : List.of("five", "three", "call")) {
      made.addAll(new Producer(agent.producer(), source).make(made.size(), each));
    }
  }

  /** A route whose last sends were lost is silent until it has a new event to probe with. */
  private void awaitCalm(AgentProcess agent) throws IOException {
    boolean calm =
        Wait.atMost(
            Duration.ofMinutes(3),
            () -> {
              JsonNode status = agent.status();
              if (AgentProcess.moving(status.path("counts")) > 0) {
                return false;
              }
              List<String> conditions = status.path("routes").findValuesAsText("condition");
              if (conditions.contains("silent")) {
                make(agent, 1);
              }
              return conditions.stream().allMatch("running"::equals);
            });
    assertThat(calm)
        .as("calm, with the status %s and the log%n%s", agent.status(), agent.service().log())
        .isTrue();
  }

  private static String configuration(Plant plant) {
    return """
    disk: {retention: 2m}
    connections:
      five: {type: mqtt, url: "%s"}
      three: {type: mqtt, url: "%<s", version: 3.1.1}
      plc: {type: opcua, url: "%s", security: none}
      mes: {type: http, url: "%s"}
    sources:
      - {name: call, type: opcua-handshake, connection: plc, event-type: part.completed, sequence: "N=Out.Seq", ack: "N=Out.Ack",
         fields: {serial: "N=Out.Serial", quantity: "N=Out.Quantity"}}
    routes:
      - name: five
        match: {source: five}
        send-timeout: 1s
        target: {type: mqtt, connection: five, topic: "ulm/{type}", deduplicates: forever}
        store: &store {type: http, connection: mes, path: "/entries?action_id={action_ids}", entries: /entries, sync-delay: 1s, timeout: 1s}
      - name: three
        match: {source: three}
        send-timeout: 1s
        target: {type: mqtt, connection: three, topic: "ulm/{type}"}
        store: *store
      - name: call
        send-timeout: 1s
        target: {type: opcua-method, connection: plc, object: "N=Line", method: "N=Record", arguments: ["{action_id}", "{data.serial}", "{data.quantity}"]}
        store: {type: opcua-method, connection: plc, object: "N=Line", method: "N=Lookup", sync-delay: 1s, timeout: 1s}
    """
        .formatted(plant.mqttUrl(), plant.opcuaUrl(), plant.httpUrl())
        .replace("\"N=", "\"nsu=urn:plant;s=");
  }
}
