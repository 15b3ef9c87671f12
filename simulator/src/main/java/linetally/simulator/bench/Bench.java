package linetally.simulator.bench;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URI;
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
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Wait;
import org.jspecify.annotations.Nullable;

/** The measures. Each starts its own agent, with the launcher's settings and the default policy. */
public final class Bench {
  private static final String SYNC_DELAY = "5s";
  private static final String NO_DELAY = "set_tcp_nodelay true\n";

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

  private final Path launcher;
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
    for (Measure measure : measures) {
      progress.println(
          "Measuring " + measure.name().toLowerCase(Locale.ROOT).replace('_', '-') + "...");
      switch (measure) {
        case POSTS -> posts();
        case NODE_CLIENT -> nodeClient();
        case FAR_BACKLOG -> farBacklog();
        case COMMANDS -> commands();
        case CASES -> cases();
        case OPCUA -> opcua();
        case LATENCY -> latency();
        case IDLE -> idle();
        case LAGGING_STORE -> laggingStore();
        case SLOW_SYNC -> slowSync();
        case LARGE_LEDGER -> largeLedger();
      }
    }
    return figures;
  }

  private double note(String name, double value, String unit) {
    figures.add(new Figure(name, value, unit));
    return value;
  }

  private AgentGateway agent(String syncDelay) throws IOException {
    Line line = new Line(false);
    return new AgentGateway(launcher, line, line.mqttRoute(syncDelay));
  }

  private interface Round {
    double rate() throws IOException;
  }

  /**
   * One round warms both the gateway and this program up. The figure is the median of three more.
   */
  private double median(String title, Round round) throws IOException {
    double[] rates = new double[4];
    for (int i = 0; i < rates.length; i++) {
      rates[i] = round.rate();
      progress.printf(
          "  %s, %s: %,.0f events/s%n", title, i == 0 ? "warming up" : "round " + i, rates[i]);
    }
    return Arrays.stream(rates).skip(1).sorted().toArray()[1];
  }

  /** Notes a gateway's rate, and its own processor time for an event once it is warm. */
  private double rate(String title, Gateway gateway, Gateway.Posting posting) throws IOException {
    List<Double> micros = new ArrayList<>();
    double rate =
        median(
            title,
            () -> {
              Duration before = Footprint.processorTime(gateway.service());
              int made = gateway.line.made.get();
              double one = gateway.rate(posting);
              micros.add(
                  Footprint.processorTime(gateway.service()).minus(before).toNanos()
                      / 1e3
                      / (gateway.line.made.get() - made));
              return one;
            });
    note(title, rate, "events/s");
    note(
        title + ", processor",
        micros.stream().skip(1).sorted().toList().get(1),
        "microseconds an event");
    return rate;
  }

  private double[] posts(String name, Gateway gateway) throws IOException {
    try (gateway) {
      return new double[] {
        rate(name + ", single posts", gateway, () -> gateway.load().post(events / 5, 1)),
        rate(name + ", batches of 100", gateway, () -> gateway.load().post(events, 100)),
        note(
            name + ", peak resident memory",
            (double) Footprint.peakResident(gateway.service()),
            "MB")
      };
    }
  }

  private double nodeClient(String name, Gateway gateway) throws IOException {
    try (gateway;
        NodeLoad load = new NodeLoad(gateway)) {
      return rate(name + ", Node.js client", gateway, () -> load.post(events / 5));
    }
  }

  /** The broker answers at once here, which is what Node-RED waits for. */
  private void nodeClient() throws IOException {
    double theirs =
        nodeRed == null
            ? 0
            : nodeClient("Node-RED", new NodeRedGateway(nodeRed, new Line(false, NO_DELAY)));
    Line line = new Line(false, NO_DELAY);
    double ours =
        nodeClient("Agent", new AgentGateway(launcher, line, line.mqttRoute(SYNC_DELAY)).start());
    if (theirs > 0) {
      note("Node.js client, against Node-RED", ours / theirs, "x");
    }
  }

  private void farBacklog() throws IOException {
    Line line = new Line(false, NO_DELAY);
    try (SlowLink broker = new SlowLink(line.mqttPort, 50);
        SlowLink store = new SlowLink(URI.create(line.plant.httpUrl()).getPort(), 50);
        AgentGateway gateway =
            new AgentGateway(
                launcher,
                line,
                Line.mqttRoute(SYNC_DELAY, broker.port(), "http://127.0.0.1:" + store.port()))) {
      backlog("Backlog, with 50 ms of round trip", gateway, events / 20);
    }
  }

  private void backlog(String title, AgentGateway gateway, int size) throws IOException {
    Http api = gateway.start().agent.reviewer();
    Round round =
        () -> {
          api.post("/v1/routes/parts/pause", Jsons.object());
          gateway.load().post(size / 100 * 100, 100);
          long began = System.nanoTime();
          api.post("/v1/routes/parts/resume", Jsons.object());
          gateway.awaitDone();
          return size * 1e9 / (System.nanoTime() - began);
        };
    note(title, median("backlog", round), "events/s");
    gateway.line.checkDelivered();
  }

  /** The median time of some runs of a command, from the launcher's start to its end. */
  private void time(String title, int runs, AgentGateway gateway, String... command)
      throws IOException {
    double[] seconds = new double[runs];
    for (int i = 0; i < runs; i++) {
      long began = System.nanoTime();
      gateway.agent.output(command);
      seconds[i] = (System.nanoTime() - began) / 1e9;
    }
    note(title, Arrays.stream(seconds).sorted().toArray()[runs / 2], "s");
  }

  private void commands() throws IOException {
    try (AgentGateway gateway = agent("500ms")) {
      gateway.start().rate(events, 100);
      gateway.awaitSilence(6);
      time(
          "Balance of %,d events".formatted(events),
          3,
          gateway,
          "balance",
          "--from",
          "2026-09-28",
          "--to",
          "2026-09-29");
      time("status", 7, gateway, "status");
    }
  }

  private void cases() throws IOException {
    try (AgentGateway gateway = agent(SYNC_DELAY)) {
      gateway.line.consumer.copies = 2;
      makeCases(gateway.start(), events / 5);
      Duration before = Footprint.processorTime(gateway.service());
      Background.pause(60_000);
      note(
          "%,d new cases, in their first minute".formatted(events / 5),
          Footprint.processorTime(gateway.service()).minus(before).toMillis() / 600.0,
          "% of a core");
      makeCases(gateway, events * 3 / 10);
      time(
          "Export of %,d cases".formatted(events / 2),
          1,
          gateway,
          "review",
          "export",
          "--to",
          gateway.line.folder.path().toString());
    }
  }

  private static void makeCases(AgentGateway gateway, int count) throws IOException {
    gateway.load().post(count, 100);
    Wait.until(
        "the cases",
        Duration.ofMinutes(5),
        () ->
            gateway.agent.reviewer().get("/v1/status").at("/counts/review").asInt()
                == gateway.line.made.get());
  }

  private void posts() throws IOException {
    double[] theirs =
        nodeRed == null ? null : posts("Node-RED", new NodeRedGateway(nodeRed, new Line(false)));
    double[] ours = posts("Agent", agent(SYNC_DELAY).start());
    List<String> names = List.of("Single posts", "Batches of 100", "Peak resident memory");
    for (int i = 0; theirs != null && i < names.size(); i++) {
      note(names.get(i) + ", against Node-RED", ours[i] / theirs[i], "x");
    }
  }

  private void opcua() throws IOException {
    Line line = new Line(true);
    try (AgentGateway gateway = new AgentGateway(launcher, line, line.opcuaRoute(SYNC_DELAY))) {
      backlog("Backlog over OPC UA method calls", gateway, events);
    }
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
