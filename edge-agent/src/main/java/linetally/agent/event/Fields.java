package linetally.agent.event;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Splitter;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** An event's values, parsed. Short-lived: keep the {@link Event} instead. */
public final class Fields {
  private final Event event;
  private final ObjectNode content;

  Fields(Event event, ObjectNode content) {
    this.event = event;
    this.content = content;
  }

  public Event event() {
    return event;
  }

  public String source() {
    return content.path("source").asText();
  }

  public String id() {
    return content.path("id").asText();
  }

  public String type() {
    return content.path("type").asText();
  }

  /** The source's time or, if it gave none, the recorded time. */
  public Instant time() {
    return content.has("time") ? Instant.parse(content.path("time").asText()) : event.recordedAt();
  }

  /** The earlier event that this one corrects. */
  public Optional<ActionId> corrects() {
    return ActionId.parse(content.path("corrects").asText());
  }

  /** The event as it was recorded. Callers do not change it. */
  public ObjectNode content() {
    return content;
  }

  /** The event as a structured CloudEvent, with the added attribute {@code actionid}. */
  public ObjectNode cloudEvent() {
    ObjectNode all =
        Json.object().put("specversion", "1.0").put("actionid", event.actionId().text());
    return all.setAll(content);
  }

  /** The value that a placeholder names, or a missing node. */
  public JsonNode value(String name) {
    return switch (name) {
      case "action_id" -> TextNode.valueOf(event.actionId().text());
      case "site" -> TextNode.valueOf(event.site());
      case "time" -> TextNode.valueOf(time().toString());
      case "event" -> cloudEvent();
      default -> at(content, name);
    };
  }

  /** Follows a dotted path, in which a number is an index into an array. */
  public static JsonNode at(JsonNode root, String path) {
    JsonNode node = root;
    for (String step : Splitter.on('.').split(path)) {
      node =
          node.isArray() && step.matches("\\d{1,9}")
              ? node.path(Integer.parseInt(step))
              : node.path(step);
    }
    return node;
  }

  /**
   * What the event is found by: the producer's id, and each whole value anywhere in {@code data}.
   */
  public Stream<String> words() {
    Stream.Builder<String> words = Stream.<String>builder().add(id());
    words(content.path("data"), words);
    return words.build();
  }

  private static void words(JsonNode node, Consumer<String> sink) {
    if (node.isValueNode()) {
      sink.accept(node.isBigDecimal() ? Json.text(node) : node.asText());
    }
    node.forEach(child -> words(child, sink));
  }
}
