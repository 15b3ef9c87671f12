package linetally.agent.rules;

import org.jspecify.annotations.Nullable;

/** One send, as its history tells it. It has no result while it is under way. */
public record Attempt(
    RouteTime began,
    HistoryEvent.AttemptStarted start,
    RouteTime ended,
    @Nullable SendResult result) {
  public boolean mayHaveActed() {
    return result == null || result.kind().mayHaveActed();
  }

  public boolean is(SendResult.Kind kind) {
    return result != null && result.kind() == kind;
  }

  /** Whether this stands for sends that a ledger which went back has no record of. */
  public boolean presumed() {
    return start.send() == 0;
  }
}
