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
  VANISHED,
  /** A source gave an id again, with other content. */
  CONFLICT,
  /** A source cannot tell whether this is a new part. */
  AMBIGUOUS,
  UNREADABLE,
  /** Another event, or an earlier entry, has its business key. It was not sent. */
  SAME_KEY,
  /**
   * The store has an entry with this id, which this ledger never sent and which may be of something
   * else.
   */
  OVERLAP;

  /** Whether the open question is if the event arrived at all. */
  public boolean isDoubt() {
    return switch (this) {
      case NOT_SEEN, STORE_UNREACHABLE, ATTEMPTS_EXHAUSTED, NO_LOOKUP, ROUTE_CHANGED -> true;
      case REJECTED,
          DUPLICATE,
          MISMATCH,
          LATE_ARRIVAL,
          VANISHED,
          CONFLICT,
          AMBIGUOUS,
          UNREADABLE,
          SAME_KEY,
          OVERLAP ->
          false;
    };
  }
}
