package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import linetally.simulator.plant.Jsons;
import linetally.simulator.rig.Producer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The guard prevents a repeat, and the site's own rows confirm and balance. */
class StoreBesideGuardInterop extends MesScenario {
  private static final String BY_KEY =
      "key: [serial], query: 'SELECT id AS entry_id, serial, pieces AS quantity FROM other WHERE"
          + " serial = :serial'";
  private static final String BY_ID =
      "query: 'SELECT action_id, id AS entry_id, pieces AS quantity FROM other WHERE action_id IN"
          + " (:action_ids)'";

  @BeforeEach
  void table() throws SQLException {
    mes.sql(
        "CREATE TABLE other (id %s PRIMARY KEY, action_id varchar(26), serial varchar(12), pieces int)"
            .formatted(mes.either("serial", "int AUTO_INCREMENT")));
  }

  static Stream<String> stores() {
    return Stream.of(BY_KEY, BY_ID);
  }

  private void startWith(String store) throws IOException {
    site =
        new EmbeddedAgent(
            folder,
            "connections: {mes: %s}\nroutes: [{name: parts, recheck-after: 1h, target: {type: sql, connection: mes, statement: 'INSERT INTO other (action_id, serial, pieces) VALUES (:id, :serial, :pieces)', parameters: {id: '{action_id}', serial: '{data.serial}', pieces: '{data.quantity}'}}, store: {type: sql, connection: mes, sync-delay: 500ms, %s}}]\n"
                .formatted(mes.connection(), store));
  }

  private List<String> record(String... parts) throws IOException {
    List<String> actionIds = new ArrayList<>();
    for (String part : parts) {
      actionIds.add(
          site.record(
              "{'serial':'%s','quantity':%s}".formatted(part.substring(0, 1), part.substring(1))));
    }
    return actionIds;
  }

  @Test
  void aKeyWithACharacterThatItsColumnLacksStopsNoOtherPart() throws Exception {
    assumeTrue(kind == Mes.Kind.MARIADB);
    mes.sql("ALTER TABLE other CONVERT TO CHARACTER SET latin1");
    startWith(BY_KEY);

    List<String> parts = record("Ł1", "A1", "B1");

    eventually(() -> assertThat(site.cases()).containsOnlyKeys(parts.get(0)));
    eventually(() -> assertThat(mes.sql("SELECT serial FROM other")).containsExactly("A", "B"));
  }

  /** Books a part, with the time that the column's default gives it. */
  private void bookInTokyo(String zone, String condition) throws Exception {
    mes.sql(
        "ALTER TABLE other ADD made %s DEFAULT '%s'"
            .formatted(
                mes.either("timestamp", "datetime"),
                LocalDateTime.now(ZoneId.of(zone)).withNano(0)));
    startWith(
        BY_ID
            + ", range-query: 'SELECT action_id, id AS entry_id FROM other WHERE made >= :from AND"
            + " made < :to"
            + condition
            + "'");
    site.close();
    Files.writeString(
        folder.resolve("agent.yaml"), "time-zone: Asia/Tokyo\n", StandardOpenOption.APPEND);
    site.start();
    record("A1");
    site.awaitCounts("confirmed 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Asia/Tokyo"})
  void aHandEntryIsInItsOwnPeriodWhicheverZoneTheColumnHolds(String zone) throws Exception {
    bookInTokyo(zone, "");
    mes.sql(
        "INSERT INTO other (action_id, serial, pieces) VALUES ('now', 'H', 5)",
        "INSERT INTO other (action_id, serial, pieces, made) VALUES ('earlier', 'E', 5, '%s')"
            .formatted(LocalDateTime.now(ZoneId.of(zone)).minusHours(9).withNano(0)));
    Instant earlier = Instant.now().minus(Duration.ofHours(9));

    assertThat(balance().path("remarks").findValuesAsText("action_id")).containsExactly("now");
    assertThat(
            site.api()
                .get(
                    "/v1/balance?from="
                        + earlier.minusSeconds(600)
                        + "&to="
                        + earlier.plusSeconds(600))
                .path("remarks")
                .findValuesAsText("action_id"))
        .as("a period with no part of its own")
        .containsExactly("earlier");
  }

  @Test
  void aRangeQueryThatMissesOurOwnEntriesHasCheckedNothing() throws Exception {
    bookInTokyo("UTC", " AND pieces > 100");

    assertThat(balance().path("verdict").asText())
        .doesNotStartWith("Balanced")
        .contains("range query of route parts leaves entries out");
  }

  @Test
  void aRowIsFoundHoweverItsColumnsSpellTheValues() throws Exception {
    mes.sql(
        "DROP TABLE other",
        "CREATE TABLE other (id serial, serial bigint, good boolean, torque %s)"
            .formatted(mes.either("real", "float")));
    site =
        new EmbeddedAgent(
            folder,
            "connections: {mes: %s}\nroutes: [{name: parts, target: {type: sql, connection: mes, statement: 'INSERT INTO other (serial, good, torque) VALUES (:s, :g, :t)', parameters: {s: '{data.serial}', g: '{data.good}', t: '{data.torque}'}}, store: {type: sql, connection: mes, sync-delay: 500ms, key: [serial], query: 'SELECT id AS entry_id, serial, good, torque FROM other WHERE serial = :serial'}}]\n"
                .formatted(mes.connection()));
    site.record("{'serial':'17','good':1,'torque':12.300000190734863}");

    site.record("{'serial':'1234E5','good':0,'torque':1}");

    site.record("{'serial':'0018','good':0,'torque':1}");

    site.awaitCounts(mes.either("confirmed 1, failed 1, review 1", "confirmed 1, failed 2"));
    assertThat(mes.sql("SELECT serial FROM other")).containsExactly("17");
  }

  @Test
  void aKeyAndItsValuesAgreeInEachSpellingThatTheTargetBooks() throws Exception {
    mes.sql(
        "DROP TABLE other",
        "CREATE TABLE other (id serial, made %s, nest %s, bits %s, at time(3))"
            .formatted(
                mes.either("timestamp", "datetime"),
                mes.either("smallint", "tinyint(1)"),
                mes.either("int", "bit(8)")));
    site =
        new EmbeddedAgent(
            folder,
            "connections: {mes: %s}\nroutes: [{name: parts, target: {type: sql, connection: mes, statement: 'INSERT INTO other (made, nest, bits, at) VALUES (:m, :n, :b, :a)', parameters: {m: '{data.made}', n: '{data.nest}', b: '{data.bits}', a: '{data.at}'}}, store: {type: sql, connection: mes, sync-delay: 500ms, key: [made], query: 'SELECT id AS entry_id, made, nest, bits, at FROM other WHERE made = :made'}}]\n"
                .formatted(mes.connection()));

    site.record("{'made':'2027-01-03T02:30:00+01:00','nest':2,'bits':5,'at':'06:00:00'}");

    site.awaitCounts("confirmed 1");
  }

  @Test
  void aRowThatIsDoubledAfterTheRouteWasRenamedIsFound() throws Exception {
    startWith(BY_KEY);
    record("A1", "A1", "C1");
    site.awaitCounts("confirmed 3");
    change("name: parts", "name: mes");
    record("A1");
    site.awaitCounts("confirmed 4");
    assertThat(balance().path("result").asText()).isEqualTo("balanced");

    mes.sql("INSERT INTO other (serial, pieces) VALUES ('C', 1)");

    assertThat(balance().path("verdict").asText()).contains("1 doubled");
  }

  /** The first try to book a part with 7 pieces ends its connection before the commit. */
  private void cutOnceAtSeven() throws Exception {
    assumeTrue(kind != Mes.Kind.MARIADB);
    mes.sql(
        "DROP SEQUENCE IF EXISTS cuts",
        "CREATE SEQUENCE cuts",
        "CREATE OR REPLACE FUNCTION cut() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$"
            + " BEGIN IF nextval('cuts') = 1 THEN PERFORM pg_sleep(1); PERFORM"
            + " pg_terminate_backend(pg_backend_pid()); PERFORM pg_sleep(1); END IF; RETURN NEW;"
            + " END $$",
        "CREATE TRIGGER cut BEFORE INSERT ON other FOR EACH ROW WHEN (NEW.pieces = 7 AND"
            + " NEW.action_id IS NOT NULL) EXECUTE FUNCTION cut()");
  }

  @Test
  void anotherStationsRowDoesNotConfirmAPartWhoseSendWasCut() throws Exception {
    cutOnceAtSeven();
    startWith(BY_KEY);
    String part = record("A7").get(0);
    eventually(
        () ->
            assertThat(mes.sql("SELECT count(*) FROM cuts WHERE is_called")).containsExactly("1"));

    mes.sql("INSERT INTO other (serial, pieces) VALUES ('A', 7)");

    eventually(() -> assertThat(question(part)).contains("another station"));
    assertThat(balance().path("verdict").asText()).doesNotStartWith("Balanced");
    assertThat(site.counts()).isEqualTo("review 1");
  }

  @Test
  void aPartThatWasEnteredWhileThePcWasOffIsPutToAPerson() throws Exception {
    mes.sql("INSERT INTO other (serial, pieces) VALUES ('F', 1)");
    startWith(BY_KEY);

    new Producer(site.api(), "line3")
        .report(
            List.of(
                Producer.part("line3", 1)
                    .put("time", Instant.now().minusSeconds(600).toString())
                    .set("data", Jsons.object().put("serial", "F").put("quantity", 1))));

    site.awaitCounts("review 1");
    assertThat(site.cases()).containsValue("same-key");
    assertThat(mes.sql("SELECT serial FROM other")).containsExactly("F");
  }

  @Test
  void soIsOneInAFileThatANewLedgerFinds() throws Exception {
    mes.sql("INSERT INTO other (serial, pieces) VALUES ('F', 1)");
    startWith(BY_KEY);
    site.close();
    Files.writeString(folder.resolve("agent.yaml"), source(""), StandardOpenOption.APPEND);
    Files.writeString(folder.resolve("in/a.csv"), "serial,quantity\nF,1\nG,1\n");
    site.wipe();
    site.start();

    site.awaitCounts("confirmed 1, review 1");
    assertThat(mes.sql("SELECT serial FROM other")).containsExactly("F", "G");
  }

  @Test
  void soIsOneWithNoTimeThatComesJustAfterARestart() throws Exception {
    startWith(BY_KEY);
    record("E1");
    site.awaitCounts("confirmed 1");
    site.close();
    mes.sql("INSERT INTO other (serial, pieces) VALUES ('F', 1)");
    site.start();

    record("F1", "E1");

    site.awaitCounts("confirmed 2, review 1");
    assertThat(mes.sql("SELECT serial FROM other ORDER BY serial")).containsExactly("E", "E", "F");
  }

  @Test
  void twoTablesMayHaveTheSameIdsAndSerials() throws Exception {
    mes.sql("ALTER TABLE booking ADD id serial");
    String route =
        "  - {name: %s, match: {type: %1$s}, target: {type: sql, connection: mes, guard:"
            + " linetally_%1$s, statement: 'INSERT INTO %1$s (serial, pieces) VALUES (:serial,"
            + " :pieces)', %s}, store: {type: sql, connection: mes, sync-delay: 500ms, %s}}\n";
    site =
        new EmbeddedAgent(
            folder,
            "connections: {mes: %s}\nroutes:\n".formatted(mes.connection())
                + route.formatted("other", VALUES, BY_KEY)
                + route.formatted("booking", VALUES, BY_KEY.replace("other", "booking")));
    int made = 0;
    for (String table : List.of("other", "booking")) {
      new Producer(site.api(), "line3")
          .report(
              List.of(
                  Producer.part("line3", made)
                      .put("type", table)
                      .set("data", Jsons.object().put("serial", "A").put("quantity", 1))));
      site.awaitCounts("confirmed " + ++made);
    }
  }

  @ParameterizedTest
  @MethodSource("stores")
  void reworkIsBookedAndARebuiltPcBooksNothingAgain(String store) throws Exception {
    mes.sql("INSERT INTO other (serial, pieces) VALUES ('A', 9)");
    for (int pc = 0; pc < 2; pc++) {
      startWith(store);
      site.steer("pause");
      record("A1", "A2", "A1", "B3");
      site.steer("resume");
      site.awaitCounts("confirmed 4");
      record("A1");
      site.awaitCounts("confirmed 5");

      JsonNode balance = balance();
      assertThat(balance.path("result").asText()).as("%s", balance).isEqualTo("balanced");
      assertThat(balance.at("/total/stored/events") + " " + balance.at("/total/store_quantity"))
          .isEqualTo("5 8");
      site.close();
    }
    assertThat(mes.sql("SELECT count(*) FROM other")).containsExactly("6");
  }

  @ParameterizedTest
  @MethodSource("stores")
  void whatPeopleDoToTheTableShowsInTheBalanceAndBecomesCases(String store) throws Exception {
    startWith(store);
    List<String> parts = record("A1", "B1", "B1", "C2", "D1");
    site.awaitCounts("confirmed 5");
    mes.sql(
        "DELETE FROM other WHERE serial = 'A'",
        "INSERT INTO other (action_id, serial, pieces) VALUES ('" + parts.get(2) + "', 'B', 1)",
        "UPDATE other SET pieces = 99 WHERE serial = 'C'");

    JsonNode balance = balance();

    assertThat(balance.path("remarks").findValuesAsText("kind"))
        .containsExactly("doubled", "missing", "different");
    assertThat(balance.at("/total/store_quantity") + " " + balance.at("/total/quantity/recorded"))
        .isEqualTo("103 6");
    site.awaitCounts("confirmed 2, review 3");
    assertThat(site.cases())
        .isEqualTo(
            Map.of(parts.get(0), "vanished", parts.get(2), "duplicate", parts.get(3), "mismatch"));
    site.awaitNoIncident();

    site.command(0, "review", "retry", parts.get(0), "--note", "book it again");
    eventually(() -> assertThat(question(parts.get(0))).contains("no retry book it again"));
    mes.sql(
        "INSERT INTO other (action_id, serial, pieces) VALUES ('" + parts.get(0) + "', 'A', 1)",
        "DELETE FROM other WHERE id = 6");
    site.command(0, "review", "confirm", parts.get(3), "--note", "99 is right");
    site.awaitCounts("confirmed 5");
    assertThat(balance().path("result").asText()).isEqualTo("balanced");
    assertThat(balance().path("remarks").findValuesAsText("kind")).containsExactly("decided");
  }

  @ParameterizedTest
  @MethodSource("stores")
  void aCommitThatLeavesNoEntryIsNotConfirmedByAnEarlierOne(String store) throws Exception {
    mes.sql("INSERT INTO other (serial, pieces) VALUES ('A', 1)");
    startWith(store.replace("WHERE", "WHERE id <> 2 AND"));

    String hidden = record("A1").get(0);
    site.awaitCounts("failed 1");
    record("A1", "B1");

    site.awaitCounts("confirmed 2, failed 1");
    assertThat(question(hidden)).contains("the store shows no entry for it");
    assertThat(site.outcomes(hidden)).hasSize(1);
  }

  private void change(String from, String to) throws IOException {
    site.close();
    Path file = folder.resolve("agent.yaml");
    Files.writeString(file, Files.readString(file).replace(from, to));
    site.start();
  }

  @Test
  void aRefusedPartThatIsEnteredByHandIsNotBookedByARebuiltPc() throws Exception {
    mes.sql("ALTER TABLE other ADD CONSTRAINT known CHECK (action_id IS NULL OR serial <> 'H')");
    startWith(BY_KEY);
    String part = record("H1").get(0);
    site.awaitCounts("failed 1");
    mes.sql(
        "INSERT INTO other (serial, pieces) VALUES ('H', 1)",
        "ALTER TABLE other DROP CONSTRAINT known");
    eventually(() -> assertThat(site.cases()).containsEntry(part, "late-arrival"));
    site.command(0, "review", "confirm", part, "--note", "by hand");

    site.close();
    startWith(BY_KEY);
    record("H1");

    site.awaitCounts("confirmed 1");
    assertThat(mes.sql("SELECT serial FROM other")).containsExactly("H");
  }

  @Test
  void aRemediatedPartOwnsItsRowSoTheBalanceMissesIt() throws Exception {
    startWith(BY_KEY);
    record("A1");
    site.awaitCounts("confirmed 1");
    site.steer("pause");
    String rework = record("A1").get(0);
    mes.sql("INSERT INTO other (serial, pieces) VALUES ('A', 1)");
    site.command(0, "review", "remediate", rework, "--note", "by hand");
    site.steer("resume");
    eventually(() -> assertThat(site.event(rework).path("lookups").toString()).contains("once"));
    assertThat(site.cases()).isEmpty();
    assertThat(balance().path("result").asText()).isEqualTo("balanced");

    mes.sql("DELETE FROM other WHERE action_id IS NULL");

    assertThat(balance().path("remarks").findValuesAsText("kind")).containsExactly("missing");
  }

  @Test
  void aRowThatWasTypedInSmallLettersIsPutToAPerson() throws Exception {
    startWith(BY_KEY.replace("serial = :serial", "UPPER(serial) = :serial"));
    mes.sql("ALTER TABLE other RENAME COLUMN action_id TO was");
    String part = record("V1").get(0);
    eventually(() -> assertThat(site.outcomes(part)).isNotEmpty());
    mes.sql(
        "INSERT INTO other (serial, pieces) VALUES ('v', 1)",
        "ALTER TABLE other RENAME COLUMN was TO action_id");
    site.steer("retry");

    eventually(() -> assertThat(site.cases()).containsEntry(part, "same-key"));
    assertThat(mes.sql("SELECT serial FROM other")).containsExactly("v");
  }

  @Test
  void anEntryThatComesWhileItsPartWaitsIsPutToAPerson() throws Exception {
    startWith(BY_KEY);
    mes.sql("ALTER TABLE other RENAME COLUMN action_id TO was");
    List<String> parts = record("V1", "W1", "X1");
    eventually(() -> assertThat(site.outcomes(parts.get(2))).isNotEmpty());
    mes.sql(
        "INSERT INTO other (serial, pieces) VALUES ('V', 1), ('W', 1)",
        "ALTER TABLE other RENAME COLUMN was TO action_id");
    site.steer("retry");
    site.awaitCounts("confirmed 1, review 2");

    site.command(0, "review", "confirm", parts.get(0), "--note", "entered by hand");
    site.command(
        0, "review", "retry", parts.get(1), "--note", "that row is of an earlier operation");

    site.awaitCounts("confirmed 3");
    assertThat(mes.sql("SELECT serial FROM other ORDER BY serial"))
        .containsExactly("V", "W", "W", "X");
    assertThat(balance().path("result").asText()).isEqualTo("balanced");
  }

  @ParameterizedTest
  @MethodSource("stores")
  void aGuardThatIsOlderThanTheTableGetsItsRowsBack(String store) throws Exception {
    startWith(store);
    List<String> parts = record("A1", "B1");
    site.awaitCounts("confirmed 2");
    mes.sql("DELETE FROM linetally_booking WHERE action_id = '" + parts.get(1) + "'");

    change("recheck-after: 1h", "recheck-after: 1s");

    eventually(
        () -> assertThat(mes.sql("SELECT action_id FROM linetally_booking")).containsAll(parts));
    assertThat(site.counts()).isEqualTo("confirmed 2");
  }

  @Test
  void aRestoreIsNoticedAfterTheQueryHasChangedAndWhenARowsIdIsUsedAgain() throws Exception {
    startWith(BY_KEY);
    List<String> parts = record("A1", "B1", "R1");
    site.awaitCounts("confirmed 3");
    change("FROM other", "FROM other o");
    mes.sql(
        "DELETE FROM linetally_booking WHERE action_id IN ('%s', '%s')"
            .formatted(parts.get(1), parts.get(2)),
        "DELETE FROM other WHERE id > 1",
        mes.either(
            "ALTER SEQUENCE other_id_seq RESTART 3", "ALTER TABLE other AUTO_INCREMENT = 3"));
    String rework = record("R1").get(0);
    eventually(
        () -> assertThat(mes.sql("SELECT id FROM other WHERE serial = 'R'")).containsExactly("3"));

    assertThat(balance().path("result").asText()).isEqualTo("not-balanced");

    eventually(
        () ->
            assertThat(site.cases())
                .isEqualTo(Map.of(parts.get(1), "vanished", parts.get(2), "vanished")));
    eventually(() -> assertThat(site.event(rework).path("state").asText()).isEqualTo("confirmed"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void earlierBookingsStayRightWhenAProcedureTakesThePlaceOfTheInsert(boolean withStore)
      throws Exception {
    procedure("INSERT INTO other (serial, pieces) VALUES (s, n);");
    if (withStore) {
      startWith(BY_KEY);
    } else {
      start(Mes.STATEMENT);
    }
    record("A1");
    site.awaitCounts("confirmed 1");
    site.close();
    Path file = folder.resolve("agent.yaml");
    Files.writeString(
        file,
        Files.readString(file)
            .replaceFirst("INSERT INTO [^']*", "CALL book(:serial, :pieces)")
            .replace("id: '{action_id}', ", ""));
    site.start();
    record("B1");
    site.awaitCounts("confirmed 2");

    assertThat(balance().path("result").asText()).isEqualTo("balanced");
  }

  @Test
  void aQuantityThatIsNotComparedStillKeepsTheSumsFromBalancing() throws Exception {
    startWith(BY_KEY + ", compare: [serial]");
    record("A2");
    site.awaitCounts("confirmed 1");
    mes.sql("UPDATE other SET pieces = -1");

    JsonNode balance = balance();

    assertThat(balance.path("verdict").asText()).startsWith("Not balanced");
    assertThat(balance.at("/lines/0/store_quantity").asInt()).isEqualTo(-1);
  }

  @Test
  void aFigureThatWasNotReadFromTheMesIsNotShown() throws Exception {
    startWith(BY_KEY.replace(", pieces AS quantity", ""));
    record("A2");
    site.awaitCounts("confirmed 1");
    assertThat(balance().at("/total/stored").toString())
        .isEqualTo("{\"events\":1,\"quantity\":null}");
    site.close();
    mes.sql("DROP TABLE linetally_booking");

    start(Mes.STATEMENT);
    record("A2");
    site.awaitCounts("confirmed 1");

    JsonNode balance = balance();
    assertThat(List.of(balance.at("/total/stored"), balance.at("/total/store_quantity")))
        .allMatch(JsonNode::isNull);
    assertThat(balance.path("notes").toString())
        .contains("The rows in your own table are not checked");
  }
}
