package linetally.agent.ledger.derby;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads all of an open ledger: each table, each index, and each event with its history. Derby
 * checks every page's checksum as it reads.
 */
final class Verifier {
  private static final int ROWS_AT_ONCE = 500;
  private static final long BYTES_AT_ONCE = 1024 * 1024;

  /**
   * Derby's own check holds its tables for as long as it takes, so it is only for these small ones.
   */
  private static final String CATALOG =
      "SELECT SYSCS_UTIL.SYSCS_CHECK_TABLE('SYS', tablename) FROM sys.systables WHERE"
          + " CAST(tabletype AS CHAR(1)) = 'S' AND CAST(tablename AS VARCHAR(128)) <> 'SYSDUMMY1'";

  private final StoredRoutes routes;
  private final LedgerThread thread;
  private final Consumer<String> progress;

  /** Where one step has stopped. */
  private record Step(int rows, boolean more, @Nullable Object lastValue) {}

  Verifier(StoredRoutes routes, Consumer<String> progress) {
    this.routes = routes;
    this.thread = routes.thread;
    this.progress = progress;
  }

  /** Returns how many events the ledger has. */
  long run() {
    thread.list(EventKeys.BLOCK, CATALOG, Integer.MAX_VALUE, row -> row.getInt(1));
    for (String table : Tables.ALL) {
      if (!table.equals("event_id") && !table.equals("also_delivery")) {
        table(table);
      }
    }
    long before = thread.run(1, sql -> routes.commits());
    long events = table("event_id");
    long deliveries = events + table("also_delivery");
    compare(before, "event_id", deliveries, () -> Map.of("its routes", routes.events()));
    routes.all().forEach(this::events);
    return events;
  }

  /** Returns how many rows it has. */
  private long table(String table) {
    long before = thread.run(1, sql -> routes.commits());
    long rows = count(table, Tables.all(table), null);
    Map<String, Long> expected = new LinkedHashMap<>();
    thread
        .run(1, sql -> Tables.indexQueries(sql, table))
        .forEach(
            (column, query) ->
                expected.put(
                    "its index on " + column,
                    count(table, query, query + " WHERE " + column + " = ?")));
    compare(before, table, rows, () -> expected);
    return rows;
  }

  private void compare(long before, String table, long rows, Supplier<Map<String, Long>> expected) {
    thread.run(
        1,
        sql -> {
          // The numbers can be compared only if nothing was written meanwhile.
          expected
              .get()
              .forEach(
                  (who, count) -> {
                    if (count != rows && routes.commits() == before && !sql.wrote()) {
                      throw new Damage(
                          "table %s has %d rows, and by %s it must have %d"
                              .formatted(table, rows, who, count));
                    }
                  });
          return true;
        });
  }

  /**
   * Reads a query to its end.
   *
   * @param search finds a value in the index, by way of the upper pages that a scan leaves out
   */
  private long count(String table, String query, @Nullable String search) {
    ResultSet rows = thread.run(1, sql -> sql.open(query));
    try {
      for (long count = 0; ; ) {
        Step step =
            thread.run(
                EventKeys.BLOCK,
                sql -> {
                  Step next = step(rows);
                  if (search != null && next.lastValue() != null) {
                    sql.scan(search, row -> false, next.lastValue());
                  }
                  return next;
                });
        count += step.rows();
        progress.accept("Checking the ledger: %d rows of its table %s".formatted(count, table));
        if (!step.more()) {
          return count;
        }
      }
    } finally {
      thread.run(
          1,
          sql -> {
            rows.close();
            return true;
          });
    }
  }

  private static Step step(ResultSet rows) throws SQLException {
    ResultSetMetaData columns = rows.getMetaData();
    int last = columns.getColumnCount();
    // A BLOB's further pages are read only when it is asked for. It is a table's last column.
    boolean blob = columns.getColumnType(last) == Types.BLOB;
    Object value = null;
    int count = 0;
    for (long bytes = 0; count < ROWS_AT_ONCE && bytes < BYTES_AT_ONCE; count++) {
      if (!rows.next()) {
        return new Step(count, false, value);
      }
      value = rows.getObject(1);
      bytes += blob ? rows.getBytes(last).length : 0;
    }
    return new Step(count, true, value);
  }

  private void events(StoredRoute route) {
    long recorded = route.recorded();
    for (long from = route.key(1), last = route.key(recorded); from <= last; ) {
      long first = from;
      EncodedPage page =
          thread.run(
              EventKeys.BLOCK,
              sql ->
                  routes.loopPage().range(sql, first, Math.min(last, EventKeys.blockEnd(first))));
      try {
        page.decode();
      } catch (RuntimeException e) {
        thread.run(
            1,
            sql -> {
              throw new Damage("a history of route " + route.name() + " cannot be read", e);
            });
      }
      from = page.through() + 1;
      progress.accept(
          "Checked %d of %d events of route %s"
              .formatted(EventKeys.position(page.through()), recorded, route.name()));
    }
  }
}
