package linetally.agent.source.record;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.List;
import java.util.regex.Pattern;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;
import org.jspecify.annotations.Nullable;

/** Reads numbers that are written as text. */
final class Numbers {
  private static final String EXPONENT = "([eE][-+]?0?\\d{1,3})?";
  private static final Pattern START = Pattern.compile("[-+]?[.,]?\\d");
  private static final Pattern WITH_POINT =
      Pattern.compile(
          "[-+]?(\\d{1,100}|[1-9]\\d{0,2}([, ']\\d{3}){1,30})?(\\.\\d{0,100})?" + EXPONENT);
  private static final Pattern WITH_COMMA =
      Pattern.compile(
          "[-+]?(\\d{1,100}|[1-9]\\d{0,2}([. ']\\d{3}){1,30})?(,\\d{0,100})?" + EXPONENT);

  /** What a text is with a decimal point and with a decimal comma, as far as it can be either. */
  private record Readings(@Nullable BigDecimal withPoint, @Nullable BigDecimal withComma) {
    static Readings of(String text) {
      boolean number = START.matcher(text).lookingAt();
      return new Readings(
          number && WITH_POINT.matcher(text).matches()
              ? new BigDecimal(CharMatcher.anyOf(", '").removeFrom(text))
              : null,
          number && WITH_COMMA.matcher(text).matches()
              ? new BigDecimal(CharMatcher.anyOf(". '").removeFrom(text).replace(',', '.'))
              : null);
    }
  }

  static final List<String> KEYS = List.of("numbers", "decimal-mark");

  final List<String> fields;

  /** The source's setting, or nothing. */
  final String decimalMark;

  Numbers(Section section) {
    fields = section.find("numbers").map(Setting::texts).orElse(List.of());
    decimalMark = section.find("decimal-mark").map(mark -> mark.oneOf(".", ",")).orElse("");
  }

  /** Adds what a record's numbers show of the decimal mark. */
  DecimalMarks learn(DecimalMarks known, ObjectNode record) {
    DecimalMarks marks = known;
    for (String field : fields) {
      for (RecordFields.Slot slot : RecordFields.slots(record, field)) {
        for (JsonNode value : slot.value().isArray() ? slot.value() : List.of(slot.value())) {
          marks = value.isTextual() ? learn(marks, value.textValue()) : marks;
        }
      }
    }
    return marks;
  }

  /**
   * A copy of the record in which the fields are numbers.
   *
   * @param inATable whether it is a row of a CSV file, whose separator says something too
   */
  ObjectNode convert(ObjectNode given, DecimalMarks shown, boolean inATable) throws BadEvent {
    boolean hasPoints = inATable && shown.separator() == ',' && !shown.comma();
    DecimalMarks marks = hasPoints ? new DecimalMarks(true, false, ',') : shown;
    ObjectNode record = given.deepCopy();
    for (String field : fields) {
      for (RecordFields.Slot slot : RecordFields.slots(record, field)) {
        if (!slot.value().isMissingNode()) {
          slot.parent().set(slot.key(), converted(field, slot.value(), marks));
        }
      }
    }
    return record;
  }

  private JsonNode converted(String field, JsonNode value, DecimalMarks marks) throws BadEvent {
    for (int i = 0; value instanceof ArrayNode list && i < list.size(); i++) {
      list.set(i, converted(field, list.get(i), marks));
    }
    return value.isTextual() ? read(field, value.textValue(), marks) : value;
  }

  private static String tidy(String given) {
    return CharMatcher.whitespace()
        .trimAndCollapseFrom(Normalizer.normalize(given, Normalizer.Form.NFKC), ' ')
        .replace('\u2212', '-');
  }

  /** Adds what a number shows, if it can be read in only one way. */
  private static DecimalMarks learn(DecimalMarks marks, String given) {
    Readings readings = Readings.of(tidy(given));
    return new DecimalMarks(
        marks.point() || (readings.withPoint() != null && readings.withComma() == null),
        marks.comma() || (readings.withComma() != null && readings.withPoint() == null),
        marks.separator());
  }

  private JsonNode read(String field, String given, DecimalMarks marks) throws BadEvent {
    String text = tidy(given);
    if (text.isEmpty()) {
      return NullNode.getInstance();
    }
    Readings readings = Readings.of(text);
    BigDecimal withPoint = decimalMark.equals(",") ? null : readings.withPoint();
    BigDecimal withComma = decimalMark.equals(".") ? null : readings.withComma();
    if (withPoint == null && withComma == null) {
      throw BadEvent.malformed(
          "Its %s is %s, which is not a number. Check the source's numbers and decimal-mark."
              .formatted(field, Json.quoted(TextNode.valueOf(given))));
    }
    boolean contradicted =
        withPoint == null
            ? marks.point() && text.contains(".")
            : withComma == null && marks.comma() && text.contains(",");
    if (contradicted && readings.withPoint() != null && readings.withComma() != null) {
      throw BadEvent.malformed(
          "Its %s is %s. The source's decimal-mark makes that thousands, but the file shows the other mark. Check that setting, and the station's."
              .formatted(field, Json.quoted(TextNode.valueOf(given))));
    }
    if (withPoint == null || withComma == null || withPoint.compareTo(withComma) == 0) {
      return DecimalNode.valueOf(withPoint == null ? withComma : withPoint);
    }
    // One column may come from another device than the rest, so a thousands mark is never assumed.
    boolean hasPoint = text.contains(".");
    if (hasPoint && !marks.comma() && (marks.point() || marks.separator() == ',')) {
      return DecimalNode.valueOf(withPoint);
    }
    if (!hasPoint && marks.comma() && !marks.point()) {
      return DecimalNode.valueOf(withComma);
    }
    throw BadEvent.malformed(
        "Its %s is %s, which is ambiguous: %s with a decimal point, and %s with a decimal comma. Set the source's decimal-mark."
            .formatted(
                field,
                Json.quoted(TextNode.valueOf(given)),
                withPoint.toPlainString(),
                withComma.toPlainString()));
  }
}
