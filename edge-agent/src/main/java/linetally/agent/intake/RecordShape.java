package linetally.agent.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import linetally.agent.event.BadEvent;
import linetally.agent.event.EventForm;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import org.jspecify.annotations.Nullable;

/**
 * How a source's records become events: which fields make the id and the time, and which are
 * numbers.
 */
public final class RecordShape {
  public static final List<String> KEYS =
      List.of("id", "time", "date-pattern", "time-zone", "numbers", "decimal-mark");

  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}]+)}");
  private static final Pattern ROUNDED = Pattern.compile("\\d([.,]\\d+)?E\\+\\d\\d");
  private static final Pattern WHOLE = Pattern.compile("^0*(\\d{1,300}?)([.,]0)?$");
  private static final String EXPONENT = "([eE][-+]?\\d{1,3})?";
  private static final Pattern WITH_POINT =
      Pattern.compile(
          "[-+]?(\\d{1,100}|[1-9]\\d{0,2}([, ']\\d{3}){1,30})?(\\.\\d{0,100})?" + EXPONENT);
  private static final Pattern WITH_COMMA =
      Pattern.compile(
          "[-+]?(\\d{1,100}|[1-9]\\d{0,2}([. ']\\d{3}){1,30})?(,\\d{0,100})?" + EXPONENT);
  private static final Pattern EITHER = Pattern.compile("[-+]?[1-9]\\d{0,2},\\d{3}");

  private final String id;
  private final @Nullable String time;
  private final List<String> timeFields;
  private final List<String> numbers;
  private final String decimalMark;
  private final Times times;
  private final String settings;

  public RecordShape(Section section, ZoneId plantZone) {
    id = template(section.get("id"));
    if (id.contains("}{")) {
      throw section
          .get("id")
          .wrong("needs a separator between its fields, or 1 and 23 would be the same as 12 and 3");
    }
    time = section.find("time").map(RecordShape::template).orElse(null);
    timeFields = fields(Strings.nullToEmpty(time));
    numbers =
        section
            .find("numbers")
            .map(list -> list.list().stream().map(Setting::text).toList())
            .orElse(List.of());
    decimalMark = section.find("decimal-mark").map(mark -> mark.oneOf(".", ",")).orElse("");
    times = new Times(section, plantZone);
    settings =
        String.join(
            "\n",
            id,
            String.valueOf(time),
            numbers.toString(),
            decimalMark,
            section.find("date-pattern").map(Setting::text).orElse(""));
  }

  private static String template(Setting setting) {
    if (fields(setting.text()).isEmpty()) {
      throw setting.wrong(
          "must name fields of the record in braces, such as \"{" + setting.text() + "}\"");
    }
    return setting.text();
  }

  private static List<String> fields(String template) {
    return PLACEHOLDER.matcher(template).results().map(match -> match.group(1)).toList();
  }

  /** A column's name in {@code data}: {@code Torque (Nm)} is {@code torque_nm}. */
  public static String columnName(String heading) {
    return CharMatcher.is('_')
        .trimFrom(
            Normalizer.normalize(heading, Normalizer.Form.NFKC)
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^\\p{L}\\p{N}]+", "_"));
  }

  /** The columns that make the id. A header is the row that has them. */
  public List<String> idColumns() {
    return fields(id).stream().map(RecordShape::columnName).toList();
  }

  /** Every column that the settings name. */
  public List<String> columns() {
    return Stream.of(fields(id), timeFields, numbers)
        .flatMap(List::stream)
        .map(RecordShape::columnName)
        .toList();
  }

  /**
   * The settings that decide whether a record can be read. When they change, files are read again.
   */
  public String settings() {
    return settings;
  }

  /**
   * Makes an item of a JSON text.
   *
   * @param extra fields that the id may use, and that are not part of the data
   */
  public Item read(String json, String place, Map<String, String> extra) {
    try {
      byte[] bytes = json.getBytes(UTF_8);
      if (EventForm.parse(bytes, 0, bytes.length) instanceof ObjectNode record) {
        return read(record, extra);
      }
      throw BadEvent.malformed("It is not a JSON object.");
    } catch (BadEvent e) {
      return Item.unreadable(extra + json, json, place + ": " + e.getMessage());
    }
  }

  /**
   * Makes an item of a record, which it changes. The time's fields leave the data, so their
   * spelling is of no account.
   */
  public Item read(ObjectNode record, Map<String, String> extra) throws BadEvent {
    for (String field : numbers) {
      Slot slot = slot(record, field);
      if (slot.value().isTextual()) {
        slot.parent().set(slot.key(), number(field, slot.value().textValue()));
      }
    }
    Instant instant =
        time == null ? null : times.read(fill(time, field -> text(record, field, extra)));
    String made =
        fill(
            id,
            field ->
                instant != null && timeFields.contains(field)
                    ? instant.toString()
                    : idPart(field, text(record, field, extra)));
    timeFields.stream()
        .map(field -> slot(record, field))
        .forEach(slot -> slot.parent().remove(slot.key()));
    return Item.of(made, instant, record);
  }

  private record Slot(ObjectNode parent, String key) {
    JsonNode value() {
      return parent.path(key);
    }
  }

  /** Finds a field by its name, by its dotted path, or as a heading would be matched. */
  private static Slot slot(ObjectNode record, String field) {
    int dot = field.lastIndexOf('.');
    if (record.has(field)) {
      return new Slot(record, field);
    }
    if (dot > 0 && Fields.at(record, field.substring(0, dot)) instanceof ObjectNode parent) {
      return new Slot(parent, field.substring(dot + 1));
    }
    String column = columnName(field);
    return new Slot(
        record,
        record.has(column)
            ? column
            : record
                .propertyStream()
                .map(Map.Entry::getKey)
                .filter(key -> columnName(key).equals(column))
                .findFirst()
                .orElse(field));
  }

  private static String text(ObjectNode record, String field, Map<String, String> extra)
      throws BadEvent {
    JsonNode value = slot(record, field).value();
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

  private static String idPart(String field, String text) throws BadEvent {
    if (ROUNDED.matcher(text).matches()) {
      throw BadEvent.malformed(
          "Its %s is %s, which a spreadsheet has rounded. Use the station's own file."
              .formatted(field, text));
    }
    // A spreadsheet saves 000123 as 123, and a script as 123.0. Neither may make a new part of it.
    return WHOLE.matcher(text).replaceFirst("$1");
  }

  private interface Values {
    String of(String field) throws BadEvent;
  }

  private static String fill(String template, Values values) throws BadEvent {
    StringBuilder out = new StringBuilder();
    Matcher matcher = PLACEHOLDER.matcher(template);
    while (matcher.find()) {
      matcher.appendReplacement(out, Matcher.quoteReplacement(values.of(matcher.group(1))));
    }
    return matcher.appendTail(out).toString();
  }

  private JsonNode number(String field, String given) throws BadEvent {
    String text =
        CharMatcher.whitespace()
            .trimAndCollapseFrom(Normalizer.normalize(given, Normalizer.Form.NFKC), ' ')
            .replace('\u2212', '-');
    if (text.isEmpty()) {
      return NullNode.getInstance();
    }
    String shown = Json.quoted(TextNode.valueOf(given));
    if (decimalMark.isEmpty() && EITHER.matcher(text).matches()) {
      throw BadEvent.malformed(
          "Its %s is %s, which is ambiguous. Set the source's decimal-mark."
              .formatted(field, shown));
    }
    if (text.matches("[-+]?[.,]?\\d.*")) {
      if (!decimalMark.equals(",") && WITH_POINT.matcher(text).matches()) {
        return DecimalNode.valueOf(new BigDecimal(text.replaceAll("[, ']", "")));
      }
      if (!decimalMark.equals(".") && WITH_COMMA.matcher(text).matches()) {
        return DecimalNode.valueOf(new BigDecimal(text.replaceAll("[. ']", "").replace(',', '.')));
      }
    }
    throw BadEvent.malformed(
        "Its %s is %s, which is not a number. Check the source's numbers and decimal-mark."
            .formatted(field, shown));
  }
}
