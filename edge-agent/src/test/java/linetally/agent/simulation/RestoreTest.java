package linetally.agent.simulation;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static linetally.agent.simulation.Policies.running;
import static org.assertj.core.api.Assertions.assertThat;

import linetally.agent.event.Event;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.Decision;
import linetally.agent.rules.Reason;
import linetally.agent.rules.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a restored route makes of events that are recorded before a person resumes it. */
class RestoreTest {
  private final SimulatedRoute route = running(Policies.PRESENCE);
  private final MemoryLedger backup = route.ledger.copy();

  private void restore() {
    route.kill();
    route.restore(backup);
    route.start();
  }

  private void resume() {
    route.setPaused(false);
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
    resume();

    route.target.setDown(true);
    assertThat(route.decide(part, Decision.RETRY)).isTrue();
    route.run(ofMinutes(1));
    route.target.setDown(false);
    route.run(ofMinutes(5));
    assertThat(route.store.counted(part.actionId())).isEqualTo(1);
    assertThat(route.count(State.CONFIRMED)).isEqualTo(2);
  }

  /** An undated post is new only after the first burst. */
  @ParameterizedTest
  @CsvSource({"FOLDER, 1", "UNDATED_POSTS, 40"})
  void whatIsRecordedAfterTheResumeFlows(Station station, int parts) {
    restore();
    Event before = route.make(1);
    route.run(ofMinutes(5));
    resume();
    route.station = station;
    Policies.shift(route, parts);
    route.run(ofMinutes(1));

    assertThat(route.store.counted(before.actionId())).isZero();
    assertThat(route.store.entries()).isEqualTo(1 + parts);
    assertThat(route.incidents()).isEmpty();
    assertThat(route.cases()).containsExactly(Reason.NOT_SEEN);
  }

  /** A person had a held event sent twice, in a past that the ledger then lost. */
  @Test
  void anEventThatItsSourceHeldIsLookedUpLikeAnyCase() {
    route.holds = event -> Reason.CONFLICT;
    Event held = route.make(1);
    route.run(ofMinutes(5));
    MemoryLedger old = route.ledger.copy();
    Policies.next(route, WriteFault.DELIVERED_TWICE);
    assertThat(route.decide(held, Decision.RETRY)).isTrue();
    route.run(ofMinutes(10));

    route.kill();
    route.replaceLedger(old);
    route.start();
    assertThat(route.cases()).containsExactly(Reason.CONFLICT);
    route.run(ofMinutes(15));

    assertThat(route.store.counted(held.actionId())).isEqualTo(2);
    assertThat(route.cases()).containsExactly(Reason.DUPLICATE);
  }

  /**
   * What a lost past may have sent is long ago. That must not make a send of this run look old too.
   */
  @Test
  void aRetryAfterTheLedgerWentBackGetsItsWholeSyncDelay() {
    SimulatedRoute bounded = running(Policies.BOUNDED);
    bounded.holds = event -> Reason.CONFLICT;
    Event held = bounded.make(1);
    bounded.run(ofMinutes(1));
    bounded.holds = event -> null;
    bounded.make(1);
    MemoryLedger old = bounded.ledger.copy();
    bounded.run(ofMinutes(1));
    bounded.kill();
    bounded.replaceLedger(old);
    bounded.start();
    bounded.run(ofMinutes(10));
    assertThat(bounded.incidents()).containsExactly(Incident.Kind.LEDGER_WENT_BACK);

    bounded.target.lag = 25_000;
    assertThat(bounded.decide(held, Decision.RETRY)).isTrue();
    assertThat(bounded.history(held).missed()).isFalse();
    assertThat(bounded.cases()).isEmpty();
    bounded.run(ofMinutes(10));

    assertThat(bounded.store.counted(held.actionId())).isEqualTo(1);
    assertThat(bounded.history(held).status().state()).isEqualTo(State.CONFIRMED);
  }
}
