package linetally.agent.rules;

/** Why an event is a case. */
public enum Reason {
  NOT_SEEN,
  STORE_UNREACHABLE,
  ATTEMPTS_EXHAUSTED,
  NO_LOOKUP,
  ROUTE_CHANGED,
  REJECTED,
  DUPLICATE,
  MISMATCH,
  LATE_ARRIVAL,
  VANISHED;

  /** Whether the open question is if the event arrived at all. */
  public boolean isDoubt() {
    return switch (this) {
      case NOT_SEEN, STORE_UNREACHABLE, ATTEMPTS_EXHAUSTED, NO_LOOKUP, ROUTE_CHANGED -> true;
      case REJECTED, DUPLICATE, MISMATCH, LATE_ARRIVAL, VANISHED -> false;
    };
  }
}
