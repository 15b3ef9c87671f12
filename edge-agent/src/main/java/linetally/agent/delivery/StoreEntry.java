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
public record StoreEntry(
    String actionId,
    @Nullable String entryId,
    Map<String, JsonNode> values,
    @Nullable String doubt) {
  public StoreEntry(String actionId, @Nullable String entryId, Map<String, JsonNode> values) {
    this(actionId, entryId, values, null);
  }

  /** No entry, but a reason to hold the event before it is sent. */
  static StoreEntry reservation(ActionId actionId, String why) {
    return new StoreEntry(actionId.text(), null, Map.of(), why);
  }

  boolean isReservation() {
    return doubt != null && entryId == null;
  }

  StoreEntry of(ActionId owner) {
    return new StoreEntry(owner.text(), entryId, values, doubt);
  }

  StoreEntry doubted(String why) {
    return new StoreEntry(actionId, entryId, values, why);
  }
}
