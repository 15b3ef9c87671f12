package linetally.agent.stations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.common.base.Throwables;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import linetally.agent.support.Words;
import org.junit.jupiter.api.Test;

/** The real sources against modelled stations, under troubles that all follow from a seed. */
class StationSimulationTest {
  private static final long SEEDS = Long.getLong("seeds", 1_000);
  private static final long FIRST = Long.getLong("first", 0);
  private static final Long ONE_SEED = Long.getLong("seed");

  private final Set<String> reached = ConcurrentHashMap.newKeySet();
  private final Multiset<String> quietSeeds = ConcurrentHashMultiset.create();
  private final Multiset<String> alarms = ConcurrentHashMultiset.create();
  private final Map<Long, String> failures = new ConcurrentSkipListMap<>();

  @Test
  void everyPartIsCountedHeldOrInsideAGap() {
    if (ONE_SEED != null) {
      assertThatCode(() -> new StationRun(ONE_SEED, line -> System.out.println(line.get())).run())
          .doesNotThrowAnyException();
      return;
    }
    AtomicLong done = new AtomicLong();
    LongStream.range(FIRST, FIRST + SEEDS)
        .parallel()
        .forEach(
            seed -> {
              run(seed);
              long count = done.incrementAndGet();
              if (count % 10_000 == 0) {
                System.out.println(count + " of " + SEEDS + " seeds");
              }
            });
    new TreeSet<>(quietSeeds)
        .forEach(
            kind ->
                System.out.printf(
                    "Seeds with a case or a gap: %s: %d of %d%n",
                    kind, alarms.count(kind), quietSeeds.count(kind)));
    assertThat(failures.entrySet().stream().limit(25).map(failure -> "\n" + failure))
        .as(
            "%d seeds fail. See one's story with -Dtest=StationSimulationTest -Dseed=N",
            failures.size())
        .isEmpty();
    assertThat(reached)
        .containsAll(Arrays.stream(StationFault.values()).map(StationFault::name).toList())
        .contains(
            "a restore",
            "RealDelivery",
            "a case of counter",
            "a case of Boolean handshake with reset",
            "a gap of a pulse",
            "a gap of a state tag",
            "a gap of handshake with ack",
            "a gap of MQTT at QoS 1",
            "a gap of a circular log",
            "a case of files of a buffered writer");
  }

  private void run(long seed) {
    StationRun run = new StationRun(seed, line -> {});
    try {
      boolean alarm = run.run();
      reached.addAll(run.reached);
      if (run.weather != StationRun.Weather.TROUBLE) {
        String kind =
            run.station.kind()
                + ", "
                + Words.of(run.weather)
                + (run.hasTotal ? ", with total" : "");
        quietSeeds.add(kind);
        alarms.add(kind, alarm ? 1 : 0);
        if (alarm
            && run.station.canProve()
            && (run.weather == StationRun.Weather.CALM || run.station.keepsPartsForTheAgent())) {
          throw new AssertionError("there is no false alarm");
        }
      }
    } catch (AssertionError | RuntimeException e) {
      failures.put(
          seed,
          (e instanceof AssertionError ? e.getMessage() : Throwables.getStackTraceAsString(e))
              + " ("
              + run.station.kind()
              + ")");
    }
  }

  @Test
  void aSeedAlwaysTellsTheSameStory() {
    for (long seed = 0; seed < 30; seed++) {
      assertThat(story(seed)).isNotEmpty().isEqualTo(story(seed));
    }
  }

  /** Without the random generations in the ids. */
  private static List<String> story(long seed) {
    List<String> lines = new ArrayList<>();
    new StationRun(seed, line -> lines.add(line.get().replaceAll("g[0-9a-f]{12}", "g"))).run();
    return lines;
  }
}
