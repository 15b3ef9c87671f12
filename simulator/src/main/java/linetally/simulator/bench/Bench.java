package linetally.simulator.bench;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import linetally.simulator.plant.Background;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.ReferenceStore;
import linetally.simulator.rig.Footprint;
import org.jspecify.annotations.Nullable;

/** The measures. Each starts its own agent, with the launcher's settings and the default policy. */
public final class Bench {
  static final String SYNC_DELAY = "5s";

  /** Longer than the default recheck, at ten sync delays and a tenth more. */
  private static final int UNTIL_RECHECK = 60;

  /** What can be measured. */
  public enum Measure {
    POSTS,
    NODE_CLIENT,
    FAR_BACKLOG,
    COMMANDS,
    CASES,
    OPCUA,
    LATENCY,
    IDLE,
    LAGGING_STORE,
    SLOW_SYNC,
    LARGE_LEDGER
  }

  /** One result. */
  public record Figure(String name, double value, String unit) {}

  final Path launcher;
  private final @Nullable Path nodeRed;
  private final int events;
  private final int large;
  private final PrintWriter progress;
  private final List<Figure> figures = new ArrayList<>();

  /**
   * Prepares it.
   *
   * @param nodeRed its npm package's folder, to run it beside the agent
   * @param events in each round of batches. A round of single posts has a fifth.
   * @param large how many events make a large ledger
   */
  public Bench(Path launcher, @Nullable Path nodeRed, int events, int large, PrintWriter progress) {
    this.launcher = launcher;
    this.nodeRed = nodeRed;
    this.events = events;
    this.large = large;
    this.progress = progress;
  }

  public List<Figure> run(Collection<Measure> measures) throws IOException {
    Rates rates = new Rates(this, nodeRed, events);
    CommandTimes times = new CommandTimes(this, events);
    for (Measure measure : measures) {
      progress.println(
          "Measuring " + measure.name().toLowerCase(Locale.ROOT).replace('_', '-') + "...");
      switch (measure) {
        case POSTS -> rates.posts();
        case NODE_CLIENT -> rates.nodeClient();
        case FAR_BACKLOG -> rates.farBacklog();
        case COMMANDS -> times.commands();
        case CASES -> times.cases();
        case OPCUA -> rates.opcua();
        case LATENCY -> latency();
        case IDLE -> idle();
        case LAGGING_STORE -> laggingStore();
        case SLOW_SYNC -> slowSync();
        case LARGE_LEDGER -> largeLedger();
      }
    }
    return figures;
  }

  double note(String name, double value, String unit) {
    figures.add(new Figure(name, value, unit));
    return value;
  }

  AgentGateway agent(String syncDelay) throws IOException {
    Line line = new Line(false);
    return new AgentGateway(launcher, line, line.mqttRoute(syncDelay));
  }

  interface Round {
    double rate() throws IOException;
  }

  /**
   * One round warms both the gateway and this program up. The figure is the median of three more.
   */
  double median(String title, Round round) throws IOException {
    double[] rates = new double[4];
    for (int i = 0; i < rates.length; i++) {
      rates[i] = round.rate();
      progress.printf(
          "  %s, %s: %,.0f events/s%n", title, i == 0 ? "warming up" : "round " + i, rates[i]);
    }
    return Arrays.stream(rates).skip(1).sorted().toArray()[1];
  }

  private void latency() throws IOException {
    try (AgentGateway gateway = agent(SYNC_DELAY)) {
      gateway.start().load().steadily(100, 10);
      List<String> answers = gateway.load().steadily(100, 30);
      gateway.awaitDone();
      List<Long> millis = new ArrayList<>();
      for (String answer : answers) {
        JsonNode history =
            gateway
                .agent
                .reviewer()
                .get("/v1/events/" + Jsons.parse(answer).path("action_id").asText())
                .path("history");
        JsonNode confirmed =
            history
                .valueStream()
                .filter(line -> line.path("text").asText().startsWith("Confirmed by"))
                .findFirst()
                .orElseThrow();
        millis.add(
            Duration.between(
                    Instant.parse(history.at("/0/time").asText()),
                    Instant.parse(confirmed.path("time").asText()))
                .toMillis());
      }
      Collections.sort(millis);
      note(
          "Recorded to confirmed at 100 events/s, median",
          millis.get(millis.size() / 2).doubleValue(),
          "ms");
      note(
          "Recorded to confirmed at 100 events/s, p99",
          millis.get(millis.size() * 99 / 100).doubleValue(),
          "ms");
    }
  }

  private void idle() throws IOException {
    try (AgentGateway gateway = agent("500ms")) {
      settleAMinute(gateway);
      long queries = gateway.line.plant.store().queries();
      Duration before = Footprint.processorTime(gateway.service());
      Background.pause(30_000);
      note(
          "Idle, processor",
          Footprint.processorTime(gateway.service()).minus(before).toMillis() / 300.0,
          "% of a core");
      note("Idle, queries in 30 s", (double) (gateway.line.plant.store().queries() - queries), "");
      // The growth in a second minute leaves out what an empty ledger takes.
      gateway.service().stop();
      long bytes = gateway.ledgerBytes();
      int made = gateway.line.made.get();
      settleAMinute(gateway);
      gateway.service().stop();
      note(
          "Disk for a settled event, at 100 events/s",
          (double) (gateway.ledgerBytes() - bytes) / (gateway.line.made.get() - made),
          "bytes");
    }
  }

  private static void settleAMinute(AgentGateway gateway) throws IOException {
    gateway.start().load().steadily(100, 60);
    gateway.awaitDone();
    gateway.awaitSilence(8);
  }

  private void laggingStore() throws IOException {
    try (AgentGateway gateway = agent("40s")) {
      ReferenceStore store = gateway.line.plant.store();
      store.hideFor(30_000);
      gateway.start().load().steadily(10, 40);
      long before = store.queries();
      gateway.load().steadily(10, 30);
      note(
          "Queries to a store that lags 30 s, at 10 events/s",
          (store.queries() - before) / 30.0,
          "a second");
      gateway.awaitDone();
      gateway.line.checkDelivered();
    }
  }

  private void slowSync() throws IOException {
    try (AgentGateway gateway = agent(SYNC_DELAY)) {
      SlowSync disk = new SlowSync(gateway.service(), gateway.line.folder.path(), 2_000);
      gateway.start();
      for (int batch : new int[] {1, 100}) {
        String name = "With a 2 ms sync, " + (batch == 1 ? "single posts" : "batches of 100");
        long syncs = disk.syncs();
        int made = gateway.line.made.get();
        note(
            name,
            median(name, () -> gateway.rate(batch == 1 ? events / 5 : events / 2, batch)),
            "events/s");
        note(
            name + ", syncs",
            (double) (disk.syncs() - syncs) / (gateway.line.made.get() - made),
            "an event");
      }
    }
  }

  private void largeLedger() throws IOException {
    try (AgentGateway gateway = agent(SYNC_DELAY)) {
      gateway.start();
      double empty = median("new ledger", () -> gateway.rate(events / 2, 100));
      while (gateway.line.made.get() < large) {
        double rate = gateway.rate(events, 100);
        progress.printf(
            "  %,d of %,d events, at %,.0f a second%n", gateway.line.made.get(), large, rate);
      }
      // The first rounds had no rechecks to make either.
      Background.pause(UNTIL_RECHECK * 1_000L);
      gateway.awaitSilence(8);
      String size = "%,d events".formatted(large);
      note(
          "Rate with " + size + ", against a new ledger",
          median("large ledger", () -> gateway.rate(events / 2, 100)) / empty,
          "x");
      gateway.load().post(events / 5, 100);
      gateway.service().kill();
      long began = System.nanoTime();
      gateway.service().start();
      note("Ready after kill -9, with " + size, (System.nanoTime() - began) / 1e9, "s");
      gateway.service().stop();
      note(
          "Disk for an event, in batches",
          (double) gateway.ledgerBytes() / gateway.line.made.get(),
          "bytes");
    }
  }
}
