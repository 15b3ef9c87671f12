package linetally.agent.rules;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * What allows a send.
 *
 * @param evidence for people: the witness, the anchor or the declaration, in words
 * @param spendsAttempt whether the attempt before this one counts against the cap
 */
public record Permission(Basis basis, String evidence, boolean spendsAttempt) {
  static final Permission NO_EFFECT = new Permission(Basis.NO_EFFECT, "", false);

  /** The only grounds on which an event is ever sent. */
  public enum Basis {
    /** There was no earlier attempt, or none that can have had an effect. */
    @JsonProperty("NO_EFFECT")
    NO_EFFECT,
    @JsonProperty("DEDUPLICATES")
    DEDUPLICATES,
    @JsonProperty("ORDERED")
    ORDERED,
    @JsonProperty("BOUNDED")
    BOUNDED,
    @JsonProperty("PERSON")
    PERSON
  }
}
