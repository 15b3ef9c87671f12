package linetally.agent.ledger.derby;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import linetally.agent.event.ActionId;

/** The table that leads from an event to its deliveries on also routes. */
final class AlsoRows {
  private AlsoRows() {}

  /** Returns false if the row is there. */
  static boolean add(Sql sql, long firstKey, long key, ActionId actionId) throws SQLException {
    return sql.insert(
        "INSERT INTO also_delivery (first_key, event_key, action_id) VALUES (?, ?, ?)",
        firstKey,
        key,
        actionId.toBytes());
  }

  /** The keys of an event's further deliveries, by the key of its first. */
  static List<Long> of(Sql sql, long firstKey) throws SQLException {
    return sql.list(
        "SELECT event_key FROM also_delivery --DERBY-PROPERTIES constraint=also_by_first\n"
            + " WHERE first_key = ?",
        Integer.MAX_VALUE,
        row -> row.getLong(1),
        firstKey);
  }

  /** The key of an event's delivery on one route, if it has one there. */
  static Optional<Long> onRoute(Sql sql, ActionId actionId, int route) throws SQLException {
    Optional<Long> first = Recorder.key(sql, actionId);
    return first.isEmpty() || EventKeys.route(first.get()) == route
        ? first
        : of(sql, first.get()).stream().filter(key -> EventKeys.route(key) == route).findFirst();
  }
}
