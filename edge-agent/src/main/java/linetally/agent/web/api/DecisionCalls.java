package linetally.agent.web.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import linetally.agent.event.ActionId;
import linetally.agent.event.Json;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.Ledger;
import linetally.agent.review.DecisionRequest;
import linetally.agent.review.DecisionResult;
import linetally.agent.review.Decisions;
import linetally.agent.review.EvidenceToken;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.support.Words;
import linetally.agent.web.server.Problem;

/** The calls that decide cases. */
record DecisionCalls(Decisions decisions, Ledger ledger) {

  private static DecisionRequest request(
      ApiRequest request, JsonNode body, ActionId actionId, String evidence) {
    return new DecisionRequest(
        actionId.text(),
        evidence,
        body.path("decision").asText(""),
        request.user().name(),
        false,
        HistoryEvent.Decided.Channel.API,
        body.path("note").asText(""),
        body.path("entry_id").asText(""),
        request.login());
  }

  private List<DecisionResult> decide(List<DecisionRequest> requests) {
    try {
      return decisions.decide(requests);
    } catch (Decisions.Unavailable e) {
      throw new Problem(503, String.valueOf(e.getMessage()));
    }
  }

  private Delivery event(ActionId actionId) {
    return ledger
        .find(actionId)
        .orElseThrow(
            () -> new Problem(404, "This agent has no event with action id " + actionId + "."));
  }

  void one(ApiRequest request) {
    ActionId actionId = request.actionId();
    JsonNode body = request.json();
    event(actionId);
    DecisionResult result =
        decide(List.of(request(request, body, actionId, body.path("evidence").asText("")))).get(0);
    int status =
        switch (result.result()) {
          case APPLIED -> 200;
          case ALREADY_APPLIED, STALE, OTHER_AGENT -> 409;
          case WRONG, UNDECIDED -> 422;
        };
    ObjectNode answer =
        status == 200 ? Json.object() : new Problem(status, result.detail()).document();
    answer.put("action_id", actionId.text());
    Optional<EvidenceToken> token = EvidenceToken.parse(body.path("evidence").asText("").strip());
    Delivery decided =
        ledger.deliveries(actionId).stream()
            .filter(one -> token.isPresent() && token.get().names(one))
            .findFirst()
            .orElseGet(() -> event(actionId));
    answer.put("state", Words.of(decided.history().status().state()));
    request.answer(status, answer.setAll(result.json()));
  }

  private Decisions.Group group(ApiRequest request) {
    Decisions.Group group = decisions.group(request.http().pathParam("id"));
    if (group.cases().isEmpty()) {
      throw new Problem(404, "No open case comes from that incident.");
    }
    return group;
  }

  void incident(ApiRequest request) {
    Decisions.Group group = group(request);
    request.answer(
        200,
        Json.object()
            .put("id", request.http().pathParam("id"))
            .put("cases", group.cases().size())
            .put("evidence", group.evidence().toString()));
  }

  void wholeIncident(ApiRequest request) {
    JsonNode body = request.json();
    Decisions.Group group = group(request);
    if (!group.evidence().toString().equals(body.path("evidence").asText())) {
      throw new Problem(
          409,
          "The incident's cases are not those that this evidence stands for. Look at them again.");
    }
    ObjectNode json = Json.object();
    ObjectNode counts = json.putObject("counts");
    ArrayNode refused = json.putArray("refused");
    for (List<Map.Entry<ActionId, EvidenceToken>> batch :
        Iterables.partition(group.cases(), Decisions.BATCH)) {
      List<DecisionResult> answers =
          decide(
              batch.stream()
                  .map(held -> request(request, body, held.getKey(), held.getValue().toString()))
                  .toList());
      for (int i = 0; i < batch.size(); i++) {
        String result = Words.of(answers.get(i).result());
        counts.put(result, counts.path(result).asInt() + 1);
        if (answers.get(i).result() != DecisionResult.Result.APPLIED && refused.size() < 1_000) {
          refused.add(answers.get(i).json().put("action_id", batch.get(i).getKey().text()));
        }
      }
    }
    request.answer(200, json);
  }

  /** Only the data folder's owner may say who decided, and by which way. */
  void fromCommandLine(ApiRequest request) {
    List<DecisionRequest> requests =
        request
            .json()
            .path("decisions")
            .valueStream()
            .map(json -> DecisionRequest.of(json).through(request.login()))
            .toList();
    if (requests.size() > Decisions.BATCH) {
      throw new Problem(413, "Give at most " + Decisions.BATCH + " decisions at a time.");
    }
    ObjectNode json = Json.object();
    json.putArray("results").addAll(decide(requests).stream().map(DecisionResult::json).toList());
    request.answer(200, json);
  }
}
