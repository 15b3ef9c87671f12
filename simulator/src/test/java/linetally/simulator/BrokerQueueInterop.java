package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import linetally.simulator.plant.Ports;
import linetally.simulator.rig.Mosquitto;
import linetally.simulator.rig.Service;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Devices behind a Mosquitto with its default settings, which keeps 1,000 messages and drops the
 * rest without a sign.
 */
class BrokerQueueInterop extends PlantScenario {
  @ParameterizedTest
  @CsvSource({"5, 900, 0", "5, 1200, 1", "3.1.1, 900, 0", "3.1.1, 1200, 1"})
  void whatTheBrokerMayHaveDroppedIsAGap(String version, int messages, int gaps) throws Exception {
    int port = Ports.free();
    plant = RouteSetup.MQTT5.plant(false);
    try (Service broker = Mosquitto.start(folder, port, "allow_anonymous true\n")) {
      site =
          new EmbeddedAgent(
              folder,
              RouteSetup.MQTT5
                      .configuration(plant, "", "")
                      .replace("[serial, quantity]", "[serial]")
                      .replace(
                          "connections:\n",
                          "connections:\n  line: {type: mqtt, version: %s, url: \"tcp://127.0.0.1:%d\"}\n"
                              .formatted(version, port))
                  + "sources: [{name: st, type: mqtt, connection: line, event-type: t, topic:"
                  + " devices, id: \"{serial}\"}]\n");
      eventually(() -> assertThat(site.status().at("/sources/0/read_until").isTextual()).isTrue());
      site.close();
      Instant from = Instant.now();
      MqttClient device = Devices.connect("tcp://127.0.0.1:" + port, "device");
      for (int n = 0; n < messages; n++) {
        device.publish("devices", ("{\"serial\":\"A" + n + "\"}").getBytes(UTF_8), 1, false);
      }
      device.disconnect();
      device.close();
      Instant to = Instant.now();
      site.start();
      site.awaitCounts("confirmed " + Math.min(1_000, messages));
      assertThat(plant.store().bySerial()).as(broker.log()).hasSize(Math.min(1_000, messages));
      assertThat(site.api().get("/v1/balance?from=" + from + "&to=" + to).path("verdict").asText())
          .startsWith(gaps == 0 ? "Balanced" : "Not balanced: 1 gap.");
      site.close();
    }
  }
}
