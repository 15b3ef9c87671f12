package linetally.agent.simulation;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static linetally.agent.simulation.Policies.running;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import linetally.agent.Events;
import linetally.agent.delivery.recovery.RouteRecovery;
import linetally.agent.event.Event;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.Decision;
import linetally.agent.rules.Reason;
import linetally.agent.rules.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Retries and lost ledgers behind a stalled consumer. The sync delay is 30 s. */
class RepeatsTest {
  private final SimulatedRoute route = running(Policies.PRESENCE);

  private List<Event> stallWith(int parts, Duration stall, long catchUpPace) {
    route.target.stalledUntil = route.time.now() + stall.toMillis();
    route.target.catchUpPace = catchUpPace;
    int first = route.made.size();
    route.make(parts);
    route.run(ofSeconds(5));
    return List.copyOf(route.made.subList(first, route.made.size()));
  }

  private void assertDoubled(int most) {
    route.run(ofHours(12).toMillis(), 2_000);
    assertThat(route.made).allMatch(part -> route.store.counted(part.actionId()) > 0);
    assertThat(route.countedTwice()).isLessThanOrEqualTo(most);
    assertThat(route.made)
        .filteredOn(part -> route.store.counted(part.actionId()) > 1)
        .allMatch(part -> route.history(part).status().reason() == Reason.DUPLICATE);
  }

  @Test
  void retriesWhileTheConsumerCatchesUpSlowlyDoubleOnePartAtMost() {
    List<Event> parts = stallWith(100, ofMinutes(5), 10_000);
    route.run(ofSeconds(270));
    for (int number : List.of(1, 20, 45, 70)) {
      assertThat(route.decide(parts.get(number - 1), Decision.RETRY)).isTrue();
      route.run(ofSeconds(100));
    }
    assertDoubled(1);
  }

  /** The copy knows the cases, but not that one of them was retried. */
  @ParameterizedTest
  @ValueSource(strings = {"restored", "moved", "noticed"})
  void aLedgerThatKnowsThatItWentBackSendsNoSecondProbe(String how) {
    List<Event> parts = stallWith(6, ofHours(1), 0);
    route.run(ofMinutes(5));
    Event unsent = route.make(1);
    MemoryLedger old = route.ledger.copy();
    assertThat(route.decide(parts.get(5), Decision.RETRY)).isTrue();
    route.kill();

    switch (how) {
      case "restored" -> route.restore(old);
      case "moved" -> route.moveHere(old);
      default -> {
        route.store.store(unsent, 1);
        route.replaceLedger(old);
      }
    }
    route.start();
    route.run(ofMinutes(5));
    route.setPaused(false);
    route.run(ofSeconds(5));
    assertThat(route.decide(parts.get(0), Decision.RETRY)).isTrue();
    route.run(ofHours(3));

    assertThat(parts)
        .extracting(part -> route.store.counted(part.actionId()))
        .containsExactly(1, 1, 1, 1, 1, 2);
  }

  @ParameterizedTest(name = "the line runs: {0}")
  @ValueSource(booleans = {true, false})
  void afterARestoreARetryWaitsForANewPartOrASecondResume(boolean lineRuns) {
    Policies.next(route, WriteFault.DROPPED);
    Event lost = route.make(1);
    route.run(ofMinutes(5));
    route.kill();
    route.restore(route.ledger.copy());
    route.start();
    route.setPaused(false);
    route.run(ofMinutes(5));
    assertThat(route.decide(lost, Decision.RETRY)).isTrue();
    route.run(ofMinutes(5));
    assertThat(route.store.counted(lost.actionId())).isZero();
    assertThat(route.ledger.checkpoint().incidents())
        .anyMatch(incident -> incident.message().endsWith("edge-agent route resume parts"));

    if (lineRuns) {
      route.station = Station.FOLDER;
      route.make(1);
    } else {
      route.setPaused(false);
    }
    route.run(ofMinutes(5));

    assertThat(route.store.counted(lost.actionId())).isOne();
    assertThat(route.incidents()).isEmpty();
  }

  @Test
  void aConfirmedHandEntryDoesNotHideTheSendThatArrivesLater() {
    Event part = stallWith(1, ofHours(1), 0).get(0);
    route.run(ofMinutes(5));
    route.store.bookByHand(part);
    assertThat(route.decide(part, Decision.CONFIRM)).isTrue();

    route.run(ofHours(3));

    assertThat(route.cases()).containsExactly(Reason.LATE_ARRIVAL);
  }

  @Test
  void aWaitingPartThatWasEnteredByHandCanBeClosedAndIsNeverSent() {
    stallWith(3, ofHours(1), 0);
    route.run(ofMinutes(5));
    route.setPaused(true);
    route.make(2_000);
    route.run(ofSeconds(5));
    List<Event> typed = List.of(route.made.get(10), route.made.get(1_900));

    assertThat(route.decide(typed.get(0), Decision.RETRY)).isFalse();
    typed.forEach(part -> assertThat(route.decide(part, Decision.REMEDIATE)).isTrue());
    route.kill();
    route.start();
    route.setPaused(false);
    route.run(ofHours(1).toMillis(), 2_000);
    Policies.shift(route, 50);
    route.run(ofHours(1).toMillis(), 500);

    assertThat(
            route.made.stream()
                .filter(part -> route.store.counted(part.actionId()) != 1)
                .map(route.made::indexOf))
        .containsExactly(10, 1_900);
    assertThat(route.cases()).isEmpty();
  }

  @Test
  void aProbeThatIsEnteredByHandProvesNothing() {
    stallWith(100, ofHours(1), 0);
    route.rebuild();
    route.made.forEach(route::offer);
    route.run(ofMinutes(5));
    Event probe = route.made.get(100);
    assertThat(route.history(probe).status().reason()).isEqualTo(Reason.NOT_SEEN);

    route.enterByHand(probe);
    route.run(ofMinutes(20));

    assertThat(route.incidents()).containsExactly(Incident.Kind.NO_PROGRESS);
    assertDoubled(1);
  }

  @Test
  void byAKeyARetriedProbeThatIsEnteredByHandReleasesNoOtherRetry() {
    SimulatedRoute keyed =
        new SimulatedRoute(1, Policies.byKey(Policies.PRESENCE), PlantBehaviour.ANY);
    keyed.store.keys = keyed.ledger;
    keyed.start();
    keyed.make(1);
    keyed.run(ofMinutes(5));
    keyed.target.stalledUntil = keyed.time.now() + ofHours(1).toMillis();
    List<Event> unseen = keyed.make("line3/st40", 6);
    keyed.run(ofMinutes(5));
    Lists.reverse(unseen).forEach(part -> assertThat(keyed.decide(part, Decision.RETRY)).isTrue());

    keyed.enterByHand(unseen.get(5));
    keyed.run(ofHours(3));

    assertThat(keyed.countedTwice()).isOne();
    assertThat(keyed.cases()).containsExactly(Reason.DUPLICATE);
  }

  @Test
  void aRetriedProbeThatIsMissedAndThenEnteredByHandReleasesNoOtherRetry() {
    SimulatedRoute stalled = Policies.running(Policies.PRESENCE);
    stalled.target.stalledUntil = stalled.time.now() + ofHours(1).toMillis();
    List<Event> unseen = stalled.make("line3/st40", 6);
    stalled.run(ofMinutes(5));
    Lists.reverse(unseen)
        .forEach(part -> assertThat(stalled.decide(part, Decision.RETRY)).isTrue());
    stalled.run(ofSeconds(20));

    stalled.enterByHand(unseen.get(5));
    stalled.run(ofHours(3));

    assertThat(stalled.countedTwice()).isOne();
  }

  @ParameterizedTest(name = "a stall of {0} s, then {1} ms for each; the others come {2} s later")
  @CsvSource({"3600, 0, 6", "3600, 0, 600", "30, 10000, 40", "70, 10000, 40", "45, 10000, 110"})
  void repeatsWithOldTimesAreNeverNew(long stall, long pace, long later) {
    route.station = Station.DATED_POSTS;
    List<Event> parts = stallWith(24, ofSeconds(stall), pace);
    route.rebuild();
    route.offer(Station.DATED_POSTS.again(parts.get(0), route.time.wall(), true));
    route.run(ofSeconds(later));
    route.made.forEach(
        part -> route.offer(Station.DATED_POSTS.again(part, route.time.wall(), true)));
    assertDoubled(1);
  }

  @Test
  void aProvablyNewPartNeverWaitsForAProbe() {
    route.kill();
    route.make(5);
    route.start();
    Policies.next(route, WriteFault.DROPPED);
    route.run(ofSeconds(35));
    assertThat(route.store.entries()).isOne();

    route.station = Station.FOLDER;
    Event fresh = route.make(1);
    route.run(3_000, 50);

    assertThat(route.store.counted(fresh.actionId())).isOne();
    route.run(ofSeconds(35));
    assertThat(route.store.entries()).as("it proves the path for the others").isEqualTo(6);
  }

  @Test
  void aDuplicateThatArrivesAfterTheRecheckIsACase() {
    Policies.next(route, WriteFault.DROPPED);
    Event slow = route.make(1);
    route.time.after(ofHours(2).toMillis(), () -> route.store.store(slow, 1));
    route.make(1);
    route.run(ofSeconds(5));
    route.rebuild();
    route.made.forEach(route::offer);
    route.station = Station.FOLDER;
    route.make(1);
    route.run(ofMinutes(30));
    assertThat(route.history(slow).status().confirmedByEvidence()).isTrue();
    assertThat(route.history(slow).lastAttempt().start().withToken()).isFalse();

    route.run(ofHours(6));

    assertThat(route.history(slow).status().reason()).isEqualTo(Reason.DUPLICATE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anOutageOfThreeMinutesCostsNoDecision(boolean ofBroker) {
    route.target.setDown(ofBroker);
    route.target.stalledUntil = ofBroker ? 0 : route.time.now() + 180_000;
    Policies.shift(route, 30);
    route.target.setDown(false);
    route.run(ofMinutes(5));

    assertThat(route.count(State.CONFIRMED)).isEqualTo(31);
    assertThat(route.store.entries()).isEqualTo(31);
    assertThat(route.incidents()).isEmpty();
  }

  @Test
  void anotherSourceDoesNotUseUpAProducersFirstBurst() {
    List<Event> parts = stallWith(10, ofHours(1), 0);
    route.rebuild();
    route.make("line3/other", 1);
    route.run(ofMinutes(10));
    parts.forEach(route::offer);
    assertDoubled(0);
  }

  @Test
  void aSecondEntryOfAPostThatWentBeforeAnyProofIsACase() {
    route.rebuild();
    Policies.next(route, WriteFault.DROPPED);
    route.make(1);
    route.run(ofMinutes(5));
    Event late = route.make(1);
    route.run(ofHours(1));
    assertThat(route.history(late).status().confirmedByEvidence()).isTrue();

    route.store.store(late, 1);
    route.run(ofHours(6));

    assertThat(route.history(late).status().reason()).isEqualTo(Reason.DUPLICATE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"presence", "guard"})
  void anImageOfAnIdleLedgerIsNoticedByWhatItsSourceReadsAgain(String kind) {
    SimulatedRoute line = running(kind.equals("guard") ? Policies.GUARD : Policies.PRESENCE);
    MemoryLedger image = line.ledger.copy();
    line.station = Station.FOLDER;
    line.make(6);
    line.run(ofMinutes(10));
    line.kill();
    line.replaceLedger(image);
    line.start();
    Instant now = Instant.ofEpochMilli(line.time.wall());
    line.made.forEach(
        part -> line.offer(Events.arrived(part, Event.Arrival.AFTER_LONG_STOP, now, null)));
    line.run(ofMinutes(5));

    assertThat(line.incidents()).containsExactly(Incident.Kind.LEDGER_WENT_BACK);
    assertThat(line.count(State.CONFIRMED)).isEqualTo(7);
    assertThat(line.store.entries()).isEqualTo(7);
  }

  /** This PC ran on, cut off from the share. The store has the spare's first three parts. */
  @Test
  void whatASparePcHasSentIntoAStallIsNotSentAgain() {
    route.station = Station.FOLDER;
    route.make(10);
    route.made.subList(1, 4).forEach(part -> route.store.store(part, 1));
    route
        .made
        .subList(4, 11)
        .forEach(part -> route.time.after(ofHours(1).toMillis(), () -> route.store.store(part, 1)));
    route.target.stalledUntil = route.time.now() + ofHours(1).toMillis();
    route.run(ofMinutes(5));
    assertThat(route.incidents()).contains(Incident.Kind.LEDGER_WENT_BACK);
    assertDoubled(0);
  }

  @Test
  void wholeFilesWithNoTimeFlowAgainAfterAProbeHasBecomeACase() {
    route.kill();
    route.start();
    route.target.stalledUntil = route.time.now() + ofMinutes(3).toMillis();
    route.parts =
        number ->
            Events.arrived(SimulatedRoute.part(number), Event.Arrival.GIVEN, Instant.EPOCH, null);
    Policies.shift(route, 60);
    route.run(ofMinutes(5));

    assertThat(route.count(State.CONFIRMED)).isEqualTo(61);
    assertThat(route.store.entries()).isEqualTo(61);
    assertThat(route.incidents()).isEmpty();
  }

  @Test
  void aSalvageThatHasLostNothingSendsTheNextPostAtOnce() {
    route.kill();
    new RouteRecovery(route.route(), route.ledger, route.time.wall()).salvaged(true, text -> {});
    route.start();
    Event next = route.make(1);
    route.run(ofSeconds(40));

    assertThat(route.store.counted(next.actionId())).isOne();
  }

  @ParameterizedTest
  @EnumSource(names = {"NOT_SENT", "DROPPED"})
  void theFirstSendAfterARestoreDoesNotFreeTheTokenByFailing(WriteFault fault) {
    Event unseen = stallWith(1, ofHours(1), 0).get(0);
    route.run(ofMinutes(5));
    route.kill();
    route.restore(route.ledger.copy());
    route.start();
    route.setPaused(false);
    route.run(ofMinutes(5));
    route.target.faults =
        event -> event.actionId().equals(unseen.actionId()) ? WriteFault.NONE : fault;
    route.station = Station.FOLDER;
    Event fresh = route.make(1);
    route.run(ofMinutes(5));

    route.decide(fresh, fault == WriteFault.DROPPED ? Decision.RETRY : Decision.CANCEL);
    assertThat(route.decide(unseen, Decision.RETRY)).isTrue();
    route.run(ofMinutes(30));

    assertThat(route.history(fresh).effective()).hasSizeLessThan(2);
    assertThat(route.history(unseen).retry()).isNotNull();
  }
}
