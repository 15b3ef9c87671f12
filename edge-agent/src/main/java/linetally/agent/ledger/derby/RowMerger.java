package linetally.agent.ledger.derby;

import static linetally.agent.ledger.derby.EventKeys.BLOCK;

import java.sql.SQLException;
import linetally.agent.ledger.HistoryMerger;

/** {@link HistoryMerger} in Derby. */
final class RowMerger implements HistoryMerger {
  /** A block that was recorded in batches has fewer history rows, and would gain little. */
  private static final int FEW_ROWS = 64;

  private final StoredRoutes routes;
  private final LedgerThread thread;

  RowMerger(StoredRoutes routes) {
    this.routes = routes;
    this.thread = routes.thread;
  }

  @Override
  public boolean mergeNext(String name) {
    StoredRoute route = routes.named(name);
    long rechecked = route.checkpoint().unrechecked();
    return thread.run(BLOCK, sql -> mergeNext(sql, route, rechecked));
  }

  private boolean mergeNext(Sql sql, StoredRoute route, long rechecked) throws SQLException {
    String merged = "SELECT merged FROM route --DERBY-PROPERTIES index=null\n WHERE route = ?";
    long from = sql.first(merged, row -> row.getLong(1), route.number()).orElseThrow();
    if (from + BLOCK > rechecked) {
      return false;
    }
    long block = route.key(from);
    long end = EventKeys.blockEnd(block);
    String rows =
        "SELECT first_key FROM history --DERBY-PROPERTIES constraint=history_by_key\n"
            + " WHERE first_key BETWEEN ? AND ?";
    if (sql.list(rows, FEW_ROWS, row -> true, block, end).size() == FEW_ROWS) {
      HistoryRows page = new HistoryRows().read(sql, block, end);
      HistoryRows.replace(sql, block, page.entries(key -> true), page.lastCommit());
    }
    sql.update("UPDATE route SET merged = ? WHERE route = ?", from + BLOCK, route.number());
    return true;
  }
}
