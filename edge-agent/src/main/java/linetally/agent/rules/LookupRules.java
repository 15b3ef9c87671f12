package linetally.agent.rules;

import java.time.Duration;
import java.util.List;
import linetally.agent.support.Backoff;
import org.jspecify.annotations.Nullable;

/** When an event is looked up, and which answers belong in its history. */
public final class LookupRules {
  private static final long FIRST_PAUSE = 2;
  private static final long MAX_OPEN_PAUSE = Duration.ofMinutes(10).toMillis();
  private static final long MAX_WATCH_PAUSE = Duration.ofHours(6).toMillis();
  private static final long WATCH = Duration.ofDays(7).toMillis();

  private LookupRules() {}

  /**
   * When to look next, given that an attempt or a lookup has just ended. Each pause is as long as
   * the wait so far, so the pauses double.
   */
  public static long next(History history, Policy policy, RouteTime now) {
    if (!policy.hasStore()
        || history.status().state() == State.SENDING
        || history.status().state() == State.DELIVERED) {
      return RouteTime.NEVER;
    }
    long sinceMove = now.millis() - history.since().millis();
    if (history.status().settled()) {
      long end = watchEnd(history, policy);
      if (watchedEnough(history, policy)) {
        return RouteTime.NEVER;
      }
      if (now.millis() >= end) {
        return now.millis() + pause(now.millis() - end, policy, MAX_OPEN_PAUSE);
      }
      return watched(history)
          ? Math.min(end, now.millis() + pause(sinceMove, policy, MAX_WATCH_PAUSE))
          : end;
    }
    Attempt doubtful = history.lastEffective();
    if (doubtful != null && history.inDoubt()) {
      long waited = now.millis() - now.waitStart(doubtful.ended());
      return now.millis()
          + (waited < policy.syncDelay()
              ? Math.min(Math.max(FIRST_PAUSE, waited), policy.syncDelay() - waited)
              : pause(waited, policy, MAX_OPEN_PAUSE));
    }
    return history.status().reason() == null
        ? RouteTime.NEVER
        : now.millis() + pause(sinceMove, policy, MAX_OPEN_PAUSE);
  }

  /** The same after a lookup. One that began just before a deadline does not meet it. */
  public static long next(History history, Policy policy, long begun, RouteTime now) {
    long deadline = RouteTime.NEVER;
    Attempt doubtful = history.lastEffective();
    if (history.status().settled()) {
      deadline = watchEnd(history, policy);
    } else if (doubtful != null && history.inDoubt()) {
      deadline = now.waitStart(doubtful.ended()) + policy.syncDelay();
    }
    return begun < deadline && deadline <= now.millis() ? now.millis() : next(history, policy, now);
  }

  private static long pause(long waited, Policy policy, long longest) {
    return new Backoff(policy.syncDelay(), longest).within(waited);
  }

  /** When the last look at a settled event is due. */
  public static long watchEnd(History history, Policy policy) {
    return history.since().millis() + Math.max(policy.recheckAfter(), watched(history) ? WATCH : 0);
  }

  /** Whether it was resent, a case or a possible repeat, so that an entry may still come or go. */
  public static boolean watched(History history) {
    Attempt last = history.lastEffective();
    return history.effective().size() > 1
        || !history.decisions().isEmpty()
        || (last != null && history.wasCase())
        || (last != null && (last.start().watched() || last.start().withToken()));
  }

  private static boolean watchedEnough(History history, Policy policy) {
    long end = watchEnd(history, policy);
    for (HistoryEntry entry : history.entries()) {
      if (entry.event() instanceof HistoryEvent.LookedUp answer
          ? answer.result().kind() != LookupResult.Kind.UNRELIABLE && answer.begun() >= end
          : entry.event() instanceof HistoryEvent.EntryExpired
              && entry.at().millis() >= history.since().millis()) {
        return true;
      }
    }
    return false;
  }

  /** Whether a lookup that began then came after the sync delay of the event's last attempt. */
  public static boolean overdue(History history, long begun, Policy policy, RouteTime now) {
    Attempt attempt = history.lastEffective();
    return attempt != null && begun >= now.waitStart(attempt.ended()) + policy.syncDelay();
  }

  /**
   * What an answer adds to the history, if anything. An answer that only repeats what is known is
   * left out, so that a case that stays open for a year has a short history.
   */
  public static @Nullable HistoryEvent toRecord(
      History history, HistoryEvent.LookedUp answer, RouteEvidence route, RouteTime now) {
    Policy policy = route.policy();
    LookupResult result = answer.result();
    RecordedLookup known = history.reliable();
    boolean news = known == null || !known.result().isRepeatedBy(result);
    boolean lastLook = history.status().settled() && answer.begun() >= watchEnd(history, policy);
    if (result.showsEntry()) {
      long recheckAt = history.since().millis() + policy.recheckAfter();
      boolean recheck =
          history.status().confirmedByEvidence()
              && known != null
              && known.answer().begun() < recheckAt
              && answer.begun() >= recheckAt;
      return news || lastLook || recheck ? answer : null;
    }
    boolean overdue = overdue(history, answer.begun(), policy, now);
    if (result.kind() == LookupResult.Kind.UNRELIABLE) {
      return overdue && history.inDoubt() && history.lookupsSinceAttempt().isEmpty()
          ? answer
          : null;
    }
    if (history.seen()) {
      if (!withinRetention(history, policy, now)
          || route.store().inUse().behind(result).lacksEntryOf(history)) {
        return history.status().settled() ? new HistoryEvent.EntryExpired() : null;
      }
      boolean recorded = !news && history.lookupsSinceAttempt().contains(known);
      return lastLook || (!recorded && (overdue || history.shown() != null)) ? answer : null;
    }
    if (history.closure() != null) {
      return lastLook ? answer : null;
    }
    if (!overdue) {
      return null;
    }
    // A refusal counts only after the sync delay, because it may be that of a send which this
    // ledger does not know.
    if (result.isRefusal()) {
      return result.equals(history.refusal()) ? null : answer;
    }
    List<RecordedLookup> misses = ResendRules.misses(history, now);
    boolean first = policy.resends() ? misses.isEmpty() : !history.missed();
    return first
            || (ResendRules.counts(history, answer, policy)
                && ResendRules.proof(history, misses, policy) == null)
        ? answer
        : null;
  }

  /** Whether the store must still hold the entry. One that this ledger never sent has no age. */
  static boolean withinRetention(History history, Policy policy, RouteTime now) {
    if (policy.retention() == Policy.FOREVER) {
      return true;
    }
    if (history.effective().isEmpty() || history.effective().get(0).presumed()) {
      return false;
    }
    return now.since(history.effective().get(0).began()) < policy.retention();
  }
}
