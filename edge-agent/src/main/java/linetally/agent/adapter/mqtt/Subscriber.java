package linetally.agent.adapter.mqtt;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import linetally.agent.adapter.common.Reconnector;
import linetally.agent.support.Async;
import linetally.agent.support.Failures;

/**
 * One connection of a persistent session. An acknowledgement is valid only on the connection that
 * its message came by.
 */
final class Subscriber implements Reconnector.Connection, Subscription {
  static final long TIMEOUT = 10_000;
  private static final long BEHIND_A_BACKLOG = Duration.ofHours(1).toMillis();

  private final BlockingQueue<ReceivedMessage> queue;
  private final InboxMemory memory = new InboxMemory();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private final Sockets sockets;
  private final Session session;
  private final Runnable wake;
  private boolean resumed;

  private Subscriber(MqttBroker broker, String clientId, int window, Runnable wake)
      throws IOException {
    this.queue = new ArrayBlockingQueue<>(window);
    this.wake = wake;
    this.sockets = new Sockets(broker, memory::admit);
    this.session =
        Session.create(
            broker,
            clientId,
            sockets,
            cause -> end(),
            new Session.Inbox(window, true, this::arrive));
  }

  /**
   * Connects.
   *
   * @param window how many messages may be unacknowledged
   * @param wake told, on any thread, of each message
   */
  static Subscriber connect(MqttBroker broker, String clientId, int window, Runnable wake)
      throws Reconnector.Unreachable {
    Subscriber subscriber = null;
    try {
      subscriber = new Subscriber(broker, clientId, window, wake);
      subscriber.resumed = subscriber.session.connect(TIMEOUT).sessionPresent();
      return subscriber;
    } catch (IOException e) {
      if (subscriber != null) {
        subscriber.end();
        subscriber.release();
      }
      throw broker.unreachable(e);
    }
  }

  static String checkedFilter(String text) {
    if (text.isEmpty() || !text.matches("((\\+|[^/+#\\p{Cc}]*)/)*(\\+|#|[^/+#\\p{Cc}]*)")) {
      throw new IllegalArgumentException("+ must be a whole level, and # the whole last one");
    }
    return text;
  }

  /** Why a subscription is of no use, unless the broker's code says that it is. */
  static Optional<String> refusal(int code, String filter) {
    return code == 1
        ? Optional.empty()
        : Optional.of(
            "the broker %s topic %s. Check its access rules and its settings."
                .formatted(
                    code == 0
                        ? "allows only QoS 0, which loses messages, for"
                        : "refused (code 0x%02X) the".formatted(code),
                    filter));
  }

  /** Whether the broker still had the session. */
  boolean resumed() {
    return resumed;
  }

  /** Waiting here is the back-pressure. */
  private void arrive(ReceivedMessage arrival) {
    while (!queue.offer(arrival) && !ended.isDone()) {
      wake.run();
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(1));
    }

    wake.run();
  }

  /**
   * Whether messages wait. Paho reads no further, not even a subscription's answer, while too many
   * do.
   */
  boolean hasMessages() {
    return !queue.isEmpty();
  }

  @Override
  public List<ReceivedMessage> take() {
    List<ReceivedMessage> messages = new ArrayList<>();
    queue.drainTo(messages);

    return messages;
  }

  @Override
  public void acknowledge(List<ReceivedMessage> messages) {
    memory.release(messages.size());
    try {
      for (ReceivedMessage arrival : messages) {
        if (arrival.id() != 0) {
          session.acknowledge(arrival.id());
        }
      }
    } catch (IOException | RuntimeException e) {
      end();
    }
  }

  @Override
  public CompletableFuture<Optional<String>> subscribe(String filter, Optional<String> earlier) {
    return CompletableFuture.supplyAsync(() -> awaitSubscription(filter, earlier), Async.SHARED);
  }

  /** Nobody has this filter, so unsubscribing from it changes nothing. */
  @Override
  public CompletableFuture<?> roundTrip() {
    return session.unsubscribe("linetally/round-trip");
  }

  private Optional<String> awaitSubscription(String filter, Optional<String> earlier) {
    try {
      int code = session.subscribe(filter, BEHIND_A_BACKLOG);
      if (earlier.isPresent() && !earlier.get().equals(filter)) {
        session.unsubscribe(earlier.get()).orTimeout(BEHIND_A_BACKLOG, MILLISECONDS).join();
      }
      return refusal(code, filter);
    } catch (IOException | RuntimeException e) {
      end();
      return Optional.of(
          "subscribing to %s failed (%s). Check the broker's access rules."
              .formatted(filter, Failures.describe(e)));
    }
  }

  @Override
  public void end() {
    sockets.cut();
    ended.complete(true);
    memory.close();
  }

  @Override
  public CompletableFuture<?> ended() {
    return ended;
  }

  @Override
  public void release() {
    session.closeSoon(!ended.isDone());
    end();
    queue.clear();
  }
}
