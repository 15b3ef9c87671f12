package linetally.agent.delivery.state;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.RouteTime;
import org.jspecify.annotations.Nullable;

/**
 * While a route is silent or awaits its proof, takes events from further back in its backlog than
 * the working set reaches: the first of each other source and type, and the newest of all.
 */
final class BacklogSampler {
  private static final int PAGE = 256;
  private static final int MAX_KINDS = 64;

  private final WorkingSet workingSet;
  private final Set<Object> kinds = new HashSet<>();
  private long next;
  private long newestAt;
  private @Nullable ActiveDelivery newest;

  BacklogSampler(WorkingSet workingSet) {
    this.workingSet = workingSet;
  }

  /** Reads one more page, from the first position that the working set has not reached. */
  List<ActiveDelivery> fetch(long from, RouteTime now) {
    if (!workingSet.window().silent() && !workingSet.evidence().awaitsProof()) {
      kinds.clear();
      next = 0;
      return List.of();
    }
    RouteLedger ledger = workingSet.ledger();
    List<ActiveDelivery> taken = new ArrayList<>();
    next = Math.max(next, from);
    if (workingSet.window().silent() && next <= ledger.recorded() && kinds.size() < MAX_KINDS) {
      for (Delivery stored : ledger.range(next, PAGE)) {
        if (mayGoAhead(stored)
            && kinds.size() < MAX_KINDS
            && kinds.add(stored.event().outline().kind())) {
          taken.add(workingSet.take(stored, now));
        }
        next++;
      }
    }
    if (now.millis() >= newestAt
        && from <= ledger.recorded()
        && (newest == null || !newest.lookups().underWay())) {
      newestAt = now.millis() + workingSet.policy().syncDelay();
      Delivery last = ledger.range(ledger.recorded(), 1).get(0);
      if (mayGoAhead(last)) {
        Optional.ofNullable(newest).ifPresent(earlier -> workingSet.putBack(earlier, from));
        newest = workingSet.take(last, now);
        taken.add(newest);
      }
    }
    return taken;
  }

  private boolean mayGoAhead(Delivery stored) {
    return workingSet.isFresh(stored) && !stored.event().outline().corrects();
  }
}
