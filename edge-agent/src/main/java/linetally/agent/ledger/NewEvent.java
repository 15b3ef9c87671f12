package linetally.agent.ledger;

import com.google.common.hash.HashCode;
import java.util.Optional;
import linetally.agent.event.ActionId;
import linetally.agent.event.Content;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.rules.HistoryEvent;
import org.jspecify.annotations.Nullable;

/**
 * An event to record, and the route that takes it. What the ledger's thread needs is worked out
 * before.
 */
public record NewEvent(
    String route,
    Event event,
    HashCode contentHash,
    SearchTerms terms,
    Optional<ActionId> corrects,
    HistoryEvent.@Nullable Held hold) {
  public NewEvent(String route, Fields fields) {
    this(route, fields, null);
  }

  public NewEvent(String route, Fields fields, HistoryEvent.@Nullable Held hold) {
    this(
        route,
        fields.event(),
        HashCode.fromBytes(Content.hash(fields.content())),
        SearchTerms.of(fields),
        fields.corrects(),
        hold);
  }
}
