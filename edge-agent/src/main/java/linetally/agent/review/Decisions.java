package linetally.agent.review;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import linetally.agent.delivery.PendingDecision;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.event.ActionId;
import linetally.agent.event.Json;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.Ledger;
import linetally.agent.rules.Decision;
import linetally.agent.rules.DecisionRules;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Reason;
import linetally.agent.support.Words;
import linetally.agent.support.text.Phrase;
import org.jspecify.annotations.Nullable;

/** Checks people's decisions, and has the routes apply them. Every channel comes through here. */
public final class Decisions {
  /** How many requests a caller should give at a time. */
  public static final int BATCH = 100;

  /** Longer than a lookup that hangs, and the one after it. */
  private static final long PATIENCE_SECONDS = 100;

  private final String agent;
  private final Ledger ledger;
  private final Map<String, RouteLoop> loops;
  private final boolean byFile;

  /** The agent cannot decide anything just now. */
  public static final class Unavailable extends IOException {
    private static final long serialVersionUID = 1;

    Unavailable(String message) {
      super(message);
    }
  }

  /** The open cases that come from one incident: each one's evidence, and a token for them all. */
  public record Group(List<Map.Entry<ActionId, EvidenceToken>> cases, EvidenceToken evidence) {}

  private record Known(String route, long position, History history) {}

  private record Valid(ActionId actionId, String alsoRoute, HistoryEvent.Decided decided) {}

  public Decisions(String agent, Ledger ledger, Map<String, RouteLoop> loops, boolean byFile) {
    this.agent = agent;
    this.ledger = ledger;
    this.loops = loops;
    this.byFile = byFile;
  }

  /** Returns a verdict for each request, once those that were applied are on disk. */
  public List<DecisionResult> decide(List<DecisionRequest> requests) throws Unavailable {
    DecisionResult[] results = new DecisionResult[requests.size()];
    Map<Integer, Valid> valid = new TreeMap<>();
    for (int i = 0; i < requests.size(); i++) {
      Optional<DecisionResult> fault = fault(requests.get(i));
      if (fault.isPresent()) {
        results[i] = fault.get();
      } else {
        valid.put(i, valid(requests.get(i)));
      }
    }
    addCopies(valid, results.length);
    Map<Integer, CompletableFuture<Boolean>> proposed = propose(valid);
    valid.keySet().removeIf(i -> i >= results.length);
    try {
      CompletableFuture.allOf(proposed.values().toArray(new CompletableFuture<?>[0]))
          .orTimeout(PATIENCE_SECONDS, SECONDS)
          .join();
    } catch (CompletionException e) {
      throw new Unavailable(
          "A route is too busy to decide now. Give the decisions again: none is applied twice.");
    }
    proposed.forEach(
        (i, applied) -> {
          if (i < results.length && applied.join()) {
            results[i] =
                new DecisionResult(
                    DecisionResult.Result.APPLIED,
                    Phrase.about("effect", requireNonNull(valid.remove(i)).decided().decision()));
          }
        });
    Map<Valid, Known> now = read(valid.values());
    valid.forEach((i, request) -> results[i] = refusal(request, now.get(request)));
    return List.of(results);
  }

  /**
   * A source's doubt about a part holds each of its deliveries, and is one question. So a decision
   * on the first is also made for the others, unless they have their own.
   *
   * @param next the first number that no request has
   */
  private void addCopies(Map<Integer, Valid> valid, int next) {
    Set<ActionId> apart =
        valid.values().stream()
            .filter(one -> !one.alsoRoute().isEmpty())
            .map(Valid::actionId)
            .collect(Collectors.toSet());
    List<Valid> firsts =
        valid.values().stream().filter(one -> !apart.contains(one.actionId())).toList();
    List<Valid> copies = new ArrayList<>();
    for (Map.Entry<Valid, Known> first : read(loops.size() > 1 ? firsts : List.of()).entrySet()) {
      Valid request = first.getKey();
      History history = first.getValue().history();
      if (!history.isHeldBySource()
          || !DecisionRules.applies(request.decided(), request.actionId(), history)) {
        continue;
      }
      for (Delivery copy : ledger.deliveries(request.actionId())) {
        RouteLoop loop = copy.also() ? loops.get(copy.route()) : null;
        if (loop != null
            && DecisionRules.holdsForCopy(request.decided().decision(), loop.policy())) {
          copies.add(new Valid(request.actionId(), copy.route(), request.decided()));
        }
      }
    }
    IntStream.range(0, copies.size()).forEach(i -> valid.put(next + i, copies.get(i)));
  }

  private Optional<DecisionResult> fault(DecisionRequest request) {
    Optional<EvidenceToken> evidence = EvidenceToken.parse(request.evidence());
    if (evidence.isPresent() && !evidence.get().isOf(agent)) {
      return Optional.of(
          DecisionResult.of(
              DecisionResult.Result.OTHER_AGENT,
              "refused.other-agent",
              evidence.get().agent(),
              agent));
    }
    Phrase cause = null;
    if (request.channel() == HistoryEvent.Decided.Channel.FILE && !byFile) {
      cause = Phrase.of("refused.files");
    } else if (ActionId.parse(request.actionId()).isEmpty()) {
      cause = Phrase.of("refused.action-id");
    } else if (evidence.isEmpty()) {
      cause = Phrase.of("refused.evidence");
    } else if (Words.parse(Decision.class, request.decision()).isEmpty()) {
      cause = Phrase.of("refused.decision", Json.quoted(TextNode.valueOf(request.decision())));
    } else if (request.by().isEmpty() || request.by().length() > DecisionRequest.MAX_NAME) {
      cause = Phrase.of("refused.name");
    } else if (request.note().isEmpty() || request.note().length() > DecisionRequest.MAX_NOTE) {
      cause = Phrase.of("refused.note");
    } else if (!request.entryId().isEmpty()
        && (request.entryId().length() > DecisionRequest.MAX_NAME
            || !request.decision().equalsIgnoreCase("confirm"))) {
      cause = Phrase.of("refused.entry-id");
    }
    return Optional.ofNullable(cause)
        .map(phrase -> new DecisionResult(DecisionResult.Result.WRONG, phrase));
  }

  private static Valid valid(DecisionRequest request) {
    return new Valid(
        ActionId.parse(request.actionId()).orElseThrow(),
        EvidenceToken.parse(request.evidence()).orElseThrow().route(),
        new HistoryEvent.Decided(
            Words.parse(Decision.class, request.decision()).orElseThrow(),
            request.by(),
            request.claimed(),
            request.channel(),
            request.note(),
            Strings.emptyToNull(request.entryId()),
            EvidenceToken.parse(request.evidence()).orElseThrow().digest(),
            request.login()));
  }

  /** Each request's token says which of its event's deliveries is meant. */
  private Map<Valid, Known> read(Collection<Valid> requests) {
    Map<Valid, Known> known = new HashMap<>();
    Function<Delivery, Known> wanted =
        delivery -> new Known(delivery.route(), delivery.position(), delivery.history());
    Multimaps.index(requests, Valid::alsoRoute)
        .asMap()
        .forEach(
            (route, some) -> {
              List<ActionId> ids = some.stream().map(Valid::actionId).toList();
              Map<ActionId, Known> found =
                  route.isEmpty()
                      ? ledger.find(ids, wanted)
                      : ledger.routeNames().stream()
                          .filter(route::equalsIgnoreCase)
                          .min(Comparator.comparing(name -> !name.equals(route)))
                          .map(name -> ledger.find(name, ids, wanted))
                          .orElse(Map.of());
              some.forEach(
                  request ->
                      Optional.ofNullable(found.get(request.actionId()))
                          .ifPresent(one -> known.put(request, one)));
            });
    return known;
  }

  private Map<Integer, CompletableFuture<Boolean>> propose(Map<Integer, Valid> valid)
      throws Unavailable {
    Map<Valid, Known> known = read(valid.values());
    Map<String, Map<Integer, PendingDecision>> byRoute = new HashMap<>();
    valid.forEach(
        (i, request) -> {
          Known event = known.get(request);
          if (event != null
              && DecisionRules.applies(request.decided(), request.actionId(), event.history())) {
            byRoute
                .computeIfAbsent(event.route(), key -> new LinkedHashMap<>())
                .put(i, new PendingDecision(event.position(), request.decided()));
          }
        });
    Map<Integer, CompletableFuture<Boolean>> proposed = new HashMap<>();
    for (Map.Entry<String, Map<Integer, PendingDecision>> route : byRoute.entrySet()) {
      RouteLoop loop = loops.get(route.getKey());
      if (loop == null) {
        throw new Unavailable(
            "Route "
                + route.getKey()
                + " is not running. Start the agent with it, and decide again.");
      }
      Iterator<CompletableFuture<Boolean>> results =
          loop.decide(List.copyOf(route.getValue().values())).iterator();
      route.getValue().keySet().forEach(i -> proposed.put(i, results.next()));
    }
    return proposed;
  }

  private DecisionResult refusal(Valid request, @Nullable Known event) {
    if (event == null) {
      return DecisionResult.of(
          DecisionResult.Result.WRONG,
          request.alsoRoute().isEmpty() ? "refused.unknown" : "refused.unknown-on-route");
    }
    History history = event.history();
    HistoryEvent.Decided given = request.decided();
    Reason reason = history.status().reason();
    for (HistoryEvent.Decided earlier : history.decisions()) {
      if (earlier.evidence().equals(given.evidence())) {
        // Where a colleague's decision has not helped, agreeing with it has done nothing.
        boolean done =
            earlier.decision() == given.decision()
                && (reason == null || earlier.by().equals(given.by()));
        return DecisionResult.of(
            done ? DecisionResult.Result.ALREADY_APPLIED : DecisionResult.Result.STALE,
            reason == null ? "plain" : "refused.case-again",
            Timeline.decision(earlier));
      }
    }
    if (reason != null
        && DecisionRules.evidence(request.actionId(), history).equals(given.evidence())
        && !DecisionRules.safeFor(reason).contains(given.decision())) {
      return DecisionResult.of(
          DecisionResult.Result.WRONG,
          "refused.unsafe",
          Words.of(reason),
          Words.of(given.decision()),
          Lists.transform(DecisionRules.safeFor(reason), Words::of));
    }
    return DecisionResult.of(
        DecisionResult.Result.STALE,
        reason == null ? "refused.closed" : "refused.changed",
        Timeline.status(history.status()));
  }

  /** Reads through all cases for those of one incident. */
  public Group group(String incident) {
    List<Map.Entry<ActionId, EvidenceToken>> cases = new ArrayList<>();
    StringBuilder digests = new StringBuilder();
    ledger
        .cases()
        .each(
            delivery -> {
              if (incident.equals(delivery.history().incident())
                  && cases.size() < ReviewSettings.MAX_CASES) {
                EvidenceToken evidence = EvidenceToken.of(agent, delivery, delivery.history());
                cases.add(Map.entry(delivery.event().actionId(), evidence));
                digests.append(evidence.digest());
              }
            });
    return new Group(cases, new EvidenceToken(agent, DecisionRules.digest(digests)));
  }
}
