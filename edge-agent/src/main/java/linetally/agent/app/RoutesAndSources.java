package linetally.agent.app;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import linetally.agent.adapter.spi.Route;
import linetally.agent.adapter.spi.Source;
import linetally.agent.adapter.spi.Store;
import linetally.agent.app.config.Configuration;
import linetally.agent.app.config.ConfiguredRoute;
import linetally.agent.app.config.ConfiguredSource;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.delivery.RouteThread;
import linetally.agent.delivery.recovery.RouteRecovery;
import linetally.agent.delivery.send.SharedProbe;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Fields;
import linetally.agent.ledger.HostIdentity;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.review.balance.Balances;
import linetally.agent.review.status.StatusReader;
import linetally.agent.rules.BusinessKey;
import linetally.agent.source.Routing;
import linetally.agent.source.SourceContext;
import linetally.agent.source.StationCheck;
import linetally.agent.source.polling.SourceRunner;
import linetally.agent.source.preview.LivePreview;
import linetally.agent.source.preview.Preview;
import linetally.agent.support.Clocks;

/** Opens a configuration's routes and sources on a ledger. Nothing runs before {@link #start}. */
final class RoutesAndSources {
  final List<Routing.Destination> destinations = new ArrayList<>();
  final Map<String, Balances.Reference> references = new HashMap<>();
  final Map<String, RouteLoop> loops = new LinkedHashMap<>();
  final List<SourceRunner> sources = new ArrayList<>();

  private final Configuration configuration;
  private final Ledger ledger;
  private final Adapters adapters = new Adapters();
  private final Map<Optional<String>, SharedProbe> probes = new HashMap<>();
  private final List<RouteThread> threads = new ArrayList<>();

  /**
   * Opens them.
   *
   * @param atClose given what to do at the end, which must be done in the reverse order
   */
  RoutesAndSources(
      Configuration configuration,
      Ledger ledger,
      Consumer<Runnable> atClose,
      Consumer<Throwable> onFailure)
      throws IOException {
    this.configuration = configuration;
    this.ledger = ledger;
    atClose.accept(adapters::close);
    HostIdentity here =
        HostIdentity.here(configuration.settings().agent(), configuration.settings().data());
    Optional<String> movedFrom =
        ledger.host().filter(last -> !last.equals(here)).map(last -> last.seenFrom(here));
    for (ConfiguredRoute configured : configuration.routes()) {
      atClose.accept(open(configured, movedFrom, onFailure)::close);
    }
    ledger.setHost(here);
    atClose.accept(() -> loops.values().forEach(RouteLoop::stop));
    configuration.sources().forEach(configured -> open(configured, onFailure));
    sources.forEach(source -> atClose.accept(source::close));
    atClose.accept(() -> sources.forEach(SourceRunner::stop));
  }

  private RouteThread open(
      ConfiguredRoute configured, Optional<String> movedFrom, Consumer<Throwable> onFailure) {
    Route route =
        adapters
            .route(configured, ledger.keys(configured.name()))
            .idleIn(configuration.settings().idle());
    RouteLedger own = ledger.route(route.name());
    movedFrom.ifPresent(from -> new RouteRecovery(route, own, Clocks.SYSTEM.wall()).moved(from));
    SharedProbe probe =
        probes.computeIfAbsent(configured.storeConnection(), store -> new SharedProbe());
    RouteThread thread =
        new RouteThread(route, own, probe, configuration.routes().size(), onFailure);
    threads.add(thread);
    loops.put(route.name(), thread.loop());
    if (route.store() != null) {
      Supplier<Store> store =
          () -> adapters.store(configured, route, ledger.keys(configured.name()), false);
      long retention = route.policy().retention();
      references.put(
          route.name(),
          new Balances.Reference(store, route.matcher(), retention, thread.loop()::recheck));
    }
    destinations.add(
        new Routing.Destination(
            route.name(), configured.match(), event -> checkFit(event, route, configured)));
    return thread;
  }

  private void open(ConfiguredSource configured, Consumer<Throwable> onFailure) {
    Source source = adapters.source(configured);
    SourceContext context =
        new SourceContext(
            configuration.eventsOf(configured),
            source.mapping(),
            configured.declarations(source),
            ledger.source(configured.name()),
            Clocks.SYSTEM);
    StationCheck check =
        new StationCheck(
            context,
            ledger.source(configured.name()).gaps(),
            adapters.total(configured).orElse(null),
            configured.total() == null ? 0 : configured.total().lag());
    sources.add(new SourceRunner(configured.type(), source, check, onFailure));
  }

  void start() {
    threads.forEach(RouteThread::start);
    sources.forEach(SourceRunner::start);
  }

  StatusReader.Connections connections() {
    var names = new StatusReader.Connections(new HashMap<>(), new HashMap<>(), new HashMap<>());
    for (ConfiguredRoute route : configuration.routes()) {
      names.targets().put(route.name(), route.target().connection());
      route.storeConnection().ifPresent(name -> names.stores().put(route.name(), name));
    }
    configuration
        .sources()
        .forEach(
            source -> names.sources().put(source.name(), Strings.nullToEmpty(source.connection())));
    return names;
  }

  Map<String, LivePreview> previews() {
    Map<String, Route> routes = Maps.transformValues(loops, RouteLoop::route);
    return configuration.sources().stream()
        .collect(
            Collectors.toMap(
                ConfiguredSource::name,
                source ->
                    new LivePreview(
                        () ->
                            new Preview(
                                configuration.eventsOf(source), adapters.source(source), routes),
                        configuration.root().file()::hideVariables)));
  }

  /** Refuses an event that could not be sent, or not be looked up. */
  private static void checkFit(Fields event, Route route, ConfiguredRoute configured)
      throws BadEvent {
    route.target().address(event);
    BusinessKey key = configured.fields().key();
    if (key != null) {
      key.of(event);
    }
  }
}
