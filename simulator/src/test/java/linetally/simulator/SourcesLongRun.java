package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Faults;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Plc;
import linetally.simulator.plant.ReferenceStore;
import linetally.simulator.plant.Station;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UShort;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** From the line to the store. The store is the judge. */
class SourcesLongRun extends PlantScenario {
  private static final String HANDSHAKE =
      "type: opcua-handshake, connection: line, sequence: \"@Out.Seq\", ack: \"@Out.Ack\", fields:"
          + " {serial: \"@Out.Serial\", quantity: \"@Out.Quantity\"}";
  private static final String COUNTER =
      "type: opcua-counter, connection: line, node: \"@Counter\", modulus: 32768, max-rate: 5/s,"
          + " poll: 20ms";

  private Plc plc;

  private void source(String settings, String connection) throws IOException {
    if (plant == null) {
      plant = Plant.start(RouteSetup.WITH_PLC);
    }
    plc = plant.plc();
    site =
        new EmbeddedAgent(
            folder,
            RouteSetup.MQTT5
                    .configuration(plant, "", "")
                    .replace("[serial, quantity]", "[serial]")
                    .replace(
                        "connections:\n",
                        "connections:\n  line: {"
                            + connection
                                .replace("PLC", plant.opcuaUrl())
                                .replace("BROKER", plant.mqttUrl())
                            + "}\n")
                + "sources: [{name: line3/st40, event-type: part.completed, "
                + settings.replace("@", "nsu=urn:plant;s=")
                + "}]\n");
    site.awaitSource("running");
  }

  private void source(String settings) throws IOException {
    source(settings, "type: opcua, url: \"PLC\", security: none");
  }

  private void make(int parts) {
    plc.order(parts, 0);
    EmbeddedAgent.eventually(
        () ->
            assertThat(plc.tallies().get(0).acknowledged())
                .isEqualTo(plc.tallies().get(0).ordered()));
  }

  private void assertEachSerialOnce(int parts) {
    assertThat(plant.store().bySerial())
        .isEqualTo(
            IntStream.range(0, parts)
                .boxed()
                .collect(Collectors.toMap(part -> Station.serial(1, part), part -> 1)));
  }

  private void assertOnlyGapIsTheFirstReading() throws IOException {
    assertThat(site.status().at("/sources/0/gaps"))
        .singleElement()
        .asString()
        .contains("when this ledger first read it");
  }

  /** Presents a part by hand, and waits for its acknowledgement. */
  private void present(int sequence, String serial) {
    plc.set("Out.Serial", serial);
    plc.set("Out.Seq", UShort.valueOf(sequence));
    EmbeddedAgent.eventually(() -> assertThat(plc.number("Out.Ack")).isEqualTo(sequence));
  }

  @Test
  void partsAreTakenOnceThroughTornReadsAWrapAndRenumberedNamespaces() throws IOException {
    plant = Plant.start(RouteSetup.WITH_PLC);
    List.of("Out.Seq", "Out.Ack").forEach(tag -> plant.plc().set(tag, UShort.valueOf(65_525)));
    source(HANDSHAKE + ", heartbeat: \"@Out.Heartbeat\"");
    plant.faults().on(Fault.TORN_READS);
    make(20);
    plant.renumber();
    make(5);
    site.awaitCounts("confirmed 25");
    assertEachSerialOnce(25);
    site.awaitNoIncident();
    assertOnlyGapIsTheFirstReading();
    Object beat = plc.get("Out.Heartbeat");
    EmbeddedAgent.eventually(() -> assertThat(plc.get("Out.Heartbeat")).isNotEqualTo(beat));
  }

  @Test
  void aStopBetweenCommitAndAcknowledgementGivesOneEventAndTheLineWaits() throws IOException {
    source(HANDSHAKE);
    plant.faults().on(Fault.DENY, Faults.Rule.ALWAYS.matching("Out.Ack"));
    plc.order(12, 0);
    site.awaitCounts("confirmed 1");
    EmbeddedAgent.eventually(
        () -> assertThat(plc.tallies().get(0)).isEqualTo(new Station.Tally("1", 12, 8, 0, true)));
    site.close();
    plant.faults().off(Fault.DENY);
    site.start();
    site.awaitCounts("confirmed 12");
    assertEachSerialOnce(12);
  }

  @Test
  void identicalPartsCountTwiceAndAGapIsReportedEvenIfNoChangeIsNoticed() throws IOException {
    source(HANDSHAKE, "type: opcua, url: \"PLC\", security: none, poll: 1h");
    present(1, "same");
    present(2, "same");
    present(6, "after the gap");
    site.awaitCounts("confirmed 3");
    assertThat(plant.store().bySerial()).isEqualTo(Map.of("same", 2, "after the gap", 1));
    assertThat(site.status().at("/sources/0/gaps/0").toString()).contains("\"from\":3,\"to\":5");
    assertThat(site.command(0, "source", "gaps", "line3/st40")).contains("3 to 5 were skipped");
  }

  @Test
  void aFieldOfBadQualityIsKeptAsACaseAndTheLineGoesOn() throws IOException {
    source(HANDSHAKE);
    plc.spoil("Out.Quantity", 0);
    present(1, "kept");
    plc.set("Out.Quantity", 1);
    present(2, "fine");
    site.awaitCounts("confirmed 1, review 1");
    assertThat(site.event(site.cases().keySet().iterator().next()).toString())
        .contains("unreadable", "Bad_NoCommunication", "kept");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", epoch: \"@Out.Epoch\"", ", time: \"@Out.Time\""})
  void afterAColdStartOldAndNewPartsEachCountOnce(String identity) throws IOException {
    source(HANDSHAKE + identity);
    make(5);
    site.close();
    plc.reset();
    plc.order(5, 0);
    EmbeddedAgent.eventually(() -> assertThat(plc.number("Out.Seq")).isEqualTo(1));
    site.start();
    site.awaitCounts(identity.isEmpty() ? "confirmed 9, review 1" : "confirmed 10");
    assertThat(site.awaitIncident("lost-track").path("message").asText())
        .contains("fell back from 5 to 1");
    if (identity.isEmpty()) {
      assertThat(site.cases().values()).containsExactly("ambiguous");
      site.command(
          0,
          "review",
          "retry",
          "--incident",
          "line3_st40-lost-track-1",
          "--note",
          "it is a new part");
      site.awaitCounts("confirmed 10");
    }
    assertEachSerialOnce(10);
    site.command(0, "source", "clear", "line3/st40");
    site.awaitNoIncident();
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void aRebuiltOrRestoredPcCountsNoPartTwiceAndTakesNoneForAnOldOne(
      boolean timeTag, boolean restored) throws IOException {
    source(HANDSHAKE + (timeTag ? ", time: \"@Out.Time\"" : ""));
    make(2);
    site.awaitCounts("confirmed 2");
    site.close();
    Path copy = site.backUp();
    site.start();
    make(2);
    // The last thing that the old ledger does is to send a part that it cannot acknowledge.
    plant.faults().on(Fault.DENY, Faults.Rule.ALWAYS.matching("Out.Ack"));
    plc.order(3, 0);
    site.awaitCounts("confirmed 5");
    site.close();
    plant.faults().off(Fault.DENY);
    if (restored) {
      site.restore(copy);
    } else {
      site.wipe();
    }
    site.start();
    int confirmed = (restored ? 2 : 0) + (timeTag ? 3 : 2);
    site.awaitCounts("confirmed " + confirmed + (timeTag ? "" : ", review 1"));
    assertEachSerialOnce(7);
  }

  private void count(int... readings) {
    for (int reading : readings) {
      plc.set("Counter", (short) reading);
      awaitTwoReads();
    }
  }

  private void awaitTwoReads() {
    AtomicInteger reads = new AtomicInteger();
    plc.onRead(tag -> reads.incrementAndGet());
    EmbeddedAgent.eventually(() -> assertThat(reads.get()).isGreaterThan(1));
  }

  private long counted() {
    long sum = 0;
    for (ReferenceStore.Row row : plant.store().all()) {
      sum += Jsons.parse(row.fields()).path("quantity").asLong();
    }
    return sum;
  }

  @Test
  void aCounterIsFollowedThroughAReconnectAWrapAFalseZeroAndBadQuality() throws IOException {
    plant = Plant.start(RouteSetup.WITH_PLC);
    plant.plc().set("Counter", (short) 32_757);
    source(COUNTER);
    count(32_760);
    plant.faults().on(Fault.CUT_LINK);
    plant.faults().off(Fault.CUT_LINK);
    count(32_760, 32_767);
    // No reading counts until the server has sent what the cut kept back.
    EmbeddedAgent.eventually(() -> assertThat(counted()).isEqualTo(3 + 7));
    count(4);
    plc.spoil("Counter", (short) 9);
    awaitTwoReads();
    count(5);
    EmbeddedAgent.eventually(() -> assertThat(counted()).isEqualTo(3 + 12 + 1));
    count(25, 45, 0, 46);
    site.awaitCounts("confirmed 7");
    assertThat(counted()).isEqualTo(16 + 41);
    assertOnlyGapIsTheFirstReading();
  }

  @Test
  void aRestoredLedgerRepeatsACountersIdAndIsCaught() throws IOException {
    source(COUNTER);
    count(3);
    site.awaitCounts("confirmed 1");
    site.close();
    Path copy = site.backUp();
    site.start();
    count(5, 9);
    site.awaitCounts("confirmed 3");
    site.close();
    site.restore(copy);
    plc.set("Counter", (short) 12);
    site.start();
    site.awaitCounts("confirmed 1, review 1");
    assertThat(site.cases().values()).containsExactly("overlap");
    count(13);
    site.awaitCounts("confirmed 2, review 1");
    assertThat(counted()).isEqualTo(9 + 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"5", "3.1.1"})
  void deviceMessagesCountOnceWhetherRepeatedRetainedOrSentWhileTheAgentIsDown(String version)
      throws Exception {
    source(
        "type: mqtt, connection: line, topic: \"devices/scanner/#\", id: \"{scan_no}\"",
        "type: mqtt, url: \"BROKER\", version: " + version);
    MqttClient device = Devices.connect(plant.mqttUrl(), "scanner");
    IntFunction<byte[]> scan =
        number ->
            "{\"scan_no\":%d,\"serial\":\"%s\"}"
                .formatted(number, Station.serial(1, number))
                .getBytes(UTF_8);
    device.publish("devices/scanner/1", scan.apply(0), 1, true);
    device.publish("devices/scanner/1", scan.apply(0), 1, false);
    device.publish("devices/scanner/1", "NOREAD".getBytes(UTF_8), 1, false);
    device.publish(
        "devices/scanner/1",
        ("{\"scan_no\":0,\"image\":\"" + "x".repeat(2_000_000) + "\"}").getBytes(UTF_8),
        1,
        false);
    site.awaitCounts("confirmed 1, review 2");
    assertThat(site.command(0, "review", "list")).contains("the limit is 256 KiB");
    site.close();
    for (int number = 1; number < 300; number++) {
      device.publish("devices/scanner/1", scan.apply(number), 1, false);
    }
    device.disconnect();
    device.close();
    site.start();
    site.awaitCounts("confirmed 300, review 2");
    assertEachSerialOnce(300);
    assertThat(site.status().at("/sources/0/gap_count").asInt()).isZero();
  }

  @Test
  void aConflictFromAFileIsSentOnlyOnAPersonsRetry() throws IOException {
    Path results = Files.createDirectory(folder.resolve("results"));
    source("type: folder, path: results, id: \"{run_id}\", poll: 20ms");
    Files.writeString(results.resolve("a.csv"), "run_id;serial\n1;A\n2;B\n");
    site.awaitCounts("confirmed 2");
    Path other = Files.writeString(folder.resolve("b.csv"), "run_id,serial\n1,A\n2,C\n3,D\n");
    assertThat(site.command(1, "record", "--source", "line3/st40", other.toString()))
        .contains("Recorded 1, already recorded 1, held as conflicts 1, unreadable 0.");
    site.awaitCounts("confirmed 3, review 1");
    assertThat(plant.store().bySerial()).doesNotContainKey("C");

    site.command(
        0,
        "review",
        "retry",
        site.cases().keySet().iterator().next(),
        "--note",
        "the station reused its number");
    site.awaitCounts("confirmed 4");
    assertThat(plant.store().bySerial()).isEqualTo(Map.of("A", 1, "B", 1, "C", 1, "D", 1));
  }
}
