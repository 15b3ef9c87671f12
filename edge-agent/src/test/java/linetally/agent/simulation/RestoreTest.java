package linetally.agent.simulation;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static linetally.agent.simulation.Policies.running;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import linetally.agent.delivery.Restoration;
import linetally.agent.event.Event;
import linetally.agent.rules.Decision;
import linetally.agent.rules.Reason;
import linetally.agent.rules.State;
import org.junit.jupiter.api.Test;

/** What a restored route makes of events that are recorded before a person resumes it. */
class RestoreTest {
  private final World world = running(Policies.PRESENCE);
  private final MemoryLedger backup = world.ledger.copy();

  private void restore() {
    world.kill();
    long wall = world.time.wall();
    long unused =
        new Restoration(world.route(), backup, Instant.ofEpochMilli(wall), wall)
            .run(progress -> {});
    world.replaceLedger(backup);
    world.start();
  }

  private void resume() {
    var unused = world.loop.resume();
    world.run(ofMinutes(1));
  }

  @Test
  void anIncrementWhoseIdLandsLaterIsNotTakenForThatEntry() {
    world.holds = event -> Reason.OVERLAP;
    world.path.stalledUntil = world.time.now() + ofHours(1).toMillis();
    Event increment = world.make(1);
    world.run(ofMinutes(1));
    restore();
    world.offer(increment);
    world.run(ofMinutes(5));
    resume();
    assertThat(world.cases()).containsExactly(Reason.AMBIGUOUS);

    world.run(ofHours(2));
    assertThat(world.cases()).containsExactly(Reason.OVERLAP);
    assertThat(world.receiver.counted(increment.actionId())).isEqualTo(1);
  }

  @Test
  void oneRetrySendsWhatASourceHasHeldThoughItMustWait() {
    restore();
    world.holds = event -> Reason.AMBIGUOUS;
    Event part = world.make(1);
    world.run(ofMinutes(5));
    resume();

    world.path.setDown(true);
    assertThat(world.decide(part, Decision.RETRY)).isTrue();
    world.run(ofMinutes(1));
    world.path.setDown(false);
    world.run(ofMinutes(5));
    assertThat(world.receiver.counted(part.actionId())).isEqualTo(1);
    assertThat(world.count(State.CONFIRMED)).isEqualTo(2);
  }

  @Test
  void whatIsRecordedAfterTheResumeFlows() {
    restore();
    Event before = world.make(1);
    world.run(ofMinutes(5));
    resume();
    Event after = world.make(1);
    world.run(ofMinutes(1));

    assertThat(world.receiver.counted(before.actionId())).isZero();
    assertThat(world.receiver.counted(after.actionId())).isEqualTo(1);
    assertThat(world.cases()).containsExactly(Reason.NOT_SEEN);
  }
}
