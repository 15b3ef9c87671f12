package linetally.simulator.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import linetally.simulator.rig.Wait;
import org.eclipse.paho.mqttv5.client.IMqttToken;
import org.eclipse.paho.mqttv5.client.MqttAsyncClient;
import org.eclipse.paho.mqttv5.client.persist.MemoryPersistence;
import org.eclipse.paho.mqttv5.common.MqttException;
import org.slf4j.LoggerFactory;

/** QoS 1. */
final class MqttChannel implements Channel {
  private final MqttAsyncClient client;

  MqttChannel(String url) throws MqttException {
    client = new MqttAsyncClient(url, "usual-gateway", new MemoryPersistence());
    client.connect().waitForCompletion(5_000);
  }

  @Override
  public List<JsonNode> send(List<JsonNode> events) {
    List<IMqttToken> tokens = new ArrayList<>();
    try {
      for (JsonNode event : events) {
        tokens.add(
            client.publish(
                "ulm/parts",
                event.<ObjectNode>deepCopy().put("specversion", "1.0").toString().getBytes(UTF_8),
                1,
                false));
      }
      Wait.atMost(
          Duration.ofMillis(DrillRow.SEND_TIMEOUT),
          () -> tokens.stream().allMatch(IMqttToken::isComplete));
    } catch (MqttException | IOException e) {
      LoggerFactory.getLogger(Channel.class).debug("Publishing failed", e);
    }
    return IntStream.range(0, events.size())
        .filter(i -> i >= tokens.size() || !acknowledged(tokens.get(i)))
        .mapToObj(events::get)
        .toList();
  }

  private static boolean acknowledged(IMqttToken token) {
    return token.isComplete()
        && token.getException() == null
        && token.getReasonCodes() != null
        && token.getReasonCodes()[0] < 0x80;
  }

  @Override
  public void close() {
    try {
      client.disconnectForcibly(0, 0, false);
      client.close(true);
    } catch (MqttException e) {
      LoggerFactory.getLogger(Channel.class).debug("Closing failed", e);
    }
  }
}
