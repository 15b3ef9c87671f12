package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Faults;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Ports;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Mosquitto;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Service;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Each part is in a table without a key once, whatever fails. The table is the judge. */
@ParameterizedClass
@EnumSource
class BookingInterop {
  private static final List<Fault> AROUND_THE_COMMIT =
      List.of(Fault.LOSE_REPLY, Fault.LOSE_REQUEST, Fault.ACT_THEN_FAIL, Fault.ACT_LATE);

  @Parameter Mes.Kind kind;
  @TempDir Path folder;
  private Mes mes;
  private Path launcher;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private int made;

  @BeforeEach
  void start() throws Exception {
    mes = closeAtEnd(new Mes(kind, folder));
    launcher = mes.launcher(folder);
  }

  private <T extends AutoCloseable> T closeAtEnd(T closeable) {
    opened.push(closeable);
    return closeable;
  }

  @AfterEach
  void stop() throws Exception {
    for (AutoCloseable one : opened) {
      one.close();
    }
  }

  private AgentProcess agent(String name, String settings) throws IOException {
    AgentProcess agent =
        closeAtEnd(
            new AgentProcess(launcher, Files.createDirectory(folder.resolve(name)), settings));
    agent.start();
    return agent;
  }

  private void make(AgentProcess agent, int count) throws IOException {
    new Producer(agent.producer(), "line3").make(made, count);
    made += count;
  }

  private static void awaitConfirmed(Http api, int count) {
    eventually(
        () ->
            assertThat(api.get("/v1/status").at("/counts/confirmed").asInt())
                .as("%s", api.get("/v1/status"))
                .isEqualTo(count));
  }

  private void assertEachOnce() throws SQLException {
    assertThat(mes.sql("SELECT count(*), count(DISTINCT serial), sum(pieces) FROM booking"))
        .containsExactly("%d|%1$d|%1$d".formatted(made));
  }

  /** Lost replies, kills of the writer and of the database, and then a clone and a rebuilt PC. */
  private void endure(String settings, Function<AgentProcess, Service> writer) throws Exception {
    AgentProcess agent = agent("pc", settings);
    make(agent, 20);
    awaitConfirmed(agent.reviewer(), made);
    Faults faults = mes.network.faults();
    for (Fault fault : AROUND_THE_COMMIT) {
      faults.on(fault, Faults.Rule.ALWAYS.times(1).lateBy(1_500));
      make(agent, 50);
      eventually(() -> assertThat(faults.hits(fault)).isOne());
      if (fault == Fault.LOSE_REPLY) {
        // The commit is done, and the writer dies without knowing it.
        writer.apply(agent).kill();
        writer.apply(agent).start();
      }
      awaitConfirmed(agent.reviewer(), made);
    }
    int before = made;
    make(agent, 600);
    eventually(() -> assertThat(mes.booked()).isGreaterThan(before));
    agent.service().kill();
    mes.crash();
    agent.start();
    awaitConfirmed(agent.reviewer(), made);
    assertEachOnce();

    agent.reviewer().post("/v1/routes/parts/pause", Jsons.object());
    make(agent, 600);
    agent.service().stop();
    AgentProcess clone =
        closeAtEnd(
            new AgentProcess(
                launcher,
                Files.createDirectory(folder.resolve("clone")),
                settings.replace(
                    "broker: {type: mqtt,", "broker: {type: mqtt, client-id: clone,")));
    FileUtils.deleteDirectory(folder.resolve("clone/data").toFile());
    FileUtils.copyDirectory(
        folder.resolve("pc/data").toFile(), folder.resolve("clone/data").toFile());
    clone.service().launch();
    agent.start();
    clone.service().awaitReady();
    List<Http> both =
        List.of(
            agent.reviewer(),
            new Http(
                clone.url(), clone.output("user", "add", "other", "--role", "reviewer").strip()));
    for (Http api : both) {
      api.post("/v1/routes/parts/resume", Jsons.object());
    }
    both.forEach(api -> awaitConfirmed(api, made));
    assertEachOnce();

    clone.close();
    agent.close();
    AgentProcess rebuilt = agent("rebuilt", settings);
    new Producer(rebuilt.producer(), "line3").make(made - 500, 500);
    make(rebuilt, 100);
    awaitConfirmed(rebuilt.reviewer(), 600);
    assertEachOnce();
  }

  @Test
  void straightToTheDatabase() throws Exception {
    endure(Mes.route(mes.connection(), Mes.STATEMENT), AgentProcess::service);
  }

  /** Starts a broker and a receiver, and returns the receiver and the agent's connections. */
  private Map.Entry<Service, String> receive(String statement) throws Exception {
    int mqtt = Ports.free();
    closeAtEnd(Mosquitto.start(folder, mqtt, "allow_anonymous true\nmax_queued_messages 100000\n"));
    String broker =
        "connections: {broker: {type: mqtt, url: 'tcp://127.0.0.1:" + mqtt + "'}, mes: ";
    int port = Ports.free();
    Path config =
        Files.writeString(
            folder.resolve("receiver.yaml"),
            "site: ulm\nagent: receiver\nhttp: {listen: '127.0.0.1:%d'}\n%s%s}\nreceive: {broker: broker, topic: 'ulm/#', database: mes, action-id: /head/ref, %s}\n"
                .formatted(port, broker, mes.connection(), statement));
    Service receiver =
        closeAtEnd(
            new Service(
                List.of(launcher.toString(), "receive", "--config", config.toString()),
                folder.resolve("receiver.log"),
                () -> new Http("http://127.0.0.1:" + port, "").answers("/healthz")));
    receiver.start();
    String settings =
        broker
            + mes.connection(mes.either("postgres", "root"))
            +
"""
}
routes:
  - name: parts
    target: {type: mqtt, connection: broker, topic: ulm/parts, deduplicates: forever%s}
    store: {type: sql, connection: mes, sync-delay: 1s, query: "SELECT action_id FROM linetally_booking WHERE action_id IN (:action_ids)"}
""";
    return Map.entry(receiver, settings);
  }

  @Test
  void aLockedRowHoldsOnlyItsOwnPartsInTheReceiver() throws Exception {
    mes.sql(
        "ALTER TABLE booking ADD PRIMARY KEY (serial)",
        "INSERT INTO booking VALUES ('A', 0), ('B', 0)");
    String settings =
        receive(
                "statement: 'UPDATE booking SET pieces = pieces + 1 WHERE serial = :serial',"
                    + " parameters: {serial: '{data.serial}'}")
            .getValue();
    try (EmbeddedAgent site = new EmbeddedAgent(folder, settings.replace("%s", ""));
        Connection other = mes.connect();
        Statement statement = other.createStatement()) {
      other.setAutoCommit(false);
      statement.execute("UPDATE booking SET pieces = 10 WHERE serial = 'A'");
      for (int i = 0; i < 61; i++) {
        site.record("{'serial':'" + (i == 0 ? "A" : "B") + "'}");
      }
      eventually(
          () ->
              assertThat(mes.sql("SELECT pieces FROM booking WHERE serial = 'B'"))
                  .containsExactly("60"));
      other.commit();
      site.awaitCounts("confirmed 61");
    }
    assertThat(mes.sql("SELECT pieces FROM booking ORDER BY serial")).containsExactly("11", "60");
  }

  @Test
  void throughTheReceiver() throws Exception {
    Map.Entry<Service, String> receiver = receive(Mes.STATEMENT);
    String settings = receiver.getValue();
    endure(settings.replace("%s", ""), agent -> receiver.getKey());

    try (EmbeddedAgent site =
        new EmbeddedAgent(
            Files.createDirectory(folder.resolve("own")),
            settings.replace(
                "%s",
                ", payload: {head: {ref: '{action_id}'}, serial: '{data.serial}', quantity:"
                    + " '{data.quantity}'}"))) {
      Producer other = new Producer(site.api(), "other");
      ObjectNode part = Producer.part("other", 1);
      part.withObject("data").put("serial", "Größe-0123456789");
      String refused = other.report(List.of(part)).get(0);
      other.make(900_000, 1);
      site.awaitCounts("confirmed 1, failed 1");
      assertThat(site.event(refused).path("question").asText())
          .contains(
              "\"Größe-0123456789\" of :serial does not fit column serial, which holds at most 12"
                  + " characters");
      assertThat(site.outcomes(refused)).hasSize(1);
      site.awaitNoIncident();
      mes.sql(
          mes.either(
              "ALTER TABLE booking ALTER serial TYPE varchar(20)",
              "ALTER TABLE booking MODIFY serial varchar(20)"));
      // The old refusal says nothing of a retry that waits at the broker.
      receiver.getKey().stop();
      site.command(0, "review", "retry", refused, "--note", "the column is wider now");
      eventually(() -> assertThat(site.outcomes(refused)).hasSizeGreaterThan(2));
      receiver.getKey().start();
      site.awaitCounts("confirmed 2");
      made += 2;
      assertEachOnce();

      // As a second receiver leaves it, which has the same guard table and another statement.
      mes.sql(
          "INSERT INTO linetally_booking_rejected (digest, action_id, cause, topic, payload) VALUES"
              + " ('x', '"
              + refused
              + "', 'Its action id was booked before, by another statement.', 't', '')");
      site.awaitCounts("confirmed 1, review 1");
    }
  }
}
