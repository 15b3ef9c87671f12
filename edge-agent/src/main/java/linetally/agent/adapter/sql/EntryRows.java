package linetally.agent.adapter.sql;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.adapter.spi.StoreQuery;
import linetally.agent.rules.BusinessKeyMatcher;
import linetally.agent.rules.EntryMatcher;
import linetally.agent.rules.StoreEntry;
import org.jspecify.annotations.Nullable;

/** Reads a query's rows as entries. */
final class EntryRows {
  private final ResultSet rows;
  private final SqlDatabase database;
  private final int actionId;
  private final @Nullable Integer entryId;
  private final Map<String, Integer> fields = new HashMap<>();

  /** Finds the columns of the listed fields, and takes the others too: a balance adds one up. */
  EntryRows(ResultSet rows, SqlDatabase database, @Nullable List<String> listed, List<String> key)
      throws SQLException {
    this.rows = rows;
    this.database = database;
    Map<String, Integer> columns = columns(rows);
    actionId = key.isEmpty() ? column(columns, "action_id") : 0;
    entryId =
        key.isEmpty() ? columns.get("entry_id") : Integer.valueOf(column(columns, "entry_id"));
    key.forEach(field -> fields.put(field, column(columns, field)));
    if (listed != null) {
      listed.forEach(field -> fields.put(field, column(columns, field.replace('.', '_'))));
    }
    Set<Integer> taken = Set.copyOf(fields.values());
    columns.forEach(
        (label, index) -> {
          String name = label.toLowerCase(Locale.ROOT);
          if (name.equals(EntryMatcher.HASH)
              || (name.equals(BusinessKeyMatcher.TIME) && !key.isEmpty())) {
            fields.put(name, index);
          } else if (!name.matches("action_id|entry_id") && !taken.contains(index)) {
            fields.put(label, index);
          }
        });
  }

  static Map<String, Integer> columns(ResultSet rows) throws SQLException {
    Map<String, Integer> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (int i = rows.getMetaData().getColumnCount(); i >= 1; i--) {
      columns.put(rows.getMetaData().getColumnLabel(i).replace('.', '_'), i);
    }
    return columns;
  }

  boolean hasFields() {
    return !fields.isEmpty();
  }

  List<StoreEntry> read() throws SQLException {
    List<StoreEntry> entries = new ArrayList<>();
    while (rows.next()) {
      if (entries.size() == StoreQuery.MAX_ENTRIES) {
        throw StoreFault.tooLarge(StoreQuery.MAX_ENTRIES + " entries");
      }
      Map<String, JsonNode> values = new HashMap<>();
      for (Map.Entry<String, Integer> field : fields.entrySet()) {
        values.put(field.getKey(), ColumnValues.read(rows, field.getValue(), database));
      }
      String id = actionId == 0 ? "" : requireNonNullElse(rows.getString(actionId), "");
      String entry = entryId == null ? null : rows.getString(entryId);
      entries.add(new StoreEntry(id, entry == null ? null : entry.strip(), values));
    }
    return entries;
  }

  private static int column(Map<String, Integer> columns, String name) {
    Integer index = columns.get(name);
    if (index == null) {
      throw new StoreFault(
          "the query returns no column %s, only %s; name one so with AS"
              .formatted(name, columns.keySet()));
    }
    return index;
  }
}
