package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import linetally.simulator.plant.Background;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Ports;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Mosquitto;
import linetally.simulator.rig.Service;
import linetally.simulator.rig.Wait;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A test of the packaged agent, in its 128 MB heap, under a load at its limits. */
abstract class HeapScenario {
  @TempDir Path folder;
  Plant plant;
  AgentProcess agent;
  private Service devices;
  private int devicePort;

  /**
   * Starts the plant, and writes the configuration. A route takes the sources that start with its
   * name.
   *
   * @param sources YAML, which may use the connection {@code devices}
   */
  void configure(int routes, String ofEachRoute, Stream<String> sources) throws IOException {
    plant = RouteSetup.MQTT5.plant(false);
    devicePort = Ports.free();
    devices =
        Mosquitto.start(folder, devicePort, "allow_anonymous true\nmax_queued_messages 100000\n");
    String[] parts =
        RouteSetup.MQTT5
            .configuration(plant, "", "")
            .replace("timeout: 1s", "timeout: 60s")
            .replace("300ms", "2s")
            .replace("[serial, quantity]", "[serial]")
            .split("routes:\n", -1);
    String all =
        IntStream.range(0, routes)
            .mapToObj(
                number ->
                    parts[1].replace(
                            "name: parts",
                            "name: r%d\n    match: {source: \"r%1$d/*\"}".formatted(number))
                        + ofEachRoute)
            .collect(Collectors.joining());
    agent =
        new AgentProcess(
            AgentProcess.findLauncher(),
            folder,
            parts[0]
                + "  devices: {type: mqtt, url: \"tcp://127.0.0.1:"
                + devicePort
                + "\"}\nroutes:\n"
                + all
                + "sources: ["
                + sources.collect(Collectors.joining(",\n  "))
                + "]\n");
  }

  static Stream<String> mqttSources(int count) {
    return IntStream.range(0, count)
        .mapToObj(
            number ->
                "{name: r0/device%d, type: mqtt, connection: devices, topic: in/%1$d, event-type: part, id: \"{serial}\", broker-queue: 100000}"
                    .formatted(number));
  }

  Stream<String> folderSources(int count) throws IOException {
    for (int number = 0; number < count; number++) {
      Files.createDirectory(folder.resolve("in" + number));
    }
    return IntStream.range(0, count)
        .mapToObj(
            number ->
                "{name: r0/tester%d, type: folder, path: in%1$d, event-type: part, id: \"{serial}\", settle: 1s}"
                    .formatted(number));
  }

  /** Starts the agent, and waits until its MQTT sources have their subscriptions. */
  void startAndSubscribe() throws IOException {
    agent.start();
    await(
        "the subscriptions",
        () ->
            agent
                .status()
                .path("sources")
                .valueStream()
                .allMatch(
                    source ->
                        !source.path("type").asText().equals("mqtt")
                            || source.hasNonNull("read_until")));
  }

  void publish(int source, List<String> messages) throws MqttException {
    MqttClient device = Devices.connect("tcp://127.0.0.1:" + devicePort, "device" + source);
    for (String message : messages) {
      device.publish("in/" + source, message.getBytes(UTF_8), 1, false);
    }
    device.disconnect();
    device.close();
  }

  /** A record of exactly so many bytes, filled with a list of one value. */
  static String record(String serial, String value, int bytes) {
    String start = "{\"serial\":\"" + serial + "\",\"curve\":[" + value;
    int more = (bytes - start.length() - 12) / (value.length() + 1);
    String curve = start + ("," + value).repeat(more) + "],\"x\":\"";
    return curve + "x".repeat(bytes - curve.length() - 2) + "\"}";
  }

  /** The same as a whole event. */
  static String event(String source, String serial, String value, int bytes) {
    String start =
        "{\"source\":\"%s\",\"id\":\"%s\",\"type\":\"part\",\"data\":".formatted(source, serial);
    return start + record(serial, value, bytes - start.length() - 1) + "}";
  }

  /** Posts until it is not told to wait, and returns the answer. */
  Http.Answer post(String body) throws IOException {
    AtomicReference<Http.Answer> answer = new AtomicReference<>();
    await(
        "room for a request",
        () -> {
          answer.set(agent.producer().send("POST", "/v1/events", body));
          if (answer.get().status() == 503) {
            assertThat(answer.get().headers().firstValue("Retry-After")).isPresent();
            Background.pause(500);
          }
          return answer.get().status() != 503;
        });
    return answer.get();
  }

  /** Runs the jobs side by side. */
  static <T> List<T> atOnce(Stream<Callable<T>> jobs) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> job : threads.invokeAll(jobs.toList())) {
        results.add(job.get());
      }
      return results;
    } finally {
      threads.shutdown();
    }
  }

  void await(String what, Wait.Condition condition) throws IOException {
    Wait.until(
        what,
        Duration.ofSeconds(5 * Long.getLong("patience", 60)),
        () -> {
          if (!agent.service().process().isAlive()) {
            throw new AssertionError("The agent has died: " + agent.service().log());
          }
          return condition.holds();
        });
  }

  void awaitCount(String state, long count) throws IOException {
    await(count + " " + state, () -> agent.status().at("/counts/" + state).asLong() == count);
  }

  void assertStoredOnce(int parts) throws IOException {
    awaitCount("confirmed", parts);
    assertThat(plant.store().actionIds()).isEqualTo(parts);
    assertThat(plant.store().storedTwice()).isZero();
  }

  @AfterEach
  void stop() {
    agent.close();
    if (devices != null) {
      devices.close();
    }
    plant.faults().off(Fault.values());
    plant.close();
  }
}
