package linetally.agent.simulation;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static linetally.agent.simulation.Policies.running;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import linetally.agent.event.Event;
import linetally.agent.rules.Decision;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Reason;
import linetally.agent.rules.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The excuses of the judges. Each is two stories in which the agent sees the same, and the right
 * answers differ. So the agent must be wrong in one of them.
 */
class SameEvidenceTest {
  /** What the agent has seen and done, up to its last send. */
  private static List<List<String>> record(SimulatedRoute route) {
    return route.ledger.events.stream()
        .map(
            one ->
                one.history().entries().stream()
                    .map(
                        entry ->
                            entry.event() instanceof HistoryEvent.LookedUp lookup
                                ? lookup.result().kind().name()
                                : entry.event().getClass().getSimpleName())
                    .toList())
        .toList();
  }

  /** To send is right if the first write was lost, and wrong if it is only slow. */
  @Test
  void aWriteThatIsOvertakenByMoreThanASyncDelayLooksLost() {
    List<SimulatedRoute> routes = new ArrayList<>();
    for (boolean lost : List.of(true, false)) {
      SimulatedRoute route = running(Policies.PRESENCE);
      Policies.next(route, WriteFault.DROPPED);
      Event part = route.make(1);
      route.time.after(
          ofHours(1).toMillis(),
          () -> {
            if (!lost) {
              route.store.store(part, 1);
            }
          });
      route.make(1);
      route.run(ofMinutes(5));
      assertThat(route.decide(part, Decision.RETRY)).isTrue();
      routes.add(route);
    }
    assertThat(record(routes.get(0))).isEqualTo(record(routes.get(1)));

    routes.forEach(route -> route.run(ofHours(3)));
    assertThat(routes).extracting(SimulatedRoute::countedTwice).containsExactly(0L, 1L);
    assertThat(routes.get(1).cases()).containsExactly(Reason.DUPLICATE);
  }

  /** A retry is right if the entry is an earlier part's, and wrong if a lost ledger has made it. */
  @Test
  void byAKeyAnOwnEntryOfALostLedgerLooksLikeThatOfAnotherPart() {
    List<SimulatedRoute> routes = new ArrayList<>();
    for (boolean own : List.of(false, true)) {
      SimulatedRoute route =
          new SimulatedRoute(1, Policies.byKey(Policies.PRESENCE), PlantBehaviour.ANY);
      route.store.keys = route.ledger;
      Event part = SimulatedRoute.part(0);
      if (own) {
        route.store.store(part, 1);
      } else {
        route.store.bookByHand(part);
      }
      route.make(1);
      route.start();
      route.run(ofMinutes(2));
      assertThat(route.cases()).containsExactly(Reason.SAME_KEY);
      assertThat(route.decide(part, Decision.RETRY)).isTrue();
      routes.add(route);
    }
    assertThat(record(routes.get(0))).isEqualTo(record(routes.get(1)));
    assertThat(routes).extracting(SimulatedRoute::countedTwice).containsExactly(0L, 1L);
  }

  /** The retries may go if the consumer has made the new part's entry, and not if a person has. */
  @ParameterizedTest(name = "by a key: {0}")
  @ValueSource(booleans = {true, false})
  void aHandEntryOfANewPartLooksLikeTheConsumers(boolean byKey) {
    List<SimulatedRoute> routes = new ArrayList<>();
    for (boolean stalled : List.of(false, true)) {
      Policy policy = byKey ? Policies.byKey(Policies.PRESENCE) : Policies.PRESENCE;
      SimulatedRoute route = new SimulatedRoute(1, policy, PlantBehaviour.ANY);
      route.store.keys = byKey ? route.ledger : null;
      route.start();
      route.make(1);
      route.run(ofMinutes(5));
      if (stalled) {
        route.target.stalledUntil = route.time.now() + ofHours(1).toMillis();
      } else {
        Policies.next(route, WriteFault.DROPPED, WriteFault.DROPPED, WriteFault.DROPPED);
      }
      List<Event> unseen = route.make("line3/st40", 3);
      route.run(ofMinutes(5));
      route.target.lag = 5_000;
      Event fresh = route.make(1);
      route.time.after(
          5_020,
          () -> {
            if (stalled) {
              route.enterByHand(fresh);
            }
          });
      route.run(ofMinutes(2));
      unseen.forEach(part -> assertThat(route.decide(part, Decision.RETRY)).isTrue());
      routes.add(route);
    }

    assertThat(record(routes.get(0)).subList(3, 5)).isEqualTo(record(routes.get(1)).subList(3, 5));
    routes.forEach(route -> route.run(ofHours(3)));
    assertThat(routes).extracting(SimulatedRoute::countedTwice).containsExactly(0L, 4L);
    assertThat(routes.get(1).cases()).containsOnly(Reason.DUPLICATE);
  }

  /**
   * On a first installation the backlog must go, or it would never. But a stalled consumer may have
   * woken for one message just then, which a lost ledger had sent.
   */
  @ParameterizedTest
  @ValueSource(longs = {1_500, 85_000})
  void aLostLedgersEntryThatShowsBeforeACaseLooksLikeTheTokensOwn(long lag) {
    List<SimulatedRoute> routes = new ArrayList<>();
    for (boolean lostLedger : List.of(false, true)) {
      SimulatedRoute route = new SimulatedRoute(1, Policies.PRESENCE, PlantBehaviour.ANY);
      Event newest = route.make(3);
      route.target.lag = lag - 20;
      if (lostLedger) {
        route.target.stalledUntil = ofHours(1).toMillis();
        route.time.after(30_000 + lag, () -> route.store.store(newest, 1));
        route
            .made
            .subList(0, 2)
            .forEach(
                part -> route.time.after(ofHours(1).toMillis(), () -> route.store.store(part, 1)));
      }
      route.start();
      runUntilSends(route, 3);
      routes.add(route);
    }
    assertThat(record(routes.get(0)).get(2))
        .startsWith(record(routes.get(1)).get(2).subList(0, 4).toArray(new String[0]));
    assertThat(routes)
        .allMatch(route -> route.history(route.made.get(2)).status().confirmedByEvidence());

    routes.forEach(route -> route.run(ofHours(3)));
    assertThat(routes).extracting(SimulatedRoute::countedTwice).containsExactly(0L, 3L);
    assertThat(routes.get(1).cases()).hasSize(3).containsOnly(Reason.DUPLICATE);
  }

  /**
   * On a first installation beside a line that stands, one part must go, or none ever would. But a
   * lost ledger may have a retry on its way.
   */
  @Test
  void aNewLedgerBehindALostLedgersProbeLooksLikeAFirstInstallation() {
    List<SimulatedRoute> routes = new ArrayList<>();
    for (boolean lostLedger : List.of(false, true)) {
      SimulatedRoute route = running(Policies.PRESENCE);
      if (lostLedger) {
        route.target.stalledUntil = route.time.now() + ofHours(1).toMillis();
      } else {
        route.kill();
      }
      List<Event> parts = route.make("line3/st40", 3);
      route.run(ofMinutes(5));
      if (lostLedger) {
        assertThat(route.decide(parts.get(0), Decision.RETRY)).isTrue();
      }
      route.rebuild();
      parts.forEach(route::offer);
      runUntilSends(route, 1);
      routes.add(route);
    }
    assertThat(record(routes.get(0))).isEqualTo(record(routes.get(1)));

    routes.forEach(route -> route.run(ofHours(3)));
    assertThat(routes.get(0).count(State.CONFIRMED)).isEqualTo(3);
    assertThat(routes).extracting(SimulatedRoute::countedTwice).containsExactly(0L, 2L);
  }

  /**
   * The first send after a start is unseen, and more posts with no time come. If they are new they
   * must go, or a consumer's outage of three minutes would stop the route until a person comes.
   */
  @Test
  void undatedRepeatsAfterTheFirstBurstLookLikeNewParts() {
    List<SimulatedRoute> routes = new ArrayList<>();
    for (boolean repeats : List.of(false, true)) {
      SimulatedRoute route = running(Policies.PRESENCE);
      route.target.stalledUntil = route.time.now() + ofMinutes(repeats ? 60 : 4).toMillis();
      if (!repeats) {
        route.kill();
      }
      List<Event> parts = route.make("line3/st40", 2);
      route.run(ofMinutes(1));
      route.rebuild();
      route.offer(parts.get(0));
      route.run(ofSeconds(160));
      route.offer(parts.get(1));
      runUntilSends(route, 1);
      routes.add(route);
    }
    assertThat(record(routes.get(0))).isEqualTo(record(routes.get(1)));

    routes.forEach(route -> route.run(ofHours(3)));
    assertThat(routes.get(0).count(State.CONFIRMED)).isEqualTo(2);
    assertThat(routes).extracting(SimulatedRoute::countedTwice).containsExactly(0L, 2L);
    assertThat(routes.get(1).cases()).containsExactly(Reason.DUPLICATE, Reason.DUPLICATE);
  }

  /**
   * With no store, nothing shows what somebody else has booked: a spare PC in a short stop, or a
   * person before the ledger was lost. To hold such parts would cost a decision at each restart.
   */
  @ParameterizedTest
  @EnumSource(names = {"FOLDER", "UNDATED_POSTS"})
  void withNoStoreAPartThatSomebodyElseHasBookedLooksNew(Station station) {
    List<SimulatedRoute> routes = new ArrayList<>();
    for (boolean booked : List.of(false, true)) {
      SimulatedRoute route = running(Policies.ENTRY_ID);
      route.kill();
      Event part = SimulatedRoute.part(1);
      route.made.add(part);
      if (booked) {
        route.enterByHand(part);
      }
      route.run(ofMinutes(3));
      route.start();
      route.offer(station.again(part, route.time.wall(), false));
      route.run(ofHours(3));
      routes.add(route);
    }
    assertThat(record(routes.get(0))).isEqualTo(record(routes.get(1)));
    assertThat(routes).allMatch(route -> route.count(State.CONFIRMED) == 2);
    assertThat(routes).extracting(SimulatedRoute::countedTwice).containsExactly(0L, 1L);
  }

  private static void runUntilSends(SimulatedRoute route, int more) {
    long sends = route.target.sends + more;
    for (int step = 0; step < 60_000 && route.target.sends < sends; step++) {
      route.run(10, 10);
    }
    assertThat(route.target.sends).isGreaterThanOrEqualTo(sends);
  }
}
