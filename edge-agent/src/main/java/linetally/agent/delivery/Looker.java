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
import linetally.agent.rules.Fact;
import linetally.agent.rules.Finding;
import linetally.agent.rules.Lookups;
import linetally.agent.rules.Moment;
import linetally.agent.rules.Note;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Reason;
import linetally.agent.rules.Rules;
import linetally.agent.rules.Witness;
import org.jspecify.annotations.Nullable;

/** Chooses what a route looks up next, and notes what the answers tell. */
final class Looker {
  private static final int MAX_DUE = 512;
  private static final long LONGEST_GAP = 600;

  /** How long a "not seen" stays fresh enough to send on. */
  private static final long FRESH = 5_000;

  private static final long SILENT_POLL = 10_000;

  private final Route route;
  private final Policy policy;
  private final Hand hand;
  private final StoreLine line;
  private final Incidents incidents;
  private final Inheritance inheritance;
  private long lastBegun = Long.MIN_VALUE / 2;

  Looker(Route route, Hand hand, StoreLine line, Incidents incidents, Inheritance inheritance) {
    this.route = route;
    this.policy = route.policy();
    this.hand = hand;
    this.line = line;
    this.incidents = incidents;
    this.inheritance = inheritance;
  }

  /**
   * Starts a lookup if one is due.
   *
   * @param candidates the events that would be sent next
   * @return when to call again at the latest
   */
  long start(List<Tracked> candidates, Moment now) {
    if (!line.free(now)) {
      return Moment.NEVER;
    }
    List<Tracked> due = new ArrayList<>();
    long next = Moment.NEVER;
    for (Tracked tracked : hand.all()) {
      if (tracked.lookAt <= now.millis()) {
        due.add(tracked);
      }
      next = Math.min(next, tracked.lookAt);
    }
    List<Tracked> unclear =
        candidates.stream()
            .filter(
                tracked ->
                    tracked.sendable()
                        && tracked.needsClearing(policy)
                        && tracked.clearedUntil < now.millis())
            .toList();
    // One query now and then finds out early that a silent path moves again.
    boolean poll =
        hand.doubt().silent()
            && now.millis() - lastBegun >= Math.max(SILENT_POLL, policy.syncDelay());
    if (due.isEmpty() && unclear.isEmpty() && !poll) {
      return next;
    }
    long notBefore = lastBegun + gap(now);
    if (now.millis() < notBefore && due.size() <= MAX_DUE) {
      return notBefore;
    }
    due.sort(Comparator.comparingLong(tracked -> tracked.lookAt));
    Set<Tracked> batch = new LinkedHashSet<>(due.subList(0, Math.min(MAX_DUE, due.size())));
    batch.addAll(unclear);
    fillUp(batch, candidates);
    if (!batch.isEmpty()) {
      lastBegun = now.millis();
      new Round(List.copyOf(batch), now).ask();
    }
    return Moment.NEVER;
  }

  /** A store that lags is asked less often: the gap between queries grows with the oldest wait. */
  private long gap(Moment now) {
    Attempt oldest =
        hand.doubt().unseen().stream()
            .findFirst()
            .map(tracked -> tracked.history.lastEffective())
            .orElse(null);
    return oldest == null
        ? 0
        : Math.min(
            Math.min(LONGEST_GAP, policy.syncDelay() / 4),
            (now.millis() - oldest.ended().millis()) / 8);
  }

  /** Unseen sends ride along in the room that the last query has left. */
  private void fillUp(Set<Tracked> batch, List<Tracked> candidates) {
    int size = line.batchSize();
    int limit = Math.max(1, (batch.size() + size - 1) / size) * size;
    for (Tracked tracked : hand.doubt().unseen()) {
      // An event cannot be sent while it is being looked up.
      if (batch.size() < limit
          && !tracked.sending()
          && !(tracked.sendable() && candidates.contains(tracked))) {
        batch.add(tracked);
      }
    }
  }

  /**
   * One lookup. A proof needs its reads in this order: the witness, then the event, then the
   * anchor.
   */
  private final class Round implements StoreLine.Listener {
    private final List<Tracked> events;
    private final long begun;
    private final @Nullable Witness witness =
        policy.confidence() == Policy.Confidence.ORDERED ? hand.doubt().witness() : null;
    private final boolean clears = inheritance.checked();

    Round(List<Tracked> events, Moment now) {
      this.events = events;
      this.begun = now.millis();
    }

    void ask() {
      for (Tracked tracked : events) {
        tracked.asked = true;
        tracked.lookAt = Moment.NEVER;
      }
      line.ask(
          events.stream().map(tracked -> tracked.event.actionId()).toList(),
          () -> events.stream().map(Tracked::earliest).min(Comparator.naturalOrder()).orElseThrow(),
          this);
    }

    @Override
    public void answered(Map<ActionId, List<Entry>> entries, Moment now) {
      Map<Tracked, ActionId> anchors = new LinkedHashMap<>();
      List<Tracked> missing = new ArrayList<>();
      for (Tracked tracked : events) {
        Finding finding =
            Comparison.finding(
                tracked.event,
                withoutReservation(
                    tracked, requireNonNull(entries.get(tracked.event.actionId())), now),
                route.compare());
        if (finding.showsEntry()) {
          tell(tracked, finding, false, now);
        } else {
          missing.add(tracked);
        }
      }
      for (Tracked tracked : missing) {
        inheritance.doubtIfInherited(tracked, now);
        String anchor = tracked.history.anchor();
        if (anchor != null
            && policy.provesAbsence()
            && tracked.history.inDoubt()
            && Lookups.overdue(tracked.history, begun, policy, now)) {
          anchors.put(tracked, new ActionId(anchor));
        } else {
          tell(tracked, Finding.NOT_SEEN, false, now);
        }
      }
      if (!anchors.isEmpty()) {
        askAnchors(anchors);
      }
    }

    @Override
    public void failed(String cause, Moment now) {
      events.forEach(tracked -> tell(tracked, Finding.unreliable(cause), false, now));
    }

    /**
     * Holds an event whose business key is not its own. What is new about that is new evidence, and
     * ends a retry.
     */
    private List<Entry> withoutReservation(Tracked tracked, List<Entry> entries, Moment now) {
      if (entries.isEmpty() || !entries.get(0).isReservation()) {
        return entries;
      }
      String why = requireNonNull(entries.get(0).doubt());
      Fact.Held last = tracked.history.hold();
      if (!tracked.repeat()
          && !tracked.history.standing().settled()
          && (last == null || !last.detail().startsWith(why))) {
        // A source's own reservation stays the case's reason.
        hand.note(
            tracked,
            tracked.history.notes().stream()
                .map(Note::fact)
                .limit(1)
                .filter(Fact.Held.class::isInstance)
                .map(Fact.Held.class::cast)
                .filter(
                    first -> first.reason() != Reason.SAME_KEY && first.reason() != Reason.OVERLAP)
                .map(
                    first ->
                        new Fact.Held(first.reason(), why + " " + first.detail(), first.incident()))
                .findFirst()
                .orElseGet(() -> new Fact.Held(Reason.SAME_KEY, why, null)),
            now);
      }
      return List.of();
    }

    private void askAnchors(Map<Tracked, ActionId> anchors) {
      line.ask(
          anchors.values().stream().distinct().toList(),
          () -> Instant.MIN,
          new StoreLine.Listener() {
            @Override
            public void answered(Map<ActionId, List<Entry>> entries, Moment now) {
              anchors.forEach(
                  (tracked, anchor) ->
                      tell(
                          tracked,
                          Finding.NOT_SEEN,
                          !requireNonNull(entries.get(anchor)).isEmpty(),
                          now));
            }

            @Override
            public void failed(String cause, Moment now) {
              anchors.keySet().forEach(tracked -> tell(tracked, Finding.NOT_SEEN, false, now));
            }
          });
    }

    private void tell(Tracked tracked, Finding finding, boolean anchored, Moment now) {
      tracked.asked = false;
      tracked.lookedAt = begun;
      if (Rules.contradicts(tracked.history, finding, policy)) {
        incidents.contradicted(tracked.event.actionId(), finding, now);
      }
      Fact fact =
          Lookups.tells(
              tracked.history,
              new Fact.Looked(finding, begun, anchored ? witness : null, anchored),
              policy,
              now);
      if (fact == null) {
        hand.decide(tracked, now);
      } else {
        hand.note(tracked, fact, now);
      }
      tracked.clearedUntil =
          clears && finding.kind() == Finding.Kind.NOT_SEEN ? now.millis() + FRESH : -1;
      // A witness seen during this lookup may have made the next one due already.
      long next = Lookups.next(tracked.history, policy, begun, now);
      tracked.lookAt = tracked.history.inDoubt() ? Math.min(tracked.lookAt, next) : next;
    }
  }
}
