package linetally.agent.ledger;

import linetally.agent.rules.History;
import linetally.agent.rules.Reason;
import org.jspecify.annotations.Nullable;

/**
 * A row in the narrow table of open work. An event that is sent and confirmed without trouble never
 * gets one: its route's {@link RouteCheckpoint} accounts for it.
 *
 * @param reason present if the event is a case
 * @param due the route's time that it waits for, or 0 if it waits for none
 */
public record ListingRow(
    boolean settled, @Nullable Reason reason, @Nullable String incident, Awaits awaits, long due) {
  /** When the route's loop takes the event up again. */
  public enum Awaits {
    /** At a start. Until then the loop holds it in memory. */
    START,
    /** In order, when the target no longer refuses an address. */
    ADDRESS,
    TIME
  }

  /** The row of an event that its source has held: due at once. */
  public static final ListingRow HELD = new ListingRow(false, null, null, Awaits.TIME, 1);

  public static ListingRow of(History history, Awaits awaits) {
    return of(history, awaits, 0);
  }

  public static ListingRow due(History history, long due) {
    return of(history, Awaits.TIME, due);
  }

  private static ListingRow of(History history, Awaits awaits, long due) {
    return new ListingRow(
        history.status().settled(), history.status().reason(), history.incident(), awaits, due);
  }

  public boolean isCase() {
    return reason != null;
  }
}
