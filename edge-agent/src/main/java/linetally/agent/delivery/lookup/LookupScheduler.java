package linetally.agent.delivery.lookup;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import linetally.agent.delivery.state.ActiveDelivery;
import linetally.agent.delivery.state.WorkingSet;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.Policy;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.SendGate;

/** Chooses what a route looks up next. */
public final class LookupScheduler {
  private static final int MAX_DUE = 512;
  private static final long LONGEST_GAP = 600;
  private static final long SILENT_POLL = 10_000;

  private final Policy policy;
  private final WorkingSet workingSet;
  private final StoreClient client;
  private final BatchLookup lookup;
  private long lastBegun = Long.MIN_VALUE / 2;

  /** Due lookups and those before a send take turns, where a lookup has room for only one. */
  private boolean dueFirst;

  public LookupScheduler(BatchLookup lookup) {
    this.lookup = lookup;
    this.workingSet = lookup.workingSet();
    this.client = lookup.store();
    this.policy = workingSet.policy();
  }

  /**
   * Starts a lookup if one is due.
   *
   * @param candidates the events that would be sent next
   * @return when to call again at the latest
   */
  public long start(List<ActiveDelivery> candidates, RouteTime now) {
    if (!client.free(now)) {
      return RouteTime.NEVER;
    }
    RouteEvidence route = workingSet.evidence();
    // Until the path is proven, the waiting events are looked up now and then. An entry that comes
    // meanwhile shows that a consumer is still catching up.
    boolean watching = route.awaitsProof() && SendGate.isOpen(route);
    long pollEvery = Math.max(SILENT_POLL, policy.syncDelay());
    List<ActiveDelivery> due = new ArrayList<>();
    List<ActiveDelivery> waiting = new ArrayList<>();
    long next = RouteTime.NEVER;
    for (ActiveDelivery delivery : workingSet.all()) {
      if (delivery.lookups().dueAt() <= now.millis()) {
        due.add(delivery);
      } else if (watching
          && delivery.sendable()
          && !delivery.repeat()
          && (!delivery.lookups().wasAnswered()
              || now.millis() - delivery.lookups().lastBegun() >= pollEvery)) {
        waiting.add(delivery);
      }
      next = Math.min(next, delivery.lookups().dueAt());
    }
    List<ActiveDelivery> unclear =
        candidates.stream()
            .filter(one -> one.sendable() && SendGate.needsLookup(one.candidate(), route, now))
            .toList();
    // One query now and then finds out early that a silent path moves again.
    boolean poll = workingSet.window().silent() && now.millis() - lastBegun >= pollEvery;
    if (due.isEmpty() && unclear.isEmpty() && waiting.isEmpty() && !poll) {
      client.testIfIdle(now);
      return next;
    }
    long notBefore = lastBegun + gap(now);
    if (now.millis() < notBefore && due.size() <= MAX_DUE) {
      return notBefore;
    }
    due.sort(Comparator.comparingLong(delivery -> delivery.lookups().dueAt()));
    int room = client.store().lookupSize();
    dueFirst = !dueFirst;
    int share = Math.max(room - unclear.size(), (room + (dueFirst ? 1 : 0)) / 2);
    Set<ActiveDelivery> batch =
        new LinkedHashSet<>(due.subList(0, Ints.min(MAX_DUE, share, due.size())));
    for (ActiveDelivery delivery : Iterables.concat(unclear, waiting)) {
      if (batch.size() < room) {
        batch.add(delivery);
      }
    }
    fillUp(batch, candidates);
    if (batch.isEmpty()) {
      client.testIfIdle(now);
    } else {
      lastBegun = now.millis();
      // In recorded order: of two events with one business key, the second is held.
      lookup.start(
          batch.stream().sorted(Comparator.comparingLong(ActiveDelivery::position)).toList(), now);
    }
    return RouteTime.NEVER;
  }

  /** A store that lags is asked less often: the gap between queries grows with the oldest wait. */
  private long gap(RouteTime now) {
    Attempt oldest =
        workingSet.window().unseen().stream()
            .findFirst()
            .map(delivery -> delivery.history().lastEffective())
            .orElse(null);
    long waited = oldest == null ? 0 : now.millis() - oldest.ended().millis();
    return Longs.min(LONGEST_GAP, policy.syncDelay() / 4, waited / 8);
  }

  /** Unseen sends ride along in the room that the last query has left. */
  private void fillUp(Set<ActiveDelivery> batch, List<ActiveDelivery> candidates) {
    int size = client.store().batchSize();
    int limit = Math.max(1, (batch.size() + size - 1) / size) * size;
    for (ActiveDelivery delivery : workingSet.window().unseen()) {
      // An event cannot be sent while it is being looked up.
      if (batch.size() < limit
          && !delivery.sending()
          && !(delivery.sendable() && candidates.contains(delivery))) {
        batch.add(delivery);
      }
    }
  }
}
