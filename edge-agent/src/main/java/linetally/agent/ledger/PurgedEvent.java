package linetally.agent.ledger;

import java.util.HexFormat;
import java.util.List;
import linetally.agent.event.ActionId;
import linetally.agent.event.Content;
import linetally.agent.event.Fields;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.State;

/**
 * What retention leaves of a delivery.
 *
 * @param contentHash in hex
 * @param history see {@link #keptOf}
 */
public record PurgedEvent(
    ActionId actionId, String route, boolean also, String contentHash, History history) {
  /** How other content under its id is described. */
  public static final String DIFFERENCE =
      "which field differs is not known, because the first has been purged";

  /** All of a history with a decision, the end of one that was only delivered, and else nothing. */
  public static List<HistoryEntry> keptOf(History settled) {
    return !settled.decisions().isEmpty()
        ? settled.entries()
        : settled.status().state() == State.DELIVERED
            ? List.of(
                new HistoryEntry(
                    settled.since(), new HistoryEvent.StatusChanged(settled.status(), null)))
            : List.of();
  }

  public State state() {
    return history.entries().isEmpty() ? State.CONFIRMED : history.status().state();
  }

  public boolean had(Fields given) {
    return contentHash.equals(HexFormat.of().formatHex(Content.hash(given.content())));
  }
}
