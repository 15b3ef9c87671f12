package linetally.agent.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import linetally.agent.intake.Match;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.Standing;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import linetally.agent.settings.SettingsFile;

/** A whole configuration, checked. Reading it connects to nothing. It serves one {@link Agent}. */
public final class Configuration {
  private static final int MAX_ROUTES = 32;
  private static final int MAX_SOURCES = 200;

  private final Home home;
  private final Connections connections;
  private final List<RouteSettings> routes = new ArrayList<>();
  private final List<SourceSettings> sources = new ArrayList<>();
  private final Setting routeList;

  public Configuration(SettingsFile file) {
    Section root = file.read();
    home = Home.read(root);
    connections = new Connections(root.get("connections").section(), home);
    routeList = root.get("routes");
    if (routeList.list().isEmpty() || routeList.list().size() > MAX_ROUTES) {
      throw routeList.wrong("must have 1 to " + MAX_ROUTES + " routes");
    }
    for (Setting item : routeList.list()) {
      RouteSettings route = RouteSettings.read(item.section(), connections);
      for (RouteSettings earlier : routes) {
        if (earlier.route().name().equals(route.route().name())) {
          throw item.wrong("has the name " + route.route().name() + " twice");
        }
        if (earlier.match().equals(Match.ALL) || earlier.match().equals(route.match())) {
          throw item.wrong(
              "has route %s, which no event can reach: an event takes the first route that matches, and that is %s. Give them different match settings"
                  .formatted(route.route().name(), earlier.route().name()));
        }
      }
      routes.add(route);
    }
    for (Setting item : root.find("sources").map(Setting::list).orElse(List.of())) {
      SourceSettings source = SourceSettings.read(item.section(), home, connections, routes);
      if (sources.size() == MAX_SOURCES
          || sources.stream().anyMatch(earlier -> earlier.name().equals(source.name()))) {
        throw item.wrong(
            "may have at most " + MAX_SOURCES + " sources, each with a name of its own");
      }
      sources.add(source);
    }
  }

  public Home home() {
    return home;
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

  /** Refuses a start that would leave open events with no route to look after them. */
  void checkAgainst(Ledger ledger) {
    for (String name : ledger.routeNames()) {
      RouteLedger route = ledger.route(name);
      long open =
          route.progress().tally(route.recorded()).entrySet().stream()
              .filter(count -> !Standing.of(count.getKey()).settled())
              .mapToLong(Map.Entry::getValue)
              .sum();
      if (open > 0 && routes.stream().noneMatch(settings -> settings.route().name().equals(name))) {
        throw routeList.wrong(
            "has no route %s, and %d open events belong to it. Put the route back until they are settled"
                .formatted(name, open));
      }
    }
  }
}
