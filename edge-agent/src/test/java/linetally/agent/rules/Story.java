package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.Events;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.rules.Policy.Confidence;
import linetally.agent.support.Words;

/**
 * One delivery, told as words and played through the real rules. A send's result is an attempt that
 * ends so, a lookup's result is a lookup that answers so, and a number lets that many seconds pass.
 * The sync delay is 30 s.
 */
final class Story {
  static final Event EVENT = Events.part(1).event();
  static final ActionId ID = EVENT.actionId();
  static final ActionId ANCHOR = Events.part(2).event().actionId();
  static final ActionId OTHER = Events.part(3).event().actionId();

  final Policy policy;
  History history = History.EMPTY;
  RouteEvidence route;
  NextAction next;
  LastLookup clearance = LastLookup.NONE;
  long millis = 1;
  long recorded = 1;
  private StoreInUse store = new StoreInUse("store", 0, null);
  private long run = 1;
  private long wallAhead = 1_000_000;

  Story(String kind, String words) {
    policy = policy(kind);
    start("here", new SendLog(0, 0, ANCHOR.text(), null), false, null);
    then(words);
  }

  static Policy policy(String route) {
    Confidence confidence =
        route.equals("none")
            ? Confidence.NOT_WANTED
            : route.equals("no-store")
                ? Confidence.NONE
                : route.startsWith("ordered")
                    ? Confidence.ORDERED
                    : route.equals("bounded") ? Confidence.BOUNDED : Confidence.PRESENCE;
    long deduplicates =
        route.equals("forever") || route.equals("guard") || route.equals("roomy")
            ? Policy.FOREVER
            : route.equals("1h") ? 3_600_000 : 0;
    return new Policy(
        deduplicates,
        !route.endsWith("opcua"),
        confidence,
        30_000,
        route.endsWith("ring") ? 60_000 : Policy.FOREVER,
        route.equals("roomy") ? 10 : 2,
        500,
        90_000,
        300_000,
        route.equals("guard") ? Policy.Guarding.ALONE : Policy.Guarding.NONE,
        route.equals("key"));
  }

  RouteTime now() {
    return new RouteTime(run, millis, millis + wallAhead);
  }

  Story then(String words) {
    for (String word : Splitter.on(' ').omitEmptyStrings().split(words)) {
      play(word);
      route = route.at(now(), recorded, route.store().answers());
      next = Rules.next(history, route, now());
      if (!next.status().equals(history.status())) {
        add(new HistoryEvent.StatusChanged(next.status(), null));
      }
    }
    return this;
  }

  private void play(String word) {
    RouteEvidence.Restrictions limits = route.restrictions();
    switch (word) {
      case "sending" -> attempt();
      case "named" -> end(new SendResult(SendResult.Kind.ACCEPTED, "", "7"));
      case "altered" -> end(new SendResult(SendResult.Kind.ALTERED, ""));
      case "accepted" -> end(SendResult.accepted(""));
      case "unknown" -> end(SendResult.unknown(""));
      case "not-sent" -> end(SendResult.notSent(""));
      case "refused" -> end(SendResult.routeRejected(""));
      case "rejected" -> end(SendResult.eventRejected(""));
      case "once", "several", "others", "more", "different", "missing", "unreliable" ->
          look(result(word), false);
      case "anchored" -> look(LookupResult.NOT_SEEN, true);
      case "confirm", "retry", "cancel", "remediate" ->
          decide(Words.parse(Decision.class, word).orElseThrow());
      case "conflict", "ambiguous", "overlap" ->
          add(
              HistoryEvent.Held.bySource(
                  Words.parse(Reason.class, word).orElseThrow(), "Why.", "i-1"));
      case "witness", "passed" -> other(false, true);

      case "restart", "retarget" -> {
        run = word.equals("restart") ? ++millis : run;
        SendLog sends = route.sends();
        start(
            word.equals("restart") ? route.destination() : "there",
            new SendLog(sends.count(), sends.lastSeen(), sends.anchor(), null),
            limits.suspended(),
            limits.rollback());
        RecoveryRules.afterCrash(history).ifPresent(this::add);
      }
      case "restart-with-token" -> {
        long token = route.path().token();
        play("restart");
        route =
            RouteEvidence.atStart(
                    policy,
                    "here",
                    store,
                    new RouteEvidence.Kept(
                        route.sends(), false, false, null, token, null, recorded))
                .checked();
      }
      case "two-days-off" -> wallAhead += Duration.ofDays(2).toMillis();
      case "went-back" -> route = route.wentBack(new Rollback(run, 1, ANCHOR.text()), recorded);
      case "restore" -> {
        RouteEvidence atBackup = route;
        run = ++millis;
        route = route.restored(now());
        RecoveryRules.afterRestore(history, atBackup).ifPresent(this::add);
        run = ++millis;
      }
      case "suspend" -> route = route.suspended();
      case "pause" -> route = route.paused(true);
      case "resume" -> route = route.paused(false).resumed(1);
      case "unchecked" -> route = trusting(fresh(route.destination(), route.sends(), false, null));
      case "rebuilt" -> route = fresh(route.destination(), route.sends(), false, null).checked();
      case "recorded" -> {
        recorded++;
        route = route.meeting(candidate(), recorded, now());
      }
      case "unsent-found" -> route = route.foundUnsent(false, now());
      case "unsent-landed" -> route = route.foundUnsent(true, now());
      case "no-fields" -> route = route.withStoreComparing(false);
      case "other-store" -> {
        store = StoreInUse.atStart(store, "other", millis + 1);
        play("restart");
      }
      case "other-probes" -> other(true, false);
      case "other-probes-and-shows" -> other(true, true);
      case "last-but-one-shows" -> {
        History other =
            History.EMPTY
                .with(
                    new HistoryEntry(
                        now(),
                        new HistoryEvent.AttemptStarted(
                            route.sends().count() - 1,
                            "here",
                            null,
                            Permission.NO_EFFECT,
                            false,
                            false)))
                .with(
                    new HistoryEntry(
                        now(), new HistoryEvent.AttemptEnded(SendResult.accepted(""))));
        History seen =
            other.with(
                new HistoryEntry(now(), new LookupRound(route, now()).answer(result("once"))));
        route = route.after(Events.part(3).event(), other, seen);
      }
      case "give-up" -> route = route.withToken(0);
      case "checked" -> route = route.checked();
      case "store-down" -> route = route.at(now(), recorded, false);
      case "asking" -> clearance = LastLookup.LOOKUP_UNDER_WAY;
      default -> millis += Math.round(1000 * Double.parseDouble(word));
    }
  }

  private void start(String destination, SendLog sends, boolean suspended, Rollback rollback) {
    route = trusting(fresh(destination, sends, suspended, rollback).checked());
    clearance = LastLookup.NONE;
  }

  private RouteEvidence fresh(
      String destination, SendLog sends, boolean suspended, Rollback rollback) {
    var kept = new RouteEvidence.Kept(sends, false, suspended, rollback, 0, null, recorded);
    return RouteEvidence.atStart(policy, destination, store, kept).withStoreComparing(true);
  }

  /** Most stories are about a route on which the event is provably new. */
  private static RouteEvidence trusting(RouteEvidence route) {
    return new RouteEvidence(
        route.policy(),
        route.destination(),
        route.sends(),
        route.restrictions(),
        route.store(),
        route.path(),
        NewEvents.after(0, 0),
        route.oldEvents());
  }

  Candidate candidate() {
    return new Candidate(recorded, EVENT, history, clearance);
  }

  static LookupResult result(String word) {
    return switch (word) {
      case "once" -> new LookupResult(LookupResult.Kind.ONCE, 1, List.of("7"), "", null);
      case "several" -> new LookupResult(LookupResult.Kind.SEVERAL, 2, List.of("7", "8"), "", null);
      case "others" -> new LookupResult(LookupResult.Kind.SEVERAL, 2, List.of("7", "9"), "", null);
      case "more" ->
          new LookupResult(LookupResult.Kind.SEVERAL, 3, List.of("7", "8", "9"), "", null);
      case "different" ->
          new LookupResult(
              LookupResult.Kind.DIFFERENT,
              1,
              List.of("7"),
              "",
              ReasonDetail.of(ReasonDetail.Code.AGE_UNKNOWN));
      case "missing" -> LookupResult.NOT_SEEN;
      default -> LookupResult.unreliable("down");
    };
  }

  /** Sends, after a lookup that clears it and is not part of the story. */
  private void attempt() {
    LastLookup cleared =
        new LookupRound(route, now())
            .clearance(history, LookupResult.NOT_SEEN, route.path(), now());
    add(
        SendGate.attempt(new Candidate(recorded, EVENT, history, cleared), route, now())
            .orElseThrow());
  }

  private void end(SendResult result) {
    attempt();
    add(new HistoryEvent.AttemptEnded(result));
  }

  void look(LookupResult result, boolean anchorShows) {
    LookupRound round = new LookupRound(route, now());
    HistoryEvent.LookedUp answer = round.answer(result);
    if (result.kind() == LookupResult.Kind.NOT_SEEN) {
      RecoveryRules.whenUnseen(1, history, route).ifPresent(this::add);
      answer =
          round
              .anchorToCheck(history, now())
              .map(
                  anchor ->
                      round.miss(
                          anchorShows && anchor.equals(ANCHOR)
                              ? List.of(new StoreEntry(ANCHOR.text(), "1", Map.of()))
                              : List.of()))
              .orElse(answer);
    }
    Optional.ofNullable(LookupRules.toRecord(history, answer, route, now())).ifPresent(this::add);
    clearance = round.clearance(history, result, route.path(), now());
  }

  private void decide(Decision decision) {
    assertThat(history.status().reason()).as("the case to decide").isNotNull();
    add(decided(decision, null));
  }

  HistoryEvent.Decided decided(Decision decision, String entryId) {
    return decided(decision, entryId, DecisionRules.evidence(ID, history));
  }

  HistoryEvent.Decided decided(Decision decision, String entryId, String evidence) {
    return new HistoryEvent.Decided(
        decision, "lead", false, HistoryEvent.Decided.Channel.API, "why", entryId, evidence, null);
  }

  private void other(boolean probe, boolean shows) {
    History other = History.EMPTY;
    for (HistoryEvent event :
        List.of(
            new HistoryEvent.AttemptStarted(
                route.sends().count() + 1, "here", null, Permission.NO_EFFECT, probe, false),
            new HistoryEvent.AttemptEnded(SendResult.accepted("")),
            new LookupRound(route, now()).answer(result(shows ? "once" : "missing")))) {
      History before = other;
      other = other.with(new HistoryEntry(now(), event));
      route = route.after(Events.part(3).event(), before, other);
    }
  }

  void add(HistoryEvent event) {
    History before = history;
    history = history.with(new HistoryEntry(now(), event));
    route = route.after(EVENT, before, history);
  }

  /**
   * The state, its reason, who confirmed it, and the ground for a send, as far as there are any.
   */
  String verdict() {
    DeliveryStatus status = next.status();
    return Stream.of(
            status.state(),
            status.reason(),
            status.confirmedBy(),
            next.send() == null ? null : next.send().basis())
        .filter(Objects::nonNull)
        .map(Words::of)
        .collect(Collectors.joining(" "));
  }
}
