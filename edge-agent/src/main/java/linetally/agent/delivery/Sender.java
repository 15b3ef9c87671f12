package linetally.agent.delivery;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.Fact;
import linetally.agent.rules.Lookups;
import linetally.agent.rules.Moment;
import linetally.agent.rules.Outcome;
import linetally.agent.rules.Permission;
import linetally.agent.rules.Witness;

/** Chooses what a route sends next, and collects the outcomes. */
final class Sender {
  /** How many events one broken connection can leave in doubt. */
  private static final int WINDOW = 64;

  private static final int DEDUPLICATED_WINDOW = 512;
  private static final int MAX_CANDIDATES = 512;
  private static final long LONGEST_BACK_OFF = 10_000;

  private record Flight(
      Tracked tracked, CompletableFuture<Outcome> outcome, Witness witness, boolean alone) {}

  private final Route route;
  private final Hand hand;
  private final Doubt doubt;
  private final RandomGenerator random;
  private final Refusals refusals;
  private final List<Flight> flights = new ArrayList<>();
  private final List<Flight> landed = new ArrayList<>();
  private Link link = new Link.Connecting();
  private boolean wasDown;
  private long connectedAt;
  private long reachableSince;
  private long sends;

  /** After a failure, events go one at a time until one is accepted. */
  private int failures;

  private long sendAt;
  private boolean alone;
  private boolean lastUnknown;

  Sender(Route route, Hand hand, Refusals refusals, long sends, RandomGenerator random) {
    this.refusals = refusals;
    this.route = route;
    this.hand = hand;
    this.doubt = hand.doubt();
    this.sends = sends;
    this.random = random;
  }

  /**
   * Sets aside the attempts that have ended. The clock is read afterwards, so no end is dated
   * early.
   */
  void poll() {
    flights.removeIf(flight -> flight.outcome().isDone() && landed.add(flight));
  }

  /** Looks at the link, and returns whether it is a new connection. */
  boolean connected(Moment now) {
    Link before = link;
    link = route.target().link();
    wasDown |= link instanceof Link.Down;
    if (link.equals(before) || !(link instanceof Link.Up)) {
      return false;
    }
    connectedAt = now.millis();
    if (wasDown || reachableSince == 0) {
      reachableSince = now.millis();
      tryAgain();
    } else if (!lastUnknown && flights.isEmpty()) {
      // A connection that our own probe broke is no news, and must not bring on the next probe.
      doubt.startPausesAgain();
    }
    wasDown = false;
    return true;
  }

  void tryAgain() {
    sendAt = 0;
    refusals.tryAgain();
    doubt.startPausesAgain();
  }

  /** Notes the outcomes that {@link #poll} set aside, and returns whether there were any. */
  boolean collect(Moment now) {
    for (Flight flight : landed) {
      Tracked tracked = flight.tracked();
      Outcome outcome = flight.outcome().join();
      if (!tracked.repeat() && outcome.kind().mayHaveActed()) {
        tracked.witness = flight.witness();
      }
      hand.note(tracked, new Fact.Ended(outcome), now);
      tracked.lookAt = Lookups.next(tracked.history, route.policy(), now);
      pace(flight, outcome, now);
    }
    boolean any = !landed.isEmpty();
    landed.clear();
    return any;
  }

  private void pace(Flight flight, Outcome outcome, Moment now) {
    lastUnknown = outcome.kind() == Outcome.Kind.UNKNOWN;
    // A send that had no effect has probed nothing.
    if (flight.tracked().probe && outcome.kind().mayHaveActed()) {
      doubt.probed(now);
    }
    switch (outcome.kind()) {
      case ACCEPTED, ALTERED -> {
        failures = 0;
        refusals.accepted(flight.tracked());
      }
      case REJECTED -> {}
      case NOT_SENT, UNKNOWN, REFUSED -> {
        if (outcome.kind() == Outcome.Kind.REFUSED) {
          refusals.add(flight.tracked(), outcome.detail(), now);
        }
        failures = flight.alone() ? failures + 1 : Math.max(failures, 1);
        long pause = Math.min(LONGEST_BACK_OFF, 10L << Math.min(failures, 20));
        sendAt = now.millis() + pause + random.nextLong(pause / 4 + 1);
      }
    }
  }

  /** The events that would go next, in order, once the store has been asked about them. */
  List<Tracked> candidates(Moment now) {
    if (!(link instanceof Link.Up)
        || now.millis() < sendAt
        || (doubt.silent() && !doubt.probeDue(now))) {
      return List.of();
    }
    Stream<Tracked> waiting =
        hand.all().stream()
            .filter(tracked -> tracked.sendable() && !refusals.blocked(tracked, now));
    if (doubt.silent()) {
      return waiting.min(Comparator.comparingLong(Sender::turnToProbe)).stream().toList();
    }
    return waiting.limit(MAX_CANDIDATES).toList();
  }

  /** A person's retry, which would lapse; then the next that waits; then the resends in turn. */
  private static long turnToProbe(Tracked tracked) {
    return tracked.history.retry() != null
        ? -2
        : tracked.repeat() ? requireNonNull(tracked.history.lastAttempt()).start().send() : -1;
  }

  /**
   * Notes the start of an attempt for each event that may go now. Nothing is sent before the
   * commit.
   */
  List<Tracked> begin(List<Tracked> candidates, Moment now) {
    List<Tracked> batch = new ArrayList<>();
    int window =
        Math.min(
            route.target().window(),
            route.policy().deduplicatesForever() ? DEDUPLICATED_WINDOW : WINDOW);
    alone &= !flights.isEmpty();
    for (Tracked tracked : candidates) {
      int underWay = flights.size() + batch.size();
      boolean single =
          failures > 0 || doubt.silent() || suspect(tracked) || refusals.refused(tracked);
      if (alone || underWay >= (single ? 1 : window)) {
        break;
      }
      boolean cleared =
          !tracked.asked
              && (!tracked.needsClearing(route.policy()) || now.millis() <= tracked.clearedUntil);
      boolean room = doubt.silent() || tracked.unseenSend != 0 || doubt.hasRoom();
      if (!cleared || !room) {
        if (tracked.repeat()) {
          continue;
        }
        break;
      }
      // A permission can lapse while the event waits for its turn.
      hand.decide(tracked, now);
      Permission permission = tracked.step.send();
      if (permission != null) {
        hand.note(
            tracked, new Fact.Started(++sends, hand.destination(), hand.anchor(), permission), now);
        tracked.probe = doubt.silent();
        tracked.clearedUntil = -1;
        tracked.lookAt = Moment.NEVER;
        batch.add(tracked);
        alone = single;
      }
    }
    return batch;
  }

  /**
   * An event that was under way at two broken connections goes alone, in case it is what breaks
   * them.
   */
  private static boolean suspect(Tracked tracked) {
    List<Attempt> attempts = tracked.history.effective();
    return attempts.size() >= 2
        && attempts.subList(attempts.size() - 2, attempts.size()).stream()
            .allMatch(attempt -> attempt.is(Outcome.Kind.UNKNOWN));
  }

  /** Sends the batch, whose attempts are now on disk. */
  void send(List<Tracked> batch, Moment now, Runnable wake) {
    if (batch.isEmpty()) {
      return;
    }
    List<CompletableFuture<Outcome>> outcomes =
        ((Link.Up) link).send(batch.stream().map(tracked -> tracked.event).toList());
    for (int i = 0; i < batch.size(); i++) {
      Tracked tracked = batch.get(i);
      flights.add(
          new Flight(
              tracked,
              outcomes.get(i),
              new Witness(tracked.event.actionId().text(), now.millis(), connectedAt),
              alone));
    }
    // A step at the half of a full window lets the next commit overlap these sends.
    if (batch.size() > WINDOW * 3 / 4) {
      var unusedHalf = outcomes.get(batch.size() / 2).thenRun(wake);
    }
    // One step for the whole batch. The loop's own tick collects those that end before a slow one.
    var unused =
        CompletableFuture.allOf(outcomes.toArray(new CompletableFuture<?>[0])).thenRun(wake);
  }

  boolean idle() {
    return flights.isEmpty();
  }

  Optional<String> rival() {
    return route.target().rival();
  }

  Link link() {
    return link;
  }

  /** When the target last came back from being unreachable. */
  long reachableSince() {
    return reachableSince;
  }

  Optional<String> refusal() {
    return refusals.cause();
  }

  long sends() {
    return sends;
  }
}
