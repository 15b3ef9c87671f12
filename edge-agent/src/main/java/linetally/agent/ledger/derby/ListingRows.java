package linetally.agent.ledger.derby;

import com.google.common.base.Strings;
import java.sql.SQLException;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import linetally.agent.ledger.ListingRow;
import linetally.agent.rules.Reason;
import org.jspecify.annotations.Nullable;

/** The table of open deliveries, by key. */
final class ListingRows {
  private static final String BETWEEN =
      "SELECT event_key, settled, reason, incident, due FROM listing --DERBY-PROPERTIES"
          + " constraint=listing_by_key\n"
          + " WHERE event_key BETWEEN ? AND ? ORDER BY event_key";

  private ListingRows() {}

  /** What stands in the column {@code due} for a row that waits for no time. */
  static long mark(ListingRow.Awaits awaits) {
    return awaits == ListingRow.Awaits.ADDRESS ? -1 : 0;
  }

  private static ListingRow.Awaits awaits(long due) {
    return due > 0
        ? ListingRow.Awaits.TIME
        : due == 0 ? ListingRow.Awaits.START : ListingRow.Awaits.ADDRESS;
  }

  /** The wanted rows between two keys, by key. */
  static NavigableMap<Long, ListingRow> read(
      Sql sql, long first, long last, int limit, Predicate<ListingRow> wanted) throws SQLException {
    NavigableMap<Long, ListingRow> rows = new TreeMap<>();
    sql.scan(
        BETWEEN,
        result -> {
          String name = result.getString(3);
          Reason reason = name.isEmpty() ? null : StoredForm.constant(Reason.class, name);
          var row =
              new ListingRow(
                  result.getBoolean(2),
                  reason,
                  Strings.emptyToNull(result.getString(4)),
                  awaits(result.getLong(5)),
                  Math.max(0, result.getLong(5)));
          if (wanted.test(row)) {
            rows.put(result.getLong(1), row);
          }
          return rows.size() < limit;
        },
        first,
        last);
    return rows;
  }

  static List<Long> keys(Sql sql, long first, long last, int limit, Predicate<ListingRow> wanted)
      throws SQLException {
    return List.copyOf(read(sql, first, last, limit, wanted).keySet());
  }

  static void change(Sql sql, long key, @Nullable ListingRow before, @Nullable ListingRow after)
      throws SQLException {
    if (Objects.equals(before, after)) {
      return;
    }
    if (after == null) {
      sql.updateOne("DELETE FROM listing WHERE event_key = ?", key);
      return;
    }
    String reason = after.reason() == null ? "" : StoredForm.name(after.reason());
    String statement =
        before == null
            ? "INSERT INTO listing (route, settled, reason, incident, due, event_key) VALUES (?, ?,"
                + " ?, ?, ?, ?)"
            : "UPDATE listing SET route = ?, settled = ?, reason = ?, incident = ?, due = ? WHERE"
                + " event_key = ?";
    sql.updateOne(
        statement,
        EventKeys.route(key),
        after.settled(),
        reason,
        Strings.nullToEmpty(after.incident()),
        after.awaits() == ListingRow.Awaits.TIME ? after.due() : mark(after.awaits()),
        key);
  }
}
