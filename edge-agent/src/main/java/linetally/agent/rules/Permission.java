package linetally.agent.rules;

/**
 * What allows a send.
 *
 * @param evidence the witness, the anchor or the declaration, in words
 * @param spendsAttempt whether the attempt before this one counts against the cap
 */
public record Permission(Basis basis, String evidence, boolean spendsAttempt) {
  static final Permission NO_EFFECT = new Permission(Basis.NO_EFFECT, "", false);

  /** The only grounds on which an event is ever sent. */
  public enum Basis {
    /** There was no earlier attempt, or none that can have had an effect. */
    NO_EFFECT,
    DEDUPLICATES,
    ORDERED,
    BOUNDED,
    PERSON
  }
}
