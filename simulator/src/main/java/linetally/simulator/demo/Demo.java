package linetally.simulator.demo;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Ports;
import linetally.simulator.plant.ReferenceStore;
import linetally.simulator.plant.Station;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Scratch;
import linetally.simulator.rig.Service;
import linetally.simulator.rig.Tally;
import linetally.simulator.rig.Wait;

/** Runs the plant and the agent as processes of their own, and counts the parts from the store. */
public final class Demo {
  private static final List<String> ROUTES = List.of("mqtt", "opcua");
  private static final int ROUND = 25;
  private static final Duration PATIENCE = Duration.ofSeconds(40);

  private final PrintWriter out;
  private final Http plant;
  private final AgentProcess agent;

  /** How many parts each of the two stations has been told to make. The first's go by MQTT. */
  private int made;

  private Demo(PrintWriter out, Http plant, AgentProcess agent) {
    this.out = out;
    this.plant = plant;
    this.agent = agent;
  }

  /** Returns whether the guarantee held. */
  public static boolean run(Path launcher, boolean keep, PrintWriter out) throws IOException {
    int mqtt = Ports.free();
    int opcua = Ports.free();
    int http = Ports.free();
    Http plant = new Http("http://127.0.0.1:" + http, "");
    out.println("Starting the simulated plant and the agent, each as its own process...");
    try (Scratch folder = Scratch.create("demo");
        Service simulator =
            new Service(
                Service.simulator(
                    "run",
                    "--mqtt-port=" + mqtt,
                    "--opcua-port=" + opcua,
                    "--http-port=" + http,
                    "--visibility-delay=100ms",
                    "--stations=2"),
                folder.path().resolve("plant.log"),
                () -> plant.answers("/faults"));
        AgentProcess agent =
            new AgentProcess(launcher, folder.path(), configuration(mqtt, opcua, http))) {
      simulator.launch();
      agent.start();
      simulator.awaitReady();
      try {
        Demo demo = new Demo(out, plant, agent);
        boolean kept = demo.tour();
        if (keep) {
          demo.stayUp(folder);
        }
        return kept;
      } catch (IOException e) {
        throw new IOException(
            "%n%s%nThe agent's log:%n%s".formatted(e.getMessage(), agent.service().log()), e);
      }
    }
  }

  private static String configuration(int mqtt, int opcua, int http) {
    return """
    balance:
      shifts: {early: "06:00-14:00", late: "14:00-22:00", night: "22:00-06:00"}
    connections:
      broker: {type: mqtt, url: "tcp://127.0.0.1:%d"}
      plc: {type: opcua, url: "opc.tcp://127.0.0.1:%d", security: none}
      mes: {type: http, url: "http://127.0.0.1:%d"}
    routes:
      - name: mqtt
        match: {source: line3/mqtt}
        send-timeout: 1s
        target: {type: mqtt, connection: broker, topic: "ulm/line3/{type}"}
        store: {type: http, connection: mes, path: "/entries?action_id={action_ids}", entries: /entries,
                range-path: "/entries?from={from}&to={to}", compare: [serial, quantity], sync-delay: 1s}
      - name: opcua
        match: {source: line3/opcua}
        send-timeout: 1s
        target: {type: opcua-method, connection: plc, object: "nsu=urn:plant;s=Line", method: "nsu=urn:plant;s=Record",
                 arguments: ["{action_id}", "{data.serial}", "{data.quantity}"]}
        store: {type: opcua-method, connection: plc, object: "nsu=urn:plant;s=Line", method: "nsu=urn:plant;s=Lookup",
                sync-delay: 1s}
    sources:
      - {name: line3/mqtt, type: opcua-handshake, connection: plc, event-type: part.completed,
         sequence: "nsu=urn:plant;s=Out.Seq", ack: "nsu=urn:plant;s=Out.Ack",
         fields: {serial: "nsu=urn:plant;s=Out.Serial", quantity: "nsu=urn:plant;s=Out.Quantity"}}
      - {name: line3/opcua, type: opcua-handshake, connection: plc, event-type: part.completed,
         sequence: "nsu=urn:plant;s=Out2.Seq", ack: "nsu=urn:plant;s=Out2.Ack",
         fields: {serial: "nsu=urn:plant;s=Out2.Serial", quantity: "nsu=urn:plant;s=Out2.Quantity"}}
    """
        .formatted(mqtt, opcua, http);
  }

  private boolean tour() throws IOException {
    Wait.until(
        "the agent to meet the stations",
        PATIENCE,
        () ->
            agent
                .status()
                .path("sources")
                .findValuesAsText("condition")
                .equals(List.of("running", "running")));
    out.println(
        "Two stations of a PLC hand over their parts by a handshake. One's go on by MQTT, the"
            + " other's by OPC UA.");
    out.println("The store has no unique key, so a repeated write would count twice.");
    out.println();
    round("No faults", 2 * ROUND);
    String shown = hitOne("lose-reply", "A reply is lost on each route");
    hitOne("lose-request", "A request is lost on each route");

    // A slow write keeps attempts under way, so that the kill lands in the middle of them.
    int slow = made + ROUND / 2;
    fault(
        Jsons.object()
            .put("fault", "act-late")
            .put("count", 2)
            .put("delay", 700)
            .put("match", serialEnd(slow)));
    make(ROUND);
    Wait.until("the slow writes", PATIENCE, () -> hits("act-late") == 2);
    agent.service().kill();
    out.printf("%-46s", "The agent is killed (kill -9) and restarted");
    out.flush();
    agent.start();
    awaitQuiet();
    progress();
    round("No faults", 3 * ROUND);
    Wait.until(
        "every part to be confirmed or held", PATIENCE, () -> AgentProcess.moving(counts()) == 0);

    out.println();
    out.println("The part whose reply was lost (edge-agent show " + shown + "):");
    out.println();
    out.print(agent.output("show", shown).indent(2));
    out.println();
    out.println("What waits for a person (edge-agent review list):");
    out.println();
    out.print(agent.output("review", "list").indent(2));
    return table();
  }

  /** Keeps the line running until the process is stopped. */
  private void stayUp(Scratch folder) throws IOException {
    String password = new BigInteger(60, new SecureRandom()).setBit(60).toString(36);
    agent.setPassword("lead", password);
    fault(Jsons.object().put("fault", "deliver-twice").put("count", 1));
    plant.post(
        "/line", Jsons.object().put("parts", ReferenceStore.CAPACITY / 4).put("part_time", 2_000));
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  agent.service().kill();
                  try {
                    folder.close();
                  } catch (IOException e) {
                    out.println(folder.path() + " could not be removed.");
                  }
                }));
    out.printf(
        "%nThe line keeps running. Stop it with Ctrl-C.%n%n  Console:   %s%n  Name:      lead%n "
            + " Password:  %s%n",
        agent.url(), password);
    agent.service().process().onExit().join();
  }

  /** Lets the fault hit the same part on both routes, and returns the MQTT one's action id. */
  private String hitOne(String fault, String title) throws IOException {
    int number = made + ROUND / 2;
    fault(Jsons.object().put("fault", fault).put("count", 2).put("match", serialEnd(number)));
    round(title, ROUND);
    if (hits(fault) != 2) {
      throw new IOException("The fault " + fault + " did not hit both routes.");
    }
    return agent
        .reviewer()
        .get("/v1/events?find=" + Station.serial(1, number))
        .at("/events/0/action_id")
        .asText();
  }

  /** What this part's serial ends in, at either station. */
  private static String serialEnd(int number) {
    return Station.serial(1, number).substring(3) + "\"";
  }

  private void round(String title, int parts) throws IOException {
    out.printf("%-46s", title);
    out.flush();
    make(parts);
    awaitQuiet();
    progress();
  }

  private void make(int parts) throws IOException {
    made += parts;
    plant.post("/line", Jsons.object().put("parts", parts));
  }

  private void awaitQuiet() throws IOException {
    Wait.until(
        "the parts to be sent",
        PATIENCE,
        () -> {
          boolean handedOver =
              plant
                  .get("/line")
                  .valueStream()
                  .allMatch(station -> station.path("acknowledged").asInt() == made);
          JsonNode counts = counts();
          return handedOver && counts.path("ready").asLong() + counts.path("sending").asLong() == 0;
        });
    Wait.atMost(Duration.ofSeconds(1), () -> AgentProcess.moving(counts()) == 0);
  }

  private void progress() throws IOException {
    JsonNode counts = counts();
    out.printf(
        "made %3d, confirmed %3d, in doubt %d, held %d%n",
        made * ROUTES.size(),
        counts.path("confirmed").asLong(),
        AgentProcess.moving(counts),
        counts.path("review").asLong());
  }

  private JsonNode counts() throws IOException {
    return agent.status().path("counts");
  }

  private void fault(JsonNode order) throws IOException {
    plant.post("/faults", order);
  }

  private long hits(String fault) throws IOException {
    return plant.get("/faults").path(fault).path("hits").asLong();
  }

  private boolean table() throws IOException {
    Set<String> cases = new HashSet<>();
    for (String actionId : AgentProcess.cases(agent.reviewer()).keySet()) {
      cases.add(agent.reviewer().get("/v1/events/" + actionId).at("/event/data/serial").asText());
    }
    JsonNode stored = plant.get("/serials");
    String line = "%-8s %6s %12s %13s %16s %16s%n";
    out.printf("%nCounted from the store:%n%n");
    out.printf(
        line, "route", "made", "stored once", "stored twice", "held for review", "unaccounted for");
    boolean kept = true;
    for (String route : ROUTES) {
      List<String> serials =
          IntStream.range(0, made)
              .mapToObj(number -> Station.serial(ROUTES.indexOf(route) + 1, number))
              .toList();
      Tally tally = Tally.count(serials, serial -> stored.path(serial).asInt(), cases);
      out.printf(
          line,
          route,
          tally.made(),
          tally.storedOnce(),
          tally.storedTwice(),
          tally.held(),
          tally.lost());
      kept &= tally.keepsTheGuarantee();
    }
    out.println();
    out.println(
        kept
            ? "No part was counted twice, and none was silently lost."
            : "THE GUARANTEE DID NOT HOLD.");
    return kept;
  }
}
