package linetally.agent.event;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Splitter;
import java.time.Instant;
import java.util.Optional;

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

  /** Whether the text is the producer's id, or a whole value anywhere in {@code data}. */
  public boolean holds(String text) {
    return id().equals(text) || holds(content.path("data"), text);
  }

  private static boolean holds(JsonNode node, String text) {
    return node.isValueNode()
        ? Json.text(node).equals(text)
        : node.valueStream().anyMatch(child -> holds(child, text));
  }
}
