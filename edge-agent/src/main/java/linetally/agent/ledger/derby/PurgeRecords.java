package linetally.agent.ledger.derby;

import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.LongStream;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.jspecify.annotations.Nullable;

/**
 * The second half of the migration to format 3, in the same transaction. Earlier formats counted
 * the purged events, and did not say which they were. They are the absent ones, if the count
 * agrees.
 */
final class PurgeRecords implements Callback {
  @Override
  public boolean supports(Event event, @Nullable Context context) {
    return event == Event.AFTER_EACH_MIGRATE
        && context != null
        && context.getMigrationInfo().getVersion().getVersion().equals("3");
  }

  @Override
  public boolean canHandleInTransaction(Event event, Context context) {
    return true;
  }

  @Override
  public String getCallbackName() {
    return "purge records";
  }

  @Override
  public void handle(Event event, Context context) {
    try {
      fill(new Sql(context.getConnection()));
    } catch (SQLException e) {
      throw new Damage("its purged events cannot be read", e);
    }
  }

  private static void fill(Sql sql) throws SQLException {
    String counts =
        "SELECT route, SUM(events) FROM purged --DERBY-PROPERTIES index=null\n GROUP BY route";
    for (long[] counted :
        sql.list(counts, Integer.MAX_VALUE, row -> new long[] {row.getLong(1), row.getLong(2)})) {
      int route = (int) counted[0];
      String progress =
          "SELECT progress FROM route --DERBY-PROPERTIES index=null\n WHERE route = ?";
      long untouched =
          sql.first(progress, row -> StoredForm.checkpoint(row.getString(1)).untouched(), route)
              .orElse(1L);
      long last = EventKeys.of(route, untouched - 1);
      long absent = 0;
      // Purges go from the oldest on, so the later blocks need no reading.
      for (long first = EventKeys.of(route, 1);
          first <= last && absent < counted[1];
          first = EventKeys.blockEnd(first) + 1) {
        absent += note(sql, first, Math.min(last, EventKeys.blockEnd(first)));
      }
      if (absent != counted[1]) {
        throw new Damage(
            "a route has purged %d events, and lacks %d".formatted(counted[1], absent));
      }
    }
  }

  private static int note(Sql sql, long first, long last) throws SQLException {
    Set<Long> present = new HashSet<>();
    EventRows.scan(sql, "", first, last, stored -> present.add(stored.key()));
    Set<Long> decided = new HistoryRows().read(sql, first, last).entries(key -> true).keySet();
    PurgedBlock block = PurgedBlock.empty(first);
    LongStream.rangeClosed(first, last)
        .filter(key -> !present.contains(key))
        .forEach(key -> block.add(key, decided.contains(key)));
    block.write(sql);
    return block.purged().cardinality();
  }
}
