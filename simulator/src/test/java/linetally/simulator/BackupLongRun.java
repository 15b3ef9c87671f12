package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Jsons;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Wait;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackupLongRun extends PlantScenario {
  @Test
  void whatAKilledBackupOrExportHasLeftIsRemoved() throws Exception {
    plant = RouteSetup.MQTT5.plant(false);
    site = new EmbeddedAgent(folder);
    Path share = Files.createDirectory(folder.resolve("share"));
    Files.createFile(share.resolve("linetally.share"));
    try (AgentProcess agent =
        new AgentProcess(
            AgentProcess.findLauncher(),
            folder,
            "review: {export: {folder: share, every: 1s}}\n"
                + RouteSetup.MQTT5.configuration(plant, "", ""))) {
      agent.start();
      FutureTask<AgentProcess.Result> backup =
          new FutureTask<>(() -> agent.command("backup", "--to", share.toString()));
      new Thread(backup).start();
      Wait.until(
          "the backup to begin",
          Duration.ofSeconds(60),
          () ->
              ReviewIT.entries(share).stream()
                  .anyMatch(one -> Files.exists(one.resolve("ledger"))));
      agent.service().kill();
      assertThat(backup.get().status()).isEqualTo(1);
      assertThat(ReviewIT.entries(share)).hasSize(1);

      Path export = Files.createDirectory(share.resolve("line3-pc1-20260928T040000Z"));
      Files.writeString(
          export.resolve("unfinished"), "line3-pc1 " + agent.service().process().pid() + "\n");
      agent.start();
      eventually(() -> assertThat(export).doesNotExist());
    }
  }

  private String backUp() {
    return Jsons.parse(
            site.command(0, "backup", "--to", folder.resolve("backups").toString(), "--json"))
        .path("folder")
        .asText();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", deduplicates: forever"})
  void aBackupTakenUnderLoadRestoresAndNothingIsStoredTwice(String declared) throws Exception {
    start(RouteSetup.OPCUA, declared, "");
    List<String> made = new CopyOnWriteArrayList<>();
    AtomicBoolean backedUp = new AtomicBoolean();
    FutureTask<Boolean> load =
        new FutureTask<>(
            () -> {
              while (!backedUp.get()) {
                made.addAll(site.make(100));
              }
              return made.addAll(site.make(100));
            });
    new Thread(load).start();
    eventually(() -> assertThat(plant.store().writes()).isPositive());
    String backup = backUp();
    backedUp.set(true);
    load.get();
    site.awaitCounts("confirmed " + made.size());
    assertThat(site.command(1, "restore", backup)).contains("Stop that agent first");
    site.close();

    JsonNode restored = Jsons.parse(site.command(0, "restore", backup, "--json"));
    assertThat(restored.path("unfinished").asInt()).isPositive();
    assertThat(restored.path("events").asInt() + restored.path("missing").asInt())
        .isEqualTo(made.size());
    assertThat(Path.of(restored.path("earlier_ledger").asText(), "ledger")).isNotEmptyDirectory();
    site.start();
    site.awaitIncident("restored");
    site.awaitCounts("confirmed " + restored.path("events"));
    assertThat(plant.store().writes()).isEqualTo(made.size());

    for (int first = 0; first < made.size(); first += 100) {
      new Producer(site.api(), "line3").make(first, 100);
    }
    // This store gives only entry ids, so a person says that the repeats are the same parts.
    site.awaitCounts(
        "confirmed %s, review %s".formatted(restored.path("events"), restored.path("missing")));
    site.command(
        0,
        "review",
        "confirm",
        "--incident",
        site.awaitIncident("restored").path("id").asText(),
        "--note",
        "repeats");
    site.awaitCounts("confirmed " + made.size());
    assertStoredOnce(made);
  }

  @Test
  void whatWasReadyOrAuthorisedIsNotSentAgainThoughTheStoreDoesNotShowItYet() throws Exception {
    start(RouteSetup.MQTT5);
    hit(Fault.DROP, 0);
    String retried = site.make(2).get(0);
    site.awaitCounts("confirmed 1, review 1");
    site.steer("pause");
    site.command(0, "review", "retry", retried, "--note", "not there");
    site.make(5);
    String backup = backUp();
    plant.faults().on(Fault.STALL_CONSUMER);
    site.steer("resume");
    eventually(
        () ->
            assertThat(
                    site.status().at("/counts/ready").asInt()
                        + site.status().at("/counts/sending").asInt())
                .isZero());
    site.close();

    FileUtils.deleteDirectory(folder.resolve("data").toFile());
    assertThat(site.command(0, "restore", backup)).contains("7 events, of which 6 were unfinished");
    assertThat(site.command(0, "show", retried)).containsPattern("state +unknown");
    site.start();
    site.steer("resume");
    site.awaitCounts("confirmed 1, review 6");
    plant.faults().off(Fault.STALL_CONSUMER);
    site.awaitCounts("confirmed 7");
    assertThat(plant.store().writes()).isEqualTo(7);
  }

  @Test
  void aRepeatOfWhatWasSentAfterTheBackupAndIsStillHeldUpIsNotSentAgain() throws Exception {
    start(RouteSetup.MQTT5);
    confirmFirstPart();
    String backup = backUp();
    plant.faults().on(Fault.STALL_CONSUMER);
    List<String> made = site.make(3);
    site.awaitCounts("confirmed 1, review 3");
    site.close();

    site.command(0, "restore", backup);
    site.start();
    new Producer(site.api(), "line3").make(1, 3);
    site.awaitCounts("confirmed 1, review 3");
    site.steer("resume");
    plant.faults().off(Fault.STALL_CONSUMER);
    site.awaitCounts("confirmed 4");
    // The consumer has caught up, so a person allows a probe.
    site.steer("resume");
    site.make(1);
    eventually(() -> assertThat(plant.store().actionIds()).isEqualTo(5));
    assertThat(plant.store().writes()).isEqualTo(5);
    site.awaitCounts("confirmed 5");
    assertStoredOnce(made);
  }

  @Test
  void aRouteWithNoStoreHoldsWhatWasUnfinishedAndWaitsForAPerson() throws Exception {
    plant = RouteSetup.OPCUA.plant(false);
    site = new EmbeddedAgent(folder, RouteSetup.withoutStore(plant));
    plant.faults().on(Fault.CUT_LINK);
    site.awaitIncident("target-unreachable");
    site.make(5);
    String backup = backUp();
    plant.faults().off(Fault.CUT_LINK);
    site.make(2);
    site.awaitCounts("confirmed 7");
    site.close();

    assertThat(site.command(0, "restore", backup)).contains("holds each new event in doubt");
    site.start();
    new Producer(site.api(), "line3").make(0, 7);
    site.awaitCounts("review 7");
    site.steer("resume");
    site.make(1);
    site.awaitCounts("confirmed 1, review 7");
    assertThat(plant.store().writes()).isEqualTo(8);
  }

  @Test
  void aStoreThatHasForgottenTheLaterEventsDoesNotGetThemAgain() throws Exception {
    start(RouteSetup.OPCUA, "", ", retention: 1h");
    String backup = backUp();
    site.make(3);
    site.awaitCounts("confirmed 3");
    site.close();
    plant.store().remove(row -> true);

    site.command(0, "restore", backup);
    site.start();
    new Producer(site.api(), "line3").make(0, 3);
    site.awaitCounts("review 3");
    assertThat(plant.store().writes()).isEqualTo(3);
  }

  @Test
  void aDeduplicatingRouteResendsOnlyOnceAPersonHasMadeTheLostDecisionsAgain() throws Exception {
    start(RouteSetup.OPCUA, ", deduplicates: forever", "");
    plant.faults().on(Fault.CUT_LINK);
    site.awaitIncident("target-unreachable");
    List<String> made = site.make(2);
    String backup = backUp();
    site.close();
    plant.faults().off(Fault.CUT_LINK);
    Files.writeString(
        folder.resolve("agent.yaml"),
        Files.readString(folder.resolve("agent.yaml")).replace("pc1", "pc2"));
    assertThat(site.command(1, "restore", backup))
        .contains("a backup of agent pc1, and this is pc2");
    site.configure(RouteSetup.OPCUA.configuration(plant, ", deduplicates: forever", ""));

    site.command(0, "restore", backup);
    site.start();
    site.awaitCounts("review 2");
    site.command(0, "review", "remediate", made.get(0), "--note", "booked by hand");
    site.steer("resume");
    site.awaitCounts("confirmed 1, remediated 1");
    assertThat(plant.store().writes()).isEqualTo(1);
  }

  @Test
  void aLedgerThatFindsItselfElsewhereDoesNotSendWhatItInherited() throws Exception {
    start(RouteSetup.OPCUA);
    plant.faults().on(Fault.CUT_LINK);
    site.awaitIncident("target-unreachable");
    site.make(3);
    site.close();
    plant.faults().off(Fault.CUT_LINK);
    Files.writeString(
        folder.resolve("agent.yaml"),
        Files.readString(folder.resolve("agent.yaml")).replace("pc1", "pc2"));

    site.start();
    site.make(1);
    site.awaitCounts("ready 1, review 3");
    assertThat(site.awaitIncident("copied").path("message").asText())
        .contains("last ran as agent pc1");
    site.steer("resume");
    // The second allows a probe.
    site.steer("resume");
    site.awaitCounts("confirmed 1, review 3");
    site.close();
    site.start();
    site.awaitNoIncident();
    assertThat(plant.store().writes()).isEqualTo(1);
  }

  @Test
  void aDamagedUnfinishedOrNewerBackupChangesNothing() throws Exception {
    start(RouteSetup.OPCUA);
    site.make(3);
    site.awaitCounts("confirmed 3");
    site.close();
    Path backup = Path.of(backUp());
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(backup)))
        .isEqualTo("rwx------");

    Files.writeString(backup.resolve("ledger/format"), "9\n");
    assertThat(site.command(1, "restore", backup.toString()))
        .contains("is not whole", "ledger/format");
    Path manifest = backup.resolve("manifest.json");
    Files.writeString(
        manifest,
        Files.readString(manifest)
            .replace(
                Hashing.sha256().hashString("6\n", UTF_8).toString(),
                Hashing.sha256().hashString("9\n", UTF_8).toString()));
    assertThat(site.command(1, "restore", backup.toString())).contains("has format 9");
    Files.delete(manifest);
    assertThat(site.command(1, "restore", backup.toString())).contains("did not finish");

    site.start();
    assertThat(site.counts()).isEqualTo("confirmed 3");
    assertThat(site.status().path("incidents")).isEmpty();
  }

  @Test
  void scheduledBackupsNeedTheirShareAndOnlyTheLastOnesStay() throws Exception {
    Path share = Files.createDirectory(folder.resolve("backups"));
    plant = RouteSetup.OPCUA.plant(false);
    site =
        new EmbeddedAgent(
            folder,
            RouteSetup.OPCUA.configuration(plant, "", "")
                + "backup: {folder: backups, every: 500ms, keep: 2}\n");
    assertThat(site.awaitIncident("backup-fails").path("message").asText())
        .contains("may not be mounted");
    assertThat(share).isEmptyDirectory();

    Path byHand = Path.of(backUp());
    Files.createFile(share.resolve("linetally.share"));
    Set<String> seen = new TreeSet<>();
    Supplier<List<String>> scheduled =
        () ->
            Stream.of(share.toFile().list())
                .filter(
                    name ->
                        name.endsWith(".scheduled")
                            && Files.exists(share.resolve(name).resolve("manifest.json")))
                .toList();
    eventually(
        () -> {
          List<String> present = scheduled.get();
          seen.addAll(present);
          assertThat(seen).hasSizeGreaterThan(3);
          assertThat(present).hasSize(2);
        });
    assertThat(byHand.resolve("manifest.json")).exists();
    site.awaitNoIncident();
  }
}
