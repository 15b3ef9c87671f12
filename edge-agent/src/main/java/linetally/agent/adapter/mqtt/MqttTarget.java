package linetally.agent.adapter.mqtt;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import linetally.agent.adapter.common.ReconnectingTarget;
import linetally.agent.adapter.common.Reconnector;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.TargetSettings;
import linetally.agent.event.BadEvent;
import linetally.agent.event.EventForm;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.event.JsonTemplate;
import linetally.agent.support.Async;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;
import org.jspecify.annotations.Nullable;

/** Publishes events at QoS 1, not retained. Each route has its own connection and client id. */
public final class MqttTarget extends ReconnectingTarget<Publisher> {
  static final List<String> KEYS = List.of("topic", "payload");

  private final Settings settings;
  private final String clientId;

  private final long sendTimeout;
  private final AtomicInteger takeovers = new AtomicInteger();

  /** An event as it goes to the broker. */
  record Message(String topic, String contentType, ByteBuffer payload) {}

  record Settings(MqttBroker broker, Topic topic, @Nullable JsonTemplate payload)
      implements TargetSettings {
    static Settings read(MqttBroker broker, Section section) {
      return new Settings(
          broker,
          section.get("topic").as(text -> new Topic(text, section.file().zone())),
          section.find("payload").map(Setting::template).orElse(null));
    }

    @Override
    public TargetSettings.Traits traits() {
      return new TargetSettings.Traits(true, true, false);
    }

    @Override
    public MqttTarget open(String route, long sendTimeout, SharedConnections shared) {
      return new MqttTarget(this, route, sendTimeout);
    }
  }

  private MqttTarget(Settings settings, String route, long sendTimeout) {
    this.settings = settings;
    this.clientId = settings.broker().clientId() + "-" + route;
    this.sendTimeout = sendTimeout;
  }

  @Override
  protected Publisher connect() throws Reconnector.Unreachable {
    return watched(Publisher.connect(settings.broker(), clientId, sendTimeout, this::render));
  }

  /** A broker ends a connection when another comes with its client id, and may not say why. */
  private Publisher watched(Publisher publisher) {
    long began = System.nanoTime();
    Async.whenDone(
        publisher.ended(),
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
        "\n",
        "mqtt",
        settings.broker().url().toString(),
        clientId,
        settings.topic().toString(),
        String.valueOf(settings.payload()));
  }

  @Override
  public String address(Fields event) throws BadEvent {
    if (settings.payload() != null) {
      settings.payload().fill(event);
    }
    return settings.topic().of(event);
  }

  @Override
  public JsonNode preview(Fields event) throws BadEvent {
    return Json.object()
        .put("topic", settings.topic().of(event))
        .set("payload", Json.tree(payload(event)));
  }

  private Message render(Fields event) throws BadEvent {
    // The first is what CloudEvents' binding for MQTT 5 asks of a structured event.
    String type = settings.payload() == null ? "application/cloudevents+json" : "application/json";
    return new Message(settings.topic().of(event), type, ByteBuffer.wrap(payload(event)));
  }

  private byte[] payload(Fields event) throws BadEvent {
    JsonTemplate own = settings.payload();
    return own == null ? event.event().cloudEvent() : Json.bytes(own.fill(event));
  }

  @Override
  public Optional<byte[]> message(Fields event) {
    try {
      return Optional.of(payload(event));
    } catch (BadEvent e) {
      return Optional.empty();
    }
  }

  @Override
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    try {
      Session.Terms terms = settings.broker().terms();
      if (terms.maxPacket() < EventForm.MAX_BYTES) {
        warnings.add(
            "The broker takes messages of at most %d bytes, and an event may have 256 KiB. A larger one becomes a rejected case."
                .formatted(terms.maxPacket()));
      }
      if (terms.window() < 10) {
        warnings.add(
            "The broker takes only %d unacknowledged messages at a time, so a backlog drains slowly. Raise its Receive Maximum."
                .formatted(terms.window()));
      }
    } catch (IOException e) {
      warnings.add(String.valueOf(e.getMessage()));
    }
    return warnings;
  }

  @Override
  public String checked() {
    return "Whether the broker allows the topic shows only at the first send.";
  }
}
