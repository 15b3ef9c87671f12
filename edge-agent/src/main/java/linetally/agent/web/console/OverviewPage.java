package linetally.agent.web.console;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import linetally.agent.balance.Verdict;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.delivery.state.RouteMetrics;
import linetally.agent.incident.Incident;
import linetally.agent.intake.SourceContext;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.ledger.derby.Ledger;
import linetally.agent.polling.SourceRunner;
import linetally.agent.web.console.Overview.IncidentView;
import linetally.agent.web.console.Overview.RouteView;
import linetally.agent.web.server.AgentServices;
import org.slf4j.LoggerFactory;

/** The first page, and ending the pauses and incidents that wait for a person. */
record OverviewPage(AgentServices services) {

  void show(PageContext context) {
    List<RouteView> routes = new ArrayList<>();
    List<IncidentView> incidents = new ArrayList<>();
    services
        .incidents()
        .open()
        .forEach(incident -> incidents.add(new IncidentView(incident, "", "")));
    for (RouteLoop loop : services.loops().values()) {
      String name = loop.route().name();
      RouteLedger route = services.ledger().route(name);
      RouteCheckpoint checkpoint = route.checkpoint();
      long syncDelay = loop.route().policy().hasStore() ? loop.route().policy().syncDelay() : 0;
      var minutes = loop.metrics().last(RouteMetrics.MINUTES);
      routes.add(
          new RouteView(
              name, loop.condition(), checkpoint.tally(route.recorded()), minutes, syncDelay));
      for (Incident one : checkpoint.incidents()) {
        incidents.add(new IncidentView(one, one.kind().needsResume() ? "route" : "", name));
      }
    }
    List<SourceContext> sources = services.sources().stream().map(SourceRunner::context).toList();
    for (SourceContext source : sources) {
      for (Incident one : source.incidents()) {
        boolean endsByItself = one.kind() == Incident.Kind.SOURCE_FAILS;
        incidents.add(new IncidentView(one, endsByItself ? "" : "source", source.name()));
      }
    }
    Ledger ledger = services.ledger();
    Verdict verdict = services.balances().present();
    var gaps = Maps.toMap(services.gapSources(), name -> ledger.source(name).gaps().totals());
    context.put("page", new Overview(routes, sources, incidents, ledger.disk(), verdict, gaps));
    context.render(200, "overview");
  }

  void resume(PageContext page) {
    RouteLoop loop = services.loops().get(page.field("route"));
    String done;
    if (loop == null) {
      SourceContext source =
          services.sources().stream()
              .map(SourceRunner::context)
              .filter(context -> context.name().equals(page.field("source")))
              .findFirst()
              .orElseThrow(() -> new PageError(404, "There is no such route or source."));
      source.clear();
      done = "The incidents of source " + source.name() + " were closed.";
    } else {
      done =
          loop.resume()
              .completeOnTimeout(Optional.empty(), 20, SECONDS)
              .join()
              .orElseThrow(() -> new PageError(503, "The route is busy. Try again in a moment."))
              .sentence(loop.route().name());
    }
    LoggerFactory.getLogger(OverviewPage.class).info("{} By {}.", done, page.name());
    page.redirect("/", new Notice(true, done));
  }
}
