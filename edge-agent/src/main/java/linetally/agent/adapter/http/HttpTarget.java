package linetally.agent.adapter.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.filter.FilteringParserDelegate;
import com.fasterxml.jackson.core.filter.JsonPointerBasedFilter;
import com.fasterxml.jackson.core.filter.TokenFilter;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.rules.PolicyRules;
import linetally.agent.rules.SendResult;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import linetally.agent.spi.BlockingConnection;
import linetally.agent.spi.ReconnectingTarget;
import linetally.agent.spi.Reconnector;
import linetally.agent.spi.SharedConnections;
import linetally.agent.spi.TargetSettings;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Sends each event in one request, with its action id in {@code Idempotency-Key}. */
public final class HttpTarget
    extends ReconnectingTarget<BlockingConnection<RequestTemplate.Request>> {
  static final List<String> KEYS =
      List.of("path", "method", "headers", "body", "entry-id", "no-effect");

  /**
   * Of the statuses that a site lists, these are about the one event. The others stop the route
   * until the cause is mended.
   */
  private static final Set<Integer> OF_ONE_EVENT = Set.of(400, 409, 410, 412, 413, 414, 422);

  private final Settings settings;
  private final String route;
  private final long timeout;

  /**
   * The settings.
   *
   * @param noEffect the statuses after which the service has surely stored nothing
   */
  record Settings(
      HttpService service,
      RequestTemplate request,
      @Nullable JsonPointer entryId,
      Set<Integer> noEffect,
      boolean deduplicates)
      implements TargetSettings {
    static Settings read(HttpService service, Section section) {
      return new Settings(
          service,
          RequestTemplate.read(section),
          section.find("entry-id").map(Setting::pointer).orElse(null),
          section.list("no-effect").stream()
              .map(status -> status.number(300, 599))
              .collect(Collectors.toSet()),
          section.has("deduplicates"));
    }

    @Override
    public PolicyRules.TargetTraits traits() {
      return new PolicyRules.TargetTraits(false, false, entryId != null);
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
  protected BlockingConnection<RequestTemplate.Request> connect() throws Reconnector.Unreachable {
    Requests requests = new Requests(new HttpLink(settings.service(), timeout));
    try {
      requests.test();
    } catch (IOException e) {
      requests.abort();
      throw new Reconnector.Unreachable(settings.service().unusable(e));
    }
    return new BlockingConnection<>(route, requests, settings.request()::of, timeout);
  }

  private final class Requests implements BlockingConnection.Client<RequestTemplate.Request> {
    private final HttpLink link;

    Requests(HttpLink link) {
      this.link = link;
    }

    @Override
    public void write(List<BlockingConnection.Write<RequestTemplate.Request>> writes)
        throws IOException {
      for (BlockingConnection.Write<RequestTemplate.Request> write : writes) {
        link.connect();
        write.begin();
        write.end(result(link.exchange(write.message())));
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

  private SendResult result(HttpLink.Answer answer) {
    int status = answer.status();
    if (status / 100 == 2) {
      return new SendResult(
          SendResult.Kind.ACCEPTED, "status " + status, status == 202 ? null : entryId(answer));
    }
    String body =
        CharMatcher.whitespace()
            .or(CharMatcher.javaIsoControl())
            .trimAndCollapseFrom(new String(answer.body().array(), UTF_8), ' ');
    String words =
        "The service answered with status "
            + status
            + (body.isEmpty() ? "." : ": " + Ascii.truncate(body, 300, "..."));
    if (!settings.noEffect().contains(status)) {
      return SendResult.unknown(words);
    }
    boolean ofOneEvent =
        OF_ONE_EVENT.contains(status)
            || (status == 404 && !settings.request().path().names().isEmpty());
    return ofOneEvent ? SendResult.eventRejected(words) : SendResult.routeRejected(words);
  }

  private @Nullable String entryId(HttpLink.Answer answer) {
    JsonPointer pointer = settings.entryId();
    if (pointer == null) {
      return null;
    }
    try (JsonParser parser =
        new FilteringParserDelegate(
            Json.MAPPER.createParser(answer.body().array()),
            new JsonPointerBasedFilter(pointer),
            TokenFilter.Inclusion.ONLY_INCLUDE_ALL,
            false)) {
      JsonToken value = parser.nextToken();
      boolean named =
          (value == JsonToken.VALUE_STRING || value == JsonToken.VALUE_NUMBER_INT)
              && !parser.getText().isBlank()
              && parser.getTextLength() <= 200;
      return named ? parser.getText() : null;
    } catch (IOException e) {
      LoggerFactory.getLogger(HttpTarget.class)
          .debug("An answer names no entry, because it is not JSON", e);
      return null;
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
  public List<String> warnings() {
    return settings.noEffect().isEmpty()
        ? List.of(
            "It lists no status in no-effect, so every error leaves its event in doubt. List those"
                + " after which the service has surely stored nothing, such as [400, 401, 403, 404,"
                + " 422].")
        : List.of();
  }

  @Override
  public String checked() {
    return "Whether the service takes the path and the body shows only at the first send.";
  }
}
