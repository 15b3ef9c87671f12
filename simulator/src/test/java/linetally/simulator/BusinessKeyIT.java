package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Faults;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Write;
import linetally.simulator.rig.Producer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A store that is read by serial and screw position. */
class BusinessKeyIT extends PlantScenario {
  @BeforeEach
  void start() throws IOException {
    plant = RouteSetup.MQTT5.plant(false);
    site =
        new EmbeddedAgent(
            folder,
            RouteSetup.MQTT5
                .configuration(
                    plant,
                    "",
                    ", key: [serial, position], range-path: \"/entries?from={from}&to={to}\"")
                .replace("action_id={action_ids}", "serial={serial}")
                .replace("[serial, quantity]", "[torque]"));
  }

  private String tighten(int position) throws IOException {
    return site.record("{'serial':'A&1 ../ü','position':" + position + ",'torque':4.5}");
  }

  private void confirmFirstScrew() throws IOException {
    tighten(9);
    site.awaitCounts("confirmed 1");
  }

  private long byHand(String more) {
    return plant
        .store()
        .add(
            new Write(
                "",
                Jsons.parse("{\"serial\":\"A&1 ../ü\",\"position\":1,\"torque\":4.5" + more + "}"),
                ""));
  }

  private void assertConfirmedByItsOwnEntry(String actionId) throws IOException {
    JsonNode lookups = site.event(actionId).path("lookups");
    assertThat(lookups.get(lookups.size() - 1).path("entries").toString())
        .isEqualTo("[\"" + plant.store().held(actionId).get(0).entryId() + "\"]");
  }

  private void decide(String decision, String actionId) {
    site.command(0, "review", decision, actionId, "--note", "looked");
  }

  @Test
  void twoScrewsOfOnePartNeedAnEntryEach() throws Exception {
    confirmFirstScrew();
    plant.faults().on(Fault.DROP, Faults.Rule.ALWAYS.times(1).matching("\"position\":2"));
    List<String> screws = List.of(tighten(1), tighten(2));
    site.awaitCounts("confirmed 2, review 1");
    assertThat(site.cases()).isEqualTo(Map.of(screws.get(1), "not-seen"));
    decide("retry", screws.get(1));
    site.awaitCounts("confirmed 3");
    for (String screw : screws) {
      assertConfirmedByItsOwnEntry(screw);
    }

    String[] balance = {
      "balance",
      "--from",
      Instant.now().minusSeconds(600).toString(),
      "--to",
      Instant.now().plusSeconds(600).toString()
    };
    site.command(0, balance);
    byHand("");
    assertThat(site.command(1, balance))
        .contains("Not balanced")
        .containsPattern("doubled +A&1 .* " + screws.get(0));
    assertThat(
            site.api()
                .send("POST", "/v1/events", Producer.part("s", 1).toString())
                .body()
                .path("detail")
                .asText())
        .contains("data.position");
  }

  @Test
  void aSecondEventWithOneKeyIsHeldAndTheFirstsEntryNeverConfirmsItEvenAfterARestart()
      throws Exception {
    List<String> both = List.of(tighten(1), tighten(1));
    site.awaitCounts("confirmed 1, review 1");
    // Of two that wait together, either may go first.
    int held = site.cases().containsKey(both.get(0)) ? 0 : 1;
    String first = both.get(1 - held);
    String second = both.get(held);
    assertThat(site.cases()).isEqualTo(Map.of(second, "same-key"));
    assertThat(plant.store().writes()).isEqualTo(1);

    site.close();
    site.start();
    plant.faults().on(Fault.DROP, Faults.Rule.ALWAYS.times(1));
    decide("retry", second);
    eventually(() -> assertThat(site.cases()).isEqualTo(Map.of(second, "not-seen")));
    decide("retry", second);
    site.awaitCounts("confirmed 2");
    assertConfirmedByItsOwnEntry(first);
    assertConfirmedByItsOwnEntry(second);
  }

  @Test
  void oneEntryForTwoSentEventsConfirmsNeitherUntilAPersonSaysWhose() throws Exception {
    confirmFirstScrew();
    plant.faults().on(Fault.DROP, Faults.Rule.ALWAYS.times(1));
    String lost = tighten(1);
    String stored = tighten(1);
    site.awaitCounts("confirmed 1, review 2");
    decide("retry", stored);
    eventually(
        () -> assertThat(site.cases()).isEqualTo(Map.of(lost, "mismatch", stored, "mismatch")));
    assertThat(site.event(lost).path("question").asText())
        .contains("may be the entry of event " + stored);

    decide("confirm", stored);
    eventually(() -> assertThat(site.cases()).isEqualTo(Map.of(lost, "vanished")));
    assertThat(site.counts()).isEqualTo("confirmed 2, review 1");
  }

  @Test
  void anEntryFromBeforeTheSendIsNotTakenForTheEvents() throws Exception {
    long earlier = byHand("");
    String screw = tighten(1);
    site.awaitCounts("review 1");
    assertThat(site.event(screw).path("question").asText())
        .contains("entry " + earlier, "from before it was sent");
    assertThat(plant.store().held(screw)).isEmpty();
    decide("retry", screw);
    site.awaitCounts("confirmed 1");
    assertConfirmedByItsOwnEntry(screw);
  }

  @Test
  void aRetryIsRefusedOnceThePartHasBeenBookedByHandAndAnOldEntryNeverStandsInForAVanishedOne()
      throws Exception {
    byHand("");
    String screw = tighten(1);
    site.awaitCounts("review 1");
    String evidence = site.event(screw).path("evidence").asText();
    byHand("");
    assertThat(site.command(1, "review", "retry", screw, "--evidence", evidence, "--note", "n"))
        .contains("stale");
    assertThat(site.event(screw).path("question").asText()).contains("2 entries");

    decide("retry", screw);
    site.awaitCounts("confirmed 1");
    plant.store().remove(row -> row.actionId().equals(screw));
    eventually(() -> assertThat(site.cases()).isEqualTo(Map.of(screw, "vanished")));
  }

  @Test
  void aKeyWithTooManyEntriesIsOneCaseAndBlocksNoOther() throws Exception {
    for (int i = 0; i < 501; i++) {
      byHand("");
    }
    String crowded = tighten(1);
    tighten(2);
    site.awaitCounts("confirmed 1, review 1");
    assertThat(site.event(crowded).path("question").asText())
        .contains("cannot be looked up by its key");
  }

  @Test
  void norIsAnOldOneThatShowsOnlyAfterwards() throws Exception {
    plant.faults().on(Fault.DROP);
    String screw = tighten(1);
    site.awaitCounts("review 1");
    byHand(",\"entry_time\":\"2020-01-01T00:00:00Z\"");
    eventually(
        () ->
            assertThat(site.event(screw).path("question").asText())
                .contains("made at 2020-01-01T00:00:00Z, before the event was sent"));
  }
}
