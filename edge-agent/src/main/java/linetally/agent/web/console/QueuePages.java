package linetally.agent.web.console;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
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
import linetally.agent.incident.Incident;
import linetally.agent.ledger.CaseGroup;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryPage;
import linetally.agent.review.Case;
import linetally.agent.review.DecisionRequest;
import linetally.agent.review.DecisionResult;
import linetally.agent.review.Decisions;
import linetally.agent.review.EvidenceToken;
import linetally.agent.rules.History;
import linetally.agent.rules.Reason;
import linetally.agent.support.Words;
import linetally.agent.web.server.AgentServices;

/** The review queue: its groups, one group's cases, and decisions on many at once. */
record QueuePages(AgentServices services) {
  private static final int CASES = 25;
  private static final int SECTIONS = 100;

  void groups(PageContext context) {
    Map<CaseGroup, Long> all = services.ledger().cases().groups();
    Map<String, Map<CaseGroup, Long>> sections = new LinkedHashMap<>();
    all.forEach(
        (group, count) -> {
          if (List.of(group.route(), "").contains(context.parameter("route"))
              && Set.of(Words.of(group.reason()), "").contains(context.parameter("reason"))) {
            sections
                .computeIfAbsent(
                    Strings.nullToEmpty(group.incident()), key -> new LinkedHashMap<>())
                .put(group, count);
          }
        });
    context.put("sections", sections.entrySet().stream().limit(SECTIONS).toList());
    context.put("more", Math.max(0, sections.size() - SECTIONS));
    context.put(
        "open",
        services.allIncidents().stream()
            .collect(Collectors.toMap(Incident::id, incident -> incident, (one, other) -> one)));
    context.put("routes", all.keySet().stream().map(CaseGroup::route).distinct().toList());
    context.put(
        "reasons", all.keySet().stream().map(CaseGroup::reason).distinct().sorted().toList());
    context.render(200, "queue");
  }

  private CaseGroup group(PageContext context) {
    String route = context.parameter("route");
    String incident = Strings.emptyToNull(context.parameter("incident"));
    return Words.parse(Reason.class, context.parameter("reason"))
        .filter(reason -> services.ledger().routeNames().contains(route))
        .map(reason -> new CaseGroup(route, reason, incident))
        .orElseThrow(() -> new PageError(404, "There is no such group of cases."));
  }

  void cases(PageContext context) {
    cases(context, 200);
  }

  private void cases(PageContext context, int status) {
    CaseGroup group = group(context);
    // Read first, so that it is not newer than anything on the page.
    long clock = services.ledger().route(group.route()).checkpoint().clock();
    DeliveryPage page = services.ledger().cases().page(group, context.after(), CASES);
    context.put("group", group);
    context.put("clock", clock);
    context.put("next", page.next().orElse(0));
    context.put("total", services.ledger().cases().groups().getOrDefault(group, 0L));
    context.put(
        "cases",
        page.deliveries().stream()
            .flatMap(delivery -> Case.of(delivery, services.agent()).stream())
            .toList());
    context.render(status, "cases");
  }

  void decide(PageContext context) throws IOException {
    CaseGroup group = group(context);
    Outcomes outcomes = new Outcomes();
    if (context.field("scope").equals("all")) {
      decideAll(context, group, outcomes);
    } else {
      List<DecisionRequest> requests = new ArrayList<>();
      for (String ticked : Iterables.limit(context.http().formParams("case"), CASES)) {
        String[] parts = ticked.split(" ", 2);
        ActionId.parse(parts[0])
            .ifPresent(id -> requests.add(context.request(id, parts[parts.length - 1])));
      }
      outcomes.add(services.decisions().decide(requests));
    }
    if (outcomes.applied == 0) {
      String none = "Nothing was decided. Tick some cases, or choose all of them.";
      context.with(new Notice(false, outcomes.refused == 0 ? none : outcomes.words()));
      cases(context, outcomes.refused == 0 ? 422 : 409);
    } else {
      boolean left = services.ledger().cases().page(group, 0, 1).deliveries().size() > 0;
      context.redirect(
          left ? Links.of(group, 0) : "/review",
          new Notice(outcomes.refused == 0, outcomes.words()));
    }
  }

  /**
   * Decides the cases that were in the group when the page was made, each on its evidence of that
   * moment. So one that came later is left alone, and one that has changed is refused.
   */
  private void decideAll(PageContext context, CaseGroup group, Outcomes outcomes)
      throws IOException {
    long shown = requireNonNullElse(Longs.tryParse(context.field("clock")), -1L);
    for (OptionalLong cursor = OptionalLong.of(0); cursor.isPresent(); ) {
      DeliveryPage page =
          services.ledger().cases().page(group, cursor.getAsLong(), Decisions.BATCH);
      List<DecisionRequest> requests = new ArrayList<>();
      for (Delivery delivery : page.deliveries()) {
        History then =
            new History(
                delivery.history().entries().stream()
                    .takeWhile(entry -> entry.at().millis() <= shown)
                    .toList());
        if (group.holds(then)) {
          ActionId id = delivery.event().actionId();
          requests.add(
              context.request(id, EvidenceToken.of(services.agent(), delivery, then).toString()));
        }
      }
      outcomes.add(services.decisions().decide(requests));
      cursor = page.next();
    }
  }

  private static final class Outcomes {
    long applied;
    long refused;
    String firstRefusal = "";

    void add(List<DecisionResult> answers) {
      for (DecisionResult answer : answers) {
        if (answer.result() == DecisionResult.Result.APPLIED) {
          applied++;
        } else if (refused++ == 0) {
          firstRefusal = answer.detail();
        }
      }
    }

    String words() {
      String first = (refused == 1 ? "" : "The first: ") + firstRefusal;
      String rest = refused == 0 ? "" : " Refused " + Formats.number(refused) + ". " + first;
      return "Decided " + Formats.count(applied, "case") + "." + rest;
    }
  }
}
