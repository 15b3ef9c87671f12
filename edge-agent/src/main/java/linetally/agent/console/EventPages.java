package linetally.agent.console;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import linetally.agent.event.ActionId;
import linetally.agent.event.EventForm;
import linetally.agent.ledger.Finder;
import linetally.agent.ledger.Recorded;
import linetally.agent.review.Case;
import linetally.agent.review.Verdict;
import linetally.agent.rules.Words;
import linetally.agent.web.Served;

/** Searching, one event, and the decision on it. */
record EventPages(Served served) {
  private static final int RESULTS = 50;

  void search(Visit visit) {
    String text = CharMatcher.whitespace().trimFrom(visit.parameter("q"));
    if (text.length() > EventForm.MAX_NAME) {
      throw new Refusal(400, "A search has at most 256 characters.");
    }
    Optional<ActionId> named = ActionId.parse(text).filter(served.ledger()::knows);
    if (named.isPresent()) {
      visit.redirect("/events/" + named.get());
      return;
    }
    Finder.Found found =
        text.isEmpty()
            ? new Finder.Found(List.of(), 0, OptionalLong.empty())
            : served
                .ledger()
                .finder()
                .find(
                    text,
                    requireNonNullElse(Longs.tryParse(visit.parameter("after")), 0L),
                    RESULTS);
    Map<ActionId, Recorded> events = served.ledger().find(found.events(), Function.identity());
    visit.render(
        200,
        "search",
        Map.of(
            "text",
            text,
            "events",
            found.events().stream().map(events::get).filter(Objects::nonNull).toList(),
            "next",
            found.next().isEmpty()
                ? ""
                : "/search"
                    + Links.query("q", text, "after", Long.toString(found.next().getAsLong()))));
  }

  private static ActionId actionId(Visit visit) {
    return ActionId.parse(visit.context().pathParam("id")).orElseThrow(EventPages::unknown);
  }

  private static Refusal unknown() {
    return new Refusal(404, "This agent has no event with that action id. Search by its serial.");
  }

  void show(Visit visit) {
    show(visit, 200);
  }

  private void show(Visit visit, int status) {
    ActionId actionId = actionId(visit);
    Recorded recorded =
        served
            .ledger()
            .find(actionId)
            .orElseThrow(
                () ->
                    served
                        .ledger()
                        .purger()
                        .find(actionId)
                        .map(
                            purged ->
                                new Refusal(
                                    410,
                                    "Event %s is %s. Its payload and timeline have been purged."
                                        .formatted(actionId, Words.of(purged.state()))))
                        .orElseGet(EventPages::unknown));
    visit.render(
        status,
        "event",
        Map.of(
            "recorded",
            recorded,
            "held",
            Case.of(recorded, served.agent()),
            "corrections",
            served.ledger().correctionsOf(actionId)));
  }

  void decide(Visit visit) throws IOException {
    ActionId actionId = actionId(visit);
    Verdict verdict =
        served.decisions().decide(List.of(visit.request(actionId, visit.field("evidence")))).get(0);
    if (verdict.result() == Verdict.Result.APPLIED
        || verdict.result() == Verdict.Result.ALREADY_APPLIED) {
      visit.redirect("/events/" + actionId, new Notice(true, verdict.detail()));
    } else {
      show(
          visit.with(new Notice(false, "Your decision was not applied. " + verdict.detail())),
          verdict.result() == Verdict.Result.WRONG ? 422 : 409);
    }
  }
}
