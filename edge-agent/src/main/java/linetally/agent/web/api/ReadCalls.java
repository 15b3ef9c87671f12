package linetally.agent.web.api;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import linetally.agent.event.ActionId;
import linetally.agent.event.EventForm;
import linetally.agent.event.Json;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryPage;
import linetally.agent.ledger.EventSearch;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.PurgedEvent;
import linetally.agent.review.EventJson;
import linetally.agent.web.server.Problem;

/** The calls that read events and cases. */
record ReadCalls(Ledger ledger, EventJson view) {
  void event(ApiRequest request) {
    ActionId actionId = request.actionId();
    List<Delivery> open = ledger.deliveries(actionId);
    // Read later, so that one which is purged meanwhile is not missing.
    List<PurgedEvent> purged =
        ledger.purged().deliveries(actionId).stream()
            .filter(one -> open.stream().noneMatch(kept -> kept.route().equals(one.route())))
            .toList();
    if (open.isEmpty() && purged.isEmpty()) {
      throw new Problem(404, "This agent has no event with action id " + actionId + ".");
    }
    ObjectNode json = open.isEmpty() ? EventJson.of(purged.get(0)) : view.whole(open.get(0));
    ArrayNode deliveries = json.putArray("deliveries");
    open.forEach(one -> deliveries.add(view.delivery(one)));
    purged.forEach(one -> deliveries.add(EventJson.of(one)));
    ArrayNode corrections = json.putArray("corrected_by");
    ledger.correctionsOf(actionId).forEach(correction -> corrections.add(correction.text()));
    request.answer(200, json);
  }

  void cases(ApiRequest request) {
    int limit = (int) request.number("limit", 100, 1, 1_000);
    OptionalLong cursor = OptionalLong.of(request.number("after", 0, 0, Long.MAX_VALUE));
    ObjectNode json = Json.object();
    ArrayNode cases = json.putArray("cases");
    boolean whole = "true".equals(request.http().queryParam("whole"));
    String incident = request.http().queryParam("incident");
    // Whole cases can be large, so they come one page of the ledger at a time.
    while (cursor.isPresent() && cases.size() < limit && !(whole && !cases.isEmpty())) {
      int most = Math.min(whole ? 200 : limit, limit - cases.size());
      DeliveryPage page = ledger.cases().page(cursor.getAsLong(), most);
      for (Delivery one : page.deliveries()) {
        if (incident == null || incident.equals(one.history().incident())) {
          cases.add(whole ? view.whole(one) : view.summary(one));
        }
      }
      cursor = page.next();
    }
    request.answer(200, withNext(json, cursor));
  }

  void find(ApiRequest request) {
    String text = request.text("find");
    if (text.isEmpty() || text.length() > EventForm.MAX_NAME) {
      throw new Problem(
          400,
          "Give the parameter find: a producer's id or a value in data, of at most 256"
              + " characters.");
    }
    long after = request.number("after", 0, 0, Long.MAX_VALUE);
    int limit = (int) request.number("limit", 100, 1, 1_000);
    EventSearch.Found found = ledger.search().find(text, after, limit);
    Map<ActionId, ObjectNode> summaries = ledger.find(found.events(), view::summary);
    ObjectNode json = Json.object().put("searched", found.searched());
    json.putArray("events")
        .addAll(found.events().stream().map(summaries::get).filter(Objects::nonNull).toList());
    request.answer(200, withNext(json, found.next()));
  }

  private static ObjectNode withNext(ObjectNode json, OptionalLong cursor) {
    return json.put("next", cursor.isPresent() ? Long.toString(cursor.getAsLong()) : null);
  }
}
