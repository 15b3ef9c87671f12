package linetally.agent.stations;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import linetally.agent.adapter.mqtt.MessagePoller;
import linetally.agent.adapter.mqtt.ReceivedMessage;
import linetally.agent.adapter.mqtt.Subscription;

/**
 * A broker with one persistent session. Like Mosquitto, it drops without a sign what does not fit
 * its queue.
 */
public final class MemoryBroker {
  private static final int WINDOW = 20;

  private final int capacity;
  private final Deque<ReceivedMessage> queue = new ArrayDeque<>();
  private final List<ReceivedMessage> unacknowledged = new ArrayList<>();
  private boolean hasSession;
  private boolean subscribed;
  private int nextId;
  private Subscription connection;
  public boolean reachable = true;

  /** How many messages the link carries between two polls. */
  public int perPoll = WINDOW;

  public MemoryBroker(int capacity) {
    this.capacity = capacity;
  }

  public void publish(String topic, String payload, int qos) {
    if (subscribed && queue.size() < capacity && (qos == 1 || connection != null)) {
      queue.add(
          new ReceivedMessage(
              qos == 0 ? 0 : ++nextId,
              topic,
              ByteBuffer.wrap(payload.getBytes(UTF_8)),
              false,
              false));
    }
  }

  public void disconnect() {
    connection = null;
    Lists.reverse(unacknowledged)
        .forEach(
            sent ->
                queue.addFirst(
                    new ReceivedMessage(sent.id(), sent.topic(), sent.payload(), false, true)));
    unacknowledged.clear();
    queue.removeIf(message -> message.id() == 0);
  }

  public void loseSession() {
    disconnect();
    queue.clear();
    hasSession = false;
    subscribed = false;
  }

  boolean isEmpty() {
    return queue.isEmpty() && unacknowledged.isEmpty();
  }

  boolean hasSubscription() {
    return subscribed;
  }

  /** The connection, which is made if there is none. */
  public Subscription live(MessagePoller poller) throws IOException {
    if (!reachable) {
      disconnect();
      throw new IOException("the broker cannot be reached");
    }
    if (connection == null) {
      if (!poller.mayConnect()) {
        throw new IOException("not connected");
      }
      if (!hasSession) {
        poller.sessionIsNew();
      }
      hasSession = true;
      connection = new Connection();
    }
    return connection;
  }

  private final class Connection implements Subscription {
    private CompletableFuture<Boolean> answer = new CompletableFuture<>();
    private int beforeAnswer;

    @Override
    public List<ReceivedMessage> take() {
      while (!queue.isEmpty() && unacknowledged.size() < perPoll) {
        unacknowledged.add(queue.remove());
        beforeAnswer--;
      }
      if (beforeAnswer <= 0) {
        answer.complete(true);
      }
      return List.copyOf(unacknowledged);
    }

    @Override
    public CompletableFuture<?> roundTrip() {
      beforeAnswer = Math.min(WINDOW, queue.size());
      answer = new CompletableFuture<>();
      return answer;
    }

    @Override
    public void end() {
      disconnect();
    }

    @Override
    public void acknowledge(List<ReceivedMessage> messages) {
      unacknowledged.subList(0, messages.size()).clear();
    }

    @Override
    public CompletableFuture<Optional<String>> subscribe(String filter, Optional<String> earlier) {
      subscribed = true;
      return CompletableFuture.completedFuture(Optional.empty());
    }
  }
}
