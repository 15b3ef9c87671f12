package linetally.simulator.drill;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import linetally.simulator.plant.Background;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Faults;
import linetally.simulator.plant.Plant;
import linetally.simulator.rig.Postgres;
import linetally.simulator.rig.Scratch;
import linetally.simulator.rig.Tally;
import linetally.simulator.rig.Wait;

/** Feeds every row the same parts under the same faults, and kills the gateways while they send. */
public final class Drill {
  private static final int REQUEST = 100;

  /**
   * Each of these hits this share of the writes, or as much more as a short drill needs to see it.
   */
  private static final double RATE = 0.001;

  private static final List<Fault> PER_WRITE =
      List.of(
          Fault.LOSE_REPLY, Fault.LOSE_REQUEST, Fault.ACT_LATE, Fault.DROP, Fault.ACT_THEN_FAIL);
  private static final List<Fault> OUTAGES =
      List.of(Fault.STALL_CONSUMER, Fault.CUT_LINK, Fault.STORE_DOWN);
  private static final long OUTAGE = 1_500;

  private final long seed;
  private final int events;
  private final int kills;
  private final PrintWriter progress;
  private final SplittableRandom random;
  private final Map<DrillRow, Plant> plants = new LinkedHashMap<>();
  private final Map<DrillRow, List<String>> made = new ConcurrentHashMap<>();

  public Drill(long seed, int events, int kills, PrintWriter progress) {
    this.seed = seed;
    this.events = events;
    this.kills = kills;
    this.progress = progress;
    this.random = new SplittableRandom(seed);
  }

  public Report run(Path launcher) throws IOException {
    long began = System.nanoTime();
    List<Report.Row> rows = underFaults(launcher);
    List<Report.StallRow> stalls = new ArrayList<>();
    for (StallDrill.Mishap mishap : StallDrill.Mishap.values()) {
      try (StallDrill drill = new StallDrill(launcher)) {
        stalls.addAll(drill.run(mishap, progress));
      }
    }
    return new Report(
        seed, events, kills, Duration.ofNanos(System.nanoTime() - began).toSeconds(), rows, stalls);
  }

  private List<Report.Row> underFaults(Path launcher) throws IOException {
    boolean hasDatabase = Postgres.programs().isPresent();
    if (!hasDatabase) {
      progress.println("The SQL rows are left out, because PostgreSQL is not installed.");
    }
    List<DrillRow> all =
        DrillRow.all().stream()
            .filter(row -> hasDatabase || row.via() != DrillRow.Via.SQL)
            .toList();
    progress.println("Starting a plant for each of " + all.size() + " rows...");
    try (Scratch folder = Scratch.create("drill");
        DrillDatabase database = new DrillDatabase(folder.path())) {
      for (DrillRow row : all) {
        Plant plant =
            Plant.start(
                Plant.Settings.loopback(
                    row.mqtt(), row.via() == DrillRow.Via.OPCUA, row.uniqueKey(), seed));
        // A commit has many events.
        double share =
            row.via() == DrillRow.Via.SQL
                ? Math.min(0.1, Math.max(0.01, 20.0 / events))
                : Math.min(0.02, Math.max(RATE, 3.0 / events));
        plants.put(row, plant);
        made.put(row, new ArrayList<>());
        PER_WRITE.forEach(
            fault ->
                plant.faults().on(fault, Faults.Rule.ALWAYS.share(share).lateBy(DrillRow.LATE)));
      }
      try (Gateways gateways = new Gateways(launcher, folder.path(), plants, database)) {
        for (int round = 0; round <= kills; round++) {
          round(round, gateways);
        }
        progress.println("Waiting for every row to come to rest...");
        gateways.awaitRest();
        for (DrillRow row : all) {
          if (row.via() == DrillRow.Via.SQL) {
            database.copyTo(requireNonNull(plants.get(row)), row, requireNonNull(made.get(row)));
          }
        }
        return rows(gateways.cases().keySet());
      }
    } finally {
      plants.values().forEach(Plant::close);
    }
  }

  /**
   * Makes a share of the parts. Each round but the last has a kill, somewhere in the middle of
   * them.
   */
  private void round(int round, Gateways gateways) throws IOException {
    int first = (int) ((long) events * round / (kills + 1));
    int end = (int) ((long) events * (round + 1) / (kills + 1));
    Wait.until(
        "the routes to start",
        Duration.ofMinutes(2),
        () ->
            !Set.of("starting", "connecting").stream()
                .anyMatch(gateways.agent().status().findValuesAsText("condition")::contains));
    long storedBefore = stored();
    FutureTask<Boolean> making = new FutureTask<>(() -> make(first, end, gateways));
    Background.thread(making).start();
    long share =
        (end - first)
            * plants.keySet().stream().filter(row -> row.via() != DrillRow.Via.SQL).count();
    awaitStored(storedBefore + (long) (share * random.nextDouble(0.05, 0.3)));
    Fault outage = OUTAGES.get(round % OUTAGES.size());
    plants.values().forEach(plant -> plant.faults().on(outage));
    Background.pause(OUTAGE);
    plants.values().forEach(plant -> plant.faults().off(outage));
    if (round < kills) {
      awaitStored(
          Math.max(stored() + 1, storedBefore + (long) (share * random.nextDouble(0.4, 0.9))));
      gateways.kill();
      gateways.start();
    }
    try {
      making.get();
    } catch (ExecutionException | InterruptedException e) {
      throw new IOException(
          "Making the parts failed: " + requireNonNullElse(e.getCause(), e).getMessage(), e);
    }
    progress.printf(
        "Made %d of %d in each row; %d of %d kills.%n",
        end, events, Math.min(kills, round + 1), kills);
  }

  private boolean make(int first, int end, Gateways gateways) throws IOException {
    for (int from = first; from < end; from += REQUEST) {
      for (DrillRow row : plants.keySet()) {
        requireNonNull(made.get(row))
            .addAll(gateways.producer(row).make(from, Math.min(REQUEST, end - from)));
      }
    }
    return true;
  }

  private long stored() {
    return plants.values().stream().mapToLong(plant -> plant.store().actionIds()).sum();
  }

  private void awaitStored(long count) throws IOException {
    Wait.atMost(Duration.ofSeconds(10), () -> stored() >= count);
  }

  private List<Report.Row> rows(Set<String> cases) {
    List<Report.Row> rows = new ArrayList<>();
    plants.forEach(
        (row, plant) ->
            rows.add(
                new Report.Row(
                    row.via().title,
                    row.strategy() == null,
                    row.title(),
                    row.mendsEverything(),
                    Tally.count(
                        requireNonNull(made.get(row)),
                        actionId -> plant.store().held(actionId).size(),
                        cases),
                    PER_WRITE.stream().mapToLong(plant.faults()::hits).sum())));
    return rows;
  }
}
