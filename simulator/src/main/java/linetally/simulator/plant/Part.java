package linetally.simulator.plant;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One part of a station.
 *
 * @param station the station's place, from 1
 * @param number from 0
 */
record Part(int station, long number, ZonedDateTime time) {
  private static final Pattern PLACEHOLDER =
      Pattern.compile(
          "\\{(n|serial|time|millis|year|month|day|[^{}|\"\\n]*+(?:\\|[^{}|\"\\n]*+)++)}");

  /**
   * Puts its values into a text. Of alternatives such as <code>{OK|NOK}</code>, each has its turn.
   */
  String fill(String text) {
    return PLACEHOLDER
        .matcher(text)
        .replaceAll(name -> Matcher.quoteReplacement(value(name.group(1))));
  }

  private String value(String name) {
    return switch (name) {
      case "n" -> Long.toString(number + 1);
      case "serial" -> Station.serial(station, number);
      case "time" -> DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time);
      case "millis" -> Long.toString(time.toInstant().toEpochMilli());
      case "year" -> Integer.toString(time.getYear());
      case "month" -> "%02d".formatted(time.getMonthValue());
      case "day" -> "%02d".formatted(time.getDayOfMonth());
      default -> {
        String[] turns = name.split("\\|", -1);
        yield turns[(int) (number % turns.length)];
      }
    };
  }

  JsonNode fill(JsonNode value) {
    if (value.isObject()) {
      ObjectNode filled = Jsons.object();
      value.properties().forEach(member -> filled.set(member.getKey(), fill(member.getValue())));
      return filled;
    }
    return value.isArray()
        ? Jsons.MAPPER.createArrayNode().addAll(value.valueStream().map(this::fill).toList())
        : value.isTextual() ? TextNode.valueOf(fill(value.textValue())) : value;
  }
}
