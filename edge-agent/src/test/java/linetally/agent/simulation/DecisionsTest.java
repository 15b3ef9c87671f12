package linetally.agent.simulation;

import static java.time.Duration.ofMinutes;
import static linetally.agent.simulation.Policies.next;
import static linetally.agent.simulation.Policies.running;
import static linetally.agent.simulation.Policies.shift;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import linetally.agent.event.Event;
import linetally.agent.rules.Decision;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Reason;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Decisions over hours and days, in simulated time. */
class DecisionsTest {
  private SimulatedRoute route;

  private Event lostPart(Policy policy) {
    route = running(policy);
    next(route, WriteFault.DROPPED);
    Event lost = route.make(1);
    shift(route, 600);
    assertThat(route.cases()).containsExactly(Reason.NOT_SEEN);
    return lost;
  }

  @ParameterizedTest
  @EnumSource
  void aDecisionIsPrecededByAFreshLookup(Decision decision) {
    Event lost = lostPart(Policies.PRESENCE);
    route.store.store(lost, 1);
    assertThat(route.decide(lost, decision)).isFalse();
    assertThat(route.history(lost).status())
        .isEqualTo(DeliveryStatus.confirmed(DeliveryStatus.Confirmer.STORE));
  }

  @Test
  void aRetryWaitsForTheStoreAndIsDroppedIfTheEntryAppears() {
    Event lost = lostPart(Policies.PRESENCE);
    route.store.down = true;
    assertThat(route.decide(lost, Decision.RETRY)).isTrue();
    route.run(ofMinutes(30));
    route.store.store(lost, 1);
    route.store.down = false;
    route.run(ofMinutes(5));
    assertThat(route.history(lost).attempts()).hasSize(1);
    assertThat(route.history(lost).status().state()).isEqualTo(State.CONFIRMED);
  }

  @ParameterizedTest
  @CsvSource({"23, false, 2", "25, false, 1", "23, true, 2", "25, true, 1"})
  void aRetryLapsesAfterADayWhetherTheLinkOrTheAgentWasDown(
      int hours, boolean agentDown, int attempts) {
    Event lost = lostPart(Policies.PRESENCE);
    route.target.setDown(true);
    assertThat(route.decide(lost, Decision.RETRY)).isTrue();
    if (agentDown) {
      route.kill();
    }
    route.run(Duration.ofHours(hours));
    route.target.setDown(false);
    if (agentDown) {
      route.start();
    }
    route.run(ofMinutes(15));
    assertThat(route.history(lost).attempts()).hasSize(attempts);
    assertThat(route.cases()).hasSize(2 - attempts);
  }

  @Test
  void aDecisionOnTheLastUnseenSendEndsTheSilence() {
    route = running(Policies.PRESENCE);
    next(route, WriteFault.DROPPED);
    Event lost = route.make(1);
    route.run(ofMinutes(5));
    assertThat(route.history(lost).incident()).isEqualTo("parts-silent-1");
    assertThat(route.decide(lost, Decision.CANCEL)).isTrue();
    assertThat(route.incidents()).isEmpty();
  }

  @Test
  void aCancelledEventIsWatchedForSevenDaysAndThenLeftAlone() {
    Event lost = lostPart(Policies.PRESENCE);
    assertThat(route.decide(lost, Decision.CANCEL)).isTrue();
    route.run(Duration.ofDays(6));
    assertThat(route.ledger.nextDue()).isNotEqualTo(RouteTime.NEVER);
    route.run(Duration.ofHours(25));
    assertThat(route.ledger.nextDue()).isEqualTo(RouteTime.NEVER);
    assertThat(route.count(State.CANCELLED)).isEqualTo(1);
  }
}
