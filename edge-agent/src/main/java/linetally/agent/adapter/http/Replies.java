package linetally.agent.adapter.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.adapter.common.EntryId;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.rules.SendResult;
import linetally.agent.source.expression.Expression;
import linetally.agent.support.Memory;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * What a service's answer to a booking says.
 *
 * @param noEffect the statuses after which the service has surely stored nothing
 * @param pathVaries whether the path has a value of the event
 */
record Replies(
    @Nullable JsonPointer entryId,
    @Nullable Expression bookedWhen,
    Set<Integer> noEffect,
    boolean pathVaries) {
  /**
   * Of the statuses that a site lists, these are about the one event. The others stop the route
   * until the cause is mended.
   */
  private static final Set<Integer> OF_ONE_EVENT = Set.of(400, 409, 410, 412, 413, 414, 422);

  /** These may be about one event or about all. */
  static final Set<Integer> UNCLEAR = Set.of(403, 404);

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

  static Replies read(Section section, RequestTemplate request) {
    return new Replies(
        section.find("entry-id").map(Setting::pointer).orElse(null),
        section.find("booked-when").map(given -> given.as(Expression::new)).orElse(null),
        section.list("no-effect").stream()
            .map(status -> status.number(300, 599))
            .collect(Collectors.toSet()),
        !request.path().names().isEmpty());
  }

  SendResult of(HttpLink.Answer answer) throws IOException {
    int status = answer.status();
    byte[] body = answer.start();
    if (status / 100 == 2) {
      // With 202, the service has not decided yet.
      return status == 202 || (entryId == null && bookedWhen == null)
          ? SendResult.accepted("status " + status)
          : Memory.PROCESS.during(Json.treeSize(body.length), () -> judge(status, body));
    }
    String words = words(status, body);
    if (!noEffect.contains(status)) {
      return SendResult.unknown(words);
    }
    return OF_ONE_EVENT.contains(status) || (status == 404 && pathVaries)
        ? SendResult.eventRejected(words)
        : SendResult.routeRejected(words);
  }

  private SendResult judge(int status, byte[] body) {
    // Its keys and ids are ASCII, whatever the encoding of its other texts.
    String text = CharMatcher.is('\uFEFF').trimLeadingFrom(new String(body, UTF_8));
    JsonNode json = at(JsonPointer.empty(), text);
    if (bookedWhen != null) {
      try {
        if (json.isMissingNode() || !bookedWhen.evaluate(json, Map.of()).isTrue()) {
          return isRefusal(bookedWhen, json)
              ? SendResult.eventRejected("booked-when is false. " + words(status, body))
              : SendResult.unknown(
                  "booked-when does not find its fields, or finds values of another type. "
                      + words(status, body));
        }
      } catch (BadEvent e) {
        return SendResult.unknown(
            "booked-when fails: " + e.getMessage() + ". " + words(status, body));
      }
    } else if (speaksOfFailure(json)) {
      return SendResult.unknown(
          "The answer speaks of a failure, and no booked-when says what that means. "
              + words(status, body));
    }
    JsonNode id = entryId == null ? MissingNode.getInstance() : at(entryId, text);
    String named = id.isTextual() || id.isIntegralNumber() ? EntryId.of(id.asText()) : null;
    return named == null && entryId != null
        ? SendResult.accepted("The answer names no entry. " + words(status, body))
        : new SendResult(SendResult.Kind.ACCEPTED, "status " + status, named);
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
        LoggerFactory.getLogger(Replies.class).trace("That spelling is not the expression's", e);
      }
    }
    return true;
  }

  private static boolean speaksOfFailure(JsonNode answer) {
    return Stream.concat(fields(answer, "status"), answer.findValues("status").stream())
            .anyMatch(
                status ->
                    status.asText().matches("(?i)error|failed|failure|rejected|nok|[45]\\d\\d"))
        || fields(answer, "result")
            .anyMatch(result -> result.asText().matches("(?i)error|rejected"))
        || fields(answer, "error_?code").anyMatch(code -> code.asLong() != 0)
        || fields(answer, "errors?")
            .anyMatch(
                error ->
                    !error.isEmpty()
                        || error.booleanValue()
                        || (error.isTextual() && !error.asText().isBlank()))
        || Stream.concat(
                fields(answer, "ok"),
                Stream.of("success", "Success", "isSuccess", "IsSuccess", "succeeded")
                    .flatMap(name -> answer.findValues(name).stream()))
            .anyMatch(flag -> flag.asText().matches("(?i)false|0"));
  }

  private static Stream<JsonNode> fields(JsonNode answer, String names) {
    return answer
        .propertyStream()
        .filter(field -> field.getKey().matches("(?i)" + names))
        .map(Map.Entry::getValue);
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

  /** It reads only as far as that value, so the rest of a long answer may be cut off. */
  private static JsonNode at(JsonPointer pointer, String text) {
    try {
      ObjectReader reader =
          Json.MAPPER.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
      return (pointer.matches() ? reader : reader.at(pointer)).readTree(text);
    } catch (IOException e) {
      LoggerFactory.getLogger(Replies.class).debug("An answer is not whole JSON", e);
      return MissingNode.getInstance();
    }
  }

  private static String words(int status, byte[] body) {
    String text =
        CharMatcher.whitespace()
            .or(CharMatcher.javaIsoControl())
            .trimAndCollapseFrom(new String(body, UTF_8), ' ');
    return "The service answered with status "
        + status
        + (text.isEmpty() ? "." : ": " + Ascii.truncate(text, 300, "..."));
  }
}
