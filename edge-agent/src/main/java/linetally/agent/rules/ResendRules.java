package linetally.agent.rules;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * When "not seen" allows a resend. Waiting proves nothing by itself, so each ground here rests on
 * something that the site has declared. Only lookups of this run count: an older proof may have
 * been used already, in a past that a restored ledger has lost.
 */
final class ResendRules {
  private static final long MAX_BACK_OFF = Duration.ofMinutes(10).toMillis();

  private ResendRules() {}

  static @Nullable Permission permission(
      History history, Attempt doubtful, Policy policy, RouteEvidence route) {
    if (route.suspended() || !policy.resends()) {
      return null;
    }
    RouteTime now = route.now();
    List<RecordedLookup> misses = misses(history, now);
    if (misses.isEmpty() && policy.hasStore()) {
      return null;
    }
    if (policy.deduplicatesForever()) {
      return new Permission(
          Permission.Basis.DEDUPLICATES,
          "the target deduplicates for ever",
          overtaken(doubtful, route));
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

  /**
   * The lookups of this run that did not see the event. Only those past the sync delay are
   * recorded.
   */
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
          case NONE, PRESENCE -> false;
        };
  }

  /** Whether the witness entered the path when the attempt was in it already, or never could be. */
  private static boolean follows(Witness witness, Attempt attempt, Policy policy) {
    return (attempt.is(SendResult.Kind.ACCEPTED) && witness.sent() > attempt.ended().millis())
        || (policy.takeover() && witness.connected() > attempt.began().millis());
  }

  /** Whether the cap is reached, or the target has rejected a resend and would do so again. */
  static boolean exhausted(History history, Attempt doubtful, Policy policy, RouteEvidence route) {
    if (!policy.resends()) {
      return false;
    }
    boolean lastCounts = !policy.deduplicatesForever() || overtaken(doubtful, route);
    return history.rejected() || spent(history) + (lastCounts ? 1 : 0) >= policy.maxAttempts();
  }

  /**
   * The sync delay, doubled for each attempt spent, and up to a quarter more to spread resends out.
   */
  static long backOff(History history, Attempt doubtful, Policy policy) {
    long pause =
        Math.max(
            policy.syncDelay(),
            Math.min(MAX_BACK_OFF, policy.syncDelay() << Math.min(spent(history), 20)));
    return pause + new SplittableRandom(doubtful.start().send()).nextLong(pause / 4 + 1);
  }

  private static long spent(History history) {
    return history.effective().stream()
        .filter(attempt -> attempt.start().permission().spendsAttempt())
        .count();
  }

  private static boolean overtaken(Attempt attempt, RouteEvidence route) {
    return route.lastSeenSend() > attempt.start().send();
  }
}
