package linetally.agent.simulation;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static linetally.agent.simulation.Policies.running;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.util.List;
import linetally.agent.event.Event;
import linetally.agent.rules.History;
import linetally.agent.rules.Reason;
import linetally.agent.rules.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cases that nobody decides are still looked up. The sync delay is 30 s. */
class RestingCasesTest {
  private final SimulatedRoute route = running(Policies.PRESENCE);

  private List<Event> makeCases(int count) {
    route.holds = event -> Reason.AMBIGUOUS;
    List<Event> parts = route.make("st50", count);
    route.run(ofSeconds(10));
    assertThat(route.cases()).hasSize(count);
    return parts;
  }

  private List<Integer> lookups(List<Event> parts) {
    return parts.stream()
        .map(part -> route.store.reads().getOrDefault(part.actionId(), List.of()).size())
        .toList();
  }

  @ParameterizedTest
  @ValueSource(longs = {12_000_000, 100_000})
  void theirPausesDoubleUpToTenMinutes(long memory) {
    route.loop.limitMemory(memory);
    List<Event> parts = makeCases(600);
    route.store.agentDied();
    route.run(ofMinutes(11));
    assertThat(lookups(parts)).as("after 30 s, and after 1, 2, 4 and 8 minutes").containsOnly(5);
    route.run(ofMinutes(30));
    assertThat(lookups(parts)).as("and after 16, 26 and 36").containsOnly(8);
  }

  @Test
  void aSilenceThatFillsTheWorkingSetDoesNotCrowdThemOut() {
    route.loop.limitMemory(30_000);

    List<Event> parts = makeCases(3);
    route.holds = event -> null;
    route.target.faults = part -> WriteFault.DROPPED;
    route.make(1);
    route.run(ofMinutes(1));
    route.make(100);
    route.run(ofHours(5).toMillis(), 2_000);
    route.store.agentDied();
    route.run(ofMinutes(30).toMillis(), 2_000);
    assertThat(lookups(parts)).allMatch(count -> count >= 2);
    assertThat(route.count(State.ACCEPTED)).isLessThanOrEqualTo(1);
  }

  @Test
  void aLookupThatShowsNothingNewAddsNothingToTheHistory() {
    List<Event> parts = makeCases(600);
    List<History> before = parts.stream().map(route::history).toList();
    route.run(ofMinutes(9));
    assertThat(parts)
        .map(part -> route.history(part).entries())
        .isEqualTo(Lists.transform(before, History::entries));
  }

  @Test
  void afterAKillEachIsLookedUpInItsTurn() {
    List<Event> parts = makeCases(600);
    route.kill();
    route.start();
    route.run(ofSeconds(40));
    assertThat(lookups(parts)).containsOnly(1);
    route.store.store(parts.get(599), 1);
    route.run(ofMinutes(1));
    assertThat(route.history(parts.get(599)).status().reason()).isEqualTo(Reason.OVERLAP);
  }
}
