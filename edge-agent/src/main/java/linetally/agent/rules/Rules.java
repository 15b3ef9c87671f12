package linetally.agent.rules;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Decides an event's next step from its whole history. The first rule that applies wins.
 *
 * <pre>
 * 1  several entries; an entry that differs       review: duplicate; mismatch
 * 2  one matching entry, or a reply that names it confirmed; after a failure, review: late-arrival
 * 3  that entry is gone within the retention      review: vanished
 * 4  no attempt can have had an effect            ready; failed if the target rejected this event;
 *                                                 review if its source held it back
 * 5  an unreliable lookup                         changes nothing
 * 6  the sync delay has not run                   accepted or unknown
 * 7  not seen, and {@link ResendRules} allows it      ready
 * 8  still open at review-after                   review: not-seen, store-unreachable,
 *                                                 attempts-exhausted, route-changed or no-lookup
 * </pre>
 *
 * <p>A person's decision comes before all of them: see {@link AppliedDecision}.
 */
public final class Rules {
  private Rules() {}

  public static NextAction next(History history, Policy policy, RouteEvidence route) {
    if (history.status().state() == State.SENDING) {
      return NextAction.stay(history.status());
    }
    AppliedDecision closure = history.closure();
    if (closure != null) {
      return NextAction.stay(closure.statusNow(history));
    }
    AppliedDecision retry = history.retry();
    if (retry != null && retry.permitsSend(history, route.now())) {
      return retry.send();
    }
    DeliveryStatus byEvidence = byEvidence(history);
    if (byEvidence != null) {
      return NextAction.stay(byEvidence);
    }
    Attempt doubtful = history.lastEffective();
    if (doubtful != null) {
      return inDoubt(history, doubtful, policy, route);
    }
    return history.rejected()
        ? NextAction.stay(DeliveryStatus.held(Reason.REJECTED))
        : history.heldBack()
            ? NextAction.stay(DeliveryStatus.held(requireNonNull(history.hold()).reason()))
            : NextAction.send(Permission.NO_EFFECT);
  }

  /** Rules 1 to 3. */
  private static @Nullable DeliveryStatus byEvidence(History history) {
    RecordedLookup shown = history.shown();
    if (shown != null && shown.is(LookupResult.Kind.SEVERAL)) {
      return DeliveryStatus.held(Reason.DUPLICATE);
    }
    if ((shown != null && shown.is(LookupResult.Kind.DIFFERENT) && !gone(history))
        || history.altered()) {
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
   * {@link LookupRules#toRecord} keeps out of the history an absence that the store's retention
   * explains.
   */
  private static boolean gone(History history) {
    RecordedLookup latest = history.reliable();
    return latest != null
        && latest.is(LookupResult.Kind.NOT_SEEN)
        && history.lookupsSinceAttempt().contains(latest);
  }

  /** Rules 5 to 8. */
  private static NextAction inDoubt(
      History history, Attempt doubtful, Policy policy, RouteEvidence route) {
    long now = route.now().millis();
    long waitStart = route.now().waitStart(doubtful.ended());
    DeliveryStatus open =
        DeliveryStatus.of(doubtful.is(SendResult.Kind.UNKNOWN) ? State.UNKNOWN : State.ACCEPTED);

    boolean changed = !history.effective().get(0).start().destination().equals(route.destination());
    boolean exhausted = ResendRules.exhausted(history, doubtful, policy, route);
    Permission permission =
        changed || exhausted || history.seenBeforeRetry()
            ? null
            : ResendRules.permission(history, doubtful, policy, route);
    if (permission != null) {
      long resendAt = waitStart + ResendRules.backOff(history, doubtful, policy);
      return now >= resendAt ? NextAction.send(permission) : new NextAction(open, null, resendAt);
    }

    if (!policy.hasStore()) {
      return NextAction.stay(
          DeliveryStatus.held(
              changed
                  ? Reason.ROUTE_CHANGED
                  : exhausted ? Reason.ATTEMPTS_EXHAUSTED : Reason.NO_LOOKUP));
    }
    long reviewAt = waitStart + policy.reviewAfter();
    if (now < reviewAt && history.status().reason() == null) {
      return new NextAction(open, null, reviewAt);
    }
    if (history.lookupsSinceAttempt().isEmpty()) {
      // A person is asked only after the store has been.
      return NextAction.stay(open);
    }
    if (!history.missed()) {
      return NextAction.stay(DeliveryStatus.held(Reason.STORE_UNREACHABLE));
    }
    return NextAction.stay(
        DeliveryStatus.held(
            changed
                ? Reason.ROUTE_CHANGED
                : exhausted ? Reason.ATTEMPTS_EXHAUSTED : Reason.NOT_SEEN));
  }

  /**
   * Whether an answer shows that the route's declaration is false: a new duplicate or, on a bounded
   * route, an entry that came after a lookup past the bound had missed it.
   */
  public static boolean contradicts(History before, LookupResult result, Policy policy) {
    if (!policy.resends() || !result.showsEntry()) {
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
