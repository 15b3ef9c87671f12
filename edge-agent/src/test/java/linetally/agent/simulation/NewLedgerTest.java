package linetally.agent.simulation;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import linetally.agent.Events;
import linetally.agent.event.Event;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.Decision;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Reason;
import linetally.agent.rules.ReasonDetail;
import linetally.agent.rules.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A new or restored ledger is given the parts that the lost one has dealt with. */
class NewLedgerTest {
  private SimulatedRoute route;

  private void bookTwenty(Policy policy, Station station) {
    route = new SimulatedRoute(1, policy, PlantBehaviour.of(policy));
    route.station = station;
    route.start();
    route.make(20);
    route.run(ofMinutes(10));
  }

  private void comeAgain(MemoryLedger ledger) {
    route.kill();
    route.replaceLedger(ledger);
    route.start();
    route.made.forEach(part -> route.offer(route.station.again(part, route.time.wall(), true)));
    route.run(ofMinutes(5));
  }

  private void rebuild() {
    comeAgain(MemoryLedger.bornAt(route.time.wall()));
  }

  private void assertOneQuestion(int cases) {
    assertThat(route.countedTwice()).isZero();
    assertThat(route.cases()).hasSize(cases).containsOnly(Reason.OLDER_THAN_LEDGER);
    Incident incident = Iterables.getOnlyElement(route.ledger.checkpoint().incidents());
    assertThat(incident.message()).contains("review retry --incident " + incident.id());
    assertThat(route.ledger.events)
        .filteredOn(one -> incident.id().equals(one.history().incident()))
        .hasSize(cases);
  }

  static Stream<Arguments> cannotVouch() {
    return Stream.of(Policies.ENTRY_ID, Policies.NO_STORE, Policies.SHORT_RETENTION)
        .flatMap(
            policy ->
                Stream.of(Station.FOLDER, Station.DATED_POSTS)
                    .map(station -> Arguments.of(policy, station)));
  }

  @ParameterizedTest
  @MethodSource("cannotVouch")
  void whatTheFarEndCannotVouchForIsHeldUnderOneQuestion(Policy policy, Station station) {
    bookTwenty(policy, station);
    rebuild();
    assertOneQuestion(20);

    Event fresh = route.make(1);
    route.run(ofMinutes(1));
    assertThat(route.store.counted(fresh.actionId())).isOne();
    route.made.subList(0, 20).forEach(part -> route.decide(part, Decision.CONFIRM));
    assertThat(route.incidents()).isEmpty();
    assertThat(route.store.entries()).isEqualTo(21);
  }

  @ParameterizedTest
  @EnumSource(names = {"FOLDER", "DATED_POSTS"})
  void aGuardThatIsYoungerThanThePartsVouchesForNone(Station station) {
    bookTwenty(Policies.GUARD, station);
    route.store.purgeOlderThan(0);
    route.target.guard.born = route.time.wall();
    rebuild();
    assertOneQuestion(20);
  }

  @ParameterizedTest
  @EnumSource(names = {"FOLDER", "DATED_POSTS"})
  void aStoreThatReachesBackConfirmsWhatItHasAndTakesTheRest(Station station) {
    for (Policy policy : List.of(Policies.PRESENCE, Policies.FOREVER, Policies.GUARD)) {
      bookTwenty(policy, station);
      route.kill();
      route.make(5);
      route.time.pass(5_000);
      rebuild();
      assertThat(route.count(State.CONFIRMED)).isEqualTo(25);
      assertThat(route.store.entries()).isEqualTo(25);
    }
  }

  @Test
  void whatTheSearchHasSeenIsConfirmedThoughTheStoreForgetsItBeforeItsTurn() {
    bookTwenty(Policies.FOREVER, Station.FOLDER);
    route.make(2_000);
    route.run(ofMinutes(10));
    route.kill();
    route.replaceLedger(MemoryLedger.bornAt(route.time.wall()));
    route.start();
    route.setPaused(true);
    route.made.forEach(part -> route.offer(route.station.again(part, route.time.wall(), true)));
    route.run(ofMinutes(1));
    route.store.purgeOlderThan(0);
    route.setPaused(false);
    route.run(ofMinutes(1));

    assertThat(route.count(State.CONFIRMED)).isEqualTo(2_020);
    assertThat(route.target.sends).isEqualTo(2_020);
  }

  @Test
  void aHoleIsHeldHoweverFarBehindItTheLaterPartsStand() {
    route = new SimulatedRoute(1, Policies.PRESENCE, PlantBehaviour.ANY);
    route.station = Station.FOLDER;
    route.start();
    route.make(2_000);
    route.run(ofMinutes(10));
    route.store.purgeOlderThan(0);
    route.make(1);
    route.run(ofMinutes(1));
    rebuild();
    assertOneQuestion(2_000);
    assertThat(route.history(route.made.get(0)).hold().cause().code())
        .isEqualTo(ReasonDetail.Code.LEFT_OUT);
  }

  @Test
  void aHoleIsFoundAmongPostsThatAreRepeatedSlowly() {
    bookTwenty(Policies.PRESENCE, Station.DATED_POSTS);
    Policies.next(route, WriteFault.DROPPED);
    Event lost = route.make(1);
    route.make(2);
    route.run(ofMinutes(5));
    route.kill();
    route.replaceLedger(MemoryLedger.bornAt(route.time.wall()));
    route.start();
    for (Event part : route.made) {
      route.offer(route.station.again(part, route.time.wall(), true));
      route.run(4_000, 50);
    }
    route.run(ofMinutes(2));

    assertOneQuestion(1);
    assertThat(route.store.counted(lost.actionId())).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"FOLDER", "DATED_POSTS"})
  void aPcThatComesBackAfterASpareHoldsWhatTheSpareLeftOut(Station station) {
    bookTwenty(Policies.PRESENCE, station);
    MemoryLedger main = route.ledger.copy();
    rebuild();
    route.make(2);
    route.run(ofMinutes(1));
    Policies.next(route, WriteFault.DROPPED);
    Event cancelled = route.make(1);
    route.make(2);
    route.run(ofMinutes(5));
    assertThat(route.decide(cancelled, Decision.CANCEL)).isTrue();
    route.kill();
    route.replaceLedger(main);
    route.start();
    route.made.forEach(part -> route.offer(station.again(part, route.time.wall(), false)));
    route.run(ofMinutes(5));

    assertThat(route.incidents())
        .containsExactly(Incident.Kind.LEDGER_WENT_BACK, Incident.Kind.OLDER_THAN_LEDGER);
    assertThat(route.cases()).containsExactly(Reason.OLDER_THAN_LEDGER);
    assertThat(route.countedTwice()).isZero();
    assertThat(route.store.counted(cancelled.actionId())).isZero();
  }

  @Test
  void aRestoreThatIsResumedTooEarlyStillAsks() {
    route = new SimulatedRoute(1, Policies.ENTRY_ID, PlantBehaviour.of(Policies.ENTRY_ID));
    MemoryLedger backup = route.ledger.copy();
    bookTwenty(Policies.ENTRY_ID, Station.FOLDER);
    route.kill();
    route.restore(backup);
    route.start();
    route.setPaused(false);
    route.run(ofSeconds(1));
    comeAgain(backup);
    assertOneQuestion(20);
  }

  @Test
  void aResumeAnswersForLaterPostsAndNeverForFiles() {
    bookTwenty(Policies.ENTRY_ID, Station.DATED_POSTS);
    rebuild();
    route.setPaused(false);
    route.run(ofSeconds(1));
    Instant now = Instant.ofEpochMilli(route.time.wall());
    Event post = Events.arrived(SimulatedRoute.part(30), Event.Arrival.POSTED, now, Instant.EPOCH);
    Event file = Events.arrived(SimulatedRoute.part(31), Event.Arrival.FOUND, now, null);
    route.offer(post);
    route.offer(file);
    route.run(ofSeconds(5));

    assertThat(route.store.counted(post.actionId())).isOne();
    assertThat(route.history(file).status().reason()).isEqualTo(Reason.OLDER_THAN_LEDGER);
    assertThat(route.cases()).hasSize(21);
  }

  @ParameterizedTest
  @CsvSource({"POSTED, false", "WAITING, true", "APPEARED, true"})
  void anUndatedPostAndAPersonsOwnActAskNothing(Event.Arrival arrival, boolean dated) {
    bookTwenty(Policies.ENTRY_ID, Station.UNDATED_POSTS);
    route.made.clear();
    rebuild();
    Event part =
        Events.arrived(
            SimulatedRoute.part(30), arrival, Instant.now(), dated ? Instant.EPOCH : null);
    route.offer(part);
    route.run(ofSeconds(5));

    assertThat(route.store.counted(part.actionId())).isOne();
  }
}
