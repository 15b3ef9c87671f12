package linetally.agent.ledger.derby;

import com.google.common.base.Ascii;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The ledger's tables as such, whatever they hold. */
final class Tables {
  static final List<String> ALL =
      List.of(
          "ledger",
          "route",
          "event",
          "event_id",
          "also_delivery",
          "history",
          "listing",
          "summary",
          "purge",
          "purged",
          "correction",
          "business_key",
          "claim",
          "api_user",
          "source",
          "mark",
          "gap",
          "fingerprint",
          "backlog",
          "revision",
          "finding",
          "audit",
          "configuration");

  private Tables() {}

  /** The query for all of a table's rows, by way of no index. */
  static String all(String table) {
    return "SELECT * FROM %s --DERBY-PROPERTIES index=null\n".formatted(table);
  }

  /** For each index of a table, by the name of its first column, a query that reads only that. */
  static Map<String, String> indexQueries(Sql sql, String table) throws SQLException {
    Map<String, String> queries = new LinkedHashMap<>();
    try (ResultSet rows =
        sql.catalog().getIndexInfo(null, "APP", Ascii.toUpperCase(table), false, true)) {
      while (rows.next()) {
        String column = Ascii.toLowerCase(rows.getString("COLUMN_NAME"));
        if (rows.getInt("ORDINAL_POSITION") == 1) {
          queries.put(
              column,
              "SELECT %s FROM %s --DERBY-PROPERTIES index=\"%s\"\n"
                  .formatted(column, table, rows.getString("INDEX_NAME")));
        }
      }
    }
    return queries;
  }

  /**
   * The values of the present row, by the names of their columns in lower case. A null is left out.
   */
  static Map<String, Object> values(ResultSet row) throws SQLException {
    ResultSetMetaData columns = row.getMetaData();
    Map<String, Object> values = new LinkedHashMap<>();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      Object value = columns.getColumnType(i) == Types.BLOB ? row.getBytes(i) : row.getObject(i);
      if (value != null) {
        values.put(Ascii.toLowerCase(columns.getColumnName(i)), value);
      }
    }
    return values;
  }

  /** Returns false if a unique key is taken. */
  static boolean insert(Sql sql, String table, Map<String, Object> values) throws SQLException {
    String marks = String.join(", ", Collections.nCopies(values.size(), "?"));
    return sql.insert(
        "INSERT INTO %s (%s) VALUES (%s)"
            .formatted(table, String.join(", ", values.keySet()), marks),
        values.values().toArray());
  }
}
