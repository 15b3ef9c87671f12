package linetally.agent.delivery;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Collectors;
import linetally.agent.delivery.lookup.StoreClient;
import linetally.agent.delivery.state.ActiveDelivery;
import linetally.agent.delivery.state.LookupTimer;
import linetally.agent.delivery.state.WorkingSet;
import linetally.agent.ledger.Delivery;
import linetally.agent.rules.DecisionRules;
import linetally.agent.rules.HistoryEvent.Decided;
import linetally.agent.rules.RouteTime;

/** The decisions that wait for a fresh lookup. They are applied in the order in which they came. */
final class DecisionQueue {
  private static final int MAX_WAITING = 4_096;
  private static final int AT_ONCE = 256;

  private record Offer(long position, Decided decided, CompletableFuture<Boolean> applied) {}

  private record Started(Offer offer, ActiveDelivery delivery, long since) {}

  private final WorkingSet workingSet;
  private final StoreClient store;
  private final GuardWatch guard;
  private final BlockingQueue<Offer> offered = new ArrayBlockingQueue<>(MAX_WAITING);
  private final List<Offer> waiting = new ArrayList<>();
  private final List<Started> started = new ArrayList<>();
  private final List<Runnable> answers = new ArrayList<>();

  DecisionQueue(WorkingSet workingSet, StoreClient store, GuardWatch guard) {
    this.guard = guard;
    this.workingSet = workingSet;
    this.store = store;
  }

  /** Any thread may call this. */
  CompletableFuture<Boolean> offer(PendingDecision pending) {
    Offer offer = new Offer(pending.position(), pending.decided(), new CompletableFuture<>());
    return offered.offer(offer)
        ? offer.applied()
        : CompletableFuture.failedFuture(
            new RejectedExecutionException("too many decisions are waiting"));
  }

  /** Returns whether it did any work. */
  boolean step(RouteTime now) {
    if (started.isEmpty()) {
      takeUp(now);
    }
    started.removeIf(one -> settle(one, now));
    return !answers.isEmpty();
  }

  private void takeUp(RouteTime now) {
    offered.drainTo(waiting, AT_ONCE - waiting.size());
    if (waiting.isEmpty()) {
      return;
    }
    List<Long> positions = waiting.stream().map(Offer::position).distinct().sorted().toList();
    List<Delivery> page = workingSet.ledger().at(positions);
    page.stream()
        .filter(
            one ->
                (one.row() != null && one.row().isCase()) || DecisionRules.isWaiting(one.history()))
        .forEach(one -> workingSet.takeOrGet(one, now));
    // A page of large events may not reach to the last one.
    long last = page.isEmpty() ? Long.MAX_VALUE : page.get(page.size() - 1).position();
    waiting.removeIf(offer -> offer.position() <= last && start(offer, now));
  }

  private boolean start(Offer offer, RouteTime now) {
    ActiveDelivery delivery = workingSet.get(offer.position());
    return delivery == null
        ? answers.add(() -> offer.applied().complete(false))
        : started.add(new Started(offer, delivery, now.millis()));
  }

  private boolean settle(Started one, RouteTime now) {
    ActiveDelivery delivery = one.delivery();
    Decided decided = one.offer().decided();
    boolean applies =
        DecisionRules.applies(decided, delivery.event().actionId(), delivery.history());
    LookupTimer lookups = delivery.lookups();
    if (applies
        && DecisionRules.awaitsLookup(
            one.since(), lookups.lastBegun(), workingSet.policy(), store.outage().isPresent())) {
      if (!lookups.underWay()) {
        lookups.request(now);
      }
      return false;
    }
    if (applies) {
      workingSet.add(delivery, decided, now);
    }
    answers.add(() -> guard.keepOut(delivery, () -> one.offer().applied().complete(applies)));
    return true;
  }

  /** The deliveries whose lookup a decision waits for. */
  Set<ActiveDelivery> awaited() {
    return started.stream().map(Started::delivery).collect(Collectors.toSet());
  }

  /** Tells the callers, now that what they asked for is on disk. */
  void committed() {
    answers.forEach(Runnable::run);
    answers.clear();
  }
}
