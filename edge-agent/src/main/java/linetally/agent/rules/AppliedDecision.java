package linetally.agent.rules;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A person's decision, with what the person saw. A retry allows one more send. Any other decision
 * closes the event, which only evidence that the person did not see reopens.
 *
 * @param saw the latest reliable lookup at the time
 * @param lookupsBefore how many lookups the history had at the time
 */
public record AppliedDecision(
    RouteTime at, HistoryEvent.Decided decided, @Nullable RecordedLookup saw, int lookupsBefore) {
  private static final long RETRY_LAPSES = Duration.ofDays(1).toMillis();

  /** Where the decision puts the event. */
  DeliveryStatus status() {
    return switch (decided.decision()) {
      case CONFIRM -> DeliveryStatus.confirmed(DeliveryStatus.Confirmer.PERSON);
      case RETRY -> DeliveryStatus.of(State.READY);
      case CANCEL -> DeliveryStatus.of(State.CANCELLED);
      case REMEDIATE -> DeliveryStatus.of(State.REMEDIATED);
    };
  }

  /** Lapsing early is safe. */
  boolean permitsSend(History history, RouteTime now) {
    return now.since(at) < RETRY_LAPSES
        && history.resultsSince(this).stream().noneMatch(LookupResult::showsEntry);
  }

  NextAction send() {
    return new NextAction(
        status(),
        new Permission(Permission.Basis.PERSON, decided.by() + " authorised one more send", true),
        at.millis() + RETRY_LAPSES);
  }

  /** If the store had just missed the event, the person may have found an entry made by hand. */
  private boolean isThePersons(LookupResult entry) {
    return saw == null
        || saw.result().isRefusal()
        || entry.entries().stream().anyMatch(id -> id.equals(decided.entryId()));
  }

  /** Where a closed event stands, given what the store has shown since. */
  DeliveryStatus statusNow(History history, Policy policy) {
    List<LookupResult> since = history.resultsSince(this);
    LookupResult before = saw == null ? LookupResult.NOT_SEEN : saw.result();
    if (since.stream()
        .allMatch(
            later -> before.isRepeatedBy(later) || !(before.showsEntry() || later.showsEntry()))) {
      return history.reopened() && !before.showsEntry()
          ? DeliveryStatus.held(Reason.VANISHED)
          : status();
    }
    LookupResult latest = since.get(since.size() - 1);
    boolean confirmed = decided.decision() == Decision.CONFIRM;
    // The guard has no booking of it, and nothing is on its way there.
    boolean enteredByHand =
        decided.decision() == Decision.REMEDIATE
            && policy.isGuarded()
            && policy.byKey()
            && history.effective().isEmpty();
    return switch (latest.kind()) {
      case SEVERAL -> {
        int fewest =
            Math.min(
                before.count(), since.stream().mapToInt(LookupResult::count).min().orElseThrow());
        yield latest.count() <= fewest && before.entries().containsAll(latest.entries())
            ? status()
            : DeliveryStatus.held(Reason.DUPLICATE);
      }
      case DIFFERENT ->
          before.isRepeatedBy(latest) ? status() : DeliveryStatus.held(Reason.MISMATCH);
      case ONCE ->
          before.showsEntry() || enteredByHand
              ? status()
              : confirmed && isThePersons(latest)
                  ? DeliveryStatus.confirmed(DeliveryStatus.Confirmer.STORE)
                  : DeliveryStatus.held(Reason.LATE_ARRIVAL);
      case NOT_SEEN, UNRELIABLE ->
          before.showsEntry() || confirmed || enteredByHand
              ? DeliveryStatus.held(Reason.VANISHED)
              : status();
    };
  }
}
