package linetally.agent.delivery;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import linetally.agent.adapter.spi.Route;
import linetally.agent.delivery.lookup.BatchLookup;
import linetally.agent.delivery.lookup.LookupScheduler;
import linetally.agent.delivery.lookup.RollbackDetector;
import linetally.agent.delivery.lookup.StoreClient;
import linetally.agent.delivery.recovery.OldEventsCheck;
import linetally.agent.delivery.recovery.RestoredStoreCheck;
import linetally.agent.delivery.send.BlockedAddresses;
import linetally.agent.delivery.send.Sender;
import linetally.agent.delivery.send.SharedProbe;
import linetally.agent.delivery.state.ActiveDelivery;
import linetally.agent.delivery.state.DeliveryPager;
import linetally.agent.delivery.state.Rechecks;
import linetally.agent.delivery.state.RouteMetrics;
import linetally.agent.delivery.state.RouteState;
import linetally.agent.delivery.state.StepCommitter;
import linetally.agent.delivery.state.WorkingSet;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.Policy;
import linetally.agent.rules.RouteTime;
import linetally.agent.support.Clocks;

/**
 * One route's work, a step at a time. A step takes in what has happened, commits what the rules
 * make of it, and only then sends. One thread calls {@link #step}; any may call the rest, unless it
 * says between steps.
 */
public final class RouteLoop {
  private record Request(Consumer<RouteTime> action, CompletableFuture<Boolean> done) {}

  private final Route route;
  private final SharedProbe probe;
  private final Clocks clocks;
  private final Runnable wake;
  private final long run;
  private final long origin;
  private final RouteState state;
  private final WorkingSet workingSet;
  private final DeliveryPager pager;
  private final Rechecks rechecks;
  private final StepCommitter committer;
  private final BlockedAddresses blocked;
  private final Sender sender;
  private final StoreClient store;
  private final RollbackDetector rollbacks;
  private final RestoredStoreCheck restores;
  private final OldEventsCheck oldEvents;
  private final LookupScheduler lookups;
  private final GuardWatch guard;
  private final DecisionQueue decisions;
  private final RouteMonitor monitor;
  private final BlockingQueue<Request> requests = new ArrayBlockingQueue<>(64);
  private boolean hasBacklog;
  private volatile boolean stopping;
  private volatile RouteCondition condition = RouteCondition.CONNECTING;

  /**
   * Takes up the route where the ledger left it.
   *
   * @param memory about how much heap its deliveries may take
   * @param wake called, on any thread, when the next step has something to do
   */
  public RouteLoop(
      Route route,
      RouteLedger ledger,
      SharedProbe probe,
      long memory,
      Clocks clocks,
      RandomGenerator random,
      Runnable wake) {
    this.route = route;
    this.probe = probe;
    this.clocks = clocks;
    this.wake = wake;
    run = ledger.checkpoint().clock() + 1;
    origin = clocks.monotonic();
    RouteTime now = new RouteTime(run, run, clocks.wall());
    workingSet = new WorkingSet(route, ledger, memory);
    state = workingSet.state();
    blocked = new BlockedAddresses(route.target());
    rechecks = new Rechecks(workingSet);
    pager = new DeliveryPager(workingSet, rechecks, now);
    committer = new StepCommitter(workingSet, pager);
    sender = new Sender(route.target(), workingSet, blocked, random);
    store = new StoreClient(route, state.metrics(), wake);
    rollbacks = new RollbackDetector(workingSet, now);
    workingSet.all().forEach(delivery -> rollbacks.examine(delivery, now));
    guard = new GuardWatch(route, state);
    lookups =
        new LookupScheduler(
            new BatchLookup(route.matcher(), workingSet, store, rollbacks, guard::foundUnguarded));
    restores = new RestoredStoreCheck(rechecks, workingSet, store);
    oldEvents = new OldEventsCheck(workingSet, pager);
    decisions = new DecisionQueue(workingSet, store, guard);
    monitor = new RouteMonitor(route, sender, store, workingSet, probe, now);
    probe.note(route.name(), state.evidence().path());
    ledger.onRecorded(wake);
  }

  /**
   * Does what can be done now, and returns in how many milliseconds a lookup is due. Other work
   * comes with time too, so do not wait long.
   */
  public long step() {
    sender.poll();
    store.poll();
    RouteTime now = new RouteTime(run, run + clocks.monotonic() - origin, clocks.wall());
    boolean worked = sender.collect(now);
    if (sender.connected(now)) {
      store.tryAgain();
      restores.connected();
    }
    worked |= store.collect(now);
    List<Request> served = new ArrayList<>();
    requests.drainTo(served);
    served.forEach(request -> request.action().accept(now));
    guard.step(sender.isUp(), now);
    state.update(evidence -> evidence.at(now, workingSet.ledger().recorded(), store.answers()));
    worked |= decisions.step(now);
    for (ActiveDelivery taken : pager.fetch(blocked.takeLifted(), committer.active(), now)) {
      rollbacks.examine(taken, now);
      // Each lookup of a closed event repeats its note, in case that was lost.
      guard.keepOut(taken, () -> {});
      worked = true;
    }
    workingSet.reconsider(now);
    workingSet.window().update(now);
    rollbacks.step(now);
    worked |= oldEvents.step(sender.isUp(), now);
    monitor.update(oldEvents.searches(), now);

    List<ActiveDelivery> candidates = stopping ? List.of() : sender.candidates(now);
    hasBacklog = candidates.size() >= Sender.WINDOW;
    probe.note(route.name(), state.evidence().path());
    List<ActiveDelivery> batch = sender.begin(candidates, () -> probe.take(route.name()), now);
    // The lookup runs while the commit waits for the disk.
    long lookAt = lookups.start(candidates, now);
    committer.commit(blocked.queuedBehind(workingSet.all()), decisions.awaited(), now);
    sender.send(batch, wake);

    served.forEach(request -> request.done().complete(true));
    decisions.committed();
    worked |= restores.step(pager.nextFresh() - 1, now);
    condition = monitor.condition();
    metrics().steps.incrementAndGet();
    return worked || !batch.isEmpty() ? 0 : Math.max(1, lookAt - now.millis());
  }

  public Route route() {
    return route;
  }

  public Policy policy() {
    return route.policy();
  }

  /** About how much heap its deliveries take. Ask between steps. */
  public long memoryInUse() {
    return workingSet.bytes();
  }

  /** Whether a whole batch of events waits to be sent. Ask between steps. */
  boolean hasBacklog() {
    return hasBacklog;
  }

  /** Sets how much they may take. Call it between steps. */
  public void limitMemory(long bytes) {
    workingSet.limitMemory(bytes);
  }

  public RouteMetrics metrics() {
    return state.metrics();
  }

  public RouteCondition condition() {
    return condition;
  }

  /** Stops sending until {@link #resume}, also across restarts. Recording and lookups go on. */
  public CompletableFuture<Boolean> pause() {
    return request(now -> state.update(evidence -> evidence.paused(true)));
  }

  /** Tries the target and the store at once, and changes nothing else. */
  public CompletableFuture<Boolean> retry() {
    return request(
        now -> {
          tryAgain(now);
          sender.testNow(now);
          store.testNow();
        });
  }

  private void tryAgain(RouteTime now) {
    route.target().connectNow();
    sender.tryAgain();
    store.tryAgain();
    workingSet.all().forEach(delivery -> state.decide(delivery, now));
  }

  /** See {@link ResumeResult}. The result is empty if too many requests are waiting. */
  public CompletableFuture<Optional<ResumeResult>> resume() {
    AtomicReference<ResumeResult> result = new AtomicReference<>();
    return request(
            now -> {
              result.set(ResumeResult.apply(state, workingSet.ledger().recorded(), now));
              guard.step(false, now);
              tryAgain(now);
            })
        .thenApply(done -> Optional.ofNullable(result.get()));
  }

  /**
   * Decides cases. Each event is looked up afresh first, unless the store is down.
   *
   * @return for each decision, whether it was applied. It fails if too many are waiting.
   */
  public List<CompletableFuture<Boolean>> decide(List<PendingDecision> pending) {
    List<CompletableFuture<Boolean>> results = pending.stream().map(decisions::offer).toList();
    wake.run();
    return results;
  }

  /** Has deliveries looked up once more. The positions are in order. */
  public CompletableFuture<Boolean> recheck(List<Long> positions) {
    return request(now -> rechecks.recheck(positions, now));
  }

  /** See {@link Rechecks#reopen}. The delivery must have been confirmed. */
  public CompletableFuture<Boolean> reopen(long position, String by) {
    return request(now -> rechecks.reopen(position, by, now));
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

  /** Whether it was told to stop, and every attempt's result is committed. Ask between steps. */
  public boolean stopped() {
    return stopping && sender.idle();
  }
}
