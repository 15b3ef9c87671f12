package linetally.agent.rules;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.Optional;
import linetally.agent.event.Event;
import org.jspecify.annotations.Nullable;

/**
 * What a crash means for a delivery, and what a ledger that went back does.
 *
 * <p>After a start, a route that looks before each send waits one sync delay, and then looks up the
 * events that it inherited and never sent. If the store has one, then or later, the ledger is an
 * old copy. So it is if the store has any unsent event from after the ledger's {@link LostPast}, or
 * else another PC has run the line. A restore and a move to another PC say so without that check.
 * From then on, an inherited event that the store does not show counts as sent with an unknown
 * result.
 */
public final class RecoveryRules {
  private RecoveryRules() {}

  /** An attempt that is open when the agent starts may have had any effect. */
  public static Optional<HistoryEvent> afterCrash(History history) {
    return history.status().state() == State.SENDING
        ? Optional.of(
            new HistoryEvent.AttemptEnded(
                SendResult.unknown("the agent stopped during the attempt")))
        : Optional.empty();
  }

  /**
   * For an event whose history a damaged ledger has lost. Only a person can have it sent. The store
   * can confirm it, unless it was held because its id may be another part's.
   *
   * @param held the kind of case that it was, as far as that is known
   */
  public static History historyLost(Event event, @Nullable Reason held) {
    Reason reason =
        held == Reason.OVERLAP || held == Reason.AMBIGUOUS
            ? Reason.AMBIGUOUS
            : held == Reason.UNREADABLE ? held : Reason.HISTORY_LOST;
    RouteTime recorded = new RouteTime(0, 0, event.recordedAt().toEpochMilli());
    return History.EMPTY.with(
        new HistoryEntry(
            recorded,
            HistoryEvent.Held.bySource(
                reason, "The ledger was damaged, and has lost this event's history.", null)));
  }

  /** When the check may begin: what a lost past has sent shows by then. */
  public static long checkAt(Policy policy, RouteTime start) {
    return start.millis() + policy.syncDelay();
  }

  /** Whether this ledger has not sent the event, and has had no doubt about it or answer for it. */
  public static boolean isUnsent(History history) {
    return history.lastEffective() == null
        && !history.seen()
        && !history.rejected()
        && history.decisions().isEmpty();
  }

  /** Whether an unsent event's entry is its own, and too new to be from the {@link LostPast}. */
  public static boolean showsAnotherLedger(
      Candidate one, EntryMatcher.Match match, RouteEvidence route) {
    Event event = one.event();
    LostPast past = requireNonNullElse(route.oldEvents().past(), LostPast.until(0));
    Instant after = Instant.ofEpochMilli(past.until() + NewEvents.CLOCK_ERROR);
    Instant own = event.outline().ownTime();
    return match.result().kind() == LookupResult.Kind.ONCE
        && match.compared()
        && one.position() > route.suspectThrough()
        && event.arrival() != Event.Arrival.FOUND
        && event.recordedAt().isAfter(after)
        && (own == null ? !event.arrival().isHandedOver() : own.isAfter(after));
  }

  /** An entry from before the first send may be another part's, unless something was compared. */
  public static boolean mayBeAnothers(History history, EntryMatcher.Match match) {
    HistoryEvent.Held hold = history.hold();
    return isUnsent(history)
        && (hold == null
            || hold.reason() == Reason.HISTORY_LOST
            || hold.reason() == Reason.OLDER_THAN_LEDGER)
        && match.result().kind() == LookupResult.Kind.ONCE
        && !match.compared();
  }

  /** Makes a case of an event for which that is so. */
  public static HistoryEvent.Held notCompared(String incident) {
    ReasonDetail cause = ReasonDetail.of(ReasonDetail.Code.NOTHING_COMPARED);
    return new HistoryEvent.Held(Reason.OVERLAP, cause.text(), incident, cause);
  }

  /** Whether the delivery may have been sent in the lost past, unknown to its history. */
  public static boolean isSuspect(long position, History history, RouteEvidence route) {
    Rollback found = route.restrictions().rollback();
    return found != null
        && position <= found.inherited()
        && mayHaveBeenSent(history)
        && history.entries().stream().noneMatch(entry -> dealsWith(entry, found));
  }

  /** What to record about a delivery that the store does not show, or that has no store. */
  public static Optional<HistoryEvent> whenUnseen(
      long position, History history, RouteEvidence route) {
    return Optional.ofNullable(route.restrictions().rollback())
        .filter(found -> isSuspect(position, history, route))
        .map(found -> doubt(history, route.destination(), found.anchor()));
  }

  /**
   * Whatever was unfinished at a backup may have been sent since, and a retry that was authorised
   * may have been used.
   */
  public static Optional<HistoryEvent> afterRestore(History history, RouteEvidence atBackup) {
    if (mayHaveBeenSent(history)) {
      return Optional.of(doubt(history, atBackup.destination(), atBackup.sends().anchor()));
    }
    return history.retry() == null
        ? Optional.empty()
        : Optional.of(new HistoryEvent.StatusChanged(DeliveryStatus.held(Reason.VANISHED), null));
  }

  private static HistoryEvent doubt(History history, String destination, @Nullable String anchor) {
    HistoryEvent.Held hold = history.hold();
    // An entry under such an event's id may be another part's, so finding one must not confirm it.
    if (hold != null && hold.reason() == Reason.OVERLAP && history.retry() == null) {
      ReasonDetail cause = ReasonDetail.of(ReasonDetail.Code.LEDGER_WENT_BACK);
      return new HistoryEvent.Held(Reason.AMBIGUOUS, cause.text(), null, cause);
    }
    return new HistoryEvent.PossiblySent(destination, anchor);
  }

  /** A decision counts only if the person can have known that the ledger went back. */
  private static boolean dealsWith(HistoryEntry entry, Rollback found) {
    return entry.event() instanceof HistoryEvent.PossiblySent
        ? entry.at().run() >= found.run()
        : entry.event() instanceof HistoryEvent.Decided && entry.at().run() > found.run();
  }

  private static boolean mayHaveBeenSent(History history) {
    return !history.seen()
        && (!history.heldBack() || history.retry() != null)
        && !history.status().settled()
        && history.status().state() != State.SENDING;
  }
}
