package linetally.agent.adapter.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import linetally.agent.Events;
import linetally.agent.Ledgers;
import linetally.agent.adapter.spi.Store;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.adapter.store.QueryStore;
import linetally.agent.event.ActionId;
import linetally.agent.rules.EntryMatcher;
import linetally.agent.rules.History;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.StoreEntry;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against a Derby database in memory, which stands for a driver that a site has added. */
class SqlQueryTest {
  private static final List<ActionId> IDS =
      IntStream.range(0, 1_200).mapToObj(i -> Events.part(i).event().actionId()).toList();

  @TempDir Path folder;
  private final String url = "jdbc:derby:memory:" + UUID.randomUUID();
  private Connection database;

  @BeforeEach
  void create() throws Exception {
    // The first ledger says where Derby's log goes.
    Ledgers.create(folder.resolve("data"));
    database = DriverManager.getConnection(url + ";create=true");
    execute(
        "CREATE TABLE e (id INT GENERATED ALWAYS AS IDENTITY, action_id CHAR(32), quantity"
            + " DECIMAL(9,1))");
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = database.createStatement()) {
      statement.execute(sql);
    }
  }

  private Store store(String query) throws IOException {
    SqlDatabase settings = SqlDatabase.read("mes", Events.section(folder, "url: " + url));
    return new QueryStore(
        "parts",
        new SqlQuery(
            SqlQuery.Settings.read(
                settings, Events.section(folder, "compare: quantity\nquery: " + query)),
            3_000,
            false),
        3_000);
  }

  private static List<LookupResult.Kind> results(Store store, int count) {
    Map<ActionId, List<StoreEntry>> entries =
        Store.group(IDS.subList(0, count), store.lookUp(IDS.subList(0, count), Instant.MIN).join());
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                new EntryMatcher(List.of("quantity"), null, any -> Optional.empty(), "")
                    .match(Events.part(i).event(), History.EMPTY, entries.get(IDS.get(i)))
                    .result()
                    .kind())
        .toList();
  }

  @Test
  void paddedLowerCaseIdsAndOtherNumberFormsAreTheSameEntry() throws Exception {
    execute(
        "INSERT INTO e (action_id, quantity) VALUES (LOWER('%s'), 1.0), ('%s', 2), ('%s', 1), ('%3$s', 1)"
            .formatted(IDS.get(0), IDS.get(1), IDS.get(2)));
    try (Store store =
        store(
            "SELECT action_id, id AS entry_id, quantity FROM e WHERE UPPER(action_id) IN"
                + " (:action_ids);")) {
      assertThat(results(store, 4))
          .containsExactly(
              LookupResult.Kind.ONCE,
              LookupResult.Kind.DIFFERENT,
              LookupResult.Kind.SEVERAL,
              LookupResult.Kind.NOT_SEEN);
    }
  }

  @Test
  void aQueryThatLimitsItsRowsHidesNoEntry() throws Exception {
    for (ActionId id : IDS.subList(0, 9)) {
      execute("INSERT INTO e (action_id, quantity) VALUES ('" + id + "', 1)");
    }
    try (Store store =
        store(
            "SELECT action_id, quantity FROM e WHERE action_id IN (:action_ids) FETCH FIRST 4 ROWS"
                + " ONLY")) {
      assertThat(results(store, 10)).filteredOn(LookupResult.Kind.ONCE::equals).hasSize(9);
    }
  }

  @Test
  void aLockedRowMakesTheLookupUnreliableAndTheNextOneWorks() throws Exception {
    try (Store store =
        store("SELECT action_id, quantity FROM e WHERE action_id IN (:action_ids)")) {
      database.setAutoCommit(false);
      execute("INSERT INTO e (action_id, quantity) VALUES ('" + IDS.get(0) + "', 1)");
      assertThatThrownBy(() -> results(store, 1)).hasMessageContaining("no answer within 3s");
      database.commit();
      await()
          .ignoreExceptions()
          .until(() -> results(store, 1).equals(List.of(LookupResult.Kind.ONCE)));
    }
  }

  @ParameterizedTest
  @CsvSource({"action_id FROM e, no column quantity", "action_id FROM gone, does not exist"})
  void aWrongQueryProvesNothing(String middle, String cause) throws IOException {
    try (Store store = store("SELECT " + middle + " WHERE action_id IN (:action_ids)")) {
      assertThatThrownBy(() -> results(store, 1))
          .hasCauseInstanceOf(StoreFault.class)
          .hasMessageContaining(cause);
    }
  }

  @Test
  void wordsInStringsAndCommentsAreNotTheQuerysOwn() {
    assertThat(
            QueryText.parse(
                    "SELECT action_id, updated_at FROM e -- no DELETE; :action_ids\n"
                        + "WHERE kind <> 'update' AND action_id IN (:action_ids)")
                .forIds(2))
        .endsWith("IN (?,?)")
        .contains("; :action_ids");
    assertThat(
            QueryText.parse("SELECT action_id -- the id\nFROM e WHERE action_id IN (:action_ids)")
                .with("content_hash")
                .forIds(1))
        .contains("-- the id\n, content_hash\nFROM e");
  }

  @Test
  void theDriversForPostgresqlAndSqlServerAreIncluded() throws SQLException {
    assertThat(DriverManager.getDriver("jdbc:postgresql://127.0.0.1/mes").getClass().getName())
        .contains("postgresql");
    assertThat(
            DriverManager.getDriver("jdbc:sqlserver://127.0.0.1;databaseName=mes")
                .getClass()
                .getName())
        .contains("sqlserver");
  }
}
