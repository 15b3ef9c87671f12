package linetally.agent.intake;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import linetally.agent.event.ActionId;
import linetally.agent.event.BadEvent;
import linetally.agent.event.EventForm;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.ledger.Arrival;
import linetally.agent.record.Item;

/** What the events of one source have in common. */
public record SourceEvents(String site, String source, String type, String route) {
  /**
   * A record as an event.
   *
   * @param item the record, or what is kept of it if it can be no event
   */
  record Made(Item item, Fields fields, Arrival arrival) {}

  ActionId actionId(String id) {
    return ActionId.derive(site, source, id);
  }

  Made make(Item item, Instant now) {
    ObjectNode event =
        Json.object()
            .put("source", source)
            .put("id", item.id())
            .put("type", type)
            .put("time", item.time() == null ? null : item.time().toString());
    try {
      Fields fields = EventForm.read(site, event.set("data", item.data()), now);
      return new Made(item, fields, new Arrival(route, fields));
    } catch (BadEvent e) {
      String raw = item.data().toString();
      return make(Item.unreadable(item.id() + "\n" + raw, raw, e.getMessage()), now);
    }
  }
}
