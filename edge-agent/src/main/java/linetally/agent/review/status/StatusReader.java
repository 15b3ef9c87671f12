package linetally.agent.review.status;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.operation.incident.Incident;
import linetally.agent.operation.incident.IncidentRegistry;
import linetally.agent.review.balance.Balances;
import linetally.agent.source.SourceContext;
import linetally.agent.source.polling.SourceRunner;

/** Reads an {@link AgentStatus} from the running parts. It asks no store. */
public record StatusReader(
    Ledger ledger,
    Map<String, RouteLoop> loops,
    List<SourceRunner> sources,
    IncidentRegistry host,
    Balances balances,
    Connections connections) {
  /** The name of the connection that each uses, by the route's or the source's name. */
  public record Connections(
      Map<String, String> targets, Map<String, String> stores, Map<String, String> sources) {
    public static final Connections NONE = new Connections(Map.of(), Map.of(), Map.of());

    String of(Incident incident, String owner) {
      return switch (incident.kind()) {
        case TARGET_UNREACHABLE -> targets.getOrDefault(owner, "");
        case STORE_UNREACHABLE -> stores.getOrDefault(owner, "");
        case SOURCE_FAILS -> sources.getOrDefault(owner, "");
        default -> "";
      };
    }
  }

  public AgentStatus read() {
    List<AgentStatus.Route> routes = new ArrayList<>();
    List<IncidentGroup.Member> incidents = new ArrayList<>();
    host.open()
        .forEach(
            one -> incidents.add(new IncidentGroup.Member(one, IncidentGroup.Owner.HOST, "", "")));
    loops.forEach(
        (name, loop) -> {
          RouteLedger route = ledger.route(name);
          RouteCheckpoint checkpoint = route.checkpoint();
          routes.add(
              new AgentStatus.Route(
                  name,
                  loop.condition(),
                  checkpoint.tally(route.recorded()),
                  checkpoint.token() != 0));
          checkpoint
              .incidents()
              .forEach(
                  one ->
                      incidents.add(
                          new IncidentGroup.Member(
                              one, IncidentGroup.Owner.ROUTE, name, connections.of(one, name))));
        });
    List<SourceContext> contexts = sources.stream().map(SourceRunner::context).toList();
    for (SourceContext source : contexts) {
      for (Incident one : source.incidents()) {

        incidents.add(
            new IncidentGroup.Member(
                one,
                IncidentGroup.Owner.SOURCE,
                source.name(),
                connections.of(one, source.name())));
      }
    }
    return new AgentStatus(
        routes, contexts, IncidentGroup.of(incidents), balances.present(), balances.differing());
  }
}
