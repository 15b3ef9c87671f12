package linetally.agent.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Policy.Confidence;
import linetally.agent.rules.State;

/** Routes with the default limits and a sync delay of 30 s. */
final class Policies {
  static final Policy PRESENCE = of(0, true, Confidence.PRESENCE);
  static final Policy ORDERED = of(0, true, Confidence.ORDERED);
  static final Policy BOUNDED = of(0, false, Confidence.BOUNDED);
  static final Policy FOREVER = of(Policy.FOREVER, true, Confidence.PRESENCE);
  static final Policy ONE_HOUR = of(3_600_000, false, Confidence.PRESENCE);

  static final Policy ENTRY_ID = of(0, false, Confidence.NONE);
  static final Policy NO_STORE = of(0, true, Confidence.NOT_WANTED);
  static final Policy SHORT_RETENTION =
      new Policy(
          0,
          true,
          Confidence.PRESENCE,
          30_000,
          400_000,
          3,
          500,
          90_000,
          300_000,
          Policy.Guarding.NONE,
          false);
  static final Policy GUARD =
      new Policy(
          Policy.FOREVER,
          false,
          Confidence.PRESENCE,
          30_000,
          Policy.FOREVER,
          10,
          500,
          90_000,
          300_000,
          Policy.Guarding.ALONE,
          false);

  private Policies() {}

  static Policy byKey(Policy policy) {
    return new Policy(
        policy.deduplicates(),
        policy.takeover(),
        policy.confidence(),
        policy.syncDelay(),
        policy.retention(),
        policy.maxAttempts(),
        policy.maxUnconfirmed(),
        policy.reviewAfter(),
        policy.recheckAfter(),
        policy.guarding(),
        true);
  }

  private static Policy of(long deduplicates, boolean takeover, Confidence confidence) {
    return new Policy(
        deduplicates,
        takeover,
        confidence,
        30_000,
        Policy.FOREVER,
        deduplicates == Policy.FOREVER ? 10 : 3,
        500,
        90_000,
        300_000,
        Policy.Guarding.NONE,
        false);
  }

  /**
   * A world that has started up, is past its first burst, and has confirmed one part, which can be
   * the anchor.
   */
  static SimulatedRoute running(Policy policy) {
    return running(policy, PlantBehaviour.of(policy));
  }

  static SimulatedRoute running(Policy policy, PlantBehaviour plant) {
    SimulatedRoute route = new SimulatedRoute(1, policy, plant);
    route.start();
    route.station = Station.FOLDER;
    route.make(1);
    route.station = null;
    route.run(Duration.ofMinutes(3));
    assertThat(route.count(State.CONFIRMED)).isEqualTo(1);
    return route;
  }

  /** The next writes meet these fates in turn, and all later ones are fine. */
  static void next(SimulatedRoute route, WriteFault... fates) {
    Deque<WriteFault> planned = new ArrayDeque<>(List.of(fates));
    route.target.faults = event -> planned.isEmpty() ? WriteFault.NONE : planned.remove();
  }

  /** Makes a part every six seconds. */
  static void shift(SimulatedRoute route, int parts) {
    for (int i = 0; i < parts; i++) {
      route.make(1);
      route.run(6_000, 6_000);
    }
  }
}
