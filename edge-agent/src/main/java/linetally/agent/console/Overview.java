package linetally.agent.console;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import linetally.agent.delivery.Condition;
import linetally.agent.delivery.Pulse;
import linetally.agent.intake.Inlet;
import linetally.agent.ledger.Disk;
import linetally.agent.ledger.Incident;
import linetally.agent.rules.State;

/** What the first page shows. */
public record Overview(
    List<RouteView> routes, List<Inlet> sources, List<IncidentView> incidents, Disk disk) {
  /**
   * A route.
   *
   * @param syncDelay the configured one, or 0 if the route has no store
   */
  public record RouteView(
      String name,
      Condition condition,
      Map<State, Long> counts,
      List<Pulse.Minute> minutes,
      long syncDelay) {
    public Chart throughput() {
      return Chart.of(minutes.stream().map(Pulse.Minute::confirmed).toList(), 0);
    }

    public Chart delays() {
      return Chart.of(minutes.stream().map(Pulse.Minute::longestDelay).toList(), syncDelay);
    }

    public long confirmedLately() {
      return minutes.stream().mapToLong(Pulse.Minute::confirmed).sum();
    }

    public long longestDelay() {
      return minutes.stream().mapToLong(Pulse.Minute::longestDelay).max().orElse(-1);
    }
  }

  /**
   * An incident.
   *
   * @param field {@code route} or {@code source} if a person ends it, and empty if it ends by
   *     itself
   */
  public record IncidentView(Incident incident, String field, String owner) {}

  public long count(State... states) {
    return routes.stream()
        .flatMap(
            route -> Arrays.stream(states).map(state -> route.counts().getOrDefault(state, 0L)))
        .mapToLong(Long::longValue)
        .sum();
  }

  public long moving() {
    return count(State.READY, State.SENDING, State.ACCEPTED, State.UNKNOWN);
  }

  public long gaps() {
    return sources.stream().mapToLong(source -> source.state().gaps()).sum();
  }

  /** Whether parts are held up for a reason other than a case. */
  public boolean stalled() {
    return routes.stream()
            .anyMatch(
                route ->
                    EnumSet.of(Condition.PAUSED, Condition.SILENT, Condition.BLOCKED)
                        .contains(route.condition()))
        || sources.stream().anyMatch(source -> source.condition().equals("blocked"))
        || !disk.hasRoom();
  }
}
