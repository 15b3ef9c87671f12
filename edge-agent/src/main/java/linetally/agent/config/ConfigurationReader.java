package linetally.agent.config;

import java.util.ArrayList;
import java.util.List;
import linetally.agent.intake.RouteMatch;
import linetally.agent.settings.Faults;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import linetally.agent.settings.Tls;
import linetally.agent.spi.AdapterTypes;
import linetally.agent.spi.Connector;

/** Reads a configuration, and collects the first fault of each connection, route and source. */
final class ConfigurationReader {
  private static final int MAX_ROUTES = 32;
  private static final int MAX_SOURCES = 200;

  private final AdapterTypes types;
  private final Faults faults;
  private final List<ConfiguredRoute> routes = new ArrayList<>();
  private final List<ConfiguredSource> sources = new ArrayList<>();

  ConfigurationReader(AdapterTypes types, Faults faults) {
    this.types = types;
    this.faults = faults;
  }

  Configuration read(Section root) {
    faults.collect(() -> AgentSettings.checkKeys(root));
    AgentSettings agent = faults.needed(() -> AgentSettings.read(root));
    Tls listenerTls =
        faults.read(() -> AgentSettings.listenerTls(root)).flatMap(tls -> tls).orElse(null);
    NamedConnections connections =
        new NamedConnections(root, agent.data(), agent.review().zone(), types, faults);
    Connector.Context context = connections.context(agent.balance().shiftChanges());
    List<Setting> items = faults.read(() -> root.get("routes").list()).orElse(List.of());
    if (root.has("routes") && (items.isEmpty() || items.size() > MAX_ROUTES)) {
      faults.add(root.get("routes").wrong("must have 1 to " + MAX_ROUTES + " routes"));
    }
    items.stream().limit(MAX_ROUTES).forEach(item -> faults.collect(() -> addRoute(item, context)));
    boolean allRoutes = !items.isEmpty() && routes.size() == items.size();
    root.list("sources").stream()
        .limit(MAX_SOURCES + 1)
        .forEach(item -> faults.collect(() -> addSource(item, context, allRoutes)));
    return new Configuration(
        agent, listenerTls, connections.all(), List.copyOf(routes), List.copyOf(sources), root);
  }

  private void addRoute(Setting item, Connector.Context context) {
    ConfiguredRoute route = ConfiguredRoute.read(item.section(), types, context);
    for (ConfiguredRoute earlier : routes) {
      if (earlier.name().equals(route.name())) {
        throw item.wrong("has the name " + route.name() + " twice");
      }
      if (earlier.match().equals(RouteMatch.ALL) || earlier.match().equals(route.match())) {
        throw item.wrong(
            "has route %s, which no event can reach: an event takes the first route that matches, and that is %s. Give them different match settings"
                .formatted(route.name(), earlier.name()));
      }
    }
    routes.add(route);
  }

  private void addSource(Setting item, Connector.Context context, boolean allRoutes) {
    ConfiguredSource source = ConfiguredSource.read(item.section(), types, context);
    if (sources.size() == MAX_SOURCES
        || sources.stream().anyMatch(earlier -> earlier.name().equals(source.name()))) {
      throw item.wrong("may have at most " + MAX_SOURCES + " sources, each with a name of its own");
    }
    // The route that it is meant for may be one that has a fault.
    if (allRoutes
        && routes.stream()
            .noneMatch(route -> route.match().takes(source.eventType(), source.name()))) {
      throw item.section()
          .get("event-type")
          .wrong(source.eventType() + " from source " + source.name() + " matches no route");
    }
    sources.add(source);
  }
}
