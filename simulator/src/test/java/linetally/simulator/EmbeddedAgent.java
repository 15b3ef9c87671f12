package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.app.Adapters;
import linetally.agent.app.Agent;
import linetally.agent.app.config.Configuration;
import linetally.agent.ledger.Disk;
import linetally.agent.ledger.derby.DerbyLedger;
import linetally.agent.support.settings.SettingsFile;
import linetally.simulator.plant.Jsons;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Producer;
import org.apache.commons.io.FileUtils;
import org.awaitility.core.ThrowingRunnable;

/** A real agent in this process, with a real ledger, for a test to point at real servers. */
public final class EmbeddedAgent implements AutoCloseable {
  private static final Path EMPTY = Path.of("target", "ledger-" + UUID.randomUUID());

  final Path folder;
  final Map<String, String> environment = new HashMap<>();
  volatile ToLongFunction<Path> freeSpace = Disk.SYSTEM;
  Agent agent;
  private int parts;

  /**
   * Starts it.
   *
   * @param plant the configuration's connections and routes
   */
  EmbeddedAgent(Path folder, String plant) throws IOException {
    this.folder = folder;
    configure(plant);
    wipe();
    start();
  }

  /** One that is not started, and has neither a configuration nor a ledger yet. */
  EmbeddedAgent(Path folder) {
    this.folder = folder;
  }

  void configure(String plant) throws IOException {
    Files.writeString(
        folder.resolve("agent.yaml"),
        "site: ulm\nagent: pc1\ndata: data\n"
            + (plant.startsWith("http:") ? "" : "http: {listen: \"127.0.0.1:0\"}\n")
            + plant);
  }

  /** Puts an empty ledger in place. Creating one takes a second, so it is a copy of the first. */
  void wipe() throws IOException {
    if (!Files.exists(EMPTY)) {
      DerbyLedger.create(EMPTY, "ulm");
    }
    restore(EMPTY);
  }

  Path backUp() throws IOException {
    FileUtils.copyDirectory(folder.resolve("data").toFile(), folder.resolve("copy").toFile());
    return folder.resolve("copy");
  }

  void restore(Path copy) throws IOException {
    FileUtils.deleteDirectory(folder.resolve("data").toFile());
    FileUtils.copyDirectory(copy.toFile(), folder.resolve("data").toFile());
  }

  void start() throws IOException {
    agent =
        Agent.start(
            Configuration.read(
                new SettingsFile(folder.resolve("agent.yaml"), environment), Adapters.TYPES),
            data -> freeSpace.applyAsLong(data));
  }

  Http api() {
    return new Http(agent.access().url().toString(), agent.access().token().value());
  }

  Http user(String name, String role) {
    return new Http(
        agent.access().url().toString(), command(0, "user", "add", name, "--role", role).strip());
  }

  /** Adds a user for the console, whose password is the name, twice. */
  void person(String name, String role) throws IOException {
    command(0, "user", "add", name, "--role", role);
    api().post("/v1/users/" + name + "/password", Jsons.object().put("password", name + name));
  }

  /**
   * Gives a command that must end with this status, and returns what it printed, with its errors if
   * it failed.
   */
  String command(int status, String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int actual = run(out, err, arguments);
    assertThat(actual).as("%s%s", out, err).isEqualTo(status);
    return status == 0 ? out.toString() : out + "" + err;
  }

  /** Gives a command that may fail, and returns its status. */
  int tryCommand(String... arguments) {
    return run(new StringWriter(), new StringWriter(), arguments);
  }

  private int run(StringWriter out, StringWriter err, String... arguments) {
    return linetally.agent.cli.Main.run(
        new PrintWriter(out, true),
        new PrintWriter(err, true),
        Stream.concat(
                Stream.of(arguments),
                Stream.of("--config", folder.resolve("agent.yaml").toString()))
            .toArray(String[]::new));
  }

  /** Records new parts, and returns their action ids. */
  List<String> make(int count) throws IOException {
    parts += count;
    return new Producer(api(), "line3").make(parts - count, count);
  }

  /** The serial of a part still to be made. The next is 0. */
  String serial(int ahead) {
    return Producer.serial(parts + ahead);
  }

  String record(String data) throws IOException {
    return new Producer(api(), "line3")
        .report(
            List.of(
                Producer.part("line3", parts++).set("data", Jsons.parse(data.replace('\'', '"')))))
        .get(0);
  }

  JsonNode event(String actionId) throws IOException {
    return api().get("/v1/events/" + actionId);
  }

  List<String> outcomes(String actionId) throws IOException {
    return event(actionId).path("attempts").findValuesAsText("outcome");
  }

  JsonNode status() throws IOException {
    return api().get("/v1/status");
  }

  /** The states that have any events, such as {@code confirmed 3, review 2}. */
  String counts() throws IOException {
    return status()
        .path("counts")
        .propertyStream()
        .filter(count -> count.getValue().asLong() > 0)
        .map(count -> count.getKey() + " " + count.getValue())
        .collect(Collectors.joining(", "));
  }

  Map<String, String> cases() throws IOException {
    return AgentProcess.cases(api());
  }

  public static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofSeconds(Long.getLong("patience", 60)))
        .pollInterval(Duration.ofMillis(20))
        .untilAsserted(assertion);
  }

  void awaitCounts(String expected) {
    eventually(() -> assertThat(counts()).isEqualTo(expected));
  }

  /** Waits until the only open incident is of this kind, and returns it. */
  JsonNode awaitIncident(String kind) {
    AtomicReference<JsonNode> open = new AtomicReference<>();
    eventually(
        () -> {
          open.set(status().path("incidents"));
          assertThat(open.get().findValuesAsText("kind")).containsExactly(kind);
        });
    return open.get().get(0);
  }

  /** Waits until the first source has this condition. */
  void awaitSource(String condition) {
    eventually(() -> assertThat(status().at("/sources/0/condition").asText()).isEqualTo(condition));
  }

  void awaitNoIncident() {
    eventually(() -> assertThat(status().path("incidents")).isEmpty());
  }

  /** The value of a metric, by its name and labels as Prometheus reads them. */
  double metric(String series) throws IOException {
    return api()
        .text("/metrics")
        .lines()
        .filter(line -> line.startsWith("linetally_" + series + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .findFirst()
        .orElseThrow();
  }

  void steer(String verb) throws IOException {
    api().post("/v1/routes/parts/" + verb, Jsons.object());
  }

  @Override
  public void close() {
    if (agent != null) {
      agent.close();
    }
  }
}
