package linetally.agent.delivery;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import linetally.agent.ledger.Change;
import linetally.agent.ledger.Listing;
import linetally.agent.ledger.Progress;
import linetally.agent.ledger.Recorded;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.History;
import linetally.agent.rules.Lookups;
import linetally.agent.rules.Moment;
import linetally.agent.rules.Policy;
import org.jspecify.annotations.Nullable;

/**
 * Moves events between the ledger and the {@link Hand}, and keeps the cursors that say where each
 * is.
 */
final class Shelf {
  private static final int PAGE = 256;
  private static final int LOOK_AHEAD = 768;

  /** An event that needs nothing for this long goes back to the ledger. */
  private static final long SHORT_WAIT = 1_000;

  private static final long LONGEST_FOR_A_CASE = Duration.ofMinutes(10).toMillis();

  private final RouteLedger ledger;
  private final Policy policy;
  private final Hand hand;
  private final Refusals refusals;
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
  Shelf(RouteLedger ledger, Policy policy, Hand hand, Refusals refusals, Moment now) {
    this.refusals = refusals;
    this.ledger = ledger;
    this.policy = policy;
    this.hand = hand;
    Progress start = ledger.progress();
    nextFresh = start.untouched();
    untouched = start.untouched();
    active = start.active();
    nextRecheck = start.unrechecked();
    unrechecked = start.unrechecked();
    nextDue = ledger.nextDue();
    for (long from = active; from < untouched; ) {
      for (Recorded recorded : ledger.range(from, (int) Math.min(PAGE, untouched - from))) {
        if (recorded.listing() == null && !recorded.history().standing().settled()) {
          takeUp(recorded, now);
        }
        from++;
      }
    }
    for (List<Recorded> page = ledger.listedAs(Listing.AT_HAND, 0, PAGE);
        !page.isEmpty();
        page = ledger.listedAs(Listing.AT_HAND, page.get(page.size() - 1).position(), PAGE)) {
      page.forEach(recorded -> takeUp(recorded, now));
    }
  }

  private Tracked takeUp(Recorded recorded, Moment now) {
    Tracked tracked = hand.take(recorded, now);
    if (Lookups.next(tracked.history, policy, now) != Moment.NEVER) {
      tracked.lookAt = now.millis();
    }
    return tracked;
  }

  /** Takes up a page each of new events, due ones and rechecks, as far as there is room. */
  List<Tracked> fetch(Moment now, boolean storeAnswers) {
    int waiting = 0;
    long waitingBytes = 0;
    int toLookUp = 0;
    for (Tracked tracked : hand.all()) {
      if (tracked.sendable() && !tracked.repeat()) {
        waiting++;
        waitingBytes += tracked.event.json().length;
      } else if (tracked.lookAt <= now.millis()) {
        toLookUp++;
      }
    }
    List<Tracked> taken = new ArrayList<>();
    // Even a full hand must hold the next event, or a silent route would have no probe.
    boolean room =
        hand.full()
            ? waiting + toLookUp == 0
            : waiting < LOOK_AHEAD && waitingBytes < hand.memory() / 4;
    if (refusals.takeLifted()) {
      setAsideAfter = 0;
    }
    // What was set aside is older than any new event.
    if (room && setAsideAfter != Long.MAX_VALUE) {
      List<Recorded> page =
          ledger.listedAs(Listing.SET_ASIDE, setAsideAfter, hand.full() ? 1 : PAGE);
      page.forEach(recorded -> taken.add(hand.take(recorded, now)));
      setAsideAfter = page.isEmpty() ? Long.MAX_VALUE : page.get(page.size() - 1).position();
    }
    if (room && taken.isEmpty() && nextFresh <= ledger.recorded()) {
      for (Recorded recorded : ledger.range(nextFresh, hand.full() ? 1 : PAGE)) {
        // One that its source held has a listing from the start, and comes by that.
        if (recorded.history().notes().isEmpty()) {
          taken.add(hand.take(recorded, now));
        }
        nextFresh++;
      }
    }
    if (!hand.full() && toLookUp < 2 * PAGE) {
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

  private void fetchDue(Moment now, List<Tracked> taken) {
    List<Recorded> page = ledger.due(now.millis(), PAGE);
    page.stream()
        .filter(recorded -> !hand.holds(recorded.position()))
        .forEach(recorded -> taken.add(takeUp(recorded, now)));
    if (page.isEmpty()) {
      nextDue = ledger.nextDue();
    }
  }

  private void fetchRechecks(Moment now, List<Tracked> taken) {
    if (!policy.hasStore()) {
      nextRecheck = active;
      return;
    }
    for (Recorded recorded :
        ledger.range(nextRecheck, (int) Math.min(PAGE, active - nextRecheck))) {
      History history = recorded.history();
      if (recorded.listing() == null
          && !hand.holds(recorded.position())
          && Lookups.next(history, policy, now) != Moment.NEVER) {
        long due = Lookups.watchEnd(history, policy);
        if (due > now.millis()) {
          // Waiting a little longer lets one query recheck many events.
          recheckAt = due + policy.recheckAfter() / 10;
          return;
        }
        Tracked tracked = takeUp(recorded, now);
        tracked.rechecking = true;
        taken.add(tracked);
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
  long fetchCases(List<Long> positions, Moment now) {
    List<Recorded> page = ledger.at(positions);
    for (Recorded recorded : page) {
      if (recorded.listing() != null
          && recorded.listing().isCase()
          && !hand.holds(recorded.position())) {
        takeUp(recorded, now);
      }
    }
    return page.isEmpty()
        ? positions.get(positions.size() - 1)
        : page.get(page.size() - 1).position();
  }

  /** Collects what is to be committed, and lets go of the events that need nothing soon. */
  List<Change> putAway(Moment now) {
    List<Change> changes = new ArrayList<>();
    active = nextFresh;
    unrechecked = nextRecheck;
    Set<Tracked> refused = refusals.queuedBehind(hand.all());
    for (Tracked tracked : hand.all().toArray(new Tracked[0])) {
      boolean isCase = tracked.history.standing().reason() != null;
      Listing after;
      if (refused.contains(tracked)
          && !tracked.sending()
          && !tracked.asked
          && !tracked.repeat()
          && tracked.proposals == 0
          && tracked.wakeAt() == Moment.NEVER) {
        // Otherwise these would in time fill the hand, and hold up the events for other addresses.
        hand.drop(tracked);
        after = Listing.of(tracked.history, Listing.SET_ASIDE);
      } else if (stays(tracked, now)) {
        // An unlisted event holds a cursor back, so one that others have long passed gets a
        // listing.
        boolean passed =
            tracked.position < lastSettled && now.millis() - tracked.takenAt > SHORT_WAIT;
        after =
            isCase || passed || tracked.listing != null
                ? Listing.of(tracked.history, Listing.AT_HAND)
                : null;
        if (after == null && tracked.rechecking) {
          unrechecked = Math.min(unrechecked, tracked.position);
        } else if (after == null) {
          active = Math.min(active, tracked.position);
        }
      } else {
        after = letGo(tracked, now);
      }
      if (!tracked.uncommitted.isEmpty() || !Objects.equals(after, tracked.listing)) {
        changes.add(
            new Change(tracked.position, List.copyOf(tracked.uncommitted), tracked.listing, after));
        tracked.uncommitted.clear();
        tracked.listing = after;
        untouched =
            tracked.position < nextFresh ? Math.max(untouched, tracked.position + 1) : untouched;
      }
    }
    return changes;
  }

  private boolean stays(Tracked tracked, Moment now) {
    if (tracked.sending()
        || tracked.asked
        || tracked.proposals > 0
        || tracked.wakeAt() <= now.millis()
        || (tracked.sendable() && !tracked.repeat())) {
      return true;
    }
    if (tracked.unseenSend != 0) {
      // Probes can pile up for as long as a route is silent. The oldest sends keep it so.
      return !hand.full() || tracked.takenAt == now.millis() || !hand.doubt().spare(tracked);
    }
    if (tracked.sendable()) {
      return !hand.full();
    }
    return !tracked.history.standing().settled() && tracked.wakeAt() - now.millis() <= SHORT_WAIT;
  }

  private @Nullable Listing letGo(Tracked tracked, Moment now) {
    hand.drop(tracked);
    long due = tracked.wakeAt();
    if (tracked.history.standing().settled()) {
      lastSettled = Math.max(lastSettled, tracked.position);
      boolean cursorRechecksIt =
          tracked.listing == null
              && tracked.position >= nextRecheck
              && !Lookups.watched(tracked.history);
      if (due == Moment.NEVER || cursorRechecksIt) {
        return null;
      }
    } else {
      due =
          Math.min(
              due, now.millis() + (tracked.sendable() ? policy.syncDelay() : LONGEST_FOR_A_CASE));
    }
    nextDue = Math.min(nextDue, due);
    return Listing.of(tracked.history, due);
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
