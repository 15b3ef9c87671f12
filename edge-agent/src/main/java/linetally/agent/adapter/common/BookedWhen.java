package linetally.agent.adapter.common;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Ascii;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.rules.SendResult;
import linetally.agent.source.expression.Expression;
import linetally.agent.support.settings.Section;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Judges the values of an answer that has reported no error: a JSON body, or a method's outputs.
 */
public record BookedWhen(@Nullable Expression expression) {
  private static final Pattern STATUS =
      Pattern.compile(
          "(?i)(return|result|status|response)?_?(status|state|result|code|outcome)|rc");
  private static final Pattern BAD =
      Pattern.compile(
          "(?i).*(error|fail|reject|refus|denied|invalid|pending).*|nok|ko|ng|false|[45]\\d\\d|-\\d+");
  private static final Pattern ERROR =
      Pattern.compile("(?i)(has)?_?(err|errors?|fault)_?(code|id|message|msg|text)?");
  private static final Pattern NO_ERROR = Pattern.compile("(?i)0*|false|null|none|ok");
  private static final Pattern SUCCESS =
      Pattern.compile("(?i)(is_?)?(ok|success|successful|succeeded|booked|accepted)");

  /** A single value as a text, as a flag and as a number, where it can be one. */
  private static final List<UnaryOperator<JsonNode>> SPELLINGS =
      List.of(
          value -> TextNode.valueOf(value.asText()),
          value -> TextNode.valueOf(Ascii.toUpperCase(value.asText())),
          value -> TextNode.valueOf(Ascii.toLowerCase(value.asText())),
          value ->
              value.asText().matches("(?i)true|false|[01]")
                  ? BooleanNode.valueOf(value.asText().matches("(?i)true|1"))
                  : value,
          value ->
              value.isBoolean() || value.asText().matches("-?\\d{1,9}")
                  ? IntNode.valueOf(value.asInt())
                  : value);

  public static BookedWhen read(Section section) {
    return new BookedWhen(
        section.find("booked-when").map(given -> given.as(Expression::new)).orElse(null));
  }

  /**
   * The outcome, unless the answer lets the event count as booked.
   *
   * @param answer a missing node if it cannot be read
   * @param sent what the request had, which an answer may repeat
   * @param words the answer, for a person
   */
  public Optional<SendResult> objection(
      JsonNode answer, Supplier<JsonNode> sent, Supplier<String> words) {
    if (expression == null) {
      return speaksOfFailure(answer, sent)
          ? Optional.of(
              SendResult.unknown(
                  "The answer speaks of a failure, and no booked-when says what that means. "
                      + words.get()))
          : Optional.empty();
    }
    try {
      if (!answer.isMissingNode() && expression.evaluate(answer, Map.of()).isTrue()) {
        return Optional.empty();
      }
      return Optional.of(
          isRefusal(expression, answer)
              ? SendResult.eventRejected("booked-when is false. " + words.get())
              : SendResult.unknown(
                  "booked-when does not find its fields, or finds values of another type. "
                      + words.get()));
    } catch (BadEvent e) {
      return Optional.of(
          SendResult.unknown("booked-when fails: " + e.getMessage() + ". " + words.get()));
    }
  }

  private static boolean speaksOfFailure(JsonNode answer, Supplier<JsonNode> sent) {
    return answer.valueStream().anyMatch(inner -> speaksOfFailure(inner, sent))
        || answer
            .propertyStream()
            .filter(field -> isFailure(field.getKey(), field.getValue()))
            .anyMatch(field -> !sent.get().findValues(field.getKey()).contains(field.getValue()));
  }

  private static boolean isFailure(String name, JsonNode value) {
    String text = value.asText().strip();
    return ERROR.matcher(name).matches()
        ? !value.isEmpty() || !NO_ERROR.matcher(text).matches()
        : SUCCESS.matcher(name).matches()
            ? text.matches("(?i)false|0")
            : STATUS.matcher(name).matches() && text.length() < 100 && BAD.matcher(text).matches();
  }

  /**
   * Whether a false expression is the service's own no. It is not for a login page, a field that is
   * absent or null, or a yes in another spelling, such as "true" or 1 for true.
   */
  private static boolean isRefusal(Expression bookedWhen, JsonNode answer) throws BadEvent {
    if (answer.isMissingNode()
        || !bookedWhen.evaluate(respelt(answer, value -> value), Map.of()).absent().isEmpty()) {
      return false;
    }
    for (UnaryOperator<JsonNode> spelling : SPELLINGS) {
      try {
        if (bookedWhen.evaluate(respelt(answer, spelling), Map.of()).isTrue()) {
          return false;
        }
      } catch (BadEvent e) {
        LoggerFactory.getLogger(BookedWhen.class).trace("That spelling is not the expression's", e);
      }
    }
    return true;
  }

  /** The same with each single value changed, and with no field that is null. */
  private static JsonNode respelt(JsonNode json, UnaryOperator<JsonNode> spelling) {
    if (json.isArray()) {
      return Json.MAPPER
          .createArrayNode()
          .addAll(json.valueStream().map(item -> respelt(item, spelling)).toList());
    } else if (!json.isObject()) {
      return spelling.apply(json);
    }
    ObjectNode object = Json.object();
    json.propertyStream()
        .filter(field -> !field.getValue().isNull())
        .forEach(field -> object.set(field.getKey(), respelt(field.getValue(), spelling)));
    return object;
  }
}
