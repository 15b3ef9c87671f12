package linetally.agent.event;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.google.common.base.Ascii;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
import java.util.Set;
import java.util.regex.Pattern;

/** When a value in the store is the one that was sent. */
public final class ValueComparison {
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?\\d{1,1000}(\\.\\d{1,1000})?([eE][-+]?\\d{1,4})?");

  /** A UUID, in any letter case, or a time of day with any number of zeros at its end. */
  private static final Pattern SPELT_FREELY =
      Pattern.compile(
          "\\p{XDigit}{8}(-\\p{XDigit}{4}){4}\\p{XDigit}{8}|\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?");

  private ValueComparison() {}

  /** Whether the store holds the value that was sent, in whatever way its column spells it. */
  public static boolean agree(JsonNode sent, JsonNode stored) {
    if (absent(sent) || absent(stored)) {
      return absent(sent) && absent(stored);
    }
    String text = Json.text(stored);
    if (stored.isBoolean()) {
      return Ascii.toLowerCase(sent.asText())
          .matches(stored.booleanValue() ? "1|t(rue)?|y(es)?|on" : "0|f(alse)?|no?|off");
    }
    if (sent.isNumber() && stored.isFloat() && sent.doubleValue() == stored.floatValue()) {
      return true;
    }
    if (sent.isNumber()) {
      return NUMBER.matcher(text.strip()).matches()
          && new BigDecimal(text.strip()).compareTo(sent.decimalValue()) == 0;
    }
    if (sent.isBoolean()) {
      return Set.of(sent.asText(), sent.booleanValue() ? "1" : "0")
          .contains(Ascii.toLowerCase(text.strip()));
    }
    if (sent.isContainerNode()) {
      try {
        return Content.same(sent, Json.MAPPER.readTree(text));
      } catch (JsonProcessingException e) {
        return false;
      }
    }
    if (stored.isNumber()) {
      // "1.5" may be stored as 1.50. But "000123" as 123 has lost its zeros.
      return sent.asText().matches("[-+]?(0|[1-9]\\d{0,999}|\\d{1,1000}\\.\\d{1,1000})")
          && new BigDecimal(sent.asText()).compareTo(stored.decimalValue()) == 0;
    }
    // A CHAR column pads with spaces.
    return sent.asText().stripTrailing().equals(text.stripTrailing())
        || sameTime(sent.asText(), text)
        || (SPELT_FREELY.matcher(text).matches() && bare(sent.asText()).equals(bare(text)));
  }

  /** A value in one spelling: the same for any two that agree, and for a few that do not. */
  public static String plain(JsonNode value) {
    String text = Json.text(value.isMissingNode() ? NullNode.getInstance() : value).strip();
    if (NUMBER.matcher(text).matches()) {
      return new BigDecimal(text).stripTrailingZeros().toString();
    }
    try {
      return text.matches("\\d{4}-\\d\\d-\\d\\dT.*")
          ? OffsetDateTime.parse(text).toInstant().toString()
          : text.equalsIgnoreCase("true") ? "1" : text.equalsIgnoreCase("false") ? "0" : text;
    } catch (DateTimeParseException e) {
      return text;
    }
  }

  private static String bare(String text) {
    return Ascii.toLowerCase(text).replaceFirst("\\.0+$|(\\.\\d*[1-9])0+$", "$1");
  }

  public static boolean absent(JsonNode value) {
    return value.isNull() || value.isMissingNode();
  }

  /** A time with no offset agrees with one that shows the same time of day. */
  private static boolean sameTime(String sent, String stored) {
    try {
      OffsetDateTime held = OffsetDateTime.parse(stored);
      TemporalAccessor given =
          DateTimeFormatter.ISO_DATE_TIME.parseBest(
              sent.replaceFirst("^(.{10}) ", "$1T").replaceFirst("^.{10}$", "$0T00:00"),
              OffsetDateTime::from,
              LocalDateTime::from);
      return given instanceof OffsetDateTime exact
          ? exact.isEqual(held)
          : given.equals(held.toLocalDateTime());
    } catch (DateTimeParseException e) {
      return false;
    }
  }
}
