package linetally.agent.console;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import linetally.agent.delivery.Pulse;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.intake.Inlet;
import linetally.agent.intake.SourceThread;
import linetally.agent.ledger.Incident;
import linetally.agent.ledger.Progress;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.Policy;
import linetally.agent.web.Served;
import org.slf4j.LoggerFactory;

/** The first page, and ending the pauses and incidents that wait for a person. */
record OverviewPage(Served served) {

  void show(Visit visit) {
    List<Overview.RouteView> routes = new ArrayList<>();
    List<Overview.IncidentView> incidents = new ArrayList<>();
    served
        .incidents()
        .open()
        .forEach(incident -> incidents.add(new Overview.IncidentView(incident, "", "")));
    served
        .loops()
        .forEach(
            (name, loop) -> {
              RouteLedger route = served.ledger().route(name);
              Progress progress = route.progress();
              Policy policy = loop.route().policy();
              routes.add(
                  new Overview.RouteView(
                      name,
                      loop.condition(),
                      progress.tally(route.recorded()),
                      loop.pulse().last(Pulse.MINUTES),
                      policy.hasStore() ? policy.syncDelay() : 0));
              progress
                  .incidents()
                  .forEach(
                      incident ->
                          incidents.add(
                              new Overview.IncidentView(
                                  incident, incident.kind().needsResume() ? "route" : "", name)));
            });
    List<Inlet> sources = served.sources().stream().map(SourceThread::inlet).toList();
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
    visit.render(
        200,
        "overview",
        Map.of(
            "page",
            new Overview(
                routes,
                sources,
                incidents,
                served.ledger().disk(),
                served.balances().present(),
                Maps.toMap(
                    served.gapSources(), name -> served.ledger().source(name).gaps().totals()))));
  }

  void resume(Visit visit) {
    RouteLoop loop = served.loops().get(visit.field("route"));
    String done;
    if (loop == null) {
      Inlet source =
          served.sources().stream()
              .map(SourceThread::inlet)
              .filter(inlet -> inlet.name().equals(visit.field("source")))
              .findFirst()
              .orElseThrow(() -> new Refusal(404, "There is no such route or source."));
      source.clear();
      done = "The incidents of source " + source.name() + " were closed";
    } else if (loop.resume().completeOnTimeout(false, 20, SECONDS).join()) {
      done = "Route " + loop.route().name() + " was resumed";
    } else {
      throw new Refusal(503, "The route is busy. Try again in a moment.");
    }
    LoggerFactory.getLogger(OverviewPage.class).info("{} by {}.", done, visit.name());
    visit.redirect("/", new Notice(true, done + "."));
  }
}
