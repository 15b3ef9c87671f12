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
 * 7  not seen, and {@link Resends} allows it      ready
 * 8  still open at review-after                   review: not-seen, store-unreachable,
 *                                                 attempts-exhausted, route-changed or no-lookup
 * </pre>
 *
 * <p>A person's decision comes before all of them: see {@link Ruling}.
 */
public final class Rules {
  private Rules() {}

  public static Step next(History history, Policy policy, Situation situation) {
    if (history.standing().state() == State.SENDING) {
      return Step.stay(history.standing());
    }
    Ruling closure = history.closure();
    if (closure != null) {
      return Step.stay(closure.standingNow(history));
    }
    Ruling retry = history.retry();
    if (retry != null && retry.permitsSend(history, situation.now())) {
      return retry.send();
    }
    Standing byEvidence = byEvidence(history);
    if (byEvidence != null) {
      return Step.stay(byEvidence);
    }
    Attempt doubtful = history.lastEffective();
    if (doubtful != null) {
      return inDoubt(history, doubtful, policy, situation);
    }
    return history.rejected()
        ? Step.stay(Standing.held(Reason.REJECTED))
        : history.heldBack()
            ? Step.stay(Standing.held(requireNonNull(history.hold()).reason()))
            : Step.send(Permission.NO_EFFECT);
  }

  /** Rules 1 to 3. */
  private static @Nullable Standing byEvidence(History history) {
    Lookup shown = history.shown();
    if (shown != null && shown.is(Finding.Kind.SEVERAL)) {
      return Standing.held(Reason.DUPLICATE);
    }
    if ((shown != null && shown.is(Finding.Kind.DIFFERENT) && !gone(history))
        || history.altered()) {
      return Standing.held(Reason.MISMATCH);
    }
    if (!history.seen()) {
      return null;
    }
    if (gone(history)) {
      return Standing.held(Reason.VANISHED);
    }
    Fact.Held hold = history.hold();
    if (hold != null && (hold.reason() == Reason.OVERLAP || hold.reason() == Reason.AMBIGUOUS)) {
      return Standing.held(Reason.OVERLAP);
    }
    if (history.effective().isEmpty() && history.rejected()) {
      return Standing.held(Reason.LATE_ARRIVAL);
    }
    return Standing.confirmed(
        history.named() != null ? Standing.Confirmer.REPLY : Standing.Confirmer.STORE);
  }

  /**
   * {@link Lookups#tells} keeps out of the history an absence that the store's retention explains.
   */
  private static boolean gone(History history) {
    Lookup latest = history.reliable();
    return latest != null
        && latest.is(Finding.Kind.NOT_SEEN)
        && history.lookupsSinceAttempt().contains(latest);
  }

  /** Rules 5 to 8. */
  private static Step inDoubt(
      History history, Attempt doubtful, Policy policy, Situation situation) {
    long now = situation.now().millis();
    long waitStart = situation.now().waitStart(doubtful.ended());
    Standing open = Standing.of(doubtful.is(Outcome.Kind.UNKNOWN) ? State.UNKNOWN : State.ACCEPTED);

    boolean changed =
        !history.effective().get(0).start().destination().equals(situation.destination());
    boolean exhausted = Resends.exhausted(history, doubtful, policy, situation);
    Permission permission =
        changed || exhausted || history.seenBeforeRetry()
            ? null
            : Resends.permission(history, doubtful, policy, situation);
    if (permission != null) {
      long resendAt = waitStart + Resends.backOff(history, doubtful, policy);
      return now >= resendAt ? Step.send(permission) : new Step(open, null, resendAt);
    }

    if (!policy.hasStore()) {
      return Step.stay(
          Standing.held(
              changed
                  ? Reason.ROUTE_CHANGED
                  : exhausted ? Reason.ATTEMPTS_EXHAUSTED : Reason.NO_LOOKUP));
    }
    long reviewAt = waitStart + policy.reviewAfter();
    if (now < reviewAt && history.standing().reason() == null) {
      return new Step(open, null, reviewAt);
    }
    if (history.lookupsSinceAttempt().isEmpty()) {
      // A person is asked only after the store has been.
      return Step.stay(open);
    }
    if (!history.missed()) {
      return Step.stay(Standing.held(Reason.STORE_UNREACHABLE));
    }
    return Step.stay(
        Standing.held(
            changed
                ? Reason.ROUTE_CHANGED
                : exhausted ? Reason.ATTEMPTS_EXHAUSTED : Reason.NOT_SEEN));
  }

  /**
   * Whether an answer shows that the route's declaration is false: a new duplicate or, on a bounded
   * route, an entry that came after a lookup past the bound had missed it.
   */
  public static boolean contradicts(History before, Finding finding, Policy policy) {
    if (!policy.resends() || !finding.showsEntry()) {
      return false;
    }
    Lookup shown = before.shown();
    if (finding.count() > 1) {
      // A person's retry needs no proof, so its duplicate disproves only a receiver's memory.
      boolean byPerson =
          before.effective().stream()
              .anyMatch(attempt -> attempt.start().permission().basis() == Permission.Basis.PERSON);
      return (shown == null || shown.finding().count() < finding.count())
          && (!byPerson || policy.deduplicatesForever());
    }
    return policy.confidence() == Policy.Confidence.BOUNDED
        && !before.seen()
        && before.lookupsSinceAttempt().stream().anyMatch(lookup -> lookup.looked().anchored());
  }
}
