package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Faults;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Write;
import linetally.simulator.rig.Producer;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UByte;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UShort;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a station made, held against the store, the gaps and the balance of a real agent. */
class ContinuityIT extends PlantScenario {
  private static final String FILES =
      "{name: st, type: folder, path: results, event-type: t, id: \"{serial}\", poll: 20ms, settle:"
          + " 300ms%s}";
  private static final String LISTENS =
      "{name: st, type: opcua-handshake, connection: line, event-type: t, sequence: \"@Out.Seq\","
          + " epoch: \"@Out.Epoch\", fields: {serial: \"@Out.Serial\"}}";
  private static final String COUNTER =
      "{name: st, type: opcua-counter, connection: line, event-type: t, node: \"@Counter\","
          + " max-rate: 5/s, poll: 20ms}";
  private static final String DEVICES =
      "{name: st, type: mqtt, connection: target, event-type: t, topic: \"devices/#\", id:"
          + " \"{serial}\"}";

  private final Instant began = Instant.now();
  private Path results;

  @BeforeEach
  void startPlant() throws IOException {
    plant = Plant.start(RouteSetup.WITH_PLC);
    results = Files.createDirectory(folder.resolve("results"));
  }

  private void startWith(String sources) throws IOException {
    site = new EmbeddedAgent(folder, RouteSetup.withSources(plant, sources));
  }

  private void awaitCaughtUp() {
    Instant now = Instant.now();
    eventually(
        () ->
            assertThat(site.status().path("sources").findValuesAsText("read_until"))
                .allMatch(time -> !time.equals("null") && Instant.parse(time).isAfter(now)));
  }

  private JsonNode balance(Instant from, Instant to) throws IOException {
    return site.api().get("/v1/balance?from=" + from + "&to=" + to);
  }

  private String verdict() throws IOException {
    return balance(began, Instant.now().plusSeconds(60)).path("verdict").asText();
  }

  private JsonNode gaps() throws IOException {
    return site.api().get("/v1/gaps?source=st").path("gaps");
  }

  private void append(String name, String text) throws IOException {
    Files.writeString(
        results.resolve(name), text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  private void publish(int qos, String serial) throws MqttException {
    try (MqttClient device = Devices.connect(plant.mqttUrl(), "device")) {
      device.publish("devices/1", ("{\"serial\":\"" + serial + "\"}").getBytes(UTF_8), qos, false);
      device.disconnect();
    }
  }

  @Test
  void anOrderlyRestartRaisesNoAlarmAndTheVerdictSaysWhatItDidNotLookFor() throws Exception {
    append("a.csv", "serial\nF1\n");
    startWith(
        String.join(
            ",",
            FILES.formatted("").replace("st,", "files,"),
            DEVICES.replace("st,", "devices,"),
            LISTENS.replace("epoch:", "ack: \"@Out.Ack\", epoch:")));
    awaitCaughtUp();
    plant.plc().order(2, 0);
    publish(1, "M1");
    site.awaitCounts("confirmed 4");
    site.close();
    plant.plc().order(3, 0);
    publish(1, "M2");
    append("a.csv", "F2\n");
    append("b.csv", "serial\nF3\n");
    site.start();
    site.awaitCounts("confirmed 10");
    assertThat(plant.store().bySerial()).hasSize(10).doesNotContainValue(2);
    assertThat(site.status().findValuesAsText("gap_count")).containsOnly("0");
    site.awaitNoIncident();
    assertThat(verdict()).isEqualTo("Balanced: nothing is open, and nothing differs.");
    assertThat(balance(began, Instant.now()).path("notes").toString())
        .contains(
            "Entries that others made in the store are not checked: route parts has no query for a"
                + " period.");
  }

  @Test
  void aGapBelongsToEveryPeriodThatItOverlapsUntilAPersonExplainsIt() throws Exception {
    startWith(LISTENS);
    awaitCaughtUp();
    Instant earlier = Instant.now();
    awaitCaughtUp();
    site.close();
    Instant from = Instant.now();
    plant.plc().reset();
    plant.plc().set("Out.Serial", "late");
    List.of("Out.Ack", "Out.Seq").forEach(tag -> plant.plc().set(tag, UShort.valueOf(6)));
    Instant to = Instant.now().plusMillis(1);
    site.start();
    site.awaitCounts("confirmed 1");
    assertThat(balance(began, earlier).path("result").asText()).isEqualTo("balanced");
    assertThat(balance(from, to).path("verdict").asText()).isEqualTo("Not balanced: 1 gap.");
    site.person("shift-lead", "reviewer");
    BrowserTab tab = new BrowserTab(site.agent.url().toString()).signIn("shift-lead");
    assertThat(tab.open("/").html()).contains("No: 1 gap", "Explain 1 gap");
    assertThat(tab.open("/gaps").html()).contains("new epoch 2");
    assertThat(site.command(0, "status")).contains("gap 1, open", "source explain 'st'");

    assertThat(
            site.user("watcher", "viewer")
                .send("POST", "/v1/gaps/explain?source=st&gap=1", "{\"note\":\"n\"}")
                .status())
        .isEqualTo(403);
    assertThat(site.command(1, "source", "explain", "st", "2", "--note", "n"))
        .contains("has no gap 2");
    assertThat(site.command(1, "source", "explain", "st", "1", "--note", " "))
        .contains("needs a note");
    assertThat(site.command(1, "source", "explain", "st", "1", "--note", "n", "--quantity=-1"))
        .contains("0 or more");
    site.user("lead", "reviewer")
        .post(
            "/v1/gaps/explain?source=st&gap=1",
            Jsons.object().put("note", "booked by hand").put("quantity", 5).put("by", "another"));
    assertThat(site.command(1, "source", "explain", "st", "1", "--note", "again"))
        .contains("explained already, by lead");
    site.close();
    site.start();
    JsonNode balance = balance(from, to);
    assertThat(balance.path("result").asText()).isEqualTo("balanced");
    assertThat(balance.at("/remarks/0/detail").asText())
        .endsWith("Explained by lead, with quantity 5: booked by hand");
    BrowserTab again = new BrowserTab(site.agent.url().toString()).signIn("shift-lead");
    eventually(() -> assertThat(again.open("/").html()).contains("Yes, every part is settled"));
  }

  @Test
  void aRebuiltPcHasAGapUpToTheCountersFirstReading() throws Exception {
    startWith(COUNTER);
    awaitCaughtUp();
    plant.plc().set("Counter", (short) 10);
    site.awaitCounts("confirmed 1");
    assertThat(verdict()).startsWith("Balanced");
    site.close();
    site.wipe();
    plant.plc().set("Counter", (short) 30);
    site.start();
    assertThat(verdict()).isEqualTo("Not balanced: 1 gap.");
    assertThat(gaps().get(0).toString()).contains("\"start\":null", "stood at 30");
    assertThat(site.command(0, "source", "explain", "st", "1", "--note", "a new PC"))
        .contains("is explained");
    assertThat(gaps().at("/0/explanation/claimed").asBoolean(true)).isFalse();
    assertThat(verdict()).startsWith("Balanced");
  }

  @Test
  void aRestoreIsAGapForTheEventsThatItLoses() throws Exception {
    startWith("");
    site.command(0, "backup", "--to", Files.createDirectory(folder.resolve("backups")).toString());
    site.make(3);
    site.close();
    site.command(0, "restore", folder.resolve("backups").toString());
    site.start();
    assertThat(verdict()).isEqualTo("Not balanced: 1 gap.");
    assertThat(site.metric("source_open_gaps{source=\"_ledger\"}")).isEqualTo(1);
    site.command(
        0, "source", "explain", "_ledger", "1", "--note", "the producers have repeated them");
    assertThat(verdict()).startsWith("Balanced");
  }

  @Test
  void aLedgerThatIsFoundToBeAnOldCopyHasAGap() throws Exception {
    startWith("");
    site.steer("pause");
    site.make(1);
    site.close();
    Path copy = site.backUp();
    site.start();
    site.steer("resume");
    site.make(2);
    site.awaitCounts("confirmed 3");
    site.close();
    site.restore(copy);
    site.start();
    site.steer("resume");
    site.awaitIncident("ledger-went-back");
    eventually(() -> assertThat(verdict()).isEqualTo("Not balanced: 1 gap."));
  }

  @Test
  void aStationInTheYear2000IsAnIncidentAndItsOpenPartsKeepThisShiftFromBalancing()
      throws Exception {
    startWith(FILES.formatted(", time: \"{time}\""));
    append("a.csv", "serial;time\nA0;2000-01-01 00:09:30\n");
    site.awaitCounts("confirmed 1");
    plant.faults().on(Fault.DROP, Faults.Rule.ALWAYS.times(1).matching("A1"));
    append("a.csv", "A1;2000-01-01 00:10:00\nA2;2000-01-01 00:10:30\n");
    site.awaitCounts("confirmed 2, review 1");
    assertThat(site.awaitIncident("clock-wrong").path("message").asText())
        .contains("dated 2000-01-01");
    assertThat(verdict()).isEqualTo("Not balanced: 1 open.");
    site.command(0, "review", "retry", site.cases().keySet().iterator().next(), "--note", "lost");
    site.awaitCounts("confirmed 3");
    assertThat(verdict()).startsWith("Balanced");
    plant.store().add(new Write(plant.store().all().get(0).actionId(), Jsons.object(), ""));
    assertThat(verdict()).startsWith("Not balanced");
    site.person("shift-lead", "reviewer");
    assertThat(new BrowserTab(site.agent.url().toString()).signIn("shift-lead").open("/").html())
        .containsPattern("No: .*1 doubled");
  }

  @Test
  void aProducerInTheYear2000IsAnIncidentToo() throws Exception {
    startWith("");
    Producer producer = new Producer(site.api(), "line3");
    producer.report(List.of(Producer.part("line3", 0).put("time", "2000-01-01T00:10:00Z")));
    site.awaitIncident("clock-wrong");
    producer.report(List.of(Producer.part("line3", 1).put("time", Instant.now().toString())));
    site.awaitNoIncident();
  }

  @Test
  void messagesAtQos0AreAGap() throws Exception {
    startWith(DEVICES);
    awaitCaughtUp();
    publish(0, "M1");
    site.awaitCounts("confirmed 1");
    site.close();
    Instant from = Instant.now();
    publish(0, "M2");
    Instant to = Instant.now();
    site.start();
    assertThat(balance(from, to).path("verdict").asText()).isEqualTo("Not balanced: 1 gap.");
  }

  @Test
  void overwrittenCutAndRespelledFilesPutEachPartIntoTheStoreOnce() throws Exception {
    String dated = FILES.formatted(", time: \"{time}\"").replace("{serial}", "{time}-{serial}");
    startWith(dated);
    for (int part = 1; part <= 5; part++) {
      Files.writeString(
          results.resolve("last.csv"),
          "time;serial\n28.09.2026 06:00:0%d;A%d".formatted(part, part));
      site.awaitCounts("confirmed " + part);
    }
    append("log.csv", "time;serial\n28.09.2026 07:00:01;B1\n");
    site.awaitCounts("confirmed 6");
    append("log.csv", "28.09.2026 07:00:31;B");
    site.awaitCounts("confirmed 6, review 1");
    site.close();
    site.configure("time-zone: Asia/Tokyo\n" + RouteSetup.withSources(plant, dated));
    append("log.csv", "2\n");
    site.start();
    site.awaitCounts("confirmed 7, review 1");
    append("copy.csv", Files.readString(results.resolve("log.csv")));
    append("saved.csv", "time;serial\n28.09.2026 07:00;B1\n");
    site.awaitCounts("confirmed 7, review 2");
    assertThat(plant.store().bySerial())
        .isEqualTo(Map.of("A1", 1, "A2", 1, "A3", 1, "A4", 1, "A5", 1, "B1", 1, "B2", 1));
  }

  @Test
  void aShareThatGoesAwayIsAnIncidentAndTheCheckSaysSo() throws Exception {
    append("a.csv", "serial\nA1\n");
    startWith(FILES.formatted(""));
    site.awaitCounts("confirmed 1");
    Path share = Files.move(results, folder.resolve("share"));
    Files.createDirectory(results);
    assertThat(site.awaitIncident("source-fails").path("message").asText())
        .contains("share is mounted");
    assertThat(verdict()).isEqualTo("Not checked: source st may have more records.");
    assertThat(site.command(0, "check")).contains("has no file that matches");
    Files.delete(results);
    Files.move(share, results);
    site.awaitNoIncident();
    assertThat(verdict()).startsWith("Balanced");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Int64", "String", "Bytes"})
  void aTimeTagOfAnotherTypeIsReadAndAStringEndsAtItsNul(String type) throws Exception {
    byte[] bcd = HexFormat.of().parseHex("2609280800012502");
    plant
        .plc()
        .set(
            "Out.Time",
            switch (type) {
              case "Int64" -> 1_790_575_201_250L;
              case "String" -> "2026-09-28 08:00:01.250";
              default ->
                  IntStream.range(0, 8).mapToObj(i -> UByte.valueOf(bcd[i])).toArray(UByte[]::new);
            });
    startWith(
        LISTENS.replace(
            "epoch: \"@Out.Epoch\"",
            "ack: \"@Out.Ack\", time: \"@Out.Time\", time-zone: Europe/Berlin"));
    awaitCaughtUp();
    plant.plc().set("Out.Serial", "A1\0old");
    plant.plc().set("Out.Seq", UShort.valueOf(1));
    site.awaitCounts("confirmed 1");
    assertThat(plant.store().bySerial()).containsOnlyKeys("A1");
    assertThat(site.event(plant.store().all().get(0).actionId()).at("/event/time").asText())
        .isEqualTo("2026-09-28T06:00:01.250Z");
  }

  @Test
  void aLifeSignThatStandsStillIsAStoppedPlc() throws Exception {
    site =
        new EmbeddedAgent(
            folder,
            RouteSetup.withSources(plant, BrowserScenario.handshake("st"))
                .replace("line: {", "line: {life-sign: 'nsu=urn:plant;s=Counter',  "));
    for (String condition : List.of("stopped", "running")) {
      plant.plc().order(1, 0);
      site.awaitSource(condition);
    }
  }

  @Test
  void theConsoleExplainsTheGapsOfOneTimeWithOneForm() throws Exception {
    startWith(COUNTER + ", " + COUNTER.replace("name: st", "name: scrap"));
    eventually(
        () ->
            assertThat(site.status().path("sources"))
                .allMatch(one -> one.hasNonNull("read_until")));
    site.close();
    site.start();
    assertThat(verdict()).isEqualTo("Not balanced: 2 gaps.");
    site.person("anna", "reviewer");
    BrowserTab tab = new BrowserTab(site.agent.url().toString()).signIn("anna").open("/gaps");
    assertThat(tab.html()).contains("2 gaps of one time");

    tab.submit("gaps", tab.find("name=\"gaps\" value=\"([^\"]*)"), "note", "The PC was restarted.");

    assertThat(verdict()).startsWith("Balanced");
  }

  @Test
  void aCountersCaseAfterARestoreSaysHowManyOfItsPartsAreMissing() throws Exception {
    site =
        new EmbeddedAgent(
            folder, RouteSetup.withSources(plant, COUNTER).replace("[serial]", "[quantity]"));
    site.awaitSource("running");
    site.command(0, "backup", "--to", Files.createDirectory(folder.resolve("backups")).toString());
    plant.plc().set("Counter", (short) 5);
    site.awaitCounts("confirmed 1");
    site.close();
    plant.plc().set("Counter", (short) 8);
    site.command(0, "restore", folder.resolve("backups").toString());

    site.start();

    eventually(
        () ->
            assertThat(site.command(0, "review", "list")).contains("3 of its 8 parts are missing"));
  }
}
