package linetally.agent.rules;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import linetally.agent.support.Backoff;
import linetally.agent.support.Words;
import org.jspecify.annotations.Nullable;

/**
 * When the agent itself may repeat an attempt that may have had an effect. Waiting proves nothing,
 * so each ground rests on something that the site has declared. With no declaration there is none.
 *
 * <pre>
 * deduplicates for ever    a miss
 * deduplicates for a time  a miss, in the first half of that time and in the run of the first attempt
 * confidence ordered       a witness was seen, then a miss, then the anchor was seen
 * confidence bounded       two misses, and after each the anchor was seen
 * </pre>
 *
 * <p>A <i>miss</i> is a lookup that began at least a sync delay after the last attempt ended, and
 * did not see the event. A route with no store needs none. Only misses of this run count: an older
 * proof may have been used already, in a past that a restored ledger has lost.
 *
 * <p>The <i>anchor</i> was confirmed before the first doubtful attempt, so a route's first events
 * have none. It proves nothing once the store's retention has passed since that attempt. A
 * <i>witness</i> was sent after each such attempt was acknowledged or taken over.
 *
 * <p>No ground holds while resends are suspended, after the target's settings have changed, once
 * the attempts are used up or the target has rejected a resend, or if the store has ever shown the
 * entry.
 */
final class ResendRules {
  private static final long LONGEST_PAUSE = Duration.ofMinutes(10).toMillis();

  /** So many attempts that do not count leave the pause as it is. More would swell the history. */
  private static final int FREE_ATTEMPTS = 100;

  private ResendRules() {}

  /** What rules a resend out for good, as the reason for the delivery's case. */
  static @Nullable Reason barred(History history, RouteEvidence route) {
    // Only the guard table that an attempt met can tell its repeat.
    if (!history.effective().get(0).start().destination().equals(route.destination())
        || (route.policy().isGuarded()
            && route.store().inUse().guardOnly().isNewerThan(history.lastEffective()))) {
      return Reason.ROUTE_CHANGED;
    }
    Policy policy = route.policy();
    boolean lastCounts = !policy.deduplicatesForever() || overtaken(history, route);
    return policy.resends()
            && (history.rejected() || spent(history) + (lastCounts ? 1 : 0) >= policy.maxAttempts())
        ? Reason.ATTEMPTS_EXHAUSTED
        : null;
  }

  static @Nullable Permission permission(History history, RouteEvidence route, RouteTime now) {
    Policy policy = route.policy();
    if (route.restrictions().suspended() || history.seenBeforeRetry()) {
      return null;
    }
    List<RecordedLookup> misses = misses(history, now);
    if (misses.isEmpty() && policy.hasStore()) {
      return null;
    }
    if (policy.deduplicatesForever()) {
      return new Permission(
          Permission.Basis.DEDUPLICATES,
          "the target deduplicates for ever",
          overtaken(history, route));
    }
    // The second half is the margin for a resend that is slow to arrive. A restart hides how much
    // time has passed.
    RouteTime first = history.effective().get(0).began();
    if (first.sameRun(now) && now.millis() - first.millis() < policy.deduplicates() / 2) {
      return new Permission(
          Permission.Basis.DEDUPLICATES,
          "the target deduplicates for " + Words.duration(policy.deduplicates()),
          true);
    }
    return proof(history, misses, policy);
  }

  /** This run's lookups that did not see the event. Only those past the sync delay are kept. */
  static List<RecordedLookup> misses(History history, RouteTime now) {
    return history.lookupsSinceAttempt().stream()
        .filter(lookup -> lookup.is(LookupResult.Kind.NOT_SEEN) && lookup.at().sameRun(now))
        .toList();
  }

  /** The proof of absence that these misses make, if they make one. */
  static @Nullable Permission proof(History history, List<RecordedLookup> misses, Policy policy) {
    List<RecordedLookup> telling =
        misses.stream().filter(miss -> counts(history, miss.answer(), policy)).toList();
    if (policy.confidence() == Policy.Confidence.ORDERED && !telling.isEmpty()) {
      Witness witness = requireNonNull(telling.get(0).answer().witness());
      return new Permission(
          Permission.Basis.ORDERED,
          "witness %s was seen, then this event was not, then anchor %s was"
              .formatted(witness.actionId(), history.anchor()),
          true);
    }
    if (policy.confidence() == Policy.Confidence.BOUNDED && telling.size() >= 2) {
      return new Permission(
          Permission.Basis.BOUNDED,
          "two lookups after the sync delay saw anchor %s and not this event"
              .formatted(history.anchor()),
          true);
    }
    return null;
  }

  /** Whether a miss is part of a proof. */
  static boolean counts(History history, HistoryEvent.LookedUp miss, Policy policy) {
    Witness witness = miss.witness();
    return miss.anchored()
        && switch (policy.confidence()) {
          case ORDERED ->
              witness != null
                  && history.effective().stream()
                      .allMatch(attempt -> follows(witness, attempt, policy));
          case BOUNDED -> true;
          case NONE, NOT_WANTED, PRESENCE -> false;
        };
  }

  /** Whether the witness entered the path when the attempt was in it already, or never could be. */
  private static boolean follows(Witness witness, Attempt attempt, Policy policy) {
    return witness.sent() > attempt.ended().millis()
        && (attempt.is(SendResult.Kind.ACCEPTED) || policy.takeover());
  }

  /** The sync delay, doubled for each attempt spent. */
  static long pause(History history, Attempt doubtful, Policy policy) {
    return Backoff.spread(
        new Backoff(policy.syncDelay(), LONGEST_PAUSE)
            .after(Math.max(spent(history), history.effective().size() - FREE_ATTEMPTS)),
        new SplittableRandom(doubtful.start().send()));
  }

  private static long spent(History history) {
    return history.effective().stream()
        .filter(attempt -> attempt.start().permission().spendsAttempt())
        .count();
  }

  /**
   * Whether a send has been seen that followed the last attempt which counted, or the first. Behind
   * a receiver that deduplicates for ever only then does another count, so that no outage uses up
   * the cap.
   */
  private static boolean overtaken(History history, RouteEvidence route) {
    Attempt attempt =
        history.effective().stream()
            .reduce((counted, next) -> next.start().permission().spendsAttempt() ? next : counted)
            .orElseThrow();
    return route.sends().lastSeen() > attempt.start().send();
  }
}
