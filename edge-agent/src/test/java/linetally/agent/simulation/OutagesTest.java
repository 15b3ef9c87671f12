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
import linetally.agent.ledger.Incident;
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
    World world = running(ordered ? Policies.ORDERED : Policies.PRESENCE);
    next(world, Fate.REPLY_LOST, Fate.REQUEST_LOST);
    world.make(2);
    world.run(Duration.ofSeconds(1));
    world.path.setDown(true);
    shift(world, 4_798);
    assertThat(world.incidents()).containsExactly(Incident.Kind.TARGET_UNREACHABLE);
    assertThat(world.count(State.READY)).isEqualTo(4_798);

    world.path.setDown(false);
    world.run(ofMinutes(5));
    assertThat(world.receiver.entries() - 1).isEqualTo(ordered ? 4_800 : 4_799);
    assertThat(world.path.sends - 1).isEqualTo(ordered ? 4_801 : 4_800);
    assertThat(world.cases()).isEqualTo(ordered ? List.of() : List.of(Reason.NOT_SEEN));
    assertThat(world.ledger.progress().incidentCount()).isEqualTo(1);
    assertThat(world.incidents()).isEmpty();
  }

  @Test
  void aConsumerThatStallsForAShiftLeavesFewCasesAndTheyCloseThemselves() {
    World world = running(Policies.PRESENCE);
    world.path.stalledUntil = world.time.now() + ofHours(8).toMillis();
    shift(world, 4_799);
    // Those of the first sync delay, and a probe every ten minutes.
    assertThat(world.cases()).hasSizeBetween(45, 60);
    assertThat(world.incidents()).containsExactly(Incident.Kind.SILENT);

    world.run(ofMinutes(2));
    assertThat(world.count(State.CONFIRMED)).isEqualTo(4_800);
    assertThat(world.path.sends).isEqualTo(4_800);
    assertThat(world.ledger.progress().incidentCount()).isEqualTo(1);
  }

  @Test
  void aBrokerThatDropsTheConnectionAtEveryWriteCostsFewCases() {
    World world = running(Policies.PRESENCE);
    world.path.fates = event -> Fate.BREAKS_CONNECTION;
    shift(world, 4_800);
    assertThat(world.cases()).hasSizeBetween(45, 60);
    assertThat(world.incidents()).containsExactly(Incident.Kind.SILENT);
  }

  @Test
  void nothingIsSentWhileTheStoreIsDown() {
    World world = running(Policies.PRESENCE);
    world.receiver.down = true;
    shift(world, 600);
    assertThat(world.path.sends).isEqualTo(1);
    assertThat(world.cases()).isEmpty();
    assertThat(world.incidents()).containsExactly(Incident.Kind.STORE_UNREACHABLE);

    world.receiver.down = false;
    world.run(ofMinutes(1));
    assertThat(world.count(State.CONFIRMED)).isEqualTo(601);
  }

  @ParameterizedTest
  @ValueSource(strings = {"broker", "consumer stalls", "consumer drops", "store"})
  void aDeduplicatingRouteComesOutOfAThreeDayOutageWithEverythingConfirmed(String what) {
    World world = running(Policies.FOREVER);
    long end = world.time.now() + Duration.ofDays(3).toMillis();
    world.path.setDown(what.equals("broker"));
    world.path.stalledUntil = what.equals("consumer stalls") ? end : 0;
    world.path.fates =
        event -> what.equals("consumer drops") && world.time.now() < end ? Fate.DROPPED : Fate.FINE;
    world.receiver.down = what.equals("store");
    // So few that each is sent far more often than max-attempts.
    world.make(what.equals("store") ? 700 : 5);
    world.run(end - world.time.now(), 30_000);

    world.path.setDown(false);
    world.receiver.down = false;
    shift(world, 120);
    assertThat(world.count(State.CONFIRMED)).isEqualTo(world.made.size());
    assertThat(world.receiver.entries()).isEqualTo(world.made.size());
    assertThat(world.incidents()).isEmpty();
    assertThat(world.ledger.progress().incidentCount()).isEqualTo(1);
  }

  @Test
  void aRefusedRouteKeepsItsEventsReadyAndInOrder() {
    World world = running(Policies.PRESENCE);
    world.path.fates = event -> Fate.REFUSED;
    shift(world, 4_800);
    assertThat(world.count(State.READY)).isEqualTo(4_800);
    assertThat(world.incidents()).containsExactly(Incident.Kind.TARGET_REFUSES);
    assertThat(world.path.sends).isLessThan(120);

    List<Event> order = new ArrayList<>();
    world.path.fates = event -> order.add(event) ? Fate.FINE : null;
    world.run(ofMinutes(6));
    assertThat(order).isEqualTo(world.made.subList(1, 4_801));
    assertThat(world.ledger.progress().incidentCount()).isEqualTo(1);
    assertThat(world.incidents()).isEmpty();
  }

  @Test
  void aDeniedTopicHoldsUpNoOther() {
    World world = running(Policies.PRESENCE);
    world.path.fates = event -> event.fields().type().equals("denied") ? Fate.REFUSED : Fate.FINE;
    for (int i = 0; i < 3_000; i++) {
      world.ledger.record(denied(i));
      if (i % 60 == 0) {
        shift(world, 2);
      }
    }
    shift(world, 1);
    world.run(5_000, 50);
    assertThat(world.count(State.CONFIRMED)).isEqualTo(102);
    assertThat(world.count(State.READY)).isEqualTo(3_000);
    assertThat(world.incidents()).containsExactly(Incident.Kind.TARGET_REFUSES);

    world.path.fates = event -> Fate.FINE;
    world.run(ofMinutes(6));
    assertThat(world.count(State.CONFIRMED)).isEqualTo(world.receiver.entries()).isEqualTo(3_102);
  }

  private static Event denied(int number) {
    return Events.read(
            "{'source':'s','id':'%d','type':'denied','data':{'quantity':1}}".formatted(number))
        .event();
  }

  @ParameterizedTest
  @EnumSource(names = {"REFUSED", "REJECTED"})
  void aSendWithNoEffectIsNoProbe(Fate fate) {
    World world = running(Policies.PRESENCE);
    next(world, Fate.DROPPED);
    world.make(1);
    world.run(ofMinutes(2));
    world.path.fates = event -> event.fields().type().equals("denied") ? fate : Fate.FINE;
    IntStream.range(0, 20).forEach(i -> world.ledger.record(denied(i)));
    world.make(5);
    world.run(20_000, 50);
    assertThat(world.count(State.CONFIRMED)).isEqualTo(6);
  }

  @Test
  void largeEventsThatAreSentAndUnseenAreCappedInBytes() {
    World world = running(Policies.PRESENCE);
    world.path.stalledUntil = world.time.now() + 20_000;
    IntStream.range(0, 100)
        .forEach(
            i ->
                world.ledger.record(
                    Events.read(
                            "{'source':'s','id':'%d','type':'t','data':{'quantity':1,'blob':'%s'}}"
                                .formatted(i, "x".repeat(250_000)))
                        .event()));
    world.run(Duration.ofSeconds(19));
    assertThat(world.count(State.ACCEPTED)).isEqualTo(world.memory / 2 / 250_000);
    world.run(ofMinutes(1));
    assertThat(world.count(State.CONFIRMED)).isEqualTo(101);
  }

  @Test
  void aStoreThatLagsIsAskedAtMostTwiceASecondAndAnIdleOneNever() {
    World world = running(Policies.PRESENCE);
    world.path.lag = 28_000;
    Runnable aMinute =
        () -> {
          for (int i = 0; i < 600; i++) {
            world.make(1);
            world.run(100, 50);
          }
        };
    aMinute.run();
    long before = world.receiver.queries;
    aMinute.run();
    assertThat(world.receiver.queries - before).isBetween(1L, 120L);

    world.run(ofMinutes(10));
    assertThat(world.count(State.CONFIRMED)).isEqualTo(1_201);
    before = world.receiver.queries;
    world.run(ofHours(24));
    assertThat(world.receiver.queries).isEqualTo(before);
  }
}
