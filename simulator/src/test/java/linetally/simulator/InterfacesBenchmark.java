package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import linetally.simulator.plant.Background;
import linetally.simulator.plant.Jsons;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Wait;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Times each way into the ledger and each way out of it, with a small load and then with ten times
 * as much. It is run by hand: see docs/performance.md.
 */
class InterfacesBenchmark extends HeapScenario {
  private static final String HTTP =
      """
      connections: {mes: {type: http, url: "%s"}}
      routes:
        - name: parts
          target: {type: http, connection: mes, path: /bookings, no-effect: 422%s}
          store: {type: http, connection: mes, path: "/entries?action_id={action_ids}", entries: /entries, sync-delay: 5s}
      """;

  private void time(String title, int count, String pointer, int total, ThrowingCallable start)
      throws Throwable {
    long began = System.nanoTime();
    start.call();
    Wait.until(
        title,
        Duration.ofMinutes(5),
        () -> {
          Background.pause(20);
          return agent.status().at(pointer).asInt() == total;
        });
    System.out.printf(
        "%s, %,d events: %,.0f a second%n",
        title, count, count * 1e9 / (System.nanoTime() - began));
  }

  @ParameterizedTest
  @CsvSource({
    "mqtt 5, 5000",
    "mqtt 3.1.1, 5000",
    "http, 500",
    "http that deduplicates, 2000",
    "opcua-method, 5000",
    "opcua-array, 30",
    "opcua-history, 30"
  })
  void aBacklogGoesOut(String way, int small) throws Throwable {
    plant =
        (way.startsWith("opcua") ? RouteSetup.OPCUA : RouteSetup.MQTT5)
            .plant(way.contains("deduplicates"));
    String route =
        switch (way) {
          case "mqtt 5" -> RouteSetup.MQTT5.configuration(plant, "", "");
          case "mqtt 3.1.1" -> RouteSetup.MQTT311.configuration(plant, "", "");
          case "http" -> HTTP.formatted(plant.httpUrl(), "");
          case "http that deduplicates" ->
              HTTP.formatted(plant.httpUrl(), ", deduplicates: forever");
          case "opcua-method" -> RouteSetup.OPCUA.configuration(plant, "", "");
          default ->
              TagsIT.configuration(
                  plant.opcuaUrl(),
                  ", security: none",
                  way.endsWith("array") ? TagsIT.RING : TagsIT.HISTORY);
        };
    agent =
        new AgentProcess(
            AgentProcess.findLauncher(),
            folder,
            route.replace("timeout: 1s", "timeout: 10s").replace("300ms", "5s"));
    agent.start();
    // A new ledger sends one event, and then waits for one sync delay.
    new Producer(agent.producer(), "line3").make(0, 2);
    await("the first parts", () -> agent.status().at("/counts/confirmed").asInt() == 2);
    int made = 2;
    for (int count : List.of(small, 10 * small)) {
      agent.reviewer().post("/v1/routes/parts/pause", Jsons.object());
      for (int end = made + count, some; made < end; made += some) {
        some = Math.min(1_000, end - made);
        new Producer(agent.producer(), "line3").make(made, some);
      }
      time(
          way,
          count,
          "/counts/confirmed",
          made,
          () -> agent.reviewer().post("/v1/routes/parts/resume", Jsons.object()));
    }
    assertThat(plant.store().actionIds()).isEqualTo(made);
  }

  /** The route is paused, so that the source has the processor to itself. */
  @ParameterizedTest
  @CsvSource({"csv, 5000", "jsonl, 5000", "xml, 1000", "mqtt, 2000", "record, 5000"})
  void recordsComeIn(String way, int small) throws Throwable {
    configure(
        1,
        "",
        way.equals("mqtt")
            ? mqttSources(1)
            : folderSources(1)
                .map(
                    source ->
                        source.replace(
                            "settle:", "poll: 100ms, files: '**/*." + way + "', settle:")));
    startAndSubscribe();
    agent.reviewer().post("/v1/routes/r0/pause", Jsons.object());
    int made = 0;
    for (int count : List.of(small, 10 * small)) {
      List<String> serials =
          IntStream.range(made, made + count).mapToObj(Producer::serial).toList();
      made += count;
      time(way, count, "/counts/ready", made, prepare(way, serials));
    }
    assertThat(agent.status().at("/sources/0/held").asInt()).isZero();
  }

  /** Writes the input, and returns how to hand it to the agent. */
  private ThrowingCallable prepare(String way, List<String> serials) throws IOException {
    Path files = Files.createDirectory(folder.resolve("from" + serials.get(0)));
    Path file = files.resolve("rows." + way);
    List<String> objects =
        Lists.transform(
            serials, "{\"serial\":\"%s\",\"torque\":1.52,\"result\":\"OK\"}"::formatted);
    switch (way) {
      case "mqtt" -> {
        return () -> publish(0, objects);
      }
      case "record" -> {
        Files.write(
            file,
            Streams.zip(
                    serials.stream(),
                    objects.stream(),
                    "{\"source\":\"r0/a\",\"type\":\"part\",\"id\":\"%s\",\"data\":%s}"::formatted)
                .toList());
        return () -> agent.output("record", file.toString());
      }
      case "csv" ->
          Files.write(
              file,
              Iterables.concat(
                  List.of("serial;torque;result"),
                  Lists.transform(serials, "%s;1,52;OK"::formatted)));
      case "jsonl" -> Files.write(file, objects);
      default -> {
        for (String serial : serials) {
          Files.writeString(
              files.resolve(serial + ".xml"),
              "<Report><serial>" + serial + "</serial><result>OK</result></Report>");
        }
      }
    }
    return () -> Files.move(files, folder.resolve("in0").resolve(files.getFileName()));
  }
}
