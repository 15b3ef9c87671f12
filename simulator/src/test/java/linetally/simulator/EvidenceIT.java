package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.ReferenceStore;
import linetally.simulator.plant.Write;
import linetally.simulator.rig.Producer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With default settings, only an entry that agrees with an event confirms it. */
class EvidenceIT extends PlantScenario {
  private String configuration(RouteSetup setup, String target) {
    return setup.configuration(plant, target, "").replace(", compare: [serial, quantity]", "");
  }

  private void startWithDefaults(RouteSetup setup, String target) throws IOException {
    plant = setup.plant(!target.isEmpty());
    site = new EmbeddedAgent(folder, configuration(setup, target));
  }

  @ParameterizedTest
  @CsvSource({
    "MQTT5, '', mismatch",
    "MQTT5, ', deduplicates: forever', mismatch",
    "OPCUA, '', overlap",
    "OPCUA, ', deduplicates: forever', overlap"
  })
  void otherPartsUnderIdsThatTheStoreHasAreCases(RouteSetup setup, String target, String reason)
      throws IOException {
    startWithDefaults(setup, target);
    List<String> first = site.make(10);
    site.awaitCounts("confirmed 10");
    site.close();
    site = new EmbeddedAgent(folder, configuration(setup, target));
    List<ObjectNode> others =
        IntStream.range(0, 10).mapToObj(number -> Producer.part("line3", number)).toList();
    others.forEach(
        part -> part.withObject("data").put("serial", "other " + part.path("id").asText()));
    assertThat(new Producer(site.api(), "line3").report(others)).isEqualTo(first);

    site.awaitCounts("review 10");
    assertThat(site.cases().values()).containsOnly(reason);
    String incident = site.awaitIncident("ids-in-use").path("id").asText();
    assertThat(site.event(first.get(0)).path("incident").asText()).isEqualTo(incident);
    assertStoredOnce(first);
  }

  @Test
  void aRepeatAfterANewLedgerIsConfirmedByWhatItAgreesWith() throws IOException {
    startWithDefaults(RouteSetup.MQTT5, "");
    List<String> made = site.make(10);
    site.awaitCounts("confirmed 10");
    site.close();
    site = new EmbeddedAgent(folder, configuration(RouteSetup.MQTT5, ""));
    assertThat(site.make(10)).isEqualTo(made);
    site.awaitCounts("confirmed 10");
    assertThat(site.status().path("incidents")).isEmpty();
    assertThat(plant.store().writes()).isEqualTo(10);
  }

  @Test
  void anEntryWithAnotherQuantityIsAMismatch() throws IOException {
    startWithDefaults(RouteSetup.MQTT5, "");
    plant.faults().on(Fault.DROP);
    String twelve = site.record("{'serial':'A','quantity':12}");
    eventually(() -> assertThat(site.outcomes(twelve)).containsExactly("accepted"));
    plant.store().add(new Write(twelve, Jsons.parse("{\"serial\":\"A\",\"Quantity\":1}"), ""));
    eventually(() -> assertThat(site.cases()).isEqualTo(Map.of(twelve, "mismatch")));
    assertThat(site.event(twelve).path("question").asText())
        .contains("is 12 in the event and 1 in the store");
  }

  @Test
  void aMoveFromABusinessKeyToTheActionIdMakesNoCase() throws IOException {
    plant = RouteSetup.MQTT5.plant(false);
    String byId =
        configuration(RouteSetup.MQTT5, "")
            .replace("    send-timeout", "    recheck-after: 6s\n    send-timeout");
    site =
        new EmbeddedAgent(
            folder, byId.replace("action_id={action_ids}\"", "serial={serial}\", key: [serial]"));
    List<String> old = site.make(5);
    site.awaitCounts("confirmed 5");
    site.close();
    List<ReferenceStore.Row> rows = plant.store().all();
    plant.store().remove(row -> true);
    rows.forEach(row -> plant.store().add(new Write("", Jsons.parse(row.fields()), "")));
    site.configure(byId);
    site.start();

    site.make(1);
    for (String actionId : old) {
      eventually(
          () ->
              assertThat(site.event(actionId).path("history").toString())
                  .contains("its new settings allow"));
    }
    site.awaitCounts("confirmed 6");
    assertThat(plant.store().bySerial().values()).hasSize(6).containsOnly(1);
    Instant now = Instant.now();
    assertThat(
            site.command(
                1, "balance", "--from", now.minusSeconds(600).toString(), "--to", now.toString()))
        .contains("5 events were not looked up", "Not checked");
  }

  @Test
  void theCommandsSayWhatARetryAndAResumeDid() throws IOException {
    startWithDefaults(RouteSetup.OPCUA, "");
    site.steer("pause");
    assertThat(site.command(0, "route", "retry", "parts"))
        .contains("tries its target and its store now");
    assertThat(site.status().at("/routes/0/condition").asText()).isEqualTo("paused");
    assertThat(site.command(0, "route", "resume", "parts")).contains("Its pause is over.");
    assertThat(site.command(0, "route", "resume", "parts")).contains("There was nothing to clear.");
    assertThat(site.command(0, "check"))
        .containsPattern("WARNING store of parts: Its entries have no field to compare");
  }
}
