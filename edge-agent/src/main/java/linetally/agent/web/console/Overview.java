package linetally.agent.web.console;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import linetally.agent.balance.Discrepancy;
import linetally.agent.balance.Verdict;
import linetally.agent.delivery.RouteCondition;
import linetally.agent.delivery.state.RouteMetrics;
import linetally.agent.incident.Incident;
import linetally.agent.intake.SourceContext;
import linetally.agent.ledger.Disk;
import linetally.agent.ledger.derby.Gaps;
import linetally.agent.rules.State;

/** What the first page shows. */
public record Overview(
    List<RouteView> routes,
    List<SourceContext> sources,
    List<IncidentView> incidents,
    Disk disk,
    Verdict verdict,
    Map<String, Gaps.Totals> gaps) {
  /**
   * A route.
   *
   * @param syncDelay the configured one, or 0 if the route has no store
   */
  public record RouteView(
      String name,
      RouteCondition condition,
      Map<State, Long> counts,
      List<RouteMetrics.Minute> minutes,
      long syncDelay) {
    public Chart throughput() {
      return Chart.of(minutes.stream().map(RouteMetrics.Minute::confirmed).toList(), 0);
    }

    public Chart delays() {
      return Chart.of(minutes.stream().map(RouteMetrics.Minute::longestDelay).toList(), syncDelay);
    }

    public long confirmedLately() {
      return minutes.stream().mapToLong(RouteMetrics.Minute::confirmed).sum();
    }

    public long longestDelay() {
      return minutes.stream().mapToLong(RouteMetrics.Minute::longestDelay).max().orElse(-1);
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

  public long openGaps() {
    return verdict.count(Discrepancy.Kind.GAP);
  }

  /** The answer to "Is everything counted?". It is good only if the verdict is. */
  public Wording.Label answer() {
    long cases = count(State.REVIEW, State.FAILED);
    if (stalled()) {
      return new Wording.Label("No, the line's data is held up", Wording.Tone.BAD);
    }
    return switch (verdict.result()) {
      case BALANCED ->
          count(State.values()) == 0
              ? new Wording.Label("Nothing recorded yet", Wording.Tone.QUIET)
              : new Wording.Label("Yes, every event is settled", Wording.Tone.GOOD);
      case NOT_CHECKED -> new Wording.Label("Not checked yet", Wording.Tone.BUSY);
      case NOT_BALANCED ->
          verdict.differences() > 0
              ? new Wording.Label("No: " + verdict.grounds(), Wording.Tone.ASK)
              : cases > 0
                  ? new Wording.Label(
                      "Not yet: " + Formats.count(verdict.open(), "event") + " open",
                      Wording.Tone.ASK)
                  : new Wording.Label(
                      "Nearly: " + Formats.number(verdict.open()) + " on the way",
                      Wording.Tone.BUSY);
    };
  }

  /** Whether parts are held up for a reason other than a case. */
  public boolean stalled() {
    return routes.stream()
            .anyMatch(
                route ->
                    EnumSet.of(RouteCondition.PAUSED, RouteCondition.SILENT, RouteCondition.BLOCKED)
                        .contains(route.condition()))
        || sources.stream().anyMatch(source -> source.health().condition().equals("blocked"))
        || !disk.hasRoom();
  }
}
