package linetally.agent.source;

/**
 * What the site has said of a source.
 *
 * @param counts false if its events are no parts
 * @param witness what gives the station's own count
 */
public record Declarations(IdleTimes idle, boolean counts, Witness witness) {
  public static final Declarations NONE = new Declarations(IdleTimes.NONE, true, Witness.NONE);

  /** Something of the station's that counts its records. */
  public enum Witness {
    NONE,
    SEQUENCE,
    TOTAL,
    /** A total that rises with each event, and not with each record. */
    TOTAL_OF_EVENTS
  }

  /** Whether its parts are checked by no count of the station's. */
  public boolean lacksWitness() {
    return counts && witness == Witness.NONE;
  }
}
