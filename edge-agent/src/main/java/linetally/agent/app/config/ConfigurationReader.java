package linetally.agent.app.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import linetally.agent.adapter.spi.AdapterTypes;
import linetally.agent.adapter.spi.Connector;
import linetally.agent.adapter.spi.GuardName;
import linetally.agent.operation.notice.NoticeSettings;
import linetally.agent.source.IdleTimes;
import linetally.agent.source.RouteMatch;
import linetally.agent.support.settings.Faults;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;
import linetally.agent.support.settings.Tls;

/** Reads a configuration, and collects the first fault of each connection, route and source. */
final class ConfigurationReader {
  private static final int MAX_ROUTES = 32;
  private static final int MAX_SOURCES = 200;
  private static final int MAX_CHANNELS = 8;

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
    if (allRoutes && routes.stream().allMatch(route -> route.match().also())) {
      faults.add(
          root.get("routes")
              .wrong(
                  "needs a route without also. An also route takes only a copy of what such a route"
                      + " takes"));
    }
    root.list("sources").stream()
        .limit(MAX_SOURCES + 1)
        .forEach(item -> faults.collect(() -> addSource(item, context, agent.idle(), allRoutes)));
    List<NoticeSettings> notices = new ArrayList<>();
    List<Setting> channels = faults.read(() -> root.list("notify")).orElse(List.of());
    if (channels.size() > MAX_CHANNELS) {
      faults.add(root.get("notify").wrong("may have at most " + MAX_CHANNELS + " items"));
    }
    channels.stream()
        .limit(MAX_CHANNELS)
        .forEach(
            item ->
                faults.collect(
                    () ->
                        notices.add(
                            NoticeSettings.read(
                                item.section(), types, context, agent.review().languages()))));
    return new Configuration(
        agent,
        listenerTls,
        connections.all(),
        List.copyOf(routes),
        List.copyOf(sources),
        List.copyOf(notices),
        root);
  }

  private void addRoute(Setting item, Connector.Context context) {
    ConfiguredRoute route = ConfiguredRoute.read(item.section(), types, context);
    for (ConfiguredRoute earlier : routes) {
      if (earlier.name().equals(route.name())
          || ((route.match().also() || earlier.match().also())
              && earlier.name().equalsIgnoreCase(route.name()))) {
        throw item.wrong("has the name " + route.name() + " twice");
      }
      if (earlier.match().hides(route.match())) {
        throw item.wrong(
            "has route %s, which no event can reach: an event takes the first route that matches, and that is %s. Give them different match settings or, for a copy of each event, set also: true"
                .formatted(route.name(), earlier.name()));
      }
      if ((route.match().also() || earlier.match().also())
          && route.target().settings().guard().isEmpty()
          && !route.storeSettings().isEmpty()
          && route.storeSettings().equals(earlier.storeSettings())) {
        throw item.wrong(
            "has routes %s and %s with the same store, so an entry that one of them has made would confirm both. Give each a lookup of its own"
                .formatted(earlier.name(), route.name()));
      }
      Optional<GuardName> guard = route.target().settings().guard();
      if ((route.match().also() || earlier.match().also())
          && guard.isPresent()
          && guard.equals(earlier.target().settings().guard())) {
        throw item.wrong(
            "has routes %s and %s with the same guard table, which lets each event be booked only once. Give one of them a table of its own, such as guard: linetally_booking_2"
                .formatted(earlier.name(), route.name()));
      }
    }
    routes.add(route);
  }

  private void addSource(
      Setting item, Connector.Context context, IdleTimes idle, boolean allRoutes) {
    ConfiguredSource source = ConfiguredSource.read(item.section(), types, context, idle);
    if (sources.size() == MAX_SOURCES
        || sources.stream().anyMatch(earlier -> earlier.name().equals(source.name()))) {
      throw item.wrong("may have at most " + MAX_SOURCES + " sources, each with a name of its own");
    }
    // The route that it is meant for may be one that has a fault.
    List<RouteMatch> firsts =
        routes.stream()
            .map(ConfiguredRoute::match)
            .filter(match -> !match.also() && match.takes(source.eventType(), source.name()))
            .toList();
    if (allRoutes && firsts.stream().allMatch(match -> match.where() != null)) {
      throw item.section()
          .get("event-type")
          .wrong(
              source.eventType()
                  + " from source "
                  + source.name()
                  + " matches no route"
                  + (firsts.isEmpty()
                      ? ""
                      : " without a where, so a record could go nowhere. Leave where out of its"
                          + " last route, or move it to the source"));
    }
    sources.add(source);
  }
}
