package linetally.agent.web.server;

import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import linetally.agent.auth.Users;
import linetally.agent.balance.Balances;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.incident.Incident;
import linetally.agent.incident.IncidentRegistry;
import linetally.agent.intake.Intake;
import linetally.agent.ledger.derby.Gaps;
import linetally.agent.ledger.derby.Ledger;
import linetally.agent.polling.SourceRunner;
import linetally.agent.review.Decisions;

/** The parts of an agent that the API and the console serve. */
public record AgentServices(
    String site,
    String agent,
    Path data,
    Ledger ledger,
    Intake intake,
    Map<String, RouteLoop> loops,
    List<SourceRunner> sources,
    Decisions decisions,
    Balances balances,
    Users users,
    IncidentRegistry incidents) {
  /** Every open incident of the routes, the sources and the host. */
  public List<Incident> allIncidents() {
    return Stream.of(
            loops.keySet().stream()
                .flatMap(name -> ledger.route(name).checkpoint().incidents().stream()),
            sources.stream().flatMap(source -> source.context().incidents().stream()),
            incidents.open().stream())
        .flatMap(part -> part)
        .toList();
  }

  /** The names under which the ledger can have gaps: the configured sources first. */
  public Set<String> gapSources() {
    Set<String> names = new LinkedHashSet<>();
    sources.forEach(source -> names.add(source.context().name()));
    names.addAll(ledger.sourceNames());
    names.add(Gaps.OF_LEDGER);
    return names;
  }
}
