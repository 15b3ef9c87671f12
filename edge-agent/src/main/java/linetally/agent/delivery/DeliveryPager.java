package linetally.agent.delivery;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryChange;
import linetally.agent.ledger.OpenDeliveryRow;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.History;
import linetally.agent.rules.LookupRules;
import linetally.agent.rules.Policy;
import linetally.agent.rules.RouteTime;
import org.jspecify.annotations.Nullable;

/**
 * Moves events between the ledger and the {@link WorkingSet}, and keeps the cursors that say where
 * each is.
 */
final class DeliveryPager {
  private static final int PAGE = 256;
  private static final int LOOK_AHEAD = 768;

  /** An event that needs nothing for this long goes back to the ledger. */
  private static final long SHORT_WAIT = 1_000;

  private static final long LONGEST_FOR_A_CASE = Duration.ofMinutes(10).toMillis();

  private final RouteLedger ledger;
  private final Policy policy;
  private final WorkingSet workingSet;
  private final BlockedAddresses blocked;
  private long nextFresh;
  private long untouched;
  private long active;
  private long lastSettled;
  private long nextDue;
  private long nextRecheck;
  private long unrechecked;
  private long recheckAt;
  private long heldBefore;

  /** How far the events that were set aside have been taken up again. */
  private long setAsideAfter;

  /** Takes up what was at hand when the last run ended. */
  DeliveryPager(
      RouteLedger ledger,
      Policy policy,
      WorkingSet workingSet,
      BlockedAddresses blocked,
      RouteTime now) {
    this.blocked = blocked;
    this.ledger = ledger;
    this.policy = policy;
    this.workingSet = workingSet;
    RouteCheckpoint start = ledger.checkpoint();
    nextFresh = start.untouched();
    untouched = start.untouched();
    active = start.active();
    nextRecheck = start.unrechecked();
    unrechecked = start.unrechecked();
    nextDue = ledger.nextDue();
    for (long from = active; from < untouched; ) {
      for (Delivery delivery : ledger.range(from, (int) Math.min(PAGE, untouched - from))) {
        if (delivery.row() == null && !delivery.history().status().settled()) {
          takeUp(delivery, now);
        }
        from++;
      }
    }
    for (List<Delivery> page = ledger.listedAs(OpenDeliveryRow.IN_MEMORY, 0, PAGE);
        !page.isEmpty();
        page =
            ledger.listedAs(
                OpenDeliveryRow.IN_MEMORY, page.get(page.size() - 1).position(), PAGE)) {
      page.forEach(delivery -> takeUp(delivery, now));
    }
  }

  private ActiveDelivery takeUp(Delivery recorded, RouteTime now) {
    ActiveDelivery delivery = workingSet.take(recorded, now);
    if (LookupRules.next(delivery.history, policy, now) != RouteTime.NEVER) {
      delivery.lookAt = now.millis();
    }
    return delivery;
  }

  /** Takes up a page each of new events, due ones and rechecks, as far as there is room. */
  List<ActiveDelivery> fetch(RouteTime now, boolean storeAnswers) {
    int waiting = 0;
    long waitingBytes = 0;
    int toLookUp = 0;
    for (ActiveDelivery tracked : workingSet.all()) {
      if (tracked.sendable() && !tracked.repeat()) {
        waiting++;
        waitingBytes += tracked.event.json().length;
      } else if (tracked.lookAt <= now.millis()) {
        toLookUp++;
      }
    }
    List<ActiveDelivery> taken = new ArrayList<>();
    // Even a full hand must hold the next event, or a silent route would have no probe.
    boolean room =
        workingSet.full()
            ? waiting + toLookUp == 0
            : waiting < LOOK_AHEAD && waitingBytes < workingSet.memory() / 4;
    if (blocked.takeLifted()) {
      setAsideAfter = 0;
    }
    // What was set aside is older than any new event.
    if (room && setAsideAfter != Long.MAX_VALUE) {
      List<Delivery> page =
          ledger.listedAs(OpenDeliveryRow.BLOCKED, setAsideAfter, workingSet.full() ? 1 : PAGE);
      page.forEach(delivery -> taken.add(workingSet.take(delivery, now)));
      setAsideAfter = page.isEmpty() ? Long.MAX_VALUE : page.get(page.size() - 1).position();
    }
    if (room && taken.isEmpty() && nextFresh <= ledger.recorded()) {
      for (Delivery delivery : ledger.range(nextFresh, workingSet.full() ? 1 : PAGE)) {
        // One that its source held has a listing from the start, and comes by that.
        if (delivery.history().entries().isEmpty()) {
          taken.add(workingSet.take(delivery, now));
        }
        nextFresh++;
      }
    }
    if (!workingSet.full() && toLookUp < 2 * PAGE) {
      long held = ledger.held();
      if (held != heldBefore) {
        heldBefore = held;
        nextDue = 0;
      }
      if (nextDue <= now.millis()) {
        fetchDue(now, taken);
      }
      if (storeAnswers && recheckAt <= now.millis() && nextRecheck < active) {
        fetchRechecks(now, taken);
      }
    }
    return taken;
  }

  private void fetchDue(RouteTime now, List<ActiveDelivery> taken) {
    List<Delivery> page = ledger.due(now.millis(), PAGE);
    page.stream()
        .filter(delivery -> !workingSet.holds(delivery.position()))
        .forEach(delivery -> taken.add(takeUp(delivery, now)));
    if (page.isEmpty()) {
      nextDue = ledger.nextDue();
    }
  }

  private void fetchRechecks(RouteTime now, List<ActiveDelivery> taken) {
    if (!policy.hasStore()) {
      nextRecheck = active;
      return;
    }
    for (Delivery recorded :
        ledger.range(nextRecheck, (int) Math.min(PAGE, active - nextRecheck))) {
      History history = recorded.history();
      if (recorded.row() == null
          && !workingSet.holds(recorded.position())
          && LookupRules.next(history, policy, now) != RouteTime.NEVER) {
        long due = LookupRules.watchEnd(history, policy);
        if (due > now.millis()) {
          // Waiting a little longer lets one query recheck many events.
          recheckAt = due + policy.recheckAfter() / 10;
          return;
        }
        ActiveDelivery delivery = takeUp(recorded, now);
        delivery.rechecking = true;
        taken.add(delivery);
      }
      nextRecheck++;
    }
  }

  /**
   * Takes up the cases among some positions, as far as one page goes.
   *
   * @param positions in order
   * @return the last position that was dealt with
   */
  long fetchCases(List<Long> positions, RouteTime now) {
    List<Delivery> page = ledger.at(positions);
    for (Delivery delivery : page) {
      if (delivery.row() != null
          && delivery.row().isCase()
          && !workingSet.holds(delivery.position())) {
        takeUp(delivery, now);
      }
    }
    return page.isEmpty()
        ? positions.get(positions.size() - 1)
        : page.get(page.size() - 1).position();
  }

  /** Collects what is to be committed, and lets go of the events that need nothing soon. */
  List<DeliveryChange> putAway(RouteTime now) {
    List<DeliveryChange> changes = new ArrayList<>();
    active = nextFresh;
    unrechecked = nextRecheck;
    Set<ActiveDelivery> refused = blocked.queuedBehind(workingSet.all());
    for (ActiveDelivery delivery : workingSet.all().toArray(new ActiveDelivery[0])) {
      boolean isCase = delivery.history.status().reason() != null;
      OpenDeliveryRow after;
      if (refused.contains(delivery)
          && !delivery.sending()
          && !delivery.asked
          && !delivery.repeat()
          && delivery.proposals == 0
          && delivery.wakeAt() == RouteTime.NEVER) {
        // Otherwise these would in time fill the hand, and hold up the events for other addresses.
        workingSet.drop(delivery);
        after = OpenDeliveryRow.of(delivery.history, OpenDeliveryRow.BLOCKED);
      } else if (stays(delivery, now)) {
        // An unlisted event holds a cursor back, so one that others have long passed gets a
        // listing.
        boolean passed =
            delivery.position < lastSettled && now.millis() - delivery.takenAt > SHORT_WAIT;
        after =
            isCase || passed || delivery.row != null
                ? OpenDeliveryRow.of(delivery.history, OpenDeliveryRow.IN_MEMORY)
                : null;
        if (after == null && delivery.rechecking) {
          unrechecked = Math.min(unrechecked, delivery.position);
        } else if (after == null) {
          active = Math.min(active, delivery.position);
        }
      } else {
        after = letGo(delivery, now);
      }
      if (!delivery.uncommitted.isEmpty() || !Objects.equals(after, delivery.row)) {
        changes.add(
            new DeliveryChange(
                delivery.position, List.copyOf(delivery.uncommitted), delivery.row, after));
        delivery.uncommitted.clear();
        delivery.row = after;
        untouched =
            delivery.position < nextFresh ? Math.max(untouched, delivery.position + 1) : untouched;
      }
    }
    return changes;
  }

  private boolean stays(ActiveDelivery delivery, RouteTime now) {
    if (delivery.sending()
        || delivery.asked
        || delivery.proposals > 0
        || delivery.wakeAt() <= now.millis()
        || (delivery.sendable() && !delivery.repeat())) {
      return true;
    }
    if (delivery.unseenSend != 0) {
      // Probes can pile up for as long as a route is silent. The oldest sends keep it so.
      return !workingSet.full()
          || delivery.takenAt == now.millis()
          || !workingSet.window().spare(delivery);
    }
    if (delivery.sendable()) {
      return !workingSet.full();
    }
    return !delivery.history.status().settled() && delivery.wakeAt() - now.millis() <= SHORT_WAIT;
  }

  private @Nullable OpenDeliveryRow letGo(ActiveDelivery delivery, RouteTime now) {
    workingSet.drop(delivery);
    long due = delivery.wakeAt();
    if (delivery.history.status().settled()) {
      lastSettled = Math.max(lastSettled, delivery.position);
      boolean cursorRechecksIt =
          delivery.row == null
              && delivery.position >= nextRecheck
              && !LookupRules.watched(delivery.history);
      if (due == RouteTime.NEVER || cursorRechecksIt) {
        return null;
      }
    } else {
      due =
          Math.min(
              due, now.millis() + (delivery.sendable() ? policy.syncDelay() : LONGEST_FOR_A_CASE));
    }
    nextDue = Math.min(nextDue, due);
    return OpenDeliveryRow.of(delivery.history, due);
  }

  long untouched() {
    return untouched;
  }

  long active() {
    return active;
  }

  long unrechecked() {
    return unrechecked;
  }
}
