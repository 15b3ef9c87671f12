package linetally.agent.source.record;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import linetally.agent.event.Json;
import linetally.agent.support.Words;
import linetally.agent.support.files.CsvDialect;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;
import org.jspecify.annotations.Nullable;

/**
 * How a source's files or messages fall into records.
 *
 * @param format absent if the source's default holds
 * @param columns the plain names for CSV that has no header, if any
 * @param group the fields whose values join rows, if any
 * @param dialects those that its lines may have
 */
public record Layout(
    @Nullable Format format,
    List<String> columns,
    List<String> group,
    List<CsvDialect> dialects,
    RecordEnds ends) {
  static Layout read(Section section) {
    String[] words = Arrays.stream(Format.values()).map(Words::of).toArray(String[]::new);
    Format format =
        section
            .find("format")
            .flatMap(given -> Words.parse(Format.class, given.oneOf(words)))
            .orElse(null);
    List<String> columns =
        section.list("columns").stream()
            .map(name -> RecordMapping.columnName(name.text()))
            .toList();
    if (section.has("columns") && format != null && format != Format.CSV) {
      throw section.get("columns").wrong("goes only with format: csv");
    }
    if (section.has("columns")
        && (columns.isEmpty()
            || columns.contains("")
            || Set.copyOf(columns).size() < columns.size())) {
      throw section
          .get("columns")
          .wrong("must give each column a name of its own, such as [serial, time, result]");
    }
    if (section.has("group") && format != null && format.isOneRecord()) {
      throw section
          .get("group")
          .wrong(
              "joins rows, and with format: " + Words.of(format) + " a whole file is one record");
    }
    return new Layout(
        columns.isEmpty() ? format : Format.CSV,
        columns,
        section.find("group").map(given -> RecordFields.template(given).names()).orElse(List.of()),
        dialects(section, format),
        RecordEnds.read(section, format));
  }

  private static List<CsvDialect> dialects(Section section, @Nullable Format format) {
    for (String key : List.of("separator", "quote")) {
      if (section.has(key) && format != null && format != Format.CSV && format != Format.LINES) {
        throw section.get(key).wrong("goes only with format: csv or lines");
      }
    }
    Optional<Character> separator = section.find("separator").map(Layout::character);
    Optional<Setting> given = section.find("quote");
    Optional<Character> quote =
        given.isEmpty()
            ? Optional.of('"')
            : given.filter(word -> !word.text().equals("none")).map(Layout::character);
    if (separator.isPresent() && separator.equals(quote)) {
      throw section.get("separator").wrong("must not be the same character as quote");
    }
    return CsvDialect.KNOWN.stream()
        .map(known -> new CsvDialect(separator.orElse(known.separator()), quote.orElse(null)))
        .filter(dialect -> !quote.equals(Optional.of(dialect.separator())))
        .distinct()
        .toList();
  }

  private static char character(Setting given) {
    String text = given.text().replaceFirst("^(tab|\\\\t)$", "\t");
    if (text.length() != 1 || CharMatcher.anyOf("\r\n\0").matches(text.charAt(0))) {
      throw given.wrong("must be one character between quotes, such as \";\", or the word tab");
    }
    return text.charAt(0);
  }

  public Format formatOf(String file) {
    return requireNonNullElse(format, ends.element().isEmpty() ? Format.ofFile(file) : Format.XML);
  }

  /** The dialect of a file that has shown its separator. */
  public CsvDialect dialect(char separator) {
    Character quote = dialects.get(0).quote();
    return new CsvDialect(separator, Objects.equals(quote, separator) ? null : quote);
  }

  /** What the rows of one group have in common, with its number at the end if it has one. */
  public String groupKey(ObjectNode row) {
    String key =
        group.stream()
            .map(field -> RecordFields.slot(row, field).value())
            .map(value -> value.isValueNode() ? value.asText() : value.toString())
            .collect(Collectors.joining("\n"));
    return key.length() > 200 ? Fingerprint.shortDigest(key) + key.hashCode() : key;
  }

  /** The record of a group. */
  public static ObjectNode joined(List<ObjectNode> rows) {
    ObjectNode record = Json.object();
    record.putArray("rows").addAll(rows);
    return record;
  }

  /** Empty for the defaults. */
  String settings() {
    return (format == null && group.isEmpty() ? "" : "\n" + format + columns + group)
        + (dialects.equals(CsvDialect.KNOWN) ? "" : dialects)
        + (ends.areGiven() ? ends : "");
  }
}
