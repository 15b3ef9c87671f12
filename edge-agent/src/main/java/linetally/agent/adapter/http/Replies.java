package linetally.agent.adapter.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Suppliers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import linetally.agent.adapter.common.BookedWhen;
import linetally.agent.adapter.common.EntryId;
import linetally.agent.event.Json;
import linetally.agent.rules.SendResult;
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
    BookedWhen bookedWhen,
    Set<Integer> noEffect,
    boolean pathVaries) {
  /**
   * Of the statuses that a site lists, these are about the one event. The others stop the route
   * until the cause is mended.
   */
  private static final Set<Integer> OF_ONE_EVENT = Set.of(400, 409, 410, 412, 413, 414, 422);

  /** These may be about one event or about all. */
  static final Set<Integer> UNCLEAR = Set.of(403, 404);

  static Replies read(Section section, RequestTemplate request) {
    return new Replies(
        section.find("entry-id").map(Setting::pointer).orElse(null),
        BookedWhen.read(section),
        section.list("no-effect").stream()
            .map(status -> status.number(300, 599))
            .collect(Collectors.toSet()),
        !request.path().names().isEmpty());
  }

  SendResult of(HttpLink.Answer answer, ByteBuffer sent) throws IOException {
    int status = answer.status();
    byte[] body = answer.start();
    if (status / 100 == 2) {
      // With 202, the service has not decided yet.
      return status == 202 || (entryId == null && bookedWhen.expression() == null)
          ? SendResult.accepted("status " + status)
          : Memory.PROCESS.during(Json.treeSize(body.length), () -> judge(status, body, sent));
    }
    String words = words(status, body);
    if (!noEffect.contains(status)) {
      return SendResult.unknown(words);
    }
    return OF_ONE_EVENT.contains(status) || (status == 404 && pathVaries)
        ? SendResult.eventRejected(words)
        : SendResult.routeRejected(words);
  }

  private SendResult judge(int status, byte[] body, ByteBuffer sent) {
    // Its keys and ids are ASCII, whatever the encoding of its other texts.
    String text = CharMatcher.is('\uFEFF').trimLeadingFrom(new String(body, UTF_8));
    Optional<SendResult> objection =
        bookedWhen.objection(
            at(JsonPointer.empty(), text),
            Suppliers.memoize(
                () -> at(JsonPointer.empty(), UTF_8.decode(sent.duplicate().rewind()).toString())),
            () -> words(status, body));
    if (objection.isPresent()) {
      return objection.get();
    }
    JsonNode id = entryId == null ? MissingNode.getInstance() : at(entryId, text);
    String named = id.isTextual() || id.isIntegralNumber() ? EntryId.of(id.asText()) : null;
    return named == null && entryId != null
        ? SendResult.accepted("The answer names no entry. " + words(status, body))
        : new SendResult(SendResult.Kind.ACCEPTED, "status " + status, named);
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
