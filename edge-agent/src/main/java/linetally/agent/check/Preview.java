package linetally.agent.check;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.util.Map;
import linetally.agent.app.Adapters;
import linetally.agent.config.Configuration;
import linetally.agent.config.ConfiguredRoute;
import linetally.agent.config.ConfiguredSource;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.intake.SourceBatch;
import linetally.agent.intake.SourceContext;
import linetally.agent.ledger.NewEvent;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Reason;
import linetally.agent.spi.Source;
import linetally.agent.spi.Target;
import linetally.agent.support.Clocks;
import linetally.agent.support.Words;
import org.jspecify.annotations.Nullable;

/**
 * Shows what a source would make of its station now, and what would be sent. It changes nothing.
 */
public final class Preview {
  private Preview() {}

  /**
   * Returns {@code events}, each with its route and either {@code sent} or the cause for which it
   * would be {@code held}, and the same for its other routes in {@code also}; and the numbers of
   * {@code skipped} records and {@code repeats}.
   */
  public static ObjectNode of(
      Configuration configuration, ConfiguredSource configured, Source.Sampling sampling)
      throws IOException {
    try (Adapters adapters = new Adapters()) {
      if (configured.connection() != null && sampling.file() == null) {
        adapters.reach(requireNonNull(configuration.connections().get(configured.connection())));
      }
      Source source = adapters.source(configured);
      ScratchLedger ledger = new ScratchLedger();
      SourceContext context =
          new SourceContext(
              configuration.eventsOf(configured), source.mapping(), ledger, Clocks.SYSTEM);
      SourceContext.Counts counts = SourceContext.Counts.NONE;
      for (SourceBatch batch : source.sample(sampling)) {
        counts = counts.plus(context.rehearse(batch));
      }

      ObjectNode json =
          Json.object()
              .put("source", configured.name())
              .put("skipped", counts.skipped())
              .put("repeats", counts.repeats());
      ArrayNode events = json.putArray("events");
      Map<String, ConfiguredRoute> routes =
          Maps.uniqueIndex(configuration.routes(), ConfiguredRoute::name);
      for (NewEvent event : ledger.events()) {
        Fields fields = event.event().fields();
        ObjectNode first =
            events
                .addObject()
                .put("action_id", event.event().actionId().text())
                .setAll(fields.content());
        for (NewEvent.OnRoute delivery : event.deliveries()) {
          ConfiguredRoute route = requireNonNull(routes.get(delivery.route()));
          try (Target target = adapters.target(route)) {
            describe(
                fields,
                delivery.hold(),
                route,
                target,
                first.has("route") ? first.withArray("also").addObject() : first);
          }
        }
      }
      return json;
    }
  }

  private static void describe(
      Fields event,
      HistoryEvent.@Nullable Held hold,
      ConfiguredRoute route,
      Target target,
      ObjectNode json) {
    json.put("route", route.name());
    if (hold != null && hold.reason() != Reason.OVERLAP) {
      json.put("held", Words.of(hold.reason())).put("detail", hold.detail());
      return;
    }
    try {
      if (route.fields().key() != null) {
        route.fields().key().of(event);
      }
      json.set("sent", target.preview(event));
    } catch (BadEvent e) {
      json.put("held", "rejected").put("detail", e.getMessage());
    }
  }
}
