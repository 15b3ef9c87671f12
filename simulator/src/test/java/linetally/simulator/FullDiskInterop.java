package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Plant;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Tally;
import linetally.simulator.rig.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real small filesystem, filled to its last byte under load. Mounting one needs root. */
class FullDiskInterop {
  @TempDir Path folder;

  private static void fill(Path file) {
    for (int size = 1 << 20; size > 0; size /= 2) {
      try (OutputStream out =
          Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
        while (true) {
          out.write(new byte[size]);
        }
      } catch (IOException e) {
        assertThat(e).hasMessageContaining("No space left");
      }
    }
  }

  @Test
  void nothingAcknowledgedIsLostAndTheAgentRecovers() throws Exception {
    assumeTrue(Servers.ROOT, "mounting needs root");
    Path data = Files.createDirectory(folder.resolve("data"));
    if (Boolean.getBoolean("ext4")) {
      Servers.run("mkfs.ext4", "-q", "-m0", folder + "/image", "220M");
      Servers.run("mount", "-o", "loop", folder + "/image", data.toString());
    } else {
      Servers.run("mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", data.toString());
    }
    try (Plant plant = RouteSetup.OPCUA.plant(false);
        AgentProcess agent =
            new AgentProcess(
                AgentProcess.findLauncher(),
                folder,
                RouteSetup.OPCUA.configuration(plant, "", "").replace("timeout: 1s", "timeout: 10s")
                    + "disk: {reserve: 64MB}\n")) {
      agent.start();
      plant.faults().on(Fault.CUT_LINK);
      List<String> acknowledged = new CopyOnWriteArrayList<>();
      AtomicBoolean enough = new AtomicBoolean();
      FutureTask<Boolean> load =
          new FutureTask<>(
              () -> {
                for (int first = 0; !enough.get(); first += 200) {
                  acknowledged.addAll(new Producer(agent.producer(), "line3").make(first, 200));
                }
                return true;
              });
      new Thread(load).start();
      eventually(() -> assertThat(acknowledged.size()).isGreaterThan(20_000));
      plant.faults().off(Fault.CUT_LINK);

      // It also takes the ballast's room, until a write of the ledger fails.
      Wait.until(
          "a failed commit",
          Duration.ofSeconds(90),
          () -> {
            fill(data.resolve("filler"));
            return !agent.service().process().isAlive();
          });
      assertThat(agent.service().log()).contains("No space left on device");
      fill(data.resolve("filler"));
      assertThat(Files.getFileStore(data).getUsableSpace()).isLessThan(8_192);

      // As systemd would, in vain while the disk is full.
      assertThatThrownBy(agent::start)
          .hasMessageContainingAll("stopped with status 1", "its disk is full");
      Files.delete(data.resolve("filler"));
      int before = acknowledged.size();
      agent.start();
      eventually(() -> assertThat(acknowledged.size()).isGreaterThan(before));
      enough.set(true);
      load.get();

      eventually(() -> assertThat(AgentProcess.moving(agent.status().path("counts"))).isZero());
      Tally tally =
          Tally.count(
              acknowledged,
              actionId -> plant.store().held(actionId).size(),
              AgentProcess.cases(agent.reviewer()).keySet());
      System.out.println(tally + "\n" + agent.service().log());
      assertThat(tally.keepsTheGuarantee()).as(tally.toString()).isTrue();
      assertThat(tally.held()).isLessThanOrEqualTo(64);
    } finally {
      Servers.run("umount", data.toString());
    }
  }
}
