package linetally.agent.web.api;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.CharMatcher;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpResponseException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import linetally.agent.event.Json;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.ledger.LedgerUsers;
import linetally.agent.ledger.LedgerUsers.Role;
import linetally.agent.operation.users.Throttle;
import linetally.agent.operation.users.Users;
import linetally.agent.source.RequestBatch;
import linetally.agent.support.Clocks;
import linetally.agent.support.Memory;
import linetally.agent.support.Words;
import linetally.agent.support.settings.Secret;
import linetally.agent.web.server.AgentServices;
import linetally.agent.web.server.Answer;
import linetally.agent.web.server.Calls;
import linetally.agent.web.server.Problem;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Which call goes where, and who may make it. */
public final class Api implements Calls {
  private static final Logger LOG = LoggerFactory.getLogger(Api.class);

  private static final String EVENTS = "/v1/events";
  private static final Role[] READERS = {Role.VIEWER, Role.REVIEWER};
  private static final Role[] ALL = {Role.PRODUCER, Role.VIEWER, Role.REVIEWER};

  private final AgentServices services;
  private final Supplier<String> metrics;
  private final Users users;
  private final SmallPosts smallPosts;
  private final Throttle throttle = new Throttle(2_000, Clocks.SYSTEM::monotonic);

  public Api(AgentServices services, Supplier<String> metrics) {
    this.services = services;
    this.metrics = metrics;
    this.users = services.users();
    this.smallPosts =
        new SmallPosts(services.intake(), failure -> explain(failure, "POST " + EVENTS));
  }

  @Override
  public void route(RoutesConfig routes) {
    routes.exception(Exception.class, (e, context) -> refuse(explain(e, context), context));
    routes.exception(
        HttpResponseException.class, (e, context) -> refuse(explain(e, context), context));
    RecordCalls recording = new RecordCalls(services.intake());
    ReadCalls reading = new ReadCalls(services.ledger(), services.view());
    RouteCalls routing = new RouteCalls(services);
    DecisionCalls deciding = new DecisionCalls(services.decisions(), services.ledger());
    routes.get(
        "/healthz", context -> ApiRequest.answer(context, 200, Json.object().put("status", "ok")));
    routes.post(EVENTS, allow(recording::post, Role.PRODUCER));
    routes.get(EVENTS, allow(paged(reading::find), ALL));
    routes.get("/v1/events/{action_id}", allow(paged(reading::event), ALL));
    routes.get("/v1/status", allow(routing::status, READERS));
    routes.get("/v1/cases", allow(paged(reading::cases), READERS));
    routes.post("/v1/cases/{action_id}/decision", allow(deciding::one, Role.REVIEWER));
    routes.get("/v1/incidents/{id}", allow(deciding::incident, READERS));
    routes.post("/v1/incidents/{id}/decision", allow(deciding::wholeIncident, Role.REVIEWER));
    routes.post("/v1/record", allow(recording::fromCommandLine));
    routes.post("/v1/decisions", allow(deciding::fromCommandLine));
    routes.post("/v1/routes/{name}/pause", allow(routing::pause, Role.REVIEWER));
    routes.post("/v1/routes/{name}/resume", allow(routing::resume, Role.REVIEWER));
    routes.post("/v1/routes/{name}/retry", allow(routing::retry, Role.REVIEWER));
    GapCalls gaps = new GapCalls(services);
    BackupCalls keeping = new BackupCalls(services);
    AuditCalls auditing = new AuditCalls(services);
    SourceCalls sourcing = new SourceCalls(services);
    routes.get("/v1/gaps", allow(gaps::list, READERS));
    routes.post("/v1/gaps/explain", allow(gaps::explain, Role.REVIEWER));
    routes.post("/v1/sources/clear", allow(sourcing::clear, Role.REVIEWER));
    routes.post("/v1/sources/file", allow(sourcing::file));
    routes.get(
        "/metrics", allow(request -> ApiRequest.metrics(request.http(), metrics.get()), READERS));
    routes.get("/openapi.json", allow(Api::describe, ALL));
    routes.post("/v1/backup", allow(keeping::backUp));
    routes.post("/v1/verify", allow(keeping::verify));
    routes.post("/v1/dump", allow(keeping::dump));
    BalanceCalls balancing = new BalanceCalls(services.balances(), services.agent());
    routes.get("/v1/balance", allow(balancing::draw, READERS));
    routes.post("/v1/balance", allow(balancing::drawWithProgress, READERS));
    routes.get("/v1/balance/{id}", allow(balancing::read, READERS));
    routes.post("/v1/audit", allow(auditing::audit));
    routes.post("/v1/audit/trust", allow(auditing::trusted));
    UserCalls people = new UserCalls(users, services::audit);
    routes.post("/v1/users/{name}/password", allow(people::setPassword));
    routes.get("/v1/users", allow(people::list));
    routes.post("/v1/users", allow(people::add));
    routes.delete("/v1/users/{name}", allow(people::remove));
  }

  /** For a call that holds a page of the ledger, and an answer made of it. */
  private static Consumer<ApiRequest> paged(Consumer<ApiRequest> call) {
    return request -> Memory.PROCESS.run(4 * 1024 * 1024, () -> call.accept(request));
  }

  /** Nothing is read for a caller who will be refused. */
  @Override
  public OptionalInt bodyLimit(String path, @Nullable String authorization) {
    if (!path.startsWith("/v1/")) {
      return OptionalInt.empty();
    }
    LedgerUsers.User user = users.byToken(authorization);
    if (user == null) {
      return OptionalInt.of(Calls.UNREAD);
    }
    boolean owner = user.role() == Role.OWNER;
    return switch (CharMatcher.is('/').trimTrailingFrom(path)) {
      case EVENTS -> OptionalInt.of(mayRecord(user) ? RequestBatch.MAX_BYTES : Calls.UNREAD);
      case "/v1/record" -> OptionalInt.of(owner ? RequestBatch.MAX_BYTES : Calls.UNREAD);
      case "/v1/decisions" -> OptionalInt.of(owner ? 2 * 1024 * 1024 : Calls.UNREAD);
      case "/v1/sources/file" -> OptionalInt.of(Calls.UNREAD);
      default -> OptionalInt.empty();
    };
  }

  private static boolean mayRecord(LedgerUsers.@Nullable User user) {
    return user != null && (user.role() == Role.OWNER || user.role() == Role.PRODUCER);
  }

  @Override
  public boolean take(
      String path,
      Function<String, @Nullable String> header,
      ByteBuffer body,
      Consumer<Answer> reply) {
    boolean taken =
        path.equals(EVENTS)
            && body.limit() <= SmallPosts.MAX_BYTES
            && header.apply("ce-specversion") == null
            && mayRecord(users.byToken(header.apply("Authorization")));
    if (taken) {
      smallPosts.add(body, header.apply("Idempotency-Key"), reply);
    }
    return taken;
  }

  private static void describe(ApiRequest request) {
    InputStream description = requireNonNull(Api.class.getResourceAsStream("openapi.json"));
    request.http().contentType("application/json").result(description);
  }

  /** The data folder's owner may make every call. */
  private Handler allow(Consumer<ApiRequest> call, Role... roles) {
    List<Role> allowed = List.of(roles);
    return context -> {
      LedgerUsers.User user = users.byToken(context.header("Authorization"));
      if (user == null) {
        refuseSlowly(context);
        return;
      }
      if (user.role() != Role.OWNER && !allowed.contains(user.role())) {
        String who =
            allowed.stream().map(role -> "a " + Words.of(role)).collect(Collectors.joining(" or "));
        throw new Problem(
            403,
            "User %s is a %s. This call is for %s."
                .formatted(
                    user.name(), Words.of(user.role()), who.isEmpty() ? "the command line" : who));
      }
      call.accept(new ApiRequest(context, user));
    };
  }

  /** The pause holds no thread. A right token never waits: a producer may share its address. */
  private void refuseSlowly(Context context) {
    Problem problem =
        new Problem(
            401,
            "Send a valid token as \"Authorization: Bearer TOKEN\". Make one with: edge-agent user"
                + " add NAME --role producer");
    long pause = context.header("Authorization") == null ? 0 : throttle.failed(context.ip());
    context.future(
        () ->
            new CompletableFuture<Problem>()
                .completeOnTimeout(problem, pause, MILLISECONDS)
                .thenAcceptAsync(late -> refuse(late, context)));
  }

  private static Problem explain(Exception failure, Context context) {
    return explain(failure, context.method() + " " + context.path());
  }

  private static Problem explain(Throwable failure, String call) {
    if (failure instanceof Problem problem) {
      return problem;
    }
    if (failure instanceof HttpResponseException http) {
      return new Problem(http.getStatus(), "The API has no such call. Check its method and path.");
    }
    if (failure instanceof LedgerFault.Damaged) {
      return new Problem(503, String.valueOf(failure.getMessage()));
    }
    if (failure instanceof LedgerFault) {
      return new Problem(503, failure.getMessage() + " Repeat the request with the same ids.");
    }
    LOG.error("{} failed", call, failure);
    return new Problem(
        500,
        "The agent failed on this request, and its log says why. Repeating it with the same ids is"
            + " safe.");
  }

  static void refuse(Problem problem, Context context) {
    ApiRequest.answer(context, problem.status(), problem.document());
  }

  public Secret ownerToken() {
    return new Secret(users.ownerToken());
  }
}
