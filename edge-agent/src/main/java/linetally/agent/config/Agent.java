package linetally.agent.config;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import linetally.agent.balance.Balances;
import linetally.agent.console.Console;
import linetally.agent.delivery.Route;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.delivery.RouteRecovery;
import linetally.agent.delivery.RouteThread;
import linetally.agent.intake.Intake;
import linetally.agent.intake.SourceContext;
import linetally.agent.intake.SourceEvents;
import linetally.agent.intake.SourceThread;
import linetally.agent.ledger.Disk;
import linetally.agent.ledger.HostIdentity;
import linetally.agent.ledger.Incident;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.review.Decisions;
import linetally.agent.review.HostIncidents;
import linetally.agent.settings.Tls;
import linetally.agent.support.Clocks;
import linetally.agent.upkeep.Housekeeping;
import linetally.agent.upkeep.LedgerGaps;
import linetally.agent.upkeep.Metrics;
import linetally.agent.web.AgentServices;
import linetally.agent.web.Api;
import linetally.agent.web.Listener;
import linetally.agent.web.Users;
import org.jspecify.annotations.Nullable;

/** A running agent: the ledger, a loop for each route, and the API. */
public final class Agent implements Service {
  /** How many bytes of events all routes together hold in memory. */
  private static final long ROUTES_MEMORY = 24L * 1024 * 1024;

  private final Deque<Runnable> closers = new ArrayDeque<>();
  private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
  private final Map<RouteLoop, Long> steps = new HashMap<>();
  private @Nullable Running running;

  private record Running(Ledger ledger, URI url, ApiAccess access) {}

  private Agent() {}

  /** Starts the service. No broker, server or store has to be reachable for that. */
  public static Agent start(Configuration configuration) throws IOException {
    return start(configuration, Disk.SYSTEM);
  }

  /** The same, with a way to tell a folder's free space. */
  public static Agent start(Configuration configuration, ToLongFunction<Path> freeSpace)
      throws IOException {
    Agent agent = new Agent();
    try {
      agent.serve(configuration, freeSpace);
      return agent;
    } catch (IOException | RuntimeException e) {
      agent.close();
      throw e;
    }
  }

  /**
   * Opens the ledger behind a private API and runs no route, for a command given while the service
   * is down.
   */
  public static Agent openIdle(AgentSettings settings) throws IOException {
    Agent agent = new Agent();
    try {
      Ledger ledger = agent.openLedger(settings, Disk.SYSTEM);
      agent.listen(
          new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
          null,
          agent.served(settings, ledger, List.of(), Map.of(), List.of(), Map.of()),
          () -> "",
          List.of());
      return agent;
    } catch (IOException | RuntimeException e) {
      agent.close();
      throw e;
    }
  }

  private void serve(Configuration configuration, ToLongFunction<Path> freeSpace)
      throws IOException {
    AgentSettings home = configuration.settings();
    Ledger ledger = openLedger(home, freeSpace);
    configuration.checkAgainst(ledger);
    closers.push(configuration.connections()::close);
    settle(configuration, ledger);
    LedgerGaps gaps = new LedgerGaps(ledger);
    List<RouteThread> threads = new ArrayList<>();
    List<Intake.Destination> ways = new ArrayList<>();
    Map<String, Balances.Reference> references = new HashMap<>();
    Map<String, RouteLoop> loops = new LinkedHashMap<>();
    for (RouteSettings settings : configuration.routes()) {
      Route route = settings.route();
      Optional.ofNullable(route.store()).ifPresent(store -> store.attach(ledger, true));
      RouteThread thread =
          new RouteThread(
              route,
              ledger.route(route.name()),
              Math.min(ROUTES_MEMORY / 2, ROUTES_MEMORY / configuration.routes().size()),
              failure::complete);
      closers.push(thread::close);
      threads.add(thread);
      loops.put(route.name(), thread.loop());
      steps.put(thread.loop(), 0L);
      Optional.ofNullable(settings.reference())
          .ifPresent(reference -> references.put(route.name(), reference));
      ways.add(new Intake.Destination(route.name(), settings.match(), settings::checkFit));
    }
    closers.push(() -> loops.values().forEach(RouteLoop::stop));
    List<SourceThread> sources =
        configuration.sources().stream()
            .map(
                source ->
                    new SourceThread(
                        source.type(),
                        source.source(),
                        new SourceContext(
                            new SourceEvents(
                                home.site(),
                                source.name(),
                                source.eventType(),
                                configuration.routeOf(source).orElseThrow()),
                            source.source().mapping(),
                            ledger.source(source.name()),
                            Clocks.SYSTEM),
                        failure::complete))
            .toList();
    sources.forEach(source -> closers.push(source::close));
    closers.push(() -> sources.forEach(SourceThread::stop));
    AgentServices services = served(home, ledger, ways, loops, sources, references);
    // Made at the first scrape, so that a site without monitoring does not pay for it.
    Supplier<Metrics> metrics = Suppliers.memoize(() -> metrics(configuration, services));
    listen(
        home.listen(),
        configuration.listenerTls(),
        services,
        () -> metrics.get().scrape(),
        List.of(new Console(services, home.review())));
    access().write(home.data());
    closers.push(() -> ApiAccess.remove(home.data()));
    threads.forEach(RouteThread::start);
    sources.forEach(SourceThread::start);
    closers.push(
        new Housekeeping(
                ledger,
                gaps,
                home.upkeep().retention(),
                configuration::expiries,
                services.incidents(),
                failure::complete)
            ::close);
    ShareJobs.start(home, services).forEach(job -> closers.push(job::close));
  }

  private static void settle(Configuration configuration, Ledger ledger) throws IOException {
    HostIdentity here =
        HostIdentity.here(configuration.settings().agent(), configuration.settings().data());
    ledger
        .host()
        .filter(last -> !last.equals(here))
        .ifPresent(
            last ->
                configuration
                    .routes()
                    .forEach(
                        settings ->
                            RouteRecovery.moved(
                                settings.route(),
                                ledger.route(settings.route().name()),
                                last.seenFrom(here),
                                Clocks.SYSTEM.wall())));
    ledger.setHost(here);
  }

  private static Metrics metrics(Configuration configuration, AgentServices services) {
    Metrics metrics = new Metrics();
    services.loops().values().forEach(loop -> metrics.route(services.ledger(), loop));
    services.sources().forEach(source -> metrics.source(source.context()));
    services
        .gapSources()
        .forEach(name -> metrics.gaps(name, services.ledger().source(name).gaps()));
    metrics.incidents(services::allIncidents);
    metrics.disk(services.ledger().disk());
    metrics.certificates(() -> configuration.expiries(fault -> {}));
    return metrics;
  }

  private Ledger openLedger(AgentSettings settings, ToLongFunction<Path> freeSpace) {
    Ledger ledger =
        Ledger.open(
            settings.data(),
            settings.site(),
            new Disk(settings.data(), settings.upkeep().reserve(), freeSpace));
    closers.push(ledger::close);
    var unused = ledger.failure().thenAccept(failure::complete);
    // Before any intake, because the free pages decide whether there is room.
    ledger.measure(Clocks.SYSTEM.monotonic());
    return ledger;
  }

  private AgentServices served(
      AgentSettings settings,
      Ledger ledger,
      List<Intake.Destination> ways,
      Map<String, RouteLoop> loops,
      List<SourceThread> sources,
      Map<String, Balances.Reference> references) {
    Balances balances =
        new Balances(ledger, settings.balance(), references, loops.keySet(), sources);
    HostIncidents incidents = new HostIncidents();
    closers.push(balances::close);
    return new AgentServices(
        settings.site(),
        settings.agent(),
        settings.data(),
        ledger,
        new Intake(
            settings.site(),
            ledger,
            ways,
            InstantSource.system(),
            fault ->
                fault.ifPresentOrElse(
                    cause -> incidents.raise(Incident.Kind.CLOCK_WRONG, cause),
                    () -> incidents.close(Incident.Kind.CLOCK_WRONG))),
        loops,
        sources,
        new Decisions(settings.agent(), ledger, loops, settings.review().fileDecisions()),
        balances,
        new Users(ledger.users()),
        incidents);
  }

  private void listen(
      InetSocketAddress address,
      @Nullable Tls tls,
      AgentServices services,
      Supplier<String> metrics,
      List<Listener.Calls> more)
      throws IOException {
    Api api = new Api(services, metrics);
    Listener listener =
        new Listener(address, tls, Stream.concat(Stream.of(api), more.stream()).toList());
    closers.push(listener::close);
    running =
        new Running(
            services.ledger(),
            listener.url(),
            new ApiAccess(listener.localUrl(), api.ownerToken()));
  }

  @Override
  public URI url() {
    return requireNonNull(running).url();
  }

  public ApiAccess access() {
    return requireNonNull(running).access();
  }

  /**
   * Whether every route's loop has taken a step since the last call. It does not return while the
   * ledger is stuck. One thread calls it.
   */
  @Override
  public boolean progressed() {
    try {
      requireNonNull(running).ledger().awaitTurn();
    } catch (LedgerFault e) {
      return false;
    }
    Map<RouteLoop, Long> before = Map.copyOf(steps);
    steps.replaceAll((loop, count) -> loop.metrics().steps());
    return Maps.difference(before, steps).entriesInCommon().isEmpty();
  }

  /** Completes if a commit fails or a route's loop breaks. The process must then stop. */
  @Override
  public CompletableFuture<Throwable> failure() {
    return failure;
  }

  /** Stops recording, lets the attempts under way end, and closes the ledger. */
  @Override
  public synchronized void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }
}
