package linetally.agent.mqtt;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import linetally.agent.delivery.Failures;
import linetally.agent.exchange.Inbox;
import linetally.agent.web.Listener;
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
import org.slf4j.LoggerFactory;

/** MQTT 3.1.1. */
final class Session3 implements Session, MqttCallback {
  private static final int WINDOW = 64;

  private final MqttAsyncClient client;
  private final MqttConnectOptions options = new MqttConnectOptions();
  private final Consumer<String> onLost;
  private final @Nullable Inbox inbox;

  Session3(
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
    options.setMqttVersion(MqttConnectOptions.MQTT_VERSION_3_1_1);
    client.setManualAcks(true);
    options.setCleanSession(inbox == null);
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
  public Terms connect(long timeout) throws IOException {
    try {
      client.setCallback(this);
      IMqttToken token = client.connect(options);
      token.waitForCompletion(timeout);
      return new Terms(WINDOW, Long.MAX_VALUE, 2, token.getSessionPresent());
    } catch (MqttException e) {
      throw new IOException(e);
    }
  }

  @Override
  public boolean publish(String topic, byte[] payload, Listener listener) throws IOException {
    try {
      client.publish(
          topic,
          payload,
          1,
          false,
          null,
          new IMqttActionListener() {
            @Override
            public void onSuccess(IMqttToken token) {
              listener.acknowledged(0);
            }

            @Override
            public void onFailure(IMqttToken token, Throwable cause) {
              listener.failed(cause);
            }
          });
      return true;
    } catch (MqttException e) {
      if (e.getReasonCode() == MqttException.REASON_CODE_CLIENT_NOT_CONNECTED
          || e.getReasonCode() == MqttException.REASON_CODE_MAX_INFLIGHT) {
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
      return token.getGrantedQos()[0];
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
          new IMqttActionListener() {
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
      LoggerFactory.getLogger(Session3.class).debug("Closing the MQTT client failed", e);
    }
  }

  @Override
  public void connectionLost(Throwable cause) {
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
  public void deliveryComplete(IMqttDeliveryToken token) {}
}
