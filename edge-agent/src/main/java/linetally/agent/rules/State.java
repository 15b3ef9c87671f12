package linetally.agent.rules;

/** Where an event stands. {@link Rules} holds the transitions. */
public enum State {
  /** Waits to be sent. */
  READY,
  /** The attempt is committed, and bytes may leave. */
  SENDING,
  /** The target acknowledged. That is evidence, not confirmation. */
  ACCEPTED,
  /** It may or may not have had an effect. */
  UNKNOWN,
  CONFIRMED,
  /** The target refused this event, and no attempt can have had an effect. */
  FAILED,
  /** Held for a person. Lookups go on. */
  REVIEW,
  CANCELLED,
  REMEDIATED
}
