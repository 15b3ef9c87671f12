package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import linetally.agent.app.ReceiverService;
import linetally.agent.app.ReceiverSettings;
import linetally.agent.support.settings.SettingsFile;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Ports;
import linetally.simulator.plant.StationsFile;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Service;
import org.junit.jupiter.api.Test;

/** A commit is no booking: what a statement has done must show too. */
class EffectsInterop extends MesScenario {
  private static final String CALL = "statement: 'CALL book(:serial, :pieces)', " + VALUES;

  private void restart(String target) throws IOException {
    site.close();
    site.configure(Mes.route(mes.connection(), target));
    site.start();
  }

  @Test
  void aFunctionsValueBooksNothingUntilTheRouteSaysWhatItMeans() throws Exception {
    String body = "BEGIN INSERT INTO booking VALUES (s, n); RETURN n > 0; END";
    mes.sql(
        "CREATE FUNCTION book_one(s text, n int) RETURNS boolean "
            + mes.either("LANGUAGE plpgsql AS $$ " + body + " $$", body));
    String target = "statement: 'SELECT book_one(:serial, :pieces)', " + VALUES;
    start(target);
    site.record("{'serial':'A','quantity':1}");
    String refused = site.record("{'serial':'B','quantity':0}");

    assertThat(site.awaitIncident("target-unreachable").toString())
        .contains("booked-when: book_one = ");
    assertThat(site.command(1, "check")).contains("booked-when: book_one = ");
    assertThat(mes.booked()).isZero();
    restart(target + ", booked-when: book_one");

    site.awaitCounts("confirmed 1, failed 1");
    assertThat(question(refused)).contains("book_one = false");
    assertThat(mes.sql("SELECT serial FROM booking")).containsExactly("A");
  }

  @Test
  void aStatusInAnOutParameterRejectsItsPart() throws Exception {
    mes.sql(
        "CREATE PROCEDURE book(a text, b int, OUT rc int) "
            + mes.either(
                "LANGUAGE plpgsql AS $$ BEGIN IF b < 0 THEN rc := -1; ELSE INSERT INTO booking"
                    + " VALUES (a, b); rc := 0; END IF; END $$",
                "BEGIN IF b < 0 THEN SET rc = -1; ELSE INSERT INTO booking VALUES (a, b); SET rc ="
                    + " 0; END IF; END"));
    String target =
        "statement: 'CALL book(:serial, :pieces, %s)', booked-when: rc = 0, %s"
            .formatted(mes.either("NULL", "@rc"), VALUES);

    startAndWrite(
        Mes.route(mes.connection(), target),
        "serial,quantity\nP7,1\nP8,-1\n",
        ", numbers: [quantity]");

    site.awaitCounts("confirmed 1, failed 1");
    assertThat(site.command(0, "review", "list")).contains("P8", "rc = -1");
    assertThat(mes.sql("SELECT serial FROM booking")).containsExactly("P7");
  }

  @Test
  void aProcedureThatHasWrittenNothingHasBookedNothing() throws Exception {
    mes.sql(
        "CREATE TABLE other (serial varchar(12) PRIMARY KEY, pieces int)",
        "INSERT INTO other VALUES ('A', 0)");
    procedure(
        mes.either("", "DECLARE CONTINUE HANDLER FOR 1062 BEGIN END;")
            + " IF n = 0 THEN INSERT INTO other VALUES (s, n); ELSE UPDATE other SET pieces ="
            + " pieces + n WHERE serial = s; END IF;"
            + mes.either(" EXCEPTION WHEN unique_violation THEN NULL;", ""));
    start(CALL + ", booked-when: 'true'");

    for (String part :
        List.of(
            "'A','quantity':2",
            "'X','quantity':1",
            "'A','quantity':0",
            "'B','quantity':0",
            "'A','quantity':3")) {
      site.record("{'serial':" + part + "}");
    }

    site.awaitCounts("confirmed 3, failed 2");
    assertThat(mes.sql("SELECT * FROM other ORDER BY serial")).containsExactly("A|5", "B|0");
  }

  @Test
  void anInsertThatMeetsItsKeyAndChangesNothingIsRejected() throws Exception {
    mes.sql("CREATE TABLE other (serial varchar(12) PRIMARY KEY, pieces int)");
    start(
        "statement: 'INSERT INTO other VALUES (:serial, :pieces) %s', %s"
            .formatted(
                mes.either("ON CONFLICT DO NOTHING", "ON DUPLICATE KEY UPDATE serial = serial"),
                VALUES));
    site.steer("pause");
    for (String serial : List.of("A", "B", "A", "C")) {
      site.record("{'serial':'" + serial + "','quantity':1}");
    }
    site.steer("resume");

    site.awaitCounts("confirmed 3, failed 1");
  }

  @Test
  void anUnloggedTableIsRefusedAlsoBehindAProcedure() throws Exception {
    assumeTrue(kind == Mes.Kind.POSTGRESQL);
    mes.sql("ALTER TABLE booking SET UNLOGGED");
    start(Mes.STATEMENT);
    site.make(3);
    assertThat(site.awaitIncident("target-unreachable").toString()).contains("SET LOGGED");
    assertThat(site.command(1, "check")).contains("is UNLOGGED");

    procedure("INSERT INTO booking VALUES (s, n);");
    restart(CALL);
    assertThat(site.awaitIncident("target-refuses").toString()).contains("is UNLOGGED");
    assertThat(mes.booked()).isZero();
    mes.sql("ALTER TABLE booking SET LOGGED");
    site.steer("retry");
    site.awaitCounts("confirmed 3");
  }

  @Test
  void aLocalTimeIsThePlantsWhateverZoneThePcIsIn() throws Exception {
    String zoned = mes.either("timestamptz", "timestamp NULL");
    mes.sql(
        "CREATE TABLE other (serial text, started %s, ended %1$s, shown %s)"
            .formatted(zoned, mes.either("timestamp", "datetime")));
    String target =
        "statement: 'INSERT INTO other VALUES (:serial, :started, :ended, :shown)', parameters:"
            + " {serial: '{data.serial}', started: '{data.started}', ended: '{time}', shown:"
            + " '{time.local}'}";

    startAndWrite(
        Mes.route(mes.connection(), target),
        "Serial,Started,Ended\nP7,2026-09-28 07:00:02,2026-09-28 07:00:40\n",
        ", time: '{ended}'");

    site.awaitCounts("confirmed 1");
    assertThat(
            mes.sql(
                    mes.either("SET TIME ZONE 0", "SET time_zone = '+00:00'"),
                    "SELECT CONCAT(started, ' ', ended, ' ', shown) FROM other")
                .get(0)
                .replace("+00", ""))
        .isEqualTo("2026-09-28 05:00:02 2026-09-28 05:00:40 2026-09-28 07:00:40");
  }

  @Test
  void notANumberAndAListAreBookedWhereAColumnHoldsThem() throws Exception {
    assumeTrue(kind == Mes.Kind.POSTGRESQL);
    mes.sql("CREATE TABLE other (serial text, torque real, curve float8[])");
    String target =
        "statement: 'INSERT INTO other VALUES (:serial, :torque, :curve)', parameters: {serial:"
            + " '{data.serial}', torque: '{data.torque}', curve: '{data.curve?}'}";

    startAndWrite(
        Mes.route(mes.connection(), target),
        "{\"serial\":\"P7\",\"torque\":\"NaN\"}\n"
            + "{\"serial\":\"P8\",\"torque\":3.5,\"curve\":[0.5,2]}\n",
        "");

    site.awaitCounts("confirmed 2");
    assertThat(mes.sql("SELECT * FROM other ORDER BY serial"))
        .containsExactly("P7|NaN|null", "P8|3.5|{0.5,2}");
  }

  @Test
  void theCheckWarnsOfAFloatTagThatADecimalCannotHold() throws Exception {
    mes.sql("CREATE TABLE other (torque decimal(5,2))");
    Path stations =
        Files.writeString(
            folder.resolve("stations.yaml"),
            "stations: [{name: s, type: handshake, request: 'nsu=urn:s;s=Ready', ack:"
                + " 'nsu=urn:s;s=Ack', fields: [{node: 'nsu=urn:s;s=Torque', type: Float, value:"
                + " 12.5}]}]");
    try (Plant plant = Plant.start(RouteSetup.WITH_PLC, StationsFile.read(stations))) {
      site = new EmbeddedAgent(folder);
      site.wipe();
      for (String value : List.of(":torque", "ROUND(:torque, 2)")) {
        site.configure(
            Mes.route(
                    mes.connection()
                        + ", plc: {type: opcua, security: none, url: '"
                        + plant.opcuaUrl()
                        + "'}",
                    "statement: 'INSERT INTO other VALUES ("
                        + value
                        + ")', parameters: {torque: '{data.torque}'}")
                + "sources: [{name: s, type: opcua-handshake, connection: plc, event-type: t,"
                + " request: 'nsu=urn:s;s=Ready', ack: 'nsu=urn:s;s=Ack', fields: {torque:"
                + " 'nsu=urn:s;s=Torque'}}]");

        assertThat(site.command(0, "check").contains("in place of :torque: ROUND(:torque, 2)"))
            .isEqualTo(value.equals(":torque"));
      }
    }
  }

  /** A bad part gets an error that a broken procedure would give every part. */
  private void procedureThatRollsBack() throws SQLException {
    procedure(
        mes.either("", "DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN ROLLBACK; RESIGNAL; END;")
            + " INSERT INTO booking VALUES (s, n);"
            + mes.either(" EXCEPTION WHEN OTHERS THEN ROLLBACK; RAISE;", ""));
  }

  @Test
  void badPartsWithAnErrorOfNoKnownKindBecomeCasesOnceAGoodOnePasses() throws Exception {
    procedureThatRollsBack();
    start(CALL);
    site.record("{'serial':'BAD','quantity':100}");
    site.awaitIncident("target-refuses");
    for (int i = 0; i < 20; i++) {
      site.record("{'serial':'BAD" + i + "','quantity':100}");
    }

    site.make(5);

    site.awaitCounts("confirmed 5, failed 21");
    site.awaitNoIncident();
    assertThat(mes.booked()).isEqualTo(5);
  }

  @Test
  void aTextThatTheTablesCharactersLackIsOneCase() throws Exception {
    assumeTrue(kind == Mes.Kind.MARIADB);
    mes.sql(
        "CREATE TABLE other (city varchar(20) CHARACTER SET latin1, pieces int)",
        "INSERT INTO other VALUES ('Ulm', 0)");
    start(
        "statement: 'UPDATE other SET pieces = pieces + :pieces WHERE city LIKE :serial', "
            + VALUES);

    site.record("{'serial':'Łódź','quantity':1}");
    site.record("{'serial':'Ulm','quantity':2}");

    site.awaitCounts("confirmed 1, failed 1");
    assertThat(mes.sql("SELECT pieces FROM other")).containsExactly("2");
  }

  @Test
  void oneBadPartStopsNoOtherInTheReceiver() throws Exception {
    procedureThatRollsBack();
    int mqtt = Ports.free();
    String connections =
        "connections: {broker: {type: mqtt, url: 'tcp://127.0.0.1:%d'}, mes: %s}\n"
            .formatted(mqtt, mes.connection());
    Path config =
        Files.writeString(
            folder.resolve("receiver.yaml"),
            "site: ulm\nagent: receiver\nhttp: {listen: '127.0.0.1:0'}\n"
                + connections
                + "receive: {broker: broker, topic: 'ulm/#', database: mes, "
                + CALL
                + "}");
    try (Service broker = Servers.mosquitto(folder, mqtt);
        ReceiverService receiver =
            new ReceiverService(
                ReceiverSettings.read(new SettingsFile(config, Map.of()).read()),
                statements -> {})) {
      Http health = new Http(receiver.url().toString(), "");
      eventually(() -> assertThat(health.answers("/healthz")).as(broker.log()).isTrue());
      site =
          new EmbeddedAgent(
              folder,
              connections
                  + "routes: [{name: parts, target: {type: mqtt, connection: broker, topic:"
                  + " ulm/parts, deduplicates: forever}, store: {type: sql, connection: mes,"
                  + " sync-delay: 1s, query: 'SELECT action_id FROM linetally_booking WHERE"
                  + " action_id IN (:action_ids)'}}]");
      site.record("{'serial':'BAD','quantity':100}");
      eventually(() -> assertThat(health.answers("/healthz")).isFalse());

      site.make(5);

      site.awaitCounts("confirmed 5, failed 1");
      assertThat(mes.booked()).isEqualTo(5);
      assertThat(balance().at("/total/stored").isNull()).isTrue();
    }
  }

  @Test
  void aTextThatItsColumnWouldChangeIsRejected() throws Exception {
    assumeTrue(kind == Mes.Kind.POSTGRESQL);
    mes.sql(
        "DROP DOMAIN IF EXISTS tenths",
        "CREATE DOMAIN tenths AS numeric(6,1)",
        "CREATE TABLE other (n numeric, i interval(0), c \"char\", d tenths[])");
    start(
        "statement: 'INSERT INTO other VALUES (:n, :i, :c, :d)', parameters: {n: '{data.n?}', i:"
            + " '{data.i?}', c: '{data.c?}', d: '{data.d?}'}");
    for (String data :
        List.of(
            "'n':'000123'",
            "'n':'12E5'",
            "'i':12.6",
            "'c':'OK'",
            "'d':[1.26]",
            "'n':'1.5E+2','i':12,'c':'O','d':[1.2]")) {
      site.record("{" + data + "}");
    }

    site.awaitCounts("confirmed 1, failed 5");
    assertThat(mes.sql("SELECT concat_ws(' ', n, i, c, d) FROM other"))
        .containsExactly("150 00:00:12 O {1.2}");
  }
}
