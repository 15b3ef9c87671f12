package linetally.agent.ledger;

import java.util.Optional;
import linetally.agent.event.ActionId;
import linetally.agent.event.Content;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.rules.HistoryEvent;
import org.jspecify.annotations.Nullable;

/** An event to record, and the route that takes it. */
public final class NewEvent {
  final String route;
  final Event event;
  final byte[] contentHash;
  final BlockSummary.Part part;
  final Optional<ActionId> corrects;
  final HistoryEvent.@Nullable Held hold;

  public NewEvent(String route, Fields fields) {
    this(route, fields, null);
  }

  public NewEvent(String route, Fields fields, HistoryEvent.@Nullable Held hold) {
    this.hold = hold;
    this.route = route;
    this.event = fields.event();
    this.contentHash = Content.hash(fields.content());
    this.corrects = fields.corrects();
    this.part = new BlockSummary.Part(fields);
  }

  public Event event() {
    return event;
  }

  public HistoryEvent.@Nullable Held hold() {
    return hold;
  }
}
