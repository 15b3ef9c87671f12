package linetally.agent.ledger;

/**
 * A row in the narrow table of open work. An event that is sent and confirmed without trouble never
 * gets one: its route's {@link Progress} accounts for it.
 *
 * @param due when the route's loop must take the event up again, or one of the two constants
 */
public record Listing(boolean isCase, long due) {
  /** The loop holds the event in memory, and takes it up again at a start. */
  public static final long AT_HAND = 0;

  /**
   * The target refuses the event's address. It is taken up again, in order, when a refusal ends.
   */
  public static final long SET_ASIDE = -1;
}
