package linetally.agent.delivery;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import linetally.agent.ledger.Progress;
import linetally.agent.ledger.Recorded;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.Fact;
import linetally.agent.rules.Moment;
import linetally.agent.rules.Note;
import linetally.agent.rules.Outcome;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Rules;
import linetally.agent.rules.Situation;
import linetally.agent.rules.Standing;
import linetally.agent.rules.State;
import org.jspecify.annotations.Nullable;

/**
 * The bounded set of events that a route's loop holds in memory. Everything else waits in the
 * ledger, so memory grows neither with the backlog nor with the cases. Every note passes through
 * here, and is followed at once by what the rules make of it.
 */
final class Hand {
  private static final int SPARE_EVENTS = 4_000;

  private final Policy policy;
  private final String destination;
  private final long memory;
  private final Doubt doubt;
  private final Incidents incidents;
  private final Pulse pulse;
  private final Map<Long, Tracked> byPosition = new HashMap<>();

  /** Each step goes through them several times, which a tree was too slow for. */
  private final List<Tracked> events = new ArrayList<>();

  private boolean tidy = true;
  private final Map<State, Long> counts = new EnumMap<>(State.class);
  private long bytes;
  private @Nullable String anchor;

  Hand(Route route, Progress start, long memory, Doubt doubt, Incidents incidents, Pulse pulse) {
    this.pulse = pulse;
    this.memory = memory;
    this.policy = route.policy();
    this.destination = route.destination();
    this.doubt = doubt;
    this.incidents = incidents;
    this.counts.putAll(start.counts());
    this.anchor = start.anchor();
  }

  /** In recorded order. */
  Collection<Tracked> all() {
    tidyUp();
    return events;
  }

  private void tidyUp() {
    if (!tidy) {
      events.removeIf(tracked -> tracked.dropped);
      events.sort(Comparator.comparingLong(tracked -> tracked.position));
      tidy = true;
    }
  }

  @Nullable Tracked get(long position) {
    return byPosition.get(position);
  }

  boolean holds(long position) {
    return byPosition.containsKey(position);
  }

  boolean full() {
    return byPosition.size() > policy.maxUnconfirmed() + SPARE_EVENTS || bytes > memory;
  }

  long memory() {
    return memory;
  }

  Tracked take(Recorded recorded, Moment now) {
    Tracked tracked = new Tracked(recorded, now);
    if (byPosition.put(tracked.position, tracked) != null) {
      throw new IllegalStateException("Position " + tracked.position + " was taken up twice");
    }
    if (events.size() > 2 * byPosition.size() + SPARE_EVENTS) {
      tidyUp();
    }
    tidy &= events.isEmpty() || events.get(events.size() - 1).position < tracked.position;
    events.add(tracked);
    bytes += tracked.event.json().length;
    if (tracked.sending()) {
      note(tracked, new Fact.Ended(Outcome.unknown("the agent stopped during the attempt")), now);
    } else {
      doubt.place(tracked);
      decide(tracked, now);
    }
    return tracked;
  }

  void drop(Tracked tracked) {
    byPosition.remove(tracked.position);
    tracked.dropped = true;
    tidy = false;
    bytes -= tracked.event.json().length;
    doubt.forget(tracked);
  }

  void note(Tracked tracked, Fact fact, Moment now) {
    boolean seenBefore = tracked.history.seen();
    append(tracked, fact, now);
    if (!seenBefore && tracked.history.seen()) {
      doubt.seen(tracked, now);
      Attempt attempt = tracked.history.lastEffective();
      if (fact instanceof Fact.Looked && attempt != null && attempt.ended().sameRun(now)) {
        pulse.seen(now, now.millis() - attempt.ended().millis());
      }
    }
    doubt.place(tracked);
    decide(tracked, now);
  }

  /** Asks the rules, and notes a change of standing. */
  void decide(Tracked tracked, Moment now) {
    Situation situation =
        new Situation(now, doubt.lastSeenSend(), incidents.suspended(), destination);
    tracked.step = Rules.next(tracked.history, policy, situation);
    Standing standing = tracked.step.standing();
    if (!standing.equals(tracked.history.standing())) {
      append(tracked, new Fact.Moved(standing, incidents.behind(tracked.history, standing)), now);
      if (standing.state() == State.CONFIRMED
          && standing.confirmedBy() != Standing.Confirmer.PERSON) {
        anchor = tracked.event.actionId().text();
        pulse.confirmed(now);
      }
    }
  }

  /** Asks the rules again about the events for which time alone may have changed the answer. */
  void reconsider(Moment now) {
    for (Tracked tracked : all()) {
      if (tracked.step.askAgainAt() <= now.millis()) {
        decide(tracked, now);
      }
    }
  }

  private void append(Tracked tracked, Fact fact, Moment now) {
    Note note = new Note(now, fact);
    count(tracked.history.standing().state(), -1);
    tracked.history = tracked.history.with(note);
    count(tracked.history.standing().state(), 1);
    tracked.uncommitted.add(note);
  }

  private void count(State state, long change) {
    if (state != State.READY) {
      counts.merge(state, change, Long::sum);
    }
  }

  Map<State, Long> counts() {
    return new EnumMap<>(counts);
  }

  Doubt doubt() {
    return doubt;
  }

  Policy policy() {
    return policy;
  }

  String destination() {
    return destination;
  }

  /** The action id of the entry that was confirmed last. */
  @Nullable String anchor() {
    return anchor;
  }
}
