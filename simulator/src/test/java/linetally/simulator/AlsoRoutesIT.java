package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Faults;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.rig.Producer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One event on several routes, each with a plant of its own. */
class AlsoRoutesIT {
  private static final List<String> ROUTES = List.of("parts", "erp", "dashboard");

  @TempDir Path folder;
  private final List<Plant> plants = new ArrayList<>();
  private EmbeddedAgent site;
  private String settings;

  @BeforeEach
  void start() throws IOException {
    for (String route : ROUTES) {
      plants.add(Plant.start(Plant.Settings.loopback(route.equals("dashboard"), false, false, 1)));
    }
    settings =
"""
connections:
  mes: {type: http, url: "%s"}
  erp: {type: http, url: "%s"}
  broker: {type: mqtt, url: "%s"}
routes:
  - name: erp
    also: true
    match: {where: "$number(quantity) > 0"}
    target: {type: http, connection: erp, path: /bookings, body: {serial: "{data.serial}"}, no-effect: [403, 422], entry-id: /entry_id}
  - name: parts
    target: {type: http, connection: mes, path: /bookings, no-effect: 422}
    store: {type: http, connection: mes, path: "/entries?action_id={action_ids}", entries: /entries, sync-delay: 300ms}
  - name: dashboard
    also: true
    target: {type: mqtt, connection: broker, topic: ulm/live, deduplicates: forever}
    store: none
"""
            .formatted(
                plants.get(0).relayedHttpUrl(),
                plants.get(1).relayedHttpUrl(),
                plants.get(2).mqttUrl())
            .replace("    target:", "    send-timeout: 1s\n    target:");
    site = new EmbeddedAgent(folder, settings);
  }

  @AfterEach
  void stop() {
    site.close();
    plants.forEach(Plant::close);
  }

  private List<Long> stored() {
    return plants.stream().map(plant -> plant.store().writes()).toList();
  }

  private String states(String actionId) throws IOException {
    return site.event(actionId)
        .path("deliveries")
        .valueStream()
        .map(one -> one.path("route").asText() + " " + one.path("state").asText())
        .collect(Collectors.joining(", "));
  }

  @Test
  void withEachDownInTurnTheOtherTwoKeepFlowing() throws Exception {
    for (int down = 0; down < 3; down++) {
      plants.get(down).faults().on(Fault.CUT_LINK);
      String route = ROUTES.get(down);
      eventually(
          () ->
              assertThat(site.status().path("incidents").toString())
                  .contains("Route " + route + ": "));
      long before = 20L * down;
      site.make(20);
      List<Long> expected = new ArrayList<>(Collections.nCopies(3, before + 20));
      expected.set(down, before);
      eventually(() -> assertThat(stored()).isEqualTo(expected));
      plants.get(down).faults().off(Fault.CUT_LINK);
      site.api().post("/v1/routes/" + route + "/retry", Jsons.object());
      site.awaitCounts("confirmed %d, delivered %d".formatted(2 * (before + 20), before + 20));
    }
    assertThat(stored()).containsOnly(60L);
    JsonNode balance =
        Jsons.parse(
            site.command(
                1,
                "balance",
                "--from",
                Instant.now().minusSeconds(3_600).toString(),
                "--to",
                Instant.now().plusSeconds(60).toString(),
                "--json"));
    assertThat(balance.at("/total/events/recorded").asInt()).isEqualTo(60);
    assertThat(
            balance
                .path("lines")
                .valueStream()
                .map(
                    line ->
                        line.path("route").asText()
                            + " "
                            + line.at("/events/confirmed_by_store")
                            + " "
                            + line.at("/events/delivered")))
        .containsExactly("dashboard 0 60", "erp 60 0", "parts 60 0");
    assertThat(balance.path("notes").toString()).contains("Route erp").doesNotContain("dashboard");
    assertThat(
            site.command(0, "dump")
                .lines()
                .filter(line -> line.contains("\"serial\":\"" + Producer.serial(7))))
        .hasSize(1);
    assertThat(site.api().get("/v1/events?find=" + Producer.serial(7)).path("events")).hasSize(1);
    assertThat(site.command(0, "ledger", "verify")).contains("60 events");
  }

  @Test
  void aDecisionOnOneRouteLeavesTheOthersAlone() throws Exception {
    plants
        .subList(0, 2)
        .forEach(plant -> plant.faults().on(Fault.REJECT, Faults.Rule.ALWAYS.times(2)));
    List<String> parts = site.make(2);
    site.awaitCounts("failed 4, delivered 2");
    assertThat(site.command(2, "review", "cancel", parts.get(0), "--note", "scrap"))
        .contains("parts, erp", "--route");
    site.command(0, "review", "cancel", parts.get(0), "--route", "erp", "--note", "scrap");
    assertThat(states(parts.get(0))).isEqualTo("parts failed, erp cancelled, dashboard delivered");
    assertThat(site.command(0, "show", parts.get(0)))
        .contains("Recorded for route erp", "scrap", "delivered");

    // Both cases have the same history, so only the token's route tells them apart.
    String rows =
        site.api()
            .get("/v1/cases")
            .path("cases")
            .valueStream()
            .filter(held -> held.path("action_id").asText().equals(parts.get(1)))
            .map(
                held ->
                    String.join(
                        ";",
                        parts.get(1),
                        held.path("evidence").asText().toUpperCase(Locale.ROOT),
                        held.has("also") ? "retry" : "cancel",
                        "lead",
                        "why\n"))
            .collect(Collectors.joining());
    site.command(
        0,
        "review",
        "import",
        Files.writeString(
                folder.resolve("decided.csv"),
                "action_id;evidence;decision;decided_by;note\n" + rows)
            .toString());
    eventually(
        () ->
            assertThat(states(parts.get(1)))
                .isEqualTo("parts cancelled, erp confirmed, dashboard delivered"));
    assertThat(stored()).containsExactly(0L, 1L, 2L);
  }

  @Test
  void anAlsoRouteRefusesNoEventAndTakesNoOldOne() throws Exception {
    String left = site.record("{'serial':'A','quantity':0}");
    String unfit = site.record("{'quantity':1}");
    String unclear = site.record("{'serial':'C','quantity':'many'}");
    site.awaitCounts("confirmed 3, failed 1, review 1, delivered 3");
    assertThat(states(left)).isEqualTo("parts confirmed, dashboard delivered");
    assertThat(site.event(unfit).at("/deliveries/1/question").asText())
        .contains("on route erp", "no field data.serial");
    assertThat(site.event(unclear).at("/deliveries/1/question").asText())
        .contains("The where of route erp");
    site.close();
    site.configure(
        settings
            + "  - {name: later, also: true, store: none, target: {type: mqtt, connection: broker,"
            + " topic: ulm/later}}\n");
    site.start();
    ObjectNode repeat =
        Producer.part("line3", 0).set("data", Jsons.parse("{\"serial\":\"A\",\"quantity\":0}"));
    assertThat(new Producer(site.api(), "line3").report(List.of(repeat))).containsExactly(left);
    String fresh = site.make(1).get(0);
    eventually(
        () ->
            assertThat(states(fresh))
                .isEqualTo("parts confirmed, erp confirmed, dashboard delivered, later delivered"));
    assertThat(states(left)).doesNotContain("later");
  }

  @Test
  void theConsoleDecidesTheDeliveryThatItShows() throws Exception {
    plants.subList(0, 2).forEach(plant -> plant.faults().on(Fault.REJECT));
    String part = site.make(1).get(0);
    site.awaitCounts("failed 2, delivered 1");
    site.person("lead", "reviewer");
    BrowserTab tab =
        new BrowserTab(site.agent.url().toString())
            .signIn("lead")
            .open("/review/cases?route=erp&reason=rejected");
    assertThat(tab.open(tab.find("href=\"(/events/[^\"]*)\"")).html())
        .contains("Timeline on route erp", "Delivered, not confirmed");
    assertThat(tab.submit("decision", "cancel", "note", "scrap").html())
        .contains("The event is cancelled", "Timeline on route erp");
    assertThat(states(part)).isEqualTo("parts failed, erp cancelled, dashboard delivered");
    assertThat(new String(tab.download("/files/cases.csv"), UTF_8).strip())
        .contains("evidence,route")
        .endsWith(",parts");
  }

  @Test
  void aRestoreCountsTheEventsThatItLosesAndNotTheirDeliveries() throws IOException {
    String backups = Files.createDirectory(folder.resolve("backups")).toString();
    site.make(5);
    site.command(0, "backup", "--to", backups);
    site.make(2);
    site.close();

    assertThat(Jsons.parse(site.command(0, "restore", backups, "--json")).path("missing").asInt())
        .isEqualTo(2);
  }

  @Test
  void oneResumeEndsARestoreForAllRoutes() throws IOException {
    String backups = Files.createDirectory(folder.resolve("backups")).toString();
    site.command(0, "backup", "--to", backups);
    site.close();
    site.command(0, "restore", backups);
    site.start();
    assertThat(site.status().path("incidents").findValuesAsText("kind"))
        .containsExactly("restored", "restored", "restored");

    assertThat(site.command(0, "route", "resume", "erp"))
        .contains("also over for: parts, dashboard");

    site.awaitNoIncident();
  }

  @Test
  void aTargetThatIsOffInAnIdleTimeIsAnIncidentOnlyOnceAnEventWaits() throws IOException {
    site.close();
    plants.remove(2).close();
    site.configure(settings + "idle: 00:00-24:00\n");
    site.start();
    eventually(
        () ->
            assertThat(site.status().path("routes").findValuesAsText("condition"))
                .doesNotContain("connecting"));
    assertThat(site.status().path("incidents")).isEmpty();

    site.make(1);

    site.awaitIncident("target-unreachable");
  }
}
