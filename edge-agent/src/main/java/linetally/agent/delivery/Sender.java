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
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.LookupRules;
import linetally.agent.rules.Permission;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.SendResult;
import linetally.agent.rules.Witness;

/** Chooses what a route sends next, and collects the outcomes. */
final class Sender {
  /** How many events one broken connection can leave in doubt. */
  private static final int WINDOW = 64;

  private static final int DEDUPLICATED_WINDOW = 512;
  private static final int MAX_CANDIDATES = 512;
  private static final long LONGEST_BACK_OFF = 10_000;

  private record Flight(
      ActiveDelivery delivery,
      CompletableFuture<SendResult> outcome,
      Witness witness,
      boolean alone) {}

  private final Route route;
  private final WorkingSet workingSet;
  private final UnconfirmedWindow window;
  private final RandomGenerator random;
  private final BlockedAddresses blocked;
  private final List<Flight> flights = new ArrayList<>();
  private final List<Flight> landed = new ArrayList<>();
  private ConnectionState state = new ConnectionState.Connecting();
  private boolean wasDown;
  private long connectedAt;
  private long reachableSince;
  private long sends;

  /** After a failure, events go one at a time until one is accepted. */
  private int failures;

  private long sendAt;
  private boolean alone;
  private boolean lastUnknown;

  Sender(
      Route route,
      WorkingSet workingSet,
      BlockedAddresses blocked,
      long sends,
      RandomGenerator random) {
    this.blocked = blocked;
    this.route = route;
    this.workingSet = workingSet;
    this.window = workingSet.window();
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
  boolean connected(RouteTime now) {
    ConnectionState before = state;
    state = route.target().state();
    wasDown |= state instanceof ConnectionState.Down;
    if (state.equals(before) || !(state instanceof ConnectionState.Up)) {
      return false;
    }
    connectedAt = now.millis();
    if (wasDown || reachableSince == 0) {
      reachableSince = now.millis();
      tryAgain();
    } else if (!lastUnknown && flights.isEmpty()) {
      // A connection that our own probe broke is no news, and must not bring on the next probe.
      window.startPausesAgain();
    }
    wasDown = false;
    return true;
  }

  void tryAgain() {
    sendAt = 0;
    blocked.tryAgain();
    window.startPausesAgain();
  }

  /** Notes the outcomes that {@link #poll} set aside, and returns whether there were any. */
  boolean collect(RouteTime now) {
    for (Flight flight : landed) {
      ActiveDelivery delivery = flight.delivery();
      SendResult result = flight.outcome().join();
      if (!delivery.repeat() && result.kind().mayHaveActed()) {
        delivery.witness = flight.witness();
      }
      workingSet.note(delivery, new HistoryEvent.AttemptEnded(result), now);
      delivery.lookAt = LookupRules.next(delivery.history, route.policy(), now);
      pace(flight, result, now);
    }
    boolean any = !landed.isEmpty();
    landed.clear();
    return any;
  }

  private void pace(Flight flight, SendResult result, RouteTime now) {
    lastUnknown = result.kind() == SendResult.Kind.UNKNOWN;
    // A send that had no effect has probed nothing.
    if (flight.delivery().probe && result.kind().mayHaveActed()) {
      window.probed(now);
    }
    switch (result.kind()) {
      case ACCEPTED, ALTERED -> {
        failures = 0;
        blocked.accepted(flight.delivery());
      }
      case EVENT_REJECTED -> {}
      case NOT_SENT, UNKNOWN, ROUTE_REJECTED -> {
        if (result.kind() == SendResult.Kind.ROUTE_REJECTED) {
          blocked.add(flight.delivery(), result.detail(), now);
        }
        failures = flight.alone() ? failures + 1 : Math.max(failures, 1);
        long pause = Math.min(LONGEST_BACK_OFF, 10L << Math.min(failures, 20));
        sendAt = now.millis() + pause + random.nextLong(pause / 4 + 1);
      }
    }
  }

  /** The events that would go next, in order, once the store has been asked about them. */
  List<ActiveDelivery> candidates(RouteTime now) {
    if (!(state instanceof ConnectionState.Up)
        || now.millis() < sendAt
        || (window.silent() && !window.probeDue(now))) {
      return List.of();
    }
    Stream<ActiveDelivery> waiting =
        workingSet.all().stream()
            .filter(delivery -> delivery.sendable() && !blocked.blocked(delivery, now));
    if (window.silent()) {
      return waiting.min(Comparator.comparingLong(Sender::turnToProbe)).stream().toList();
    }
    return waiting.limit(MAX_CANDIDATES).toList();
  }

  /** A person's retry, which would lapse; then the next that waits; then the resends in turn. */
  private static long turnToProbe(ActiveDelivery delivery) {
    return delivery.history.retry() != null
        ? -2
        : delivery.repeat() ? requireNonNull(delivery.history.lastAttempt()).start().send() : -1;
  }

  /**
   * Notes the start of an attempt for each event that may go now. Nothing is sent before the
   * commit.
   */
  List<ActiveDelivery> begin(List<ActiveDelivery> candidates, RouteTime now) {
    List<ActiveDelivery> batch = new ArrayList<>();
    int most =
        Math.min(
            route.target().window(),
            route.policy().deduplicatesForever() ? DEDUPLICATED_WINDOW : WINDOW);
    alone &= !flights.isEmpty();
    for (ActiveDelivery delivery : candidates) {
      int underWay = flights.size() + batch.size();
      boolean single =
          failures > 0 || window.silent() || suspect(delivery) || blocked.refused(delivery);
      if (alone || underWay >= (single ? 1 : most)) {
        break;
      }
      boolean cleared =
          !delivery.asked
              && (!delivery.needsClearing(route.policy()) || now.millis() <= delivery.clearedUntil);
      boolean room = window.silent() || delivery.unseenSend != 0 || window.hasRoom();
      if (!cleared || !room) {
        if (delivery.repeat()) {
          continue;
        }
        break;
      }
      // A permission can lapse while the event waits for its turn.
      workingSet.decide(delivery, now);
      Permission permission = delivery.next.send();
      if (permission != null) {
        workingSet.note(
            delivery,
            new HistoryEvent.AttemptStarted(
                ++sends, workingSet.destination(), workingSet.anchor(), permission),
            now);
        delivery.probe = window.silent();
        delivery.clearedUntil = -1;
        delivery.lookAt = RouteTime.NEVER;
        batch.add(delivery);
        alone = single;
      }
    }
    return batch;
  }

  /**
   * An event that was under way at two broken connections goes alone, in case it is what breaks
   * them.
   */
  private static boolean suspect(ActiveDelivery delivery) {
    List<Attempt> attempts = delivery.history.effective();
    return attempts.size() >= 2
        && attempts.subList(attempts.size() - 2, attempts.size()).stream()
            .allMatch(attempt -> attempt.is(SendResult.Kind.UNKNOWN));
  }

  /** Sends the batch, whose attempts are now on disk. */
  void send(List<ActiveDelivery> batch, RouteTime now, Runnable wake) {
    if (batch.isEmpty()) {
      return;
    }
    List<CompletableFuture<SendResult>> outcomes =
        ((ConnectionState.Up) state).send(batch.stream().map(delivery -> delivery.event).toList());
    for (int i = 0; i < batch.size(); i++) {
      ActiveDelivery delivery = batch.get(i);
      flights.add(
          new Flight(
              delivery,
              outcomes.get(i),
              new Witness(delivery.event.actionId().text(), now.millis(), connectedAt),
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

  ConnectionState state() {
    return state;
  }

  /** When the target last came back from being unreachable. */
  long reachableSince() {
    return reachableSince;
  }

  Optional<String> refusal() {
    return blocked.cause();
  }

  long sends() {
    return sends;
  }
}
