package linetally.simulator.drill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import linetally.simulator.rig.Wait;
import org.eclipse.milo.opcua.sdk.client.OpcUaClient;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UShort;
import org.eclipse.milo.opcua.stack.core.types.structured.CallMethodRequest;
import org.eclipse.paho.mqttv5.client.IMqttToken;
import org.eclipse.paho.mqttv5.client.MqttAsyncClient;
import org.eclipse.paho.mqttv5.client.persist.MemoryPersistence;
import org.eclipse.paho.mqttv5.common.MqttException;
import org.slf4j.LoggerFactory;

/** A usual gateway's connection to its target. No kind resends by itself. */
interface Channel {
  /** Sends the events, and returns those that got an error or no answer in time. */
  List<JsonNode> send(List<JsonNode> events);

  void close();

  static Channel open(String url) throws IOException {
    try {
      return url.startsWith("jdbc")
          ? new SqlChannel(url)
          : url.startsWith("http")
              ? new HttpChannel(url)
              : url.startsWith("opc.tcp") ? new OpcUa(url) : new Mqtt(url);
    } catch (MqttException | UaException | SQLException | CompletionException e) {
      throw new IOException(e);
    }
  }

  /** QoS 1. */
  final class Mqtt implements Channel {
    private final MqttAsyncClient client;

    Mqtt(String url) throws MqttException {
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

  /** Calls of the simulator's method Record. */
  final class OpcUa implements Channel {
    private final OpcUaClient client;

    OpcUa(String url) throws UaException {
      client =
          OpcUaClient.create(
              url,
              endpoints -> endpoints.stream().findFirst(),
              transport -> {},
              config -> config.setSessionTimeout(uint(20_000)).setRequestTimeout(uint(5_000)));
      try {
        client.connect();
      } catch (UaException e) {
        close();
        throw e;
      }
    }

    @Override
    public List<JsonNode> send(List<JsonNode> events) {
      UShort namespace = client.getNamespaceTable().getIndex("urn:plant");
      if (namespace == null) {
        return events;
      }
      List<CallMethodRequest> calls =
          events.stream()
              .map(
                  event ->
                      new CallMethodRequest(
                          new NodeId(namespace, "Line"),
                          new NodeId(namespace, "Record"),
                          new Variant[] {
                            new Variant(event.path("id").asText()),
                            new Variant(event.at("/data/serial").asText()),
                            new Variant(event.at("/data/quantity").asInt())
                          }))
              .toList();
      return client
          .callAsync(calls)
          .orTimeout(DrillRow.SEND_TIMEOUT, MILLISECONDS)
          .thenApply(
              response ->
                  IntStream.range(0, events.size())
                      .filter(
                          i -> !requireNonNull(response.getResults())[i].getStatusCode().isGood())
                      .mapToObj(events::get)
                      .toList())
          .exceptionally(failure -> events)
          .join();
    }

    @Override
    public void close() {
      client.disconnectAsync().exceptionally(failure -> null);
    }
  }
}
