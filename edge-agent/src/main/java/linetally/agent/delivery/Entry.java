package linetally.agent.delivery;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An entry of the store.
 *
 * @param actionId as the store spells it
 * @param values the compared fields, by their names in the event's {@code data}
 */
public record Entry(String actionId, @Nullable String entryId, Map<String, JsonNode> values) {}
