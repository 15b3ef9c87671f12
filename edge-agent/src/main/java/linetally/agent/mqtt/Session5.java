package linetally.agent.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import linetally.agent.delivery.Failures;
import linetally.agent.exchange.Inbox;
import linetally.agent.web.Listener;
import org.eclipse.paho.mqttv5.client.IMqttToken;
import org.eclipse.paho.mqttv5.client.MqttActionListener;
import org.eclipse.paho.mqttv5.client.MqttAsyncClient;
import org.eclipse.paho.mqttv5.client.MqttCallback;
import org.eclipse.paho.mqttv5.client.MqttClientException;
import org.eclipse.paho.mqttv5.client.MqttConnectionOptions;
import org.eclipse.paho.mqttv5.client.MqttDisconnectResponse;
import org.eclipse.paho.mqttv5.client.persist.MemoryPersistence;
import org.eclipse.paho.mqttv5.common.MqttException;
import org.eclipse.paho.mqttv5.common.MqttMessage;
import org.eclipse.paho.mqttv5.common.packet.MqttProperties;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** MQTT 5. */
final class Session5 implements Session, MqttCallback {
  private static final long SESSION_FOR_GOOD = 0xFFFF_FFFFL;

  private final MqttAsyncClient client;
  private final MqttConnectionOptions options = new MqttConnectionOptions();
  private final Consumer<String> onLost;
  private final @Nullable Inbox inbox;

  Session5(
      MqttBroker broker,
      String clientId,
      Sockets sockets,
      Consumer<String> onLost,
      @Nullable Inbox inbox)
      throws IOException {
    this.inbox = inbox;
    this.onLost = onLost;
    try {
      client = new MqttAsyncClient(sockets.url(), clientId, new MemoryPersistence());
    } catch (MqttException e) {
      throw new IOException(e);
    }
    client.setManualAcks(true);
    options.setCleanStart(inbox == null);
    options.setSessionExpiryInterval(inbox == null ? 0 : SESSION_FOR_GOOD);
    if (inbox != null) {
      options.setReceiveMaximum(inbox.window());
    }
    options.setAutomaticReconnect(false);
    options.setKeepAliveInterval(KEEP_ALIVE_SECONDS);
    options.setSocketFactory(sockets);
    if (broker.user() != null) {
      options.setUserName(broker.user());
    }
    if (broker.password() != null) {
      options.setPassword(broker.password().value().getBytes(UTF_8));
    }
  }

  @Override
  public Terms connect(long timeout) throws IOException {
    try {
      client.setCallback(this);
      IMqttToken token = client.connect(options);
      token.waitForCompletion(timeout);
      MqttProperties terms =
          requireNonNullElse(token.getResponseProperties(), new MqttProperties());
      return new Terms(
          requireNonNullElse(terms.getReceiveMaximum(), 65_535),
          requireNonNullElse(terms.getMaximumPacketSize(), Long.MAX_VALUE),
          requireNonNullElse(terms.getMaximumQoS(), 2),
          token.getSessionPresent());
    } catch (MqttException e) {
      throw new IOException(e);
    }
  }

  @Override
  public boolean publish(String topic, byte[] payload, Listener listener) throws IOException {
    try {
      // Paho writes its topic alias into the properties, so each message needs its own.
      client.publish(
          topic,
          new MqttMessage(payload, 1, false, new MqttProperties()),
          null,
          new MqttActionListener() {
            @Override
            public void onSuccess(IMqttToken token) {
              // Paho calls a refusal a success too. Only the code tells them apart.
              int[] codes = token.getReasonCodes();
              if (codes == null || codes.length == 0) {
                listener.failed(new IOException("the acknowledgement had no reason code"));
              } else {
                listener.acknowledged(codes[0]);
              }
            }

            @Override
            public void onFailure(IMqttToken token, Throwable cause) {
              listener.failed(cause);
            }
          });
      return true;
    } catch (MqttException e) {
      if (e.getReasonCode() == MqttClientException.REASON_CODE_CLIENT_NOT_CONNECTED
          || e.getReasonCode() == MqttClientException.REASON_CODE_MAX_INFLIGHT) {
        return false;
      }
      throw new IOException(e);
    }
  }

  @Override
  public int subscribe(String filter, long timeout) throws IOException {
    try {
      IMqttToken token = client.subscribe(filter, 1);
      token.waitForCompletion(timeout);
      return token.getReasonCodes()[0];
    } catch (MqttException e) {
      throw new IOException(e);
    }
  }

  @Override
  public CompletableFuture<?> unsubscribe(String filter) {
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    try {
      client.unsubscribe(
          filter,
          null,
          new MqttActionListener() {
            @Override
            public void onSuccess(IMqttToken token) {
              answer.complete(true);
            }

            @Override
            public void onFailure(IMqttToken token, Throwable cause) {
              answer.completeExceptionally(cause);
            }
          });
    } catch (MqttException e) {
      answer.completeExceptionally(e);
    }
    return answer;
  }

  @Override
  public void acknowledge(int id) throws IOException {
    try {
      client.messageArrivedComplete(id, 1);
    } catch (MqttException e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close(boolean orderly) {
    try {
      if (orderly) {
        client.disconnect(0).waitForCompletion(1_000);
      }
      client.close(true);
    } catch (MqttException e) {
      LoggerFactory.getLogger(Session5.class).debug("Closing the MQTT client failed", e);
    }
  }

  @Override
  public void disconnected(MqttDisconnectResponse response) {
    onLost.accept(
        response.getException() != null
            ? Failures.describe(response.getException())
            : "the broker disconnected with code 0x%02X".formatted(response.getReturnCode()));
  }

  @Override
  public void mqttErrorOccurred(MqttException cause) {
    onLost.accept(Failures.describe(cause));
  }

  @Override
  public void messageArrived(String topic, MqttMessage message) {
    if (inbox != null) {
      inbox
          .arrivals()
          .accept(
              new ReceivedMessage(
                  message.getQos() == 0 ? 0 : message.getId(),
                  topic,
                  ByteBuffer.wrap(message.getPayload()),
                  message.isRetained()));
    }
  }

  @Override
  public void deliveryComplete(IMqttToken token) {}

  @Override
  public void connectComplete(boolean reconnect, String url) {}

  @Override
  public void authPacketArrived(int code, MqttProperties properties) {}
}
