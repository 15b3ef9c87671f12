package linetally.agent.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import linetally.agent.event.ActionId;
import linetally.agent.event.EventForm;
import linetally.agent.event.Json;
import linetally.agent.ledger.Finder;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.Slice;
import linetally.agent.review.EventJson;

/** The calls that read events and cases. */
final class ReadCalls {

  private final Ledger ledger;

  private final EventJson view;

  ReadCalls(Ledger ledger, String agent) {
    this.view = new EventJson(agent);
    this.ledger = ledger;
  }

  void event(Exchange exchange) {
    ActionId actionId = exchange.actionId();
    ObjectNode json =
        ledger
            .find(actionId)
            .map(view::whole)
            .or(() -> ledger.purger().find(actionId).map(EventJson::of))
            .orElseThrow(
                () -> new Problem(404, "This agent has no event with action id " + actionId + "."));
    ArrayNode corrections = json.putArray("corrected_by");
    ledger.correctionsOf(actionId).forEach(correction -> corrections.add(correction.text()));
    exchange.answer(200, json);
  }

  void cases(Exchange exchange) {
    int limit = (int) exchange.number("limit", 100, 1, 1_000);
    OptionalLong cursor = OptionalLong.of(exchange.number("after", 0, 0, Long.MAX_VALUE));
    ObjectNode json = Json.object();
    ArrayNode cases = json.putArray("cases");
    boolean whole = "true".equals(exchange.context().queryParam("whole"));
    String incident = exchange.context().queryParam("incident");
    // Whole cases can be large, so they come one page of the ledger at a time.
    while (cursor.isPresent() && cases.size() < limit && !(whole && !cases.isEmpty())) {
      Slice slice =
          ledger
              .cases()
              .page(cursor.getAsLong(), Math.min(whole ? 200 : limit, limit - cases.size()));
      slice.events().stream()
          .filter(recorded -> incident == null || incident.equals(recorded.history().incident()))
          .forEach(
              recorded ->
                  cases.add(
                      whole
                          ? view.whole(recorded)
                              .putRawValue(
                                  "event", new RawValue(new String(recorded.event().json(), UTF_8)))
                          : view.summary(recorded)));
      cursor = slice.next();
    }
    exchange.answer(200, withNext(json, cursor));
  }

  void find(Exchange exchange) {
    String text = requireNonNullElse(exchange.context().queryParam("find"), "");
    if (text.isEmpty() || text.length() > EventForm.MAX_NAME) {
      throw new Problem(
          400,
          "Give the parameter find: a producer's id or a value in data, of at most 256"
              + " characters.");
    }
    Finder.Found found =
        ledger
            .finder()
            .find(
                text,
                exchange.number("after", 0, 0, Long.MAX_VALUE),
                (int) exchange.number("limit", 100, 1, 1_000));
    Map<ActionId, ObjectNode> summaries = ledger.find(found.events(), view::summary);
    ObjectNode json = Json.object().put("searched", found.searched());
    json.putArray("events")
        .addAll(found.events().stream().map(summaries::get).filter(Objects::nonNull).toList());
    exchange.answer(200, withNext(json, found.next()));
  }

  private static ObjectNode withNext(ObjectNode json, OptionalLong cursor) {
    return json.put("next", cursor.isPresent() ? Long.toString(cursor.getAsLong()) : null);
  }
}
