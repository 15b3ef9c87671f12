package linetally.agent.simulation;

import static java.time.Duration.ofMinutes;
import static linetally.agent.simulation.Policies.next;
import static linetally.agent.simulation.Policies.running;
import static linetally.agent.simulation.Policies.shift;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import linetally.agent.event.Event;
import linetally.agent.rules.Decision;
import linetally.agent.rules.Moment;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Reason;
import linetally.agent.rules.Standing;
import linetally.agent.rules.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Decisions over hours and days, in simulated time. */
class DecisionsTest {
  private World world;

  private Event lostPart(Policy policy) {
    world = running(policy);
    next(world, Fate.DROPPED);
    Event lost = world.make(1);
    shift(world, 600);
    assertThat(world.cases()).containsExactly(Reason.NOT_SEEN);
    return lost;
  }

  @ParameterizedTest
  @EnumSource
  void aDecisionIsPrecededByAFreshLookup(Decision decision) {
    Event lost = lostPart(Policies.PRESENCE);
    world.receiver.store(lost.actionId(), 1);
    assertThat(world.decide(lost, decision)).isFalse();
    assertThat(world.history(lost).standing())
        .isEqualTo(Standing.confirmed(Standing.Confirmer.STORE));
  }

  @Test
  void aRetryWaitsForTheStoreAndIsDroppedIfTheEntryAppears() {
    Event lost = lostPart(Policies.PRESENCE);
    world.receiver.down = true;
    assertThat(world.decide(lost, Decision.RETRY)).isTrue();
    world.run(ofMinutes(30));
    world.receiver.store(lost.actionId(), 1);
    world.receiver.down = false;
    world.run(ofMinutes(5));
    assertThat(world.history(lost).attempts()).hasSize(1);
    assertThat(world.history(lost).standing().state()).isEqualTo(State.CONFIRMED);
  }

  @ParameterizedTest
  @CsvSource({"23, false, 2", "25, false, 1", "23, true, 2", "25, true, 1"})
  void aRetryLapsesAfterADayWhetherTheLinkOrTheAgentWasDown(
      int hours, boolean agentDown, int attempts) {
    Event lost = lostPart(Policies.PRESENCE);
    world.path.setDown(true);
    assertThat(world.decide(lost, Decision.RETRY)).isTrue();
    if (agentDown) {
      world.kill();
    }
    world.run(Duration.ofHours(hours));
    world.path.setDown(false);
    if (agentDown) {
      world.start();
    }
    world.run(ofMinutes(15));
    assertThat(world.history(lost).attempts()).hasSize(attempts);
    assertThat(world.cases()).hasSize(2 - attempts);
  }

  @Test
  void aDecisionOnTheLastUnseenSendEndsTheSilence() {
    world = running(Policies.PRESENCE);
    next(world, Fate.DROPPED);
    Event lost = world.make(1);
    world.run(ofMinutes(5));
    assertThat(world.history(lost).incident()).isEqualTo("parts-silent-1");
    assertThat(world.decide(lost, Decision.CANCEL)).isTrue();
    assertThat(world.incidents()).isEmpty();
  }

  @Test
  void aCancelledEventIsWatchedForSevenDaysAndThenLeftAlone() {
    Event lost = lostPart(Policies.PRESENCE);
    assertThat(world.decide(lost, Decision.CANCEL)).isTrue();
    world.run(Duration.ofDays(6));
    assertThat(world.ledger.nextDue()).isNotEqualTo(Moment.NEVER);
    world.run(Duration.ofHours(25));
    assertThat(world.ledger.nextDue()).isEqualTo(Moment.NEVER);
    assertThat(world.count(State.CANCELLED)).isEqualTo(1);
  }
}
