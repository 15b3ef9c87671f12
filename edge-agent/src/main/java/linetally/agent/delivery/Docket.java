package linetally.agent.delivery;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import linetally.agent.rules.Lookups;
import linetally.agent.rules.Moment;

/** The decisions that wait for a fresh lookup. They are applied in the order in which they came. */
final class Docket {
  private static final int MAX_WAITING = 4_096;
  private static final int AT_ONCE = 256;

  private record Item(Proposal proposal, CompletableFuture<Boolean> applied) {}

  private record Heard(Item item, Tracked tracked, long since) {}

  private final Hand hand;
  private final Shelf shelf;
  private final StoreLine line;
  private final BlockingQueue<Item> offered = new ArrayBlockingQueue<>(MAX_WAITING);
  private final List<Item> waiting = new ArrayList<>();
  private final List<Heard> heard = new ArrayList<>();
  private final List<Runnable> answers = new ArrayList<>();

  Docket(Hand hand, Shelf shelf, StoreLine line) {
    this.hand = hand;
    this.shelf = shelf;
    this.line = line;
  }

  /** Any thread may call this. */
  CompletableFuture<Boolean> offer(Proposal proposal) {
    Item item = new Item(proposal, new CompletableFuture<>());
    if (!offered.offer(item)) {
      item.applied()
          .completeExceptionally(new RejectedExecutionException("too many decisions are waiting"));
    }
    return item.applied();
  }

  /** Returns whether it did any work. */
  boolean step(Moment now) {
    if (heard.isEmpty()) {
      takeUp(now);
    }
    heard.removeIf(one -> settle(one, now));
    return !answers.isEmpty();
  }

  private void takeUp(Moment now) {
    offered.drainTo(waiting, AT_ONCE - waiting.size());
    if (waiting.isEmpty()) {
      return;
    }
    long last =
        shelf.fetchCases(
            waiting.stream().map(item -> item.proposal().position()).distinct().sorted().toList(),
            now);
    for (Item item : waiting) {
      Tracked tracked = hand.get(item.proposal().position());
      if (item.proposal().position() > last) {
        continue;
      }
      if (tracked == null) {
        answers.add(() -> item.applied().complete(false));
      } else {
        tracked.proposals++;
        heard.add(new Heard(item, tracked, now.millis()));
      }
    }
    waiting.removeIf(item -> item.proposal().position() <= last);
  }

  private boolean settle(Heard one, Moment now) {
    Tracked tracked = one.tracked();
    Proposal proposal = one.item().proposal();
    boolean applies = proposal.applies().test(tracked.history);
    // A case whose store is down is exactly what a person must be able to decide.
    boolean looked =
        tracked.lookedAt >= one.since() || !hand.policy().hasStore() || line.outage().isPresent();
    if (applies && !looked) {
      tracked.lookAt = tracked.asked ? tracked.lookAt : Math.min(tracked.lookAt, now.millis());
      return false;
    }
    if (applies) {
      hand.note(tracked, proposal.decided(), now);
      tracked.lookAt = Lookups.next(tracked.history, hand.policy(), now);
    }
    tracked.proposals--;
    answers.add(() -> one.item().applied().complete(applies));
    return true;
  }

  /** Tells the callers, now that what they asked for is on disk. */
  void committed() {
    answers.forEach(Runnable::run);
    answers.clear();
  }
}
