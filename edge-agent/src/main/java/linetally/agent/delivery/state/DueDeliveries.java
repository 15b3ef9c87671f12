package linetally.agent.delivery.state;

import java.time.Duration;
import java.util.List;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.ListingRow;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.RouteTime;

/** The deliveries that wait in the ledger for a time, and when they are taken up again. */
final class DueDeliveries {
  private static final long LONGEST_FOR_A_CASE = Duration.ofMinutes(10).toMillis();

  private final WorkingSet workingSet;
  private List<ActiveDelivery> takenWhenFull = List.of();
  private long nextDue;
  private long heldBefore;

  DueDeliveries(WorkingSet workingSet) {
    this.workingSet = workingSet;
  }

  /** Notes when a delivery that leaves the working set must come back, and returns its row. */
  ListingRow add(ActiveDelivery delivery, RouteTime now) {
    long due = delivery.wakeAt();
    if (!delivery.history().status().settled()) {
      long longest = delivery.sendable() ? workingSet.policy().syncDelay() : LONGEST_FOR_A_CASE;
      due = Math.min(due, now.millis() + longest);
    }
    nextDue = Math.min(nextDue, due);
    return ListingRow.due(delivery.history(), due);
  }

  /**
   * A silence can keep the working set full for hours. What is due then comes singly, each once the
   * one before has left or has a place in the window.
   */
  List<ActiveDelivery> fetchOne(RouteTime now) {
    if (takenWhenFull.stream()
        .anyMatch(one -> workingSet.holds(one) && !workingSet.window().holds(one))) {
      return List.of();
    }
    takenWhenFull = fetch(1, now);
    return takenWhenFull;
  }

  List<ActiveDelivery> fetch(int limit, RouteTime now) {
    RouteLedger ledger = workingSet.ledger();
    long held = ledger.held();
    if (held == heldBefore && now.millis() < nextDue) {
      return List.of();
    }
    heldBefore = held;
    List<Delivery> page = ledger.due(now.millis(), limit);
    nextDue = page.isEmpty() ? ledger.nextDue() : 0;
    return page.stream()
        .filter(delivery -> workingSet.get(delivery.position()) == null)
        .map(delivery -> workingSet.takeAndLookUp(delivery, now))
        .toList();
  }
}
