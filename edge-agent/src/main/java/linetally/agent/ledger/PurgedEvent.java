package linetally.agent.ledger;

import java.util.HexFormat;
import linetally.agent.event.ActionId;
import linetally.agent.event.Content;
import linetally.agent.event.Fields;
import linetally.agent.rules.History;
import linetally.agent.rules.State;

/**
 * What retention leaves of an event.
 *
 * @param contentHash in hex
 * @param history empty, unless a person decided on the event
 */
public record PurgedEvent(ActionId actionId, String route, String contentHash, History history) {
  /** How other content under its id is described. */
  public static final String DIFFERENCE =
      "which field differs is not known, because the first has been purged";

  /** Only a person settles an event in any other way than by confirming it. */
  public State state() {
    return history.entries().isEmpty() ? State.CONFIRMED : history.status().state();
  }

  public boolean had(Fields given) {
    return contentHash.equals(HexFormat.of().formatHex(Content.hash(given.content())));
  }
}
