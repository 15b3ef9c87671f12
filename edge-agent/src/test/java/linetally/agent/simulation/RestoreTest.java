package linetally.agent.simulation;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static linetally.agent.simulation.Policies.running;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import linetally.agent.delivery.recovery.RouteRecovery;
import linetally.agent.event.Event;
import linetally.agent.rules.Decision;
import linetally.agent.rules.Reason;
import linetally.agent.rules.State;
import org.junit.jupiter.api.Test;

/** What a restored route makes of events that are recorded before a person resumes it. */
class RestoreTest {
  private final SimulatedRoute route = running(Policies.PRESENCE);
  private final MemoryLedger backup = route.ledger.copy();

  private void restore() {
    route.kill();
    long wall = route.time.wall();
    new RouteRecovery(route.route(), backup, wall)
        .restored(Instant.ofEpochMilli(wall), progress -> {});
    route.replaceLedger(backup);
    route.start();
  }

  private void resume() {
    var unused = route.loop.resume();
    route.run(ofMinutes(1));
  }

  @Test
  void anIncrementWhoseIdLandsLaterIsNotTakenForThatEntry() {
    route.holds = event -> Reason.OVERLAP;
    route.target.stalledUntil = route.time.now() + ofHours(1).toMillis();
    Event increment = route.make(1);
    route.run(ofMinutes(1));
    restore();
    route.offer(increment);
    route.run(ofMinutes(5));
    resume();
    assertThat(route.cases()).containsExactly(Reason.AMBIGUOUS);

    route.run(ofHours(2));
    assertThat(route.cases()).containsExactly(Reason.OVERLAP);
    assertThat(route.store.counted(increment.actionId())).isEqualTo(1);
  }

  @Test
  void oneRetrySendsWhatASourceHasHeldThoughItMustWait() {
    restore();
    route.holds = event -> Reason.AMBIGUOUS;
    Event part = route.make(1);
    route.run(ofMinutes(5));
    resume();

    route.target.setDown(true);
    assertThat(route.decide(part, Decision.RETRY)).isTrue();
    route.run(ofMinutes(1));
    route.target.setDown(false);
    route.run(ofMinutes(5));
    assertThat(route.store.counted(part.actionId())).isEqualTo(1);
    assertThat(route.count(State.CONFIRMED)).isEqualTo(2);
  }

  @Test
  void whatIsRecordedAfterTheResumeFlows() {
    restore();
    Event before = route.make(1);
    route.run(ofMinutes(5));
    resume();
    Event after = route.make(1);
    route.run(ofMinutes(1));

    assertThat(route.store.counted(before.actionId())).isZero();
    assertThat(route.store.counted(after.actionId())).isEqualTo(1);
    assertThat(route.cases()).containsExactly(Reason.NOT_SEEN);
  }
}
