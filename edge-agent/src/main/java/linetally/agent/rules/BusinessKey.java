package linetally.agent.rules;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.HashCode;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Content;
import linetally.agent.event.EventForm;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.event.Template;
import linetally.agent.event.ValueComparison;
import org.jspecify.annotations.Nullable;

/**
 * The fields that identify an entry in a store that has no action id.
 *
 * @param fields by the entry's name for each, where the event has it
 * @param skew how far the store's clock may be behind this PC's
 */
public record BusinessKey(Map<String, Template> fields, Duration skew) {
  /** An event's values. It cannot be looked up without them all. */
  public Map<String, JsonNode> of(Fields event) throws BadEvent {
    Map<String, JsonNode> values = new LinkedHashMap<>();
    for (Map.Entry<String, Template> field : fields.entrySet()) {
      JsonNode value = field.getValue().value(event);
      if (!value.isValueNode()
          || value.isNull()
          || Json.text(value).isBlank()
          || Json.text(value).length() > EventForm.MAX_NAME) {
        throw BadEvent.unfit(
            "The store's key needs a single value of 1 to 256 characters for %s, and the event has %s."
                .formatted(field.getValue(), Json.quoted(value)));
      }
      values.put(field.getKey(), value);
    }
    return values;
  }

  /** A store may ignore a parameter, so its rows are compared here. People type in any case. */
  public boolean fits(Map<String, JsonNode> key, StoreEntry entry) {
    return key.entrySet().stream()
        .allMatch(field -> fits(field.getValue(), entry.values().get(field.getKey())));
  }

  private static boolean fits(JsonNode own, @Nullable JsonNode stored) {
    return stored != null
        && (ValueComparison.agree(own, stored) || own.asText().equalsIgnoreCase(stored.asText()));
  }

  /**
   * Stands for a key's values, within a scope. Values that one entry could agree with give the same
   * hash. It is stored, so the method may never change.
   */
  public HashCode hash(String scope, Map<String, JsonNode> values) {
    ObjectNode all = Json.object().put("", scope);
    for (String name : fields.keySet()) {
      all.put(name, ValueComparison.plain(values.getOrDefault(name, MissingNode.getInstance())));
    }
    return HashCode.fromBytes(Content.hash(all));
  }

  public static String words(Map<String, JsonNode> key) {
    return key.entrySet().stream()
        .map(field -> field.getKey() + " " + Json.text(field.getValue()))
        .collect(Collectors.joining(", "));
  }
}
