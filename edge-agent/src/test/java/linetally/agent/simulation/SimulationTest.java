package linetally.agent.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.Decision;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.Permission;
import linetally.agent.rules.Reason;
import linetally.agent.rules.ReasonDetail;
import linetally.agent.rules.State;
import org.junit.jupiter.api.Test;

/** The real rules and the real route loop, under faults that all follow from a seed. */
class SimulationTest {
  private static final long SEEDS = Long.getLong("seeds", 3_000);
  private static final long FIRST = Long.getLong("first", 0);
  private static final Long ONE_SEED = Long.getLong("seed");

  @Test
  void theGuaranteeHoldsUnderEverySeed() {
    if (ONE_SEED != null) {
      FaultRun run = new FaultRun(ONE_SEED);
      try {
        assertThat(run.run()).isNotEmpty();
      } finally {
        System.out.println(run.story());
      }
      return;
    }
    Map<String, LongAdder> reached = new ConcurrentSkipListMap<>();
    Map<Long, String> failed = new ConcurrentSkipListMap<>();
    AtomicLong done = new AtomicLong();
    LongStream.range(FIRST, FIRST + SEEDS)
        .parallel()
        .forEach(
            seed -> {
              try {
                new FaultRun(seed)
                    .run()
                    .forEach(
                        what -> reached.computeIfAbsent(what, key -> new LongAdder()).increment());
              } catch (AssertionError | RuntimeException e) {
                failed.put(seed, e.toString());
                System.out.println("Seed " + seed + ": " + e);
              }
              long count = done.incrementAndGet();
              if (count % 10_000 == 0) {
                System.out.println(count + " of " + SEEDS + " seeds");
              }
            });
    System.out.println("Seeds that reached each rule and fault: " + reached);
    assertThat(failed).as("See the story of a seed with -Dtest=SimulationTest -Dseed=N").isEmpty();
    assertThat(reached.keySet()).containsAll(everything());
  }

  @Test
  void aSeedAlwaysTellsTheSameStory() {
    for (long seed = 0; seed < 20; seed++) {
      FaultRun first = new FaultRun(seed);
      FaultRun second = new FaultRun(seed);
      assertThat(first.run()).isEqualTo(second.run());
      assertThat(first.story()).isEqualTo(second.story());
    }
  }

  private static List<String> everything() {

    return Stream.of(
            named("write", Arrays.stream(WriteFault.values())),
            named("fault", Arrays.stream(FaultPlan.Fault.values())),
            named("crash", Arrays.stream(SimulatedRoute.Point.values())),
            named("permission", Arrays.stream(Permission.Basis.values())),
            named(
                "incident",
                EnumSet.range(
                    Incident.Kind.TARGET_UNREACHABLE, Incident.Kind.DECLARATION_CONTRADICTED)
                    .stream()),
            named("case", Arrays.stream(Reason.values())),
            named("decision", Arrays.stream(Decision.values())),
            named("confirmed by", Arrays.stream(DeliveryStatus.Confirmer.values())),
            named(
                "state",
                Stream.of(
                    State.READY,
                    State.SENDING,
                    State.ACCEPTED,
                    State.UNKNOWN,
                    State.CANCELLED,
                    State.REMEDIATED)),
            named(
                "cause",
                Stream.of(
                    ReasonDetail.Code.FIELDS_DIFFER,
                    ReasonDetail.Code.KEY_TAKEN,
                    ReasonDetail.Code.NOTHING_COMPARED,
                    ReasonDetail.Code.OWNER_UNKNOWN,
                    ReasonDetail.Code.LEDGER_WENT_BACK)),
            Stream.of(
                "entry expired",
                "doubled by a lost ledger",
                "doubled with a retry",
                "stale decision",
                "duplicate by others",
                "duplicate by a false declaration"))
        .flatMap(Function.identity())
        .toList();
  }

  private static Stream<String> named(String kind, Stream<?> values) {
    return values.map(value -> kind + " " + value);
  }
}
