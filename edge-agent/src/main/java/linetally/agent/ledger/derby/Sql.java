package linetally.agent.ledger.derby;

import com.google.common.base.Ascii;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A connection with its prepared statements, for one thread. */
final class Sql {
  private final Connection connection;
  private final Map<String, PreparedStatement> prepared = new HashMap<>();

  private final Map<String, Optional<CheckedQuery>> checked = new HashMap<>();
  private boolean wrote;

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
    int rows = bind(text, values).executeUpdate();
    wrote |= rows > 0;
    return rows;
  }

  /** For a row that must be there. */
  void updateOne(String text, Object... values) throws SQLException {
    if (update(text, values) != 1) {
      throw new Damage("a row is missing for " + Ascii.truncate(text, 30, "..."));
    }
  }

  /** Whether the transaction has written anything. */
  boolean wrote() {
    return wrote;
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
    if (update(update, values) == 0 && !insert(insert, values)) {
      throw new Damage("a row cannot be read for " + Ascii.truncate(update, 30, "..."));
    }
  }

  void scan(String text, Rows rows, Object... values) throws SQLException {
    Optional<CheckedQuery> query = checked.computeIfAbsent(text, CheckedQuery::of);
    if (query.isPresent()) {
      scan(query.get(), rows, values);
      return;
    }
    try (ResultSet result = bind(text, values).executeQuery()) {
      boolean wanted = true;
      while (wanted && result.next()) {
        wanted = rows.next(result);
      }
    }
  }

  private void scan(CheckedQuery query, Rows rows, Object... values) throws SQLException {
    try (ResultSet keys = bind(query.keys(), values).executeQuery()) {
      if (!keys.next()) {
        return;
      }
      try (ResultSet result = bind(query.rows(), values).executeQuery()) {
        int last = result.getMetaData().getColumnCount();
        do {
          if (!result.next() || !Objects.deepEquals(keys.getObject(1), result.getObject(last))) {
            throw new Damage("a page of table " + query.table() + " cannot be read");
          }
        } while (rows.next(result) && keys.next());
      }
    }
  }

  /** Opens a query that stays open across commits. The caller closes it. */
  ResultSet open(String text) throws SQLException {
    Statement statement = connection.createStatement();
    statement.closeOnCompletion();
    return statement.executeQuery(text);
  }

  DatabaseMetaData catalog() throws SQLException {
    return connection.getMetaData();
  }

  void commit() throws SQLException {
    connection.commit();
    wrote = false;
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
