package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Write;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Producer;
import org.apache.poi.ss.usermodel.Workbook;
import org.apache.poi.ss.usermodel.WorkbookFactory;
import org.junit.jupiter.api.Test;

class BalanceIT extends PlantScenario {
  private static final String SHIFTS =
      "time-zone: Europe/Berlin\n"
          + "balance: {shifts: {early: 06:00-14:00, late: 14:00-22:00, night: 22:00-06:00}}\n";
  private static final String RANGE = ", range-path: \"/entries?from={from}&to={to}\"";

  private final String from = Instant.now().minusSeconds(3_600).toString();
  private final String to = Instant.now().plusSeconds(3_600).toString();

  private JsonNode balance(int status) {
    return Jsons.parse(site.command(status, "balance", "--from", from, "--to", to, "--json"));
  }

  private static List<String> remarks(JsonNode balance) {
    return balance
        .path("remarks")
        .valueStream()
        .map(remark -> remark.path("kind").asText() + " " + remark.path("action_id").asText())
        .toList();
  }

  private static List<String> cells(Path workbook, String name) throws IOException {
    try (Workbook read = WorkbookFactory.create(workbook.toFile(), null, true)) {
      List<String> all = new ArrayList<>();
      read.getSheet(name)
          .forEach(row -> row.forEach(cell -> all.add(cell.getCellType() + " " + cell)));
      return all;
    }
  }

  @Test
  void aPeriodListsExactlyItsDuplicateItsVanishedAndManualEntriesItsGapAndItsCancelledEvent()
      throws Exception {
    plant = Plant.start(RouteSetup.WITH_PLC);
    site =
        new EmbeddedAgent(
            folder,
            RouteSetup.MQTT5
                    .configuration(plant, "", RANGE)
                    .replace(
                        "routes:",
                        "  plc: {type: opcua, security: none, url: \""
                            + plant.opcuaUrl()
                            + "\"}\nroutes:")
                + """
                    recheck-after: 1h
                sources: [{name: press, type: opcua-handshake, connection: plc, event-type: stroke, sequence: "nsu=urn:plant;s=Counter"}]
                """);
    site.awaitSource("running");
    List<String> made = makeAfterFirstBurst(600);
    site.awaitCounts("confirmed 600");
    assertThat(site.command(0, "balance", "--from", from, "--to", to))
        .containsPattern("parts +line3 +600 +600 +0")
        .contains("are not checked: that was the first reading")
        .endsWith("\nBalanced: nothing is open, and nothing differs.\n");

    hit(Fault.DROP, 0);
    String cancelled = site.record("{'serial':'" + site.serial(0) + "','quantity':2.50}");
    site.awaitCounts("confirmed 600, review 1");
    assertThat(balance(1).path("verdict").asText()).isEqualTo("Not balanced: 1 missing.");
    site.command(0, "review", "cancel", cancelled, "--note", "=1+1");
    assertThat(remarks(balance(0))).containsExactly("cancelled " + cancelled);

    plant.store().add(new Write(made.get(7), Jsons.object(), ""));
    plant.store().remove(row -> row.actionId().equals(made.get(300)));
    long manual = plant.store().add(new Write("", Jsons.object().put("quantity", 1), ""));
    plant.plc().set("Counter", (short) 5);
    eventually(() -> assertThat(site.status().at("/sources/0/gap_count").asInt()).isEqualTo(1));
    site.awaitCounts("confirmed 601, cancelled 1");
    JsonNode balance = balance(1);
    assertThat(remarks(balance))
        .containsExactly(
            "doubled " + made.get(7),
            "missing " + made.get(300),
            "never-sent ",
            "gap ",
            "cancelled " + cancelled);
    assertThat(balance.at("/remarks/2/id").asLong()).isEqualTo(manual);
    assertThat(balance.at("/total/quantity").toString())
        .isEqualTo(
            "{\"recorded\":602.50,\"confirmed_by_store\":600,\"confirmed_by_person\":0,\"waiting\":0,\"in_doubt\":0,\"held\":0,\"failed\":0,\"cancelled\":2.50,\"remediated\":0,\"delivered\":0}");

    Path workbook = folder.resolve("balance.xlsx");
    assertThat(
            site.command(
                1, "balance", "--from", from, "--to", to, "--workbook", workbook.toString()))
        .containsPattern("doubled +" + Producer.serial(7) + "  line3  .* " + made.get(7));
    assertThat(cells(workbook, "Balance"))
        .contains(
            "STRING Not balanced: 1 doubled, 1 missing, 1 never sent, 1 gap.",
            "NUMERIC 602.0",
            "NUMERIC 602.5");
    assertThat(cells(workbook, "Remarks"))
        .contains("STRING " + made.get(300), "STRING " + manual)
        .allMatch(cell -> cell.startsWith("STRING") || cell.startsWith("BLANK"));

    site.awaitCounts("confirmed 599, review 2, cancelled 1");
    assertThat(site.cases()).isEqualTo(Map.of(made.get(7), "duplicate", made.get(300), "vanished"));

    plant.faults().on(Fault.STORE_LOGIN_PAGE);
    JsonNode unread = balance(1);
    assertThat(unread.path("result").asText()).isEqualTo("not-checked");
    assertThat(remarks(unread))
        .containsExactly(
            "gap ", "pending " + made.get(7), "pending " + made.get(300), "cancelled " + cancelled);
  }

  @Test
  void aSourceThatCannotBeReadKeepsThePeriodFromBalancing() throws Exception {
    plant = RouteSetup.OPCUA.plant(false);
    site =
        new EmbeddedAgent(
            folder,
            RouteSetup.OPCUA.configuration(plant, "", "")
                + "sources: [{name: files, type: folder, path: unmounted, event-type: t, id:"
                + " \"{n}\"}]\n");
    assertThat(balance(1).toString()).contains("not-checked", "Source files cannot be read");
  }

  @Test
  void aRangeThatTheStoreCutsShortHidesNoEntry() throws Exception {
    start(RouteSetup.MQTT5, "", RANGE);
    for (int i = 0; i < 9; i++) {
      long last = System.currentTimeMillis();
      await().pollDelay(Duration.ofMillis(1)).until(() -> System.currentTimeMillis() > last);
      plant.store().add(new Write("by hand " + i, Jsons.object(), ""));
    }
    plant.faults().on(Fault.STORE_CUTS_PAGES);
    assertThat(remarks(balance(1))).hasSize(9).doesNotHaveDuplicates();
  }

  @Test
  void aStoreThatMayHaveForgottenGivesNotCheckedRatherThanMissing() throws Exception {
    start(RouteSetup.OPCUA, "", ", retention: 1ms");
    site.make(3);
    site.awaitCounts("confirmed 3");
    plant.store().remove(row -> true);
    JsonNode balance = balance(1);
    assertThat(balance.path("result").asText()).isEqualTo("not-checked");
    assertThat(remarks(balance)).isEmpty();
  }

  @Test
  void theNightOfTheAutumnClockChangeHasNineHoursAndEachEventIsInOneShift() throws Exception {
    plant = RouteSetup.MQTT5.plant(false);
    site = new EmbeddedAgent(folder, SHIFTS + RouteSetup.MQTT5.configuration(plant, "", ""));
    ZonedDateTime first = ZonedDateTime.parse("2025-10-25T14:00+02:00[Europe/Berlin]");
    new Producer(site.api(), "line3")
        .report(
            IntStream.range(0, 25 * 6)
                .mapToObj(
                    i ->
                        Producer.part("line3", i)
                            .put(
                                "time",
                                first
                                    .plusMinutes(10L * i)
                                    .format(DateTimeFormatter.ISO_OFFSET_DATE_TIME)))
                .toList());
    site.awaitCounts("confirmed 150");

    Http viewer = site.user("watcher", "viewer");
    List<Integer> counts = new ArrayList<>();
    for (String shift :
        List.of("late&date=2025-10-25", "night&date=2025-10-25", "early&date=2025-10-26")) {
      counts.add(viewer.get("/v1/balance?shift=" + shift).at("/total/events/recorded").asInt());
    }
    assertThat(counts).containsExactly(48, 54, 48);
    assertThat(site.command(0, "balance", "--shift", "night", "--date", "2025-10-25"))
        .startsWith("Shift night, 2025-10-25 22:00 to 2025-10-26 06:00 (9h, Europe/Berlin)");
    assertThat(site.command(2, "balance", "--from", "2025-10-26T02:30", "--to", "2025-10-27"))
        .contains("comes twice");
    assertThat(site.user("station", "producer").send("GET", "/v1/balance?shift=night", "").status())
        .isEqualTo(403);
  }

  @Test
  void scheduledExportsCarryEachFinishedShiftOnceAndCatchUp() throws Exception {
    Path share = Files.createDirectory(folder.resolve("share"));
    Files.createFile(share.resolve("linetally.share"));
    plant = RouteSetup.OPCUA.plant(false);
    LocalTime start = LocalTime.now(ZoneOffset.UTC).minusHours(3).truncatedTo(ChronoUnit.MINUTES);
    site =
        new EmbeddedAgent(
            folder,
            "time-zone: UTC\nreview: {export: {folder: share, every: 50ms}}\nbalance: {export: true, shifts: {day: %s-%s}}\n"
                    .formatted(start, start.plusHours(1))
                + RouteSetup.OPCUA.configuration(plant, "", ""));
    Path memory = folder.resolve("data/last-balance");
    eventually(() -> assertThat(memory).isNotEmptyFile());
    site.close();
    File[] exported = share.toFile().listFiles(File::isDirectory);
    assertThat(exported).singleElement().asString().contains("pc1-balance-", "-day-");
    assertThat(site.command(0, "review", "verify", exported[0].toString())).contains("whole");
    assertThat(
            Jsons.parse(Files.readString(exported[0].toPath().resolve("balance.json")))
                .path("result")
                .asText())
        .isEqualTo("balanced");

    String last = Files.readString(memory);
    Files.writeString(memory, Long.toString(Long.parseLong(last) - Duration.ofDays(3).toMillis()));
    site.start();
    eventually(() -> assertThat(memory).hasContent(last));
    await()
        .during(Duration.ofMillis(300))
        .until(() -> share.toFile().listFiles(File::isDirectory).length == 4);
  }

  @Test
  void aDifferenceThatALeadHasSignedNeedsNobody() throws Exception {
    plant = RouteSetup.MQTT5.plant(false);
    site = new EmbeddedAgent(folder, RouteSetup.MQTT5.configuration(plant, "", RANGE));
    site.person("lead", "reviewer");
    plant.store().add(new Write("", Jsons.object().put("quantity", 1), ""));
    String end = Instant.now().plusSeconds(1).truncatedTo(ChronoUnit.SECONDS).toString();
    String[] balance = {"balance", "--from", from, "--to", end};
    String step = "Work through the balance";
    eventually(
        () ->
            assertThat(site.command(1, balance))
                .contains("never-sent")
                .doesNotContain("not over yet"));
    BrowserTab lead = new BrowserTab(site.agent.url().toString()).signIn("lead");
    assertThat(lead.open("/").html()).contains(step);

    String page = lead.open("/balance/period?from=" + from + "&to=" + end).page.uri().toString();
    eventually(
        () ->
            lead.open(page)
                .submit(
                    "action",
                    "sign",
                    "note",
                    "booked by hand",
                    "digest",
                    lead.find("name=\"digest\" value=\"(\\w+)")));

    assertThat(lead.open("/").html()).doesNotContain(step);
    assertThat(site.command(1, balance)).contains("never-sent", "booked by hand");
    assertThat(lead.open("/").html()).doesNotContain(step);
  }
}
