package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import linetally.simulator.plant.Plant;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Producer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostNameIT {
  @TempDir Path folder;

  /** The packaged agent gets a hosts file of its own, in which the name is loopback. */
  @Test
  void aHostNameMayHaveAnUnderscore() throws Exception {
    Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 PLC_1 plc_1 localhost\n");
    try (Plant plant = Plant.start(RouteSetup.WITH_PLC)) {
      String yaml =
          """
          connections:
            broker: {type: mqtt, url: "%s"}
            plc: {type: opcua, security: none, url: "%s"}
            mes: {type: http, url: "%s"}
          routes:
            - name: by-mqtt
              match: {source: a}
              target: {type: mqtt, connection: broker, topic: ulm/parts}
              store: {type: opcua-method, connection: plc, object: "@Line", method: "@Lookup", sync-delay: 300ms}
            - name: by-call
              target: {type: opcua-method, connection: plc, object: "@Line", method: "@Record", arguments: ["{action_id}", "{data.serial}", "{data.quantity}"]}
              store: {type: http, connection: mes, path: "/entries?action_id={action_ids}", entries: /entries, sync-delay: 300ms}
          """
              .formatted(plant.mqttUrl(), plant.opcuaUrl(), plant.httpUrl())
              .replace("@", "nsu=urn:plant;s=")
              .replace("127.0.0.1", "PLC_1");
      try (AgentProcess agent = new AgentProcess(AgentProcess.findLauncher(), folder, yaml)) {
        agent.service().environment().put("EDGE_AGENT_JAVA_OPTS", "-Djdk.net.hosts.file=" + hosts);
        agent.start();
        new Producer(agent.producer(), "a").make(0, 1);
        new Producer(agent.producer(), "b").make(1, 1);
        EmbeddedAgent.eventually(
            () ->
                assertThat(agent.status().at("/counts/confirmed").asInt())
                    .as(agent.service().log())
                    .isEqualTo(2));
        assertThat(plant.store().actionIds()).isEqualTo(2);
      }
    }
  }
}
