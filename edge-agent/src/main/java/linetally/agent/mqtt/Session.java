package linetally.agent.mqtt;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import linetally.agent.delivery.Threads;
import org.jspecify.annotations.Nullable;

/**
 * One Paho client, for one connection. It keeps nothing on disk and never reconnects. A publisher's
 * starts clean, because Paho would otherwise publish again whatever was not acknowledged.
 */
interface Session {
  int KEEP_ALIVE_SECONDS = 15;

  /** What the broker allows on this connection. */
  record Terms(int window, long maxPacket, int maxQos, boolean sessionPresent) {}

  /**
   * Where a subscriber's messages go, and how many may be unacknowledged. MQTT 3.1.1 leaves that to
   * the broker.
   */
  record Inbox(int window, Consumer<ReceivedMessage> arrivals) {}

  /** Told on Paho's threads, where it must not block. */
  interface Listener {
    /** The broker's reason code; 0 in MQTT 3.1.1, which has none. */
    void acknowledged(int code);

    void failed(Throwable cause);
  }

  Terms connect(long timeout) throws IOException;

  /**
   * Queues a message at QoS 1.
   *
   * @return false if Paho refused before it queued anything
   */
  boolean publish(String topic, byte[] payload, Listener listener) throws IOException;

  /** Subscribes at QoS 1, and returns the broker's code: Paho calls a refusal a success. */
  int subscribe(String filter, long timeout) throws IOException;

  /** Completes on Paho's thread once the broker has answered. */
  CompletableFuture<?> unsubscribe(String filter);

  void acknowledge(int id) throws IOException;

  /**
   * Makes a client of the broker's version.
   *
   * @param inbox given for a subscriber, whose session outlasts its connections
   */
  static Session create(
      MqttBroker broker,
      String clientId,
      Sockets sockets,
      Consumer<String> onLost,
      @Nullable Inbox inbox)
      throws IOException {
    return broker.version5()
        ? new Session5(broker, clientId, sockets, onLost, inbox)
        : new Session3(broker, clientId, sockets, onLost, inbox);
  }

  /**
   * Closes off this thread and with a deadline, because Paho's shutdown polls its threads with
   * none.
   */
  default void closeSoon(boolean orderly) {
    Thread closer = Threads.daemon("mqtt-close", () -> close(orderly));
    closer.start();
    Uninterruptibles.joinUninterruptibly(closer, Duration.ofMillis(1_500));
  }

  /** Ends the connection, in an orderly way if its socket is still open, and Paho's threads. */
  void close(boolean orderly);
}
