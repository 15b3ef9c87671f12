package linetally.agent.delivery.recovery;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Ordering;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import linetally.agent.delivery.lookup.StoreClient;
import linetally.agent.delivery.state.DeliveryPager;
import linetally.agent.delivery.state.WorkingSet;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.Policy;
import linetally.agent.rules.RouteTime;

/**
 * Notices that a store which never forgets has gone back to a backup. After each break in the
 * connection it asks for the latest events that are past their recheck, and goes back for as long
 * as some are missing. It decides nothing: those are looked up as usual.
 */
public final class RestoredStoreCheck {
  private static final int FIRST_PAGE = 16;
  private static final int PAGE = 256;

  private final RouteLedger ledger;
  private final DeliveryPager pager;
  private final WorkingSet workingSet;
  private final StoreClient store;

  private boolean wanted;

  /** The last position that is still to be asked for, or 0. */
  private long through;

  private int size;

  public RestoredStoreCheck(
      RouteLedger ledger, DeliveryPager pager, WorkingSet workingSet, StoreClient store) {
    this.ledger = ledger;
    this.pager = pager;
    this.workingSet = workingSet;
    this.store = store;
  }

  /** The target has a new connection. */
  public void connected() {
    wanted = true;
  }

  /** Asks about the next events, and returns whether that was any work. */
  public boolean step(RouteTime now) {
    wanted |= !store.answers();
    if (!store.neverForgets()
        || workingSet.policy().retention() != Policy.FOREVER
        || !store.answers()
        || !store.free(now)
        || workingSet.full()) {
      return false;
    }
    if (wanted && through == 0) {
      wanted = false;
      through = pager.rechecked();
      size = FIRST_PAGE;
    }
    if (through == 0) {
      return false;
    }
    long from = Math.max(1, through - Math.min(size, store.lookupSize()) + 1);
    Map<ActionId, Long> confirmed = new HashMap<>();
    // What is purged, or was confirmed by an earlier store, is the end.
    boolean atEnd = true;
    for (long next = from; next <= through; ) {
      List<Delivery> page = ledger.range(next, (int) (through - next + 1));
      for (Delivery one : page) {
        boolean inThisStore =
            !workingSet.evidence().store().inUse().isNewerThanStatus(one.history());
        atEnd &= !inThisStore;
        if (inThisStore && one.row() == null && one.history().status().confirmedByEvidence()) {
          confirmed.put(one.event().actionId(), one.position());
        }
      }
      next = page.isEmpty() ? Long.MAX_VALUE : page.get(page.size() - 1).position() + 1;
    }
    if (confirmed.isEmpty()) {
      through = atEnd ? 0 : from - 1;
    } else {
      store.ask(
          List.copyOf(confirmed.keySet()),
          () -> Instant.MIN,
          (entries, at) ->
              answered(
                  from,
                  Maps.filterKeys(confirmed, id -> requireNonNull(entries.get(id)).isEmpty())
                      .values(),
                  at),
          (cause, at) -> {});
    }
    size = PAGE;
    return true;
  }

  private void answered(long from, Collection<Long> missing, RouteTime now) {
    pager.recheck(Ordering.natural().sortedCopy(missing), now);
    through = missing.isEmpty() ? 0 : from - 1;
  }
}
