package linetally.agent.delivery.send;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import linetally.agent.adapter.spi.ConnectionState;
import linetally.agent.adapter.spi.Target;
import linetally.agent.delivery.state.ActiveDelivery;
import linetally.agent.delivery.state.UnconfirmedWindow;
import linetally.agent.delivery.state.WorkingSet;
import linetally.agent.event.Event;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.RepeatRule;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.SendGate;
import linetally.agent.rules.SendResult;
import linetally.agent.support.Async;
import linetally.agent.support.Backoff;
import linetally.agent.support.Memory;
import org.jspecify.annotations.Nullable;

/** Chooses what a route sends next, and collects the results. */
public final class Sender {
  /** How many events one broken connection can leave in doubt. */
  public static final int WINDOW = 64;

  private static final int DEDUPLICATED_WINDOW = 512;
  private static final int MAX_CANDIDATES = 512;
  private static final int FEW_FAILURES = 5;
  private static final Backoff PAUSES = new Backoff(10, 10_000);

  private record Send(
      ActiveDelivery delivery, CompletableFuture<SendResult> result, boolean alone, boolean test) {}

  private final Target target;
  private final WorkingSet workingSet;
  private final UnconfirmedWindow window;
  private final RandomGenerator random;
  private final BlockedAddresses blocked;
  private final TestSends tests;
  private final List<Send> underWay = new ArrayList<>();
  private final List<Send> ended = new ArrayList<>();
  private ConnectionState connection = new ConnectionState.Connecting();
  private boolean wasDown;

  private long reachableSince;

  /** After a failure, events go one at a time until one is accepted. */
  private int failures;

  /** It stays the choice until it is sent, so that none displaces it while it is looked up. */
  private @Nullable ActiveDelivery chosen;

  private long sendAt;
  private boolean alone;
  private boolean lastUnknown;
  private String lastFailure = "";

  public Sender(
      Target target, WorkingSet workingSet, BlockedAddresses blocked, RandomGenerator random) {
    this.target = target;
    this.workingSet = workingSet;
    this.window = workingSet.window();
    this.blocked = blocked;
    this.random = random;
    this.tests = new TestSends(workingSet.policy());
  }

  /** Sets aside the attempts that have ended. The clock is read later, so none is dated early. */
  public void poll() {
    underWay.removeIf(send -> send.result().isDone() && ended.add(send));
  }

  /** Looks at the connection, and returns whether it is a new connection. */
  public boolean connected(RouteTime now) {
    ConnectionState before = connection;
    connection = target.state();
    wasDown |= connection instanceof ConnectionState.Down;
    if (connection.equals(before) || !isUp()) {
      return false;
    }

    if (wasDown || reachableSince == 0) {
      reachableSince = now.millis();
      tryAgain();
    } else if (!lastUnknown && underWay.isEmpty()) {
      // A connection that a test send broke is no news, and must not bring on the next one.
      tests.startPausesAgain();
    }
    wasDown = false;
    return true;
  }

  public void tryAgain() {
    sendAt = 0;
    blocked.tryAgain();
    tests.startPausesAgain();
  }

  /** Looks for the unseen sends, and allows a test send, at once. */
  public void testNow(RouteTime now) {
    tests.reset();
    window.lookSoon(now);
  }

  /** Notes the results that {@link #poll} set aside, and returns whether there were any. */
  public boolean collect(RouteTime now) {
    for (Send send : ended) {
      SendResult result = send.result().join().under(workingSet.policy());
      workingSet.add(send.delivery(), new HistoryEvent.AttemptEnded(result), now);
      pace(send, result, now);
    }
    boolean any = !ended.isEmpty();
    ended.clear();
    return any;
  }

  private void pace(Send send, SendResult result, RouteTime now) {
    lastUnknown = result.kind() == SendResult.Kind.UNKNOWN;
    // A send that had no effect has tested nothing.
    if (send.test() && result.kind().mayHaveActed()) {
      tests.sent(send.delivery(), now);
    }
    switch (result.kind()) {
      case ACCEPTED, ALTERED -> {
        failures = 0;
        blocked.accepted(send.delivery());
      }
      case EVENT_REJECTED -> {}
      case NOT_SENT, UNKNOWN, ROUTE_REJECTED -> {
        if (result.kind() == SendResult.Kind.ROUTE_REJECTED) {
          blocked.add(send.delivery(), result.detail(), now);
        }
        lastFailure = result.detail();
        failures = send.alone() ? failures + 1 : Math.max(failures, 1);
        // A long run of bad parts must not keep a good one from being tried.
        failures =
            target.awaitsOthers(send.delivery().event().actionId())
                ? Math.min(failures, FEW_FAILURES)
                : failures;
        sendAt = now.millis() + Backoff.spread(PAUSES.after(failures), random);
      }
    }
  }

  /** The events that would go next, in order, once the store has been asked about them. */
  public List<ActiveDelivery> candidates(RouteTime now) {
    RouteEvidence route = workingSet.evidence();
    if (!window.silent()) {
      tests.reset();
    }
    if (!isUp() || !SendGate.isOpen(route) || now.millis() < sendAt) {
      // While a route stands, people enter its parts by hand.
      workingSet.all().forEach(delivery -> delivery.lookups().expire());
      return List.of();
    }
    if (window.silent() && !idle()) {
      return List.of();
    }
    List<ActiveDelivery> free = new ArrayList<>();
    List<ActiveDelivery> mayRepeat = new ArrayList<>();
    for (ActiveDelivery delivery : workingSet.all()) {
      if (free.size() == MAX_CANDIDATES && !window.silent()) {
        break;
      }
      if (delivery.sendable() && !blocked.blocked(delivery, now)) {
        switch (SendGate.turn(delivery.candidate(), route, now)) {
          case NOW -> free.add(delivery);
          case WITH_TOKEN -> mayRepeat.add(delivery);
          case LATER -> {}
        }
      }
      if (delivery.history().holdsUpLaterEvents(route.policy(), now)) {
        if (delivery.history().status().reason() != null) {
          delivery.lookups().ask(now.millis(), now);
        }
        break;
      }
    }
    if (!free.isEmpty() && !window.silent()) {
      return free;
    }
    // A send that is under way may prove the path at no risk.
    boolean needsProbe = window.silent() || window.unseen().isEmpty();
    List<ActiveDelivery> open = free.isEmpty() && needsProbe ? mayRepeat : free;
    if (chosen == null || !open.contains(chosen)) {
      Optional<ActiveDelivery> best =
          free.isEmpty()
              ? open.stream()
                  .max(Comparator.comparing(ActiveDelivery::candidate, RepeatRule.PROVES_MOST))
              : tests.next(free, now);
      chosen = best.orElse(null);
    }
    return chosen == null ? List.of() : List.of(chosen);
  }

  /** Starts an attempt for each delivery that may go now. Nothing is sent before the commit. */
  public List<ActiveDelivery> begin(
      List<ActiveDelivery> candidates, BooleanSupplier mayProbe, RouteTime now) {
    List<ActiveDelivery> batch = new ArrayList<>();
    int most =
        Math.min(
            target.window(),
            workingSet.policy().deduplicatesForever() ? DEDUPLICATED_WINDOW : WINDOW);
    alone &= !underWay.isEmpty();
    for (ActiveDelivery delivery : candidates) {
      boolean single =
          failures > 0
              || window.silent()
              || delivery.history().mayBreakConnections()
              || blocked.refused(delivery);
      if (alone || underWay.size() + batch.size() >= (single ? 1 : most)) {
        break;
      }
      boolean cleared = SendGate.isCleared(delivery.candidate(), workingSet.evidence(), now);
      boolean room = window.silent() || window.holds(delivery) || window.hasRoom();
      if (!cleared || !room) {
        if (delivery.repeat()) {
          continue;
        }
        break;
      }
      // A permission can lapse while the event waits for its turn.
      workingSet.state().decide(delivery, now);
      Optional<HistoryEvent.AttemptStarted> attempt =
          SendGate.attempt(delivery.candidate(), workingSet.evidence(), now);
      if (attempt.isPresent() && (!attempt.get().withToken() || mayProbe.getAsBoolean())) {
        workingSet.add(delivery, attempt.get(), now);
        batch.add(delivery);
        alone = single;
        chosen = null;
      }
    }
    return batch;
  }

  /** Sends the batch, whose attempts are now on disk. */
  public void send(List<ActiveDelivery> batch, Runnable wake) {
    if (batch.isEmpty()) {
      return;
    }
    List<Event> events = batch.stream().map(ActiveDelivery::event).toList();
    // A target makes one message at a time.
    long largest = events.stream().mapToLong(Event::treeSize).max().orElseThrow();
    List<CompletableFuture<SendResult>> results =
        Memory.PROCESS.during(largest, () -> ((ConnectionState.Up) connection).send(events));
    for (int i = 0; i < batch.size(); i++) {
      underWay.add(new Send(batch.get(i), results.get(i), alone, window.silent()));
    }
    // One step for the whole batch. The loop's own tick collects those that end before a slow one.
    Async.whenDone(CompletableFuture.allOf(results.toArray(new CompletableFuture<?>[0])), wake);
  }

  public boolean idle() {
    return underWay.isEmpty();
  }

  public boolean isUp() {
    return connection instanceof ConnectionState.Up;
  }

  public ConnectionState connection() {
    return connection;
  }

  /** When the target last came back from being unreachable. */
  public long reachableSince() {
    return reachableSince;
  }

  public Optional<String> refusal() {
    return blocked.cause();
  }

  /** Why the last send failed, or nothing if one has been accepted since. */
  public String lastFailure() {
    return failures == 0 ? "" : lastFailure;
  }
}
