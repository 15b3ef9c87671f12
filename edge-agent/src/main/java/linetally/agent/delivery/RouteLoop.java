package linetally.agent.delivery;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import linetally.agent.ledger.DeliveryChange;
import linetally.agent.ledger.Incident;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.RouteTime;
import linetally.agent.support.Clocks;

/**
 * One route's work, a step at a time. A step takes in what has happened, commits what the rules
 * make of it, and only then sends. One thread calls {@link #step}; any may call the rest.
 */
public final class RouteLoop {
  /** The longest that the caller should wait between steps. */
  private static final long TICK = 50;

  private record Request(Consumer<RouteTime> action, CompletableFuture<Boolean> done) {}

  private final Route route;
  private final RouteMetrics metrics = new RouteMetrics();
  private final RouteLedger ledger;
  private final Clocks clocks;
  private final Runnable wake;
  private final long run;
  private final long origin;
  private final RouteIncidents incidents;
  private final WorkingSet workingSet;
  private final DeliveryPager pager;
  private final Sender sender;
  private final StoreClient store;
  private final RollbackDetector inheritance;
  private final LookupScheduler lookups;
  private final DecisionQueue decisions;
  private final BlockingQueue<Request> requests = new ArrayBlockingQueue<>(64);
  private boolean paused;
  private volatile boolean stopping;
  private volatile RouteCondition condition = RouteCondition.CONNECTING;

  /**
   * Takes up the route where the ledger left it.
   *
   * @param memory about how many bytes of events it may hold
   * @param wake called, on any thread, when the next step has something to do
   */
  public RouteLoop(
      Route route,
      RouteLedger ledger,
      long memory,
      Clocks clocks,
      RandomGenerator random,
      Runnable wake) {
    this.route = route;
    this.ledger = ledger;
    this.clocks = clocks;
    this.wake = wake;
    RouteCheckpoint start = ledger.checkpoint();
    run = start.clock() + 1;
    origin = clocks.monotonic();
    paused = start.paused();
    RouteTime now = new RouteTime(run, run, clocks.wall());
    incidents = new RouteIncidents(route, start);
    workingSet =
        new WorkingSet(
            route,
            start,
            memory,
            new UnconfirmedWindow(route.policy(), start.lastSeenSend(), memory / 2),
            incidents,
            metrics);
    BlockedAddresses blocked = new BlockedAddresses(route.target());
    pager = new DeliveryPager(ledger, route.policy(), workingSet, blocked, now);
    sender = new Sender(route, workingSet, blocked, start.sends(), random);
    store = new StoreClient(route, metrics, wake);
    inheritance = new RollbackDetector(ledger, route.policy(), workingSet, store, incidents, now);
    List.copyOf(workingSet.all()).forEach(delivery -> inheritance.lookIfInherited(delivery, now));
    lookups = new LookupScheduler(route, workingSet, store, incidents, inheritance);
    decisions = new DecisionQueue(workingSet, pager, store);
    ledger.onRecorded(wake);
  }

  /** Does what can be done now, and returns how many milliseconds the next step can wait. */
  public long step() {
    sender.poll();
    store.poll();
    RouteTime now = new RouteTime(run, run + clocks.monotonic() - origin, clocks.wall());

    boolean worked = sender.collect(now);
    if (sender.connected(now)) {
      store.tryAgain();
    }
    worked |= store.collect(now);
    List<Request> served = new ArrayList<>();
    requests.drainTo(served);
    served.forEach(request -> request.action().accept(now));
    worked |= decisions.step(now);
    for (ActiveDelivery taken : pager.fetch(now, store.answers())) {
      inheritance.lookIfInherited(taken, now);
      worked = true;
    }
    workingSet.reconsider(now);
    workingSet.window().update(now);
    incidents.update(sender, store, workingSet.window(), now);

    List<ActiveDelivery> candidates =
        paused || stopping || !inheritance.checked() ? List.of() : sender.candidates(now);
    boolean storeIsDown = workingSet.policy().looksFirst() && !store.answers();
    List<ActiveDelivery> batch = sender.begin(storeIsDown ? List.of() : candidates, now);
    // The lookup runs while the commit waits for the disk.
    long lookAt = lookups.start(candidates, now);
    commit(now);
    sender.send(batch, now, wake);
    served.forEach(request -> request.done().complete(true));
    decisions.committed();

    worked |= inheritance.step(now);
    condition = condition(sender.state());
    metrics.stepped(now);
    return worked || !batch.isEmpty() ? 0 : Math.max(1, Math.min(TICK, lookAt - now.millis()));
  }

  private void commit(RouteTime now) {
    List<DeliveryChange> changes = pager.putAway(now);
    RouteCheckpoint before = ledger.checkpoint();
    List<Incident> open = incidents.open();
    if (!changes.isEmpty()
        || paused != before.paused()
        || !open.equals(before.incidents())
        || !Objects.equals(inheritance.rollback(), before.rollback())) {
      ledger.commit(
          new RouteCheckpoint(
              now.millis(),
              pager.untouched(),
              pager.active(),
              pager.unrechecked(),
              sender.sends(),
              workingSet.window().lastSeenSend(),
              workingSet.anchor(),
              paused,
              inheritance.rollback(),
              workingSet.counts(),
              open,
              incidents.count()),
          changes);
    }
  }

  private RouteCondition condition(ConnectionState state) {
    if (paused) {
      return RouteCondition.PAUSED;
    }
    if (state instanceof ConnectionState.Down
        || sender.refusal().isPresent()
        || store.outage().isPresent()) {
      return RouteCondition.BLOCKED;
    }
    if (state instanceof ConnectionState.Connecting) {
      return RouteCondition.CONNECTING;
    }
    return !inheritance.checked()
        ? RouteCondition.STARTING
        : workingSet.window().silent() ? RouteCondition.SILENT : RouteCondition.RUNNING;
  }

  public Route route() {
    return route;
  }

  public RouteMetrics metrics() {
    return metrics;
  }

  public RouteCondition condition() {
    return condition;
  }

  /** Stops sending until {@link #resume}, also across restarts. Recording and lookups go on. */
  public CompletableFuture<Boolean> pause() {
    return request(now -> paused = true);
  }

  /**
   * Ends a pause and a suspension of resends, and tries at once whatever was waiting out a pause.
   */
  public CompletableFuture<Boolean> resume() {
    return request(
        now -> {
          paused = false;
          incidents.resume();
          inheritance.resume();
          sender.tryAgain();
          store.tryAgain();
          workingSet.all().forEach(delivery -> workingSet.decide(delivery, now));
        });
  }

  /**
   * Decides cases. Each event is looked up afresh first, unless the store is down.
   *
   * @return for each proposal, whether it was applied. It fails if too many are waiting.
   */
  public List<CompletableFuture<Boolean>> decide(List<PendingDecision> proposals) {
    List<CompletableFuture<Boolean>> results = proposals.stream().map(decisions::offer).toList();
    wake.run();
    return results;
  }

  /** The result is true once the request is committed, and false if too many are waiting. */
  private CompletableFuture<Boolean> request(Consumer<RouteTime> action) {
    Request request = new Request(action, new CompletableFuture<>());
    if (!requests.offer(request)) {
      request.done().complete(false);
    }
    wake.run();
    return request.done();
  }

  /** Starts no more attempts. */
  public void stop() {
    stopping = true;
    wake.run();
  }

  /**
   * Whether the loop was told to stop, and every attempt's outcome is committed. Ask between steps.
   */
  public boolean stopped() {
    return stopping && sender.idle();
  }
}
