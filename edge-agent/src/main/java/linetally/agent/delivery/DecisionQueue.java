package linetally.agent.delivery;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import linetally.agent.rules.LookupRules;
import linetally.agent.rules.RouteTime;

/** The decisions that wait for a fresh lookup. They are applied in the order in which they came. */
final class DecisionQueue {
  private static final int MAX_WAITING = 4_096;
  private static final int AT_ONCE = 256;

  private record Item(PendingDecision pending, CompletableFuture<Boolean> applied) {}

  private record Heard(Item item, ActiveDelivery delivery, long since) {}

  private final WorkingSet workingSet;
  private final DeliveryPager pager;
  private final StoreClient store;
  private final BlockingQueue<Item> offered = new ArrayBlockingQueue<>(MAX_WAITING);
  private final List<Item> waiting = new ArrayList<>();
  private final List<Heard> heard = new ArrayList<>();
  private final List<Runnable> answers = new ArrayList<>();

  DecisionQueue(WorkingSet workingSet, DeliveryPager pager, StoreClient store) {
    this.workingSet = workingSet;
    this.pager = pager;
    this.store = store;
  }

  /** Any thread may call this. */
  CompletableFuture<Boolean> offer(PendingDecision pending) {
    Item item = new Item(pending, new CompletableFuture<>());
    if (!offered.offer(item)) {
      item.applied()
          .completeExceptionally(new RejectedExecutionException("too many decisions are waiting"));
    }
    return item.applied();
  }

  /** Returns whether it did any work. */
  boolean step(RouteTime now) {
    if (heard.isEmpty()) {
      takeUp(now);
    }
    heard.removeIf(one -> settle(one, now));
    return !answers.isEmpty();
  }

  private void takeUp(RouteTime now) {
    offered.drainTo(waiting, AT_ONCE - waiting.size());
    if (waiting.isEmpty()) {
      return;
    }
    long last =
        pager.fetchCases(
            waiting.stream().map(item -> item.pending().position()).distinct().sorted().toList(),
            now);
    for (Item item : waiting) {
      ActiveDelivery delivery = workingSet.get(item.pending().position());
      if (item.pending().position() > last) {
        continue;
      }
      if (delivery == null) {
        answers.add(() -> item.applied().complete(false));
      } else {
        delivery.proposals++;
        heard.add(new Heard(item, delivery, now.millis()));
      }
    }
    waiting.removeIf(item -> item.pending().position() <= last);
  }

  private boolean settle(Heard one, RouteTime now) {
    ActiveDelivery delivery = one.delivery();
    PendingDecision pending = one.item().pending();
    boolean applies = pending.applies().test(delivery.history);
    // A case whose store is down is exactly what a person must be able to decide.
    boolean looked =
        delivery.lookedAt >= one.since()
            || !workingSet.policy().hasStore()
            || store.outage().isPresent();
    if (applies && !looked) {
      delivery.lookAt = delivery.asked ? delivery.lookAt : Math.min(delivery.lookAt, now.millis());
      return false;
    }
    if (applies) {
      workingSet.note(delivery, pending.decided(), now);
      delivery.lookAt = LookupRules.next(delivery.history, workingSet.policy(), now);
    }
    delivery.proposals--;
    answers.add(() -> one.item().applied().complete(applies));
    return true;
  }

  /** Tells the callers, now that what they asked for is on disk. */
  void committed() {
    answers.forEach(Runnable::run);
    answers.clear();
  }
}
