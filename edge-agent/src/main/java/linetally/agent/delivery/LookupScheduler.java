package linetally.agent.delivery;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import linetally.agent.event.ActionId;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.LookupRules;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Reason;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.Rules;
import linetally.agent.rules.Witness;
import org.jspecify.annotations.Nullable;

/** Chooses what a route looks up next, and notes what the answers tell. */
final class LookupScheduler {
  private static final int MAX_DUE = 512;
  private static final long LONGEST_GAP = 600;

  /** How long a "not seen" stays fresh enough to send on. */
  private static final long FRESH = 5_000;

  private static final long SILENT_POLL = 10_000;

  private final Route route;
  private final Policy policy;
  private final WorkingSet workingSet;
  private final StoreClient store;
  private final RouteIncidents incidents;
  private final RollbackDetector inheritance;
  private long lastBegun = Long.MIN_VALUE / 2;

  LookupScheduler(
      Route route,
      WorkingSet workingSet,
      StoreClient store,
      RouteIncidents incidents,
      RollbackDetector inheritance) {
    this.route = route;
    this.policy = route.policy();
    this.workingSet = workingSet;
    this.store = store;
    this.incidents = incidents;
    this.inheritance = inheritance;
  }

  /**
   * Starts a lookup if one is due.
   *
   * @param candidates the events that would be sent next
   * @return when to call again at the latest
   */
  long start(List<ActiveDelivery> candidates, RouteTime now) {
    if (!store.free(now)) {
      return RouteTime.NEVER;
    }
    List<ActiveDelivery> due = new ArrayList<>();
    long next = RouteTime.NEVER;
    for (ActiveDelivery delivery : workingSet.all()) {
      if (delivery.lookAt <= now.millis()) {
        due.add(delivery);
      }
      next = Math.min(next, delivery.lookAt);
    }
    List<ActiveDelivery> unclear =
        candidates.stream()
            .filter(
                delivery ->
                    delivery.sendable()
                        && delivery.needsClearing(policy)
                        && delivery.clearedUntil < now.millis())
            .toList();
    // One query now and then finds out early that a silent path moves again.
    boolean poll =
        workingSet.window().silent()
            && now.millis() - lastBegun >= Math.max(SILENT_POLL, policy.syncDelay());
    if (due.isEmpty() && unclear.isEmpty() && !poll) {
      return next;
    }
    long notBefore = lastBegun + gap(now);
    if (now.millis() < notBefore && due.size() <= MAX_DUE) {
      return notBefore;
    }
    due.sort(Comparator.comparingLong(delivery -> delivery.lookAt));
    Set<ActiveDelivery> batch = new LinkedHashSet<>(due.subList(0, Math.min(MAX_DUE, due.size())));
    batch.addAll(unclear);
    fillUp(batch, candidates);
    if (!batch.isEmpty()) {
      lastBegun = now.millis();
      new Round(List.copyOf(batch), now).ask();
    }
    return RouteTime.NEVER;
  }

  /** A store that lags is asked less often: the gap between queries grows with the oldest wait. */
  private long gap(RouteTime now) {
    Attempt oldest =
        workingSet.window().unseen().stream()
            .findFirst()
            .map(delivery -> delivery.history.lastEffective())
            .orElse(null);
    return oldest == null
        ? 0
        : Math.min(
            Math.min(LONGEST_GAP, policy.syncDelay() / 4),
            (now.millis() - oldest.ended().millis()) / 8);
  }

  /** Unseen sends ride along in the room that the last query has left. */
  private void fillUp(Set<ActiveDelivery> batch, List<ActiveDelivery> candidates) {
    int size = store.batchSize();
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

  /**
   * One lookup. A proof needs its reads in this order: the witness, then the event, then the
   * anchor.
   */
  private final class Round implements StoreClient.Listener {
    private final List<ActiveDelivery> events;
    private final long begun;
    private final @Nullable Witness witness =
        policy.confidence() == Policy.Confidence.ORDERED ? workingSet.window().witness() : null;
    private final boolean clears = inheritance.checked();

    Round(List<ActiveDelivery> events, RouteTime now) {
      this.events = events;
      this.begun = now.millis();
    }

    void ask() {
      for (ActiveDelivery delivery : events) {
        delivery.asked = true;
        delivery.lookAt = RouteTime.NEVER;
      }
      store.ask(
          events.stream().map(delivery -> delivery.event.actionId()).toList(),
          () ->
              events.stream()
                  .map(ActiveDelivery::earliest)
                  .min(Comparator.naturalOrder())
                  .orElseThrow(),
          this);
    }

    @Override
    public void answered(Map<ActionId, List<StoreEntry>> entries, RouteTime now) {
      Map<ActiveDelivery, ActionId> anchors = new LinkedHashMap<>();
      List<ActiveDelivery> missing = new ArrayList<>();
      for (ActiveDelivery delivery : events) {
        LookupResult result =
            EntryMatcher.finding(
                delivery.event,
                withoutReservation(
                    delivery, requireNonNull(entries.get(delivery.event.actionId())), now),
                route.compare());
        if (result.showsEntry()) {
          tell(delivery, result, false, now);
        } else {
          missing.add(delivery);
        }
      }
      for (ActiveDelivery delivery : missing) {
        inheritance.doubtIfInherited(delivery, now);
        String anchor = delivery.history.anchor();
        if (anchor != null
            && policy.provesAbsence()
            && delivery.history.inDoubt()
            && LookupRules.overdue(delivery.history, begun, policy, now)) {
          anchors.put(delivery, new ActionId(anchor));
        } else {
          tell(delivery, LookupResult.NOT_SEEN, false, now);
        }
      }
      if (!anchors.isEmpty()) {
        askAnchors(anchors);
      }
    }

    @Override
    public void failed(String cause, RouteTime now) {
      events.forEach(delivery -> tell(delivery, LookupResult.unreliable(cause), false, now));
    }

    /**
     * Holds an event whose business key is not its own. What is new about that is new evidence, and
     * ends a retry.
     */
    private List<StoreEntry> withoutReservation(
        ActiveDelivery delivery, List<StoreEntry> entries, RouteTime now) {
      if (entries.isEmpty() || !entries.get(0).isReservation()) {
        return entries;
      }
      String why = requireNonNull(entries.get(0).doubt());
      HistoryEvent.Held last = delivery.history.hold();
      if (!delivery.repeat()
          && !delivery.history.status().settled()
          && (last == null || !last.detail().startsWith(why))) {
        // A source's own reservation stays the case's reason.
        workingSet.note(
            delivery,
            delivery.history.entries().stream()
                .map(HistoryEntry::event)
                .limit(1)
                .filter(HistoryEvent.Held.class::isInstance)
                .map(HistoryEvent.Held.class::cast)
                .filter(
                    first -> first.reason() != Reason.SAME_KEY && first.reason() != Reason.OVERLAP)
                .map(
                    first ->
                        new HistoryEvent.Held(
                            first.reason(), why + " " + first.detail(), first.incident()))
                .findFirst()
                .orElseGet(() -> new HistoryEvent.Held(Reason.SAME_KEY, why, null)),
            now);
      }
      return List.of();
    }

    private void askAnchors(Map<ActiveDelivery, ActionId> anchors) {
      store.ask(
          anchors.values().stream().distinct().toList(),
          () -> Instant.MIN,
          new StoreClient.Listener() {
            @Override
            public void answered(Map<ActionId, List<StoreEntry>> entries, RouteTime now) {
              anchors.forEach(
                  (delivery, anchor) ->
                      tell(
                          delivery,
                          LookupResult.NOT_SEEN,
                          !requireNonNull(entries.get(anchor)).isEmpty(),
                          now));
            }

            @Override
            public void failed(String cause, RouteTime now) {
              anchors
                  .keySet()
                  .forEach(delivery -> tell(delivery, LookupResult.NOT_SEEN, false, now));
            }
          });
    }

    private void tell(
        ActiveDelivery delivery, LookupResult result, boolean anchored, RouteTime now) {
      delivery.asked = false;
      delivery.lookedAt = begun;
      if (Rules.contradicts(delivery.history, result, policy)) {
        incidents.contradicted(delivery.event.actionId(), result, now);
      }
      HistoryEvent event =
          LookupRules.toRecord(
              delivery.history,
              new HistoryEvent.LookedUp(result, begun, anchored ? witness : null, anchored),
              policy,
              now);
      if (event == null) {
        workingSet.decide(delivery, now);
      } else {
        workingSet.note(delivery, event, now);
      }
      delivery.clearedUntil =
          clears && result.kind() == LookupResult.Kind.NOT_SEEN ? now.millis() + FRESH : -1;
      // A witness seen during this lookup may have made the next one due already.
      long next = LookupRules.next(delivery.history, policy, begun, now);
      delivery.lookAt = delivery.history.inDoubt() ? Math.min(delivery.lookAt, next) : next;
    }
  }
}
