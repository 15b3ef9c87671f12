package linetally.agent.adapter.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import linetally.agent.adapter.common.BlockingConnection;
import linetally.agent.adapter.common.NamedEntries;
import linetally.agent.adapter.common.ReconnectingTarget;
import linetally.agent.adapter.common.Reconnector;
import linetally.agent.adapter.common.Suspects;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.TargetSettings;
import linetally.agent.event.ActionId;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.rules.SendResult;
import linetally.agent.support.settings.Section;

/** Sends each event in one request, with its action id in {@code Idempotency-Key}. */
public final class HttpTarget extends ReconnectingTarget<BlockingConnection<HttpTarget.Post>> {
  static final List<String> KEYS =
      List.of("path", "method", "headers", "body", "entry-id", "booked-when", "no-effect");

  private final Settings settings;
  private final String route;
  private final long timeout;
  private final RetryAfter retryAfter = new RetryAfter();
  private final Suspects suspects = new Suspects();

  private final NamedEntries named = new NamedEntries();

  /** A request, and the event that it is for. */
  record Post(ActionId actionId, RequestTemplate.Request request) {}

  record Settings(
      HttpService service, RequestTemplate request, Replies replies, boolean deduplicates)
      implements TargetSettings {
    static Settings read(HttpService service, Section section) {
      RequestTemplate request = RequestTemplate.read(section);
      return new Settings(
          service, request, Replies.read(section, request), section.has("deduplicates"));
    }

    @Override
    public TargetSettings.Traits traits() {
      return new TargetSettings.Traits(false, false, replies.entryId() != null);
    }

    @Override
    public HttpTarget open(String route, long sendTimeout, SharedConnections shared) {
      return new HttpTarget(this, route, sendTimeout);
    }
  }

  private HttpTarget(Settings settings, String route, long timeout) {
    this.settings = settings;
    this.route = route;
    this.timeout = timeout;
  }

  @Override
  protected BlockingConnection<Post> connect() throws Reconnector.Unreachable {
    Optional<String> pause = retryAfter.cause();
    if (pause.isPresent()) {
      throw new Reconnector.Unreachable(pause.get() + ".");
    }
    Requests requests = new Requests(new HttpLink(settings.service(), timeout, retryAfter));
    try {
      requests.test();
    } catch (IOException e) {
      requests.abort();
      throw new Reconnector.Unreachable(settings.service().unusable(e));
    }
    return new BlockingConnection<>(
        route,
        requests,
        event -> new Post(event.event().actionId(), settings.request().of(event)),
        timeout);
  }

  private SendResult result(Post post, HttpLink.Answer answer) throws IOException {
    ActionId actionId = post.actionId();
    SendResult result = named.own(actionId, settings.replies().of(answer, post.request().body()));
    if (result.kind() == SendResult.Kind.ACCEPTED) {
      suspects.passed();
    }

    return result.kind() == SendResult.Kind.ROUTE_REJECTED
            && Replies.UNCLEAR.contains(answer.status())
            && suspects.isAtFault(actionId)
        ? SendResult.eventRejected(result.detail())
        : result;
  }

  @Override
  public boolean awaitsOthers(ActionId actionId) {
    return suspects.awaitsOthers(actionId);
  }

  /** A person's retry ends the pause that the service has asked for. */
  @Override
  public void connectNow() {
    retryAfter.end();
    super.connectNow();
  }

  private final class Requests implements BlockingConnection.Client<Post> {
    private final HttpLink link;

    Requests(HttpLink link) {
      this.link = link;
    }

    @Override
    public void write(List<BlockingConnection.Write<Post>> writes) throws IOException {
      for (BlockingConnection.Write<Post> write : writes) {
        link.connect();
        write.begin();
        write.end(
            link.exchange(write.message().request(), answer -> result(write.message(), answer)));
        if (retryAfter.cause().isPresent()) {
          throw new IOException("the service has asked for a pause");
        }
      }
    }

    @Override
    public void test() throws IOException {
      link.test();
    }

    @Override
    public void abort() {
      link.abort();
    }
  }

  /**
   * A crash leaves all that was handed over in doubt, so that is one event unless a repeat does no
   * harm.
   */
  @Override
  public int window() {
    BlockingConnection<?> connection = connection();
    return connection == null || !settings.deduplicates() ? 1 : connection.window();
  }

  @Override
  public String destination() {
    RequestTemplate request = settings.request();
    return String.join(
        "\n",
        "http",
        settings.service().base(),
        request.method(),
        request.path().toString(),
        request.headersOfTheEvent().toString(),
        String.valueOf(request.body()));
  }

  @Override
  public String address(Fields event) throws BadEvent {
    return settings.request().of(event).method() + " " + settings.request().path();
  }

  @Override
  public JsonNode preview(Fields event) throws BadEvent {
    RequestTemplate.Request request = settings.request().of(event);
    ObjectNode json =
        Json.object()
            .put(
                "request",
                request.method()
                    + " "
                    + settings.service().base()
                    + settings.request().withoutKeys(request.path()));
    settings
        .request()
        .headersOfTheEvent()
        .keySet()
        .forEach(name -> json.withObject("headers").put(name, request.headers().get(name)));
    return json.set("body", Json.tree(request.body().array()));
  }

  @Override
  public List<String> check() {
    try {
      int status =
          new HttpLink(settings.service(), timeout, new RetryAfter())
              .once(settings.request().trial(), HttpLink.Answer::status);
      return status == 401 || status == 407
          ? List.of(
              "The %s answers with status %d, so it does not take the credentials. Check the settings of connection %s, and the target's headers."
                  .formatted(
                      status == 401 ? "service" : "proxy", status, settings.service().name()))
          : List.of();
    } catch (IOException e) {
      return List.of(settings.service().unusable(e));
    }
  }

  @Override
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    if (settings.replies().noEffect().isEmpty()) {
      warnings.add(
          "It lists no status in no-effect, so every error leaves its event in doubt. List those"
              + " after which the service has surely stored nothing, such as [400, 401, 403, 404,"
              + " 422].");
    }
    if (settings.replies().entryId() != null
        && settings.replies().bookedWhen().expression() == null) {
      warnings.add(
          "An answer with an id confirms its event. If the service also gives an id when it refuses"
              + " a part, add booked-when.");
    }
    return warnings;
  }

  @Override
  public String checked() {
    return "Whether the service takes the path and the body shows only at the first send.";
  }
}
