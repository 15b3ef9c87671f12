package linetally.agent.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * Decides a delivery's next action from its whole history. This table has every transition. From
 * row 4 on, the first row that applies wins.
 *
 * <pre>
 *     when                                       then                       in
 *  1  it is recorded                             ready
 *  2  ready, and the gate lets it go             sending                    {@link SendGate}
 *  3  sending, and the attempt ends                                         {@link History}
 *       not sent, or route or event rejected     ready
 *       acknowledged                             accepted
 *       no clear answer, or a crash              unknown
 *     or the ledger went back                    unknown                    {@link RecoveryRules}
 *  4  a person has closed it                     confirmed, cancelled or    {@link AppliedDecision}
 *                                                remediated; on new
 *                                                evidence, or if a person
 *                                                reopens it, review again
 *  5  a person's retry is unused, under a day    ready: MAY BE SENT         {@link AppliedDecision}
 *     old, and no entry has shown since
 *     or it is acknowledged, and store is none   delivered
 *  6  the store shows several entries            review: duplicate
 *  7  its entry differs, or the target says so   review: mismatch           {@link EntryMatcher}
 *  8  its entry is gone from the same store,     review: vanished           {@link LookupRules}
 *     within the retention
 *  9  one entry agrees, or a reply names it      confirmed
 *       but it was never sent, and its id may    review: overlap            {@link RecoveryRules}
 *       be another part's or nothing compares
 *       but it had failed                        review: late-arrival
 * 10  no attempt can have had an effect          ready: MAY BE SENT
 *       but the target rejected this event       failed: rejected
 *       but it is held (not overlap)             review: the hold's reason  {@link BusinessKeyMatcher}
 *     it was sent, and the far end refused it    failed: rejected           {@link LookupRules}
 * 11  a resend is permitted                      ready: MAY BE SENT, once   {@link ResendRules}
 *                                                its pause is over
 * 12  the route has no store                     review: no-lookup
 * 13  it is no case and review-after is not up,  accepted or unknown
 *     or no lookup came after the sync delay
 * 14  no such lookup was reliable                review: store-unreachable
 * 15  else                                       review: not-seen
 *     In 12 and 15, route-changed or attempts-exhausted is the reason if it is true.
 * </pre>
 *
 * <p>Rows 5, 10 and 11 are the only grounds for a send. The {@link SendGate} can still make it
 * wait. An unreliable lookup changes nothing else, and without a declaration no wait permits a
 * resend.
 */
public final class Rules {
  private Rules() {}

  public static NextAction next(History history, RouteEvidence route, RouteTime now) {
    if (history.status().state() == State.SENDING) {
      return NextAction.stay(history.status());
    }
    AppliedDecision closure = history.closure();
    if (closure != null) {
      return NextAction.stay(closure.statusNow(history, route.policy()));
    }
    AppliedDecision retry = history.retry();
    if (retry != null && retry.permitsSend(history, now)) {
      return retry.send();
    }
    Attempt doubtful = history.lastEffective();
    if (history.status().state() == State.DELIVERED
        || (route.policy().endsAtTarget()
            && doubtful != null
            && doubtful.is(SendResult.Kind.ACCEPTED)
            && history.status().state() == State.ACCEPTED)) {
      return NextAction.stay(DeliveryStatus.of(State.DELIVERED));
    }
    DeliveryStatus byEvidence = byEvidence(history);
    if (byEvidence != null) {
      return NextAction.stay(byEvidence);
    }
    if (doubtful != null) {
      return history.refusal() != null
          ? NextAction.stay(DeliveryStatus.held(Reason.REJECTED))
          : inDoubt(history, doubtful, route, now);
    }
    return history.rejected()
        ? NextAction.stay(DeliveryStatus.held(Reason.REJECTED))
        : history.heldBack()
            ? NextAction.stay(DeliveryStatus.held(requireNonNull(history.hold()).reason()))
            : NextAction.send(Permission.NO_EFFECT);
  }

  /** Rows 6 to 9. */
  private static @Nullable DeliveryStatus byEvidence(History history) {
    RecordedLookup shown = history.shown();
    if (shown != null && shown.is(LookupResult.Kind.SEVERAL)) {
      return DeliveryStatus.held(Reason.DUPLICATE);
    }
    if ((shown != null && shown.is(LookupResult.Kind.DIFFERENT) && !gone(history))
        || history.effective().stream().anyMatch(attempt -> attempt.is(SendResult.Kind.ALTERED))) {
      return DeliveryStatus.held(Reason.MISMATCH);
    }
    if (!history.seen()) {
      return null;
    }
    if (gone(history)) {
      return DeliveryStatus.held(Reason.VANISHED);
    }
    HistoryEvent.Held hold = history.hold();
    if (hold != null && (hold.reason() == Reason.OVERLAP || hold.reason() == Reason.AMBIGUOUS)) {
      return DeliveryStatus.held(Reason.OVERLAP);
    }
    if (history.effective().isEmpty() && history.rejected()) {
      return DeliveryStatus.held(Reason.LATE_ARRIVAL);
    }
    return DeliveryStatus.confirmed(
        history.named() != null ? DeliveryStatus.Confirmer.REPLY : DeliveryStatus.Confirmer.STORE);
  }

  /**
   * {@link LookupRules#toRecord} keeps out of the history an absence that retention or a change of
   * store explains.
   */
  private static boolean gone(History history) {
    RecordedLookup latest = history.reliable();
    return latest != null
        && latest.is(LookupResult.Kind.NOT_SEEN)
        && history.lookupsSinceAttempt().contains(latest);
  }

  /** Rows 11 to 15. */
  private static NextAction inDoubt(
      History history, Attempt doubtful, RouteEvidence route, RouteTime now) {
    Policy policy = route.policy();
    long waitStart = now.waitStart(doubtful.ended());
    DeliveryStatus open =
        DeliveryStatus.of(doubtful.is(SendResult.Kind.UNKNOWN) ? State.UNKNOWN : State.ACCEPTED);
    Reason barred = ResendRules.barred(history, route);
    Permission permission = barred != null ? null : ResendRules.permission(history, route, now);
    if (permission != null) {
      long resendAt = waitStart + ResendRules.pause(history, doubtful, policy);
      return now.millis() >= resendAt
          ? NextAction.send(permission)
          : new NextAction(open, null, resendAt);
    }
    if (!policy.hasStore()) {
      return NextAction.stay(DeliveryStatus.held(requireNonNullElse(barred, Reason.NO_LOOKUP)));
    }
    long reviewAt = waitStart + policy.reviewAfter();
    if (now.millis() < reviewAt && history.status().reason() == null) {
      return new NextAction(open, null, reviewAt);
    }
    if (history.lookupsSinceAttempt().isEmpty()) {
      // A person is asked only after the store has been.
      return NextAction.stay(open);
    }
    Reason unseen =
        route.store().inUse().isNewerThan(doubtful) ? Reason.ROUTE_CHANGED : Reason.NOT_SEEN;
    return NextAction.stay(
        DeliveryStatus.held(
            history.missed() ? requireNonNullElse(barred, unseen) : Reason.STORE_UNREACHABLE));
  }

  /**
   * Whether an answer shows that the route's declaration is false: a new duplicate or, on a bounded
   * route, an entry that came after a lookup past the bound had missed it.
   */
  public static boolean contradicts(History before, LookupResult result, Policy policy) {
    // A guard table is no declaration, and says nothing of rows that others add.
    if (!policy.resends() || policy.isGuarded() || !result.showsEntry()) {
      return false;
    }
    RecordedLookup shown = before.shown();
    if (result.count() > 1) {
      // A person's retry needs no proof, so its duplicate disproves only a receiver's memory.
      boolean byPerson =
          before.effective().stream()
              .anyMatch(attempt -> attempt.start().permission().basis() == Permission.Basis.PERSON);
      return (shown == null || shown.result().count() < result.count())
          && (!byPerson || policy.deduplicatesForever());
    }
    return policy.confidence() == Policy.Confidence.BOUNDED
        && !before.seen()
        && before.lookupsSinceAttempt().stream().anyMatch(lookup -> lookup.answer().anchored());
  }
}
