package linetally.agent.delivery.state;

import java.util.ArrayList;
import java.util.List;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.ListingRow;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.RouteTime;

/** Reads deliveries from the ledger into the {@link WorkingSet}, as far as there is room. */
public final class DeliveryPager {
  private static final int PAGE = 256;
  private static final int LOOK_AHEAD = 768;
  private static final int SHORT_LOOK_AHEAD = 192;

  private final RouteLedger ledger;
  private final WorkingSet workingSet;
  private final BacklogSampler sampler;
  final DueDeliveries due;
  final Rechecks rechecks;
  private long nextFresh;

  /** How far the blocked deliveries have been taken up again. */
  private long blockedAfter;

  /** Takes up what was in memory when the last run ended. */
  public DeliveryPager(WorkingSet workingSet, Rechecks rechecks, RouteTime now) {
    this.ledger = workingSet.ledger();
    this.workingSet = workingSet;
    this.sampler = new BacklogSampler(workingSet);
    this.due = new DueDeliveries(workingSet);
    this.rechecks = rechecks;
    RouteCheckpoint start = ledger.checkpoint();
    nextFresh = start.untouched();
    for (long from = start.active(); from < nextFresh; ) {
      for (Delivery delivery : ledger.range(from, (int) Math.min(PAGE, nextFresh - from))) {
        if (delivery.row() == null && !delivery.history().status().settled()) {
          workingSet.takeAndLookUp(delivery, now);
        }
        from++;
      }
    }
    RouteLedger.pages(0, after -> ledger.awaiting(ListingRow.Awaits.START, after, PAGE))
        .forEach(page -> page.forEach(delivery -> workingSet.takeAndLookUp(delivery, now)));
  }

  /**
   * Takes up a page each of new events, due ones and rechecks, as far as there is room.
   *
   * @param unblocked whether an address has been unblocked since the last call
   * @param active the first position that may be under way, and so has no recheck yet
   */
  public List<ActiveDelivery> fetch(boolean unblocked, long active, RouteTime now) {
    int waiting = 0;
    long waitingBytes = 0;
    int toLookUp = 0;
    for (ActiveDelivery delivery : workingSet.all()) {
      if (delivery.sendable() && !delivery.repeat()) {
        waiting++;
        waitingBytes += delivery.size();
      } else if (delivery.lookups().dueAt() <= now.millis()) {
        toLookUp++;
      }
    }
    List<ActiveDelivery> taken = new ArrayList<>();
    // Even a full working set must hold the next event, or a silent route would have nothing to
    // send.
    boolean room =
        workingSet.full()
            ? waiting + toLookUp == 0
            : waiting < lookAhead() && waitingBytes < workingSet.memory() / 4;
    if (unblocked) {
      blockedAfter = 0;
    }
    // What was blocked is older than any new event.
    if (room && blockedAfter != Long.MAX_VALUE) {
      List<Delivery> page =
          ledger.awaiting(ListingRow.Awaits.ADDRESS, blockedAfter, workingSet.full() ? 1 : PAGE);
      page.forEach(stored -> taken.add(workingSet.take(stored, now)));
      blockedAfter = page.isEmpty() ? Long.MAX_VALUE : page.get(page.size() - 1).position();
    }
    if (room && taken.isEmpty() && nextFresh <= ledger.recorded()) {
      for (Delivery stored : ledger.range(nextFresh, workingSet.full() ? 1 : PAGE)) {
        // One that its source held, or that went ahead, has a row and comes by that.
        if (workingSet.isFresh(stored)) {
          taken.add(workingSet.take(stored, now));
        }
        nextFresh++;
      }
    }
    taken.addAll(sampler.fetch(nextFresh, now));
    if (workingSet.full()) {
      if (toLookUp == 0) {
        taken.addAll(due.fetchOne(now));
      }
    } else if (toLookUp < 2 * PAGE) {
      taken.addAll(due.fetch(PAGE, now));
      rechecks.fetch(active, now, taken);
    }
    return taken;
  }

  /**
   * How many events may wait in memory. Each makes every step slower. Many are needed only to fill
   * the large window of a target that deduplicates, and to watch a path that is in doubt.
   */
  private int lookAhead() {
    boolean calm = !workingSet.evidence().awaitsProof() && !workingSet.window().silent();
    return calm && !workingSet.policy().deduplicatesForever() ? SHORT_LOOK_AHEAD : LOOK_AHEAD;
  }

  /** The first position that has not been taken up in its turn. */
  public long nextFresh() {
    return nextFresh;
  }
}
