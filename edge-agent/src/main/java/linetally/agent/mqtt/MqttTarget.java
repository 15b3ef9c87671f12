package linetally.agent.mqtt;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import linetally.agent.delivery.ConnectionState;
import linetally.agent.delivery.Reconnector;
import linetally.agent.delivery.Target;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.event.JsonTemplate;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import org.jspecify.annotations.Nullable;

/**
 * Publishes events at QoS 1, not retained. Each route has a connection and a client id of its own.
 */
public final class MqttTarget implements Target {
  private final MqttBroker broker;
  private final String clientId;
  private final Topic topic;
  private final @Nullable JsonTemplate payload;
  private final Reconnector<Publisher> reconnector;
  private final AtomicInteger takeovers = new AtomicInteger();

  /** An event as it goes to the broker. */
  record Message(String topic, ByteBuffer payload) {}

  public MqttTarget(String route, MqttBroker broker, Section section, long sendTimeout) {
    section.allow("type", "connection", "topic", "payload", "deduplicates");
    this.broker = broker;
    this.clientId = broker.clientId() + "-" + route;
    this.topic = section.get("topic").as(Topic::new);
    this.payload = section.find("payload").map(Setting::template).orElse(null);
    this.reconnector =
        new Reconnector<>(
            route, () -> watched(Publisher.connect(broker, clientId, sendTimeout, this::message)));
  }

  /**
   * A broker ends a connection when another comes with its client id, and not every broker says
   * why.
   */
  private Publisher watched(Publisher publisher) {
    long began = System.nanoTime();
    var unused =
        publisher
            .ended()
            .thenRun(
                () -> {
                  if (System.nanoTime() - began > SECONDS.toNanos(5)) {
                    takeovers.set(0);
                  } else if (publisher.lostWhileIdle()) {
                    takeovers.incrementAndGet();
                  }
                });
    return publisher;
  }

  @Override
  public Optional<String> rival() {
    if (takeovers.get() < 6) {
      return Optional.empty();
    }
    takeovers.set(0);
    return Optional.of(
        "the broker keeps ending this route's idle connection, as it does when another client has"
            + " the same id, "
            + clientId
            + ".");
  }

  @Override
  public String destination() {
    return String.join(
        "\n", "mqtt", broker.url().toString(), clientId, topic.toString(), String.valueOf(payload));
  }

  @Override
  public boolean takeover() {
    return true;
  }

  @Override
  public boolean namesEntry() {
    return false;
  }

  @Override
  public String address(Fields event) throws BadEvent {
    if (payload != null) {
      JsonNode unused = payload.fill(event);
    }
    return topic.of(event);
  }

  private Message message(Fields event) throws BadEvent {
    return new Message(
        topic.of(event),
        ByteBuffer.wrap(
            payload == null ? event.event().cloudEvent() : Json.bytes(payload.fill(event))));
  }

  @Override
  public ConnectionState state() {
    Publisher publisher = reconnector.connection();
    return publisher == null ? reconnector.otherwise() : publisher;
  }

  @Override
  public void close() {
    reconnector.close();
  }
}
