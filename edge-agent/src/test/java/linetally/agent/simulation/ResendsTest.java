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
import linetally.agent.ledger.Incident;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.Moment;
import linetally.agent.rules.Permission;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Reason;
import linetally.agent.rules.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a route mends by itself, and what it must not, in simulated time. */
class ResendsTest {
  static Stream<Policy> declarations() {
    return Stream.of(Policies.ORDERED, Policies.BOUNDED, Policies.FOREVER, Policies.ONE_HOUR);
  }

  @ParameterizedTest
  @MethodSource("declarations")
  void aDroppedWriteIsResentAndThenWatchedForSevenDays(Policy policy) {
    World world = running(policy);
    next(world, Fate.DROPPED);
    Event dropped = world.make(1);
    shift(world, 30);
    assertThat(world.history(dropped).attempts())
        .extracting(attempt -> attempt.start().permission().basis() == Permission.Basis.NO_EFFECT)
        .containsExactly(true, false);
    assertThat(world.count(State.CONFIRMED)).isEqualTo(world.receiver.entries()).isEqualTo(32);

    world.run(Duration.ofDays(6));
    assertThat(world.ledger.nextDue()).isNotEqualTo(Moment.NEVER);
    world.run(ofHours(25));
    assertThat(world.ledger.nextDue()).isEqualTo(Moment.NEVER);
  }

  @ParameterizedTest
  @MethodSource("declarations")
  void anEventThatIsAlwaysDroppedStopsAtTheCap(Policy policy) {
    World world = running(policy);
    Event dropped = world.make(1);
    world.path.fates = event -> event == dropped ? Fate.DROPPED : Fate.FINE;
    shift(world, 900);
    List<Attempt> attempts = world.history(dropped).attempts();
    assertThat(attempts).hasSize(policy.maxAttempts());
    assertThat(attempts.get(2).began().millis() - attempts.get(1).ended().millis())
        .isGreaterThanOrEqualTo(2 * policy.syncDelay());
    assertThat(world.cases()).containsExactly(Reason.ATTEMPTS_EXHAUSTED);
  }

  @Test
  void anEventThatBreaksTheConnectionUsesUpOnlyItsOwnAttempts() {
    World world = running(Policies.FOREVER);
    Event poison = world.make(1);
    world.make(40);
    Set<Long> broken = new HashSet<>();
    world.path.fates =
        event -> {
          if (event == poison) {
            broken.add(world.time.now());
          }
          return broken.contains(world.time.now()) ? Fate.BREAKS_CONNECTION : Fate.FINE;
        };
    shift(world, 900);
    assertThat(world.cases()).containsExactly(Reason.ATTEMPTS_EXHAUSTED);
    assertThat(world.count(State.CONFIRMED)).isEqualTo(world.made.size() - 1);
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void withoutAnAnchorNothingIsResent(boolean ordered, boolean purged) {
    World world = running(ordered ? Policies.ORDERED : Policies.BOUNDED);
    world.path.afterSend = event -> world.receiver.down = true;
    Event stored = world.make(1);
    world.run(ofMinutes(1));
    world.path.afterSend = event -> {};
    world.receiver.purgeOlderThan(purged ? 0 : ofHours(1).toMillis());
    world.receiver.wrongDatabase = !purged;
    world.receiver.down = false;
    shift(world, 600);
    assertThat(world.history(stored).standing().reason()).isEqualTo(Reason.NOT_SEEN);
    assertThat(world.path.sends).isEqualTo(world.receiver.entries());
    assertThat(world.countedTwice()).isZero();
    assertThat(world.incidents()).isEqualTo(purged ? List.of() : List.of(Incident.Kind.SILENT));
  }

  @Test
  void aReceiverThatHasForgottenGetsNoResend() {
    World world = running(Policies.ONE_HOUR);
    next(world, Fate.REQUEST_LOST);
    world.make(1);
    world.run(Duration.ofSeconds(1));
    world.path.setDown(true);
    world.run(ofHours(2));
    world.path.setDown(false);
    shift(world, 100);
    assertThat(world.cases()).containsExactly(Reason.NOT_SEEN);
    assertThat(world.path.sends).isEqualTo(world.made.size());
  }

  @Test
  void aDuplicateStopsResendsUntilAPersonResumes() {
    World world = running(Policies.BOUNDED, new Truth(0, false, false, false));
    world.path.stalledUntil = world.time.now() + 70_000;
    world.make(1);
    world.run(ofMinutes(5));
    assertThat(world.cases()).containsExactly(Reason.DUPLICATE);
    assertThat(world.incidents()).containsExactly(Incident.Kind.DECLARATION_CONTRADICTED);

    next(world, Fate.DROPPED);
    Event dropped = world.make(1);
    shift(world, 50);
    world.kill();
    world.start();
    shift(world, 50);
    assertThat(world.history(dropped).standing().reason()).isEqualTo(Reason.NOT_SEEN);

    CompletableFuture<Boolean> resumed = world.loop.resume();
    shift(world, 110);
    assertThat(resumed).isCompletedWithValue(true);
    assertThat(world.history(dropped).standing().state()).isEqualTo(State.CONFIRMED);
  }

  @Test
  void anArrivalPastTheBoundContradictsItBeforeAnyHarmIsDone() {
    World world = running(Policies.BOUNDED, new Truth(0, false, false, false));
    world.path.stalledUntil = world.time.now() + 45_000;
    world.make(1);
    world.run(ofMinutes(5));
    assertThat(world.count(State.CONFIRMED)).isEqualTo(world.path.sends).isEqualTo(2);
    assertThat(world.incidents()).containsExactly(Incident.Kind.DECLARATION_CONTRADICTED);
  }

  @Test
  void anEventInDoubtDoesNotFollowItsRouteToAnotherTarget() {
    World world = running(Policies.FOREVER);
    next(world, Fate.DROPPED);
    world.make(1);
    world.run(Duration.ofSeconds(5));
    world.kill();
    world.path.destination = "another topic";
    world.start();
    shift(world, 100);
    assertThat(world.cases()).containsExactly(Reason.ROUTE_CHANGED);
    assertThat(world.path.sends).isEqualTo(world.made.size());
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
    World world = running(Policies.BOUNDED);
    for (int i = 0; i < 4; i++) {
      next(world, Fate.DROPPED, Fate.REPLY_LOST);
      shift(world, 3);
      world.time.wallOffset += i % 2 == 0 ? step : -step;
      if (i >= 2) {
        world.kill();
        world.start();
      }
      shift(world, 60);
    }
    world.run(ofHours(24));
    assertThat(world.count(State.CONFIRMED))
        .isEqualTo(world.receiver.entries())
        .isEqualTo(world.made.size());
    return world.ledger.events.stream()
        .flatMap(recorded -> recorded.history().notes().stream())
        .map(note -> note.at().millis() + " " + note.fact())
        .toList();
  }
}
