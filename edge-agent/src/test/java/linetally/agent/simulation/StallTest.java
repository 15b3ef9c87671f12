package linetally.agent.simulation;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static linetally.agent.simulation.Policies.running;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import linetally.agent.delivery.ResumeResult;
import linetally.agent.delivery.RouteCondition;
import linetally.agent.event.Event;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.Decision;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Reason;
import linetally.agent.rules.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A consumer that stalls or drops, and a route that stands still. The sync delay is 30 s. */
class StallTest {
  private SimulatedRoute route = running(Policies.PRESENCE);

  private void stallWith(int parts, long catchUpPace) {
    route.target.stalledUntil = route.time.now() + ofHours(1).toMillis();
    route.target.catchUpPace = catchUpPace;
    route.make(parts);
    route.run(ofMinutes(5));
    assertThat(route.target.sends).isEqualTo(1 + parts);
  }

  private void assertOneDoubledAtMostAndThatIsACase() {
    assertThat(route.made).allMatch(part -> route.store.counted(part.actionId()) > 0);
    assertThat(route.countedTwice()).isLessThanOrEqualTo(1);
    assertThat(route.made)
        .filteredOn(part -> route.store.counted(part.actionId()) > 1)
        .allMatch(part -> route.history(part).status().reason() == Reason.DUPLICATE);
  }

  private ResumeResult resume() {
    CompletableFuture<Optional<ResumeResult>> resumed = route.loop.resume();
    route.run(1_000, 50);
    return resumed.join().orElseThrow();
  }

  @ParameterizedTest(name = "{0}, by key {1}, repeats {2} ms apart, catching up at {3} ms")
  @CsvSource({
    "rebuilt, false, 0, 0",
    "rolled back, false, 0, 0",
    "restored, false, 0, 0",
    "rebuilt, true, 0, 0",
    "rolled back, true, 0, 0",
    "restored, true, 0, 0",
    "rebuilt, false, 1400, 0",
    "rebuilt, false, 1400, 20000",
    "rebuilt, true, 1400, 20000",
    "rebuilt and killed twice, false, 0, 500"
  })
  void aLostLedgerBehindAStallDoublesOnePartAtMost(
      String mishap, boolean byKey, long repeatPace, long catchUpPace) {
    if (byKey) {
      route = new SimulatedRoute(1, Policies.PRESENCE, PlantBehaviour.of(Policies.PRESENCE));
      route.store.keys = route.ledger;
      route.start();
      route.make(1);
      route.run(ofMinutes(1));
    }
    MemoryLedger old =
        mishap.startsWith("rebuilt") ? MemoryLedger.bornAt(route.time.wall()) : route.ledger.copy();
    stallWith(100, catchUpPace);
    route.kill();
    if (mishap.equals("restored")) {
      route.restore(old);
    } else {
      route.replaceLedger(old);
    }
    route.store.keys = byKey ? old : null;
    route.start();
    assertThat(resume().cleared())
        .isEqualTo(mishap.equals("restored") ? List.of("restored") : List.of());
    route.run(ofMinutes(1));
    for (Event part : route.made) {
      route.offer(part);
      route.run(repeatPace, 200);
    }
    for (int kills = mishap.endsWith("twice") ? 2 : 0; kills > 0; kills--) {
      route.run(ofMinutes(5));
      route.kill();
      route.start();
    }
    route.run(ofMinutes(10));
    assertThat(route.incidents())
        .contains(mishap.equals("restored") ? Incident.Kind.NO_PROGRESS : Incident.Kind.SILENT);
    route.run(ofHours(12).toMillis(), 2_000);
    assertOneDoubledAtMostAndThatIsACase();
  }

  @ParameterizedTest
  @CsvSource({"true, 0", "false, 0", "false, 10000"})
  void retriesDuringAStallDoubleOnePartAtMost(boolean newPartWaits, long catchUpPace) {
    stallWith(100, catchUpPace);
    route.setPaused(true);
    route.made.stream()
        .skip(1)
        .forEach(part -> assertThat(route.decide(part, Decision.RETRY)).isTrue());
    route.make(newPartWaits ? 1 : 0);
    route.setPaused(false);
    route.run(ofHours(12).toMillis(), 2_000);
    assertOneDoubledAtMostAndThatIsACase();
  }

  @ParameterizedTest
  @ValueSource(strings = {"nothing", "restart", "restore"})
  void aProbeThatShowsByItsFirstSendClearsNoLaterSend(String meanwhile) {
    route.target.stalledUntil = route.time.now() + ofMinutes(10).toMillis();
    Event first = route.make(1);
    route.run(1_000, 50);
    // The consumer will take that one message, and then stall again.
    route.target.stalledUntil += ofHours(1).toMillis();
    List<Event> later = route.make("line3/st40", 20);
    route.run(ofMinutes(5));
    if (!meanwhile.equals("nothing")) {
      route.kill();
      if (meanwhile.equals("restore")) {
        route.restore(route.ledger);
      }
      route.start();
      route.run(ofMinutes(2));
    }
    if (meanwhile.equals("restore")) {
      assertThat(resume().cleared()).containsExactly("restored");
      assertThat(resume().cleared()).containsExactly("unseen-probe");
    }
    assertThat(route.decide(first, Decision.RETRY)).isTrue();
    route.run(ofMinutes(10));
    assertThat(route.history(first).status().state()).isEqualTo(State.CONFIRMED);

    route.setPaused(true);
    assertThat(later).allMatch(part -> route.decide(part, Decision.RETRY));
    route.setPaused(false);
    route.run(ofHours(12).toMillis(), 2_000);

    assertThat(route.made).allMatch(part -> route.store.counted(part.actionId()) > 0);
    assertThat(route.countedTwice()).as("the first retry").isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPartThatIsEnteredByHandDuringAStallClearsNothing(boolean ordered) {
    route = running(ordered ? Policies.ORDERED : Policies.PRESENCE);
    route.target.stalledUntil = route.time.now() + ofHours(1).toMillis();
    List<Event> earlier = route.make("line3/st40", 20);
    route.run(1_000, 50);
    Event last = route.make(1);
    route.run(ofMinutes(5));
    route.enterByHand(last);
    route.run(ofMinutes(10));
    if (!ordered) {
      route.setPaused(true);
      assertThat(earlier).allMatch(part -> route.decide(part, Decision.RETRY));
      route.setPaused(false);
    }
    route.run(ofHours(12).toMillis(), 2_000);
    assertThat(route.countedTwice()).as("that part, and the probe").isEqualTo(ordered ? 1 : 2);
  }

  @Test
  void retriesOfWhatWasLostFollowASyncDelayAfterTheFirstIsSeen() {
    route.target.faults = part -> WriteFault.DROPPED;
    route.make(20);
    route.run(ofMinutes(5));
    route.target.faults = part -> WriteFault.NONE;
    route
        .loop
        .decide(
            route.made.stream().skip(1).map(part -> route.decision(part, Decision.RETRY)).toList())
        .forEach(applied -> assertThat(applied).isNotDone());
    route.run(29_000, 50);
    assertThat(route.store.entries()).isEqualTo(2);
    route.run(3_000, 50);
    assertThat(route.store.entries()).isEqualTo(21);
  }

  @Test
  void retriesOfADroppedStationDoNotTakeEveryTurnAsProbes() {
    route = new SimulatedRoute(1, Policies.BOUNDED, PlantBehaviour.of(Policies.BOUNDED));
    route.start();
    route.target.faults = part -> WriteFault.DROPPED;
    List<Event> bad = route.make("bad", 30);
    route.run(ofMinutes(5));
    route.make("good", 1);
    route.run(ofMinutes(60));
    route.target.faults =
        part -> part.fields().source().equals("bad") ? WriteFault.DROPPED : WriteFault.NONE;
    route.setPaused(true);
    List<Event> cases =
        bad.stream().filter(part -> route.history(part).status().reason() != null).toList();
    assertThat(cases).hasSizeGreaterThan(10).allMatch(part -> route.decide(part, Decision.RETRY));
    List<Event> good = route.make("good", 5);
    route.setPaused(false);
    route.run(ofMinutes(30));
    assertThat(good).allMatch(part -> route.store.counted(part.actionId()) == 1);
  }

  static Stream<Policy> policies() {
    return Stream.of(Policies.PRESENCE, Policies.FOREVER, Policies.ORDERED);
  }

  @ParameterizedTest
  @MethodSource("policies")
  void aStationThatIsDroppedHoldsUpNoOther(Policy policy) {
    route = running(policy);
    route.target.faults =
        part -> part.fields().source().equals("bad") ? WriteFault.DROPPED : WriteFault.NONE;
    route.make("bad", 1);
    route.run(ofMinutes(1));
    route.make("bad", 29);
    route.run(ofMinutes(30));
    List<Event> good = route.make("good", 20);
    route.run(ofSeconds(30));
    assertThat(good).allMatch(part -> route.store.counted(part.actionId()) == 1);
  }

  /** Its test sends were lost while nothing worked, and the dropped stations have had many more. */
  @ParameterizedTest
  @ValueSource(ints = {1, 8})
  void droppedStationsDoNotLengthenThePausesOfAnother(int dropped) {
    route.target.faults = part -> WriteFault.DROPPED;
    route.make("bad0", 1);
    route.run(ofMinutes(1));
    IntStream.range(0, dropped).forEach(station -> route.make("bad" + station, 30));
    route.run(ofHours(2));
    List<Event> good = route.make("good", 20);
    route.run(ofSeconds(40));
    route.target.faults =
        part -> part.fields().source().equals("good") ? WriteFault.NONE : WriteFault.DROPPED;

    route.run(ofMinutes(2));

    assertThat(good).filteredOn(part -> route.store.counted(part.actionId()) == 1).hasSize(18);
  }

  @Test
  void aCalmRouteHoldsLittleOfItsBacklogAndASilentOneLooksFurtherAhead() {
    route.make(1);
    route.run(ofSeconds(5));
    route.setPaused(true);
    route.make(3_000);
    route.run(ofSeconds(5));
    long calm = route.loop.memoryInUse();

    route.target.faults = part -> WriteFault.DROPPED;
    route.setPaused(false);
    route.run(ofMinutes(2));
    assertThat(route.incidents()).contains(Incident.Kind.SILENT);
    // An event takes about 1,400 bytes. 500 are unseen, and 768 more wait.
    assertThat(calm).isBetween(192 * 1_200L, 256 * 1_600L);
    assertThat(route.loop.memoryInUse()).isGreaterThan((500 + 768) * 1_200L);
  }

  @Test
  void aProbeIsFoundBehindMoreThanTheWorkingSetHolds() {
    route.target.faults =
        part -> part.fields().source().equals("bad") ? WriteFault.DROPPED : WriteFault.NONE;
    route.make("bad", 2_000);
    List<Event> good = route.make("good", 3);
    route.make("bad", 300);
    route.run(ofMinutes(4).toMillis(), 500);
    assertThat(good).allMatch(part -> route.store.counted(part.actionId()) == 1);
  }

  @Test
  void theNewestOfAStationProbesWhenItsOldestAreDropped() {
    route.target.faults =
        part -> route.made.indexOf(part) <= 30 ? WriteFault.DROPPED : WriteFault.NONE;
    route.make(1);
    route.run(ofMinutes(1));
    route.make(40);
    route.run(ofMinutes(1));
    assertThat(route.store.entries()).isEqualTo(12);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBacklogBehindALostFirstSendGoesWithANewPartOrAResume(boolean byPerson) {
    route.kill();
    route.start();
    Policies.next(route, WriteFault.DROPPED);
    route.make(10);
    route.run(ofMinutes(10));
    assertThat(route.store.entries()).isOne();
    assertThat(route.ledger.checkpoint().incidents())
        .singleElement()
        .matches(incident -> incident.message().endsWith("route resume parts"));
    if (byPerson) {
      assertThat(resume().cleared()).containsExactly("unseen-probe");
    } else {
      route.make(1);
    }
    route.run(ofSeconds(35));
    assertThat(route.store.entries()).isEqualTo(byPerson ? 10 : 11);
  }

  @Test
  void aResumeThatEndsAPauseLeavesAContradiction() {
    route = running(Policies.FOREVER, PlantBehaviour.ANY);
    Policies.next(route, WriteFault.DELIVERED_TWICE, WriteFault.DROPPED);
    route.make(1);
    route.run(ofMinutes(10));
    route.setPaused(true);
    route.run(1_000, 50);
    assertThat(resume())
        .isEqualTo(
            new ResumeResult(
                List.of("pause"), List.of("declaration-contradicted"), "Its pause is over."));
    Event lost = route.make(1);
    route.run(ofMinutes(10));
    assertThat(route.store.counted(lost.actionId())).isZero();
    assertThat(resume().sentence("parts"))
        .isEqualTo("Route parts is resumed. Cleared: declaration-contradicted.");
    route.run(ofMinutes(11));
    assertThat(route.store.counted(lost.actionId())).isOne();
  }

  @Test
  void aRouteThatDoesNotMoveSaysSoWithinAMinute() {
    route.target.faults = part -> WriteFault.NOT_SENT;
    route.make(3);
    route.run(45_000, 500);
    assertThat(route.incidents()).isEmpty();
    route.run(15_000, 500);
    assertThat(route.incidents()).containsExactly(Incident.Kind.NO_PROGRESS);
    assertThat(route.loop.condition()).isEqualTo(RouteCondition.BLOCKED);
    route.target.faults = part -> WriteFault.NONE;
    assertThat(route.loop.retry()).isNotDone();
    route.run(1_000, 50);
    assertThat(route.store.entries()).isEqualTo(4);
    assertThat(route.incidents()).isEmpty();
  }

  @Test
  void anIdleRouteTestsItsStoreOnceAMinute() {
    route.run(ofMinutes(10));
    long before = route.store.queries;
    route.run(ofMinutes(10).toMillis(), 100);
    assertThat(route.store.queries - before).isBetween(9L, 10L);
    route.store.down = true;
    route.run(61_000, 100);
    assertThat(route.incidents()).containsExactly(Incident.Kind.STORE_UNREACHABLE);
    List<Incident> lasting = route.ledger.checkpoint().incidents();
    route.kill();
    route.start();
    route.run(5_000, 50);
    assertThat(route.ledger.checkpoint().incidents())
        .as("a restart does not end it")
        .isEqualTo(lasting);
    route.store.down = false;
    assertThat(route.loop.retry()).isNotDone();
    route.run(1_000, 50);
    assertThat(route.incidents()).isEmpty();
  }

  @Test
  void aSilenceLastsWhileUnseenSendsWaitInTheLedger() {
    route.loop.limitMemory(8_000);
    route.target.stalledUntil = route.time.now() + ofHours(9).toMillis();
    route.make(40);
    route.run(ofHours(1));
    List<Event> cases =
        route.made.stream().filter(part -> route.history(part).status().reason() != null).toList();
    route.setPaused(true);
    cases.subList(0, cases.size() - 1).forEach(part -> route.decide(part, Decision.CANCEL));

    assertThat(route.incidents()).contains(Incident.Kind.SILENT);
  }
}
