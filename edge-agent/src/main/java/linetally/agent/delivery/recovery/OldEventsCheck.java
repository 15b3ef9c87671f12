package linetally.agent.delivery.recovery;

import com.google.common.primitives.Longs;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import linetally.agent.delivery.state.ActiveDelivery;
import linetally.agent.delivery.state.DeliveryPager;
import linetally.agent.delivery.state.WorkingSet;
import linetally.agent.event.Event;
import linetally.agent.ledger.Delivery;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.Candidate;
import linetally.agent.rules.LastLookup;
import linetally.agent.rules.OldEvents;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.State;

/** Has all {@link OldEvents} looked up before the first is sent, and holds those that must be. */
public final class OldEventsCheck {
  private static final int PAGE = 256;

  /** For so many pauses after a repeat, any old post prolongs the search. */
  private static final int PAUSES_AFTER_REPEAT = 5;

  private final WorkingSet workingSet;
  private final DeliveryPager pager;

  /** A search ends when nothing has prolonged it for this long. */
  private final long pause;

  private final Set<String> series = new HashSet<>();
  private final List<ActiveDelivery> page = new ArrayList<>();

  /** The next position to read, or 0 between searches. */
  private long next;

  private long begun;
  private long through;
  private long endAt;
  private long repeatsUntil;

  public OldEventsCheck(WorkingSet workingSet, DeliveryPager pager) {
    this.workingSet = workingSet;
    this.pager = pager;
    this.pause = Longs.constrainToRange(workingSet.policy().syncDelay(), 1_000, 5_000);
  }

  public boolean searches() {
    return next > 0;
  }

  /**
   * Returns whether there was any work.
   *
   * @param connected whether the target is, and so has read its guard table's birth
   */
  public boolean step(boolean connected, RouteTime now) {
    RouteEvidence route = workingSet.evidence();
    if (route.restrictions().unchecked() || (route.policy().isGuarded() && !connected)) {
      return false;
    }
    boolean worked = false;
    for (ActiveDelivery delivery : workingSet.all()) {
      worked |= delivery.sendable() && judge(delivery, now);
    }
    if (!worked && workingSet.state().count(State.REVIEW) == 0) {
      workingSet.state().incidents().registry().close(Incident.Kind.OLDER_THAN_LEDGER);
    }
    return (searches() && search(now)) || worked;
  }

  private boolean judge(ActiveDelivery delivery, RouteTime now) {
    Candidate candidate = delivery.candidate();
    OldEvents.Verdict verdict = OldEvents.verdict(candidate, workingSet.evidence(), now);
    if (verdict == OldEvents.Verdict.SEARCH && !searches()) {
      next = delivery.position();
      through = next;
      begun = now.millis();
      endAt = now.millis() + pause;
    }
    if (verdict != OldEvents.Verdict.HOLD || delivery.lookups().underWay()) {
      return false;
    }
    if (workingSet.policy().hasStore() && !candidate.clearance().isFresh(delivery.history(), now)) {
      delivery.lookups().request(now);
      return false;
    }
    String incident = workingSet.state().incidents().olderThanLedger(now);
    workingSet.add(delivery, workingSet.evidence().oldEvents().hold(candidate, incident), now);
    return true;
  }

  private boolean search(RouteTime now) {
    if (!page.isEmpty()) {
      // Each one must be asked for, so this may not stop at the first that has no answer.
      if (page.stream()
              .filter(one -> workingSet.holds(one) && !one.lookups().ask(begun, now))
              .count()
          > 0) {
        return false;
      }
      page.forEach(one -> passed(one.position(), one.event(), now));
      page.forEach(one -> workingSet.putBack(one, pager.nextFresh()));
      page.clear();
    }
    through = now.millis() < endAt ? workingSet.ledger().recorded() : through;
    if (next <= through) {
      List<Delivery> some = workingSet.ledger().range(next, PAGE);
      next += Math.max(1, some.size());
      some.forEach(stored -> take(stored, now));
      page.forEach(one -> one.lookups().ask(begun, now));
    } else if (now.millis() >= endAt) {
      workingSet.state().update(route -> route.with(route.oldEvents().searched(series, next - 1)));
      series.clear();
      next = 0;
    } else {
      return false;
    }
    return true;
  }

  private void take(Delivery stored, RouteTime now) {
    long position = stored.position();
    Candidate candidate =
        new Candidate(position, stored.event(), stored.history(), LastLookup.NONE);
    if (OldEvents.verdict(candidate, workingSet.evidence(), now) != OldEvents.Verdict.SEARCH) {
      return;
    }
    if (stored.history().seen()) {
      workingSet
          .state()
          .update(route -> route.with(route.oldEvents().found(position, stored.event())));
      passed(position, stored.event(), now);
    } else {
      page.add(workingSet.takeOrGet(stored, now));
    }
  }

  private void passed(long position, Event event, RouteTime now) {
    series.add(OldEvents.series(event));
    if (workingSet.evidence().oldEvents().isLeftOut(position, event)) {
      repeatsUntil = now.millis() + PAUSES_AFTER_REPEAT * pause;
    }
    if (event.arrival().isFound() || now.millis() < repeatsUntil) {
      endAt = now.millis() + pause;
    }
  }
}
