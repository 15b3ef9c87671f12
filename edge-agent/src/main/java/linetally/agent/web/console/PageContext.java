package linetally.agent.web.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.util.HashMap;
import java.util.Map;
import linetally.agent.auth.Users;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.derby.UserTable.Role;
import linetally.agent.review.DecisionRequest;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.State;
import linetally.agent.support.Words;
import linetally.agent.web.server.AgentServices;
import org.jspecify.annotations.Nullable;

/** One request to the console, with what every page shows. */
public final class PageContext {
  private final Context http;
  private final Sessions.Session session;
  private final AgentServices services;
  private final Formats formats;
  private final TemplateEngine templates;
  private final Map<String, Object> values = new HashMap<>();
  private @Nullable Notice notice;

  PageContext(
      Context context,
      Sessions.Session session,
      AgentServices services,
      Formats formats,
      TemplateEngine templates) {
    this.http = context;
    this.session = session;
    this.services = services;
    this.formats = formats;
    this.templates = templates;
  }

  Context http() {
    return http;
  }

  Sessions.Session session() {
    return session;
  }

  boolean posted() {
    return http.method().equals(HandlerType.POST);
  }

  /** The page's path and query. */
  public String address() {
    return http.path() + (http.queryString() == null ? "" : "?" + http.queryString());
  }

  /** A parameter of the address, or nothing. */
  public String parameter(String name) {
    return Strings.nullToEmpty(http.queryParam(name));
  }

  /** The cursor in the address, or that of the first page. */
  long after() {
    return requireNonNullElse(Longs.tryParse(parameter("after")), 0L);
  }

  /** A field of the form that was sent, or nothing. */
  public String field(String name) {
    return posted() ? Strings.nullToEmpty(http.formParam(name)) : "";
  }

  /** Another site can neither read the cookie nor work this out from it. */
  public String csrf() {
    return Users.hash("form " + session.secret);
  }

  public boolean signedIn() {
    return session.user != null;
  }

  public String name() {
    return requireNonNull(session.user).name();
  }

  public String role() {
    return Words.of(requireNonNull(session.user).role());
  }

  boolean may(Role least) {
    return session.user != null && session.user.role().compareTo(least) >= 0;
  }

  public boolean mayRead() {
    return may(Role.VIEWER);
  }

  public boolean mayDecide() {
    return may(Role.REVIEWER);
  }

  public String site() {
    return services.site();
  }

  public String agent() {
    return services.agent();
  }

  public Formats formats() {
    return formats;
  }

  public long cases() {
    return services.ledger().routeNames().stream()
        .map(name -> services.ledger().route(name).checkpoint().counts())
        .mapToLong(
            counts -> counts.getOrDefault(State.REVIEW, 0L) + counts.getOrDefault(State.FAILED, 0L))
        .sum();
  }

  /** The decision in the form, under the signed-in name. */
  DecisionRequest request(ActionId actionId, String evidence) {
    var channel = HistoryEvent.Decided.Channel.CONSOLE;
    return new DecisionRequest(
        actionId.text(), evidence, field("decision"), name(), false, channel, field("note"), "");
  }

  /** Takes this page's notice, if there is one. A page that refreshes itself leaves it alone. */
  public @Nullable Notice notice() {
    return notice != null || http.header("X-Refresh") != null
        ? notice
        : session.notice.getAndSet(null);
  }

  PageContext with(Notice shown) {
    notice = shown;
    return this;
  }

  /** Gives the page's template a parameter. */
  PageContext put(String name, Object value) {
    values.put(name, value);
    return this;
  }

  void render(int status, String template) {
    values.put("context", this);
    StringOutput html = new StringOutput();
    templates.render(template + ".jte", values, html);
    http.status(status)
        .contentType("text/html; charset=utf-8")
        .result(html.toString().getBytes(UTF_8));
  }

  void redirect(String address) {
    http.status(303).header("Location", address);
  }

  void redirect(String address, Notice next) {
    session.notice.set(next);
    redirect(address);
  }
}
