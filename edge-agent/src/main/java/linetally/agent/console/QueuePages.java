package linetally.agent.console;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.CaseGroup;
import linetally.agent.ledger.Incident;
import linetally.agent.ledger.Recorded;
import linetally.agent.ledger.Slice;
import linetally.agent.review.Case;
import linetally.agent.review.Decisions;
import linetally.agent.review.Evidence;
import linetally.agent.review.Request;
import linetally.agent.review.Verdict;
import linetally.agent.rules.History;
import linetally.agent.rules.Reason;
import linetally.agent.rules.Words;
import linetally.agent.web.Served;

/** The review queue: its groups, one group's cases, and decisions on many at once. */
record QueuePages(Served served) {
  private static final int CASES = 25;
  private static final int SECTIONS = 100;

  void groups(Visit visit) {
    Map<CaseGroup, Long> all = served.ledger().cases().groups();
    Map<String, Map<CaseGroup, Long>> sections = new LinkedHashMap<>();
    all.forEach(
        (group, count) -> {
          if (List.of(group.route(), "").contains(visit.parameter("route"))
              && Set.of(Words.of(group.reason()), "").contains(visit.parameter("reason"))) {
            sections
                .computeIfAbsent(
                    Strings.nullToEmpty(group.incident()), unused -> new LinkedHashMap<>())
                .put(group, count);
          }
        });
    visit.render(
        200,
        "queue",
        Map.of(
            "sections", sections.entrySet().stream().limit(SECTIONS).toList(),
            "more", Math.max(0, sections.size() - SECTIONS),
            "open",
                served.allIncidents().stream()
                    .collect(
                        Collectors.toMap(Incident::id, incident -> incident, (one, other) -> one)),
            "routes", all.keySet().stream().map(CaseGroup::route).distinct().toList(),
            "reasons", all.keySet().stream().map(CaseGroup::reason).distinct().sorted().toList()));
  }

  private CaseGroup group(Visit visit) {
    return Words.parse(Reason.class, visit.parameter("reason"))
        .filter(reason -> served.ledger().routeNames().contains(visit.parameter("route")))
        .map(
            reason ->
                new CaseGroup(
                    visit.parameter("route"),
                    reason,
                    Strings.emptyToNull(visit.parameter("incident"))))
        .orElseThrow(() -> new Refusal(404, "There is no such group of cases."));
  }

  void cases(Visit visit) {
    cases(visit, 200);
  }

  private void cases(Visit visit, int status) {
    CaseGroup group = group(visit);
    // Read first, so that it is not newer than anything on the page.
    long clock = served.ledger().route(group.route()).progress().clock();
    Slice slice =
        served
            .ledger()
            .cases()
            .page(group, requireNonNullElse(Longs.tryParse(visit.parameter("after")), 0L), CASES);
    visit.render(
        status,
        "cases",
        Map.of(
            "group",
            group,
            "clock",
            clock,
            "next",
            slice.next().orElse(0),
            "total",
            served.ledger().cases().groups().getOrDefault(group, 0L),
            "cases",
            slice.events().stream()
                .flatMap(recorded -> Case.of(recorded, served.agent()).stream())
                .toList()));
  }

  void decide(Visit visit) throws IOException {
    CaseGroup group = group(visit);
    Outcomes outcomes = new Outcomes();
    if (visit.field("scope").equals("all")) {
      decideAll(visit, group, outcomes);
    } else {
      outcomes.add(
          served
              .decisions()
              .decide(
                  visit.context().formParams("case").stream()
                      .limit(CASES)
                      .map(ticked -> ticked.split(" ", 2))
                      .flatMap(
                          parts ->
                              ActionId.parse(parts[0])
                                  .map(actionId -> visit.request(actionId, parts[parts.length - 1]))
                                  .stream())
                      .toList()));
    }
    if (outcomes.applied == 0) {
      cases(
          visit.with(
              new Notice(
                  false,
                  outcomes.refused == 0
                      ? "Nothing was decided. Tick some cases, or choose all of them."
                      : outcomes.words())),
          outcomes.refused == 0 ? 422 : 409);
    } else {
      boolean left = served.ledger().cases().page(group, 0, 1).events().size() > 0;
      visit.redirect(
          left ? Links.of(group, 0) : "/review",
          new Notice(outcomes.refused == 0, outcomes.words()));
    }
  }

  /**
   * Decides the cases that were in the group when the page was made, each on its evidence of that
   * moment. So one that came later is left alone, and one that has changed is refused.
   */
  private void decideAll(Visit visit, CaseGroup group, Outcomes outcomes) throws IOException {
    long shown = requireNonNullElse(Longs.tryParse(visit.field("clock")), -1L);
    for (OptionalLong cursor = OptionalLong.of(0); cursor.isPresent(); ) {
      Slice slice = served.ledger().cases().page(group, cursor.getAsLong(), Decisions.BATCH);
      List<Request> requests = new ArrayList<>();
      for (Recorded recorded : slice.events()) {
        History then =
            new History(
                recorded.history().notes().stream()
                    .takeWhile(note -> note.at().millis() <= shown)
                    .toList());
        if (group.holds(then)) {
          requests.add(
              visit.request(
                  recorded.event().actionId(),
                  Evidence.of(served.agent(), recorded.event().actionId(), then).toString()));
        }
      }
      outcomes.add(served.decisions().decide(requests));
      cursor = slice.next();
    }
  }

  private static final class Outcomes {
    long applied;
    long refused;
    String firstRefusal = "";

    void add(List<Verdict> verdicts) {
      for (Verdict verdict : verdicts) {
        if (verdict.result() == Verdict.Result.APPLIED) {
          applied++;
        } else if (refused++ == 0) {
          firstRefusal = verdict.detail();
        }
      }
    }

    String words() {
      return "Decided "
          + Formats.count(applied, "case")
          + "."
          + (refused == 0
              ? ""
              : " Refused "
                  + Formats.number(refused)
                  + ". "
                  + (refused == 1 ? "" : "The first: ")
                  + firstRefusal);
    }
  }
}
