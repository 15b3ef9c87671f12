package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import linetally.agent.files.Manifest;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Jsons;
import org.junit.jupiter.api.Test;

class ConsoleIT extends PlantScenario {
  private List<String> held;

  private BrowserTab hold(int count, Fault fault) throws IOException {
    start(RouteSetup.MQTT5);
    confirmFirstPart();
    plant.faults().on(fault);
    held = site.make(count);
    site.awaitCounts("confirmed 1, review " + count);
    site.person("lead", "reviewer");
    return tab().signIn("lead");
  }

  private BrowserTab tab() {
    return new BrowserTab(site.agent.url().toString());
  }

  @Test
  void onlyAReviewersOwnFormDecides() throws Exception {
    BrowserTab lead = hold(1, Fault.DROP);
    site.person("watcher", "viewer");
    site.person("station", "producer");
    String event = "/events/" + held.get(0);
    String evidence = site.event(held.get(0)).path("evidence").asText();
    for (String path :
        List.of("/", "/review", "/search?q=1", event, "/balance", "/files/cases.csv")) {
      assertThat(tab().open(path).page.uri().getPath()).isEqualTo("/sign-in");
    }
    BrowserTab watcher = tab().signIn("watcher").open(event);
    assertThat(watcher.submit("decision", "cancel", "note", "n", "evidence", evidence).status())
        .isEqualTo(403);
    assertThat(tab().signIn("station").open("/review").status()).isEqualTo(403);
    assertThat(
            lead.open(event)
                .submit(
                    "decision",
                    "cancel",
                    "note",
                    "n",
                    "csrf",
                    watcher.find("name=\"csrf\" value=\"(\\w+)\""))
                .status())
        .isEqualTo(403);
    assertThat(
            tab()
                .open("/sign-in")
                .submit("name", "lead", "password", "leadlead", "csrf", "")
                .status())
        .isEqualTo(403);
    assertThat(site.counts()).isEqualTo("confirmed 1, review 1");

    assertThat(lead.open(event).submit("decision", "cancel", "note", "scrapped").html())
        .contains("The event is cancelled");
    assertThat(site.event(held.get(0)).path("decided").toString())
        .contains("\"by\":\"lead\",\"claimed\":false,\"way\":\"console\"");
    assertThat(lead.page.headers().firstValue("Content-Security-Policy").orElseThrow())
        .contains("default-src 'none'")
        .doesNotContain("unsafe");
    assertThat(tab().open("/sign-in").page.headers().firstValue("Set-Cookie").orElseThrow())
        .contains("HttpOnly", "SameSite=Lax");
    assertThat(site.command(0, "dump")).doesNotContain("$2a$");

    site.api().post("/v1/users/lead/password", Jsons.object().put("password", "another one"));
    site.command(0, "user", "remove", "watcher");
    assertThat(List.of(lead, watcher))
        .allSatisfy(
            ended -> assertThat(ended.open("/").page.uri().getPath()).isEqualTo("/sign-in"));
  }

  @Test
  void guessingIsSlowedAndASignInLeadsOnlyToThisConsole() throws Exception {
    hold(1, Fault.DROP);
    assertThat(
            tab()
                .open("/sign-in?next=//127.0.0.1:1/")
                .submit("name", "LEAD", "password", "leadlead")
                .page
                .uri()
                .getPath())
        .isEqualTo("/");
    assertThat(
            tab()
                .open("/search?q=0600000001")
                .submit("name", "lead", "password", "leadlead")
                .html())
        .contains(held.get(0));
    BrowserTab guesser = tab().open("/sign-in");
    eventually(
        () ->
            assertThat(guesser.submit("name", "lead", "password", "guess").status())
                .isEqualTo(429));
  }

  @Test
  void decidingAllLeavesOutWhatHasComeOrChangedSinceThePage() throws Exception {
    BrowserTab lead = hold(130, Fault.DROP);
    site.awaitIncident("silent");
    lead.open(lead.open("/review").find("href=\"(/review/cases[^\"]*)\""));
    assertThat(lead.html()).contains("All 130", "Next page");
    String group = lead.page.uri().toString();
    assertThat(
            lead.submit(
                    "scope",
                    "ticked",
                    "case",
                    lead.find("name=\"case\" value=\"([^\"]*)\""),
                    "decision",
                    "remediate",
                    "note",
                    "by hand")
                .html())
        .contains("Decided 1 case.", "All 129");

    site.command(0, "review", "retry", held.get(5), "--note", "once more");
    eventually(() -> assertThat(site.outcomes(held.get(5))).hasSize(2));
    site.make(1);
    site.steer("resume");
    site.awaitCounts("confirmed 1, review 130, remediated 1");
    assertThat(lead.submit("scope", "all", "decision", "cancel", "note", "a test run").html())
        .contains("Decided 128 cases.");
    assertThat(site.counts()).isEqualTo("confirmed 1, review 2, cancelled 128, remediated 1");
    assertThat(site.cases()).containsKey(held.get(5));

    assertThat(new String(lead.open(group).download("/files/cases.csv"), UTF_8))
        .contains(held.get(5))
        .doesNotContain(held.get(6));
    Path zip = Files.write(folder.resolve("cases.zip"), lead.download("/files/cases.zip"));
    try (FileSystem archive = FileSystems.newFileSystem(zip);
        Stream<Path> folders = Files.list(archive.getPath("/"))) {
      assertThat(Manifest.faults(folders.findFirst().orElseThrow())).isEmpty();
    }
  }
}
