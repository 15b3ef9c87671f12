package linetally.agent.simulation;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static linetally.agent.simulation.Policies.next;
import static linetally.agent.simulation.Policies.running;
import static linetally.agent.simulation.Policies.shift;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import linetally.agent.Events;
import linetally.agent.event.Event;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.Reason;
import linetally.agent.rules.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Long outages under the default limits, in simulated time. */
class OutagesTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLinkIsDownForAShift(boolean ordered) {
    SimulatedRoute route = running(ordered ? Policies.ORDERED : Policies.PRESENCE);
    next(route, WriteFault.REPLY_LOST, WriteFault.REQUEST_LOST);
    route.make(2);
    route.run(Duration.ofSeconds(1));
    route.target.setDown(true);
    shift(route, 4_798);
    assertThat(route.incidents()).containsExactly(Incident.Kind.TARGET_UNREACHABLE);
    assertThat(route.count(State.READY)).isEqualTo(4_798);

    route.target.setDown(false);
    route.run(ofMinutes(5));
    assertThat(route.store.entries() - 1).isEqualTo(ordered ? 4_800 : 4_799);
    assertThat(route.target.sends - 1).isEqualTo(ordered ? 4_801 : 4_800);
    assertThat(route.cases()).isEqualTo(ordered ? List.of() : List.of(Reason.NOT_SEEN));
    assertThat(route.ledger.checkpoint().incidentCount()).isEqualTo(1);
    assertThat(route.incidents()).isEmpty();
  }

  @Test
  void aConsumerThatStallsForAShiftLeavesFewCasesAndTheyCloseThemselves() {
    SimulatedRoute route = running(Policies.PRESENCE);
    route.target.stalledUntil = route.time.now() + ofHours(8).toMillis();
    shift(route, 4_799);
    // Those of the first sync delay, and a probe every ten minutes.
    assertThat(route.cases()).hasSizeBetween(45, 60);
    assertThat(route.incidents()).containsExactly(Incident.Kind.SILENT);

    route.run(ofMinutes(2));
    assertThat(route.count(State.CONFIRMED)).isEqualTo(4_800);
    assertThat(route.target.sends).isEqualTo(4_800);
    assertThat(route.ledger.checkpoint().incidentCount()).isEqualTo(1);
  }

  @Test
  void aBrokerThatDropsTheConnectionAtEveryWriteCostsFewCases() {
    SimulatedRoute route = running(Policies.PRESENCE);
    route.target.faults = event -> WriteFault.BREAKS_CONNECTION;
    shift(route, 4_800);
    assertThat(route.cases()).hasSizeBetween(45, 60);
    assertThat(route.incidents()).containsExactly(Incident.Kind.SILENT);
  }

  @Test
  void nothingIsSentWhileTheStoreIsDown() {
    SimulatedRoute route = running(Policies.PRESENCE);
    route.store.down = true;
    shift(route, 600);
    assertThat(route.target.sends).isEqualTo(1);
    assertThat(route.cases()).isEmpty();
    assertThat(route.incidents()).containsExactly(Incident.Kind.STORE_UNREACHABLE);

    route.store.down = false;
    route.run(ofMinutes(1));
    assertThat(route.count(State.CONFIRMED)).isEqualTo(601);
  }

  @ParameterizedTest
  @ValueSource(strings = {"broker", "consumer stalls", "consumer drops", "store"})
  void aDeduplicatingRouteComesOutOfAThreeDayOutageWithEverythingConfirmed(String what) {
    SimulatedRoute route = running(Policies.FOREVER);
    long end = route.time.now() + Duration.ofDays(3).toMillis();
    route.target.setDown(what.equals("broker"));
    route.target.stalledUntil = what.equals("consumer stalls") ? end : 0;
    route.target.faults =
        event ->
            what.equals("consumer drops") && route.time.now() < end
                ? WriteFault.DROPPED
                : WriteFault.NONE;
    route.store.down = what.equals("store");
    // So few that each is sent far more often than max-attempts.
    route.make(what.equals("store") ? 700 : 5);
    route.run(end - route.time.now(), 30_000);
    assertThat(route.history(route.made.get(1)).attempts()).hasSizeLessThan(1_000);

    route.target.setDown(false);
    route.store.down = false;
    shift(route, 120);
    assertThat(route.count(State.CONFIRMED)).isEqualTo(route.made.size());
    assertThat(route.store.entries()).isEqualTo(route.made.size());
    assertThat(route.incidents()).isEmpty();
    assertThat(route.ledger.checkpoint().incidentCount()).isEqualTo(1);
  }

  @Test
  void aRefusedRouteKeepsItsEventsReadyAndInOrder() {
    SimulatedRoute route = running(Policies.PRESENCE);
    route.target.faults = event -> WriteFault.REFUSED;
    shift(route, 4_800);
    assertThat(route.count(State.READY)).isEqualTo(4_800);
    assertThat(route.incidents()).containsExactly(Incident.Kind.TARGET_REFUSES);
    assertThat(route.target.sends).isLessThan(120);

    List<Event> order = new ArrayList<>();
    route.target.faults = event -> order.add(event) ? WriteFault.NONE : null;
    route.run(ofMinutes(6));
    assertThat(order).isEqualTo(route.made.subList(1, 4_801));
    assertThat(route.ledger.checkpoint().incidentCount()).isEqualTo(1);
    assertThat(route.incidents()).isEmpty();
  }

  @Test
  void aDeniedTopicHoldsUpNoOther() {
    SimulatedRoute route = running(Policies.PRESENCE);
    route.target.faults =
        event -> event.fields().type().equals("denied") ? WriteFault.REFUSED : WriteFault.NONE;
    for (int i = 0; i < 3_000; i++) {
      route.ledger.record(denied(i));
      if (i % 60 == 0) {
        shift(route, 2);
      }
    }
    shift(route, 1);
    route.run(5_000, 50);
    assertThat(route.count(State.CONFIRMED)).isEqualTo(102);
    assertThat(route.count(State.READY)).isEqualTo(3_000);
    assertThat(route.incidents()).containsExactly(Incident.Kind.TARGET_REFUSES);

    route.target.faults = event -> WriteFault.NONE;
    route.run(ofMinutes(6));
    assertThat(route.count(State.CONFIRMED)).isEqualTo(route.store.entries()).isEqualTo(3_102);
  }

  private static Event denied(int number) {
    return Events.read(
            "{'source':'s','id':'%d','type':'denied','data':{'quantity':1}}".formatted(number))
        .event();
  }

  @ParameterizedTest
  @EnumSource(names = {"REFUSED", "REJECTED"})
  void aSendWithNoEffectIsNoProbe(WriteFault fault) {
    SimulatedRoute route = running(Policies.PRESENCE);
    next(route, WriteFault.DROPPED);
    route.make(1);
    route.run(ofMinutes(2));
    route.target.faults = event -> event.fields().type().equals("denied") ? fault : WriteFault.NONE;
    IntStream.range(0, 20).forEach(i -> route.ledger.record(denied(i)));
    route.make(5);
    route.run(20_000, 50);
    assertThat(route.count(State.CONFIRMED)).isEqualTo(6);
  }

  @Test
  void aLookupFromBeforeAStandstillClearsNoSend() {
    SimulatedRoute route = running(Policies.PRESENCE);
    route.run(ofMinutes(5));
    route.target.faults = event -> WriteFault.NOT_SENT;
    List<Event> waiting = route.make("line3/st40", 70);
    route.run(500, 10);
    route.setPaused(true);
    route.run(500, 10);
    route.target.faults = event -> WriteFault.NONE;
    waiting.forEach(route::enterByHand);
    route.setPaused(false);
    route.run(ofMinutes(5));

    assertThat(route.countedTwice()).isZero();
    assertThat(route.count(State.CONFIRMED)).isEqualTo(71);
  }

  @Test
  void largeEventsThatAreSentAndUnseenAreCappedInBytes() {
    SimulatedRoute route = running(Policies.PRESENCE);
    route.target.stalledUntil = route.time.now() + 20_000;
    IntStream.range(0, 100)
        .forEach(
            i ->
                route.ledger.record(
                    Events.read(
                            "{'source':'s','id':'%d','type':'t','data':{'quantity':1,'blob':'%s'}}"
                                .formatted(i, "x".repeat(250_000)))
                        .event()));
    route.run(Duration.ofSeconds(19));
    // Three quarters of the route's memory, with each event held twice.
    assertThat(route.count(State.ACCEPTED)).isEqualTo(route.memory * 3 / 4 / 500_000);
    route.run(ofMinutes(1));
    assertThat(route.count(State.CONFIRMED)).isEqualTo(101);
  }

  @Test
  void aStoreThatLagsIsAskedAtMostTwiceASecondAndAnIdleOneOnceAMinute() {
    SimulatedRoute route = running(Policies.PRESENCE);
    route.target.lag = 28_000;
    Runnable aMinute =
        () -> {
          for (int i = 0; i < 600; i++) {
            route.make(1);
            route.run(100, 50);
          }
        };
    aMinute.run();
    long before = route.store.queries;
    aMinute.run();
    assertThat(route.store.queries - before).isBetween(1L, 120L);

    route.run(ofMinutes(10));
    assertThat(route.count(State.CONFIRMED)).isEqualTo(1_201);
    before = route.store.queries;
    route.run(ofHours(24));
    assertThat(route.store.queries - before).isBetween(1_300L, 24L * 60);
  }
}
