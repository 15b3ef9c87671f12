package linetally.agent.simulation;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static linetally.agent.simulation.Policies.next;
import static linetally.agent.simulation.Policies.running;
import static linetally.agent.simulation.Policies.shift;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import linetally.agent.event.Event;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.Permission;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Reason;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a route mends by itself, and what it must not, in simulated time. */
class ResendsTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void behindAGuardNoLaterPartOvertakesOneWhoseSendWasCut(boolean becomesACase) {
    SimulatedRoute route = Policies.running(Policies.GUARD, PlantBehaviour.of(Policies.GUARD));
    Policies.next(route, WriteFault.REQUEST_LOST);
    Event first = route.make(1);
    route.run(1_000, 50);
    for (int step = 0; step < 1_000 && route.history(first).lastEffective() == null; step++) {
      route.run(50, 50);
    }
    route.store.down = becomesACase;
    Event second = route.make(1);
    route.run(ofMinutes(5));
    route.store.down = false;
    route.run(ofMinutes(5));

    assertThat(route.history(first).effective()).hasSize(2);
    assertThat(route.history(second).effective().get(0).start().send())
        .isGreaterThan(route.history(first).lastEffective().start().send());
  }

  static Stream<Policy> declarations() {
    return Stream.of(Policies.ORDERED, Policies.BOUNDED, Policies.FOREVER, Policies.ONE_HOUR);
  }

  @ParameterizedTest
  @MethodSource("declarations")
  void aDroppedWriteIsResentAndThenWatchedForSevenDays(Policy policy) {
    SimulatedRoute route = running(policy);
    next(route, WriteFault.DROPPED);
    Event dropped = route.make(1);
    shift(route, 30);
    assertThat(route.history(dropped).attempts())
        .extracting(attempt -> attempt.start().permission().basis() == Permission.Basis.NO_EFFECT)
        .containsExactly(true, false);
    assertThat(route.count(State.CONFIRMED)).isEqualTo(route.store.entries()).isEqualTo(32);

    route.run(Duration.ofDays(6));
    assertThat(route.ledger.nextDue()).isNotEqualTo(RouteTime.NEVER);
    route.run(ofHours(25));
    assertThat(route.ledger.nextDue()).isEqualTo(RouteTime.NEVER);
  }

  @ParameterizedTest
  @MethodSource("declarations")
  void anEventThatIsAlwaysDroppedStopsAtTheCap(Policy policy) {
    SimulatedRoute route = running(policy);
    Event dropped = route.make(1);
    route.target.faults = event -> event == dropped ? WriteFault.DROPPED : WriteFault.NONE;
    shift(route, 900);
    List<Attempt> attempts = route.history(dropped).attempts();
    assertThat(attempts).hasSize(policy.maxAttempts());
    assertThat(attempts.get(2).began().millis() - attempts.get(1).ended().millis())
        .isGreaterThanOrEqualTo(2 * policy.syncDelay());
    assertThat(route.cases()).containsExactly(Reason.ATTEMPTS_EXHAUSTED);
  }

  @Test
  void anEventThatBreaksTheConnectionUsesUpOnlyItsOwnAttempts() {
    SimulatedRoute route = running(Policies.FOREVER);
    Event poison = route.make(1);
    route.make(40);
    Set<Long> broken = new HashSet<>();
    route.target.faults =
        event -> {
          if (event == poison) {
            broken.add(route.time.now());
          }
          return broken.contains(route.time.now()) ? WriteFault.BREAKS_CONNECTION : WriteFault.NONE;
        };
    shift(route, 900);
    assertThat(route.cases()).containsExactly(Reason.ATTEMPTS_EXHAUSTED);
    assertThat(route.count(State.CONFIRMED)).isEqualTo(route.made.size() - 1);
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void withoutAnAnchorNothingIsResent(boolean ordered, boolean purged) {
    SimulatedRoute route = running(ordered ? Policies.ORDERED : Policies.BOUNDED);
    route.target.afterSend = event -> route.store.down = true;
    Event stored = route.make(1);
    route.run(ofMinutes(1));
    route.target.afterSend = event -> {};
    route.store.purgeOlderThan(purged ? 0 : ofHours(1).toMillis());
    route.store.wrongDatabase = !purged;
    route.store.down = false;
    shift(route, 600);
    assertThat(route.history(stored).status().reason()).isEqualTo(Reason.NOT_SEEN);
    assertThat(route.target.sends).isEqualTo(route.store.entries());
    assertThat(route.countedTwice()).isZero();
    assertThat(route.incidents()).isEqualTo(purged ? List.of() : List.of(Incident.Kind.SILENT));
  }

  @Test
  void aReceiverThatHasForgottenGetsNoResend() {
    SimulatedRoute route = running(Policies.ONE_HOUR);
    next(route, WriteFault.REQUEST_LOST);
    route.make(1);
    route.run(Duration.ofSeconds(1));
    route.target.setDown(true);
    route.run(ofHours(2));
    route.target.setDown(false);
    shift(route, 100);
    assertThat(route.cases()).containsExactly(Reason.NOT_SEEN);
    assertThat(route.target.sends).isEqualTo(route.made.size());
  }

  @Test
  void aDuplicateStopsResendsUntilAPersonResumes() {
    SimulatedRoute route = running(Policies.BOUNDED, PlantBehaviour.ANY);
    route.target.stalledUntil = route.time.now() + 70_000;
    route.make(1);
    route.run(ofMinutes(5));
    assertThat(route.cases()).containsExactly(Reason.DUPLICATE);
    assertThat(route.incidents()).containsExactly(Incident.Kind.DECLARATION_CONTRADICTED);

    next(route, WriteFault.DROPPED);
    Event dropped = route.make(1);
    shift(route, 50);
    route.kill();
    route.start();
    shift(route, 50);
    assertThat(route.history(dropped).status().reason()).isEqualTo(Reason.NOT_SEEN);

    CompletableFuture<?> resumed = route.loop.resume();
    shift(route, 110);
    assertThat(resumed).isCompleted();
    assertThat(route.history(dropped).status().state()).isEqualTo(State.CONFIRMED);
  }

  @Test
  void anArrivalPastTheBoundContradictsItBeforeAnyHarmIsDone() {
    SimulatedRoute route = running(Policies.BOUNDED, PlantBehaviour.ANY);
    route.target.stalledUntil = route.time.now() + 45_000;
    route.make(1);
    route.run(ofMinutes(5));
    assertThat(route.count(State.CONFIRMED)).isEqualTo(route.target.sends).isEqualTo(2);
    assertThat(route.incidents()).containsExactly(Incident.Kind.DECLARATION_CONTRADICTED);
  }

  @Test
  void anEventInDoubtDoesNotFollowItsRouteToAnotherTarget() {
    SimulatedRoute route = running(Policies.FOREVER);
    next(route, WriteFault.DROPPED);
    route.make(1);
    route.run(Duration.ofSeconds(5));
    route.kill();
    route.target.destination = "another topic";
    route.start();
    shift(route, 100);
    assertThat(route.cases()).containsExactly(Reason.ROUTE_CHANGED);
    assertThat(route.target.sends).isEqualTo(route.made.size());
  }

  /** Two hours either way, and a boot in the year 2000. */
  @ParameterizedTest
  @ValueSource(longs = {7_200_000, -7_200_000, -843_000_000_000L})
  void aStepOfTheWallClockChangesNothing(long step) {
    assertThat(aDayWithClockSteps(step))
        .isEqualTo(aDayWithClockSteps(0))
        .anyMatch(line -> line.contains("BOUNDED"));
  }

  private static List<String> aDayWithClockSteps(long step) {
    SimulatedRoute route = running(Policies.BOUNDED);
    for (int i = 0; i < 4; i++) {
      next(route, WriteFault.DROPPED, WriteFault.REPLY_LOST);
      shift(route, 3);
      route.time.wallOffset += i % 2 == 0 ? step : -step;
      if (i >= 2) {
        route.kill();
        route.start();
      }
      shift(route, 60);
    }
    route.run(ofHours(24));
    assertThat(route.count(State.CONFIRMED))
        .isEqualTo(route.store.entries())
        .isEqualTo(route.made.size());
    return route.ledger.events.stream()
        .flatMap(delivery -> delivery.history().entries().stream())
        .map(entry -> entry.at().millis() + " " + entry.event())
        .toList();
  }
}
