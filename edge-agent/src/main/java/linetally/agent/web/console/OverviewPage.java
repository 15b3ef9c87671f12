package linetally.agent.web.console;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.delivery.state.RouteMetrics;
import linetally.agent.incident.Incident;
import linetally.agent.intake.SourceContext;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.polling.SourceThread;
import linetally.agent.rules.Policy;
import linetally.agent.web.server.AgentServices;
import org.slf4j.LoggerFactory;

/** The first page, and ending the pauses and incidents that wait for a person. */
record OverviewPage(AgentServices services) {

  void show(PageContext context) {
    List<Overview.RouteView> routes = new ArrayList<>();
    List<Overview.IncidentView> incidents = new ArrayList<>();
    services
        .incidents()
        .open()
        .forEach(incident -> incidents.add(new Overview.IncidentView(incident, "", "")));
    services
        .loops()
        .forEach(
            (name, loop) -> {
              RouteLedger route = services.ledger().route(name);
              RouteCheckpoint checkpoint = route.checkpoint();
              Policy policy = loop.route().policy();
              routes.add(
                  new Overview.RouteView(
                      name,
                      loop.condition(),
                      checkpoint.tally(route.recorded()),
                      loop.metrics().last(RouteMetrics.MINUTES),
                      policy.hasStore() ? policy.syncDelay() : 0));
              checkpoint
                  .incidents()
                  .forEach(
                      incident ->
                          incidents.add(
                              new Overview.IncidentView(
                                  incident, incident.kind().needsResume() ? "route" : "", name)));
            });
    List<SourceContext> sources = services.sources().stream().map(SourceThread::context).toList();
    sources.forEach(
        source ->
            source
                .incidents()
                .forEach(
                    incident ->
                        incidents.add(
                            new Overview.IncidentView(
                                incident,
                                incident.kind() == Incident.Kind.SOURCE_FAILS ? "" : "source",
                                source.name()))));
    context.render(
        200,
        "overview",
        Map.of(
            "page",
            new Overview(
                routes,
                sources,
                incidents,
                services.ledger().disk(),
                services.balances().present(),
                Maps.toMap(
                    services.gapSources(),
                    name -> services.ledger().source(name).gaps().totals()))));
  }

  void resume(PageContext visit) {
    RouteLoop loop = services.loops().get(visit.field("route"));
    String done;
    if (loop == null) {
      SourceContext source =
          services.sources().stream()
              .map(SourceThread::context)
              .filter(context -> context.name().equals(visit.field("source")))
              .findFirst()
              .orElseThrow(() -> new PageError(404, "There is no such route or source."));
      source.clear();
      done = "The incidents of source " + source.name() + " were closed";
    } else if (loop.resume().completeOnTimeout(false, 20, SECONDS).join()) {
      done = "Route " + loop.route().name() + " was resumed";
    } else {
      throw new PageError(503, "The route is busy. Try again in a moment.");
    }
    LoggerFactory.getLogger(OverviewPage.class).info("{} by {}.", done, visit.name());
    visit.redirect("/", new Notice(true, done + "."));
  }
}
