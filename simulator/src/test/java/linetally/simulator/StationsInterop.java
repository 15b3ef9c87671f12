package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Ports;
import linetally.simulator.plant.ReferenceStore;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Service;
import linetally.simulator.rig.Wait;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Stations on node-opcua. The machine's shifts take real minutes, so it runs beside the first test.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StationsInterop {
  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ofPattern("HH:mm", Locale.ROOT).withZone(ZoneOffset.UTC);

  @TempDir static Path machineFolder;
  private static Plant machinePlant;
  private static Service machine;
  private static EmbeddedAgent machineAgent;
  private static Instant firstShift;

  private static Service stations(Path folder, int port, String kind) throws IOException {
    return Servers.node(
        folder, folder.resolve("node.log"), "stations.js", "" + port, folder.toString(), kind);
  }

  static String configuration(Plant plant, int port, String rest) {
    return RouteSetup.MQTT5
            .configuration(plant, "", "")
            .replace("timeout: 1s", "timeout: 10s")
            .replace(", compare: [serial, quantity]", "")
            .replace(
                "connections:\n",
                "time-zone: UTC\n"
                    + "connections:\n"
                    + "  plc: {type: opcua, security: none, url: \"opc.tcp://127.0.0.1:"
                    + port
                    + "\"}\n")
        + rest.replace("@", "nsu=urn:plant;s=");
  }

  private static List<JsonNode> made(Path folder) throws IOException {
    return Files.readAllLines(folder.resolve("made.jsonl")).stream().map(Jsons::parse).toList();
  }

  private static List<JsonNode> stored(Plant plant) {
    return plant.store().all().stream().map(row -> Jsons.parse(row.fields())).toList();
  }

  @BeforeAll
  static void startTheMachine() throws IOException {
    int port = Ports.free();
    machine = stations(machineFolder, port, "machine");
    machinePlant = RouteSetup.MQTT5.plant(false);
    Instant now = Instant.now().truncatedTo(ChronoUnit.MINUTES);
    String shifts =
        IntStream.range(0, 10)
            .mapToObj(
                n ->
                    "s%s: \"%s-%s\""
                        .formatted(
                            minute(now) + n,
                            CLOCK.format(now.plusSeconds(60L * n)),
                            CLOCK.format(now.plusSeconds(60L * n + 60))))
            .collect(Collectors.joining(", "));
    machineAgent =
        new EmbeddedAgent(
            machineFolder,
            configuration(
                machinePlant,
                port,
                """
                balance: {shifts: {%s}}
                sources:
                  - {name: good, type: opcua-counter, connection: plc, event-type: counted, node: "@Count", max-rate: 5/s, resets: shift, fields: {order: "@Order"}}
                  - {name: state, type: opcua-change, connection: plc, event-type: changed, node: "@State", fields: {order: "@Order"}}
                """
                    .formatted(shifts)));
    eventually(
        () ->
            assertThat(machineAgent.status().path("sources"))
                .allMatch(source -> source.hasNonNull("read_until")));
    // A first shift of two parts could end in a reset that no reading shows, which opens a gap.
    Wait.until(
        "time for a first shift",
        Duration.ofSeconds(20),
        () -> Instant.now().getEpochSecond() % 60 < 46);
    firstShift = Instant.now().truncatedTo(ChronoUnit.MINUTES);
    Files.createFile(machineFolder.resolve("go"));
  }

  private static long minute(Instant time) {
    return time.getEpochSecond() / 60;
  }

  @AfterAll
  static void stopTheMachine() {
    machineAgent.close();
    machinePlant.close();
    machine.close();
  }

  @Test
  @Order(1)
  void aKillInAnyPhaseOfABooleanHandshakeGivesOneEvent(@TempDir Path folder) throws Exception {
    int port = Ports.free();
    try (Service cell = stations(folder, port, "cell");
        Plant plant = RouteSetup.MQTT5.plant(false);
        AgentProcess agent =
            new AgentProcess(
                AgentProcess.findLauncher(),
                folder,
                configuration(
                    plant,
                    port,
                    """
                    sources:
                      - {name: st10, type: opcua-handshake, connection: plc, event-type: part, request: "@Request", ack: "@Ack", time: "@Time",
                         fields: {result: "@Result"}, transform: '{"serial": result.Serial, "result": result}'}
                    """))) {
      agent.start();
      eventually(() -> assertThat(agent.status().at("/sources/0/read_until").isTextual()).isTrue());
      Files.createFile(folder.resolve("go"));
      for (int stop = 1; stop <= 7; stop++) {
        String line = "stop " + stop;
        eventually(() -> assertThat(cell.log()).contains(line));
        // So that the kill leaves no send in doubt, which is another test's subject.
        Wait.until(
            "the sends",
            Duration.ofMinutes(1),
            () -> AgentProcess.moving(agent.status().path("counts")) == 0);
        agent.service().kill();
        Files.createFile(folder.resolve("go-" + stop));
        agent.start();
      }
      eventually(() -> assertThat(agent.status().at("/counts/confirmed").asInt()).isEqualTo(40));
      assertThat(stored(plant).stream().map(entry -> entry.path("serial")))
          .containsExactlyInAnyOrderElementsOf(
              made(folder).stream().map(part -> part.path("serial")).toList());
      JsonNode source = agent.status().at("/sources/0");
      assertThat(
              List.of(
                  source.path("recorded").asInt(),
                  source.path("held").asInt(),
                  source.path("gap_count").asInt()))
          .containsExactly(40, 0, 0);
      ReferenceStore.Row first =
          plant.store().all().stream()
              .filter(row -> row.fields().contains("\"S1\""))
              .findFirst()
              .orElseThrow();
      assertThat(Jsons.parse(first.fields()).path("result").toString())
          .isEqualTo(
              "{\"Serial\":\"S1\",\"Status\":1,\"Total\":18446744073709551615,\"Screws\":[{\"Torque\":12.7,\"Done\":\"2026-09-28T06:00:01.25\"}]}");
      assertThat(
              Instant.parse(
                  agent
                      .reviewer()
                      .get("/v1/events/" + first.actionId())
                      .findValue("time")
                      .asText()))
          .isEqualTo(made(folder).get(0).path("time").asText());
    }
  }

  @Test
  @Order(2)
  void aCounterThatIsResetAtEachShiftBalancesInEveryShiftBesideAStateTag() throws Exception {
    Wait.until(
        "two changes of shift",
        Duration.ofMinutes(3),
        () -> Instant.now().isAfter(firstShift.plusSeconds(2 * 60 + 14)));
    for (Instant shift : List.of(firstShift, firstShift.plusSeconds(60))) {
      long made =
          made(machineFolder).stream()
              .filter(part -> part.path("minute").asLong() == minute(shift))
              .count();
      eventually(
          () -> {
            JsonNode balance =
                Jsons.parse(
                    machineAgent.command(0, "balance", "--shift", "s" + minute(shift), "--json"));
            assertThat(balance.at("/total/quantity/confirmed_by_store").asLong()).isEqualTo(made);
          });
    }
    assertThat(machineAgent.status().path("sources").findValuesAsText("gap_count"))
        .containsOnly("0");
    assertThat(stored(machinePlant)).allMatch(entry -> entry.path("order").asInt() == 4711);
    List<JsonNode> changes =
        stored(machinePlant).stream().filter(entry -> !entry.has("quantity")).toList();
    assertThat(changes)
        .extracting(change -> change.path("from") + ">" + change.path("to"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, 20)
                .mapToObj(n -> (n == 0 ? 0 : (n - 1) % 3 + 1) + ">" + (n % 3 + 1))
                .toList());
    assertThat(changes)
        .filteredOn(change -> change.has("duration"))
        .hasSize(19)
        .allMatch(change -> change.path("duration").asDouble() >= 0.25);
  }
}
