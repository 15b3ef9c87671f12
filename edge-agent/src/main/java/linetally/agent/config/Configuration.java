package linetally.agent.config;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import linetally.agent.delivery.Failures;
import linetally.agent.intake.RouteMatch;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.State;
import linetally.agent.settings.ConnectionSettings;
import linetally.agent.settings.Expiry;
import linetally.agent.settings.Faults;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import linetally.agent.settings.SettingsFile;
import linetally.agent.settings.Tls;
import org.jspecify.annotations.Nullable;

/** A whole configuration, checked. Reading it connects to nothing. It serves one {@link Agent}. */
public final class Configuration {
  private static final int MAX_ROUTES = 32;
  private static final int MAX_SOURCES = 200;

  private final Faults faults = new Faults();
  private final Section root;
  private final AgentSettings settings;
  private final @Nullable Tls listenerTls;
  private final Connections connections;
  private final List<RouteSettings> routes = new ArrayList<>();
  private final List<SourceSettings> sources = new ArrayList<>();

  /** Reads it, or refuses it with the first fault of each connection, route and source. */
  public Configuration(SettingsFile file) {
    this(file.read());
    faults.refuseIfAny();
  }

  /** Reads the parts that are right, and gives the others' faults to the caller. */
  public static Configuration asFarAsItGoes(SettingsFile file, Consumer<String> onFault) {
    Configuration configuration = new Configuration(file.read());
    configuration.faults.all().forEach(onFault);
    return configuration;
  }

  private Configuration(Section root) {
    this.root = root;
    faults.collect(() -> AgentSettings.checkKeys(root));
    settings = faults.needed(() -> AgentSettings.read(root));
    listenerTls =
        faults.read(() -> AgentSettings.listenerTls(root)).flatMap(tls -> tls).orElse(null);
    connections =
        new Connections(
            faults.needed(() -> root.get("connections").section()),
            settings.clientId(),
            settings.certificates(),
            faults);
    List<Setting> items = faults.read(() -> root.get("routes").list()).orElse(List.of());
    if (root.find("routes").isPresent() && (items.isEmpty() || items.size() > MAX_ROUTES)) {
      faults.add(root.get("routes").wrong("must have 1 to " + MAX_ROUTES + " routes"));
    }
    items.stream().limit(MAX_ROUTES).forEach(item -> faults.collect(() -> addRoute(item)));
    boolean allRoutes = !items.isEmpty() && routes.size() == items.size();
    root.find("sources").map(Setting::list).orElse(List.of()).stream()
        .limit(MAX_SOURCES + 1)
        .forEach(item -> faults.collect(() -> addSource(item, allRoutes)));
  }

  private void addRoute(Setting item) {
    RouteSettings route = RouteSettings.read(item.section(), connections);
    for (RouteSettings earlier : routes) {
      if (earlier.route().name().equals(route.route().name())) {
        throw item.wrong("has the name " + route.route().name() + " twice");
      }
      if (earlier.match().equals(RouteMatch.ALL) || earlier.match().equals(route.match())) {
        throw item.wrong(
            "has route %s, which no event can reach: an event takes the first route that matches, and that is %s. Give them different match settings"
                .formatted(route.route().name(), earlier.route().name()));
      }
    }
    routes.add(route);
  }

  private void addSource(Setting item, boolean allRoutes) {
    SourceSettings source = SourceSettings.read(item.section(), settings, connections);
    if (sources.size() == MAX_SOURCES
        || sources.stream().anyMatch(earlier -> earlier.name().equals(source.name()))) {
      throw item.wrong("may have at most " + MAX_SOURCES + " sources, each with a name of its own");
    }
    // The route that it is meant for may be one that has a fault.
    if (allRoutes && routeOf(source).isEmpty()) {
      throw item.section()
          .get("event-type")
          .wrong(source.eventType() + " from source " + source.name() + " matches no route");
    }
    sources.add(source);
  }

  Optional<String> routeOf(SourceSettings source) {
    return routes.stream()
        .filter(one -> one.match().takes(source.eventType(), source.name()))
        .map(one -> one.route().name())
        .findFirst();
  }

  public AgentSettings settings() {
    return settings;
  }

  @Nullable Tls listenerTls() {
    return listenerTls;
  }

  Connections connections() {
    return connections;
  }

  List<SourceSettings> sources() {
    return sources;
  }

  List<RouteSettings> routes() {
    return routes;
  }

  /** Every certificate in use. */
  List<Expiry> expiries(Consumer<String> onFault) {
    Set<Expiry> all = new LinkedHashSet<>(listenerTls == null ? List.of() : listenerTls.expiries());
    for (ConnectionSettings peer : connections.peers().values()) {
      try {
        all.addAll(peer.expiries());
      } catch (IOException e) {
        onFault.accept("A certificate's dates cannot be checked: " + Failures.describe(e));
      }
    }
    return List.copyOf(all);
  }

  /** Refuses a start that would leave open events with no route to look after them. */
  void checkAgainst(Ledger ledger) {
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
    if (open > 0 && routes.stream().noneMatch(settings -> settings.route().name().equals(name))) {
      throw root.get("routes")
          .wrong(
              "has no route %s, and %d open events belong to it. Put the route back until they are settled"
                  .formatted(name, open));
    }
  }
}
