package linetally.simulator.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static linetally.agent.rules.SendResult.Kind.ACCEPTED;
import static linetally.agent.rules.SendResult.Kind.EVENT_REJECTED;
import static linetally.agent.rules.SendResult.Kind.ROUTE_REJECTED;
import static linetally.simulator.sql.Booker.part;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.adapter.spi.StoreQuery;
import linetally.agent.app.Adapters;
import linetally.agent.app.ReceiverSettings;
import linetally.agent.app.config.Configuration;
import linetally.agent.app.config.ConfiguredRoute;
import linetally.agent.event.Event;
import linetally.agent.receiver.EventTable;
import linetally.agent.receiver.Message;
import linetally.agent.rules.SendResult;
import linetally.agent.rules.StoreEntry;
import linetally.agent.support.settings.SettingsFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * SQL Server's own ways, with the real driver against {@link MockSqlServer}. Quoted titles are
 * Microsoft's.
 */
class SqlServerIT {
  private static final String VALUES =
      "', parameters: {serial: '{data.serial}', pieces: '{data.pieces}'}";
  private static final String INSERT =
      "INSERT INTO booking (serial, pieces) VALUES (:serial, :pieces)";

  @TempDir Path folder;
  private TestDatabase database;
  private MockSqlServer server;
  private Booker booker;

  @BeforeEach
  void start() throws Exception {
    database = TestDatabase.start(TestDatabase.Kind.SQL_SERVER_MOCK, folder);
    server = (MockSqlServer) database.server();
    database.run("CREATE TABLE booking (serial varchar(12), pieces int, made datetime)");
  }

  @AfterEach
  void stop() throws IOException {
    if (booker != null) {
      booker.close();
    }
    server.close();
  }

  private Booker book(String target) throws IOException {
    booker = new Booker(folder, "Europe/Berlin", database.settings(), "statement: '" + target, "");
    return booker;
  }

  private static Event pieces(String serial, Object pieces) {
    return part("{'serial':'%s','pieces':%s}".formatted(serial, pieces));
  }

  private List<String> booked() throws Exception {
    return database.read("SELECT serial FROM booking", row -> row.getString(1));
  }

  /** Answers the statements that have this value. */
  private void on(String value, MockSqlServer.Script answer) {
    server.script =
        (request, out, rows) ->
            request.values().stream().anyMatch(one -> String.valueOf(one).contains(value))
                && answer.answer(request, out, rows);
  }

  /**
   * "ROLLBACK TRANSACTION" in a trigger ends the batch with 3609. A subquery with several rows
   * gives 512.
   */
  @ParameterizedTest
  @ValueSource(ints = {3609, 512})
  void anErrorOfNoKnownKindIsThePartsOwnOnceAnotherPasses(int number) throws Exception {
    on(
        "BAD",
        (request, out, rows) -> {
          rows.rollback();
          return out.error(number, 1, "Error " + number) != null;
        });
    Event bad = pieces("BAD", 1);

    assertThat(book(INSERT + VALUES).kinds(bad, bad)).containsOnly(ROUTE_REJECTED);
    assertThat(booker.kinds(pieces("A", 1), bad, pieces("BAD2", 1), pieces("B", 1)))
        .containsExactly(ACCEPTED, EVENT_REJECTED, EVENT_REJECTED, ACCEPTED);
    assertThat(booked()).containsExactly("A", "B");
  }

  /** "OUTPUT clause": the rows are sent even if the statement then fails. */
  @Test
  void anErrorBehindTheOutputRowIsRead() throws Exception {
    on(
        "BAD",
        (request, out, rows) ->
            out.rows(List.of("id"), List.of(List.of(7))).error(547, 0, "a constraint") != null);

    SendResult result =
        book(INSERT.replace(" VALUES", " OUTPUT inserted.id VALUES") + VALUES)
            .send(pieces("BAD", 1));

    assertThat(result.kind()).isEqualTo(EVENT_REJECTED);
    assertThat(result.detail()).contains("a constraint");
  }

  /** "CREATE TRIGGER": it fires even if no row is changed. */
  @Test
  void aTriggersCountIsNotTheStatements() throws Exception {
    on(
        "ORDER",
        (request, out, rows) ->
            out.count(1).count(request.values().contains("ORDER1") ? 1 : 0) != null);

    assertThat(
            book("UPDATE booking SET pieces = :pieces WHERE serial = :serial" + VALUES)
                .kinds(pieces("ORDER0", 1), pieces("ORDER1", 1)))
        .containsExactly(EVENT_REJECTED, ACCEPTED);
  }

  /** "RAISERROR": the state is any number from 0 to 255. */
  @Test
  void anErrorOfState2IsNoMissingTable() throws Exception {
    Event part = pieces("A", 1);
    book(INSERT + VALUES).send(part);
    on(
        part.actionId().text(),
        (request, out, rows) -> out.error(9002, 2, "the log is full") != null);

    assertThatThrownBy(
            () -> booker.route.store().lookUp(List.of(part.actionId()), Instant.MIN).join())
        .hasMessageContaining("the log is full");
  }

  @Test
  void namedArgumentsAreHeldAgainstTheirTypesAndAReturnCodeIsRead() throws Exception {
    database.run(
        "CREATE PROCEDURE book @Serial nvarchar(4), @Pieces int AS IF @Pieces < 0 RETURN -1 INSERT"
            + " INTO booking (serial, pieces) VALUES (@Serial, @Pieces)");

    List<SendResult> results =
        book("EXEC dbo.book @Serial = :serial, @Pieces = :pieces" + VALUES)
            .send(
                List.of(
                    pieces("A1001", 1),
                    pieces("B", 1.5),
                    pieces("Ł", 1),
                    pieces("C", -1),
                    pieces("D", 1)));

    assertThat(results)
        .extracting(SendResult::kind)
        .containsExactly(EVENT_REJECTED, EVENT_REJECTED, EVENT_REJECTED, ROUTE_REJECTED, ACCEPTED);
    assertThat(results.get(2).detail()).contains("code page 1252");
    assertThat(results.get(3).detail())
        .contains("return_value = -1", "booked-when: return_value = 0");
    assertThat(booked()).containsExactly("D");
  }

  /** "datetime": it is rounded to .000, .003 or .007. */
  @Test
  void aDatetimeGetsItsDayAndMonthAndIsNeverRounded() throws Exception {
    book("INSERT INTO booking (made) VALUES (:made)', parameters: {made: '{data.made}'}");

    assertThat(
            booker.kinds(
                part("{'made':'2027-01-02 12:00'}"), part("{'made':'2027-01-02T23:59:59.999'}")))
        .containsExactly(ACCEPTED, EVENT_REJECTED);
    assertThat(database.read("SELECT made FROM booking", row -> row.getString(1)))
        .containsExactly("2027-01-02 12:00:00");
  }

  private List<StoreEntry> lookUp(String options, String serial) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("agent.yaml"),
            "site: ulm\nagent: pc1\ndata: data\nconnections: {mes: {type: sql, url: '%s'}}\nroutes: [{name: r, target: {type: sql, connection: mes, statement: '%s}, store: {type: sql, connection: mes, sync-delay: 1s, key: [serial], query: 'SELECT 7 AS entry_id, serial FROM booking WHERE serial = :serial'}}]"
                .formatted(server.url() + options, INSERT + VALUES));
    ConfiguredRoute route =
        Configuration.read(new SettingsFile(file, Map.of()), Adapters.TYPES).routes().get(0);
    try (StoreQuery query =
        route.store().settings().open(route.policy(), 5_000, new SharedConnections())) {
      return query.withKey(Map.of("serial", serial));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Łódź-7, '', true",
    "零件-7, '', true",
    "Größe, '', true",
    "A-7007, '', false",
    "A-7007, ;sendStringParametersAsUnicode=true, true"
  })
  void aKeyArrivesWholeAndAsVarcharWhereItCan(String serial, String options, boolean unicode)
      throws Exception {
    database.run("INSERT INTO booking (serial) VALUES (N'" + serial + "')");

    assertThat(lookUp(options, serial))
        .extracting(entry -> entry.values().get("serial").asText())
        .containsExactly(serial);
    assertThat(server.requests.stream().anyMatch(request -> request.unicode().contains(serial)))
        .isEqualTo(unicode);
  }

  @ParameterizedTest
  @CsvSource({"245, true", "241, true", "8114, true", "8115, true", "208, false", "1205, false"})
  void anErrorsNumberSaysWhetherALookupFailsForOneEvent(int number, boolean ofOneEvent) {
    on("BAD", (request, out, rows) -> out.error(number, 1, "Error " + number) != null);

    assertThatThrownBy(() -> lookUp("", "BAD"))
        .isInstanceOfSatisfying(
            StoreFault.class, fault -> assertThat(fault.isOfOneEvent()).isEqualTo(ofOneEvent))
        .hasMessageContaining("Error " + number);
  }

  @ParameterizedTest
  @CsvSource({
    "2628, UNREADABLE",
    "245, UNREADABLE",
    "8152, UNREADABLE",
    "547, UNREADABLE",
    "50000, UNREADABLE",
    "9002, UNDECIDED",
    "3609, UNDECIDED"
  })
  void theReceiverPutsARowAsideOnlyIfItIsAtFault(int number, EventTable.Result alone)
      throws IOException {
    List<String> columns =
        Splitter.on(' ')
            .splitToList(
                "action_id content_hash source event_id type event_time corrects data topic digest"
                    + " cause payload");
    server.script =
        (request, out, rows) -> {
          String sql = request.sql();
          if (sql.contains("SELECT * FROM production_event")) {
            out.select(columns, List.of());
          } else if (sql.contains("OBJECT_ID")) {
            out.select(List.of("one"), List.of(List.of(1)));
          } else if (sql.contains("INTO production_event (")
              && request.values().toString().contains("BAD")) {
            out.error(number, 1, "Error " + number);
          } else {
            return sql.contains("INTO production_event") && out.count(1) != null;
          }
          return true;
        };
    Path file =
        Files.writeString(
            folder.resolve("receiver.yaml"),
            "site: ulm\nagent: r\nconnections: {mes: %s, broker: {type: mqtt, url: 'tcp://127.0.0.1:1'}}\nreceive: {broker: broker, topic: t, database: mes}"
                .formatted(database.settings()));
    Message bad = message("BAD");
    try (EventTable table =
        ReceiverSettings.read(new SettingsFile(file, Map.of()).read())
            .schema()
            .open(statements -> {})) {
      assertThat(table.store(List.of(bad))).containsExactly(alone);
      assertThat(
              server.requests.stream()
                  .anyMatch(request -> request.sql().contains("INTO production_event_rejected")))
          .isEqualTo(alone != EventTable.Result.UNDECIDED);
      assertThat(table.store(List.of(bad, message("Łódź-7"))))
          .containsExactly(EventTable.Result.UNREADABLE, EventTable.Result.STORED);
    }
    assertThat(server.requests)
        .anyMatch(
            request ->
                request.sql().contains("INTO production_event_rejected")
                    && request.values().toString().contains("Error " + number))
        .anyMatch(
            request ->
                request.sql().contains("INTO production_event (")
                    && request.values().toString().contains("Łódź-7"));
  }

  private static Message message(String serial) {
    return Message.read(
        "t",
        "{\"action_id\":\"%s\",\"serial\":\"%s\"}"
            .formatted(part("{}").actionId(), serial)
            .getBytes(UTF_8));
  }
}
