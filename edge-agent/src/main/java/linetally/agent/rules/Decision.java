package linetally.agent.rules;

import com.fasterxml.jackson.annotation.JsonProperty;

/** What a person can decide about a case. */
public enum Decision {
  /** The entry is there. */
  @JsonProperty("CONFIRM")
  CONFIRM,
  /** One more send. */
  @JsonProperty("RETRY")
  RETRY,
  @JsonProperty("CANCEL")
  CANCEL,
  /** The store has been corrected, by hand or by a linked event. */
  @JsonProperty("REMEDIATE")
  REMEDIATE
}
