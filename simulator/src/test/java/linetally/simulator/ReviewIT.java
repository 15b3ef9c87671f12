package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Jsons;
import linetally.simulator.rig.Http;
import org.junit.jupiter.api.Test;

/** People decide cases: by command, by the API, and by files that go out and come back. */
class ReviewIT extends PlantScenario {
  private List<String> held;

  /**
   * Starts with one confirmed part, and some cases whose messages the broker has dropped, or the
   * consumer has not taken.
   */
  private void hold(int count, Fault fault, String settings) throws IOException {
    plant = RouteSetup.MQTT5.plant(false);
    site =
        new EmbeddedAgent(folder, settings + "\n" + RouteSetup.MQTT5.configuration(plant, "", ""));
    confirmFirstPart();
    plant.faults().on(fault);
    held = site.make(count);
    site.awaitCounts("confirmed 1, review " + count);
    plant.faults().off(Fault.DROP);
  }

  private Http.Answer decide(Http api, String actionId, String evidence, String decision)
      throws IOException {
    return api.send(
        "POST",
        "/v1/cases/" + actionId + "/decision",
        Jsons.object()
            .put("decision", decision)
            .put("evidence", evidence)
            .put("note", "looked in the MES")
            .toString());
  }

  private String evidence(int index) throws IOException {
    return site.event(held.get(index)).path("evidence").asText();
  }

  private String row(int index, String decision) throws IOException {
    return "%s;%s;%s;Jörg;nicht gefunden\r\n".formatted(held.get(index), evidence(index), decision);
  }

  private static String sheet(String... rows) {
    return "Fälle Linie 3\r\n\r\naction_id;evidence;decision;decided_by;note\r\n"
        + String.join("", rows);
  }

  private List<String> results(int status, Path file) {
    return Jsons.parse(site.command(status, "review", "import", file.toString(), "--json"))
        .path("results")
        .findValuesAsText("result");
  }

  /** Exports, and fills in the first case of the CSV file as a person would. */
  private Path exportAndFillIn(String decision) throws IOException {
    Path export =
        Path.of(
            Jsons.parse(
                    site.command(
                        0, "review", "export", "--to", folder.resolve("out").toString(), "--json"))
                .path("folder")
                .asText());
    assertThat(site.command(0, "review", "verify", export.toString())).contains("whole");
    assertThat(results(0, export.resolve("cases.xlsx")))
        .hasSameSizeAs(held)
        .containsOnly("undecided");
    return Files.writeString(
        folder.resolve("back.csv"),
        Files.readString(export.resolve("cases.csv"))
            .replaceFirst(",,,,", "," + decision + ",Jörg,nicht gefunden,"));
  }

  @Test
  void aRetryFromYesterdaysExportIsStaleOnceTheEntryHasAppeared() throws IOException {
    hold(1, Fault.STALL_CONSUMER, "");
    Path back = exportAndFillIn("retry");
    plant.faults().off(Fault.STALL_CONSUMER);
    EmbeddedAgent.eventually(() -> assertStoredOnce(held));
    assertThat(results(1, back)).containsExactly("stale");
    assertThat(site.counts()).isEqualTo("confirmed 2");
    assertThat(plant.store().writes()).isEqualTo(2);
  }

  @Test
  void aFileThatIsImportedTwiceDecidesOnce() throws IOException {
    hold(2, Fault.DROP, "");
    Path back = exportAndFillIn("Retry ");
    long lookups = plant.store().lookups();
    EmbeddedAgent.eventually(
        () ->
            assertThat(plant.store().lookups()).as("another \"not seen\"").isGreaterThan(lookups));
    plant.faults().on(Fault.DROP);
    assertThat(results(0, back)).containsExactly("applied", "undecided");
    EmbeddedAgent.eventually(() -> assertThat(site.outcomes(held.get(0))).hasSize(2));
    site.awaitCounts("confirmed 1, review 2");
    assertThat(results(0, back)).containsExactly("already-applied", "undecided");
    assertThat(site.event(held.get(0)).path("decided"))
        .singleElement()
        .asString()
        .contains(
            "\"decision\":\"retry\",\"by\":\"Jörg\",\"claimed\":true,\"way\":\"file\",\"note\":\"nicht"
                + " gefunden\"");
    assertThat(plant.faults().hits(Fault.DROP)).isEqualTo(3);
  }

  @Test
  void ofReviewersWhoDecideAtOnceOneWins() throws Exception {
    hold(1, Fault.DROP, "");
    String evidence = evidence(0);
    assertThat(decide(site.user("watcher", "viewer"), held.get(0), evidence, "retry").status())
        .isEqualTo(403);
    List<Callable<Integer>> reviewers = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      Http api = site.user("lead" + i, "reviewer");
      reviewers.add(() -> decide(api, held.get(0), evidence, "retry").status());
    }
    ExecutorService threads = Executors.newFixedThreadPool(8);
    assertThat(threads.invokeAll(reviewers))
        .extracting(Future::get)
        .containsExactlyInAnyOrder(200, 409, 409, 409, 409, 409, 409, 409);
    threads.shutdown();
    site.awaitCounts("confirmed 2");
    assertStoredOnce(held);
    assertThat(site.event(held.get(0)).path("decided"))
        .singleElement()
        .asString()
        .containsPattern("\"by\":\"lead\\d\",\"claimed\":false,\"way\":\"api\"");
  }

  @Test
  void whatLandsAfterACancelOrARetryComesBackAsACase() throws IOException {
    hold(2, Fault.STALL_CONSUMER, "");
    site.command(0, "review", "cancel", held.get(0), "--note", "scrapped");
    site.command(0, "review", "retry", held.get(1), "--note", "not in the MES");
    EmbeddedAgent.eventually(() -> assertThat(site.outcomes(held.get(1))).hasSize(2));
    plant.faults().off(Fault.STALL_CONSUMER);
    EmbeddedAgent.eventually(
        () ->
            assertThat(site.cases())
                .isEqualTo(Map.of(held.get(0), "late-arrival", held.get(1), "duplicate")));

    Http.Answer unsafe = decide(site.api(), held.get(1), evidence(1), "retry");
    assertThat(unsafe.status()).isEqualTo(422);
    assertThat(unsafe.body().path("detail").asText()).contains("retry is not safe", "remediate");
    site.command(
        0, "review", "remediate", held.get(1), "--note", "reversed in the MES", "--by", "Zoë");
    site.command(
        0, "review", "confirm", held.get(0), "--note", "it counts after all", "--entry-id", "1");
    assertThat(site.counts()).isEqualTo("confirmed 2, remediated 1");
    assertThat(site.command(0, "show", held.get(0)))
        .contains("Decided confirm (entry 1)", "through the command: it counts after all");
    assertThat(site.command(1, "review", "cancel", held.get(0), "--note", "again"))
        .contains("stale", "Confirmed by a person");
  }

  @Test
  void aWholeIncidentIsDecidedAtOnce() throws IOException {
    hold(60, Fault.DROP, "");
    assertThat(site.command(0, "review", "list")).contains("60 from incident parts-silent-1");
    String before = site.api().get("/v1/incidents/parts-silent-1").path("evidence").asText();
    site.command(0, "review", "cancel", held.get(0), "--note", "a test part");
    ObjectNode retry =
        Jsons.object()
            .put("decision", "retry")
            .put("note", "the broker lost them")
            .put("evidence", before);
    assertThat(
            site.api()
                .send("POST", "/v1/incidents/parts-silent-1/decision", retry.toString())
                .status())
        .isEqualTo(409);

    plant.faults().on(Fault.DROP);
    site.steer("pause");
    retry.put("evidence", site.api().get("/v1/incidents/parts-silent-1").path("evidence").asText());
    assertThat(
            site.api()
                .post("/v1/incidents/parts-silent-1/decision", retry)
                .path("counts")
                .toString())
        .isEqualTo("{\"applied\":59}");
    site.steer("resume");
    // One retry tries the path, and the others wait for it.
    site.awaitCounts("ready 58, confirmed 1, review 1, cancelled 1");

    plant.faults().off(Fault.DROP);
    assertThat(
            site.command(
                0,
                "review",
                "retry",
                "--incident",
                site.event(site.cases().keySet().iterator().next()).path("incident").asText(),
                "--note",
                "again"))
        .contains("1 applied");
    site.awaitCounts("confirmed 60, cancelled 1");
    assertStoredOnce(held.subList(1, 60));
  }

  @Test
  void anInboxServesManyAgentsAndGivesEveryRowALine() throws IOException {
    Path inbox = Files.createDirectory(folder.resolve("inbox"));
    hold(4, Fault.DROP, "review: {inbox: {folder: inbox, every: 50ms}}");
    String text =
        sheet(
            row(3, "cancel"),
            ";;;;\r\n",
            row(0, "Retry "),
            row(1, "delete"),
            row(2, "confirm").replace("pc1.", "pc2."),
            row(2, "confirm").replace("Jörg", ""));
    Files.move(Files.writeString(folder.resolve("draft"), text), inbox.resolve("Fälle.csv"));
    Files.writeString(inbox.resolve("~$Fälle.xlsx"), "a lock file");
    site.awaitCounts("confirmed 2, review 2, cancelled 1");
    EmbeddedAgent.eventually(
        () ->
            assertThat(entries(inbox.resolve("receipts")))
                .singleElement()
                .asString()
                .endsWith(".receipt.csv")
                .doesNotContain("/."));
    assertThat(Files.readAllLines(entries(inbox.resolve("receipts")).get(0)))
        .extracting(line -> line.split(",", -1)[0] + " " + line.split(",", -1)[3])
        .endsWith("4 applied", "6 applied", "7 wrong", "8 other-agent", "9 wrong");

    site.close();
    site.start();
    Files.move(Files.writeString(folder.resolve("draft"), "no header"), inbox.resolve("later.csv"));
    EmbeddedAgent.eventually(
        () ->
            assertThat(entries(inbox.resolve("receipts")))
                .hasSize(2)
                .anySatisfy(receipt -> assertThat(receipt).content().contains("no header row")));
    assertThat(inbox.resolve("Fälle.csv")).hasContent(text);
  }

  @Test
  void aSiteCanSwitchFileDecisionsOff() throws IOException {
    hold(1, Fault.DROP, "review: {file-decisions: false}");
    assertThat(
            site.command(
                1,
                "review",
                "import",
                Files.writeString(folder.resolve("back.csv"), sheet(row(0, "cancel"))).toString()))
        .contains("review.file-decisions");
    assertThat(site.counts()).isEqualTo("confirmed 1, review 1");
  }

  @Test
  void aScheduledExportWaitsForItsShareAndSkipsWhatHasNotChanged() throws IOException {
    Path share = Files.createDirectory(folder.resolve("share"));
    hold(2, Fault.DROP, "review: {export: {folder: share, every: 50ms}}");
    EmbeddedAgent.eventually(
        () ->
            assertThat(site.status().path("incidents").toString())
                .contains("export-fails", "may not be mounted"));
    assertThat(share).isEmptyDirectory();

    Files.createFile(share.resolve("linetally.share"));
    EmbeddedAgent.eventually(
        () ->
            assertThat(site.status().path("incidents").toString()).doesNotContain("export-fails"));
    site.close();
    site.start();
    site.make(1);
    site.awaitCounts("confirmed 2, review 2");
    assertThat(entries(share)).filteredOn(Files::isDirectory).hasSize(1);

    site.command(0, "review", "cancel", held.get(0), "--note", "scrapped");
    EmbeddedAgent.eventually(
        () ->
            assertThat(
                    entries(share).stream()
                        .filter(export -> Files.exists(export.resolve("manifest.json")))
                        .map(export -> export.resolve("cases.jsonl").toFile().length())
                        .distinct())
                .hasSize(2));
  }

  @Test
  void aShareThatHangsIsAnIncidentAndRecordingGoesOn() throws Exception {
    Files.createFile(Files.createDirectory(folder.resolve("share")).resolve("linetally.share"));
    hold(1, Fault.DROP, "review: {export: {folder: share, every: 50ms, timeout: 200ms}}");
    // Opening a pipe that nobody writes to blocks, as a dead file server does.
    EmbeddedAgent.eventually(() -> assertThat(folder.resolve("data/last-export")).exists());
    assertThat(new ProcessBuilder("mkfifo", folder.resolve("pipe").toString()).start().waitFor())
        .isZero();
    Files.move(
        folder.resolve("pipe"), folder.resolve("data/last-export"), StandardCopyOption.ATOMIC_MOVE);
    EmbeddedAgent.eventually(
        () -> assertThat(site.status().path("incidents").toString()).contains("has not answered"));
    site.make(5);
    site.awaitCounts("confirmed 6, review 1");
  }

  /** Without the status file, which comes and goes by a draft. */
  static List<Path> entries(Path folder) throws IOException {
    try (Stream<Path> all = Files.exists(folder) ? Files.list(folder) : Stream.empty()) {
      return all.filter(path -> !path.getFileName().toString().contains(".status.json")).toList();
    }
  }
}
