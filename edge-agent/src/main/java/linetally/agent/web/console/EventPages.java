package linetally.agent.web.console;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import linetally.agent.event.ActionId;
import linetally.agent.event.EventForm;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.derby.EventSearch;
import linetally.agent.review.Case;
import linetally.agent.review.DecisionRequest;
import linetally.agent.review.DecisionResult;
import linetally.agent.support.Words;
import linetally.agent.web.server.AgentServices;

/** Searching, one event, and the decision on it. */
record EventPages(AgentServices services) {
  private static final int RESULTS = 50;

  void search(PageContext context) {
    String text = CharMatcher.whitespace().trimFrom(context.parameter("q"));
    if (text.length() > EventForm.MAX_NAME) {
      throw new PageError(400, "A search has at most 256 characters.");
    }
    Optional<ActionId> named = ActionId.parse(text).filter(services.ledger()::knows);
    if (named.isPresent()) {
      context.redirect("/events/" + named.get());
      return;
    }
    EventSearch.Found found =
        text.isEmpty()
            ? new EventSearch.Found(List.of(), 0, OptionalLong.empty())
            : services.ledger().search().find(text, context.after(), RESULTS);
    Map<ActionId, Delivery> events = services.ledger().find(found.events(), Function.identity());
    context.put("text", text);
    context.put(
        "events", found.events().stream().map(events::get).filter(Objects::nonNull).toList());
    context.put(
        "next",
        found.next().isEmpty()
            ? ""
            : "/search" + Links.query("q", text, "after", Long.toString(found.next().getAsLong())));
    context.render(200, "search");
  }

  private static ActionId actionId(PageContext context) {
    return ActionId.parse(context.http().pathParam("id")).orElseThrow(EventPages::unknown);
  }

  private static PageError unknown() {
    return new PageError(404, "This agent has no event with that action id. Search by its serial.");
  }

  private PageError absent(ActionId actionId) {
    Optional<String> state =
        services.ledger().purger().find(actionId).map(one -> Words.of(one.state()));
    return state.isEmpty()
        ? unknown()
        : new PageError(
            410,
            "Event %s is %s. Its payload and timeline have been purged."
                .formatted(actionId, state.get()));
  }

  void show(PageContext context) {
    show(context, 200);
  }

  private void show(PageContext context, int status) {
    ActionId actionId = actionId(context);
    List<Delivery> all = services.ledger().deliveries(actionId);
    Delivery delivery =
        all.stream()
            .filter(one -> one.route().equals(context.parameter("route")))
            .findFirst()
            .or(() -> all.stream().findFirst())
            .orElseThrow(() -> absent(actionId));
    context.put("deliveries", all);
    context.put("delivery", delivery);
    context.put("held", Case.of(delivery, services.agent()));
    context.put("corrections", services.ledger().correctionsOf(actionId));
    context.render(status, "event");
  }

  void decide(PageContext context) throws IOException {
    ActionId actionId = actionId(context);
    DecisionRequest request = context.request(actionId, context.field("evidence"));
    DecisionResult answer = services.decisions().decide(List.of(request)).get(0);
    if (answer.result() == DecisionResult.Result.APPLIED
        || answer.result() == DecisionResult.Result.ALREADY_APPLIED) {
      context.redirect(
          "/events/" + actionId + Links.query("route", context.parameter("route")),
          new Notice(true, answer.detail()));
    } else {
      show(
          context.with(new Notice(false, "Your decision was not applied. " + answer.detail())),
          answer.result() == DecisionResult.Result.WRONG ? 422 : 409);
    }
  }
}
