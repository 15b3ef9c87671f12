package linetally.agent.ledger;

/** Gives back the space of settled events. */
public interface Purger {
  /**
   * What one batch did.
   *
   * @param next the position to go on from, or 0 if no later event can be old enough
   */
  record Batch(int purged, long next) {}

  /**
   * Purges, in one commit, those of the next block's events that were settled by a running time of
   * their route, and that its loop will not look at again.
   */
  Batch purge(String name, long from, long settledBy);
}
