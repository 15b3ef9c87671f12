package linetally.simulator.plant;

import com.fasterxml.jackson.databind.JsonNode;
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

  /** What names the part, whichever gateway sent it. */
  String part() {
    return fields.path("serial").asText(actionId);
  }
}
