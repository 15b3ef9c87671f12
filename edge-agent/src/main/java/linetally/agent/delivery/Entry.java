package linetally.agent.delivery;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import linetally.agent.event.ActionId;
import org.jspecify.annotations.Nullable;

/**
 * An entry of the store.
 *
 * @param actionId as the store spells it
 * @param values the compared fields, by their names in the event's {@code data}
 * @param doubt for an entry that was found by a business key: why it may not be this event's
 */
public record Entry(
    String actionId,
    @Nullable String entryId,
    Map<String, JsonNode> values,
    @Nullable String doubt) {
  public Entry(String actionId, @Nullable String entryId, Map<String, JsonNode> values) {
    this(actionId, entryId, values, null);
  }

  /** No entry, but a reason to hold the event before it is sent. */
  static Entry reservation(ActionId actionId, String why) {
    return new Entry(actionId.text(), null, Map.of(), why);
  }

  boolean isReservation() {
    return doubt != null && entryId == null;
  }

  Entry of(ActionId owner) {
    return new Entry(owner.text(), entryId, values, doubt);
  }

  Entry doubted(String why) {
    return new Entry(actionId, entryId, values, why);
  }
}
