package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Ports;
import linetally.simulator.plant.Write;
import linetally.simulator.rig.Mosquitto;
import linetally.simulator.rig.Service;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mosquitto with TLS, which asks for a client certificate and a password. */
class MosquittoTlsInterop {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          5     | 127.0.0.1    | plant | agent    | right |
          3.1.1 | 127.0.0.1    | plant | agent    | right |
          5     | broker.other | plant | agent    | right | No subject alternative names matching
          5     | 127.0.0.1    | other | agent    | right | certification path
          5     | 127.0.0.1    | plant | stranger | right | cannot be used
          5     | 127.0.0.1    | plant | agent    | wrong | Not authorized
          """)
  void onlyTheRightNameAuthorityCertificateAndPasswordGetThrough(
      String version,
      String brokerName,
      String trusted,
      String client,
      String password,
      String refusal)
      throws Exception {
    new CertificateAuthority(folder, "plant")
        .issue("broker", brokerName, 365)
        .issue("agent", "pc1", 365);
    new CertificateAuthority(folder, "other").issue("stranger", "pc1", 365);
    Servers.run(
        "mosquitto_passwd", "-b", "-c", folder.resolve("passwords").toString(), "line3", "right");
    Files.writeString(folder.resolve("password"), password + "\n");
    int secure = Ports.free();
    int plain = Ports.free();
    String settings =
        "cafile F/plant.crt\ncertfile F/broker.crt\nkeyfile F/broker.key\nrequire_certificate true\npassword_file F/passwords\n"
                .replace("F/", folder + "/")
            + "listener "
            + plain
            + " 127.0.0.1\n";
    try (Service broker = Mosquitto.start(folder, secure, settings, plain);
        Plant plant = Plant.start(Plant.Settings.loopback(false, false, false, 1))) {
      MqttClient consumer =
          new MqttClient("tcp://127.0.0.1:" + plain, "consumer", new MemoryPersistence());
      MqttConnectOptions login = new MqttConnectOptions();
      login.setUserName("line3");
      login.setPassword("right".toCharArray());
      consumer.connect(login);
      consumer.subscribe(
          "ulm/#",
          1,
          (topic, message) ->
              plant.store().add(Write.ofMessage(topic, new String(message.getPayload(), UTF_8))));
      try (EmbeddedAgent site =
          new EmbeddedAgent(
              folder,
              """
              connections:
                broker: {type: mqtt, url: "ssl://127.0.0.1:%d", version: %s, ca-file: %s.crt, certificate-file: %s.crt, key-file: %<s.key, user: line3, password-file: password}
                mes: {type: http, url: "%5$s"}
              routes:
                - name: parts
                  target: {type: mqtt, connection: broker, topic: "ulm/{type}"}
                  store: {type: http, connection: mes, path: "/entries?action_id={action_ids}", entries: /entries, sync-delay: 1s}
              """
                  .formatted(secure, version, trusted, client, plant.httpUrl()))) {
        site.make(20);
        if (refusal == null) {
          site.awaitCounts("confirmed 20");
          assertThat(site.command(0, "check")).contains("connection broker: It answers");
        } else {
          assertThat(site.awaitIncident("target-unreachable").path("message").asText())
              .as(broker.log())
              .contains(refusal);
          assertThat(site.counts()).isEqualTo("ready 20");
          assertThat(site.command(1, "check"))
              .containsPattern("FAULT +connection broker: .*" + refusal);
        }
        assertThat(plant.store().writes()).isEqualTo(refusal == null ? 20 : 0);
      } finally {
        consumer.disconnect();
        consumer.close();
      }
    }
  }
}
