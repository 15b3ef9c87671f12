package linetally.agent.web.console;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.NewestEvents;
import linetally.agent.review.Part;
import linetally.agent.review.PartNames;
import linetally.agent.source.SourceContext;
import linetally.agent.source.polling.SourceRunner;
import linetally.agent.web.server.AgentServices;

/**
 * An event in a list.
 *
 * @param values the first of its data
 */
public record PartRow(String actionId, Part part, String values, Label state, String link) {
  /** So many of the newest events are looked through for the stations. */
  private static final int LATEST = 2_000;

  private static final int STATIONS = 40;

  static PartRow of(Delivery delivery, PartNames names) {
    Fields fields = delivery.event().fields();
    return new PartRow(
        delivery.event().actionId().text(),
        names.of(fields),
        PartNames.values(fields),
        Label.of(delivery.history().status().state()),
        Links.of(delivery));
  }

  /** Those that are not purged, in the given order. */
  static List<PartRow> read(AgentServices services, List<ActionId> actionIds) {
    Map<ActionId, PartRow> rows =
        services.ledger().find(actionIds, delivery -> of(delivery, services.review().names()));
    return actionIds.stream().map(rows::get).filter(Objects::nonNull).toList();
  }

  /** The latest parts of each station that has a source or has been busy lately, by its name. */
  static Map<String, List<PartRow>> latest(AgentServices services, int each) {
    SetMultimap<String, ActionId> ids = LinkedHashMultimap.create();
    NewestEvents events = services.ledger().newest("");
    long bytes = 0;
    for (int read = 0; read < LATEST && bytes < LATEST * 1_000L; read++) {
      Optional<Event> event = events.next();
      if (event.isEmpty()) {
        break;
      }
      bytes += event.get().json().length;
      String station = event.get().fields().source();
      if (ids.get(station).size() < each
          && (ids.containsKey(station) || ids.keySet().size() < STATIONS)) {
        ids.put(station, event.get().actionId());
      }
    }
    for (SourceRunner source : services.sources()) {
      SourceContext context = source.context();
      if (!ids.containsKey(context.name())) {
        Optional.ofNullable(context.state().last())
            .flatMap(ActionId::parse)
            .ifPresent(last -> ids.put(context.name(), last));
      }
    }
    return read(services, List.copyOf(ids.values())).stream()
        .collect(
            Collectors.groupingBy(row -> row.part().station(), TreeMap::new, Collectors.toList()));
  }
}
