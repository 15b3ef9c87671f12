package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import linetally.simulator.plant.Background;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Faults;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Exports and imports many cases with the packaged agent and its 128 MB heap, while parts are
 * recorded. It is run by hand: see docs/performance.md.
 */
class ReviewBenchmark {
  private static final int CASES = Integer.getInteger("cases", 50_000);

  @TempDir Path folder;

  @Test
  void manyCasesGoOutAndComeBack() throws Exception {
    Path share = Files.createDirectory(folder.resolve("share"));
    Path inbox = Files.createDirectory(folder.resolve("inbox"));
    try (Plant plant = RouteSetup.MQTT5.plant(false);
        AgentProcess agent =
            new AgentProcess(
                AgentProcess.findLauncher(),
                folder,
                "review: {export: {folder: share, every: 2s}, inbox: {folder: inbox, every: 1s}}\n"
                    + RouteSetup.MQTT5
                        .configuration(plant, "", "")
                        .replace("send-timeout: 1s", "send-timeout: 10s")
                        .replace("300ms, timeout: 1s", "30s"))) {
      agent.start();
      plant.faults().on(Fault.DELIVER_TWICE, Faults.Rule.ALWAYS.matching("line3"));
      for (int made = 0; made < CASES; made += 1_000) {
        new Producer(agent.producer(), "line3").make(made, 1_000);
      }
      awaitCount(agent, "review", CASES);
      Recorder recorder = new Recorder(new Producer(agent.producer(), "line4"));

      AgentProcess.Result export =
          recorder.during(
              "export by command",
              () ->
                  agent.command(
                      "review", "export", "--to", folder.resolve("out").toString(), "--json"));
      assertThat(export.err()).contains("Wrote ");
      Path files = Path.of(Jsons.parse(export.out()).path("folder").asText());
      recorder.during(
          "scheduled export",
          () -> {
            Files.createFile(share.resolve("linetally.share"));
            Wait.until(
                "the agent",
                Duration.ofMinutes(5),
                () ->
                    ReviewIT.entries(share).stream()
                        .anyMatch(one -> Files.exists(one.resolve("manifest.json"))));
            return true;
          });
      assertThat(
              agent.output(
                  "review",
                  "verify",
                  ReviewIT.entries(share).stream()
                      .filter(Files::isDirectory)
                      .findFirst()
                      .orElseThrow()
                      .toString()))
          .contains("whole");
      Files.delete(share.resolve("linetally.share"));

      Path csv =
          Files.writeString(
              folder.resolve("back.csv"),
              Files.readString(files.resolve("cases.csv"))
                  .replace(",,,,remediate,", ",remediate,Plant IT,reversed in the MES,remediate,"));
      recorder.during(
          "import of the CSV file by command",
          () ->
              assertThat(agent.output("review", "import", csv.toString()))
                  .endsWith("In all: " + CASES + " applied.\n"));
      awaitCount(agent, "remediated", CASES);

      // A spreadsheet moves every text into the workbook's table of strings, which is the hard
      // case.
      assertThat(
              new ProcessBuilder(
                      "soffice",
                      "-env:UserInstallation=" + folder.resolve("profile").toUri(),
                      "--headless",
                      "--infilter=CSV:44,34,76",
                      "--convert-to",
                      "xlsx",
                      "--outdir",
                      folder.toString(),
                      csv.toString())
                  .start()
                  .waitFor())
          .isZero();
      recorder.during(
          "import of a re-saved workbook through the inbox",
          () -> {
            Files.move(folder.resolve("back.xlsx"), inbox.resolve("back.xlsx"));
            Wait.until(
                "the agent",
                Duration.ofMinutes(5),
                () -> agent.service().log().contains("Inbox: back.xlsx"));
            return true;
          });
      assertThat(agent.service().log()).contains(CASES + " already-applied");
      awaitCount(agent, "confirmed", recorder.made);
    }
  }

  private static void awaitCount(AgentProcess agent, String state, int count) throws IOException {
    Wait.until(
        count + " " + state,
        Duration.ofMinutes(10),
        () -> agent.status().at("/counts/" + state).asInt() == count);
  }

  /** Records twenty parts a second while something else is timed. */
  private static final class Recorder {
    private final Producer producer;
    private int made;

    Recorder(Producer producer) {
      this.producer = producer;
    }

    <T> T during(String title, Callable<T> work) throws Exception {
      FutureTask<T> task = new FutureTask<>(work);
      long began = System.nanoTime();
      new Thread(task).start();
      long slowest = 0;
      while (!task.isDone()) {
        long asked = System.nanoTime();
        producer.make(made++, 1);
        slowest = Math.max(slowest, System.nanoTime() - asked);
        Background.pause(50);
      }
      System.out.printf(
          "%,d cases, %s: %.1f s; slowest recording %d ms%n",
          CASES, title, (System.nanoTime() - began) / 1e9, slowest / 1_000_000);
      return task.get();
    }
  }
}
