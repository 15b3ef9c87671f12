package linetally.agent.rules;

import java.util.List;
import linetally.agent.event.Event;

/**
 * Keeps a stalled consumer from doubling more than one part. This holds on a route that has a
 * store, and declares neither {@code deduplicates} nor {@code bounded}.
 *
 * <p>Two kinds of send may repeat one that is still on its way. After a start that is any send,
 * because the ledger may be new or an old copy. Later it is a person's retry of an unseen event.
 * Such a send waits until the {@link ClearPath} reaches past the send that it may repeat, and it
 * has been looked up again. One of them may go first, as the {@linkplain Probing probe}. A retry
 * that goes as the probe clears the path only up to its first send, because the consumer may have
 * stalled again after that.
 */
public final class PathRules {
  /** When a delivery that has a permission may go. */
  public enum Turn {
    NOW,
    /** As the one send that may be a repeat. */
    AS_PROBE,
    LATER
  }

  private PathRules() {}

  public static Turn turn(Candidate candidate, RouteEvidence route, RouteTime now) {
    History history = candidate.history();
    if (!waitsForPath(history, route)) {
      return Turn.NOW;
    }
    ClearPath path = route.path();
    if (now.millis() < path.lookupsFrom()) {
      return Turn.LATER;
    }
    Attempt own = isRetryInDoubt(history) ? history.lastEffective() : null;
    long mayRepeat = Math.max(path.inherited(), own == null ? 0 : own.start().send());
    // A send that a ledger has lost can stand anywhere before those of this run.
    boolean passed =
        own == null || path.arrived() > (own.presumed() ? mayRepeat : own.start().send());
    if (route.sends().lastSeen() > mayRepeat && passed) {
      return path.through() > mayRepeat ? Turn.NOW : Turn.LATER;
    }
    Probing.Probe probe = route.probing().probe();
    if (probe == null
        || history.effective().stream().anyMatch(one -> one.start().send() == probe.send())) {
      return Turn.AS_PROBE;
    }
    return history.lastEffective() == null
            && history.retry() == null
            && route.probing().isNew(candidate)
        ? Turn.NOW
        : Turn.LATER;
  }

  /** The time from which a lookup counts for a send. */
  static long lookupsFrom(History history, RouteEvidence route) {
    return waitsForPath(history, route) ? route.path().lookupsFrom() : 0;
  }

  private static boolean waitsForPath(History history, RouteEvidence route) {
    return !route.path().trusted() || (route.policy().checksPath() && isRetryInDoubt(history));
  }

  private static boolean isRetryInDoubt(History history) {
    return history.retry() != null && history.inDoubt();
  }

  /** What the newest entry of a history shows of the path. */
  static ClearPath pathAfter(History before, History after, RouteEvidence route, RouteTime now) {
    ClearPath path = route.path();
    if (after.status().state() == State.SENDING) {
      return path.through() > path.inherited() ? path.inUse() : path;
    }
    Attempt attempt = after.lastEffective();
    if (attempt == null || before.seen() || !after.seen()) {
      return path;
    }
    HistoryEvent.AttemptStarted start = attempt.start();
    long earliest = earliestOnItsWay(after);
    long arrived = Witness.showsArrival(before, after) ? earliest : 0;
    // The entry of a retry may be that of its first send, with the rest still behind it.
    boolean late = before.missed() || earliest < start.send();
    // A store that is always late must not hold up a retry for ever.
    boolean awaited = !path.trusted() || start.probe() || start.send() <= path.pending();
    // The pause after such a retry has said nothing about the sends that this entry passes.
    long lastSeen = route.sends().lastSeen();
    boolean passes =
        lastSeen > Math.max(path.inherited(), path.arrived()) && arrived > path.arrived();
    ClearPath next = path.withArrived(arrived);
    return (late && awaited) || passes ? next.catchingUp(now, route.policy()) : next;
  }

  /**
   * The first send that an entry can stem from. Only a probe goes while an earlier one may live.
   */
  private static long earliestOnItsWay(History history) {
    List<Attempt> attempts = history.effective();
    int index = attempts.size() - 1;
    while (index > 0 && attempts.get(index).start().probe()) {
      index--;
    }
    return attempts.get(index).start().send();
  }

  /** The same for the probe, which ends when it is seen or has had no effect. */
  static Probing probingAfter(
      Event event, History after, long lastSeen, Probing probing, RouteTime now) {
    Attempt attempt = after.lastAttempt();
    Probing.Probe probe = probing.probe();
    if (probe == null) {
      if (attempt == null || attempt.result() != null || !attempt.start().probe()) {
        return probing;
      }
      long time = event.fields().time().getEpochSecond();
      return probing.with(new Probing.Probe(attempt.start().send(), time)).burstGoesOn(now);
    }
    boolean noEffect =
        attempt != null
            && attempt.start().send() == probe.send()
            && attempt.result() != null
            && !attempt.mayHaveActed();
    return noEffect || lastSeen >= probe.send() ? probing.with(null) : probing;
  }
}
