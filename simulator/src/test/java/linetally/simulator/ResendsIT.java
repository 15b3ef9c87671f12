package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Faults;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Write;
import linetally.simulator.rig.Producer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Declarations, watching, and ledgers that went back, between real servers. */
class ResendsIT extends PlantScenario {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          MQTT5   | , deduplicates: forever | ''                    | deduplicates for ever
          MQTT311 | ''                      | , confidence: ordered | witness
          MQTT5   | ''                      | , confidence: ordered | witness
          OPCUA   | , deduplicates: 24h     | ''                    | deduplicates for 1d
          OPCUA   | ''                      | , confidence: bounded | two lookups
          """)
  void whatWasAcknowledgedAndDroppedIsResentOnProof(
      RouteSetup setup, String target, String store, String proof) throws IOException {
    start(setup, target, store);
    List<String> made = new ArrayList<>(site.make(1));
    site.awaitCounts("confirmed 1");
    plant.faults().on(Fault.DROP, Faults.Rule.ALWAYS.times(2));
    made.addAll(site.make(5));
    EmbeddedAgent.eventually(
        () -> assertThat(site.status().at("/counts/confirmed").asInt()).isGreaterThanOrEqualTo(4));
    made.addAll(site.make(1));
    site.awaitCounts("confirmed 7");
    assertStoredOnce(made);
    assertThat(site.event(made.get(1)).path("history").findValuesAsText("text"))
        .anyMatch(
            line -> line.startsWith("Attempt 2 began, permitted because") && line.contains(proof));
  }

  @ParameterizedTest
  @EnumSource(names = {"CUT_LINK", "STALL_CONSUMER", "DROP", "STORE_DOWN"})
  void aDeduplicatingRouteComesOutOfAnOutageWithEverythingConfirmed(Fault outage)
      throws IOException {
    start(RouteSetup.MQTT5, ", deduplicates: forever", "");
    plant.faults().on(outage);
    List<String> made = site.make(600);
    EmbeddedAgent.eventually(() -> assertThat(site.status().path("incidents")).hasSize(1));
    plant.faults().off(outage);
    site.awaitCounts("confirmed 600");
    site.awaitNoIncident();
    assertStoredOnce(made);
  }

  @Test
  void aFirstAttemptThatIsUnknownKeepsItsDoubtWhenTheSecondIsRejected() throws IOException {
    start(RouteSetup.MQTT5, ", deduplicates: forever", "");
    hit(Fault.LOSE_REQUEST, 0);
    hit(Fault.REJECT, 0);
    String doubtful = site.make(1).get(0);
    site.awaitCounts("review 1");
    assertThat(site.outcomes(doubtful)).containsExactly("unknown", "rejected");
  }

  @Test
  void aDuplicateNamesBothEntriesWheneverItComes() throws IOException {
    start(RouteSetup.MQTT5, "", ", confidence: ordered");
    confirmFirstPart();
    hit(Fault.DELIVER_TWICE, 0);
    List<String> made = site.make(2);
    EmbeddedAgent.eventually(
        () -> assertThat(site.event(made.get(1)).path("state").asText()).isEqualTo("confirmed"));
    plant
        .store()
        .add(
            new Write(
                made.get(1), Jsons.parse(plant.store().held(made.get(1)).get(0).fields()), ""));
    site.awaitCounts("confirmed 1, review 2");
    assertThat(site.cases().values()).containsOnly("duplicate");
    assertThat(site.event(made.get(0)).path("question").asText()).contains("(2, 3)");
    assertThat(site.event(made.get(1)).path("question").asText()).contains("(4, 5)");
    assertThat(site.event(made.get(1)).path("decisions").toString()).doesNotContain("retry");

    site.awaitIncident("declaration-contradicted");
    site.steer("resume");
    site.awaitNoIncident();
    plant.store().remove(row -> row.entryId() % 2 == 0);
    site.awaitCounts("confirmed 3");
  }

  @Test
  void theRecheckFindsEntriesThatHaveGoneOrChanged() throws IOException {
    start(RouteSetup.MQTT5);
    List<String> made = site.make(3);
    site.awaitCounts("confirmed 3");
    plant.store().remove(row -> made.subList(0, 2).contains(row.actionId()));
    plant
        .store()
        .add(
            new Write(
                made.get(1),
                Jsons.object().put("serial", Producer.serial(1)).put("quantity", 2),
                ""));
    EmbeddedAgent.eventually(
        () ->
            assertThat(site.cases())
                .isEqualTo(Map.of(made.get(0), "vanished", made.get(1), "mismatch")));
    assertThat(site.event(made.get(1)).path("question").asText())
        .contains("quantity is 1 in the event and 2 in the store");
    assertThat(plant.store().writes()).isEqualTo(4);
  }

  @Test
  void aReplyThatNamesTheEntryConfirmsWithoutAStore() throws IOException {
    plant = RouteSetup.OPCUA.plant(false);
    site = new EmbeddedAgent(folder, RouteSetup.withoutStore(plant));
    String named = site.make(1).get(0);
    site.awaitCounts("confirmed 1");
    assertThat(site.event(named).path("confirmed_by").asText()).isEqualTo("reply");
    assertThat(site.event(named).at("/attempts/0/entry_id").asText()).isEqualTo("1");

    hit(Fault.LOSE_REPLY, 0);
    String unanswered = site.make(1).get(0);
    EmbeddedAgent.eventually(
        () -> assertThat(site.cases()).isEqualTo(Map.of(unanswered, "no-lookup")));
    assertThat(plant.store().lookups()).isZero();
  }

  @Test
  void anOldCopyOfTheDataFolderIsCaughtAndSendsNothingTwice() throws IOException {
    start(RouteSetup.MQTT5);
    site.steer("pause");
    List<String> made = site.make(600);
    site.close();
    Path copy = site.backUp();
    site.start();
    assertThat(site.counts()).isEqualTo("ready 600");
    plant.faults().on(Fault.DROP, Faults.Rule.ALWAYS.matching(Producer.serial(0)));
    site.steer("resume");
    site.awaitCounts("confirmed 599, review 1");
    site.close();

    site.restore(copy);
    plant.faults().off(Fault.DROP);
    site.start();
    site.steer("resume");
    site.awaitCounts("confirmed 599, review 1");
    site.awaitIncident("ledger-went-back");
    assertThat(site.event(made.get(0)).path("question").asText())
        .contains("before the ledger went back");
    assertThat(site.status().at("/routes/0/attempts").asInt()).isZero();
    // A single post may be a repeat, and a copy sends no probe until a person allows one.
    site.make(1);
    site.steer("resume");
    assertThat(site.counts()).isEqualTo("ready 1, confirmed 599, review 1");
    site.steer("resume");
    site.awaitCounts("confirmed 600, review 1");
    assertThat(plant.store().writes()).isEqualTo(600);
  }

  @Test
  void aNewPcFindsYesterdaysEventsAndDoesNotSendThem() throws IOException {
    start(RouteSetup.OPCUA);
    List<String> yesterday = site.make(200);
    site.awaitCounts("confirmed 200");
    site.close();

    site.wipe();
    site.start();
    assertThat(new Producer(site.api(), "line3").make(0, 210))
        .startsWith(yesterday.toArray(String[]::new));
    // This store gives only entry ids, which do not show that these are the same parts.
    site.awaitCounts("confirmed 10, review 200");
    site.command(
        0,
        "review",
        "confirm",
        "--incident",
        site.awaitIncident("ids-in-use").path("id").asText(),
        "--note",
        "the PC is new");
    site.awaitCounts("confirmed 210");
    assertThat(plant.store().writes()).isEqualTo(210);
  }
}
