package linetally.agent.intake.record;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.CharMatcher;
import com.google.common.escape.Escaper;
import com.google.common.escape.Escapers;
import java.text.Normalizer;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Content;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.event.Placeholders;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import org.jspecify.annotations.Nullable;

/**
 * How a source's records become events: which fields make the id and the time, and which are
 * numbers.
 */
public final class RecordMapping {
  public static final List<String> KEYS =
      List.of("id", "time", "date-pattern", "time-zone", "numbers", "decimal-mark", "sequence");
  private static final Pattern ROUNDED = Pattern.compile("\\d([.,]\\d+)?[Ee]\\+\\d{2,3}");
  private static final Pattern WHOLE = Pattern.compile("^0*(\\d{1,300}?)([.,]0)?$");
  private static final Pattern NO_LETTER = Pattern.compile("[^\\p{L}\\p{N}]+");
  private static final Pattern LAST_NUMBER = Pattern.compile("(?s)(.*?)(\\d{1,18})");

  /** An id may hold no control character, and these separate the parts of a scanned code. */
  private static final Escaper SEPARATORS =
      Escapers.builder()
          .addEscape('\u0004', "<EOT>")
          .addEscape('\u001C', "<FS>")
          .addEscape('\u001D', "<GS>")
          .addEscape('\u001E', "<RS>")
          .addEscape('\u001F', "<US>")
          .build();

  private final Placeholders id;
  private final @Nullable Placeholders time;
  private final @Nullable Placeholders sequence;
  private final List<String> timeFields;
  private final List<String> numberFields;
  private final Numbers numbers;
  private final Times times;
  private final String settings;

  public RecordMapping(Section section, ZoneId plantZone) {
    id = template(section.get("id"));
    if (id.text().contains("}{")) {
      throw section
          .get("id")
          .wrong("needs a separator between its fields, or 1 and 23 would be the same as 12 and 3");
    }
    time = section.find("time").map(RecordMapping::template).orElse(null);
    sequence = section.find("sequence").map(RecordMapping::template).orElse(null);
    timeFields = fields(time);
    numberFields = section.find("numbers").map(Setting::texts).orElse(List.of());
    String decimalMark = section.find("decimal-mark").map(mark -> mark.oneOf(".", ",")).orElse("");
    numbers = new Numbers(decimalMark);
    times = new Times(section, plantZone);
    String pattern = section.find("date-pattern").map(Setting::text).orElse("");
    if (!pattern.isEmpty()
        && !Times.hasClock(pattern)
        && timeFields.size() > 1
        && timeFields.size() != pattern.split("[^a-zA-Z]+", -1).length) {
      throw section
          .get("date-pattern")
          .wrong(
              "has no time of day. It must fit all of " + time + ", such as dd/MM/yyyy HH:mm:ss");
    }
    settings =
        String.join(
            "\n",
            id.text(),
            String.valueOf(time),
            numberFields.toString(),
            decimalMark,
            pattern,
            String.valueOf(sequence));
  }

  private static Placeholders template(Setting setting) {
    Placeholders template = Placeholders.of(setting.text());
    if (template.names().isEmpty()) {
      throw setting.wrong(
          "must name fields of the record in braces, such as \"{" + setting.text() + "}\"");
    }
    return template;
  }

  private static List<String> fields(@Nullable Placeholders template) {
    return template == null ? List.of() : template.names();
  }

  /** A column's name in {@code data}: {@code Torque (Nm)} is {@code torque_nm}. */
  public static String columnName(String heading) {
    String plain = Normalizer.normalize(heading, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
    return CharMatcher.is('_').trimFrom(NO_LETTER.matcher(plain).replaceAll("_"));
  }

  /** The columns that make the id. A header is the row that has them. */
  public List<String> idColumns() {
    return id.names().stream().map(RecordMapping::columnName).toList();
  }

  /** Every column that the settings name. */
  public List<String> columns() {
    return Stream.of(id.names(), timeFields, numberFields, fields(sequence))
        .flatMap(List::stream)
        .map(RecordMapping::columnName)
        .toList();
  }

  /** The settings that decide whether a record can be read. */
  public String settings() {
    return settings;
  }

  /** The settings that decide which id a record gets. */
  public String idSettings() {
    String zone = times.zone().normalized().getId();
    return id.names().stream().anyMatch(timeFields::contains)
        ? String.join("\n", id.text(), String.valueOf(time), zone, times.pattern())
        : id.text();
  }

  public boolean hasSequence() {
    return sequence != null;
  }

  /** Adds what a record's numbers show of the decimal mark. */
  public DecimalMarks learn(DecimalMarks known, ObjectNode record) {
    DecimalMarks marks = known;
    for (String field : numberFields) {
      JsonNode value = slot(record, field).value();
      marks = value.isTextual() ? Numbers.learn(marks, value.textValue()) : marks;
    }
    return marks;
  }

  /** Makes a source record. The time's fields leave the data, so their spelling has no effect. */
  public SourceRecord read(ObjectNode given, ReadHints hints) throws BadEvent {
    ObjectNode record = given.deepCopy();
    Map<String, String> extra = hints.extra();
    for (String field : numberFields) {
      Slot slot = slot(record, field);
      if (slot.value().isTextual()) {
        slot.parent().set(slot.key(), numbers.read(field, slot.value().textValue(), hints.marks()));
      }
    }
    String written = time == null ? "" : time.fill(field -> text(record, field, extra));
    Times.Time read = time == null ? null : times.read(written);
    Spelling.Builder spelling = new Spelling.Builder();
    String made =
        id.fill(
            field -> {
              if (read != null && timeFields.contains(field)) {
                spelling.time(read.local(), written);
                // Always the first of an hour that comes twice, so that no other row decides the
                // id.
                return read.first().toString();
              }
              String part = idPart(field, slot(record, field).value(), text(record, field, extra));
              spelling.field(
                  part,
                  read == null ? "" : read.local().truncatedTo(ChronoUnit.MINUTES).toString());
              return part;
            });
    SourceRecord.RunningNumber number =
        sequence == null
            ? null
            : runningNumber(sequence.fill(field -> plain(text(record, field, extra))), extra);
    Instant instant = read == null ? null : read.instant(hints.previousTime(), hints.writtenAt());
    String values =
        HexFormat.of().formatHex(Content.hash(given))
            + String.join("", extra.values())
            + (read == null || read.first().equals(instant) ? "" : "\n2");
    timeFields.stream()
        .map(field -> slot(record, field))
        .forEach(slot -> slot.parent().remove(slot.key()));
    Spelling changeable = hints.inFile() && spelling.isChangeable() ? spelling.build() : null;
    Fingerprint fingerprint =
        new Fingerprint(values, changeable, hints.inFile() ? Spelling.of(given) : null);
    return new SourceRecord(made, instant, record, null, "", fingerprint, number);
  }

  /** What stands before the number names its series. With nothing there, each topic has its own. */
  private static SourceRecord.RunningNumber runningNumber(String text, Map<String, String> extra)
      throws BadEvent {
    SourceRecord.RunningNumber number =
        lastNumber(text)
            .orElseThrow(
                () ->
                    BadEvent.malformed(
                        "Its sequence is %s, which does not end in a whole number. Check the source's sequence."
                            .formatted(Json.quoted(TextNode.valueOf(text)))));
    return number.series().isEmpty()
        ? new SourceRecord.RunningNumber(String.join("", extra.values()), number.value())
        : number;
  }

  /** Splits a text that ends in a number. */
  public static Optional<SourceRecord.RunningNumber> lastNumber(String text) {
    Matcher parts = LAST_NUMBER.matcher(text);
    return parts.matches()
        ? Optional.of(
            new SourceRecord.RunningNumber(parts.group(1), Long.parseLong(parts.group(2))))
        : Optional.empty();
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
    Stream<String> keys = record.propertyStream().map(Map.Entry::getKey);
    Stream<String> alike = keys.filter(key -> columnName(key).equals(column));
    return new Slot(record, record.has(column) ? column : alike.findFirst().orElse(field));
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

  private static String idPart(String field, JsonNode value, String text) throws BadEvent {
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
  private static String plain(String text) {
    return WHOLE.matcher(text).replaceFirst("$1");
  }
}
