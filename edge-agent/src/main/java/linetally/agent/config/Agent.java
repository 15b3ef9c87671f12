package linetally.agent.config;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import linetally.agent.delivery.Route;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.delivery.RouteThread;
import linetally.agent.exchange.Export;
import linetally.agent.exchange.Import;
import linetally.agent.exchange.Inbox;
import linetally.agent.exchange.ScheduledExport;
import linetally.agent.exchange.ShareJob;
import linetally.agent.intake.Inlet;
import linetally.agent.intake.Intake;
import linetally.agent.intake.SourceThread;
import linetally.agent.ledger.Incident;
import linetally.agent.ledger.Ledger;
import linetally.agent.review.Decisions;
import linetally.agent.review.HostIncidents;
import linetally.agent.review.ReviewSettings;
import linetally.agent.web.Api;
import org.jspecify.annotations.Nullable;

/** A running agent: the ledger, a loop for each route, and the API. */
public final class Agent implements AutoCloseable {
  /** How many bytes of events all routes together hold in memory. */
  private static final long ROUTES_MEMORY = 24L * 1024 * 1024;

  private final Deque<Runnable> closers = new ArrayDeque<>();
  private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
  private @Nullable Access access;

  private Agent() {}

  /** Starts the service. No broker, server or store has to be reachable for that. */
  public static Agent start(Configuration configuration) throws IOException {
    Agent agent = new Agent();
    try {
      agent.serve(configuration);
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
  public static Agent openIdle(Home home) throws IOException {
    Agent agent = new Agent();
    try {
      agent.listen(
          new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
          served(home, agent.openLedger(home), List.of(), Map.of(), List.of()));
      return agent;
    } catch (IOException | RuntimeException e) {
      agent.close();
      throw e;
    }
  }

  private void serve(Configuration configuration) throws IOException {
    Home home = configuration.home();
    Ledger ledger = openLedger(home);
    configuration.checkAgainst(ledger);
    closers.push(configuration.connections()::close);
    List<RouteThread> threads = new ArrayList<>();
    List<Intake.Way> ways = new ArrayList<>();
    Map<String, RouteLoop> loops = new LinkedHashMap<>();
    for (RouteSettings settings : configuration.routes()) {
      Route route = settings.route();
      RouteThread thread =
          new RouteThread(
              route,
              ledger.route(route.name()),
              Math.min(ROUTES_MEMORY / 2, ROUTES_MEMORY / configuration.routes().size()),
              failure::complete);
      closers.push(thread::close);
      threads.add(thread);
      loops.put(route.name(), thread.loop());
      ways.add(new Intake.Way(route.name(), settings.match(), route.target()::address));
    }
    closers.push(() -> loops.values().forEach(RouteLoop::stop));
    List<SourceThread> sources =
        configuration.sources().stream()
            .map(
                source ->
                    new SourceThread(
                        source.type(),
                        source.source(),
                        new Inlet(
                            home.site(), source.name(), source.eventType(), source.route(), ledger),
                        failure::complete))
            .toList();
    sources.forEach(source -> closers.push(source::close));
    closers.push(() -> sources.forEach(SourceThread::stop));
    Api.Served served = served(home, ledger, ways, loops, sources);
    listen(home.listen(), served).write(home.data());
    closers.push(() -> Access.remove(home.data()));
    threads.forEach(RouteThread::start);
    sources.forEach(SourceThread::start);
    closers.push(
        new CertificateWatch(configuration.connections().opcua(), served.incidents())::close);
    startReviewJobs(home, served);
  }

  private void startReviewJobs(Home home, Api.Served served) {
    Ledger ledger = served.ledger();
    ReviewSettings review = home.review();
    if (review.export() != null) {
      ScheduledExport export =
          new ScheduledExport(
              ledger,
              new Export(home.site(), home.agent(), review),
              review.export().folder(),
              home.data().resolve("last-export"));
      closers.push(
          new ShareJob(Incident.Kind.EXPORT_FAILS, review.export(), export::run, served.incidents())
              ::close);
    }
    if (review.inbox() != null) {
      Inbox inbox =
          new Inbox(
              review.inbox().folder(),
              home.agent(),
              new Import(review.encoding(), served.decisions()::decide),
              review.separator());
      closers.push(
          new ShareJob(Incident.Kind.INBOX_FAILS, review.inbox(), inbox::run, served.incidents())
              ::close);
    }
  }

  private Ledger openLedger(Home home) {
    Ledger ledger = Ledger.open(home.data(), home.site());
    closers.push(ledger::close);
    var unused = ledger.failure().thenAccept(failure::complete);
    return ledger;
  }

  private static Api.Served served(
      Home home,
      Ledger ledger,
      List<Intake.Way> ways,
      Map<String, RouteLoop> loops,
      List<SourceThread> sources) {
    return new Api.Served(
        home.site(),
        home.agent(),
        ledger,
        new Intake(home.site(), ledger, ways, InstantSource.system()),
        loops,
        sources,
        new Decisions(home.agent(), ledger, loops, home.review().fileDecisions()),
        new HostIncidents());
  }

  private Access listen(InetSocketAddress address, Api.Served served) throws IOException {
    Api api = new Api(address, served);
    closers.push(api::close);
    access = new Access(api.url(), api.ownerToken());
    return access;
  }

  public Access access() {
    return requireNonNull(access);
  }

  /** Completes if a commit fails or a route's loop breaks. The process must then stop. */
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
