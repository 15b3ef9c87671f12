package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Ports;
import org.junit.jupiter.api.Test;

class CheckIT extends PlantScenario {
  @Test
  void aRightSetUpPassesBesideTheRunningAgentAndDisturbsNothing() throws Exception {
    start(RouteSetup.MQTT5);
    site.make(3);
    site.awaitCounts("confirmed 3");

    assertThat(site.command(0, "check"))
        .contains(
            "It finds the event that was confirmed last",
            "route parts: An event is confirmed when the store shows it. The agent never repeats a"
                + " send that may have arrived. A person decides if it does not show after 900ms,"
                + " or if it is rejected, stored twice, different or gone from the store.",
            "No faults.");
    assertThat(plant.store().writes()).isEqualTo(3);

    plant.faults().on(Fault.STORE_EMPTY);
    assertThat(site.command(0, "check"))
        .containsPattern("WARNING store of parts: .*reads the right data");
  }

  @Test
  void everyFaultIsListedInOneRun() throws Exception {
    start(RouteSetup.OPCUA);
    site.close();
    plant.faults().on(Fault.STORE_LOGIN_PAGE);
    site.configure(
        """
        disk: {reserve: 9999TB}
        review: {export: {folder: share}}
        connections:
          plc: {type: opcua, security: none, url: "%s"}
          mes: {type: http, url: "%s"}
          broker: {type: mqtt, url: "tcp://127.0.0.1:%d"}
          typo: {type: sql, uri: x}
        sources:
          - {name: st40, type: opcua-handshake, connection: plc, event-type: a, sequence: "N=Out.Serial", ack: "N=Out.Ack",
             fields: {a: "N=Out.Quantity", b: "N=Missing1", c: "N=Missing2"}}
          - {name: files, type: folder, path: results, event-type: a, id: "{n}"}
        routes:
          - name: call
            match: {type: a}
            target: {type: opcua-method, connection: plc, object: "N=Line", method: "N=Record", arguments: ["{action_id}"]}
            store: {type: http, connection: mes, path: "/entries?action_id={action_ids}", entries: /entries, sync-delay: 1s}
          - name: tags
            match: {type: b}
            target: {type: opcua-tags, connection: plc, trigger: "N=In.Seq", echo: "N=In.Ack", fields: {"N=Missing3": "{id}"}}
            store: {type: opcua-array, connection: plc, node: "N=Counter", sync-delay: 1s}
          - name: rest
            target: {type: mqtt, connection: broker, topic: t, deduplicates: forever}
            store: {type: opcua-method, connection: plc, object: "N=Line", method: "N=Lookup", sync-delay: 1s}
        """
            .formatted(plant.opcuaUrl(), plant.httpUrl(), Ports.free())
            .replace("\"N=", "\"nsu=urn:plant;s="));

    List<String> expected =
        List.of(
            "configuration: .*unknown key uri",
            "disk: .*less than the reserve",
            "export: .*linetally.share",
            "connection broker: .*cannot be used",
            "source st40: .*Out.Serial is of type String, and must be an integer",
            "source st40: .*Missing1",
            "source st40: .*Missing2",
            "source files: .*does not exist",
            "target of call: .*takes 3 arguments",
            "store of call: .*login page",
            "target of tags: .*Missing3",
            "store of tags: .*must hold action ids");
    String printed = site.command(2, "check");
    assertThat(printed.lines().filter(line -> line.startsWith("FAULT")))
        .zipSatisfy(expected, (line, pattern) -> assertThat(line).containsPattern(pattern));
    assertThat(printed)
        .contains(
            "target of rest: Not checked",
            "the agent sends it again, because a repeat is not stored twice",
            "12 faults.");
    assertThat(plant.store().writes()).isZero();
  }
}
