package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.ReferenceStore;
import linetally.simulator.plant.StationsFile;
import linetally.simulator.rig.Producer;
import org.junit.jupiter.api.Test;

/** A site's own stations in the simulator, read with settings alone. The store is the judge. */
class StationsIT extends PlantScenario {
  private static final String ROUTE =
      """
      routes:
        - name: parts
          target: {type: mqtt, connection: broker, topic: "ulm/{type}"}
          store: {type: http, connection: mes, path: "/entries?action_id={action_ids}", entries: /entries, sync-delay: 300ms}
      """;

  private static String example(String name) throws IOException {
    return Files.readString(Path.of("../config", name + ".yaml"));
  }

  /** The connections of the examples, and then some settings. In those, @ starts a node id. */
  private static String withConnections(String settings) throws IOException {
    return example("siemens").replaceFirst("(?s)sources:.*", "")
        + settings.replace("@", "nsu=urn:site;s=");
  }

  private void startPlant(String stations) throws IOException {
    plant =
        Plant.start(
            RouteSetup.WITH_PLC,
            StationsFile.read(
                Files.writeString(
                    folder.resolve(
                        "stations.yaml"), // A reset at the time of day would change the counts.
                    stations
                        .replaceAll("(?m)^ +resets:.*\n", "")
                        .replace("@", "nsu=urn:site;s="))));
    site = new EmbeddedAgent(folder);
  }

  /** Nothing changes but the addresses. */
  private void configure(String yaml) throws IOException {
    site.configure(
        yaml.replaceAll("(?m)^(site|agent|data):.*\n", "")
            .replace("opc.tcp://127.0.0.1:14840", plant.opcuaUrl())
            .replace("tcp://127.0.0.1:11883", plant.mqttUrl())
            .replace("http://127.0.0.1:18080", plant.httpUrl()));
  }

  private void startAgent(String yaml) throws IOException {
    configure(yaml);
    site.wipe();
    site.start();
    eventually(
        () ->
            assertThat(site.status().path("sources"))
                .allMatch(
                    source ->
                        source.hasNonNull("read_until")
                            || source.path("type").asText().equals("folder")));
  }

  private List<JsonNode> stored() {
    return plant.store().all().stream()
        .sorted(Comparator.comparingLong(ReferenceStore.Row::entryId))
        .map(row -> Jsons.parse(row.fields()))
        .toList();
  }

  private JsonNode balance() {
    return Jsons.parse(
        site.command(
            0,
            "balance",
            "--from",
            Instant.now().minusSeconds(600).toString(),
            "--to",
            Instant.now().toString(),
            "--json"));
  }

  @Test
  void theExamplesRunTogetherAsTheyAre() throws IOException {
    startPlant(example("stations"));
    String sources =
        Stream.of("siemens", "old-machine", "xml-tester", "kepware")
            .map(
                name ->
                    assertDoesNotThrow(() -> example(name))
                        .replaceAll("(?s).*\nsources:\n|\nroutes:.*", ""))
            .collect(Collectors.joining("\n"));
    startAgent(
        example("old-machine").replaceFirst("(?s)sources:.*", "") + ROUTE + "sources:\n" + sources);
    eventually(
        () ->
            assertThat(site.status().path("sources").findValues("checked_until"))
                .filteredOn(JsonNode::isTextual)
                .hasSize(2));
    plant.plc().order(10, 250);
    eventually(
        () ->
            assertThat(site.status().path("sources").findValuesAsText("skipped"))
                .containsExactly("2", "0", "0", "2", "0"));
    eventually(
        () ->
            assertThat(stored().stream().mapToInt(entry -> entry.path("quantity").asInt()).sum())
                .isEqualTo(8 + 10 + 8 + 10));
    eventually(() -> assertThat(balance().at("/total/skipped").asInt()).isEqualTo(4));
    eventually(
        () ->
            assertThat(
                    balance()
                        .path("lines")
                        .valueStream()
                        .map(
                            line ->
                                line.path("source").asText() + " " + line.path("station_count")))
                .contains("line3/st10 10", "press7/good 10", "line3/eol null"));
    assertThat(balance().at("/total/station_count").isNull()).isTrue();
    assertThat(balance().path("notes").toString())
        .contains("give source line3/eol and 1 more a total");
    assertThat(plant.store().bySerial())
        .hasSize(8 + 8 + 10 + 1)
        .allSatisfy((serial, entries) -> assertThat(serial.isEmpty() || entries == 1).isTrue());
    assertThat(stored())
        .extracting(JsonNode::toString)
        .contains(
            "{\"serial\":\"0010000003\",\"result\":\"NOK\",\"torques\":[12.5,12.1],\"quantity\":1}",
            "{\"serial\":\"0040000002\",\"result\":\"NOK\",\"leak\":0.31,\"quantity\":1}",
            "{\"from\":\"off\",\"to\":\"running\"}")
        .anyMatch(
            entry ->
                entry.matches("\\{\"quantity\":\\d+,\"from\":0,\"to\":\\d+,\"order\":\"4711\"}"))
        .anyMatch(
            entry ->
                entry.matches("\\{\"from\":\"running\",\"to\":\"fault\",\"duration\":0\\.\\d+}"));
    assertThat(site.status().path("incidents")).isEmpty();
    for (String name : List.of("siemens", "old-machine", "xml-tester", "kepware")) {
      configure(example(name));
      assertThat(site.command(0, "check")).doesNotContain("WARNING source");
    }
  }

  @Test
  void twelveChangingTagsNeedOneSubscription() throws IOException {
    startPlant(example("stations"));
    String state =
        example("old-machine").replaceFirst("(?s).*type: opcua-change.*?\\bnode: (\\S+).*", "$1");
    startAgent(
        withConnections(ROUTE)
            + "sources:\n"
            + IntStream.range(0, 12)
                .mapToObj(
                    n ->
                        "  - {name: s%d, type: opcua-change, connection: plc, event-type: changed, node: %s}\n"
                            .formatted(n, state))
                .collect(Collectors.joining()));
    plant.plc().order(4, 250);
    eventually(
        () ->
            assertThat(site.status().path("sources").findValuesAsText("recorded"))
                .hasSize(12)
                .doesNotContain("0"));
    assertThat(site.status().path("incidents")).isEmpty();
  }

  @Test
  void theExampleCallsNoPartGoodThatItsReportDoesNotShowToBe() throws IOException {
    startPlant(example("stations"));
    configure(example("xml-tester"));
    String leak = "<Step name='leak' result='Passed'>0.3</Step>";
    String both = leak + "<Step name='noise' result='Passed'/>";
    for (String steps :
        List.of("", leak + "<Step name='noise'/>", leak, both, both.replace("Passed", "Failed"))) {
      Path report =
          Files.writeString(
              folder.resolve("r.xml"),
              "<Report mode='production'><Serial>7</Serial><Start>2026-09-28T06:00:01</Start>"
                  + steps
                  + "</Report>");
      String shown =
          steps.equals(both) ? "\"OK\"" : steps.contains("Failed") ? "\"NOK\"" : "held 1";
      assertThat(
              site.command(
                  shown.startsWith("held") ? 1 : 0, "preview", "line3/eol", report.toString()))
          .contains(shown);
    }
  }

  @Test
  void browseAndPreviewShowWhatWouldBeSentAndChangeNothing() throws IOException {
    startPlant(example("stations"));
    configure(withConnections(""));
    assertThat(site.command(0, "browse", "plc"))
        .containsPattern(
            "Result +'nsu=http://www.siemens.com/simatic-s7-opcua;s=\"St10\".\"Result\"' +Result"
                + " +read write +\\{\"Serial\":\"\",")
        .contains("method(ActionId: String, Serial: String, Quantity: Int32)")
        .doesNotContain("ServerDiagnostics");
    plant.plc().order(2, 0);
    eventually(() -> assertThat(plant.plc().tallies().get(3).acknowledged()).isEqualTo(2));
    configure(example("siemens"));
    assertThat(site.command(0, "preview", "line3/st10"))
        .contains(
            "Event 10000000",
            "ulm/line3/part.completed",
            "\"order\":null",
            "Would be sent 1, held 0");
    configure(example("xml-tester"));
    assertThat(site.command(0, "preview", "line3/eol"))
        .contains("Event 40000001-20", "Would be sent 1, held 0, skipped 1");
    Path misnamed = Files.writeString(folder.resolve("report.xml.txt"), "<Report/>");
    assertThat(site.command(1, "preview", "line3/eol", misnamed.toString()))
        .contains("would not read this file");
    configure(example("kepware"));
    Path message =
        Files.writeString(
            folder.resolve("m.json"),
            "{\"values\":[{\"id\":\"L1.St40.Serial\",\"v\":\"A1\",\"q\":false,\"t\":1}]}");
    assertThat(site.command(1, "preview", "line1/st40", message.toString()))
        .contains("the serial is of bad quality");
    plant.plc().order("kepware", 1_000, 100);
    assertThat(site.command(0, "preview", "line1/st40")).contains("Event 5", "held 0");
    assertThat(plant.plc().tallies().get(0).acknowledged()).isZero();
    assertThat(plant.store().writes()).isZero();
    assertThat(folder.resolve("data")).doesNotExist();
  }

  @Test
  void theCheckCatchesMistakesBeforeTheLineDoes() throws IOException {
    startPlant(example("stations"));
    site.wipe();
    plant.plc().order("press7-good", 5, 0);
    eventually(() -> assertThat(plant.plc().tallies().get(1).acknowledged()).isEqualTo(5));
    configure(
        example("siemens")
            .replace("{data.serial}", "{data.seriel}")
            .replaceFirst("time: 'nsu.*", "time: 'nsu=urn:press7;s=GoodCount'"));
    assertThat(site.command(1, "check"))
        .contains(
            "Route parts uses {data.seriel}, and the source gives no such field",
            "GoodCount reads 5, which is no usable time");
    configure(
        example("old-machine")
            .replace("{type}", "{data.ordre}")
            .replace("nsu=urn:press7;s=State", "ns=2;s=Counter"));
    assertThat(site.command(2, "check"))
        .contains(
            "In place of ns=2;s=Counter, write 'nsu=urn:plant;s=Counter'", "Did you mean order?");
  }

  @Test
  void eachStyleOfRequestCountsEachPartOnce() throws IOException {
    startPlant(
        """
        stations:
          - {name: reset, type: handshake, request: "@A.Req", reset: true, time: {node: "@A.Time", type: DATE_AND_TIME}, fields: ["@A.Serial"]}
          - {name: pulse, type: handshake, request: "@B.Req", fields: ["@B.Serial"]}
          - {name: plain, type: handshake, request: "@C.Req", ack: "@C.Ack", fields: [{node: "@C.Serial", value: same}]}
        """);
    startAgent(
        withConnections(
            ROUTE
                + """
                sources:
                  - {name: a, type: opcua-handshake, connection: plc, event-type: t, request: "@A.Req", reset: true, time: "@A.Time", time-zone: UTC, fields: {serial: "@A.Serial"}}
                  - {name: b, type: opcua-handshake, connection: plc, event-type: t, request: "@B.Req", fields: {serial: "@B.Serial"}}
                  - {name: c, type: opcua-handshake, connection: plc, event-type: t, request: "@C.Req", ack: "@C.Ack", fields: {serial: "@C.Serial"}}
                """));
    plant.plc().order("reset", 20, 0);
    plant.plc().order("plain", 20, 0);
    // A busy machine may be slow to read a pulse's fields, which is held and is right.
    for (int part = 1; part <= 3; part++) {
      plant.plc().order("pulse", 1, 0);
      String recorded = "" + part;
      eventually(
          () -> assertThat(site.status().at("/sources/1/recorded").asText()).isEqualTo(recorded));
    }
    site.awaitCounts("confirmed 43");
    assertThat(plant.store().bySerial()).hasSize(24).containsEntry("same", 20);
    assertThat(site.status().path("sources").findValuesAsText("gap_count")).containsOnly("0");
    plant.faults().on(Fault.BAD_QUALITY);
    plant.faults().off(Fault.BAD_QUALITY);
    eventually(
        () -> assertThat(site.api().get("/v1/gaps?source=b").toString()).contains("no good value"));
  }

  @Test
  void structuresAreWrittenAsArgumentsAndAsTags() throws IOException {
    startPlant(
        """
        types:
          Step: {Name: String, Value: Double}
          Part: {ActionId: String, Serial: String, Made: DTL, Steps: "Step[]"}
        targets:
          - {type: method, object: "@Mes", method: "@Book", arguments: {Part: Part, Order: String}, lookup: "@Find"}
          - {type: tags, trigger: "@In.Seq", echo: "@In.Ack", fields: [{node: "@In.Part", type: Part}], ring: "@In.Ring"}
        """);
    String part =
        "{ActionId: \"{action_id}\", Serial: \"{data.serial}\", Made: \"{data.made}\", Steps:"
            + " \"{data.steps}\"}";
    startAgent(
        withConnections(
            """
            routes:
              - name: calls
                match: {source: line3}
                target: {type: opcua-method, connection: plc, object: "@Mes", method: "@Book", arguments: [PART, "{data.order?}"]}
                store: {type: opcua-method, connection: plc, object: "@Mes", method: "@Find", sync-delay: 300ms}
              - name: tags
                send-timeout: 1s
                target: {type: opcua-tags, connection: plc, trigger: "@In.Seq", echo: "@In.Ack", fields: {"@In.Part": PART}}
                store: {type: opcua-array, connection: plc, node: "@In.Ring", sync-delay: 300ms}
            """
                .replace("PART", part)));
    String data =
        "{'serial':'A1','made':'2026-09-27T04:00:01.250Z','steps':[{'Name':'leak','Value':0.3},{'Name':'noise','Value':71}]}";
    site.record(data);
    new Producer(site.api(), "other")
        .report(
            List.of(Producer.part("other", 0).set("data", Jsons.parse(data.replace('\'', '"')))));
    site.awaitCounts("confirmed 2");
    assertThat(stored())
        .hasSize(2)
        .allSatisfy(
            entry -> {
              assertThat(entry.at("/part/Steps").toString())
                  .isEqualTo(
                      "[{\"Name\":\"leak\",\"Value\":0.3},{\"Name\":\"noise\",\"Value\":71.0}]");
              assertThat(entry.at("/part/Made").valueStream().map(JsonNode::asInt))
                  .containsExactly(2026, 9, 27, 1, 6, 0, 1, 250_000_000);
            });
    String unfit = site.record(data.replace("'Value':71", "'Wert':71"));
    site.awaitCounts("confirmed 2, failed 1");
    assertThat(site.event(unfit).toString())
        .contains("the server's type Step has only [Name, Value]");
    assertThat(site.command(0, "check")).contains("No faults");
  }
}
