package linetally.agent.web.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Map;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.ledger.derby.UserTable.Role;
import linetally.agent.review.ReviewSettings;
import linetally.agent.support.Clocks;
import linetally.agent.support.Words;
import linetally.agent.web.server.AgentServices;
import linetally.agent.web.server.Calls;

/** Which page is where, and who may see it. */
public final class Console implements Calls {
  private static final String POLICY =
      "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self';"
          + " form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
  private static final Map<String, String> ASSETS =
      Map.of(
          "console.css", "text/css", "console.js", "text/javascript", "icon.svg", "image/svg+xml");

  private interface Page {
    void serve(PageContext context) throws IOException;
  }

  private final AgentServices services;
  private final ReviewSettings settings;
  private final Sessions sessions;
  private final TemplateEngine templates = TemplateEngine.createPrecompiled(ContentType.Html);

  public Console(AgentServices services, ReviewSettings settings) {
    this.services = services;
    this.settings = settings;
    this.sessions = new Sessions(services.users(), services.agent(), Clocks.SYSTEM::monotonic);
  }

  @Override
  public void route(RoutesConfig routes) {
    ASSETS.forEach((name, type) -> routes.get("/assets/" + name, http -> asset(http, name, type)));
    SignInPage signIn = new SignInPage(sessions, services.users());
    routes.get("/sign-in", open(signIn::show));
    routes.post("/sign-in", open(signIn::submit));
    routes.post("/sign-out", open(signIn::leave));

    OverviewPage overview = new OverviewPage(services);
    QueuePages queue = new QueuePages(services);
    EventPages events = new EventPages(services);
    BalancePages balances = new BalancePages(services);
    FilesPage files = new FilesPage(services, settings);
    routes.get("/", as(Role.VIEWER, overview::show));
    routes.post("/resume", as(Role.REVIEWER, overview::resume));
    routes.get("/review", as(Role.VIEWER, queue::groups));
    routes.get("/review/cases", as(Role.VIEWER, queue::cases));
    routes.post("/review/cases", as(Role.REVIEWER, queue::decide));
    routes.get("/search", as(Role.PRODUCER, events::search));
    routes.get("/events/{id}", as(Role.PRODUCER, events::show));
    routes.post("/events/{id}", as(Role.REVIEWER, events::decide));
    routes.get("/balance", as(Role.VIEWER, balances::choose));
    routes.post("/balance", as(Role.VIEWER, balances::start));
    routes.get("/balance/{id}", as(Role.VIEWER, balances::show));
    routes.get("/balance/{id}/workbook", as(Role.VIEWER, balances::workbook));
    routes.get("/files", as(Role.VIEWER, files::show));
    routes.get("/files/{name}", as(Role.VIEWER, files::download));
  }

  private static void asset(Context context, String name, String type) throws IOException {
    guard(context).contentType(type + "; charset=utf-8").header("Cache-Control", "max-age=600");
    context.result(Resources.toByteArray(Resources.getResource(Console.class, name)));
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
          if (!context.signedIn()) {
            context.redirect(
                "/sign-in" + (context.posted() ? "" : Links.query("next", context.address())));
          } else if (!context.may(least)) {
            throw new PageError(
                403,
                "This is for a %s, and you are signed in as a %s."
                    .formatted(Words.of(least), context.role()));
          } else {
            page.serve(context);
          }
        });
  }

  private Handler open(Page page) {
    return context -> {
      Formats formats = new Formats(settings.zone());
      PageContext request =
          new PageContext(guard(context), sessions.of(context), services, formats, templates);
      try {
        if (request.posted()
            && !MessageDigest.isEqual(
                request.csrf().getBytes(UTF_8), request.field("csrf").getBytes(UTF_8))) {
          throw new PageError(
              403,
              "This form is out of date, or did not come from this console, so nothing was done."
                  + " Open the page again.");
        }
        page.serve(request);
      } catch (PageError e) {
        request.put("text", String.valueOf(e.getMessage())).render(e.status(), "message");
      } catch (IOException | LedgerFault e) {
        if (!context.res().isCommitted()) {
          request.put("text", String.valueOf(e.getMessage())).render(503, "message");
        }
      }
    };
  }
}
