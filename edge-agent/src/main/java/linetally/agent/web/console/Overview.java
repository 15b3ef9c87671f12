package linetally.agent.web.console;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.delivery.RouteCondition;
import linetally.agent.delivery.state.RouteMetrics;
import linetally.agent.ledger.Disk;
import linetally.agent.operation.incident.Incident;
import linetally.agent.review.balance.Verdict;
import linetally.agent.review.status.AgentStatus;
import linetally.agent.review.status.IncidentGroup;
import linetally.agent.rules.State;
import linetally.agent.source.SourceContext;
import linetally.agent.source.SourceHealth;
import linetally.agent.support.text.Phrase;

/**
 * What the first page shows.
 *
 * @param lastParts by station
 */
public record Overview(
    AgentStatus status,
    Map<String, Trend> trends,
    Map<String, List<PartRow>> lastParts,
    Disk disk) {
  /**
   * A route's last hour.
   *
   * @param syncDelay the configured one, or 0 if the route has no store
   */
  public record Trend(List<RouteMetrics.Minute> minutes, long syncDelay) {
    public Chart throughput() {
      return Chart.of(minutes.stream().map(RouteMetrics.Minute::confirmed).toList(), 0);
    }

    public Chart delays() {
      return Chart.of(minutes.stream().map(RouteMetrics.Minute::longestDelay).toList(), syncDelay);
    }

    public long confirmed() {
      return minutes.stream().mapToLong(RouteMetrics.Minute::confirmed).sum();
    }

    public long longestDelay() {
      return minutes.stream().mapToLong(RouteMetrics.Minute::longestDelay).max().orElse(-1);
    }
  }

  /** What a reviewer can do about an incident. */
  public enum Button {
    /** Tries its connections at once. */
    RETRY,
    /** Vouches that the unseen probe is lost. */
    GIVE_UP_PROBE,
    /** Says that the cause is dealt with. */
    RESUME,
    /** Closes a source's incidents. */
    CLEAR;

    /** Those that make sense just now. */
    public static List<Button> of(IncidentGroup group, AgentStatus status) {
      List<String> routes = group.names(IncidentGroup.Owner.ROUTE);
      if (routes.isEmpty()) {
        return group.stalls() || group.names(IncidentGroup.Owner.SOURCE).isEmpty()
            ? List.of()
            : List.of(CLEAR);
      }
      boolean unseen =
          group.kind() == Incident.Kind.SILENT || group.kind() == Incident.Kind.NO_PROGRESS;
      return Stream.of(RETRY, GIVE_UP_PROBE, RESUME)
          .filter(
              button ->
                  button == RETRY
                      ? group.stalls()
                      : (button == RESUME ? group.kind().needsResume() : unseen)
                          && !button.routes(group, status).isEmpty())
          .toList();
    }

    /**
     * The routes on which it does what it says. A resume clears only the first thing that waits.
     */
    List<String> routes(IncidentGroup group, AgentStatus status) {
      Set<String> awaiting =
          status.incidents().stream()
              .filter(other -> other.kind().needsResume())
              .flatMap(other -> other.names(IncidentGroup.Owner.ROUTE).stream())
              .collect(Collectors.toSet());
      return status.routes().stream()
          .filter(route -> this == RETRY || route.condition() != RouteCondition.PAUSED)
          .filter(
              route ->
                  this != GIVE_UP_PROBE || (route.probing() && !awaiting.contains(route.name())))
          .map(AgentStatus.Route::name)
          .filter(group.names(IncidentGroup.Owner.ROUTE)::contains)
          .toList();
    }
  }

  /** The answer to "Is everything counted?". It is good only if the verdict is, and all is well. */
  public Label answer() {
    Verdict verdict = status.verdict();
    if (status.stalled()) {
      return Label.of(Label.Tone.BAD, "answer.held-up");
    } else if (verdict.differences() > 0) {
      return Label.of(Label.Tone.ASK, "answer.no", verdict.grounds());
    } else if (status.cases() > 0) {
      return Label.of(Label.Tone.ASK, "answer.open", verdict.open());
    } else if (!status.incidents().isEmpty()) {
      return Label.of(Label.Tone.ASK, "answer.incident");
    } else if (!status.sourcesThatAre(SourceHealth.Condition.STOPPED).isEmpty()) {
      return Label.of(Label.Tone.ASK, "answer.stopped");
    }
    return switch (verdict.result()) {
      case BALANCED ->
          status.count(State.values()) == 0
              ? Label.of(Label.Tone.QUIET, "answer.empty")
              : Label.of(Label.Tone.GOOD, "answer.yes");
      case NOT_CHECKED ->
          Label.of(Label.Tone.BUSY, starting() ? "answer.starting" : "answer.not-checked");
      case NOT_BALANCED -> Label.of(Label.Tone.BUSY, "answer.nearly", verdict.open());
    };
  }

  private boolean starting() {
    return !status.sourcesThatAre(SourceHealth.Condition.CONNECTING).isEmpty();
  }

  /** Why something is not checked, unless a banner or the start says that already. */
  public List<Phrase> notes() {
    return starting() || status.stalled() || status.verdict().result() != Verdict.Result.NOT_CHECKED
        ? List.of()
        : status.verdict().causes().stream().limit(2).toList();
  }

  public Label.Tone stepTone() {
    return switch (status.nextStep().kind()) {
      case NONE -> status.stalled() ? Label.Tone.BUSY : Label.Tone.GOOD;
      case INCIDENT -> status.stalled() ? Label.Tone.BAD : Label.Tone.ASK;
      case PAUSE, CASES, GAPS, DIFFERENCE, STOPPED -> Label.Tone.ASK;
    };
  }

  /** A route that runs is not green while an incident of its own is open. */
  public Label label(AgentStatus.Route route) {
    boolean touched =
        status.incidents().stream()
            .anyMatch(group -> group.names(IncidentGroup.Owner.ROUTE).contains(route.name()));
    return touched && route.condition() == RouteCondition.RUNNING
        ? Label.of(Label.Tone.ASK, "route.with-incident")
        : Label.of(route.condition());
  }

  /** The configured sources, and then the stations that post. */
  public Map<String, Optional<SourceContext>> stations() {
    Map<String, Optional<SourceContext>> all = new LinkedHashMap<>();
    status.sources().forEach(source -> all.put(source.name(), Optional.of(source)));
    lastParts.keySet().forEach(name -> all.putIfAbsent(name, Optional.empty()));
    return all;
  }

  public static Phrase span(long millis) {
    return Phrase.plain(
        millis < 2_000
            ? millis + " ms"
            : millis < 120_000 ? (millis + 500) / 1_000 + " s" : millis / 60_000 + " min");
  }
}
