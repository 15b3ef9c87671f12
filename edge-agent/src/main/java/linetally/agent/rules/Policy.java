package linetally.agent.rules;

/**
 * What a route declares about its systems, and its limits. Times are in milliseconds.
 *
 * @param deduplicates how long the receiver remembers an action id: 0 if it does not, or {@link
 *     #FOREVER}
 * @param takeover whether a new connection ends the old one at the target, as MQTT's does
 * @param retention how long the store keeps an entry, or {@link #FOREVER}
 * @param byKey whether the store has no action id, and is asked by a business key
 */
public record Policy(
    long deduplicates,
    boolean takeover,
    Confidence confidence,
    long syncDelay,
    long retention,
    int maxAttempts,
    int maxUnconfirmed,
    long reviewAfter,
    long recheckAfter,
    Guarding guarding,
    boolean byKey) {
  public static final long FOREVER = Long.MAX_VALUE;

  /** Whether the target has a guard table, and what confirms beside it. */
  public enum Guarding {
    NONE,
    ALONE,
    WITH_STORE
  }

  public boolean isGuarded() {
    return guarding != Guarding.NONE;
  }

  /** What the store can prove. */
  public enum Confidence {
    /** The route has no store. */
    NONE,
    /** It has none, and wants no confirmation: the target's acknowledgement ends a delivery. */
    NOT_WANTED,
    /** Only that an entry is there. */
    PRESENCE,
    /** The path keeps order from target to store. */
    ORDERED,
    /** A write lands within the sync delay or never. */
    BOUNDED
  }

  public boolean hasStore() {
    return confidence != Confidence.NONE && !endsAtTarget();
  }

  public boolean endsAtTarget() {
    return confidence == Confidence.NOT_WANTED;
  }

  public boolean deduplicatesForever() {
    return deduplicates == FOREVER;
  }

  public boolean provesAbsence() {
    return confidence == Confidence.ORDERED || confidence == Confidence.BOUNDED;
  }

  /** Whether the route ever resends by itself. */
  public boolean resends() {
    return deduplicates > 0 || provesAbsence();
  }

  /** Whether only the {@link RepeatRule} keeps a stalled consumer from doubling parts. */
  public boolean checksPath() {
    return hasStore() && deduplicates == 0 && confidence != Confidence.BOUNDED;
  }

  /** Whether the store is asked before every send. */
  public boolean looksFirst() {
    return hasStore() && !deduplicatesForever();
  }
}
