package linetally.agent.rules;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import linetally.agent.Events;
import linetally.agent.event.Event;

/**
 * One state of a {@link SmallRoute} with its plant: a queue before the store, a person, and a PC
 * that can fail. {@link #steps} gives all that can happen next.
 */
final class SmallPlant {
  /** A fault that the rules once had, to show that the search finds it. */
  enum Hole {
    NONE,
    ANY_ENTRY_OF_A_RETRY_FREES_THE_TOKEN,
    A_TYPED_ENTRY_PROVES,
    A_LATE_REPEAT_COUNTS_AS_NEW
  }

  /**
   * What is explored.
   *
   * @param faults how many losses, stalls, crashes, lost ledgers, hand entries and resumes there
   *     are
   * @param sends how often one ledger sends one part at most
   * @param seenToAppear whether a source sees parts appear. Otherwise they are posts with old
   *     times.
   */
  record Bounds(Policy policy, int parts, int faults, int sends, boolean seenToAppear, Hole hole) {}

  /**
   * A write in the queue.
   *
   * @param withToken whether the present ledger has spent its token on it, as a first send
   * @param repeat whether it doubles its part, with no lost ledger or resume since
   * @param overtaken whether a later one has landed. It then lands within the sync delay.
   */
  private record Write(int part, boolean withToken, boolean repeat, boolean overtaken) {}

  /** The steps that led here, newest first. */
  record Story(String step, int part, Story before) {
    @Override
    public String toString() {
      return (before == null ? "" : before + "; ") + step.replace("#", "part " + (part + 1));
    }
  }

  private static final Instant MADE = Instant.parse("2026-09-28T04:00:00Z");
  private static final Table<Integer, Event.Arrival, Event> EVENTS = HashBasedTable.create();

  private final Bounds bounds;
  private final int[] entries;
  private SmallRoute agent;

  private List<Write> queue = List.of();
  private int made;
  int faults;

  private boolean stalled;
  private boolean told;

  /** A bit for each part that a receiver with a short memory still knows. */
  private int remembered;

  /** A bit for each part whose write with the token has landed. */
  private int tokenLanded;

  /** A bit for each part that was entered by hand. */
  private int typed;

  /** While the ledger makes a past that it will lose: a bit for each part sent in it. Else -1. */
  private int sentUnknown = -1;

  Story story;

  /** The invariant that this state breaks, if any. */
  String broken;

  SmallPlant(Bounds bounds) {
    this.bounds = bounds;
    this.entries = new int[bounds.parts];
    this.agent = new SmallRoute(bounds.policy, bounds.parts, null);
    agent.route = agent.route.checked();
  }

  private SmallPlant(SmallPlant other, String step, int part) {
    bounds = other.bounds;
    entries = other.entries.clone();
    agent = new SmallRoute(other.agent);
    sentUnknown = other.sentUnknown;
    queue = other.queue;
    made = other.made;
    faults = other.faults;

    stalled = other.stalled;
    told = other.told;
    remembered = other.remembered;
    tokenLanded = other.tokenLanded;
    typed = other.typed;
    story = new Story(step, part, other.story);
  }

  List<SmallPlant> steps() {
    List<SmallPlant> all = new ArrayList<>();
    for (int i = 0; i < queue.size(); i++) {
      int place = i;
      step(all, "# lands", queue.get(i).part, next -> next.lands(place));
    }
    for (int i = 0; i < Math.min(made + 1, bounds.parts); i++) {
      int part = i;
      if (sentUnknown < 0) {
        stepsOf(part, all);
      } else {
        step(all, "# is sent", part, next -> next.sendsUnknown(part));
      }
    }
    if (sentUnknown >= 0) {
      step(all, "the copy is restored", 0, next -> next.goesBack(true));
      step(
          all,
          "the copy comes back unnoticed",
          0,
          next -> bounds.policy.hasStore() && next.goesBack(false));
      return all;
    }
    step(all, "a sync delay passes", 0, SmallPlant::waits);
    fault(all, "the ledger is copied", 0, SmallPlant::isCopied);
    fault(all, "the ledger is lost", 0, SmallPlant::losesLedger);
    fault(all, "the agent crashes", 0, SmallPlant::crashes);
    fault(all, "the route is resumed", 0, SmallPlant::resumes);
    return all;
  }

  private void stepsOf(int part, List<SmallPlant> all) {
    if (agent.parts[part] == null) {
      step(all, part == made ? "# is made" : "# comes again", part, next -> next.offers(part));
      return;
    }
    if (agent.parts[part].history().seen()) {
      return;
    }
    // All that the agent does with a part begins with a lookup.
    SmallPlant asked = new SmallPlant(this, "# is looked up", part);
    if (bounds.policy.hasStore() && !asked.looks(part)) {
      return;
    }
    all.add(asked);
    asked.step(all, "its age is judged", part, next -> next.agent.judgeAge(part, next.entries));
    History history = asked.agent.parts[part].history();
    boolean mayBeSent =
        history.effective().stream().filter(one -> !one.presumed()).count() < bounds.sends;
    if (mayBeSent && asked.agent.attempt(part).isPresent()) {
      asked.step(all, "it is sent", part, next -> next.sends(part, true, true));
      asked.fault(all, "it is sent and lost", part, next -> next.sends(part, false, true));
      asked.fault(
          all, "the agent crashes as it is sent", part, next -> next.sends(part, true, false));
    }
    Reason reason = history.status().reason();
    if (reason != null && DecisionRules.safeFor(reason).contains(Decision.RETRY)) {
      asked.step(all, "it is retried", part, next -> mayBeSent && next.isRetried(part));
      asked.fault(all, "it is entered by hand", part, next -> next.isTyped(part));
    }
  }

  private void step(List<SmallPlant> all, String name, int part, Predicate<SmallPlant> happens) {
    SmallPlant next = new SmallPlant(this, name, part);
    if (happens.test(next)) {
      next.dropIdleWrites();
      all.add(next);
    }
  }

  private void fault(List<SmallPlant> all, String name, int part, Predicate<SmallPlant> happens) {
    if (faults < bounds.faults) {
      step(all, name, part, next -> ++next.faults > 0 && happens.test(next));
    }
  }

  /** A write that is not judged, and whose part is stored or ahead of it, can change no verdict. */
  private void dropIdleWrites() {
    List<Write> kept = new ArrayList<>(queue.size());
    int ahead = 0;
    for (Write write : queue) {
      if (write.repeat
          || write.withToken
          || !(isStored(write.part) || (ahead & 1 << write.part) != 0)) {
        kept.add(write);
      }
      ahead |= 1 << write.part;
    }
    queue = kept;
  }

  private boolean isStored(int part) {
    return entries[part] > 0;
  }

  private boolean offers(int part) {
    boolean fresh = part == made || bounds.hole == Hole.A_LATE_REPEAT_COUNTS_AS_NEW;
    Event.Arrival arrival =
        !bounds.seenToAppear
            ? Event.Arrival.POSTED
            : fresh ? Event.Arrival.APPEARED : told ? Event.Arrival.FOUND : Event.Arrival.WAITING;
    made = Math.max(made, part + 1);
    synchronized (EVENTS) {
      agent.record(
          part,
          EVENTS
              .row(part)
              .computeIfAbsent(
                  arrival,
                  how ->
                      Events.arrived(
                          Events.part(part).event(),
                          how,
                          MADE,
                          how == Event.Arrival.APPEARED ? null : MADE)));
    }
    return true;
  }

  /** What is still in the queue is stalled. All stalls together are one fault, at any pace. */
  private boolean waits() {
    if (queue.stream().anyMatch(Write::overtaken)
        || (!queue.isEmpty() && bounds.policy.confidence() == Policy.Confidence.BOUNDED)) {
      return false;
    }
    faults += queue.isEmpty() || stalled ? 0 : 1;
    stalled |= !queue.isEmpty();
    agent.waitSyncDelay();
    agent.check(entries);
    return faults <= bounds.faults;
  }

  /** Order matters only to the rule for repeats, so other routes get one order. */
  private boolean lands(int place) {
    if (place > 0
        && (bounds.policy.confidence() == Policy.Confidence.ORDERED
            || !bounds.policy.checksPath())) {
      return false;
    }
    store(queue.get(place).part);
    tokenLanded |= queue.get(place).withToken ? 1 << queue.get(place).part : 0;
    List<Write> rest = new ArrayList<>(queue);
    rest.remove(place);
    for (int i = 0; i < place; i++) {
      rest.set(i, new Write(rest.get(i).part, rest.get(i).withToken, rest.get(i).repeat, true));
    }
    queue = rest;

    return true;
  }

  private boolean dropsRepeat(int part) {
    return bounds.policy.deduplicatesForever()
        ? isStored(part)
        : bounds.policy.deduplicates() > 0 && (remembered & 1 << part) != 0;
  }

  /** The PC may have been off for any time. */
  private void restarted() {
    remembered = 0;
  }

  private void store(int part) {
    entries[part] = Math.min(2, entries[part] + (dropsRepeat(part) ? 0 : 1));
    remembered |= 1 << part;
  }

  private boolean looks(int part) {
    History before = agent.parts[part].history();
    agent.look(part, entries);
    History after = agent.parts[part].history();
    Attempt last = after.lastEffective();
    if (after.status().confirmedByEvidence() && !isStored(part)) {
      broken = "A part is confirmed that the store lacks";
    }
    if (last == null || before.seen() || !after.seen()) {
      return true;
    }
    if (bounds.hole == Hole.ANY_ENTRY_OF_A_RETRY_FREES_THE_TOKEN && after.effective().size() > 1) {
      agent.route = agent.route.withToken(0);
    }
    if (bounds.hole == Hole.A_TYPED_ENTRY_PROVES && (typed & 1 << part) != 0) {
      RouteEvidence old = agent.route;
      agent.route =
          new RouteEvidence(
              old.policy(),
              old.destination(),
              old.sends(),
              old.restrictions(),
              old.store(),
              old.path().proven(last.start().send()),
              old.newEvents(),
              old.oldEvents());
    }
    // The one story that is left out: see SameEvidenceTest.
    boolean lostEntryInTime =
        last.start().withToken()
            && after.effective().size() == 1
            && before.status().reason() == null
            && (tokenLanded & 1 << part) == 0;
    tokenLanded &= ~(1 << part);
    return !lostEntryInTime;
  }

  private boolean sends(int part, boolean arrives, boolean answered) {
    HistoryEvent.AttemptStarted start = agent.attempt(part).orElseThrow();
    // Where the target deduplicates, a resend may carry out a person's retry that was lost.
    boolean byPerson =
        start.permission().basis() == Permission.Basis.PERSON
            || (!bounds.policy.checksPath() && !agent.parts[part].history().decisions().isEmpty());
    boolean doubles =
        !bounds.policy.deduplicatesForever()
            && !dropsRepeat(part)
            && (entries[part] > (typed >> part & 1)
                || queue.stream().anyMatch(write -> write.part == part));
    if (doubles && !byPerson && !start.withToken()) {
      broken = "The agent has doubled a part by itself, and without the token";
    } else if (doubles
        && bounds.policy.checksPath()
        && queue.stream().anyMatch(write -> write.repeat && write.part != part)) {
      broken = "A second part has an unproven repeat on its way";
    }
    agent.add(part, start);
    if (arrives) {
      leaves(part, start.withToken() && agent.parts[part].history().effective().isEmpty(), doubles);
    }
    if (!answered) {
      restarted();
      agent.restart();
    } else if (bounds.policy.hasStore()) {
      agent.end(part, SendResult.accepted(""));
    } else {
      agent.end(
          part,
          arrives ? new SendResult(SendResult.Kind.ACCEPTED, "", "7") : SendResult.unknown(""));
    }
    return true;
  }

  private boolean isRetried(int part) {
    agent.retry(part);
    return true;
  }

  private boolean isTyped(int part) {
    typed |= 1 << part;
    return ++entries[part] == 1;
  }

  private boolean isCopied() {
    sentUnknown = 0;
    agent.restart();
    return true;
  }

  /** After the copy was made, anything may be sent once, whatever the rules say. */
  private boolean sendsUnknown(int part) {
    boolean first = (sentUnknown & 1 << part) == 0 && !isStored(part);
    sentUnknown |= 1 << part;
    made = Math.max(made, part + 1);
    leaves(part, false, queue.stream().anyMatch(write -> write.part == part));
    return first;
  }

  private void leaves(int part, boolean withToken, boolean doubles) {
    if (bounds.policy.hasStore()) {
      queue =
          Stream.concat(queue.stream(), Stream.of(new Write(part, withToken, doubles, false)))
              .toList();
    } else {
      store(part);
    }
  }

  private boolean goesBack(boolean restored) {
    sentUnknown = -1;
    restarted();
    if (restored) {
      agent.restore();
    }
    told = restored;
    return restored || allowsAnotherRepeat(true);
  }

  private boolean losesLedger() {
    restarted();
    agent = new SmallRoute(bounds.policy, bounds.parts, SmallRoute.BIRTH);
    told = true;
    return allowsAnotherRepeat(false);
  }

  private boolean crashes() {
    restarted();
    agent.restart();
    return true;
  }

  private boolean resumes() {
    agent.resume();
    return allowsAnotherRepeat(true);
  }

  private boolean allowsAnotherRepeat(boolean sameLedger) {
    tokenLanded = sameLedger ? tokenLanded : 0;
    queue =
        queue.stream()
            .map(
                write ->
                    new Write(write.part, write.withToken && sameLedger, false, write.overtaken))
            .toList();
    return true;
  }

  /** Equal for two states with the same future, but for the faults that are left. */
  long key() {
    // Parts differ only in their names. So they are listed in the ledger's order.
    long[] known = new long[bounds.parts];
    long[] ranks = new long[bounds.parts];
    List<Integer> order = new ArrayList<>(bounds.parts);
    for (int part = 0; part < bounds.parts; part++) {
      known[part] = plantKnows(part);
      ranks[part] = agent.rank(part);
      order.add(part);
    }
    order.sort(
        (one, two) ->
            ranks[one] != ranks[two]
                ? Long.compare(ranks[one], ranks[two])
                : Long.compare(known[one], known[two]));
    StateKey out = new StateKey();
    out.put(sentUnknown < 0)
        .put(stalled)
        .put(told && agent.each().count() < made)
        .put(queue.size());
    order.forEach(part -> out.put(known[part]));
    queue.forEach(
        write ->
            out.put(order.indexOf(write.part))
                .put(write.repeat)
                .put(write.withToken)
                .put(write.overtaken));
    agent.describe(order, out);
    return out.value;
  }

  private long plantKnows(int part) {
    int place = 0;
    while (place < queue.size() && queue.get(place).part != part) {
      place++;
    }
    return new StateKey()
        .put(part < made)
        .put(bounds.policy.resends() ? entries[part] : Math.min(1, entries[part]))
        .put(sentUnknown >> part & 1)
        .put(typed >> part & 1)
        .put(bounds.policy.hasStore() ? 0 : remembered >> part & 1)
        .put(tokenLanded >> part & 1)
        .put(place)
        .value;
  }
}
