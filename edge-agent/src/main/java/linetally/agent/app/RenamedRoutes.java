package linetally.agent.app;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import linetally.agent.adapter.spi.GuardName;
import linetally.agent.adapter.spi.Route;
import linetally.agent.app.config.Configuration;
import linetally.agent.app.config.ConfiguredRoute;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.rules.StoreInUse;
import org.slf4j.LoggerFactory;

/**
 * A route with a guard table keeps its past under a new name. Otherwise nothing would watch what it
 * has booked, and a restored database would go unnoticed.
 */
final class RenamedRoutes {
  private RenamedRoutes() {}

  /** A new route takes the place of the one former route that read the same store. */
  static void follow(Configuration configuration, Ledger ledger) {
    Set<String> configured =
        configuration.routes().stream().map(ConfiguredRoute::name).collect(Collectors.toSet());
    for (ConfiguredRoute route : configuration.routes()) {
      GuardName guard = route.target().settings().guard().orElse(null);
      if (guard == null || ledger.routeNames().contains(route.name())) {
        continue;
      }
      List<String> former =
          ledger.routeNames().stream()
              .filter(name -> !configured.contains(name))
              .filter(name -> readTheSame(ledger.route(name).checkpoint(), route, guard))
              .toList();
      if (former.size() == 1) {
        ledger.renameRoute(former.get(0), route.name());
        LoggerFactory.getLogger(RenamedRoutes.class)
            .info(
                "Route {} goes on where route {} ended, since it has the same guard table.",
                route.name(),
                former.get(0));
      }
    }
  }

  private static boolean readTheSame(RouteCheckpoint last, ConfiguredRoute route, GuardName guard) {
    StoreInUse store = last.store();
    return store != null
        && guard.migrate(store, last.anchor()).digest().equals(Route.digest(route.storeSettings()));
  }
}
