package linetally.agent.adapter.mqtt;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import linetally.agent.support.Async;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One Paho client, for one connection. It keeps nothing on disk and never reconnects. A publisher's
 * starts clean, because Paho would otherwise publish again whatever was not acknowledged.
 */
abstract class Session {
  static final int KEEP_ALIVE_SECONDS = 15;

  /** What the broker allows on this connection. */
  record Terms(int window, long maxPacket, int maxQos, boolean sessionPresent) {
    /** Paho would lower the QoS without a word, and report every publish as a success. */
    Terms requireQos1() throws IOException {
      if (maxQos == 0) {
        throw new IOException("it allows only QoS 0, which has no acknowledgement");
      }
      return this;
    }
  }

  /**
   * Where a subscriber's messages go, and how many may be unacknowledged. MQTT 3.1.1 leaves that to
   * the broker.
   *
   * @param persistent whether the session outlasts its connections
   */
  record Inbox(int window, boolean persistent, Consumer<ReceivedMessage> messages) {}

  /**
   * Told on Paho's threads, where it must not block.
   *
   * @param acknowledged given the broker's reason code; 0 in MQTT 3.1.1, which has none
   */
  record Listener(IntConsumer acknowledged, Consumer<Throwable> failed) {}

  /** Told why the connection has ended. */
  final Consumer<String> onLost;

  private final @Nullable Inbox inbox;

  Session(Consumer<String> onLost, @Nullable Inbox inbox) {
    this.onLost = onLost;
    this.inbox = inbox;
  }

  /**
   * Makes a client of the broker's version.
   *
   * @param inbox given for a subscriber
   */
  static Session create(
      MqttBroker broker,
      String clientId,
      Sockets sockets,
      Consumer<String> onLost,
      @Nullable Inbox inbox)
      throws IOException {
    sockets.onDeath(onLost);
    return call(
        () ->
            broker.version5()
                ? new Session5(broker, clientId, sockets, onLost, inbox)
                : new Session3(broker, clientId, sockets, onLost, inbox));
  }

  final boolean isPersistent() {
    return inbox != null && inbox.persistent();
  }

  final Terms connect(long timeout) throws IOException {
    return call(() -> sendConnect(timeout));
  }

  /**
   * Queues a message at QoS 1.
   *
   * @return false if Paho refused before it queued anything
   */
  final boolean publish(MqttTarget.Message message, Listener listener) throws IOException {
    try {
      call(() -> sendPublish(message, listener));
      return true;
    } catch (IOException e) {
      if (queuedNothing(e.getCause())) {
        return false;
      }
      throw e;
    }
  }

  /** Subscribes at QoS 1, and returns the broker's code: Paho calls a refusal a success. */
  final int subscribe(String filter, long timeout) throws IOException {
    return call(() -> sendSubscribe(filter, timeout));
  }

  /** Completes on Paho's thread once the broker has answered. */
  final CompletableFuture<?> unsubscribe(String filter) {
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    try {
      call(
          () ->
              sendUnsubscribe(
                  filter,
                  new Listener(code -> answer.complete(true), answer::completeExceptionally)));
    } catch (IOException e) {
      answer.completeExceptionally(e);
    }
    return answer;
  }

  final void acknowledge(int id) throws IOException {
    call(
        () -> {
          sendAcknowledgement(id);
          return id;
        });
  }

  /**
   * Ends the connection, in an orderly way if its socket is still open, and Paho's threads. It
   * works off this thread and with a deadline, because Paho's shutdown polls its threads with none.
   */
  final void closeSoon(boolean orderly) {
    Thread closer =
        Async.daemon(
            "mqtt-close",
            () -> {
              try {
                close(orderly);
              } catch (Exception e) {
                LoggerFactory.getLogger(Session.class).debug("Closing the MQTT client failed", e);
              }
            });
    closer.start();
    Uninterruptibles.joinUninterruptibly(closer, Duration.ofMillis(1_500));
  }

  final void arrived(int qos, int id, byte[] packed, boolean retained, boolean again) {
    if (inbox != null) {
      inbox.messages().accept(PlainPackets.message(qos == 0 ? 0 : id, packed, retained, again));
    }
  }

  private static <T> T call(Callable<T> paho) throws IOException {
    try {
      return paho.call();
    } catch (Exception e) {
      Throwables.throwIfUnchecked(e);
      throw new IOException(e);
    }
  }

  // Paho's two clients have no type in common, not even their exception.

  abstract Terms sendConnect(long timeout) throws Exception;

  abstract Object sendPublish(MqttTarget.Message message, Listener listener) throws Exception;

  abstract boolean queuedNothing(@Nullable Throwable failure);

  abstract int sendSubscribe(String filter, long timeout) throws Exception;

  abstract Object sendUnsubscribe(String filter, Listener listener) throws Exception;

  abstract void sendAcknowledgement(int id) throws Exception;

  abstract void close(boolean orderly) throws Exception;
}
