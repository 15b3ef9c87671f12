package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Ports;
import linetally.simulator.rig.Service;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** node-opcua as target and store. */
class NodeOpcuaInterop {
  @TempDir Path folder;

  private static String data(String serial) {
    return "{'serial':'%s','quantity':1,'total':18446744073709551615,'ratio':0.1}"
        .formatted(serial);
  }

  @Test
  void eachPartIsStoredOnceOrHeldThroughFaultsAndARestartWithOtherNamespaces() throws Exception {
    int port = Ports.free();
    Path entries = folder.resolve("entries.jsonl");
    try (Service first = Servers.nodeOpcua(folder, port, entries, 0);
        EmbeddedAgent site =
            new EmbeddedAgent(
                folder,
                """
                connections:
                  plc: {type: opcua, url: "opc.tcp://127.0.0.1:%d", security: none}
                routes:
                  - name: parts
                    send-timeout: 2s
                    target: {type: opcua-method, connection: plc, object: "nsu=urn:plant;s=Line", method: "nsu=urn:plant;s=Record",
                             arguments: ["{action_id}", "{data.serial}", "{data.quantity}", "{data.total}", "{data.ratio}"]}
                    store: {type: opcua-method, connection: plc, object: "nsu=urn:plant;s=Line", method: "nsu=urn:plant;s=Lookup", sync-delay: 500ms}
                """
                    .formatted(port))) {
      List<String> stored = new ArrayList<>();
      for (int i = 0; i < 300; i++) {
        stored.add(site.record(data("000123 Größe 🔩")));
      }
      site.awaitCounts("confirmed 300");
      for (String fault : List.of("lose-reply", "act-late", "act-then-fail")) {
        String actionId = site.record(data(fault));
        stored.add(actionId);
        site.awaitCounts("confirmed " + stored.size());
        assertThat(site.outcomes(actionId)).containsExactly("unknown");
      }
      String lost = site.record(data("lose-request"));
      site.awaitCounts("confirmed 303, review 1");
      String unfit = site.record(data("fine").replace("'quantity':1", "'quantity':65536"));
      site.awaitCounts("confirmed 303, failed 1, review 1");
      assertThat(site.cases()).isEqualTo(Map.of(lost, "not-seen", unfit, "rejected"));

      first.kill();
      EmbeddedAgent.eventually(
          () ->
              assertThat(site.status().path("incidents").findValuesAsText("kind"))
                  .contains("target-unreachable"));
      stored.add(site.record(data("during the restart")));
      try (Service second = Servers.nodeOpcua(folder, port, entries, 2)) {
        site.awaitCounts("confirmed 304, failed 1, review 1");
        assertThat(second.log()).contains("namespace 4");
      }
      List<JsonNode> held = Files.readAllLines(entries).stream().map(Jsons::parse).toList();
      assertThat(held)
          .extracting(entry -> entry.path("actionId").asText())
          .containsExactlyInAnyOrderElementsOf(stored);
      assertThat(held.get(0).path("values").toString())
          .isEqualTo("[\"000123 Größe 🔩\",1,\"18446744073709551615\",0.1]");
    }
  }

  @Test
  void partsGoFromAHandshakeToATagBlockAndAreFoundInTheHistoryAllSignedAndEncrypted()
      throws Exception {
    int port = Ports.free();
    Path entries = folder.resolve("entries.jsonl");
    try (Service server = Servers.nodeOpcua(folder, port, entries, 1);
        EmbeddedAgent site =
            new EmbeddedAgent(
                folder,
                TagsIT.configuration("opc.tcp://127.0.0.1:" + port, "", TagsIT.HISTORY)
                        .replace("send-timeout: 1s", "send-timeout: 3s")
                        .replace("300ms", "1s")
                    + """
                    sources:
                      - {name: st40, type: opcua-handshake, connection: plc, event-type: part, sequence: "@Out.Seq", ack: "@Out.Ack",
                         epoch: "@Out.Epoch", fields: {serial: "@Out.Serial", quantity: "@Out.Quantity"}}
                    """
                        .replace("@", "nsu=urn:plant;s="))) {
      EmbeddedAgent.eventually(
          () -> assertThat(site.status().path("incidents").toString()).contains("is not trusted"));
      assertThat(server.log()).doesNotContain("session");
      TagsIT.trustAsTold(site, "is not trusted");
      site.awaitCounts("confirmed 40");
      assertThat(server.log()).contains("session SignAndEncrypt").doesNotContain("session None");
      assertThat(Files.readAllLines(entries))
          .extracting(line -> Jsons.parse(line).at("/values/0").asText())
          .containsExactlyInAnyOrderElementsOf(
              IntStream.range(0, 40).mapToObj(part -> "Größe " + part).toList());
      // The station had run before this ledger. Its wrap is no gap.
      assertThat(site.api().get("/v1/gaps?source=st40").path("gaps"))
          .singleElement()
          .asString()
          .contains("stood at 32750 when this ledger first read it");
    }
  }
}
