package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Ports;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Service;
import linetally.simulator.rig.Wait;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** All that happens to a line in a week, in two minutes, with the real program and node-opcua. */
class WeekInterop {
  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ofPattern("HH:mm", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final List<String> OF_PARTS =
      List.of("assembly", "tester", "scanner", "good", "scrap");
  private static final String WEEK =
      """
      - {name: assembly, type: opcua-handshake, connection: plc, event-type: part, sequence: "@Seq", ack: "@Ack", epoch: "@Epoch",
         fields: {order: "@Order"}, total: {node: "@AssemblyTotal", lag: 8s}}
      - {name: tester, type: folder, path: results, event-type: part, id: "{serial}", total: {connection: plc, node: "@TesterTotal", lag: 8s}}
      - {name: scanner, type: mqtt, connection: target, topic: devices/scanner, event-type: part, id: "{serial}",
         total: {connection: plc, node: "@ScannerTotal", lag: 8s}}
      - {name: good, type: opcua-counter, connection: plc, event-type: part, node: "@Good", max-rate: 5/s, fields: {order: "@Order"},
         reset-with: order, total: {node: "@GoodTotal", lag: 8s}}
      - {name: scrap, type: opcua-counter, connection: plc, event-type: part, node: "@Scrap", max-rate: 5/s, fields: {order: "@Order"},
         reset-with: order, total: {node: "@ScrapTotal", lag: 8s}}
      - {name: state, type: opcua-change, connection: plc, event-type: state, node: "@State", counts: false}
      """;

  @TempDir Path folder;
  private int port;
  private int controlPort;
  private Http program;
  private Plant plant;
  private Service plc;
  private AgentProcess agent;
  private MqttClient scanner;
  private int made;

  @BeforeEach
  void switchOn() throws Exception {
    port = Ports.free();
    controlPort = Ports.free();
    program = new Http("http://127.0.0.1:" + controlPort, "");
    plant = RouteSetup.MQTT5.plant(false);
    scanner = Devices.connect(plant.mqttUrl(), "scanner");
    startPlc();
  }

  @AfterEach
  void switchOff() throws Exception {
    agent.close();
    scanner.disconnect();
    plc.close();
    plant.close();
  }

  private void startPlc() throws IOException {
    plc =
        Servers.node(
            folder,
            Files.createTempFile(folder, "node", ".log"),
            "line.js",
            "" + port,
            "" + controlPort,
            folder.toString());
  }

  private void startAgent(String settings, String sources) throws IOException {
    agent =
        new AgentProcess(
            AgentProcess.findLauncher(),
            folder,
            StationsInterop.configuration(plant, port, settings + "sources:\n" + sources));
    agent.start();
    awaitAll("running");
  }

  private void awaitAll(String condition) {
    eventually(
        () ->
            assertThat(agent.status().path("sources"))
                .allMatch(source -> source.path("condition").asText().equals(condition)));
  }

  private void make(int parts) throws Exception {
    for (int i = 0; i < parts; i++) {
      made++;
      program.get(
          "/add?Seq=1&AssemblyTotal=1&TesterTotal=1&ScannerTotal=1&Good=1&GoodTotal=1&Scrap=1&ScrapTotal=1&State=1");
      Path log = folder.resolve("results/log.csv");
      Files.writeString(
          log,
          (Files.exists(log) ? "" : "serial;quantity\n") + "T" + made + ";1\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
      scanner.publish(
          "devices/scanner",
          ("{\"serial\":\"S" + made + "\"}").getBytes(StandardCharsets.UTF_8),
          1,
          false);
    }
  }

  private JsonNode balance(Instant from, Instant to) throws IOException {
    return agent.reviewer().get("/v1/balance?from=" + from + "&to=" + to);
  }

  private void awaitBalanced(Instant from) {
    eventually(
        () -> {
          JsonNode balance = balance(from, Instant.now().plusSeconds(60));
          assertThat(balance.path("verdict").asText())
              .as("%s", balance)
              .isEqualTo("Balanced: nothing is open, and nothing differs.");
          assertThat(balance.at("/total/station_count").asLong())
              .as("%s", balance)
              .isEqualTo(5L * made);
        });
  }

  private List<JsonNode> gaps(String source) throws IOException {
    return agent.reviewer().get("/v1/gaps?source=" + source).path("gaps").valueStream().toList();
  }

  @Test
  void anOrdinaryWeekAsksNothingAndEachLostPartIsOneGap() throws Exception {
    Files.createDirectories(folder.resolve("results/archive"));
    Instant began = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    Instant morning = began.plusSeconds(120).truncatedTo(ChronoUnit.MINUTES);
    startAgent(
        "idle: '%s-%s'\n".formatted(CLOCK.format(began.minusSeconds(3_600)), CLOCK.format(morning)),
        WEEK);
    eventually(
        () ->
            assertThat(agent.status().path("sources").findValues("checked_until"))
                .filteredOn(JsonNode::isTextual)
                .hasSize(5));

    plc.kill();
    eventually(
        () -> assertThat(agent.status().at("/sources/0/condition").asText()).isEqualTo("stopped"));
    assertThat(agent.status().path("incidents")).isEmpty();
    startPlc();
    awaitAll("running");
    // A part in the last minute of an idle time does not count against it.
    Wait.until(
        "the morning",
        Duration.ofSeconds(90),
        () -> Instant.now().isAfter(morning.minusSeconds(58)));
    make(3);
    awaitBalanced(began);

    program.get("/cut?ms=2000");
    make(2);
    Files.move(folder.resolve("results/log.csv"), folder.resolve("results/log-1.csv"));
    make(1);
    awaitBalanced(began);

    program.get("/set?Good=0&Scrap=0&Order=4712");
    Files.move(folder.resolve("results/log-1.csv"), folder.resolve("results/archive/log-1.csv"));
    awaitBalanced(began);
    make(2);
    awaitBalanced(began);

    Wait.until(
        "the end of the idle time", Duration.ofSeconds(90), () -> Instant.now().isAfter(morning));
    agent.service().kill();
    make(2);
    agent.start();
    awaitBalanced(began);
    assertThat(agent.status().path("incidents")).isEmpty();
    assertThat(agent.status().path("sources").findValues("open_gaps"))
        .allMatch(open -> open.asLong() == 0);
    assertThat(gaps("good").toString()).contains("total agrees with the ledger");
    assertThat(
            plant.store().all().stream()
                .map(row -> Jsons.parse(row.fields()))
                .filter(row -> !row.has("from") || row.has("quantity"))
                .mapToLong(row -> row.path("quantity").asLong(1))
                .sum())
        .isEqualTo(5L * made);

    Instant nextShift = Instant.now().plusSeconds(1).truncatedTo(ChronoUnit.SECONDS);
    eventually(
        () ->
            assertThat(balance(began, nextShift.plusSeconds(1)).path("notes").toString())
                .doesNotContain("not over"));
    awaitBalanced(began);
    program.get("/add?AssemblyTotal=1&TesterTotal=1&ScannerTotal=1&GoodTotal=1&ScrapTotal=1");
    for (String source : OF_PARTS) {
      eventually(
          () ->
              assertThat(gaps(source))
                  .filteredOn(gap -> gap.path("state").asText().equals("open"))
                  .extracting(gap -> gap.path("at_least") + " " + gap.path("at_most"))
                  .containsExactly("1 1"));
    }
    assertThat(balance(began, nextShift).path("result").asText()).isEqualTo("balanced");
    JsonNode later = balance(nextShift, nextShift.plusSeconds(600));
    assertThat(later.path("verdict").asText()).isEqualTo("Not balanced: 5 gaps.");
    assertThat(later.at("/total/station_count").asLong()).isEqualTo(5);
  }

  @Test
  void aShortCutCostsNothingWithoutATotalAndARestartOfThePlcIsOneQuestion() throws Exception {
    startAgent(
        "",
        """
        - {name: good, type: opcua-counter, connection: plc, event-type: part, node: "@Good", max-rate: 5/s}
        - {name: state, type: opcua-change, connection: plc, event-type: state, node: "@State"}
        """);
    Instant watched = Instant.now().plusSeconds(3);
    eventually(
        () ->
            assertThat(agent.status().path("sources"))
                .allMatch(
                    source ->
                        source.hasNonNull("read_until")
                            && Instant.parse(source.path("read_until").asText()).isAfter(watched)));

    program.get("/cut?ms=6000");
    for (int state = 1; state <= 3; state++) {
      program.get("/add?State=1&Good=1");
      Instant lasts = Instant.now().plusMillis(300);
      Wait.until("the state to last", Duration.ofSeconds(5), () -> Instant.now().isAfter(lasts));
    }

    eventually(() -> assertThat(agent.status().at("/counts/confirmed").asLong()).isEqualTo(4));
    assertThat(agent.status().path("sources").findValues("gap_count"))
        .allMatch(all -> all.asLong() == 0);

    program.get("/cut?ms=6000");
    program.get("/set?Good=0");
    Instant lasts = Instant.now().plusMillis(2_500);
    Wait.until("the reset to last", Duration.ofSeconds(5), () -> Instant.now().isAfter(lasts));
    program.get("/set?Good=3");
    eventually(() -> assertThat(gaps("good").toString()).contains("from 3 to 3"));
    assertThat(gaps("state")).isEmpty();
    agent.output("source", "explain", "good", "1", "--note", "Three parts were booked by hand.");

    plc.kill();
    startPlc();
    eventually(
        () ->
            assertThat(agent.status().path("sources").findValues("open_gaps"))
                .allMatch(open -> open.asLong() == 1));
    assertThat(
            agent.output(
                "source",
                "explain",
                "state",
                "1",
                "--together",
                "--note",
                "The PLC was restarted."))
        .contains("(good 2, state 1)");
    assertThat(agent.status().path("sources").findValues("open_gaps"))
        .allMatch(open -> open.asLong() == 0);
  }
}
