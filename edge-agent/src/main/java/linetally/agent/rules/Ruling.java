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
public record Ruling(Moment at, Fact.Decided decided, @Nullable Lookup saw, int lookupsBefore) {
  private static final long RETRY_LAPSES = Duration.ofDays(1).toMillis();

  /** Where the decision puts the event. */
  Standing standing() {
    return switch (decided.decision()) {
      case CONFIRM -> Standing.confirmed(Standing.Confirmer.PERSON);
      case RETRY -> Standing.of(State.READY);
      case CANCEL -> Standing.of(State.CANCELLED);
      case REMEDIATE -> Standing.of(State.REMEDIATED);
    };
  }

  /**
   * Across a restart only the wall clock knows how long the agent was down. Lapsing early is safe.
   */
  boolean permitsSend(History history, Moment now) {
    long waited =
        Math.max(now.millis() - at.millis(), now.sameRun(at) ? 0 : now.wall() - at.wall());
    return waited < RETRY_LAPSES
        && history.findingsSince(this).stream().noneMatch(Finding::showsEntry);
  }

  Step send() {
    return new Step(
        standing(),
        new Permission(Permission.Basis.PERSON, decided.by() + " authorised one more send", true),
        at.millis() + RETRY_LAPSES);
  }

  /** Where a closed event stands, given what the store has shown since. */
  Standing standingNow(History history) {
    List<Finding> since = history.findingsSince(this);
    Finding before = saw == null ? Finding.NOT_SEEN : saw.finding();
    if (since.stream().allMatch(before::equals)) {
      return standing();
    }
    Finding latest = since.get(since.size() - 1);
    boolean confirmed = decided.decision() == Decision.CONFIRM;
    return switch (latest.kind()) {
      case SEVERAL -> {
        int fewest =
            Math.min(before.count(), since.stream().mapToInt(Finding::count).min().orElseThrow());
        yield latest.count() <= fewest && before.entries().containsAll(latest.entries())
            ? standing()
            : Standing.held(Reason.DUPLICATE);
      }
      case DIFFERENT -> latest.equals(before) ? standing() : Standing.held(Reason.MISMATCH);
      case ONCE ->
          before.showsEntry()
              ? standing()
              : confirmed
                  ? Standing.confirmed(Standing.Confirmer.STORE)
                  : Standing.held(Reason.LATE_ARRIVAL);
      case NOT_SEEN, UNRELIABLE ->
          before.showsEntry() || confirmed ? Standing.held(Reason.VANISHED) : standing();
    };
  }
}
