package linetally.agent.adapter.mqtt;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Utf8;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import linetally.agent.adapter.common.Reconnector;
import linetally.agent.adapter.spi.ConnectionState;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.rules.SendResult;
import linetally.agent.support.Failures;
import linetally.agent.support.Words;

/**
 * One connection to the broker, with a sliding window of publishes. Anything unexpected ends the
 * connection: what Paho had been given is then unknown, and what it had not is not sent.
 */
final class Publisher implements ConnectionState.Up, Reconnector.Connection {
  private static final long LEAST_CONNECT_TIMEOUT = 3_000;

  /** The most that a PUBLISH adds to its texts and payload: header, lengths and packet id. */
  private static final int OVERHEAD = 13;

  /** Makes an event's message. */
  interface Renderer {
    MqttTarget.Message render(Fields event) throws BadEvent;
  }

  private final MqttBroker broker;
  private final long sendTimeout;
  private final Renderer renderer;
  private final Sockets sockets;
  private final Session session;
  private final CompletableFuture<String> ended = new CompletableFuture<>();
  private final Deque<Publish> queued = new ArrayDeque<>();
  private final Set<Publish> unacknowledged = new LinkedHashSet<>();
  private boolean lostWhileIdle;
  private Session.Terms terms = new Session.Terms(0, 0, 0, false);

  private Publisher(MqttBroker broker, String clientId, long sendTimeout, Renderer renderer)
      throws IOException {
    this.broker = broker;
    this.sendTimeout = sendTimeout;
    this.renderer = renderer;
    this.sockets = new Sockets(broker);
    Consumer<String> onLost = this::lost;
    this.session = Session.create(broker, clientId, sockets, onLost, null);
  }

  static Publisher connect(MqttBroker broker, String clientId, long sendTimeout, Renderer renderer)
      throws Reconnector.Unreachable {
    Publisher publisher = null;
    try {
      publisher = new Publisher(broker, clientId, sendTimeout, renderer);
      publisher.terms =
          publisher.session.connect(Math.max(sendTimeout, LEAST_CONNECT_TIMEOUT)).requireQos1();
      return publisher;
    } catch (IOException e) {
      if (publisher != null) {
        publisher.end("it did not connect");
        publisher.release();
      }
      throw broker.unreachable(e);
    }
  }

  @Override
  public List<CompletableFuture<SendResult>> send(List<Event> events) {
    List<CompletableFuture<SendResult>> outcomes = events.stream().map(this::enqueue).toList();
    pump();
    CompletableFuture.allOf(outcomes.toArray(new CompletableFuture<?>[0]))
        .orTimeout(sendTimeout, MILLISECONDS)
        .exceptionally(
            late -> {
              end("no acknowledgement within " + Words.duration(sendTimeout));
              return null;
            });
    return outcomes;
  }

  private CompletableFuture<SendResult> enqueue(Event event) {
    MqttTarget.Message message;
    try {
      message = renderer.render(event.fields());
    } catch (BadEvent | RuntimeException e) {
      return CompletableFuture.completedFuture(SendResult.eventRejected(Failures.describe(e)));
    }
    long size =
        (long) OVERHEAD
            + Utf8.encodedLength(message.topic())
            + message.contentType().length()
            + message.payload().remaining();
    // Paho checks against the wrong limit, and the broker would disconnect.
    if (size > terms.maxPacket()) {
      return CompletableFuture.completedFuture(
          SendResult.eventRejected(
              "The message has %d bytes, and the broker takes at most %d. Put less in the field data, or raise the broker's limit."
                  .formatted(size, terms.maxPacket())));
    }
    Publish publish = new Publish(message);
    synchronized (this) {
      if (ended.isDone()) {
        return CompletableFuture.completedFuture(SendResult.notSent(ended.join()));
      }
      queued.add(publish);
    }
    return publish.outcome;
  }

  /** The lock keeps publishes in order. */
  private synchronized void pump() {
    sockets.expect(Math.min(queued.size(), terms.window() - unacknowledged.size()));
    while (!queued.isEmpty() && unacknowledged.size() < terms.window()) {
      Publish publish = queued.remove();
      unacknowledged.add(publish);
      try {
        if (!session.publish(publish.message, publish.listener())) {
          unacknowledged.remove(publish);
          queued.addFirst(publish);

          end("the connection was lost");
        }
      } catch (IOException | RuntimeException e) {
        end("publishing failed: " + Failures.describe(e));
      }
    }
  }

  private synchronized void lost(String cause) {
    lostWhileIdle = !ended.isDone() && unacknowledged.isEmpty();
    end("the connection was lost: " + cause);
  }

  /** Whether the far side ended the connection with no publish under way to cause it. */
  synchronized boolean lostWhileIdle() {
    return lostWhileIdle;
  }

  private synchronized void end(String cause) {
    sockets.cut();
    ended.complete(cause);
    unacknowledged.forEach(publish -> publish.outcome.complete(SendResult.unknown(cause)));
    queued.forEach(publish -> publish.outcome.complete(SendResult.notSent(cause)));
    unacknowledged.clear();
    queued.clear();
  }

  /** MQTT 5, section 3.4.2.1. Only codes given before a broker routes count as no effect. */
  private SendResult outcome(int code, String topic) {
    String user = broker.user() == null ? "this client" : "user " + broker.user();
    return switch (code) {
      case 0x00 -> SendResult.accepted("acknowledged by the broker");
      // A rule engine or a plug-in may still have consumed it.
      case 0x10 ->
          SendResult.accepted("acknowledged by the broker, which has no subscriber for the topic");
      case 0x87 ->
          SendResult.routeRejected(
              "the broker refused topic %s (not authorised). Check its access rules for %s"
                  .formatted(topic, user));
      case 0x97 ->
          SendResult.routeRejected(
              "the broker refused topic %s (quota exceeded). Check its limits for %s"
                  .formatted(topic, user));
      case 0x90 ->
          SendResult.eventRejected(
              "The broker does not accept the topic name %s.".formatted(topic));
      case 0x99 -> SendResult.eventRejected("The broker does not accept the payload's format.");
      default -> SendResult.unknown("the broker answered with code 0x%02X".formatted(code));
    };
  }

  @Override
  public CompletableFuture<?> ended() {
    return ended;
  }

  @Override
  public void release() {
    session.closeSoon(!ended.isDone());
    end("the agent is stopping");
  }

  private final class Publish {
    final MqttTarget.Message message;
    final CompletableFuture<SendResult> outcome = new CompletableFuture<>();

    Publish(MqttTarget.Message message) {
      this.message = message;
    }

    Session.Listener listener() {
      return new Session.Listener(
          this::acknowledged, cause -> end("the connection was lost: " + Failures.describe(cause)));
    }

    private void acknowledged(int code) {
      synchronized (Publisher.this) {
        unacknowledged.remove(this);
        outcome.complete(outcome(code, message.topic()));
        pump();
      }
    }
  }
}
