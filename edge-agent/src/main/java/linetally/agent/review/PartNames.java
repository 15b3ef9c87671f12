package linetally.agent.review;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.support.Memory;
import linetally.agent.support.Words;

/**
 * Names the part that an event is about.
 *
 * @param fields paths in {@code data}. With none, a field with a usual name for a serial is taken.
 */
public record PartNames(List<String> fields) {

  /** The best first, in lower case and with only their letters. */
  private static final List<String> SERIALS =
      List.of(
          "serial",
          "serialnumber",
          "serialno",
          "serialnr",
          "sn",
          "seriennummer",
          "seriennr",
          "dmc",
          "datamatrix",
          "barcode",
          "vin",
          "partid",
          "teileid");

  /** A longer id is a machine's, and tells a person less than the event's values do. */
  private static final int READABLE_ID = 20;

  private static final int MAX_NAME = 90;
  private static final CharMatcher LETTER = CharMatcher.inRange('a', 'z');

  public Part of(Fields event) {
    String name = Memory.PROCESS.during(event.event().treeSize(), () -> name(event));
    return new Part(shown(name), event.source(), event.time());
  }

  private String name(Fields event) {
    String name =
        fields.stream()
            .map(field -> text(event.value("data." + field)))
            .filter(value -> !value.isEmpty())
            .collect(Collectors.joining(" / "));
    name = name.isEmpty() ? serial(event.data(field -> SERIALS.contains(letters(field)))) : name;
    name =
        name.isEmpty() && event.id().length() > READABLE_ID
            ? firstValues(event.value("data"))
            : name;
    return name.isEmpty() ? event.id() : name;
  }

  private static String serial(JsonNode data) {
    return data.propertyStream()
        .filter(
            field -> SERIALS.contains(letters(field.getKey())) && !text(field.getValue()).isEmpty())
        .min(Comparator.comparingInt(field -> SERIALS.indexOf(letters(field.getKey()))))
        .map(field -> text(field.getValue()))
        .orElse("");
  }

  private static String letters(String field) {
    return LETTER.retainFrom(Ascii.toLowerCase(field));
  }

  private static String text(JsonNode value) {
    return value.isValueNode() && !value.isNull() ? Json.text(value).strip() : "";
  }

  /** The first few values of an event's data, with their names. */
  public static String values(Fields event) {
    return shown(
        Memory.PROCESS.during(event.event().treeSize(), () -> firstValues(event.value("data"))));
  }

  private static String firstValues(JsonNode data) {
    return data.isObject()
        ? data.propertyStream()
            .filter(field -> field.getValue().isValueNode())
            .limit(3)
            .map(field -> field.getKey() + " " + Json.text(field.getValue()))
            .collect(Collectors.joining(", "))
        : data.isMissingNode() ? "" : Json.text(data);
  }

  private static String shown(String text) {
    String line = Words.oneLine(text);
    return line.length() <= MAX_NAME
        ? line
        : line.substring(0, line.offsetByCodePoints(MAX_NAME, -3)) + "...";
  }
}
