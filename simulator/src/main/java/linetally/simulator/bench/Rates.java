package linetally.simulator.bench;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import linetally.simulator.plant.Jsons;
import linetally.simulator.rig.Footprint;
import linetally.simulator.rig.Http;
import org.jspecify.annotations.Nullable;

/** How many events a second the agent takes and delivers, beside Node-RED where that can. */
record Rates(Bench bench, @Nullable Path nodeRed, int events) {
  private static final String NO_DELAY = "set_tcp_nodelay true\n";

  void posts() throws IOException {
    double[] theirs =
        nodeRed == null ? null : posts("Node-RED", new NodeRedGateway(nodeRed, new Line(false)));
    double[] ours = posts("Agent", bench.agent(Bench.SYNC_DELAY).start());
    List<String> names = List.of("Single posts", "Batches of 100", "Peak resident memory");
    for (int i = 0; theirs != null && i < names.size(); i++) {
      bench.note(names.get(i) + ", against Node-RED", ours[i] / theirs[i], "x");
    }
  }

  private double[] posts(String name, Gateway gateway) throws IOException {
    try (gateway) {
      return new double[] {
        rate(name + ", single posts", gateway, () -> gateway.load().post(events / 5, 1)),
        rate(name + ", batches of 100", gateway, () -> gateway.load().post(events, 100)),
        bench.note(
            name + ", peak resident memory",
            (double) Footprint.peakResident(gateway.service()),
            "MB")
      };
    }
  }

  /** Notes a gateway's rate, and its own processor time for an event once it is warm. */
  private double rate(String title, Gateway gateway, Gateway.Posting posting) throws IOException {
    List<Double> micros = new ArrayList<>();
    double rate =
        bench.median(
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
    bench.note(title, rate, "events/s");
    bench.note(
        title + ", processor",
        micros.stream().skip(1).sorted().toList().get(1),
        "microseconds an event");
    return rate;
  }

  /** The broker answers at once here, which is what Node-RED waits for. */
  void nodeClient() throws IOException {
    double theirs =
        nodeRed == null
            ? 0
            : nodeClient("Node-RED", new NodeRedGateway(nodeRed, new Line(false, NO_DELAY)));
    Line line = new Line(false, NO_DELAY);
    double ours =
        nodeClient(
            "Agent",
            new AgentGateway(bench.launcher, line, line.mqttRoute(Bench.SYNC_DELAY)).start());
    if (theirs > 0) {
      bench.note("Node.js client, against Node-RED", ours / theirs, "x");
    }
  }

  private double nodeClient(String name, Gateway gateway) throws IOException {
    try (gateway;
        NodeLoad load = new NodeLoad(gateway)) {
      return rate(name + ", Node.js client", gateway, () -> load.post(events / 5));
    }
  }

  void opcua() throws IOException {
    Line line = new Line(true);
    try (AgentGateway gateway =
        new AgentGateway(bench.launcher, line, line.opcuaRoute(Bench.SYNC_DELAY))) {
      backlog("Backlog over OPC UA method calls", gateway, events);
    }
  }

  /** A broker's Receive Maximum bounds this, and Mosquitto's default is 20. */
  void farBacklog() throws IOException {
    for (int inFlight : List.of(20, 200)) {
      farBacklog(inFlight);
    }
  }

  private void farBacklog(int inFlight) throws IOException {
    Line line = new Line(false, NO_DELAY + "max_inflight_messages " + inFlight + "\n");
    try (SlowLink broker = new SlowLink(line.mqttPort, 50);
        SlowLink store = new SlowLink(URI.create(line.plant.httpUrl()).getPort(), 50);
        AgentGateway gateway =
            new AgentGateway(
                bench.launcher,
                line,
                Line.mqttRoute(
                    Bench.SYNC_DELAY, broker.port(), "http://127.0.0.1:" + store.port()))) {
      backlog(
          "Backlog, 50 ms away, max_inflight_messages " + inFlight,
          gateway,
          events / (inFlight == 20 ? 50 : 10));
    }
  }

  private void backlog(String title, AgentGateway gateway, int wanted) throws IOException {
    int size = Math.max(1, wanted / 100) * 100;
    Http api = gateway.start().agent.reviewer();
    Bench.Round round =
        () -> {
          api.post("/v1/routes/parts/pause", Jsons.object());
          gateway.load().post(size, 100);
          long began = System.nanoTime();
          api.post("/v1/routes/parts/resume", Jsons.object());
          gateway.awaitDone();
          return size * 1e9 / (System.nanoTime() - began);
        };
    bench.note(title, bench.median("backlog", round), "events/s");
    gateway.line.checkDelivered();
  }
}
