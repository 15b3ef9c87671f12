package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.stream.Stream;
import linetally.simulator.plant.Plant;
import linetally.simulator.rig.Producer;
import org.junit.jupiter.api.Test;

/** What a site's statements, tables and values can do wrong, against real databases. */
class StatementsInterop extends MesScenario {
  private static final String CALL =
      "statement: 'CALL book(:serial, :pieces)', parameters: {serial: '{data.serial}', pieces:"
          + " '{data.quantity}'}";

  @Test
  void aRefusedRowIsOneCaseAndTheRestOfItsBatchGoesOn() throws Exception {
    start(Mes.STATEMENT);
    site.steer("pause");
    site.make(150);
    String refused = site.record("{'serial':'A','quantity':100}");
    site.record("{'serial':'\\u0027); --🔩\\\\','quantity':2.0}");
    site.make(150);
    site.steer("resume");
    site.awaitCounts("confirmed 301, failed 1");
    assertThat(question(refused)).containsIgnoringCase("constraint").doesNotContain("INSERT INTO");
    assertThat(mes.booked()).isEqualTo(301);
    assertThat(mes.sql("SELECT serial FROM booking WHERE pieces = 2"))
        .containsExactly("'); --🔩\\");
    assertThat(mes.sql("SELECT count(*) FROM linetally_booking WHERE length(action_id) = 26"))
        .containsExactly("301");
    assertThat(site.command(0, "check")).contains("accepts the statement");
  }

  @Test
  void whatTheCheckAdvisesForAColumnOfSecondsBooksUtcInAnyZone() throws Exception {
    mes.sql("CREATE TABLE other (made %s)".formatted(mes.either("timestamp(0)", "datetime")));
    String target = "statement: \"INSERT INTO other VALUES (%s)\", parameters: {time: '{time}'}";
    start(target.formatted(":time"));
    String advice =
        site.command(0, "check").replaceFirst("(?s).*in place of :time: ([^\n]*).*", "$1");
    site.close();
    TimeZone own = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
    try {
      start(target.formatted(advice));
      String part =
          Producer.part("line3", 1).put("time", "2026-09-28T06:00:01.250+02:00").toString();
      site.command(0, "record", Files.writeString(folder.resolve("part.json"), part).toString());
      site.awaitCounts("confirmed 1");
    } finally {
      TimeZone.setDefault(own);
    }

    assertThat(mes.sql("SELECT made FROM other"))
        .singleElement()
        .asString()
        .startsWith("2026-09-28 04:00:01");
  }

  @Test
  void aValueIsStoredWholeOrRejectedByName() throws Exception {
    mes.sql(
        mes.either("CREATE DOMAIN weight AS numeric(7,2)", "SELECT 1"),
        "CREATE TABLE other (t char(3), i int, d decimal(5,2), w %s, r %s, made %s, day date, zoned %s NULL)"
            .formatted(
                mes.either("weight", "double(7,2)"),
                mes.either("real", "float"),
                mes.either("timestamp(0)", "datetime"),
                mes.either("timestamptz(3)", "timestamp(3)")));
    start(
        "statement: 'INSERT INTO other VALUES (:t, :i, :d, :w, :r, :made, :day, :zoned)',"
            + " parameters: {w: '{data.w?}', t: '{data.t?}', i: '{data.i?}', d: '{data.d?}', r:"
            + " '{data.r?}', made: '{data.made?}', day: '{data.day?}', zoned: '{data.zoned?}'}");
    Map<String, String> columns = new HashMap<>();
    for (String data :
        List.of(
            "'t':'abcd'",
            "'t':'abc '",
            "'i':1.5",
            "'i':'12x'",
            "'i':1e30",
            "'d':1.234",
            "'d':1000",
            "'w':1.234",
            "'made':'2027-01-01 06:00:00 CET'",
            "'r':16777217",
            "'made':'2027-01-01T06:00:00.5Z'",
            "'made':'01.02.27'",
            "'day':'2027-01-01T06:00:00Z'")) {
      columns.put(site.record("{" + data + "}"), data.substring(1, data.indexOf('\'', 1)));
    }
    site.record(
        "{'w':1.25,'t':123,'i':'7','d':1.50,'r':0.1,'made':'2027-01-01 07:00:00"
            + " +0100','day':'2027-01-31','zoned':'2027-01-01T00:00:00.25Z'}");
    site.awaitCounts("confirmed 1, failed " + columns.size());
    for (Map.Entry<String, String> one : columns.entrySet()) {
      assertThat(question(one.getKey())).contains("does not fit column " + one.getValue() + ",");
    }
    assertThat(
            mes.sql(
                "SELECT t, i, d, r, made, day, "
                    + mes.either("round(extract(epoch FROM zoned), 3)", "unix_timestamp(zoned)")
                    + " FROM other"))
        .singleElement()
        .asString()
        .matches("123\\|7\\|1.50\\|0.1\\|2027-01-01 06:00:00(.0)?\\|2027-01-31\\|1798761600.250");
  }

  @Test
  void aStatementThatChangesNothingIsRejected() throws Exception {
    mes.sql("INSERT INTO booking VALUES ('A', 0), ('B', 0)");
    start(
        "statement: 'UPDATE booking SET pieces = pieces + :n WHERE serial = :serial', parameters:"
            + " {serial: '{data.serial}', n: '{data.quantity}'}");
    site.steer("pause");
    for (int i = 0; i < 20; i++) {
      site.record("{'serial':'" + (i == 13 ? "X" : "A") + "','quantity':2}");
    }
    site.record("{'serial':'B','quantity':0.4}");
    site.steer("resume");
    site.awaitCounts("confirmed 19, failed 2");
    assertThat(site.command(0, "review", "list")).contains("changed no row", "holds whole numbers");
    assertThat(mes.sql("SELECT pieces FROM booking ORDER BY serial")).containsExactly("38", "0");
  }

  @Test
  void aProcedureThatCommitsBooksNothingUntilItIsMended() throws Exception {
    procedure("INSERT INTO booking VALUES (s, n); COMMIT;");
    start(CALL);
    site.make(30);
    eventually(
        () -> assertThat(site.status().path("incidents").toString()).contains("may not commit"));
    assertThat(mes.booked()).isZero();
    procedure(
        "INSERT INTO booking VALUES (s, n); IF n = 7 THEN "
            + mes.either(
                "RAISE 'order is closed' USING ERRCODE = 'ME001';",
                "SIGNAL SQLSTATE '99001' SET MESSAGE_TEXT = 'order is closed';")
            + " END IF;");
    String refused = site.record("{'serial':'A','quantity':7}");
    String half = site.record("{'serial':'B','quantity':1.5}");
    site.steer("retry");
    site.awaitCounts("confirmed 30, failed 2");
    assertThat(question(refused)).contains("order is closed");
    assertThat(question(half)).contains("1.5");
    assertThat(mes.booked()).isEqualTo(30);
  }

  @Test
  void tablesThatCannotKeepThePromiseAreRefused() throws Exception {
    mes.sql(
        "CREATE TABLE linetally_booking (action_id varchar(26), content_hash text, statement_hash"
            + " text)");
    start(Mes.STATEMENT);
    site.make(3);
    assertThat(site.awaitIncident("target-unreachable").toString())
        .contains("has no primary key on action_id");
    assertThat(site.command(1, "check")).contains("has no primary key on action_id");
    if (kind == Mes.Kind.MARIADB) {
      mes.sql("ALTER TABLE booking ENGINE=MyISAM", "DROP TABLE linetally_booking");
      site.steer("retry");
      eventually(() -> assertThat(site.status().toString()).contains("uses the engine MyISAM"));
    }
    assertThat(mes.booked()).isZero();
  }

  @Test
  void aWrongStatementShowsInTheCheckAndRejectsNoEvent() throws Exception {
    start(Mes.STATEMENT.replace("(serial, pieces)", "(serial, amount)"));
    site.make(3);
    assertThat(site.command(1, "check")).contains("amount");
    eventually(
        () ->
            assertThat(site.status().path("incidents").toString())
                .contains("cannot run the statement", "amount"));
    mes.sql("ALTER TABLE booking ADD amount int");
    site.steer("retry");
    site.awaitCounts("confirmed 3");
  }

  @Test
  void aTableWithoutTransactionsBehindAProcedureStopsTheRouteAtItsFirstPart() throws Exception {
    mes.sql(mes.either("SELECT 1", "ALTER TABLE booking ENGINE=MyISAM"));
    procedure("INSERT INTO booking VALUES (s, n);");
    start(CALL);
    site.make(30);
    site.awaitCounts(mes.either("confirmed 30", "ready 29, confirmed 1"));
    eventually(
        () ->
            assertThat(site.status().toString().contains("has no transactions"))
                .isEqualTo(kind == Mes.Kind.MARIADB));
    assertThat(mes.booked()).isEqualTo(mes.either(30, 1));
  }

  @Test
  void withoutTheRightItSaysHowToCreateTheGuard() throws Exception {
    mes.sql("CREATE USER line", "GRANT INSERT ON booking TO line");
    site = new EmbeddedAgent(folder, Mes.route(mes.connection("line"), Mes.STATEMENT));
    site.make(2);
    site.record("{'serial':'A','quantity':1.5}");
    eventually(() -> assertThat(site.status().toString()).contains("GRANT SELECT"));
    String message =
        site.status().path("incidents").findValuesAsText("message").stream()
            .filter(text -> text.contains("GRANT"))
            .findFirst()
            .orElseThrow();
    mes.sql(
        message
            .substring(message.indexOf("CREATE TABLE"), message.lastIndexOf(';'))
            .split(";", -1));
    site.steer("retry");
    site.awaitCounts("confirmed 2, failed 1");
  }

  @Test
  void whatARestoreTakesBackHasVanishedHoweverLongAgoItWasConfirmed() throws Exception {
    start(Mes.STATEMENT);
    site.make(100);
    site.awaitCounts("confirmed 100");

    List<String> later = site.make(400);

    // Parts that are booked after the restore must not hide it.
    String newest = site.make(40).get(39);
    eventually(() -> assertThat(site.event(newest).path("lookups")).hasSize(2));
    mes.sql(
        "DELETE FROM linetally_booking WHERE action_id IN ('" + String.join("','", later) + "')",
        "DELETE FROM booking WHERE serial BETWEEN '%s' AND '%s'"
            .formatted(Producer.serial(100), Producer.serial(499)));
    mes.crash();
    site.awaitCounts("confirmed 140, review 400");
    assertThat(site.cases()).containsOnlyKeys(later).containsValue("vanished");
    site.command(
        0,
        Stream.concat(Stream.of("review", "retry", "--note", "restored"), later.stream())
            .toArray(String[]::new));
    site.awaitCounts("confirmed 540");
    assertThat(mes.sql("SELECT count(*), count(DISTINCT serial) FROM booking"))
        .containsExactly("540|540");
  }

  @Test
  void anIdThatAnotherStatementHasBookedIsNeitherConfirmedNorBookedAgain() throws Exception {
    start(Mes.STATEMENT);
    site.make(1);
    site.awaitCounts("confirmed 1");
    site.close();
    mes.sql("CREATE TABLE other (serial text, pieces int)");
    start(Mes.STATEMENT.replace("INTO booking", "INTO other"));
    String part = site.make(1).get(0);
    site.awaitCounts("review 1");
    assertThat(question(part)).contains("another statement");
    assertThat(mes.sql("SELECT * FROM other")).isEmpty();
  }

  @Test
  void aFunctionThatASelectNeverRunsBooksNothing() throws Exception {
    mes.sql(
        "CREATE TABLE other (serial text)",
        "INSERT INTO other VALUES ('A')",
        "CREATE FUNCTION book_one(s text) RETURNS int "
            + mes.either(
                "LANGUAGE sql AS $$ INSERT INTO booking VALUES (s, 1) RETURNING 1 $$",
                "BEGIN INSERT INTO booking VALUES (s, 1); RETURN 1; END"));
    start(
        "statement: 'SELECT book_one(serial) FROM other WHERE serial = :serial', parameters:"
            + " {serial: '{data.serial}'}, booked-when: book_one = 1");
    site.record("{'serial':'A'}");
    site.record("{'serial':'B'}");
    site.awaitCounts("confirmed 1, failed 1");
    assertThat(mes.sql("SELECT serial FROM booking")).containsExactly("A");
  }

  /** MariaDB waits for a lock in whole seconds, so its sends need longer. */
  private void startCounting() throws IOException {
    String route =
        Mes.route(
            mes.connection(),
            "statement: 'UPDATE booking SET pieces = pieces + 1 WHERE serial = :serial',"
                + " parameters: {serial: '{data.serial}'}");
    site =
        new EmbeddedAgent(
            folder,
            route.replace(
                "send-timeout: 1s", mes.either("send-timeout: 2s", "send-timeout: 7900ms")));
  }

  @Test
  void aLockedRowIsNamedAndUsesUpNoConnections() throws Exception {
    mes.sql("INSERT INTO booking VALUES ('A', 0)");
    startCounting();
    try (Connection other = mes.connect();
        Statement statement = other.createStatement()) {
      other.setAutoCommit(false);
      statement.execute("UPDATE booking SET pieces = 10");
      String part = site.record("{'serial':'A'}");
      eventually(
          () ->
              assertThat(site.status().path("incidents").toString()).containsIgnoringCase("lock"));
      assertThat(site.outcomes(part)).containsOnly("rejected");
      other.commit();
    }
    site.awaitCounts("confirmed 1");
    assertThat(mes.sql("SELECT pieces FROM booking")).containsExactly("11");
  }

  @Test
  void aLockedRowHoldsOnlyItsOwnParts() throws Exception {
    mes.sql(
        "ALTER TABLE booking ADD PRIMARY KEY (serial)",
        "INSERT INTO booking VALUES ('A', 0), ('B', 0)");
    startCounting();
    try (Connection other = mes.connect();
        Statement statement = other.createStatement()) {
      other.setAutoCommit(false);
      statement.execute("UPDATE booking SET pieces = 10 WHERE serial = 'A'");
      site.steer("pause");
      for (int i = 0; i < 45; i++) {
        site.record("{'serial':'" + (i % 9 == 3 ? "A" : "B") + "'}");
      }
      site.steer("resume");
      eventually(
          () ->
              assertThat(mes.sql("SELECT pieces FROM booking WHERE serial = 'B'"))
                  .containsExactly("40"));
      eventually(
          () ->
              assertThat(site.status().path("incidents").toString()).containsIgnoringCase("lock"));
      other.commit();
    }
    site.steer("retry");
    site.awaitCounts("confirmed 45");
    assertThat(mes.sql("SELECT pieces FROM booking ORDER BY serial")).containsExactly("15", "40");
  }

  @Test
  void theExampleTakesAResultFileToThreePlaces() throws Exception {
    mes.sql("ALTER TABLE booking ADD id serial");
    Path in = Files.createDirectory(folder.resolve("in"));
    try (Plant erp = Plant.start(Plant.Settings.loopback(false, false, false, 1));
        Plant dashboard = RouteSetup.MQTT5.plant(false)) {
      String example = Files.readString(Path.of("../config/mes.yaml"));
      site =
          new EmbeddedAgent(
              folder,
              example
                      .substring(example.indexOf("connections:"))
                      .replaceFirst("(?s)  mes:.*?password\n", "  mes: " + mes.connection() + "\n")
                      .replace("http://127.0.0.1:8480", erp.httpUrl())
                      .replace("tcp://127.0.0.1:1883", dashboard.mqttUrl())
                  + "sources: [{name: tester, type: folder, path: in, event-type: t, id:"
                  + " '{serial}'}]");
      site.awaitSource("running");
      Files.writeString(in.resolve("a.csv"), "Serial;Result;Quantity\nA1;OK;1\nA2;NOK;1\n");
      site.awaitCounts("confirmed 3, delivered 2");
      assertThat(mes.sql("SELECT serial, pieces FROM booking ORDER BY serial"))
          .containsExactly("A1|1", "A2|1");
      assertThat(erp.store().bySerial()).isEqualTo(Map.of("A1", 1));
      eventually(
          () -> assertThat(dashboard.store().bySerial()).isEqualTo(Map.of("A1", 1, "A2", 1)));
      assertThat(site.command(0, "preview", "tester"))
          .contains("parameters", "POST " + erp.httpUrl() + "/bookings", "live/ulm/line3");
      site.command(0, "check");
    }
  }
}
