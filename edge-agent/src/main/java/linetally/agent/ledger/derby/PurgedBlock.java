package linetally.agent.ledger.derby;

import java.sql.SQLException;
import java.util.BitSet;

/**
 * Which events of one block retention has purged. An event that is absent and not noted here is
 * damage.
 *
 * @param decided those of them that have kept their history, because the store did not simply
 *     confirm them
 */
record PurgedBlock(long firstKey, BitSet purged, BitSet decided) {
  static PurgedBlock empty(long key) {
    return new PurgedBlock(EventKeys.block(key), new BitSet(), new BitSet());
  }

  /** The one that covers a key. */
  static PurgedBlock read(Sql sql, long key) throws SQLException {
    long block = EventKeys.block(key);
    String query =
        "SELECT purged, decided FROM purge --DERBY-PROPERTIES constraint=purge_by_key\n"
            + " WHERE first_key = ?";
    return sql.first(
            query,
            row ->
                new PurgedBlock(
                    block, BitSet.valueOf(row.getBytes(1)), BitSet.valueOf(row.getBytes(2))),
            block)
        .orElseGet(() -> empty(key));
  }

  boolean covers(long key) {
    return EventKeys.block(key) == firstKey;
  }

  boolean has(long key) {
    return purged.get((int) (key - firstKey));
  }

  boolean isDecided(long key) {
    return decided.get((int) (key - firstKey));
  }

  /** For an event that the table of events lacks. */
  void require(long key, String route) {
    if (!has(key)) {
      throw new Damage(
          "event %d of route %s is missing, and was not purged"
              .formatted(EventKeys.position(key), route));
    }
  }

  void add(long key, boolean keepsHistory) {
    purged.set((int) (key - firstKey));
    decided.set((int) (key - firstKey), keepsHistory);
  }

  void write(Sql sql) throws SQLException {
    if (!purged.isEmpty()) {
      sql.upsert(
          "UPDATE purge SET purged = ?, decided = ? WHERE first_key = ?",
          "INSERT INTO purge (purged, decided, first_key) VALUES (?, ?, ?)",
          purged.toByteArray(),
          decided.toByteArray(),
          firstKey);
    }
  }
}
