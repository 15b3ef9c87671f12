package linetally.agent.delivery;

import java.util.List;
import linetally.agent.delivery.state.RouteState;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.LostPast;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.RouteTime;
import linetally.agent.support.Words;

/**
 * What a resume has cleared, and what is left for another. Each resume vouches for one thing: that
 * a pause is over; else that the incidents which wait for a person are dealt with; else that the
 * unseen probe is lost.
 */
public record ResumeResult(List<String> cleared, List<String> left, String what) {

  static ResumeResult apply(RouteState state, long recorded, RouteTime now) {
    List<Incident.Kind> kinds =
        state.incidents().registry().open().stream()
            .map(Incident::kind)
            .filter(Incident.Kind::needsResume)
            .toList();
    List<String> incidents = kinds.stream().map(Words::of).toList();
    RouteEvidence before = state.evidence();
    if (before.restrictions().paused()) {
      state.update(route -> route.paused(false));
      return new ResumeResult(List.of("pause"), incidents, "Its pause is over.");
    }
    if (kinds.isEmpty() && before.path().unprovenToken() != 0) {
      state.update(route -> route.withToken(0));
      String what = "It gives up its unseen probe, and may send one more.";
      return new ResumeResult(List.of("unseen-probe"), List.of(), what);
    }
    state.update(route -> route.resumed(recorded));
    if (kinds.contains(Incident.Kind.GUARD_CHANGED)) {
      state.update(route -> route.guardGivenUp(now));
    }
    LostPast past = before.oldEvents().past();
    if (past != null && kinds.contains(Incident.Kind.OLDER_THAN_LEDGER)) {
      state.update(
          route -> route.withPast(new LostPast(past.until(), Math.min(past.lastPost(), recorded))));
    }
    kinds.forEach(state.incidents().registry()::close);
    String cleared = "Cleared: " + String.join(", ", incidents) + ".";
    return new ResumeResult(
        incidents, List.of(), kinds.isEmpty() ? "There was nothing to clear." : cleared);
  }

  public String sentence(String route) {
    String rest = " Still open: %s. Once that is dealt with, resume it again.";
    return "Route "
        + route
        + " is resumed. "
        + what
        + (left.isEmpty() ? "" : rest.formatted(String.join(", ", left)));
  }
}
