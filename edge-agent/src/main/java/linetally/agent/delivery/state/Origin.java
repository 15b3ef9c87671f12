package linetally.agent.delivery.state;

import linetally.agent.event.Event;
import linetally.agent.event.Fields;

/**
 * The events that a consumer is likely to treat alike.
 *
 * @param corrects whether they correct others, and so must not go ahead of those
 */
public record Origin(String source, String type, boolean corrects) {
  static Origin of(Event event) {
    Fields fields = event.fields();
    return new Origin(fields.source(), fields.type(), fields.corrects().isPresent());
  }
}
