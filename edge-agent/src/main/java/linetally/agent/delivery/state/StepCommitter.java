package linetally.agent.delivery.state;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import linetally.agent.ledger.DeliveryChange;
import linetally.agent.ledger.ListingRow;
import linetally.agent.rules.LookupRules;
import linetally.agent.rules.RouteTime;
import org.jspecify.annotations.Nullable;

/** Commits a step of a route, with the cursors that say where each delivery is. */
public final class StepCommitter {
  /** An event that needs nothing for this long goes back to the ledger. */
  private static final long SHORT_WAIT = 1_000;

  private final WorkingSet workingSet;
  private final DeliveryPager pager;
  private long untouched;
  private long active;
  private long lastSettled;

  public StepCommitter(WorkingSet workingSet, DeliveryPager pager) {
    this.workingSet = workingSet;
    this.pager = pager;
    this.untouched = workingSet.ledger().checkpoint().untouched();
    this.active = workingSet.ledger().checkpoint().active();
  }

  /** The first position that may be under way and have no row. */
  public long active() {
    return active;
  }

  /**
   * Commits what has changed, and lets go of the deliveries that need nothing soon.
   *
   * @param blocked those that wait behind another for an address that the target refuses
   * @param awaited those that a decision waits for
   */
  public void commit(Set<ActiveDelivery> blocked, Set<ActiveDelivery> awaited, RouteTime now) {
    List<DeliveryChange> changes = new ArrayList<>();
    long nextFresh = pager.nextFresh();
    active = nextFresh;
    long unrechecked = pager.rechecks.next();
    for (ActiveDelivery delivery : List.copyOf(workingSet.all())) {
      long position = delivery.position();
      boolean busy =
          delivery.sending() || delivery.lookups().underWay() || awaited.contains(delivery);
      ListingRow after = null;
      if (blocked.contains(delivery)
          && !busy
          && !delivery.repeat()
          && delivery.wakeAt() == RouteTime.NEVER) {
        // Otherwise these would in time fill the working set, and hold up other addresses.
        workingSet.drop(delivery);
        after = ListingRow.of(delivery.history(), ListingRow.Awaits.ADDRESS);
      } else if (!busy && !stays(delivery, now)) {
        after = letGo(delivery, now);
      } else if (needsRow(delivery, now)) {
        after = ListingRow.of(delivery.history(), ListingRow.Awaits.START);
      } else if (delivery.rechecking) {
        unrechecked = Math.min(unrechecked, position);
      } else {
        active = Math.min(active, position);
      }
      Optional<DeliveryChange> change = delivery.takeChange(after);
      change.ifPresent(changes::add);
      if (change.isPresent() && position < nextFresh) {
        untouched = Math.max(untouched, position + 1);
      }
    }
    if (!changes.isEmpty() || workingSet.state().hasChanged()) {
      workingSet.state().commit(changes, untouched, active, unrechecked, now);
    }
  }

  /** A delivery without a row holds a cursor back, so one that others have long passed gets one. */
  private boolean needsRow(ActiveDelivery delivery, RouteTime now) {
    return delivery.listed()
        || (delivery.position() >= pager.nextFresh() && !delivery.history().entries().isEmpty())
        || delivery.history().status().reason() != null
        || (delivery.position() < lastSettled && now.millis() - delivery.takenAt() > SHORT_WAIT);
  }

  private boolean stays(ActiveDelivery delivery, RouteTime now) {
    if (delivery.wakeAt() <= now.millis() || (delivery.sendable() && !delivery.repeat())) {
      return true;
    }
    if (workingSet.window().holds(delivery)) {
      // Test sends can pile up for as long as a route is silent. The oldest sends keep it so.
      return !workingSet.full()
          || delivery.takenAt() == now.millis()
          || !workingSet.window().spare(delivery);
    }
    if (delivery.sendable()) {
      return !workingSet.full();
    }
    return !delivery.history().status().settled() && delivery.wakeAt() - now.millis() <= SHORT_WAIT;
  }

  private @Nullable ListingRow letGo(ActiveDelivery delivery, RouteTime now) {
    workingSet.drop(delivery);
    if (delivery.history().status().settled()) {
      lastSettled = Math.max(lastSettled, Math.min(pager.nextFresh(), delivery.position()));
      boolean cursorRechecksIt =
          !delivery.listed()
              && delivery.position() >= pager.rechecks.next()
              && !LookupRules.watched(delivery.history());
      if (delivery.wakeAt() == RouteTime.NEVER || cursorRechecksIt) {
        return null;
      }
    }
    return pager.due.add(delivery, now);
  }
}
