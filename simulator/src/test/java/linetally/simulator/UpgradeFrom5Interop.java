package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import linetally.agent.app.Adapters;
import linetally.agent.app.ReceiverSettings;
import linetally.agent.app.config.Configuration;
import linetally.agent.support.settings.SettingsFile;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Ports;
import linetally.simulator.plant.StationsFile;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * What format 5 stored, opened by today's code. That release made the archive, with a source of
 * each kind, and it is never made again. Three parts wait on the paused route {@code parts}. Five
 * more were booked after its backup.
 */
class UpgradeFrom5Interop extends PlantScenario {
  private Path released;
  private Mes mes;

  @BeforeEach
  void unpack() throws Exception {
    released = UpgradeIT.unpack("format-5.zip", folder);
    mes = new Mes(Mes.Kind.POSTGRESQL, folder);
    mes.sql(
        "DROP TABLE booking",
        "CREATE USER line3 SUPERUSER",
        Files.readString(released.resolve("mes.sql")));
    plant = Plant.start(RouteSetup.WITH_PLC, StationsFile.read(released.resolve("stations.yaml")));
    Files.copy(released.resolve("erp.token"), folder.resolve("erp.token"));
    site = new EmbeddedAgent(folder);
    site.configure(
        Files.readString(released.resolve("plant.yaml"))
            .replace("$BROKER", plant.mqttUrl())
            .replace("$PLC", plant.opcuaUrl())
            .replace("$PORT", "" + mes.port)
            .replace("$ERP", "http://127.0.0.1:" + Ports.free()));
    site.restore(released.resolve("data"));
  }

  @AfterEach
  void stopDatabase() throws IOException {
    mes.close();
  }

  private long on(String state) throws IOException {
    return site.status().at("/routes/0/counts/" + state).asLong();
  }

  private void assertEachOnce(int parts) throws SQLException {
    assertThat(
            mes.sql(
                "SELECT count(*), count(DISTINCT serial) FROM booking WHERE serial IS NOT NULL"))
        .containsExactly(parts + "|" + parts);
  }

  @Test
  void everythingIsAsItWasButForTheSecretsThatItHad() throws IOException {
    String[] kinds = {
      "user", "route", "event", "delivery", "source", "fingerprint", "revision", "audit"
    };
    String before = Files.readString(released.resolve("dump.jsonl"));
    String secrets = "q8Zr4mW2xx|t0ken-5d1c9e7a|k3y-77f0a1b2";
    assertThat(before).containsPattern(secrets);

    assertThat(UpgradeIT.lines(site.command(0, "dump"), kinds))
        .hasSizeGreaterThan(130)
        .isEqualTo(UpgradeIT.lines(before.replaceAll(secrets, "(secret)"), kinds));

    try (Stream<Path> exports = Files.list(released.resolve("export"))) {
      assertThat(site.command(0, "review", "verify", exports.findFirst().orElseThrow().toString()))
          .contains("whole");
    }
    for (File example :
        released
            .resolve("config")
            .toFile()
            .listFiles((parent, name) -> name.endsWith(".yaml") && !name.equals("stations.yaml"))) {
      for (String secret :
          Pattern.compile("(?m)^[^#]*?-file: ([\\w.]+\\.(password|token))")
              .matcher(Files.readString(example.toPath()))
              .results()
              .map(one -> one.group(1))
              .toList()) {
        Files.writeString(example.toPath().resolveSibling(secret), "hunter2\n");
      }
      SettingsFile file = new SettingsFile(example.toPath(), Map.of());
      assertThat(
              file.read().has("receive")
                  ? ReceiverSettings.read(file.read()).connections()
                  : Configuration.read(file, Adapters.TYPES).connections())
          .isNotEmpty();
    }
  }

  @Test
  void itCarriesOnAndBooksNothingTwice() throws Exception {
    Files.writeString(
        folder.resolve("results/day.csv"), "F3;2027-01-02 06:01:01;1\n", StandardOpenOption.APPEND);
    Files.copy(released.resolve("results/day.csv"), folder.resolve("results/copy.csv"));
    site.start();
    site.steer("resume");
    site.make(20);

    // 37 were booked and three waited. The file's new row and the state tag's new value follow.
    eventually(() -> assertThat(on("confirmed")).isGreaterThanOrEqualTo(42));

    assertEachOnce(38);
    JsonNode signed =
        site.api().get("/v1/balance?from=2027-01-02T13:29:40Z&to=2027-01-02T13:29:54Z");
    assertThat(signed.path("notes").toString()).contains("Signed by lead");
    assertThat(signed.path("remarks").findValuesAsText("kind"))
        .doesNotContain("missing", "different", "doubled");
  }

  @Test
  void itsBackupAndANewLedgerBookNothingAgain() throws Exception {
    FileUtils.deleteDirectory(folder.resolve("data").toFile());
    site.command(0, "restore", released.resolve("backup").toString());
    site.start();
    site.steer("resume");
    site.steer("resume");
    eventually(() -> assertThat(on("confirmed")).isGreaterThanOrEqualTo(37));
    site.close();

    site.wipe();
    site.start();
    site.make(20);
    eventually(() -> assertThat(on("confirmed")).isGreaterThanOrEqualTo(22));

    assertThat(on("review")).isZero();
    assertEachOnce(34);
  }

  @Test
  void aGuardThatWasDroppedBeforeTheUpgradeStopsTheRoute() throws Exception {
    mes.sql("DROP TABLE linetally_booking");

    site.start();

    eventually(
        () ->
            assertThat(site.status().path("incidents").findValuesAsText("kind"))
                .contains("guard-changed"));
    assertThat(mes.sql("SELECT to_regclass('linetally_booking')")).containsExactly("null");
  }
}
