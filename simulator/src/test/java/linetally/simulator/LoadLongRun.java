package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import linetally.simulator.plant.Fault;
import linetally.simulator.rig.Footprint;
import linetally.simulator.rig.Producer;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Loads inside the limits, which the agent must get through in its heap. */
class LoadLongRun extends HeapScenario {
  private static final int KIB = 1024;

  private void writeFiles(int sources, int rows) throws IOException {
    for (int source = 0; source < sources; source++) {
      String prefix = source + "-";
      Files.write(
          folder.resolve("in" + source + "/results.csv"),
          Stream.concat(
                  Stream.of(
                      "serial;"
                          + IntStream.range(0, 50)
                              .mapToObj(cell -> "m" + cell)
                              .collect(Collectors.joining(";"))),
                  IntStream.range(0, rows).mapToObj(row -> prefix + row + ";1".repeat(50)))
              .toList());
    }
  }

  private void publishLarge(int sources, int each) throws MqttException {
    for (int source = 0; source < sources; source++) {
      String prefix = "d" + source + "-";
      publish(
          source,
          IntStream.range(0, each)
              .mapToObj(number -> record(prefix + number, "0.5", 250_000))
              .toList());
    }
  }

  @Test
  void aHundredFoldersEachHaveAFileAtTheStart() throws Exception {
    configure(1, "", folderSources(100));
    writeFiles(100, 480);
    assertThat(Files.size(folder.resolve("in99/results.csv"))).isGreaterThan(51_000);
    agent.start();
    assertStoredOnce(48_000);
  }

  @Test
  void twentySubscriptionsHaveABacklogOfLargeMessages() throws Exception {
    configure(1, "", mqttSources(20));
    startAndSubscribe();
    agent.service().stop();
    publishLarge(20, 10);
    agent.start();
    assertStoredOnce(200);
  }

  @Test
  void manyProducersPostCurvesAndManyRoutesHoldThem() throws Exception {
    configure(32, "", Stream.of());
    agent.start();
    plant.faults().on(Fault.CUT_LINK);
    List<Integer> statuses =
        atOnce(
            IntStream.range(0, 32)
                .mapToObj(
                    route ->
                        () -> {
                          int worst = 0;
                          for (int part = 0; part < 8; part++) {
                            worst =
                                Math.max(
                                    worst,
                                    post(event(
                                            "r" + route + "/st",
                                            route + "-" + part,
                                            part % 2 == 0 ? "1" : "0.5",
                                            244 * KIB))
                                        .status());
                          }
                          return worst;
                        }));
    assertThat(statuses).containsOnly(201);
    agent.service().kill();
    plant.faults().off(Fault.CUT_LINK);
    agent.start();
    assertStoredOnce(256);
  }

  @Test
  void sixteenRoutesWaitForAConsumerThatLags() throws Exception {
    configure(16, "    max-unconfirmed: 10000\n", Stream.of());
    agent.start();
    for (int route = 0; route < 16; route++) {
      new Producer(agent.producer(), "r" + route + "/st").make(0, 1);
    }
    awaitCount("confirmed", 16);
    plant.store().hideFor(1_500);
    int each = Integer.getInteger("each", 3_000);
    atOnce(
        IntStream.range(0, 16)
            .mapToObj(
                route ->
                    () -> {
                      for (int first = 1; first <= each; first += 1_000) {
                        new Producer(agent.producer(), "r" + route + "/st").make(first, 1_000);
                      }
                      return route;
                    }));
    assertStoredOnce(16 * (each + 1));
  }

  @Test
  void twoHundredSubscriptionsTakeOnlyTheThreadsOfTheirClients() throws Exception {
    configure(1, "", mqttSources(200));
    startAndSubscribe();
    for (int source = 0; source < 200; source += 10) {
      publish(source, List.of(record("d" + source, "1", 100)));
    }
    assertStoredOnce(20);
    File threads = new File("/proc/" + agent.service().process().pid() + "/task");
    await("fewer threads", () -> threads.list().length < 3 * 200 + 100);
    System.out.printf(
        "200 MQTT sources: %d threads, %d MB%n",
        threads.list().length, Footprint.peakResident(agent.service()));
  }

  /** Nested empty arrays make the largest tree that an event can have. */
  @Test
  @EnabledIfSystemProperty(named = "full", matches = ".*")
  void allAtOnce() throws Exception {
    configure(8, "", Stream.concat(mqttSources(10), folderSources(20)));
    startAndSubscribe();
    agent.service().stop();
    publishLarge(10, 5);
    writeFiles(20, 480);
    agent.start();
    Stream<Callable<Integer>> batches =
        IntStream.range(0, 3)
            .mapToObj(
                batch ->
                    () ->
                        post(IntStream.range(0, 63)
                                .mapToObj(
                                    part ->
                                        event(
                                            "r" + part % 8 + "/st",
                                            "b" + batch + "-" + part,
                                            "1",
                                            256 * KIB))
                                .collect(Collectors.joining(",", "[", "]")))
                            .status());
    Stream<Callable<Integer>> trees =
        IntStream.range(0, 24)
            .mapToObj(
                part ->
                    () ->
                        post(event(
                                "r" + part % 8 + "/st", "t" + part, "[[[[[[[[]]]]]]]]", 256 * KIB))
                            .status());
    Callable<Integer> upkeep =
        () -> {
          agent.output("backup", "--to", folder.resolve("backups").toString());
          return agent.command("dump").status() == 0 ? 200 : 500;
        };
    assertThat(atOnce(Stream.of(batches, trees, Stream.of(upkeep)).flatMap(jobs -> jobs)))
        .containsOnly(200, 201);
    assertStoredOnce(10 * 5 + 20 * 480 + 3 * 63 + 24);
  }
}
