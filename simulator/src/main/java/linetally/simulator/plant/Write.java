package linetally.simulator.plant;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One message or method call, as the plant reads it.
 *
 * @param fields what becomes the entry's fields
 * @param text all of it: the topic and the payload, or the arguments
 */
public record Write(String actionId, JsonNode fields, String text) {
  /** Reads a CloudEvent, or a flat object with {@code action_id} or {@code id}. */
  public static Write ofMessage(String topic, String payload) {
    JsonNode json = Jsons.parse(payload);
    String actionId =
        Stream.of("actionid", "action_id", "id")
            .filter(json::hasNonNull)
            .map(name -> json.path(name).asText())
            .findFirst()
            .orElse("");
    return new Write(
        actionId, json.has("specversion") ? json.path("data") : json, topic + " " + payload);
  }

  /**
   * Reads tags or arguments by their names. The action id is the first value that looks like one.
   */
  static Write ofValues(String place, ObjectNode values) {
    String actionId =
        leaves(values)
            .map(leaf -> leaf.getValue().asText())
            .filter(text -> text.matches("[A-H][A-Z2-7]{25}"))
            .findFirst()
            .orElse("");
    ObjectNode fields = Jsons.object();
    values
        .propertyStream()
        .filter(field -> actionId.isEmpty() || !field.getValue().asText().equals(actionId))
        .forEach(field -> fields.set(field.getKey().toLowerCase(Locale.ROOT), field.getValue()));
    leaves(values)
        .filter(leaf -> leaf.getKey().equalsIgnoreCase("serial"))
        .findFirst()
        .ifPresent(leaf -> fields.set("serial", leaf.getValue()));
    return new Write(actionId, fields, place + " " + actionId + " " + fields);
  }

  private static Stream<Map.Entry<String, JsonNode>> leaves(JsonNode object) {
    return object
        .propertyStream()
        .flatMap(
            field -> field.getValue().isObject() ? leaves(field.getValue()) : Stream.of(field));
  }

  /** What names the part, whichever gateway sent it. */
  String part() {
    return fields.path("serial").asText(actionId);
  }
}
