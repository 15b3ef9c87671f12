package linetally.agent.ledger.derby;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The ledger's one connection, with its prepared statements. Only the ledger's thread uses it. */
final class Sql {
  private final Connection connection;
  private final Map<String, PreparedStatement> prepared = new HashMap<>();

  /** Reads one row, and says whether more are wanted. */
  interface Rows {
    boolean next(ResultSet row) throws SQLException;
  }

  /** Makes a value of one row. */
  interface Row<T> {
    T read(ResultSet row) throws SQLException;
  }

  Sql(Connection connection) {
    this.connection = connection;
  }

  int update(String text, Object... values) throws SQLException {
    return bind(text, values).executeUpdate();
  }

  /** Returns false if a unique key is taken. The transaction goes on. */
  boolean insert(String text, Object... values) throws SQLException {
    try {
      update(text, values);
      return true;
    } catch (SQLIntegrityConstraintViolationException e) {
      if (!"23505".equals(e.getSQLState())) {
        throw e;
      }
      return false;
    }
  }

  /** Runs the update and, if that finds no row, the insert, with the same values. */
  void upsert(String update, String insert, Object... values) throws SQLException {
    if (update(update, values) == 0) {
      update(insert, values);
    }
  }

  void scan(String text, Rows rows, Object... values) throws SQLException {
    try (ResultSet result = bind(text, values).executeQuery()) {
      boolean wanted = true;
      while (wanted && result.next()) {
        wanted = rows.next(result);
      }
    }
  }

  <T> List<T> list(String text, int limit, Row<T> reader, Object... values) throws SQLException {
    List<T> all = new ArrayList<>();
    scan(text, row -> all.add(reader.read(row)) && all.size() < limit, values);
    return all;
  }

  <T> Optional<T> first(String text, Row<T> reader, Object... values) throws SQLException {
    return list(text, 1, reader, values).stream().findFirst();
  }

  private PreparedStatement bind(String text, Object... values) throws SQLException {
    PreparedStatement statement = prepared.get(text);
    if (statement == null) {
      statement = connection.prepareStatement(text);
      prepared.put(text, statement);
    }
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    return statement;
  }
}
