package linetally.agent.source;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.source.expression.Expression;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/**
 * Which events a route takes. In a glob, {@code *} is any text and {@code ?} any one character.
 *
 * @param also whether it takes them beside their first route
 */
public record RouteMatch(String type, String source, @Nullable Expression where, boolean also) {
  public static final RouteMatch ALL = new RouteMatch("*", "*", null, false);

  /** As far as the globs say. */
  public boolean takes(String eventType, String eventSource) {
    return fits(type, eventType) && fits(source, eventSource);
  }

  /**
   * Whether it takes the event.
   *
   * @throws BadEvent if its expression fails
   */
  boolean takes(Fields event) throws BadEvent {
    if (!takes(event.type(), event.source())) {
      return false;
    }
    if (where == null) {
      return true;
    }
    // A field can be named as in a source's where, or as in a placeholder.
    JsonNode data = event.value("data");
    ObjectNode input = Json.object().set("data", data);
    data.properties().forEach(field -> input.set(field.getKey(), field.getValue()));
    return where.matches(
        data.isMissingNode() ? Json.object() : input,
        Map.of("type", event.type(), "source", event.source(), "id", event.id()));
  }

  /** True as well if its expression fails. */
  public boolean mayTake(Fields event) {
    try {
      return takes(event);
    } catch (BadEvent e) {
      return true;
    }
  }

  /** Whether it leaves nothing for a later route. */
  public boolean hides(RouteMatch later) {
    return !also
        && !later.also
        && (where == null || String.valueOf(later.where).equals(where.toString()))
        && ((type.equals("*") && source.equals("*"))
            || (type.equals(later.type) && source.equals(later.source)));
  }

  private static boolean fits(String glob, String text) {
    return FilenameUtils.wildcardMatch(text, glob);
  }
}
