package linetally.agent.source.preview;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import linetally.agent.adapter.spi.Route;
import linetally.agent.adapter.spi.Source;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.ledger.NewEvent;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Reason;
import linetally.agent.source.Declarations;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.SourceEvents;
import linetally.agent.support.Clocks;
import linetally.agent.support.Words;
import org.jspecify.annotations.Nullable;

/**
 * One source's preview.
 *
 * @param source one that is never polled
 * @param routes by their names
 */
public record Preview(SourceEvents events, Source source, Map<String, Route> routes) {
  /**
   * Returns {@code events}, each with its route and either {@code sent} or the cause for which it
   * would be {@code held}, and the same for its other routes in {@code also}; and the numbers of
   * {@code skipped} records and {@code repeats}; and whether it has {@code stopped_early} in a
   * file.
   *
   * @param last how many of the last events are wanted
   */
  public ObjectNode take(Source.Sampling sampling, int last) throws IOException {
    ScratchLedger ledger = new ScratchLedger();
    SourceContext context =
        new SourceContext(events, source.mapping(), Declarations.NONE, ledger, Clocks.SYSTEM);
    SourceContext.Counts counts = SourceContext.Counts.NONE;
    boolean stoppedEarly = false;
    for (SourceBatch batch : source.sample(sampling)) {
      stoppedEarly |= batch.hasStoppedEarly();
      counts = counts.plus(context.rehearse(batch));
    }
    ObjectNode json =
        Json.object()
            .put("source", events.source())
            .put("skipped", counts.skipped())
            .put("repeats", counts.repeats())
            .put("stopped_early", stoppedEarly);
    ArrayNode list = json.putArray("events");
    List<NewEvent> all = ledger.events();
    for (NewEvent event : all.subList(Math.max(0, all.size() - last), all.size())) {
      Fields fields = event.event().fields();
      ObjectNode first =
          list.addObject()
              .put("action_id", event.event().actionId().text())
              .setAll(fields.content());
      for (NewEvent.OnRoute delivery : event.deliveries()) {
        describe(
            fields,
            delivery.hold(),
            requireNonNull(routes.get(delivery.route())),
            first.has("route") ? first.withArray("also").addObject() : first);
      }
    }
    return json;
  }

  private static void describe(
      Fields event, HistoryEvent.@Nullable Held hold, Route route, ObjectNode json) {
    json.put("route", route.name());
    if (hold != null && hold.reason() != Reason.OVERLAP) {
      json.put("held", Words.of(hold.reason())).put("detail", hold.detail());
      return;
    }
    try {
      if (route.fields().key() != null) {
        route.fields().key().of(event);
      }
      json.set("sent", route.target().preview(event));
    } catch (BadEvent e) {
      json.put("held", "rejected").put("detail", e.getMessage());
    }
  }
}
