package linetally.simulator.drill;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import linetally.simulator.plant.Background;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Plant;
import linetally.simulator.rig.Scratch;
import linetally.simulator.rig.Tally;
import linetally.simulator.rig.Wait;

/** One mishap while the consumer is stalled, and the broker holds every gateway's sends. */
final class StallDrill implements AutoCloseable {
  /** What happens during the stall. */
  enum Mishap {
    /** The PC's data is lost, and the station repeats its parts. */
    REBUILT_PC("rebuilt PC"),
    /** A person does not find the parts in the store, and has them all sent again. */
    HASTY_RETRY("hasty retry");

    final String title;

    Mishap(String title) {
      this.title = title;
    }
  }

  static final int PARTS = 100;

  /** How long the stall lasts after the mishap. */
  private static final long STALL = 12 * DrillRow.SYNC_DELAY;

  private final Path launcher;
  private final Scratch folder = Scratch.create("drill");
  private final Map<DrillRow, Plant> plants = new LinkedHashMap<>();
  private final Map<DrillRow, List<String>> made = new HashMap<>();

  StallDrill(Path launcher) throws IOException {
    this.launcher = launcher;
  }

  List<Report.StallRow> run(Mishap mishap, PrintWriter progress) throws IOException {
    progress.println("A " + mishap.title + " behind a stalled consumer...");
    for (DrillRow row : DrillRow.all()) {
      if (row.name().matches("mqtt-(presence|forever)") || (row.mqtt() && row.strategy() != null)) {
        Plant plant = Plant.start(Plant.Settings.loopback(true, false, row.uniqueKey(), 1));
        plants.put(row, plant);
      }
    }
    Path first = Files.createDirectory(folder.path().resolve("first"));
    try (Gateways gateways = new Gateways(launcher, first, plants, null)) {
      make(gateways);
      if (mishap == Mishap.HASTY_RETRY) {
        retryAll(gateways);
        return finish(mishap, gateways);
      }
      gateways.kill();
    }
    try (Gateways rebuilt =
        new Gateways(
            launcher, Files.createDirectory(folder.path().resolve("rebuilt")), plants, null)) {
      make(rebuilt);
      return finish(mishap, rebuilt);
    }
  }

  private void make(Gateways gateways) throws IOException {
    if (made.isEmpty()) {
      // One part gets through first, so that each route is in full flow when the stall begins.
      for (DrillRow row : plants.keySet()) {
        gateways.producer(row).make(PARTS, 1);
      }
      Wait.until(
          "the first parts",
          Duration.ofMinutes(1),
          () -> gateways.count("confirmed") == 2 && gateways.usualWaiting() == 0);
      setStall(true);
    }
    boolean repeat = !made.isEmpty();
    for (DrillRow row : plants.keySet()) {
      made.put(row, gateways.producer(row).make(0, PARTS));
    }
    if (!repeat) {
      Wait.until(
          "the parts to be sent",
          Duration.ofMinutes(1),
          () -> gateways.count("review") >= PARTS && gateways.usualWaiting() == 0);
    }
  }

  private void setStall(boolean on) {
    for (Plant plant : plants.values()) {
      if (on) {
        plant.faults().on(Fault.STALL_CONSUMER);
      } else {
        plant.faults().off(Fault.STALL_CONSUMER);
      }
    }
  }

  /** A usual gateway has no cases. Its operator has the parts sent again from its queue. */
  private static void retryAll(Gateways gateways) throws IOException {
    List<String> command = new ArrayList<>(List.of("review", "retry", "--note", "not in the MES"));
    command.addAll(gateways.cases().keySet());
    gateways.agent().output(command.toArray(String[]::new));
    gateways.sendUsualAgain(PARTS);
  }

  private List<Report.StallRow> finish(Mishap mishap, Gateways gateways) throws IOException {
    Background.pause(STALL);
    setStall(false);
    gateways.awaitRest();
    Map<String, String> cases = gateways.cases();
    List<Report.StallRow> rows = new ArrayList<>();
    plants.forEach(
        (row, plant) -> {
          List<String> parts = requireNonNull(made.get(row));
          Tally tally = Tally.count(parts, part -> plant.store().held(part).size(), cases.keySet());
          long reported =
              parts.stream().filter(part -> "duplicate".equals(cases.get(part))).count();
          rows.add(
              new Report.StallRow(
                  mishap.title,
                  row.strategy() == null,
                  row.title(),
                  row.uniqueKey(),
                  tally,
                  reported));
        });
    return rows;
  }

  @Override
  public void close() throws IOException {
    plants.values().forEach(Plant::close);
    folder.close();
  }
}
