package linetally.agent.rules;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Lists;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import linetally.agent.event.Event;

/**
 * A route of a few parts, kept by the real rules. It joins them as the route's loop does, but it
 * can be copied, and it does each step only when it is told to. Time passes in whole sync delays.
 */
final class SmallRoute {
  static final long DELAY = 30_000;
  private static final long WALL = Instant.parse("2027-01-01T00:00:00Z").toEpochMilli();
  static final LostPast BIRTH = LostPast.until(WALL);
  private static final StoreInUse STORE = new StoreInUse("store", 0, null);

  /** One part in the ledger, and what this run remembers of it. */
  record Part(Event event, long position, History history, LastLookup clearance, boolean asked) {
    Candidate candidate() {
      return new Candidate(position, event, history, clearance);
    }
  }

  final Policy policy;

  /** By the part's number, and null for one that the ledger lacks. */
  final Part[] parts;

  RouteEvidence route;
  private Rollback suspicion;
  private long recorded;
  private long run = 1;
  private long millis = 1;

  SmallRoute(Policy policy, int size, LostPast past) {
    this.policy = policy;
    this.parts = new Part[size];
    this.route =
        RouteEvidence.atStart(
            policy,
            "here",
            STORE,
            new RouteEvidence.Kept(new SendLog(0, 0, null, null), false, false, null, 0, past, 0));
    this.suspicion = route.suspicion(now());
  }

  SmallRoute(SmallRoute other) {
    policy = other.policy;
    parts = other.parts.clone();
    route = other.route;
    suspicion = other.suspicion;
    recorded = other.recorded;
    run = other.run;
    millis = other.millis + 1;
  }

  RouteTime now() {
    return new RouteTime(run, millis, WALL + millis);
  }

  void record(int number, Event event) {
    parts[number] = new Part(event, ++recorded, History.EMPTY, LastLookup.NONE, false);
    if (!policy.hasStore()) {
      doubtIfSuspect(number);
    }
  }

  void waitSyncDelay() {
    millis += DELAY;
    route = route.at(now(), recorded, true);
    each().forEach(this::decide);
  }

  IntStream each() {
    return IntStream.range(0, parts.length).filter(number -> parts[number] != null);
  }

  void restart() {
    run = ++millis;
    SendLog sends = route.sends();
    RouteEvidence.Restrictions limits = route.restrictions();
    long token = route.path().unprovenToken();
    var kept =
        new RouteEvidence.Kept(
            new SendLog(sends.count(), sends.lastSeen(), sends.anchor(), null),
            false,
            limits.suspended(),
            limits.rollback(),
            token,
            route.oldEvents().past(),
            recorded);
    route = RouteEvidence.atStart(policy, "here", STORE, kept);
    suspicion = route.suspicion(now());
    for (int number : each().toArray()) {
      Part part = parts[number];
      parts[number] = new Part(part.event, part.position, part.history, LastLookup.NONE, false);
      RecoveryRules.afterCrash(part.history).ifPresent(ended -> add(number, ended));
    }
  }

  void restore() {
    restart();
    RouteEvidence atBackup = route;
    route = route.restored(now());
    each()
        .forEach(
            number ->
                RecoveryRules.afterRestore(parts[number].history, atBackup)
                    .ifPresent(doubt -> add(number, doubt)));
    restart();
  }

  /** The check after the start. */
  void check(int[] entries) {
    if (route.restrictions().unchecked()) {
      Arrays.stream(each().filter(this::isInheritedAndUnsent).toArray())
          .forEach(number -> look(number, entries));
      route = route.checked();
    }
  }

  private boolean isInheritedAndUnsent(int number) {
    Part part = parts[number];
    return RecoveryRules.isUnsent(part.history)
        && !part.history.heldBack()
        && part.position > route.suspectThrough()
        && part.position <= suspicion.inherited();
  }

  /** Asks the store, which has so many entries of each part. */
  void look(int number, int[] entries) {
    Part part = parts[number];
    LookupRound round = new LookupRound(route, now());
    int count = entries[number];
    LookupResult result =
        count == 0
            ? LookupResult.NOT_SEEN
            : new LookupResult(
                count == 1 ? LookupResult.Kind.ONCE : LookupResult.Kind.SEVERAL,
                count,
                List.of(),
                "",
                null);
    HistoryEvent.LookedUp answer = round.answer(result);
    if (count == 0) {
      doubtIfSuspect(number);
      answer =
          round
              .anchorToCheck(parts[number].history, now())
              .map(anchor -> round.miss(List.of(new StoreEntry("anchor", "1", Map.of()))))
              .orElse(answer);
    } else if (RecoveryRules.isUnsent(part.history)) {
      route =
          route
              .foundUnsent(part.asked, now())
              .withEntries(part.candidate(), List.of(new StoreEntry("", "1", Map.of())));
      if (policy.looksFirst() && isInheritedAndUnsent(number)) {
        route = route.wentBack(suspicion, recorded);
      }
    }
    if (Rules.contradicts(parts[number].history, result, policy)) {
      route = route.suspended();
    }
    Optional.ofNullable(LookupRules.toRecord(parts[number].history, answer, route, now()))
        .ifPresent(news -> add(number, news));
    History history = parts[number].history;
    parts[number] =
        new Part(
            part.event,
            part.position,
            history,
            round.clearance(history, result, route.path(), now()),
            true);
  }

  private void doubtIfSuspect(int number) {
    RecoveryRules.whenUnseen(parts[number].position, parts[number].history, route)
        .ifPresent(doubt -> add(number, doubt));
  }

  /** Does what the verdict on an old event asks for, and returns false if that is nothing. */
  boolean judgeAge(int number, int[] entries) {
    Part part = parts[number];
    OldEvents old = route.oldEvents();
    OldEvents.Verdict verdict = OldEvents.verdict(part.candidate(), route, now());
    if (route.restrictions().unchecked() || Rules.next(part.history, route, now()).send() == null) {
      return false;
    } else if (verdict == OldEvents.Verdict.SEARCH) {
      for (int one :
          each().filter(one -> OldEvents.isOld(parts[one].candidate(), route)).toArray()) {
        if (parts[one].history.seen()) {
          route = route.with(route.oldEvents().found(parts[one].position, parts[one].event));
        } else {
          look(one, entries);
        }
      }
      route =
          route.with(route.oldEvents().searched(Set.of(OldEvents.series(part.event)), recorded));
      return true;
    } else if (verdict == OldEvents.Verdict.HOLD) {
      add(number, old.hold(part.candidate(), "i-1"));
      return true;
    }
    return false;
  }

  Optional<HistoryEvent.AttemptStarted> attempt(int number) {
    return SendGate.attempt(parts[number].candidate(), route, now());
  }

  void end(int number, SendResult result) {

    add(number, new HistoryEvent.AttemptEnded(result));
  }

  void retry(int number) {
    add(
        number,
        new HistoryEvent.Decided(
            Decision.RETRY,
            "lead",
            false,
            HistoryEvent.Decided.Channel.API,
            "why",
            null,
            "",
            null));
  }

  void resume() {
    route = route.resumed(recorded).withToken(0);
  }

  void add(int number, HistoryEvent event) {
    append(number, event);
    decide(number);
    route = route.at(now(), recorded, true);
  }

  private void decide(int number) {
    DeliveryStatus next = Rules.next(parts[number].history, route, now()).status();
    if (!next.equals(parts[number].history.status())) {
      append(number, new HistoryEvent.StatusChanged(next, null));
    }
  }

  private void append(int number, HistoryEvent event) {
    Part part = parts[number];
    History after = part.history.with(new HistoryEntry(now(), event));
    parts[number] = new Part(part.event, part.position, after, part.clearance, part.asked);
    route = route.after(part.event, part.history, after);
  }

  /** Writes down all that the rules read, with each time as its age in sync delays. */
  void describe(List<Integer> listed, StateKey out) {
    PathProof path = route.path();
    SendLog sends = route.sends();
    RouteEvidence.Restrictions limits = route.restrictions();
    List<Long> numbers = Lists.newArrayList(0L);
    if (policy.checksPath()) {
      Collections.addAll(
          numbers,
          path.beforeRun(),
          path.latest(),
          path.clear(),
          path.pauses() ? path.pausing().send() : 0,
          path.token(),
          sends.count());
    }
    out.put(limits.unchecked()).put(limits.suspended());
    out.put(route.suspectThrough() == Rollback.UNTIL_RESUMED);
    int searches = 0;
    for (Map.Entry<String, OldEvents.Search> one : route.oldEvents().searched().entrySet()) {
      searches += one.getKey().hashCode() * (one.getValue().lastKnown() > 0 ? 3 : 1);
    }
    out.put(route.oldEvents().past() == null).put(searches);
    if (policy.resends()) {
      out.put(policy.provesAbsence() && sends.anchor() == null)
          .put(ordered() && sends.witness() == null);
    }
    for (int number : listed) {
      Part part = parts[number];
      out.put(Long.signum(rank(number)));
      if (part != null) {
        describe(part, numbers, out);
      }
    }
    // Only their order counts.
    long used = 0;
    for (long number : numbers) {
      checkState(number < Long.SIZE);
      used |= 1L << number;
    }
    for (long number : numbers) {
      out.put(Long.bitCount(used & ((1L << number) - 1)));
    }
  }

  /**
   * Orders the parts as the ledger does. A seen part's place matters only to a search for holes.
   */
  long rank(int number) {
    Part part = parts[number];
    return part == null
        ? 0
        : part.history.seen() && !OldEvents.isOld(part.candidate(), route) ? -1 : part.position;
  }

  private boolean ordered() {
    return policy.confidence() == Policy.Confidence.ORDERED;
  }

  private void describe(Part part, List<Long> numbers, StateKey out) {
    History history = part.history;
    out.put(history.seen());
    if (history.seen()) {
      // Nothing in this plant makes a case of it that could be retried.
      return;
    }
    out.put(history.status().state() == State.READY)
        .put(history.status().reason() == null)
        .put(history.heldBack());

    boolean unsent = history.lastEffective() == null;
    // The rules only ask on which side of these marks a part stands, and each later part is past
    // them.
    OldEvents.Search search =
        unsent ? route.oldEvents().searched().get(OldEvents.series(part.event)) : null;
    out.put(
            policy.looksFirst()
                && (unsent || policy.resends())
                && part.position <= route.newEvents().inherited())
        .put(policy.looksFirst() && part.position <= suspicion.inherited())
        .put(part.position <= route.suspectThrough())
        .put(search != null && part.position <= search.lastKnown())
        .put(search != null && part.position <= search.through());
    Witness witness = ordered() ? route.sends().witness() : null;
    out.put(policy.checksPath() && unsent && part.asked)
        .put(ordered() && !unsent && history.effective().get(0).began().sameRun(now()));
    out.put(part.event.arrival().name().hashCode())
        .put(history.retry() == null)
        .put(history.decisions().isEmpty())
        .put(history.missed());
    out.put(RecoveryRules.isSuspect(part.position, history, route)).put(history.effective().size());
    for (Attempt attempt : history.effective()) {
      numbers.add(policy.checksPath() ? attempt.start().send() : 0);
      out.put(attempt.start().withToken())
          .put(witness != null && witness.sent() > attempt.ended().millis())
          .put(ordered() && attempt.is(SendResult.Kind.ACCEPTED))
          .put(attempt.start().permission().basis() == Permission.Basis.PERSON);
    }
    if (!unsent) {
      long most = policy.resends() ? 2 : history.status().reason() == null ? 1 : 0;
      out.put(Math.min(most, (millis - now().waitStart(history.lastEffective().ended())) / DELAY));
      List<RecordedLookup> misses =
          policy.resends() ? ResendRules.misses(history, now()) : List.of();
      out.put(
              policy.deduplicates() < Policy.FOREVER
                  && policy.deduplicates() > 0
                  && history.effective().get(0).began().sameRun(now()))
          .put(misses.isEmpty())
          .put(policy.provesAbsence() && history.anchor() == null);
      int telling = 0;
      for (RecordedLookup miss : misses) {
        telling += ResendRules.counts(history, miss.answer(), policy) ? 1 : 0;
      }
      out.put(telling);
    }
  }
}
