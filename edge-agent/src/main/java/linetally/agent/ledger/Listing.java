package linetally.agent.ledger;

/**
 * A row in the narrow table of open work. An event that is sent and confirmed without trouble never
 * gets one: its route's {@link Progress} accounts for it.
 *
 * @param due when the route's loop must take the event up again, or {@link #AT_HAND}
 */
public record Listing(boolean isCase, long due) {
  /** The loop holds the event in memory, and takes it up again at a start. */
  public static final long AT_HAND = 0;
}
