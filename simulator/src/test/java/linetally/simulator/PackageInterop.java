package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.MoreCollectors;
import com.google.common.collect.ObjectArrays;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Ports;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Service;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packages, as dpkg, tar, systemd and promtool judge them. */
class PackageInterop {
  private static final Path TARGET = Path.of("../edge-agent/target").toAbsolutePath().normalize();

  @TempDir Path folder;

  private static String built(Path target, String ending) throws IOException {
    try (Stream<Path> files = Files.list(target)) {
      return files
          .map(Path::toString)
          .filter(name -> name.endsWith(ending))
          .collect(MoreCollectors.onlyElement());
    }
  }

  @Test
  void theArchivesDoTheMainJobInAPathWithASpace() throws Exception {
    assertThat(
            Servers.run("sh", "-c", "cd \"$0\" && sha256sum -c SHA256SUMS", TARGET.toString())
                .lines())
        .hasSize(3);
    Path place = Files.createDirectory(folder.resolve("line 3"));
    Servers.run("tar", "-xzf", built(TARGET, ".tar.gz"), "-C", place.toString());
    Path home = Path.of(built(place, ""));
    assertThat(Files.readString(home.resolve("sbom.json")))
        .contains("CycloneDX", "org.apache.derby");
    assertThat(Files.readString(home.resolve("bin/edge-agent.cmd"))).contains("UNTESTED");
    assertThat(home.resolve("docs/ports.md")).exists();
    Path simulator = Files.createDirectory(folder.resolve("test bench"));
    Servers.run("tar", "-xzf", built(Path.of("target"), ".tar.gz"), "-C", simulator.toString());

    assertThat(
            Servers.run(
                built(simulator, "") + "/bin/plc-simulator",
                "demo",
                "--agent",
                home + "/bin/edge-agent"))
        .contains(
            "got no clear answer",
            "Confirmed by the store",
            "No part was counted twice, and none was silently lost.")
        .containsPattern("mqtt +200 +\\d+ +0 +[1-9]\\d* +0\\n")
        .containsPattern("opcua +200 +\\d+ +0 +[1-9]\\d* +0\\n");
  }

  @Test
  void promtoolAcceptsTheMetricsAndTheRulesUseOnlyThose() throws Exception {
    new CertificateAuthority(folder, "plant");
    try (Plant plant = RouteSetup.MQTT5.plant(false);
        EmbeddedAgent site =
            new EmbeddedAgent(
                folder,
                "http: {listen: \"127.0.0.1:0\", certificate-file: plant.crt, key-file:"
                    + " plant.key}\n"
                    + RouteSetup.MQTT5.configuration(plant, "", ""))) {
      plant.store().hideFor(200);
      site.make(10);
      site.awaitCounts("confirmed 10");
      String metrics = site.api().text("/metrics");
      assertThat(
              Servers.run(
                  "sh",
                  "-c",
                  "promtool check metrics < \"$0\"",
                  Files.writeString(folder.resolve("metrics"), metrics).toString()))
          .isEmpty();
      assertThat(Servers.run("promtool", "check", "rules", "../config/alerts.yml"))
          .contains("SUCCESS");
      assertThat(
              Pattern.compile("linetally_\\w+")
                  .matcher(Files.readString(Path.of("../config/alerts.yml")))
                  .results())
          .isNotEmpty()
          .allSatisfy(used -> assertThat(metrics).contains("# TYPE " + used.group() + " "));
      assertThat(site.metric("events{route=\"parts\",state=\"confirmed\"}")).isEqualTo(10);
      assertThat(site.metric("sync_delay_observed_seconds_count{route=\"parts\"}")).isEqualTo(10);
      assertThat(site.metric("sync_delay_longest_seconds{route=\"parts\"}")).isPositive();
      assertThat(site.metric("last_good_lookup_timestamp_seconds{route=\"parts\"}")).isPositive();
    }
  }

  /**
   * It changes the machine, so it runs only with -Dinstall, and only where no agent is installed.
   */
  @Test
  void theInstalledPackageRunsAsItsOwnUserAndKeepsItsEvents() throws Exception {
    assumeTrue(Servers.ROOT && Boolean.getBoolean("install"), "needs root and -Dinstall");
    List<Path> own =
        Stream.of("/var/lib", "/var/backups", "/etc", "/opt")
            .map(parent -> Path.of(parent, "edge-agent"))
            .toList();
    assertThat(own).allSatisfy(path -> assertThat(path).doesNotExist());
    String deb = built(TARGET, ".deb");
    int port = Ports.free();
    Http anyone = new Http("http://127.0.0.1:" + port, "");
    try (Plant plant = RouteSetup.MQTT5.plant(false);
        Service service =
            new Service(
                List.of(asItsUser("run")),
                folder.resolve("agent.log"),
                () -> anyone.answers("/healthz"))) {
      Servers.run("dpkg", "-i", deb);
      for (File unit : new File("../systemd").listFiles()) {
        String installed = "/lib/systemd/system/" + unit.getName();
        assertThat(Servers.run("systemd-analyze", "verify", installed)).isEmpty();
        if (!installed.endsWith(".service")) {
          continue;
        }
        System.out.println(
            Servers.run(
                    "systemd-analyze", "security", "--offline=true", "--threshold=20", installed)
                .lines()
                .reduce("", (one, next) -> next));
      }
      Path config = Path.of("/etc/edge-agent/agent.yaml");
      String settings =
          Files.readString(config)
                  .replaceFirst(
                      "(?s)\nconnections:.*", "\nhttp: {listen: \"127.0.0.1:" + port + "\"}\n")
              + RouteSetup.MQTT5.configuration(plant, "", "");
      Files.writeString(config, settings);
      Servers.run(asItsUser("init"));
      Servers.run(asItsUser("check"));
      Producer producer =
          new Producer(
              new Http(
                  "http://127.0.0.1:" + port,
                  Servers.run(asItsUser("user", "add", "line", "--role", "producer")).strip()),
              "line3");
      service.start();
      List<String> made = producer.make(0, 50);
      eventually(
          () ->
              assertThat(Servers.run("edge-agent", "status", "--json"))
                  .contains("\"confirmed\":50"));
      Servers.run("edge-agent", "backup", "--to", "/var/backups/edge-agent");
      assertThat(service.stop()).isZero();

      Servers.run("dpkg", "-i", deb);
      assertThat(config).hasContent(settings);
      Servers.run("dpkg", "--purge", "edge-agent");
      Servers.run("dpkg", "-i", deb);
      Files.writeString(config, settings);
      service.start();
      assertThat(producer.make(0, 60)).startsWith(made.toArray(String[]::new));
      eventually(
          () ->
              assertThat(Servers.run("edge-agent", "status", "--json"))
                  .contains("\"confirmed\":60"));
      assertThat(plant.store().writes()).isEqualTo(60);
      assertThat(Servers.run("stat", "-c", "%U %a", "/var/lib/edge-agent"))
          .isEqualTo("edge-agent 700\n");
      assertThat(service.stop()).isZero();
      assertThat(Servers.run(asItsUser("restore", "/var/backups/edge-agent")))
          .contains("50 events", "It has 10 more");
    } finally {
      Servers.run("dpkg", "--purge", "edge-agent");
      own.forEach(path -> FileUtils.deleteQuietly(path.toFile()));
    }
  }

  private static String[] asItsUser(String... arguments) {
    return ObjectArrays.concat(
        new String[] {
          "setpriv",
          "--reuid=edge-agent",
          "--regid=edge-agent",
          "--clear-groups",
          "--reset-env",
          "edge-agent"
        },
        arguments,
        String.class);
  }
}
