package linetally.agent.ledger;

import com.google.common.hash.HashCode;
import java.util.List;
import java.util.Optional;
import linetally.agent.event.ActionId;
import linetally.agent.event.Content;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.rules.HistoryEvent;
import org.jspecify.annotations.Nullable;

/**
 * An event to record, and the routes that take it. What the ledger's thread needs is worked out
 * before.
 *
 * @param deliveries the first stores the event, and the others refer to it
 */
public record NewEvent(
    List<OnRoute> deliveries,
    Event event,
    HashCode contentHash,
    SearchTerms terms,
    Optional<ActionId> corrects) {
  /** One delivery to make, which may be held from the start. */
  public record OnRoute(String route, HistoryEvent.@Nullable Held hold) {}

  public NewEvent(List<OnRoute> deliveries, Fields fields) {
    this(
        deliveries,
        fields.event(),
        HashCode.fromBytes(Content.hash(fields.content())),
        SearchTerms.of(fields),
        fields.corrects());
  }

  /** That of its first delivery. */
  public HistoryEvent.@Nullable Held hold() {
    return deliveries.get(0).hold();
  }
}
