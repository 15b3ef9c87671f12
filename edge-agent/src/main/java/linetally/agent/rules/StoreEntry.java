package linetally.agent.rules;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import linetally.agent.event.ActionId;
import org.jspecify.annotations.Nullable;

/**
 * An entry of the store.
 *
 * @param actionId as the store spells it
 * @param values the listed fields by their names in the event's {@code data} or, with no list, all
 *     that the store gives
 * @param doubt for an entry that was found by a business key: why it may not be this event's
 */
public record StoreEntry(
    String actionId,
    @Nullable String entryId,
    Map<String, JsonNode> values,
    @Nullable ReasonDetail doubt) {
  private static final Set<ReasonDetail.Code> REFUSALS =
      Set.of(
          ReasonDetail.Code.REFUSED, ReasonDetail.Code.NO_ENTRY, ReasonDetail.Code.CLOSED_BEFORE);

  public StoreEntry(String actionId, @Nullable String entryId, Map<String, JsonNode> values) {
    this(actionId, entryId, values, null);
  }

  /** No entry, but the receiver's note of one refusal of the event. */
  public static StoreEntry refusal(String actionId, String cause, String note) {
    return note(actionId, ReasonDetail.of(ReasonDetail.Code.REFUSED, cause, note));
  }

  /** The receiver's note that something is booked under the event's id, but not as it was sent. */
  public static StoreEntry notAsSent(String actionId, String cause) {
    return new StoreEntry(
        actionId, "side table", Map.of(), ReasonDetail.of(ReasonDetail.Code.REFUSED, cause));
  }

  /** No entry, but why there is none, or why the event must wait. */
  public static StoreEntry note(String actionId, ReasonDetail cause) {
    return new StoreEntry(actionId, null, Map.of(), cause);
  }

  /** Whether it says that the event has no entry, and will get none. */
  boolean isRefusal() {
    return entryId == null && doubt != null && REFUSALS.contains(doubt.code());
  }

  /** Whether a guard table has a booking under its action id. */
  public boolean hasGuardRow() {
    return values.containsKey(GuardRow.STATEMENT)
        || (doubt != null && doubt.code() == ReasonDetail.Code.NO_ENTRY);
  }

  public StoreEntry with(Map<String, JsonNode> more) {
    Map<String, JsonNode> all = new HashMap<>(values);
    all.putAll(more);
    return new StoreEntry(actionId, entryId, all, doubt);
  }

  /** Whether this is no entry, but a reason to hold the event or to trust no answer for it. */
  public boolean isReservation() {
    return doubt != null && entryId == null;
  }

  StoreEntry doubted(ReasonDetail why) {
    return new StoreEntry(actionId, entryId, values, why);
  }

  public StoreEntry of(ActionId owner) {
    return new StoreEntry(owner.text(), entryId, values, doubt);
  }
}
