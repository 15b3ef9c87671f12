package linetally.agent.source.record;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import com.google.common.escape.Escaper;
import com.google.common.escape.Escapers;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.event.Placeholders;
import linetally.agent.support.settings.Setting;
import org.jspecify.annotations.Nullable;

/** Finds a record's fields by the names in the settings, and gives them as parts of an id. */
final class RecordFields {
  /** A long number, or a time with milliseconds, as a spreadsheet shows it. */
  private static final Pattern ROUNDED =
      Pattern.compile("\\d([.,]\\d+)?[Ee]\\+\\d{2,3}|\\d\\d:\\d\\d[.,]\\d");

  private static final Pattern WHOLE = Pattern.compile("^0*(\\d{1,300}?)([.,]0)?$");

  /** An id may hold no control character, and these separate the parts of a scanned code. */
  private static final Escaper SEPARATORS =
      Escapers.builder()
          .addEscape('\u0004', "<EOT>")
          .addEscape('\u001C', "<FS>")
          .addEscape('\u001D', "<GS>")
          .addEscape('\u001E', "<RS>")
          .addEscape('\u001F', "<US>")
          .build();

  /** Where a field stands, or would. */
  record Slot(ObjectNode parent, String key) {
    JsonNode value() {
      return parent.path(key);
    }
  }

  private final ObjectNode record;
  private final @Nullable ObjectNode behind;
  private final Map<String, String> extra;

  /**
   * Takes a record.
   *
   * @param behind has the fields that the record lacks
   * @param extra the same, after that
   */
  RecordFields(ObjectNode record, @Nullable ObjectNode behind, Map<String, String> extra) {
    this.record = record;
    this.behind = behind;
    this.extra = extra;
  }

  /** Reads a setting that names fields in braces. */
  static Placeholders template(Setting setting) {
    Placeholders template = Placeholders.of(setting.text());
    if (template.names().isEmpty()) {
      throw setting.wrong(
          "must name fields of the record in braces, such as \"{" + setting.text() + "}\"");
    }
    return template;
  }

  static Placeholders idTemplate(Setting setting) {
    if (setting.text().contains("}{")) {
      throw setting.wrong(
          "needs a separator between its fields, or 1 and 23 would be the same as 12 and 3");
    }
    return template(setting);
  }

  /** Finds a field by its name, by its dotted path, or as a heading would be matched. */
  static Slot slot(ObjectNode record, String field) {
    int dot = field.lastIndexOf('.');
    if (record.has(field)) {
      return new Slot(record, field);
    }
    if (dot > 0 && Fields.at(record, field.substring(0, dot)) instanceof ObjectNode parent) {
      return new Slot(parent, field.substring(dot + 1));
    }
    String column = RecordMapping.columnName(field);
    Stream<String> keys = record.propertyStream().map(Map.Entry::getKey);
    Stream<String> alike = keys.filter(key -> RecordMapping.columnName(key).equals(column));
    return new Slot(record, record.has(column) ? column : alike.findFirst().orElse(field));
  }

  /** The same for a path that may lead through lists, such as repeated elements. */
  static List<Slot> slots(ObjectNode record, String field) {
    Slot whole = slot(record, field);
    int dot = field.indexOf('.');
    if (!whole.value().isMissingNode() || dot < 0) {
      return List.of(whole);
    }
    JsonNode first = record.path(field.substring(0, dot));
    return (first.isArray() ? first.valueStream() : Stream.of(first))
        .filter(JsonNode::isObject)
        .flatMap(inner -> slots((ObjectNode) inner, field.substring(dot + 1)).stream())
        .toList();
  }

  private JsonNode value(String field) {
    JsonNode own = slot(record, field).value();
    return own.isMissingNode() && behind != null ? slot(behind, field).value() : own;
  }

  String text(String field) throws BadEvent {
    JsonNode value = value(field);
    String text =
        value.isMissingNode()
            ? extra.getOrDefault(field, "")
            : value.isNumber() && Math.abs((long) value.decimalValue().scale()) < 200
                ? value.decimalValue().stripTrailingZeros().toPlainString()
                : value.isValueNode() && !value.isNull()
                    ? CharMatcher.whitespace().trimFrom(value.asText())
                    : "";
    if (text.isEmpty()) {
      throw BadEvent.malformed("It has no value for " + field + ".");
    }
    return text;
  }

  String idPart(String field) throws BadEvent {
    JsonNode value = value(field);
    String text = text(field);
    boolean exponent =
        value.isBigDecimal() && value.decimalValue().scale() < 0 && text.length() > 11;
    if (exponent || ROUNDED.matcher(text).matches()) {
      throw BadEvent.malformed(
          "Its %s is %s, which a spreadsheet has rounded. Use the station's own file."
              .formatted(field, exponent ? Json.quoted(value) : text));
    }
    return SEPARATORS.escape(plain(text));
  }

  /** A spreadsheet saves 000123 as 123, and a script as 123.0. Neither may make a new part. */
  static String plain(String text) {
    return WHOLE.matcher(text).replaceFirst("$1");
  }
}
