package linetally.agent.app.config;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import linetally.agent.adapter.spi.AdapterTypes;
import linetally.agent.adapter.spi.ConnectionSettings;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.operation.notice.NoticeSettings;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.State;
import linetally.agent.source.Routing;
import linetally.agent.source.SourceEvents;
import linetally.agent.support.Failures;
import linetally.agent.support.settings.Expiry;
import linetally.agent.support.settings.Faults;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.SettingsFile;
import linetally.agent.support.settings.Tls;
import org.jspecify.annotations.Nullable;

/**
 * A whole configuration, checked.
 *
 * @param root where it stands in its file, for messages
 */
public record Configuration(
    AgentSettings settings,
    @Nullable Tls listenerTls,
    Map<String, ConnectionSettings> connections,
    List<ConfiguredRoute> routes,
    List<ConfiguredSource> sources,
    List<NoticeSettings> notices,
    Section root) {
  /** Reads it, or refuses it with all its faults. */
  public static Configuration read(SettingsFile file, AdapterTypes types) {
    Faults faults = new Faults();
    Configuration configuration = asFarAsItGoes(file, types, faults);
    faults.refuseIfAny();
    return configuration;
  }

  /** Reads the parts that are right, and collects the others' faults. */
  public static Configuration asFarAsItGoes(SettingsFile file, AdapterTypes types, Faults faults) {
    return new ConfigurationReader(types, faults).read(file.read());
  }

  /** The routes that can get the source's events. */
  public List<ConfiguredRoute> routesOf(ConfiguredSource source) {
    List<ConfiguredRoute> reached = new ArrayList<>();
    for (ConfiguredRoute route : routes) {
      boolean taken =
          reached.stream()
              .anyMatch(earlier -> !earlier.match().also() && earlier.match().where() == null);
      if (route.match().takes(source.eventType(), source.name())
          && (route.match().also() || !taken)) {
        reached.add(route);
      }
    }
    return reached;
  }

  /** What the events of a source have in common. */
  public SourceEvents eventsOf(ConfiguredSource source) {
    return new SourceEvents(
        settings.site(),
        source.name(),
        source.eventType(),
        new Routing(
            routesOf(source).stream()
                .map(route -> new Routing.Destination(route.name(), route.match(), event -> {}))
                .toList()));
  }

  /** Every certificate in use. */
  public List<Expiry> expiries(Consumer<String> onFault) {
    Set<Expiry> all = new LinkedHashSet<>(listenerTls == null ? List.of() : listenerTls.expiries());
    for (ConnectionSettings connection : connections.values()) {
      try {
        all.addAll(connection.expiries());
      } catch (IOException e) {
        onFault.accept("A certificate's dates cannot be checked: " + Failures.describe(e));
      }
    }
    return List.copyOf(all);
  }

  /** Refuses a start that would leave open events with no route to look after them. */
  public void checkAgainst(Ledger ledger) {
    for (String name : ledger.routeNames()) {
      RouteLedger route = ledger.route(name);
      checkRouteIsKept(name, route.checkpoint().tally(route.recorded()));
    }
  }

  /** The same for one route of the ledger. */
  public void checkRouteIsKept(String name, Map<State, Long> counts) {
    long open =
        counts.entrySet().stream()
            .filter(count -> !DeliveryStatus.of(count.getKey()).settled())
            .mapToLong(Map.Entry::getValue)
            .sum();
    if (open > 0 && routes.stream().noneMatch(route -> route.name().equals(name))) {
      throw root.get("routes")
          .wrong(
              "has no route %s, and %d open events belong to it. Put the route back until they are settled"
                  .formatted(name, open));
    }
  }
}
