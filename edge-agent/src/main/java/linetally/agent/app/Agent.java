package linetally.agent.app;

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
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import linetally.agent.app.config.AgentSettings;
import linetally.agent.app.config.Configuration;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.ledger.Disk;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.ledger.derby.DerbyLedger;
import linetally.agent.operation.audit.Actor;
import linetally.agent.operation.incident.Incident;
import linetally.agent.operation.incident.IncidentRegistry;
import linetally.agent.operation.maintenance.ChartFile;
import linetally.agent.operation.maintenance.Housekeeping;
import linetally.agent.operation.maintenance.LedgerGaps;
import linetally.agent.operation.maintenance.Metrics;
import linetally.agent.operation.users.Users;
import linetally.agent.review.Decisions;
import linetally.agent.review.balance.Balances;
import linetally.agent.review.status.StatusReader;
import linetally.agent.source.Intake;
import linetally.agent.source.Routing;
import linetally.agent.source.polling.SourceRunner;
import linetally.agent.support.Async;
import linetally.agent.support.Clocks;
import linetally.agent.support.CrashGuard;
import linetally.agent.support.Release;
import linetally.agent.support.settings.Tls;
import linetally.agent.web.api.Api;
import linetally.agent.web.console.Console;
import linetally.agent.web.server.AgentServices;
import linetally.agent.web.server.Calls;
import linetally.agent.web.server.Listener;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A running agent: the ledger, a loop for each route, and the API. */
public final class Agent implements Service {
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
    Adapters.learnSecrets(settings);
    Agent agent = new Agent();
    try {
      Ledger ledger = agent.openLedger(settings, Disk.SYSTEM);
      InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
      var services =
          agent.services(
              settings,
              ledger,
              List.of(),
              Map.of(),
              List.of(),
              Map.of(),
              StatusReader.Connections.NONE,
              UnaryOperator.identity());
      agent.listen(anyPort, null, services, () -> "", List.of());
      return agent;
    } catch (IOException | RuntimeException e) {
      agent.close();
      throw e;
    }
  }

  private void serve(Configuration configuration, ToLongFunction<Path> freeSpace)
      throws IOException {
    AgentSettings agent = configuration.settings();
    Ledger ledger = openLedger(agent, freeSpace);
    configuration.checkAgainst(ledger);
    RenamedRoutes.follow(configuration, ledger);
    ledger
        .audit()
        .addStart(
            Actor.ofProcess()
                .did("start")
                .with("agent", agent.agent())
                .with("version", Release.THIS.version())
                .with("commit", Release.THIS.commit()),
            configuration.root().written());
    LedgerGaps gaps = new LedgerGaps(ledger);
    RoutesAndSources line =
        new RoutesAndSources(configuration, ledger, closers::push, failure::complete);
    line.loops.values().forEach(loop -> steps.put(loop, 0L));
    AgentServices services =
        services(
            agent,
            ledger,
            line.destinations,
            line.loops,
            line.sources,
            line.references,
            line.connections(),
            configuration.root().file()::hideVariables);
    // Made at the first scrape, so that a site without monitoring does not pay for it.
    Supplier<Metrics> metrics = Suppliers.memoize(() -> metrics(configuration, services));
    List<Calls> console = List.of(new Console(services, line.previews()));
    listen(
        agent.listen(),
        configuration.listenerTls(),
        services,
        () -> metrics.get().scrape(),
        console);
    access().write(agent.data());
    closers.push(() -> ApiAccess.remove(agent.data()));
    ChartFile charts = new ChartFile(agent.data(), ledger, line.loops);
    closers.push(charts::save);
    line.start();
    long retention = agent.maintenance().retention();
    Housekeeping housekeeping =
        new Housekeeping(
            ledger,
            gaps,
            retention,
            configuration::expiries,
            services.incidents(),
            failure::complete);
    closers.push(housekeeping::close);
    housekeeping.every(500, () -> access().writeAgainIfGone(agent.data()));
    housekeeping.every(10_000, charts::save);
    closers.push(new Notices(configuration.notices(), services, failure::complete)::close);
    new ShareJobs(agent, services).start().forEach(job -> closers.push(job::close));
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
    Disk disk = new Disk(settings.data(), settings.maintenance().reserve(), freeSpace);
    Ledger ledger = DerbyLedger.open(settings.data(), settings.site(), disk);
    closers.push(ledger::close);
    try {
      CrashGuard.PROCESS.open(settings.data().resolve("evaluating"));
    } catch (IOException e) {
      // A full disk must not keep the agent from delivering what it has.
      LoggerFactory.getLogger(Agent.class)
          .warn("A record that ends the agent will not be noticed", e);
    }
    Async.whenDone(ledger.failure(), () -> failure.complete(ledger.failure().join()));
    // Before any intake, because the free pages decide whether there is room.
    ledger.measure(Clocks.SYSTEM.monotonic());
    return ledger;
  }

  private AgentServices services(
      AgentSettings settings,
      Ledger ledger,
      List<Routing.Destination> destinations,
      Map<String, RouteLoop> loops,
      List<SourceRunner> sources,
      Map<String, Balances.Reference> references,
      StatusReader.Connections connections,
      UnaryOperator<String> hideSecrets) {
    Balances balances =
        new Balances(
            ledger,
            settings.balance(),
            references,
            Maps.filterValues(loops, loop -> !loop.policy().endsAtTarget()).keySet(),
            sources);
    IncidentRegistry incidents = IncidentRegistry.inMemory("");
    Consumer<Optional<String>> onClock =
        fault ->
            fault.ifPresentOrElse(
                cause -> incidents.raise(Incident.Kind.CLOCK_WRONG, cause, Clocks.SYSTEM.wall()),
                () -> incidents.close(Incident.Kind.CLOCK_WRONG));
    closers.push(balances::close);
    return new AgentServices(
        settings.site(),
        settings.agent(),
        settings.data(),
        ledger,
        new Intake(
            settings.site(), ledger, new Routing(destinations), InstantSource.system(), onClock),
        loops,
        sources,
        new Decisions(settings.agent(), ledger, loops, settings.review().fileDecisions()),
        balances,
        new Users(ledger.users()),
        incidents,
        settings.review(),
        new StatusReader(ledger, loops, sources, incidents, balances, connections),
        hideSecrets);
  }

  private void listen(
      InetSocketAddress address,
      @Nullable Tls tls,
      AgentServices services,
      Supplier<String> metrics,
      List<Calls> more)
      throws IOException {
    Api api = new Api(services, metrics);
    Listener listener =
        new Listener(address, tls, Stream.concat(Stream.of(api), more.stream()).toList());
    closers.push(listener::close);
    ApiAccess access = new ApiAccess(listener.localUrl(), api.ownerToken());
    running = new Running(services.ledger(), listener.url(), access);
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
    steps.replaceAll((loop, count) -> loop.metrics().steps.get());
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
