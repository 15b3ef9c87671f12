package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import linetally.simulator.plant.Plant;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Tally;
import linetally.simulator.rig.Wait;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The ledger on an ext4 image of the test's own. A cut stops the filesystem without a flush, so
 * only what had reached the image stays. Mounting needs root.
 */
class PowerCutInterop {
  private static final int CUTS = Integer.getInteger("cuts", 3);

  /** EXT4_IOC_SHUTDOWN, with the flag that flushes neither data nor journal. */
  private static final String CUT =
      "open my $d, '<', $ARGV[0]; my $f = pack 'L', 2; ioctl $d, 0x8004587D, $f or die $!";

  @TempDir Path folder;
  private Path data;

  @BeforeEach
  void mount() throws IOException {
    assumeTrue(Servers.ROOT, "mounting needs root");
    data = Files.createDirectory(folder.resolve("data"));
    Servers.run("mkfs.ext4", "-q", folder + "/image", "1G");
    Servers.run("mount", "-o", "loop", folder + "/image", data.toString());
  }

  @AfterEach
  void unmount() throws IOException {
    if (data != null) {
      Servers.run("umount", data.toString());
    }
  }

  @Test
  void nothingAcknowledgedIsLostAndNoCutIsTakenForDamage() throws Exception {
    cutUnderLoad(CUTS, Map.of());
  }

  @Test
  void withoutSyncsTheSameCheckFails() throws IOException {
    String library = Servers.run("sh", "-c", "ls /usr/lib/*/libeatmydata.so").strip();
    assertThatThrownBy(() -> cutUnderLoad(1, Map.of("LD_PRELOAD", library)))
        .hasMessageFindingMatch("is damaged|acknowledged events are in the ledger");
  }

  private void cutUnderLoad(int cuts, Map<String, String> environment) throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    try (Plant plant = RouteSetup.MQTT5.plant(false);
        AgentProcess agent =
            new AgentProcess(
                AgentProcess.findLauncher(),
                folder,
                RouteSetup.MQTT5
                    .configuration(plant, "", "")
                    .replace("timeout: 1s", "timeout: 10s"))) {
      agent.start();
      agent.service().stop();
      agent.service().environment().putAll(environment);
      List<String> acknowledged = new ArrayList<>();
      for (int cut = 0; cut < cuts; cut++) {
        agent.start();
        assertRecorded(agent, acknowledged.size());
        long stored = plant.store().writes() + 1 + random.nextInt(400);
        // Nothing repeats what was acknowledged before the cut, so a loss would show.
        FutureTask<Boolean> load = new FutureTask<>(() -> produce(agent.producer(), acknowledged));
        new Thread(load).start();
        Wait.atMost(Duration.ofSeconds(4), () -> plant.store().writes() >= stored);
        agent.service().kill();
        Servers.run("perl", "-e", CUT, data.toString());
        load.get();
        Servers.run("umount", data.toString());
        Servers.run("mount", "-o", "loop", folder + "/image", data.toString());
      }
      agent.start();
      assertRecorded(agent, acknowledged.size());
      assertThat(agent.output("ledger", "verify")).contains("is sound");
      eventually(
          () -> {
            // A cut can take the one probe with it. Each new part tries the path again.
            acknowledged.addAll(
                new Producer(agent.producer(), "line4").make(acknowledged.size(), 1));
            assertThat(
                    Wait.atMost(
                        Duration.ofSeconds(2),
                        () -> AgentProcess.moving(agent.status().path("counts")) == 0))
                .isTrue();
          });
      Tally tally =
          Tally.count(
              acknowledged,
              actionId -> plant.store().held(actionId).size(),
              AgentProcess.cases(agent.reviewer()).keySet());
      System.out.println(cuts + " cuts: " + tally);
      assertThat(tally.keepsTheGuarantee()).as(tally.toString()).isTrue();
      assertThat(agent.service().log()).doesNotContain("damaged", "old copy");
    }
  }

  private static void assertRecorded(AgentProcess agent, int acknowledged) throws IOException {
    long recorded = agent.status().path("counts").valueStream().mapToLong(JsonNode::asLong).sum();
    assertThat(recorded)
        .as("all acknowledged events are in the ledger")
        .isGreaterThanOrEqualTo(acknowledged);
  }

  /** Posts one part after another until the agent is gone. */
  private static boolean produce(Http api, List<String> acknowledged) {
    try {
      while (true) {
        acknowledged.add(
            api.post("/v1/events", Producer.padded(Producer.part("line3", acknowledged.size())))
                .path("action_id")
                .asText());
      }
    } catch (IOException e) {
      return true;
    }
  }
}
