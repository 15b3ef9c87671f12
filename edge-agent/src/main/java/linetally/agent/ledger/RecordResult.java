package linetally.agent.ledger;

/** What became of an arrival. */
public enum RecordResult {
  RECORDED,
  /** The same event was recorded before. */
  REPEAT,
  /** Its action id was recorded before, with other content. */
  CONFLICT,
  /** It corrects an event that this ledger does not have. */
  CORRECTS_UNKNOWN
}
