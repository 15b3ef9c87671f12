package linetally.agent.ledger;

import java.util.Optional;
import linetally.agent.event.ActionId;
import linetally.agent.event.Content;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.rules.Fact;
import org.jspecify.annotations.Nullable;

/** An event to record, and the route that takes it. */
public final class Arrival {
  final String route;
  final Event event;
  final byte[] contentHash;
  final Summary.Part part;
  final Optional<ActionId> corrects;
  final Fact.@Nullable Held hold;

  public Arrival(String route, Fields fields) {
    this(route, fields, null);
  }

  public Arrival(String route, Fields fields, Fact.@Nullable Held hold) {
    this.hold = hold;
    this.route = route;
    this.event = fields.event();
    this.contentHash = Content.hash(fields.content());
    this.corrects = fields.corrects();
    this.part = new Summary.Part(fields);
  }

  public Event event() {
    return event;
  }

  public Fact.@Nullable Held hold() {
    return hold;
  }
}
