package linetally.simulator.contract;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import linetally.agent.adapter.spi.Route;
import linetally.agent.adapter.spi.Store;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.app.Adapters;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.derby.DerbyLedger;
import linetally.agent.rules.SendResult;
import linetally.agent.rules.StoreEntry;
import linetally.simulator.plant.Fault;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** What {@link Store} and {@link StoreQuery} promise, for every store. */
@ParameterizedClass
@MethodSource("stores")
class StoreContractIT extends AdapterContract {
  @Parameter String type;
  private Route route;
  private Connection database;

  static Stream<String> stores() {
    return types(Adapters.TYPES.stores);
  }

  @BeforeEach
  void open() throws Exception {
    startPlant("opcua");
    if (type.equals("sql")) {
      // The first ledger says where Derby's log goes.
      DerbyLedger.create(folder.resolve("data"), "ulm");
      String url = "jdbc:derby:memory:" + UUID.randomUUID();
      database = closeAtEnd(DriverManager.getConnection(url + ";create=true"));
      execute("CREATE TABLE e (action_id CHAR(26))");
      connections += ", db: {type: sql, url: '" + url + "'}";
    }
    route =
        route(
            target(
                type.equals("opcua-array") || type.equals("opcua-history")
                    ? "opcua-tags"
                    : "opcua-method"),
            switch (type) {
              case "http" -> HTTP_STORE;
              case "sql" ->
                  "type: sql, connection: db, query: 'SELECT action_id FROM e WHERE action_id IN"
                      + " (:action_ids)'";
              case "opcua-method" ->
                  "type: opcua-method, connection: plc, object: '@Line', method: '@Lookup'";
              case "opcua-array" -> "type: opcua-array, connection: plc, node: '@Ring'";
              case "opcua-history" -> "type: opcua-history, connection: plc, node: '@Log'";
              default ->
                  throw new AssertionError("The suite cannot set up a store of type " + type);
            });
    connection(route.target());
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = database.createStatement()) {
      statement.execute(sql);
    }
  }

  private void book(int... parts) throws SQLException {
    for (int number : parts) {
      if (database != null) {
        execute("INSERT INTO e VALUES ('" + part(number).actionId() + "')");
      } else {
        assertThat(send(connection(route.target()), part(number)))
            .isEqualTo(SendResult.Kind.ACCEPTED);
      }
    }
  }

  private void setDown(boolean down) throws SQLException {
    Fault fault = type.equals("http") ? Fault.STORE_DOWN : Fault.CUT_LINK;
    if (database != null) {
      execute(down ? "RENAME TABLE e TO gone" : "RENAME TABLE gone TO e");
    } else if (down) {
      plant.faults().on(fault);
    } else {
      plant.faults().off(fault);
    }
  }

  /** How many entries it shows for each part. An entry that was not asked for fails. */
  private List<Integer> counts(IntStream parts) {
    List<ActionId> asked = parts.mapToObj(number -> part(number).actionId()).toList();
    Map<ActionId, List<StoreEntry>> entries =
        Store.group(
            asked,
            route
                .store()
                .lookUp(asked, Instant.now().minusSeconds(60))
                .orTimeout(30, SECONDS)
                .join());
    return asked.stream().map(id -> entries.get(id).size()).toList();
  }

  @Test
  void itShowsEveryEntryThatWasAskedForAsItIsNow() throws SQLException {
    assertThat(counts(IntStream.of(0, 1))).containsExactly(0, 0);
    book(0, 1, 2, 0);
    assertThat(counts(IntStream.of(0, 1, 3))).containsExactly(2, 1, 0);

    int last = route.store().batchSize() + 10;
    book(last);
    assertThat(counts(IntStream.rangeClosed(1, last)))
        .startsWith(1, 1, 0)
        .endsWith(0, 1)
        .filteredOn(count -> count > 0)
        .hasSize(3);
  }

  @Test
  void whileItIsDownALookupFailsAndNeverSaysNone() throws SQLException {
    book(0);
    setDown(true);
    for (int i = 0; i < 2; i++) {
      assertThatThrownBy(() -> counts(IntStream.of(0))).hasCauseInstanceOf(StoreFault.class);
    }
    setDown(false);
    assertThat(soon().ignoreExceptions().until(() -> counts(IntStream.of(0)), answer -> true))
        .containsExactly(1);
  }
}
