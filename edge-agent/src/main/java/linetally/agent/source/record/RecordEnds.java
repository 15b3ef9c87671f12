package linetally.agent.source.record;

import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import linetally.agent.source.expression.CountedText;
import linetally.agent.support.settings.Section;
import org.jspecify.annotations.Nullable;

/**
 * How a file that has many records of many lines shows where each starts and ends.
 *
 * @param element the XML element that is one record, without its prefix, or nothing
 */
public record RecordEnds(@Nullable Pattern first, @Nullable Pattern last, String element) {
  public static final List<String> KEYS = List.of("starts-with", "ends-with", "element");

  static RecordEnds read(Section section, @Nullable Format format) {
    for (String key : List.of("starts-with", "ends-with")) {
      if (section.has(key) && format != Format.LINES && format != Format.KEY_VALUE) {
        throw section.get(key).wrong("goes only with format: lines or key-value");
      }
    }
    if (section.has("element") && format != null && format != Format.XML) {
      throw section.get("element").wrong("goes only with format: xml");
    }
    return new RecordEnds(
        section.find("starts-with").map(given -> given.as(RecordEnds::pattern)).orElse(null),
        section.find("ends-with").map(given -> given.as(RecordEnds::pattern)).orElse(null),
        section.find("element").map(given -> given.as(RecordEnds::name)).orElse(""));
  }

  private static Pattern pattern(String text) {
    try {
      return Pattern.compile(text);
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(
          "write a regular expression, such as ^END (" + e.getDescription() + ")", e);
    }
  }

  private static String name(String text) {
    if (!text.matches("[^\\s<>/]*[^\\s<>/:]")) {
      throw new IllegalArgumentException("write the name of an element, such as Report");
    }
    return XmlRecord.withoutPrefix(text);
  }

  public boolean areGiven() {
    return first != null || last != null || !element.isEmpty();
  }

  public boolean starts(String line) {
    return matches(first, line);
  }

  public boolean ends(String line) {
    return matches(last, line);
  }

  /** Whether it would be a first or a last line in another letter case. */
  public boolean nearlyMatches(String line) {
    return Stream.of(first, last)
        .filter(Objects::nonNull)
        .anyMatch(
            pattern -> matches(Pattern.compile(pattern.pattern(), Pattern.CASE_INSENSITIVE), line));
  }

  /**
   * A spreadsheet puts quotes around a line's first cell, so the line is tried without them too.
   */
  private static boolean matches(@Nullable Pattern pattern, String line) {
    return pattern != null
        && (pattern.matcher(new CountedText(line)).find()
            || pattern
                .matcher(new CountedText(JsonRecords.withoutPadding(line).replace("\"", "")))
                .find());
  }
}
