package linetally.agent.rules;

import java.util.Comparator;
import java.util.List;

/**
 * Keeps a stalled consumer from doubling more than one part. Such a consumer keeps sends for any
 * time, and no lookup shows them. The rule holds on a route that has a store, and declares neither
 * {@code deduplicates} nor {@code bounded}.
 *
 * <p>Two kinds of send are <i>possible repeats</i>: a person's retry of an unseen event, and the
 * first send of an event that is not {@linkplain NewEvents provably new}, because a lost ledger may
 * have sent it. Any other send goes at once.
 *
 * <ol>
 *   <li>Only an agreeing entry that nobody can have typed proves that a send has come through. It
 *       proves the earliest send from which it can stem.
 *   <li>A possible repeat goes when a send is proven that left after each one that it may repeat,
 *       and a lookup begun a sync delay later has missed it.
 *   <li>Otherwise it may go only by spending the route's one token. The token comes back when that
 *       send has been proven for a sync delay, when it has had no effect, or when a person resumes
 *       the route. Until then, only a retry of the same event can use it again. A ledger that knows
 *       that it went back takes the token for spent.
 * </ol>
 *
 * <p>So at most one event ever has an unproven repeat on its way.
 */
public final class RepeatRule {
  /** When a delivery that has a permission may go. */
  public enum Turn {
    NOW,
    WITH_TOKEN,
    LATER
  }

  /**
   * The greatest is the one to spend the token on. A first send proves more than a retry. Of first
   * sends, the newest is the least likely repeat, but no correction may pass what it corrects.
   */
  public static final Comparator<Candidate> PROVES_MOST =
      Comparator.<Candidate, Boolean>comparing(one -> one.history().lastEffective() == null)
          .thenComparingLong(
              one -> {
                Attempt last = one.history().lastEffective();
                return last != null
                    ? last.start().send()
                    : one.event().outline().corrects() ? -one.position() : one.position();
              });

  private RepeatRule() {}

  /** Points 2 and 3. The lookup of point 2 is {@link #isLookedUp}. */
  static Turn turn(Candidate candidate, RouteEvidence route) {
    PathProof path = route.path();
    long earlier = mayRepeat(candidate, route);
    Attempt last = candidate.history().lastEffective();
    boolean mayUseToken = path.token() <= path.clear() || (last != null && hasSpent(last, path));
    return path.clear() > earlier
        ? Turn.NOW
        : path.latest() <= earlier && mayUseToken ? Turn.WITH_TOKEN : Turn.LATER;
  }

  private static boolean hasSpent(Attempt attempt, PathProof path) {
    return attempt.start().withToken() && attempt.start().send() == path.token();
  }

  /** Whether the last lookup began late enough. A send with the token can wait for nothing. */
  static boolean isLookedUp(Candidate candidate, RouteEvidence route) {
    long earlier = mayRepeat(candidate, route);
    return route.path().clear() <= earlier || candidate.clearance().clear() > earlier;
  }

  /** Whether the send may repeat one that only a lost ledger knew of. */
  static boolean mayRepeatLostSend(Candidate candidate, RouteEvidence route) {
    return mayRepeat(candidate, route) == route.path().beforeRun();
  }

  /** The latest send that this one may repeat, or -1 if it is no possible repeat. */
  private static long mayRepeat(Candidate candidate, RouteEvidence route) {
    History history = candidate.history();
    if (!route.policy().checksPath()) {
      return -1;
    }
    List<Attempt> earlier =
        history.inDoubt() && history.retry() != null ? history.effective() : List.of();
    return earlier.isEmpty() && route.newEvents().contains(candidate)
        ? -1
        : earlier.stream()
            .mapToLong(one -> one.start().send())
            .reduce(route.path().beforeRun(), Math::max);
  }

  /** Takes in the newest entry of a delivery's history. */
  static PathProof after(PathProof path, History before, History after, Policy policy) {
    Attempt attempt = after.lastAttempt();
    if (attempt == null) {
      return path;
    }
    long send = attempt.start().send();
    if (attempt.start().withToken() && attempt.result() == null) {
      return path.withToken(send);
    }
    if (hasSpent(attempt, path) && !attempt.mayHaveActed()) {
      Attempt earlier = after.lastEffective();
      return path.withToken(
          earlier != null && earlier.start().withToken() ? earlier.start().send() : 0);
    }
    // A part that people have been asked about may have been typed: late, or by a key at any time.
    boolean proves =
        after.lastEffective() != null
            && !before.seen()
            && after.shown() != null
            && Witness.showsArrival(before, after)
            && !(before.wasCase() && (policy.byKey() || before.missed()));
    return proves ? path.proven(earliestSend(after)) : path;
  }

  /**
   * Point 1: the earliest send that an entry can stem from, or 0 for a lost ledger's. Only a send
   * with the token leaves while an earlier one may be on its way.
   *
   * <p>One thing is taken on trust. If a first send has spent the token, and its entry shows before
   * it is a case, that entry is its own. Otherwise no backlog could ever go after a start.
   */
  static long earliestSend(History history) {
    List<Attempt> attempts = history.effective();
    int index = attempts.size() - 1;
    while (attempts.size() > 1 && index >= 0 && attempts.get(index).start().withToken()) {
      index--;
    }
    return index < 0 ? 0 : attempts.get(index).start().send();
  }
}
