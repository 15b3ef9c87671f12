package linetally.agent.web.server;

import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.ledger.GapEntry;
import linetally.agent.ledger.Gaps;
import linetally.agent.ledger.Ledger;
import linetally.agent.operation.audit.Actor;
import linetally.agent.operation.audit.AuditEntry;
import linetally.agent.operation.incident.Incident;
import linetally.agent.operation.incident.IncidentRegistry;
import linetally.agent.operation.users.Users;
import linetally.agent.review.Decisions;
import linetally.agent.review.EventJson;
import linetally.agent.review.ReviewSettings;
import linetally.agent.review.balance.Balances;
import linetally.agent.review.status.StatusReader;
import linetally.agent.source.Intake;
import linetally.agent.source.SourceContext;
import linetally.agent.source.polling.SourceRunner;
import org.slf4j.LoggerFactory;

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
    IncidentRegistry incidents,
    ReviewSettings review,
    StatusReader status,
    UnaryOperator<String> hideSecrets) {

  /** How events are shown to programs. */
  public EventJson view() {
    return review.view(agent);
  }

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

  /** Closes a source's open gaps from one number to another, and returns how many those were. */
  public int explainGaps(
      String source, long first, long last, GapEntry.Explanation explanation, String login) {
    Gaps gaps = ledger.source(source).gaps();
    int closed = gaps.explain(first, last, explanation, login);
    if (closed > 0 && gaps.totals().open() == 0) {
      sources.stream()
          .map(SourceRunner::context)
          .filter(context -> context.name().equals(source))
          .forEach(SourceContext::gapsExplained);
    }
    return closed;
  }

  /** Ends those incidents of a source that wait for a person. */
  public void clear(SourceContext source, Actor actor) {
    source.clear();
    audit(actor.did("source-cleared").with("source", source.name()));
  }

  /** Notes something that has just been done, in the audit trail and in the log. */
  public void audit(AuditEntry entry) {
    ledger.audit().add(entry);
    // With no routes, this is a command that has opened the ledger. It prints only its result.
    if (!loops.isEmpty()) {
      LoggerFactory.getLogger(AgentServices.class).info("{}", entry.facts());
    }
  }
}
