package linetally.agent.web;

import com.google.common.net.InetAddresses;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpResponseException;
import io.javalin.util.JavalinException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import linetally.agent.delivery.Causes;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.event.Json;
import linetally.agent.intake.Intake;
import linetally.agent.intake.SourceThread;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.ledger.UserTable;
import linetally.agent.ledger.UserTable.Role;
import linetally.agent.review.Decisions;
import linetally.agent.review.HostIncidents;
import linetally.agent.rules.Words;
import linetally.agent.settings.Secret;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The listener: which call goes where, and who may make it. */
public final class Api implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Api.class);
  private static final int MAX_THREADS = 64;
  private static final int MAX_CONNECTIONS = 512;

  /** What the API serves. */
  public record Served(
      String site,
      String agent,
      Ledger ledger,
      Intake intake,
      Map<String, RouteLoop> loops,
      List<SourceThread> sources,
      Decisions decisions,
      HostIncidents incidents) {}

  private final Users users;
  private final InetSocketAddress address;
  private final Javalin server;

  /**
   * Starts to listen.
   *
   * @throws IOException if the address cannot be bound
   */
  public Api(InetSocketAddress address, Served served) throws IOException {
    this.users = new Users(served.ledger().users());
    this.address = address;
    this.server =
        Javalin.create(
            config -> {
              tune(config);
              route(config.routes, served);
              explainFailures(config.routes);
            });
    try {
      server.start(address.getAddress().getHostAddress(), address.getPort());
    } catch (JavalinException e) {
      throw new IOException(
          "The agent cannot listen on %s:%d (%s). Stop what uses that port, or change http.listen."
              .formatted(address.getHostString(), address.getPort(), Causes.of(e)),
          e);
    }
  }

  private static void tune(JavalinConfig config) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.http.prefer405over404 = true;
    config.http.compressionStrategy = CompressionStrategy.NONE;
    config.jetty.threadPool = new QueuedThreadPool(MAX_THREADS, 4);
    config.jetty.modifyServer(
        jetty -> jetty.addBean(new NetworkConnectionLimit(MAX_CONNECTIONS, jetty)));
  }

  private void route(RoutesConfig routes, Served served) {
    Recording recording = new Recording(served.intake());
    Reading reading = new Reading(served.ledger(), served.agent());
    Routing routing = new Routing(served);
    Deciding deciding = new Deciding(served.decisions(), served.ledger());
    routes.get(
        "/healthz", context -> Exchange.answer(context, 200, Json.object().put("status", "ok")));
    routes.post("/v1/events", allow(recording::post, Role.PRODUCER));
    routes.get("/v1/events", allow(reading::find, Role.PRODUCER, Role.VIEWER, Role.REVIEWER));
    routes.get(
        "/v1/events/{action_id}", allow(reading::event, Role.PRODUCER, Role.VIEWER, Role.REVIEWER));
    routes.get("/v1/status", allow(routing::status, Role.VIEWER, Role.REVIEWER));
    routes.get("/v1/cases", allow(reading::cases, Role.VIEWER, Role.REVIEWER));
    routes.post("/v1/cases/{action_id}/decision", allow(deciding::one, Role.REVIEWER));
    routes.get("/v1/incidents/{id}", allow(deciding::incident, Role.VIEWER, Role.REVIEWER));
    routes.post("/v1/incidents/{id}/decision", allow(deciding::wholeIncident, Role.REVIEWER));
    routes.post("/v1/decisions", allow(deciding::fromCommandLine));
    routes.post(
        "/v1/routes/{name}/pause", allow(exchange -> routing.steer(exchange, true), Role.REVIEWER));
    routes.post(
        "/v1/routes/{name}/resume",
        allow(exchange -> routing.steer(exchange, false), Role.REVIEWER));
    Sourcing sourcing = new Sourcing(served.sources());
    routes.get("/v1/gaps", allow(sourcing::gaps, Role.VIEWER, Role.REVIEWER));
    routes.post("/v1/sources/clear", allow(sourcing::clear, Role.REVIEWER));
    routes.post("/v1/sources/file", allow(sourcing::file));
    routes.get("/v1/users", allow(users::list));
    routes.post("/v1/users", allow(users::add));
    routes.delete("/v1/users/{name}", allow(users::remove));
  }

  /** The data folder's owner may make every call. */
  private Handler allow(Consumer<Exchange> call, Role... roles) {
    List<Role> allowed = List.of(roles);
    return context -> {
      UserTable.User user = users.authenticate(context.header("Authorization"));
      if (user.role() != Role.OWNER && !allowed.contains(user.role())) {
        throw new Problem(
            403,
            "User %s is a %s. This call is for %s."
                .formatted(
                    user.name(),
                    Words.of(user.role()),
                    allowed.isEmpty()
                        ? "the command line"
                        : allowed.stream()
                            .map(role -> "a " + Words.of(role))
                            .collect(Collectors.joining(" or "))));
      }
      call.accept(new Exchange(context, user));
    };
  }

  private static void explainFailures(RoutesConfig routes) {
    routes.exception(Problem.class, Api::refuse);
    routes.exception(
        HttpResponseException.class,
        (e, context) ->
            refuse(
                new Problem(e.getStatus(), "The API has no such call. Check its method and path."),
                context));
    routes.exception(
        LedgerFault.class,
        (e, context) ->
            refuse(
                new Problem(503, e.getMessage() + " Repeat the request with the same ids."),
                context));
    routes.exception(
        Exception.class,
        (e, context) -> {
          LOG.error("{} {} failed", context.method(), context.path(), e);
          refuse(
              new Problem(
                  500,
                  "The agent failed on this request, and its log says why. Repeating it with the"
                      + " same ids is safe."),
              context);
        });
  }

  private static void refuse(Problem problem, Context context) {
    Exchange.answer(context, problem.status(), problem.document());
  }

  /** Where a program on this PC reaches the API. */
  public URI url() {
    InetAddress host =
        address.getAddress().isAnyLocalAddress()
            ? InetAddress.getLoopbackAddress()
            : address.getAddress();
    return URI.create("http://" + InetAddresses.toUriString(host) + ":" + server.port());
  }

  public Secret ownerToken() {
    return new Secret(users.ownerToken());
  }

  @Override
  public void close() {
    server.stop();
  }
}
