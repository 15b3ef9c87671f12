package linetally.agent.rules;

/** What a person can decide about a case. */
public enum Decision {
  /** The entry is there. */
  CONFIRM,
  /** One more send. */
  RETRY,
  CANCEL,
  /** The store has been corrected, by hand or by a linked event. */
  REMEDIATE
}
