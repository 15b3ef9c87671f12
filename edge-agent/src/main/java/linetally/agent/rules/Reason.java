package linetally.agent.rules;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Set;

/** Why an event is a case. */
public enum Reason {
  @JsonProperty("NOT_SEEN")
  NOT_SEEN,
  @JsonProperty("STORE_UNREACHABLE")
  STORE_UNREACHABLE,
  @JsonProperty("ATTEMPTS_EXHAUSTED")
  ATTEMPTS_EXHAUSTED,
  @JsonProperty("NO_LOOKUP")
  NO_LOOKUP,
  @JsonProperty("ROUTE_CHANGED")
  ROUTE_CHANGED,
  @JsonProperty("REJECTED")
  REJECTED,
  @JsonProperty("DUPLICATE")
  DUPLICATE,
  @JsonProperty("MISMATCH")
  MISMATCH,
  @JsonProperty("LATE_ARRIVAL")
  LATE_ARRIVAL,
  @JsonProperty("VANISHED")
  VANISHED,
  /** A source gave an id again, with other content. */
  @JsonProperty("CONFLICT")
  CONFLICT,
  /** A source cannot tell whether this is a new part. */
  @JsonProperty("AMBIGUOUS")
  AMBIGUOUS,
  @JsonProperty("UNREADABLE")
  UNREADABLE,
  /** Another event, or an earlier entry, has its business key. It was not sent. */
  @JsonProperty("SAME_KEY")
  SAME_KEY,
  /** This ledger never sent the entry that has this id, so that may be of something else. */
  @JsonProperty("OVERLAP")
  OVERLAP,

  /** A damaged ledger has lost what had happened to it. It may have been sent, held or decided. */
  @JsonProperty("HISTORY_LOST")
  HISTORY_LOST,
  /** It may be from before this ledger, and the far end cannot vouch that it was not booked. */
  @JsonProperty("OLDER_THAN_LEDGER")
  OLDER_THAN_LEDGER;

  private static final Set<Reason> DOUBTS =
      Set.of(NOT_SEEN, STORE_UNREACHABLE, ATTEMPTS_EXHAUSTED, NO_LOOKUP, ROUTE_CHANGED);

  /** Whether the open question is if the event arrived at all. */
  public boolean isDoubt() {
    return DOUBTS.contains(this);
  }
}
