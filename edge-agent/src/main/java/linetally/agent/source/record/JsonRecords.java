package linetally.agent.source.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.CharMatcher;
import linetally.agent.event.BadEvent;
import linetally.agent.event.EventForm;

/** Parses a station's JSON. */
public final class JsonRecords {
  /** A PLC fills the rest of a string or a buffer with these. */
  public static final CharMatcher PADDING = CharMatcher.is('\0');

  private static final CharMatcher AROUND =
      PADDING.or(CharMatcher.whitespace()).or(CharMatcher.is('\uFEFF'));

  private JsonRecords() {}

  /** The value, with no padding around it or at the end of its strings. */
  public static JsonNode parse(String json) throws BadEvent {
    return Format.JSON.guarded(json, () -> read(json));
  }

  private static JsonNode read(String json) throws BadEvent {
    String text = withoutPadding(json);
    byte[] bytes = text.getBytes(UTF_8);
    if (PADDING.matchesAnyOf(text)) {
      // Strings of a fixed length are copied into the message as they are.
      text = text.replaceAll("(?<!\\x00)\\x00++\"", "\"");
      checkNoNul(text);
      bytes = text.getBytes(UTF_8);
    }
    JsonNode value = EventForm.parse(bytes, 0, bytes.length);
    EventForm.checkLimits(value);
    return text.contains("\\u0000") ? unpadded(value) : value;
  }

  public static String withoutPadding(String text) {
    return AROUND.trimFrom(text);
  }

  public static void checkNoNul(String text) throws BadEvent {
    if (PADDING.matchesAnyOf(text)) {
      throw BadEvent.malformed(
          PADDING.countIn(text) * 3 > text.length()
              ? "Many of its characters are NUL (zero), as in UTF-16. Check the encoding that the"
                  + " station writes."
              : "It has a NUL (zero) character in the middle of a value. The station may be writing"
                  + " old characters behind a shorter text.");
    }
  }

  public static ObjectNode object(JsonNode value) throws BadEvent {
    if (value instanceof ObjectNode record) {
      return record;
    }
    throw BadEvent.malformed("It is not a JSON object.");
  }

  private static JsonNode unpadded(JsonNode value) {
    if (value instanceof ObjectNode object) {
      object.properties().forEach(field -> field.setValue(unpadded(field.getValue())));
    } else if (value instanceof ArrayNode array) {
      for (int i = 0; i < array.size(); i++) {
        array.set(i, unpadded(array.get(i)));
      }
    }
    return value.isTextual()
        ? TextNode.valueOf(PADDING.trimTrailingFrom(value.textValue()))
        : value;
  }
}
