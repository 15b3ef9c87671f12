package linetally.agent.adapter.mqtt;

import java.util.function.Consumer;
import linetally.agent.review.files.inbox.Inbox;
import linetally.agent.support.Failures;
import linetally.agent.web.server.Listener;
import org.eclipse.paho.client.mqttv3.IMqttActionListener;
import org.eclipse.paho.client.mqttv3.IMqttDeliveryToken;
import org.eclipse.paho.client.mqttv3.IMqttToken;
import org.eclipse.paho.client.mqttv3.MqttAsyncClient;
import org.eclipse.paho.client.mqttv3.MqttCallback;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.MqttMessage;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.jspecify.annotations.Nullable;

/** MQTT 3.1.1. */
final class Session3 extends Session implements MqttCallback {
  private static final int WINDOW = 64;

  private final MqttAsyncClient client;
  private final MqttConnectOptions options = new MqttConnectOptions();

  Session3(
      MqttBroker broker,
      String clientId,
      Sockets sockets,
      Consumer<String> onLost,
      @Nullable Inbox inbox)
      throws MqttException {
    super(onLost, inbox);
    client = new MqttAsyncClient(sockets.url(), clientId, new MemoryPersistence(), new PingTimer());
    options.setMqttVersion(MqttConnectOptions.MQTT_VERSION_3_1_1);
    client.setManualAcks(true);
    options.setCleanSession(!isPersistent());
    options.setAutomaticReconnect(false);
    options.setMaxInflight(2 * WINDOW);
    options.setKeepAliveInterval(KEEP_ALIVE_SECONDS);
    options.setSocketFactory(sockets);
    if (broker.user() != null) {
      options.setUserName(broker.user());
    }
    if (broker.password() != null) {
      options.setPassword(broker.password().value().toCharArray());
    }
  }

  @Override
  Terms sendConnect(long timeout) throws MqttException {
    client.setCallback(this);
    IMqttToken token = client.connect(options);
    token.waitForCompletion(timeout);
    return new Terms(WINDOW, Long.MAX_VALUE, 2, token.getSessionPresent());
  }

  @Override
  IMqttToken sendPublish(MqttTarget.Message message, Listener listener) throws MqttException {
    return client.publish(
        message.topic(), message.payload().array(), 1, false, null, paho(listener));
  }

  @Override
  boolean queuedNothing(@Nullable Throwable failure) {
    return failure instanceof MqttException e
        && (e.getReasonCode() == MqttException.REASON_CODE_CLIENT_NOT_CONNECTED
            || e.getReasonCode() == MqttException.REASON_CODE_MAX_INFLIGHT);
  }

  @Override
  int sendSubscribe(String filter, long timeout) throws MqttException {
    IMqttToken token = client.subscribe(filter, 1);
    token.waitForCompletion(timeout);
    return token.getGrantedQos()[0];
  }

  @Override
  IMqttToken sendUnsubscribe(String filter, Listener listener) throws MqttException {
    return client.unsubscribe(filter, null, paho(listener));
  }

  private static IMqttActionListener paho(Listener listener) {
    return new IMqttActionListener() {
      @Override
      public void onSuccess(IMqttToken token) {
        listener.acknowledged().accept(0);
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
  public void connectionLost(Throwable cause) {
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
  public void deliveryComplete(IMqttDeliveryToken token) {}
}
