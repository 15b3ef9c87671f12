package linetally.agent.web.console;

import com.fasterxml.jackson.databind.node.DecimalNode;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Pattern;
import linetally.agent.event.Json;

/** Numbers and times as the console writes them. */
public record Formats(ZoneId zone) {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  private static final Pattern SENT_AT =
      Pattern.compile("(?<= was sent at )\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\dZ");

  /** With narrow spaces, which no country reads as a decimal mark. */
  public static String number(long count) {
    return String.format(Locale.US, "%,d", count).replace(',', '\u202F');
  }

  public static String count(long count, String thing) {
    return number(count) + " " + thing + (count == 1 ? "" : "s");
  }

  public static String quantity(BigDecimal sum) {
    return sum.scale() == 0 && sum.precision() < 18
        ? number(sum.longValueExact())
        : Json.quoted(DecimalNode.valueOf(sum));
  }

  public static String span(long millis) {
    return millis < 1_000
        ? millis + " ms"
        : millis < 120_000
            ? BigDecimal.valueOf(millis / 100, 1).stripTrailingZeros().toPlainString() + " s"
            : millis / 60_000 + " min";
  }

  /** In the plant's zone. */
  public String time(Instant time) {
    return Math.abs(time.getEpochSecond()) > 250_000_000_000L
        ? time.toString()
        : TIME.format(time.atZone(zone));
  }

  public String time(long epochMillis) {
    return time(Instant.ofEpochMilli(epochMillis));
  }

  /** A sentence of the agent's, with its UTC times in the plant's zone like the page's others. */
  public String local(String sentence) {
    return SENT_AT
        .matcher(sentence)
        .replaceAll(
            match -> {
              // A producer's id can look like this too.
              try {
                return time(Instant.parse(match.group()));
              } catch (DateTimeParseException e) {
                return match.group();
              }
            });
  }
}
