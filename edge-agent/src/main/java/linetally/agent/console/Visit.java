package linetally.agent.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.util.HashMap;
import java.util.Map;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.UserTable.Role;
import linetally.agent.review.Request;
import linetally.agent.rules.Fact;
import linetally.agent.rules.State;
import linetally.agent.rules.Words;
import linetally.agent.web.Served;
import linetally.agent.web.Users;
import org.jspecify.annotations.Nullable;

/** One request to the console, with what every page shows. */
public final class Visit {
  private final Context context;
  private final Sessions.Session session;
  private final Served served;
  private final Formats formats;
  private final TemplateEngine templates;
  private @Nullable Notice notice;

  Visit(
      Context context,
      Sessions.Session session,
      Served served,
      Formats formats,
      TemplateEngine templates) {
    this.context = context;
    this.session = session;
    this.served = served;
    this.formats = formats;
    this.templates = templates;
  }

  Context context() {
    return context;
  }

  Sessions.Session session() {
    return session;
  }

  boolean posted() {
    return context.method().equals(HandlerType.POST);
  }

  /** The page's path and query. */
  public String address() {
    return context.path() + (context.queryString() == null ? "" : "?" + context.queryString());
  }

  /** A parameter of the address, or nothing. */
  public String parameter(String name) {
    return Strings.nullToEmpty(context.queryParam(name));
  }

  /** A field of the form that was sent, or nothing. */
  public String field(String name) {
    return posted() ? Strings.nullToEmpty(context.formParam(name)) : "";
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
    return served.site();
  }

  public String agent() {
    return served.agent();
  }

  public Formats formats() {
    return formats;
  }

  public long cases() {
    return served.ledger().routeNames().stream()
        .map(name -> served.ledger().route(name).progress().counts())
        .mapToLong(
            counts -> counts.getOrDefault(State.REVIEW, 0L) + counts.getOrDefault(State.FAILED, 0L))
        .sum();
  }

  /** The decision in the form, under the signed-in name. */
  Request request(ActionId actionId, String evidence) {
    return new Request(
        actionId.text(),
        evidence,
        field("decision"),
        name(),
        false,
        Fact.Decided.Way.CONSOLE,
        field("note"),
        "");
  }

  /**
   * Takes the notice for this page, if there is one. A page that refreshes itself leaves it alone.
   */
  public @Nullable Notice notice() {
    return notice != null || context.header("X-Refresh") != null
        ? notice
        : session.notice.getAndSet(null);
  }

  Visit with(Notice shown) {
    notice = shown;
    return this;
  }

  void render(int status, String template, Map<String, ?> values) {
    Map<String, Object> all = new HashMap<>(values);
    all.put("visit", this);
    StringOutput html = new StringOutput();
    templates.render(template + ".jte", all, html);
    context
        .status(status)
        .contentType("text/html; charset=utf-8")
        .result(html.toString().getBytes(UTF_8));
  }

  void redirect(String address) {
    context.status(303).header("Location", address);
  }

  void redirect(String address, Notice next) {
    session.notice.set(next);
    redirect(address);
  }
}
