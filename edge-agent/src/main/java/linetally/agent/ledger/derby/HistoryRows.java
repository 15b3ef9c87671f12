package linetally.agent.ledger.derby;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.zip.Deflater;
import linetally.agent.rules.HistoryEntry;

/**
 * Some rows of the table of histories. They are read on the ledger's thread, and can be unpacked on
 * any.
 */
final class HistoryRows {
  static final String INSERT =
      "INSERT INTO history (first_key, last_key, commit_no, notes) VALUES (?, ?, ?, ?)";
  private static final String BETWEEN =
      "SELECT first_key, commit_no, notes FROM history --DERBY-PROPERTIES"
          + " constraint=history_by_key\n"
          + " WHERE first_key BETWEEN ? AND ? AND last_key >= ?";

  private record Batch(long firstKey, long commit) {}

  private final Map<Batch, byte[]> batches =
      new TreeMap<>(Comparator.comparingLong(Batch::commit).thenComparingLong(Batch::firstKey));

  /** Adds the rows that may have entries for the keys from one to another. */
  HistoryRows read(Sql sql, long first, long last) throws SQLException {
    sql.scan(BETWEEN, this::take, EventKeys.block(first), last, first);
    return this;
  }

  private boolean take(ResultSet row) throws SQLException {
    Batch batch = new Batch(row.getLong(1), row.getLong(2));
    if (!batches.containsKey(batch)) {
      batches.put(batch, row.getBytes(3));
    }
    return true;
  }

  long lastCommit() {
    return batches.keySet().stream().mapToLong(Batch::commit).max().orElse(0);
  }

  /** The history entries of the wanted keys, each key's in order. */
  NavigableMap<Long, List<HistoryEntry>> entries(LongPredicate wanted) {
    NavigableMap<Long, List<HistoryEntry>> entries = new TreeMap<>();
    for (Map.Entry<Batch, byte[]> batch : batches.entrySet()) {
      for (StoredForm.Line line : StoredForm.unpack(batch.getValue())) {
        long key = EventKeys.block(batch.getKey().firstKey()) + line.offset();
        if (wanted.test(key)) {
          entries.computeIfAbsent(key, first -> new ArrayList<>()).add(line.entry());
        }
      }
    }
    return entries;
  }

  /** Replaces a block's histories by these, in one row, which sorts before every later commit. */
  static void replace(
      Sql sql, long block, NavigableMap<Long, List<HistoryEntry>> histories, long commit)
      throws SQLException {
    sql.update(
        "DELETE FROM history WHERE first_key BETWEEN ? AND ?", block, EventKeys.blockEnd(block));
    if (histories.isEmpty()) {
      return;
    }
    List<StoredForm.Line> lines = new ArrayList<>();
    histories.forEach(
        (key, own) -> own.forEach(entry -> lines.add(new StoredForm.Line(key, entry))));
    Deflater deflater = new Deflater();
    byte[] packed = StoredForm.pack(lines, deflater);
    deflater.end();
    sql.update(INSERT, histories.firstKey(), histories.lastKey(), commit, packed);
  }
}
