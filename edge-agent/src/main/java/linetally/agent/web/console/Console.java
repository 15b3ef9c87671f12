package linetally.agent.web.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.util.Map;
import java.util.OptionalInt;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.ledger.LedgerUsers.Role;
import linetally.agent.operation.incident.Incident;
import linetally.agent.source.preview.LivePreview;
import linetally.agent.support.Clocks;
import linetally.agent.support.text.Language;
import linetally.agent.support.text.Phrase;
import linetally.agent.support.text.Refusal;
import linetally.agent.web.server.AgentServices;
import linetally.agent.web.server.Calls;
import org.jspecify.annotations.Nullable;

/** Which page is where, and who may see it. */
public final class Console implements Calls {
  private static final String POLICY =
      "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self';"
          + " form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
  private static final Map<String, String> ASSETS =
      Map.of(
          "console.css",
          "text/css",
          "refresh.js",
          "text/javascript",
          "forms.js",
          "text/javascript",
          "search.js",
          "text/javascript",
          "icon.svg",
          "image/svg+xml");

  private interface Page {
    void serve(PageContext context) throws IOException;
  }

  private final AgentServices services;
  private final Map<String, LivePreview> previews;
  private final Sessions sessions;
  private final TemplateEngine templates = TemplateEngine.createPrecompiled(ContentType.Html);

  /**
   * Prepares it.
   *
   * @param previews by the names of their sources
   */
  public Console(AgentServices services, Map<String, LivePreview> previews) {
    this.services = services;
    this.previews = previews;
    this.sessions = new Sessions(services.users(), services.agent(), Clocks.SYSTEM::monotonic);
  }

  @Override
  public void route(RoutesConfig routes) {
    ASSETS.forEach(
        (name, type) ->
            routes.get("/assets/" + name, http -> asset(http, Console.class, name, type)));
    routes.get(
        "/assets/texts_en.properties",
        http -> asset(http, Language.class, "texts_en.properties", "text/plain"));
    SignInPage signIn = new SignInPage(sessions, services.users(), services::audit);
    routes.get("/sign-in", open(signIn::show));
    routes.post("/sign-in", open(checked(signIn::submit)));
    routes.post("/sign-out", open(checked(signIn::leave)));
    OverviewPage overview = new OverviewPage(services);
    QueuePages queue = new QueuePages(services);
    EventPages events = new EventPages(services);
    GapsPage gaps = new GapsPage(services);
    BalancePages balances = new BalancePages(services, gaps);
    FilesPage files = new FilesPage(services);
    routes.get("/", as(Role.VIEWER, overview::show));
    routes.post("/", as(Role.REVIEWER, overview::act));
    routes.get("/review", as(Role.VIEWER, queue::groups));
    routes.get("/review/cases", as(Role.VIEWER, queue::cases));
    routes.post("/review/cases", as(Role.REVIEWER, queue::decide));
    routes.get("/gaps", as(Role.VIEWER, gaps::show));
    routes.post("/gaps", as(Role.REVIEWER, gaps::explain));
    routes.get("/search", as(Role.PRODUCER, new SearchPage(services)::show));
    routes.get("/events/{id}", as(Role.PRODUCER, events::show));
    routes.post("/events/{id}", as(Role.REVIEWER, events::decide));
    routes.get("/balance", as(Role.VIEWER, balances::choose));
    routes.get("/balance/period", as(Role.VIEWER, balances::show));
    routes.post("/balance/period", as(Role.REVIEWER, balances::act));
    routes.get("/balance/workbook", as(Role.VIEWER, balances::workbook));
    routes.get("/files", as(Role.VIEWER, files::show));
    routes.post("/files", as(Role.REVIEWER, files::upload));
    routes.get("/files/{name}", as(Role.VIEWER, files::download));
    routes.get("/receipts/{id}", as(Role.VIEWER, files::receipt));
    routes.get("/receipts/{id}/receipt.csv", as(Role.VIEWER, files::receiptFile));
    routes.get("/sources", as(Role.VIEWER, new SourcesPage(services, previews)::show));
  }

  /** An upload is read only once its sender's role is known. */
  @Override
  public OptionalInt bodyLimit(String path, @Nullable String authorization) {
    return path.equals("/files") ? OptionalInt.of(Calls.UNREAD) : OptionalInt.empty();
  }

  private static void asset(Context context, Class<?> beside, String name, String type)
      throws IOException {
    guard(context).contentType(type + "; charset=utf-8").header("Cache-Control", "max-age=600");
    context.result(Resources.toByteArray(Resources.getResource(beside, name)));
  }

  private static Context guard(Context context) {
    return context
        .header("Content-Security-Policy", POLICY)
        .header("X-Content-Type-Options", "nosniff")
        .header("Referrer-Policy", "same-origin")
        .header("Cache-Control", "no-store");
  }

  /** A page for the given role, and for those that may do more. */
  private Handler as(Role least, Page page) {
    return open(
        context -> {
          if (context.signedIn()) {
            context.require(least);
            checked(page).serve(context);
          } else if (context.posted()) {
            askToSignInAgain(context);
          } else {
            context.redirect("/sign-in" + Links.query("next", context.address()));
          }
        });
  }

  private static void askToSignInAgain(PageContext context) {
    String signIn = "/sign-in" + Links.query("next", context.address(), "ended", "form");
    // Only this console's own form is kept, so that no other site can fill one in.
    if (!context.http().path().equals("/files") && hasToken(context)) {
      context.refuse(signIn, Notice.bad(Phrase.of("sign-in.send-again")));
    } else {
      context.redirect(signIn);
    }
  }

  private static boolean hasToken(PageContext context) {
    return MessageDigest.isEqual(
        context.csrf().getBytes(UTF_8), context.field("csrf").getBytes(UTF_8));
  }

  /** Refuses a form that is not this console's. */
  private static Page checked(Page page) {
    return context -> {
      if (context.http().path().equals("/files") && context.posted()) {
        FilesPage.limitUpload(context);
      }
      if (context.posted() && !hasToken(context)) {
        throw new PageError(403, "error.csrf");
      }
      page.serve(context);
    };
  }

  private Handler open(Page page) {
    return http -> {
      PageContext context = new PageContext(guard(http), sessions, services, templates);
      try {
        page.serve(context);
      } catch (PageError e) {
        fail(context, e.status(), e.phrase());
      } catch (Refusal e) {
        fail(context, 422, e.phrase());
      } catch (IOException | UncheckedIOException | LedgerFault e) {
        fail(context, 503, Phrase.plain(Incident.withoutCommand(String.valueOf(e.getMessage()))));
      }
    };
  }

  private static void fail(PageContext context, int status, Phrase why) {
    if (context.posted() && status != 403) {
      context.refuse(why);
    } else if (!context.http().res().isCommitted()) {
      context.put("text", why).render(status, "message");
    }
  }
}
