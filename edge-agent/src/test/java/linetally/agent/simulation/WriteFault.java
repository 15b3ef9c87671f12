package linetally.agent.simulation;

/** What happens to one write. */
enum WriteFault {
  NONE,
  NOT_SENT,
  REFUSED,
  REJECTED,
  REQUEST_LOST,
  REPLY_LOST,
  BREAKS_CONNECTION,
  /** The target acknowledges it, and passes nothing on. */
  DROPPED,
  /** It reaches the target long after the agent has given the connection up. */
  OLD_CONNECTION_DELIVERS,
  /** It reaches the store long after the sync delay. */
  SLOW,
  DELIVERED_TWICE,
  STORED_WRONG
}
