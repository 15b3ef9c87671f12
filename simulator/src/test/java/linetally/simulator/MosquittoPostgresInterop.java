package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import linetally.simulator.plant.Ports;
import linetally.simulator.rig.Postgres;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Service;
import org.eclipse.paho.mqttv5.client.MqttAsyncClient;
import org.eclipse.paho.mqttv5.client.persist.MemoryPersistence;
import org.eclipse.paho.mqttv5.common.MqttMessage;
import org.eclipse.paho.mqttv5.common.MqttSubscription;
import org.eclipse.paho.mqttv5.common.packet.MqttProperties;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Mosquitto as the target, a site's own consumer, and PostgreSQL as the store. */
class MosquittoPostgresInterop {
  /**
   * Like many real tables it has no unique key, pads its ids, and spells numbers in its own way.
   */
  private static final String TABLE =
      "CREATE TABLE part_event (id serial, action_id char(32), serial text, quantity numeric(9,1),"
          + " total numeric(20), ratio real, made timestamptz, detail jsonb)";

  private static final String INSERT =
      "INSERT INTO part_event (action_id, serial, quantity, total, ratio, made, detail) SELECT"
          + " lower(e->>'actionid'), d->>'serial', (d->>'quantity')::numeric,"
          + " (d->>'total')::numeric, (d->>'ratio')::real, (d->>'made')::timestamptz, d->'detail'"
          + " FROM (SELECT ?::jsonb AS e) m, LATERAL (SELECT e->'data' AS d) x";

  @TempDir static Path servers;
  private static int mqttPort;
  private static int sqlPort;
  private static Service mosquitto;
  private static Service postgres;
  private static MqttAsyncClient consumer;
  private static volatile Predicate<String> consumes;

  @TempDir Path folder;

  @BeforeAll
  static void start() throws Exception {
    mqttPort = Ports.free();
    sqlPort = Ports.free();
    mosquitto = Servers.mosquitto(servers, mqttPort);
    postgres = Postgres.start(servers, sqlPort);
    sql(TABLE);
    sql("CREATE USER reader; GRANT SELECT ON part_event TO reader");
    consumer =
        new MqttAsyncClient("tcp://127.0.0.1:" + mqttPort, "consumer", new MemoryPersistence());
    consumer.connect().waitForCompletion(10_000);
    MqttProperties properties = new MqttProperties();
    properties.setSubscriptionIdentifiers(List.of(0));
    Connection writer = Postgres.connect(sqlPort);
    consumer
        .subscribe(
            new MqttSubscription[] {new MqttSubscription("ulm/#", 1)},
            null,
            null,
            (topic, message) -> store(writer, message),
            properties)
        .waitForCompletion(10_000);
  }

  private static void store(Connection writer, MqttMessage message) throws SQLException {
    String payload = new String(message.getPayload(), UTF_8);
    if (consumes.test(payload)) {
      try (PreparedStatement insert = writer.prepareStatement(INSERT)) {
        insert.setString(1, payload);
        insert.execute();
      }
    }
  }

  @AfterAll
  static void stop() throws Exception {
    consumer.disconnect().waitForCompletion(10_000);
    mosquitto.close();
    Servers.end(postgres, "INT");
    postgres.close();
  }

  @BeforeEach
  void empty() throws SQLException {
    consumes = payload -> true;
    sql("TRUNCATE part_event");
  }

  private static String sql(String text) throws SQLException {
    return Servers.sql(sqlPort, text);
  }

  private static String rowsAndIds() throws SQLException {
    return sql("SELECT count(*) || ' ' || count(DISTINCT action_id) FROM part_event");
  }

  private EmbeddedAgent site(String version, String topic, String confidence) throws IOException {
    return new EmbeddedAgent(
        folder,
        """
        connections:
          broker: {type: mqtt, url: "tcp://127.0.0.1:%d", version: %s}
          mes: {type: sql, url: "jdbc:postgresql://127.0.0.1:%d/postgres", user: reader}
        routes:
          - name: parts
            target: {type: mqtt, connection: broker, topic: "%s"}
            store:
              type: sql
              connection: mes
              query: SELECT *, id AS entry_id FROM part_event WHERE upper(action_id) IN (:action_ids)
              range-query: SELECT action_id, id AS entry_id FROM part_event WHERE made >= :from AND made < :to
              compare: [serial, quantity, total, ratio, made, detail]
              sync-delay: 1s
              timeout: 1s
              confidence: %s
        """
            .formatted(mqttPort, version, sqlPort, topic, confidence));
  }

  @ParameterizedTest
  @ValueSource(strings = {"5", "3.1.1"})
  void eachPartIsStoredOnceAndWhatTheConsumerDropsIsHeld(String version) throws Exception {
    try (EmbeddedAgent site = site(version, "ulm/{type}/{id}", "presence")) {
      consumes = payload -> !payload.contains(Producer.serial(7));
      List<String> made = site.make(1_000);
      String exact =
          site.record(
              "{'serial':'000123 Größe"
                  + " 🔩','quantity':1.50,'total':18446744073709551615,'ratio':0.1,'made':'2026-09-28T06:00:01+02:00','detail':{'b':9007199254740993,'a':[1]}}");
      site.awaitCounts("confirmed 1000, review 1");
      assertThat(site.cases()).isEqualTo(Map.of(made.get(7), "not-seen"));
      assertThat(rowsAndIds()).isEqualTo("1000 1000");
      assertThat(
              sql(
                  "SELECT concat_ws('|', serial, quantity, total, detail->>'b') FROM part_event"
                      + " WHERE upper(action_id) = '"
                      + exact
                      + "'"))
          .isEqualTo("000123 Größe 🔩|1.5|18446744073709551615|9007199254740993");
    }
  }

  @ParameterizedTest
  @CsvSource({"5, ordered", "3.1.1, ordered", "5, bounded"})
  void aDroppedPartIsResentOnProof(String version, String confidence) throws Exception {
    try (EmbeddedAgent site = site(version, "ulm/{type}", confidence)) {
      site.make(1);
      site.awaitCounts("confirmed 1");
      AtomicBoolean dropped = new AtomicBoolean();
      consumes = payload -> dropped.getAndSet(true);
      site.make(200);
      site.awaitCounts("confirmed 201");
      assertThat(rowsAndIds()).isEqualTo("201 201");
      assertThat(site.status().at("/routes/0/attempts").asInt()).isEqualTo(202);
    }
  }

  @Test
  void theBalanceFindsTheRowsThatWereEnteredByHandInItsPeriod() throws Exception {
    try (EmbeddedAgent site = site("5", "ulm/{type}", "presence")) {
      site.record("{'quantity':2,'made':'2026-01-05T06:30:00Z'}");
      site.awaitCounts("confirmed 1");
      sql(
          "INSERT INTO part_event (id, made) VALUES (-1, '2026-01-05T05:59:59.999Z'), (-2,"
              + " '2026-01-05T06:00Z'), (-3, '2026-01-05T06:59:59Z'), (-4, '2026-01-05T07:00Z')");
      JsonNode balance =
          site.api().get("/v1/balance?from=2026-01-05T07:00%2B01:00&to=2026-01-05T07:00Z");
      assertThat(balance.path("remarks").findValuesAsText("id")).containsExactly("-2", "-3");
      assertThat(site.command(0, "check")).contains("Its range query answers");
    }
  }

  @Test
  void aBusinessKeyIsBoundAsItsColumnsTypeAndAValueThatFitsNoneBlocksNothing() throws Exception {
    try (EmbeddedAgent site =
        new EmbeddedAgent(
            folder,
            """
            connections:
              broker: {type: mqtt, url: "tcp://127.0.0.1:%d"}
              mes: {type: sql, url: "jdbc:postgresql://127.0.0.1:%d/postgres", user: reader}
            routes:
              - name: parts
                target: {type: mqtt, connection: broker, topic: "ulm/{type}"}
                store:
                  type: sql
                  connection: mes
                  key: {serial: "{data.serial}", position: "{data.total}"}
                  query: SELECT id AS entry_id, now() AS entry_time, serial, total AS position FROM part_event WHERE serial = :serial AND total = :position
                  sync-delay: 1s
            """
                .formatted(mqttPort, sqlPort))) {
      consumes = payload -> !payload.contains("left") && !payload.contains("lost");
      String unfit = site.record("{'serial':'A','total':'left'}");
      List<String> screws =
          List.of(
              site.record("{'serial':'A','total':1}"), site.record("{'serial':'A','total':'2'}"));
      site.awaitCounts("confirmed 2, review 1");
      String lost = site.record("{'serial':'A','total':3,'note':'lost'}");

      site.awaitCounts("confirmed 2, review 2");
      assertThat(site.cases()).isEqualTo(Map.of(unfit, "same-key", lost, "not-seen"));
      for (int position = 1; position <= 2; position++) {
        assertThat(site.event(screws.get(position - 1)).at("/lookups/0/entries").toString())
            .isEqualTo("[\"" + sql("SELECT id FROM part_event WHERE total = " + position) + "\"]");
      }
      assertThat(site.command(0, "check")).contains("No faults");
    }
  }

  @Test
  void theRecipeForAUniqueKeyDropsARepeat() throws Exception {
    String recipe = Docs.blocks("recipes", "sql").get(0).replace("part_event", "own_event");
    sql("CREATE TABLE own_event (serial text);" + recipe + recipe);
    assertThat(sql("SELECT count(*) FROM own_event")).isEqualTo("1");
  }

  @Test
  void aDeniedTopicIsAnIncidentAndItsEventsStayReady() throws Exception {
    try (EmbeddedAgent site = site("5", "graz/{type}", "presence")) {
      site.make(50);
      assertThat(site.awaitIncident("target-refuses").path("message").asText())
          .contains("graz/part.completed (not authorised)");
      site.awaitCounts("ready 50");
      assertThat(rowsAndIds()).isEqualTo("0 0");
    }
  }

  @Test
  void aDeniedTopicThatTheOldProtocolAcknowledgesIsNeverConfirmed() throws Exception {
    try (EmbeddedAgent site = site("3.1.1", "graz/{type}", "presence")) {
      site.make(5);
      site.awaitCounts("ready 4, review 1");
      site.awaitIncident("silent");
      assertThat(site.outcomes(Iterables.getOnlyElement(site.cases().keySet())))
          .containsExactly("accepted");
      assertThat(rowsAndIds()).isEqualTo("0 0");
    }
  }

  @Test
  void aMessagePastTheBrokersLimitFailsAlone() throws Exception {
    try (EmbeddedAgent site = site("5", "ulm/{type}", "presence")) {
      String large = site.record("{'serial':'" + "x".repeat(3_000) + "'}");
      site.make(5);
      site.awaitCounts("confirmed 5, failed 1");
      assertThat(site.event(large).path("question").asText()).contains("at most 2000");
    }
  }

  @Test
  void aLockedTableAndABrokenSessionStopSendingAndLoseNothing() throws Exception {
    try (EmbeddedAgent site = site("5", "ulm/{type}", "presence");
        Connection locker = Postgres.connect(sqlPort);
        Statement statement = locker.createStatement()) {
      locker.setAutoCommit(false);
      statement.execute("LOCK part_event");
      site.make(20);
      site.awaitIncident("store-unreachable");
      assertThat(site.counts()).isEqualTo("ready 20");
      sql("SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE usename = 'reader'");
      locker.commit();
      site.awaitCounts("confirmed 20");
      assertThat(rowsAndIds()).isEqualTo("20 20");
    }
  }
}
