package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.StationsFile;
import linetally.simulator.plant.Write;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/** What the overview and the balance say of a line, in Chromium. */
class OverviewInterop extends BrowserScenario {
  private static final String S7_MODE =
      "nsu=http://www.siemens.com/simatic-s7-opcua;s=OperatingMode";

  private static void isNotGreen(String answer) {
    seesIn("#counted:not(.good)", answer);
  }

  private static void isGreen() {
    seesIn("#counted.good", "Yes, every part is settled");
  }

  @Test
  void itIsNotGreenWhileThePlcIsStoppedPartsWereLostTheStoreIsDeadOrTheLedgerRestored()
      throws Exception {
    Path stations =
        Files.writeString(
            folder.resolve("stations.yaml"),
            "stations: [{name: cpu, type: state, node: {node: '"
                + S7_MODE
                + "', type: Int32, value: 8}}, {name: st10, type: handshake, sequence:"
                + " 'nsu=urn:st;s=Out.Seq', ack: 'nsu=urn:st;s=Out.Ack', epoch:"
                + " 'nsu=urn:st;s=Out.Epoch', fields: ['nsu=urn:st;s=Out.Serial', {node:"
                + " 'nsu=urn:st;s=Out.Quantity', type: Int32, value: 1}]}]");
    plant = Plant.start(RouteSetup.WITH_PLC, StationsFile.read(stations));
    site = new EmbeddedAgent(folder, line(handshake("line3/st10").replace("@", "nsu=urn:st;s=")));
    signIn("lead", "reviewer");
    assertThat(texts(".incident, .answer.bad, .answer.ask")).isEmpty();
    seesIn("#stations", "Running", "None yet");
    plant.plc().order(2, 0);
    isGreen();
    soon(
        () ->
            assertThat(texts("#stations tbody").get(0))
                .containsPattern("line3/st10 2 recorded Running \\S+ at \\d{4}-"));
    plant.plc().set(S7_MODE, 4);
    isNotGreen("a PLC is stopped");
    seesIn("#stations", "The PLC is stopped");
    plant.plc().set(S7_MODE, 8);
    isGreen();

    plant.plc().reset();
    isNotGreen("No: 1 gap");
    press("Open the gap");
    sees("line3/st10, gap 1", "new epoch 2");
    the("[name=note]").sendKeys("its queue was empty", Keys.TAB, "0", Keys.ENTER);
    sees("Gap 1 is explained.", "No gap is open");
    open("/");
    isGreen();

    plant.faults().on(Fault.STORE_DOWN);
    // An idle route makes this test by itself once a minute.
    site.steer("retry");
    isNotGreen("held up");
    seesIn("#step", "Wait, and have the store checked");
    plant.faults().off(Fault.STORE_DOWN);
    isGreen();

    site.command(0, "backup", "--to", Files.createDirectory(folder.resolve("backups")).toString());
    site.close();
    site.command(0, "restore", folder.resolve("backups").toFile().listFiles()[0].toString());
    site.start();
    open("/");
    enter("lead");
    isNotGreen("No");
    seesIn("#step", "Finish the restore, then resume");
    assertThat(texts("#route-parts .label.good")).isEmpty();
    assertThat(browser.getPageSource()).doesNotContain("edge-agent");
    press("This is dealt with");
    sees("Resumed: parts.");
    site.awaitNoIncident();
  }

  @Test
  void aBrokerOutageOnSixRoutesIsOneBannerWithAButton() throws Exception {
    plant = RouteSetup.MQTT5.plant(false);
    String one = RouteSetup.MQTT5.configuration(plant, "", "");
    String route = one.substring(one.indexOf("  - name: parts"));
    String more =
        IntStream.range(1, 6)
            .mapToObj(
                i ->
                    route
                        .replace("parts", "copy" + i + "\n    also: true")
                        .replaceFirst("store: .*", "store: none"))
            .collect(Collectors.joining());
    site =
        new EmbeddedAgent(
            folder,
            one
                + more
                + "sources: [{name: devices, type: mqtt, connection: target, event-type: t, topic:"
                + " 'devices/#', id: '{serial}'}]\n");
    signIn("lead", "reviewer");
    plant.faults().on(Fault.CUT_LINK);
    sees(
        "No connection to target", "parts, copy1, copy2, copy3, copy4, copy5.", "Source: devices.");
    assertThat(texts(".incident")).hasSize(1);
    assertThat(browser.getPageSource()).doesNotContain("edge-agent");
    plant.faults().off(Fault.CUT_LINK);
    soon(() -> assertThat(texts(".incident")).isEmpty());
  }

  @Test
  void theLastHourOutlastsARestartAndAKill() throws Exception {
    start(RouteSetup.OPCUA);
    site.make(222);
    site.awaitCounts("confirmed 222");
    site.close();
    Path early = Files.copy(folder.resolve("data/charts.json"), folder.resolve("early.json"));
    site.start();
    site.make(13);
    signIn("lead", "reviewer");
    sees("235 in the last hour");
    site.close();
    // A kill leaves the file as it was some seconds before.
    Files.copy(early, folder.resolve("data/charts.json"), StandardCopyOption.REPLACE_EXISTING);
    site.start();
    open("/");
    enter("lead");
    sees("235 in the last hour");
    assertThat(browser.findElements(By.cssSelector(".chart rect"))).isNotEmpty();
  }

  @Test
  void aBalanceIsAWorklistThatALeadSignsAndALaterChangeIsARevision() throws Exception {
    plant = RouteSetup.MQTT5.plant(false);
    site =
        new EmbeddedAgent(
            folder,
            RouteSetup.MQTT5.configuration(plant, "", "")
                + "time-zone: UTC\n"
                + "balance: {shifts: {early: 00:00-08:00, late: 08:00-16:00, night:"
                + " 16:00-24:00}}\n");
    String gone = madeYesterday("09:00", "GONE");
    String twice = madeYesterday("09:01", "TWICE");
    site.awaitCounts("confirmed 2");
    plant.faults().on(Fault.DROP);
    List<String> lost = new ArrayList<>();
    // They must leave together, because a silent route holds back the rest.
    site.steer("pause");
    for (int i = 0; i < 62; i++) {
      lost.add(madeYesterday("08:30", "LOST" + i));
    }
    site.steer("resume");
    site.awaitCounts("confirmed 2, review 62");
    signIn("lead", "reviewer");
    site.command(0, "review", "confirm", lost.get(0), "--note", "seen");
    for (String id : lost.subList(2, 62)) {
      site.api()
          .post(
              "/v1/cases/" + id + "/decision",
              Jsons.object()
                  .put("decision", "cancel")
                  .put("note", "scrap")
                  .put("evidence", site.event(id).path("evidence").asText()));
    }
    plant.faults().off(Fault.DROP);
    site.make(1);
    site.awaitNoIncident();
    plant.store().remove(row -> row.actionId().equals(gone));
    plant.store().add(new Write(twice, Jsons.parse(plant.store().held(twice).get(0).fields()), ""));

    String late = "a[href='/balance/period?shift=late&date=" + yesterday + "']";
    press("Balance");
    the(late).click();
    sees("Not balanced: 1 doubled, 3 missing.");
    assertThat(texts("#compared tbody tr")).last().isEqualTo("All not checked 64 2 -62 128 4 -124");
    assertThat(texts("#work tbody tr").subList(0, 2))
        .satisfiesExactly(
            row ->
                assertThat(row)
                    .startsWith(
                        "Doubled TWICE line3, "
                            + yesterday
                            + " 09:01:00 2 The store shows 2 entries")
                    .endsWith("Open the part"),
            row -> assertThat(row).startsWith("Missing GONE").endsWith("Open the part"));
    site.awaitCounts("confirmed 2, review 3, cancelled 60");
    press("Balance");
    seesIn("#differing", "Shift late");
    the("#shifts " + late).click();
    press("Draw it again");
    the("#signature").sendKeys("IT has been told", Keys.ENTER);
    sees(
        "You have signed",
        "Signed by lead at",
        "not balanced, 64 made, 2 in the store. IT has been told");

    for (String id : List.of(gone, lost.get(0))) {
      the(id.equals(gone)
              ? "#work a[href*='" + id + "']"
              : "[name=event][value='" + id + "'] ~ button")
          .click();
      seesIn("#answer", "Held for a person: Gone from the store");
      decide("retry", "book it");
      seesIn("#answer", "Confirmed by the store");
      press("Balance");
      the("#shifts " + late).click();
    }
    sees("Not balanced: 1 doubled, 1 missing.", "Revision 2, noticed at");
    assertStoredOnce(List.of(gone, lost.get(0)));

    String workbook = the("a[href^='/balance/workbook']").getDomAttribute("href");
    BrowserTab tab = new BrowserTab(site.agent.url().toString()).signIn("lead");
    for (int i = 0; i < 9; i++) {
      String shift = List.of("early", "late", "night").get(i % 3);
      assertThat(
              tab.open("/balance/workbook?shift=" + shift + "&date=" + yesterday)
                  .page
                  .headers()
                  .firstValue("Content-Disposition"))
          .contains("attachment; filename=\"pc1-balance-" + yesterday + "-" + shift + ".xlsx\"");
    }
    assertThat(tab.open(workbook).html()).startsWith("PK");
    site.close();
    site.start();
    open("/balance");
    enter("lead");
    seesIn("#shifts " + late, "Changed since it was signed");
  }
}
