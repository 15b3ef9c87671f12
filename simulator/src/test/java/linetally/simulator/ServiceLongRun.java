package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.hash.Hashing;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Faults;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Ports;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Producer;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The agent as systemd and the journal see it. */
class ServiceLongRun {
  @TempDir Path folder;

  @Test
  void itReportsReadinessFeedsTheWatchdogAndFinishesItsSendsOnSigterm() throws Exception {
    try (Plant plant = RouteSetup.OPCUA.plant(false);
        NotifySocket systemd = new NotifySocket(folder.resolve("notify"));
        AgentProcess agent =
            new AgentProcess(
                AgentProcess.findLauncher(),
                folder,
                RouteSetup.OPCUA
                    .configuration(plant, "", "")
                    .replace("send-timeout: 1s", "send-timeout: 30s"))) {
      agent
          .service()
          .environment()
          .putAll(
              Map.of(
                  "NOTIFY_SOCKET",
                  folder.resolve("notify").toString(),
                  "WATCHDOG_USEC",
                  "2000000",
                  "EDGE_AGENT_LOG_FORMAT",
                  "journal"));
      plant.faults().on(Fault.CUT_LINK);
      agent.start();
      eventually(
          () -> assertThat(systemd.messages()).startsWith("READY=1", "WATCHDOG=1", "WATCHDOG=1"));
      plant.faults().off(Fault.CUT_LINK);

      plant.faults().on(Fault.ACT_LATE, Faults.Rule.ALWAYS.times(1).lateBy(2_000));
      String slow = new Producer(agent.producer(), "line3").make(0, 1).get(0);
      eventually(
          () ->
              assertThat(systemd.messages().size() * plant.faults().hits(Fault.ACT_LATE))
                  .isPositive());
      assertThat(agent.service().stop()).isZero();

      assertThat(systemd.messages()).contains("STOPPING=1");
      assertThat(
              Jsons.parse(agent.output("show", slow, "--json"))
                  .path("attempts")
                  .findValuesAsText("outcome"))
          .containsExactly("accepted");
      assertThat(agent.service().log().lines())
          .filteredOn(line -> !line.contains("user-added") && !line.contains("Verified the ledger"))
          .satisfiesExactlyInAnyOrder(
              line -> assertThat(line).startsWith("<6>Agent line3-pc1 is ready"),
              line -> assertThat(line).startsWith("<4>Incident parts-target-unreachable-1 began"),
              line -> assertThat(line).isEqualTo("<6>Incident parts-target-unreachable-1 is over."),
              line -> assertThat(line).isEqualTo("<6>Stopped."));
    }
  }

  @Test
  void whatALibraryWritesToJavasOwnLogIsOneLineLikeTheRest() throws Exception {
    try (AgentProcess agent =
        new AgentProcess(
            AgentProcess.findLauncher(),
            folder,
            """
            connections:
              broker: {type: mqtt, url: "tcp://127.0.0.1:%d"}
              db: {type: sql, url: "jdbc:postgresql://127.0.0.1:99999/mes"}
            routes:
              - name: parts
                target: {type: mqtt, connection: broker, topic: parts}
                store: {type: sql, connection: db, query: "SELECT action_id FROM part WHERE action_id IN (:action_ids)"}
            """
                .formatted(Ports.free()))) {
      assertThat(agent.command("check").err().lines().filter(line -> line.contains("not valid")))
          .isNotEmpty()
          .allMatch(line -> line.matches("\\S+Z WARN  JDBC URL port: 99999 not valid.*"));
    }
  }

  @Test
  void theWatchdogGoesHungryWhileTheLedgerIsStuck() throws Exception {
    try (Plant plant = RouteSetup.OPCUA.plant(false);
        EmbeddedAgent site =
            new EmbeddedAgent(folder, RouteSetup.OPCUA.configuration(plant, "", ""));
        Connection blocker =
            DriverManager.getConnection("jdbc:derby:" + folder.resolve("data/ledger"));
        Statement statement = blocker.createStatement()) {
      eventually(() -> assertThat(site.agent.progressed()).isTrue());
      blocker.setAutoCommit(false);
      statement.execute("LOCK TABLE event IN EXCLUSIVE MODE");
      FutureTask<List<String>> recording = new FutureTask<>(() -> site.make(1));
      new Thread(recording).start();
      eventually(
          () ->
              assertThat(
                      statement
                          .executeQuery("SELECT 1 FROM SYSCS_DIAG.LOCK_TABLE WHERE state = 'WAIT'")
                          .next())
                  .isTrue());

      CompletableFuture<Boolean> fed =
          CompletableFuture.supplyAsync(site.agent::progressed, work -> new Thread(work).start());
      await().during(Duration.ofSeconds(1)).until(() -> !fed.isDone());
      blocker.commit();
      assertThat(recording.get()).hasSize(1);
      assertThat(fed).succeedsWithin(Duration.ofSeconds(30));
      eventually(() -> assertThat(site.agent.progressed()).isTrue());
    }
  }

  @Test
  void noSecretShowsInALogAnErrorACheckAnExportOrADump() throws Exception {
    new CertificateAuthority(folder, "plant").issue("client", "pc1", 365);
    Files.writeString(folder.resolve("secret"), "hunter2-secret\n");
    try (Plant plant = RouteSetup.MQTT5.plant(false);
        AgentProcess agent =
            new AgentProcess(
                AgentProcess.findLauncher(),
                folder,
                RouteSetup.MQTT5
                    .configuration(plant, "", "")
                    .replace("type: http, url", "type: http, token-file: secret, url")
                    .replace(
                        "type: mqtt, version",
                        "type: mqtt, user: line3, password-file: secret, version")
                    .replace(
                        "routes:",
                        """
                          db: {type: sql, url: "jdbc:postgresql://127.0.0.1:PORT/mes", user: reader, password-file: secret}
                          plc: {type: opcua, url: "opc.tcp://127.0.0.1:PORT", user: line3, password-file: secret}
                          tls: {type: mqtt, url: "ssl://127.0.0.1:PORT", certificate-file: client.crt, key-file: client.key}
                        routes:\
                        """
                            .replace("PORT", "" + Ports.free())))) {
      agent
          .service()
          .environment()
          .putAll(Map.of("EDGE_AGENT_LOG", "DEBUG", "NOTIFY_SOCKET", folder + "/gone"));
      agent.start();
      String token = agent.output("user", "add", "it", "--role", "viewer").strip();
      String owner =
          Jsons.parse(Files.readString(folder.resolve("data/access.json"))).path("token").asText();
      plant.faults().on(Fault.DROP);
      new Producer(agent.producer(), "line3").make(0, 1);
      eventually(() -> assertThat(AgentProcess.cases(agent.reviewer())).hasSize(1));
      plant.faults().on(Fault.STORE_DOWN);

      StringBuilder all = new StringBuilder();
      for (List<String> command :
          List.of(
              List.of("check"),
              List.of("dump"),
              List.of("status", "--json"),
              List.of("review", "export", "--to", folder + "/out"))) {
        all.append(agent.command(command.toArray(String[]::new)));
      }
      for (File file :
          FileUtils.listFiles(
              folder.resolve("out").toFile(), new String[] {"csv", "jsonl", "json"}, true)) {
        all.append(Files.readString(file.toPath()));
      }
      all.append(agent.reviewer().text("/metrics")).append(agent.service().log());
      assertThat(agent.service().stop())
          .as("an orderly stop, though systemd's socket is gone")
          .isZero();
      Files.writeString(
          folder.resolve("client.key"),
          Files.readString(folder.resolve("client.key")).replace("END", "hunter2"));
      all.append(agent.command("run"));

      assertThat(all)
          .contains(
              "FAULT   connection db",
              "\"kind\":\"user\"",
              "\"kind\":\"end\"",
              "decided_by",
              "linetally_events",
              "not a whole PEM file")
          .doesNotContain(
              "hunter2",
              token,
              owner,
              Hashing.sha256().hashString(token, UTF_8).toString(),
              Files.readAllLines(folder.resolve("client.key")).get(1));
      try (Stream<Path> files = Files.walk(folder.resolve("data"))) {
        assertThat(files)
            .allSatisfy(
                file ->
                    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                        .as(file.toString())
                        .endsWith("------"));
      }
    }
  }
}
