package linetally.agent.web.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.LedgerUsers.Role;
import linetally.agent.operation.users.Users;
import linetally.agent.review.DecisionRequest;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.State;
import linetally.agent.support.text.Language;
import linetally.agent.support.text.Phrase;
import linetally.agent.web.server.AgentServices;
import org.jspecify.annotations.Nullable;

/** One request to the console, with what every page shows. */
public final class PageContext {
  private final Context http;
  private final Sessions sessions;
  private final Sessions.Session session;
  private final AgentServices services;
  private final Language language;
  private final TemplateEngine templates;
  private final Map<String, Object> values = new HashMap<>();
  private @Nullable Notice notice;
  private Map<String, List<String>> kept = Map.of();

  PageContext(Context http, Sessions sessions, AgentServices services, TemplateEngine templates) {
    this.http = http;
    this.sessions = sessions;
    this.session = sessions.of(http);
    this.services = services;
    this.language =
        services.review().languages().choose(Strings.nullToEmpty(http.header("Accept-Language")));
    this.templates = templates;
  }

  Context http() {
    return http;
  }

  Sessions.Session session() {
    return session;
  }

  public boolean posted() {
    return http.method().equals(HandlerType.POST);
  }

  /** The page's path and query. Each form is sent to its own page. */
  public String address() {
    return http.path() + (http.queryString() == null ? "" : "?" + http.queryString());
  }

  /** A parameter of the address, or nothing. */
  public String parameter(String name) {
    return Strings.nullToEmpty(http.queryParam(name));
  }

  /** A field of the form that was sent, or nothing. */
  public String field(String name) {
    return posted() ? Strings.nullToEmpty(http.formParam(name)) : "";
  }

  /** A field of the form that was refused just before, or nothing. */
  public String kept(String name) {
    return kept.getOrDefault(name, List.of()).stream().findFirst().orElse("");
  }

  /** Whether that form had this box ticked, or this choice made. */
  public boolean kept(String name, String value) {
    return kept.getOrDefault(name, List.of()).contains(value);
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

  public Phrase role() {
    return Phrase.about("role", requireNonNull(session.user).role());
  }

  boolean may(Role least) {
    return session.user != null && session.user.role().compareTo(least) >= 0;
  }

  /** Refuses a role that may do less. */
  void require(Role least) {
    if (!may(least)) {
      throw new PageError(403, "error.role", Phrase.about("role", least), role());
    }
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

  public Language language() {
    return language;
  }

  public String say(String key, Object... facts) {
    return language.say(key, facts);
  }

  public String say(Phrase phrase) {
    return language.say(phrase);
  }

  public String time(Instant time) {
    return language.time(time);
  }

  public String number(long count) {
    return language.number(count);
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

  public @Nullable Notice notice() {
    return notice;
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

  void render(String template) {
    // A page that refreshes itself leaves the outcome to the page that it is meant for.
    if (http.header("X-Refresh") == null) {
      sessions.takeOutcome(session).ifPresent(this::show);
    }
    render(200, template);
  }

  private void show(Sessions.Outcome outcome) {
    notice = outcome.notice();
    kept = outcome.path().equals(http.path()) ? outcome.form() : Map.of();
  }

  void render(int status, String template) {
    values.put("c", this);
    StringOutput html = new StringOutput();
    templates.render(template + ".jte", values, html);
    http.status(status)
        .contentType("text/html; charset=utf-8")
        .result(html.toString().getBytes(UTF_8));
  }

  /** A form is answered with a redirect, so that the browser's Back never sends it again. */
  void redirect(String address) {
    http.status(303).header("Location", address);
  }

  void done(String address, Phrase what) {
    sessions.keep(session, new Sessions.Outcome(new Notice(Notice.Kind.GOOD, what), "", Map.of()));
    redirect(address);
  }

  /** Goes back to the form's page, which says why and has the form as it was filled in. */
  void refuse(Phrase why) {
    refuse(address(), Notice.bad(why));
  }

  void refuse(String next, Notice why) {
    Map<String, List<String>> form =
        http.isMultipart() ? Map.of() : Map.copyOf(http.formParamMap());
    sessions.keep(session, new Sessions.Outcome(why, http.path(), form));
    redirect(next);
  }
}
