package linetally.agent.adapter.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.function.Consumer;
import linetally.agent.review.files.inbox.Inbox;
import linetally.agent.support.Failures;
import linetally.agent.web.server.Listener;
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

/** MQTT 5. */
final class Session5 extends Session implements MqttCallback {
  private static final long SESSION_FOR_GOOD = 0xFFFF_FFFFL;

  private final MqttAsyncClient client;
  private final MqttConnectionOptions options = new MqttConnectionOptions();

  Session5(
      MqttBroker broker,
      String clientId,
      Sockets sockets,
      Consumer<String> onLost,
      @Nullable Inbox inbox)
      throws MqttException {
    super(onLost, inbox);
    client =
        new MqttAsyncClient(
            sockets.url(), clientId, new MemoryPersistence(), new PingTimer(), null);
    client.setManualAcks(true);
    options.setCleanStart(!isPersistent());
    options.setSessionExpiryInterval(isPersistent() ? SESSION_FOR_GOOD : 0);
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
  Terms sendConnect(long timeout) throws MqttException {
    client.setCallback(this);
    IMqttToken token = client.connect(options);
    token.waitForCompletion(timeout);
    MqttProperties terms = requireNonNullElse(token.getResponseProperties(), new MqttProperties());
    return new Terms(
        requireNonNullElse(terms.getReceiveMaximum(), 65_535),
        requireNonNullElse(terms.getMaximumPacketSize(), Long.MAX_VALUE),
        requireNonNullElse(terms.getMaximumQoS(), 2),
        token.getSessionPresent());
  }

  @Override
  IMqttToken sendPublish(MqttTarget.Message message, Listener listener) throws MqttException {
    MqttProperties properties = new MqttProperties();
    properties.setContentType(message.contentType());
    MqttMessage publish = new MqttMessage(message.payload().array(), 1, false, properties);
    return client.publish(message.topic(), publish, null, paho(listener));
  }

  @Override
  boolean queuedNothing(@Nullable Throwable failure) {
    return failure instanceof MqttException e
        && (e.getReasonCode() == MqttClientException.REASON_CODE_CLIENT_NOT_CONNECTED
            || e.getReasonCode() == MqttClientException.REASON_CODE_MAX_INFLIGHT);
  }

  @Override
  int sendSubscribe(String filter, long timeout) throws MqttException {
    IMqttToken token = client.subscribe(filter, 1);
    token.waitForCompletion(timeout);
    return token.getReasonCodes()[0];
  }

  @Override
  IMqttToken sendUnsubscribe(String filter, Listener listener) throws MqttException {
    return client.unsubscribe(filter, null, paho(listener));
  }

  private static MqttActionListener paho(Listener listener) {
    return new MqttActionListener() {
      @Override
      public void onSuccess(IMqttToken token) {
        // Paho calls a refusal a success too. Only the code tells them apart.
        int[] codes = token.getReasonCodes();
        if (codes == null || codes.length == 0) {
          onFailure(token, new IOException("the acknowledgement had no reason code"));
        } else {
          listener.acknowledged().accept(codes[0]);
        }
      }

      @Override
      public void onFailure(IMqttToken token, Throwable cause) {
        listener.failed().accept(cause);
      }
    };
  }

  @Override
  void sendAcknowledgement(int id) throws MqttException {
    client.messageArrivedComplete(id, 1);
  }

  @Override
  void close(boolean orderly) throws MqttException {
    if (orderly) {
      client.disconnect(0).waitForCompletion(1_000);
    }
    client.close(true);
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
    arrived(
        message.getQos(),
        message.getId(),
        message.getPayload(),
        message.isRetained(),
        message.isDuplicate());
  }

  @Override
  public void deliveryComplete(IMqttToken token) {}

  @Override
  public void connectComplete(boolean reconnect, String url) {}

  @Override
  public void authPacketArrived(int code, MqttProperties properties) {}
}
