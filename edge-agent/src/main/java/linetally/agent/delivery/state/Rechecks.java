package linetally.agent.delivery.state;

import java.util.List;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.LookupRules;
import linetally.agent.rules.Policy;
import linetally.agent.rules.RouteTime;

/** Has confirmed deliveries looked up once more: each after its time, and any on request. */
public final class Rechecks {
  private static final int PAGE = 256;

  private final RouteLedger ledger;
  private final WorkingSet workingSet;
  private long nextRecheck;
  private long recheckAt;

  public Rechecks(WorkingSet workingSet) {
    this.ledger = workingSet.ledger();
    this.workingSet = workingSet;
    this.nextRecheck = ledger.checkpoint().unrechecked();
  }

  /** The first position that has not been taken up for its recheck. */
  long next() {
    return nextRecheck;
  }

  /** Takes up a page of those that are due, before the first position that may be under way. */
  void fetch(long active, RouteTime now, List<ActiveDelivery> taken) {
    if (!workingSet.evidence().store().answers()
        || recheckAt > now.millis()
        || nextRecheck >= active) {
      return;
    }
    Policy policy = workingSet.policy();
    if (!policy.hasStore()) {
      nextRecheck = active;
      return;
    }
    int span = (int) Math.min(PAGE, active - nextRecheck);
    List<Delivery> page = ledger.range(nextRecheck, span);
    // A salvaged ledger can have purged deliveries among these.
    nextRecheck += page.isEmpty() ? span : 0;
    for (Delivery recorded : page) {
      History history = recorded.history();
      if (recorded.row() == null
          && workingSet.get(recorded.position()) == null
          && LookupRules.next(history, policy, now) != RouteTime.NEVER) {
        long due = LookupRules.watchEnd(history, policy);
        if (history.effective().isEmpty() && workingSet.evidence().awaitsProof()) {
          // A lost ledger has sent it, perhaps twice, and the path may hold the second send.
          recheckAt = now.millis() + policy.syncDelay();
          return;
        }
        if (due > now.millis()) {
          // Waiting a little longer lets one query recheck many events.
          recheckAt = due + policy.recheckAfter() / 10;
          return;
        }
        taken.add(workingSet.takeAndLookUp(recorded, now));
      }
      nextRecheck = recorded.position() + 1;
    }
  }

  /** Has the deliveries at these positions, which are in order, looked up once more. */
  public void recheck(List<Long> positions, RouteTime now) {
    for (long position : positions) {
      for (Delivery stored : ledger.at(List.of(position))) {
        workingSet.takeOrGet(stored, now).lookups().request(now);
      }
    }
  }

  /**
   * Has a confirmed delivery looked up once more, so that it becomes a case if its entry is
   * missing. A person's confirmation never rested on a lookup, so it is put in doubt at once.
   */
  public void reopen(long position, String by, RouteTime now) {
    recheck(List.of(position), now);
    ActiveDelivery delivery = workingSet.get(position);
    if (delivery != null
        && delivery.history().status().confirmedBy() == DeliveryStatus.Confirmer.PERSON) {
      workingSet.add(delivery, new HistoryEvent.Reopened(by), now);
    }
  }
}
