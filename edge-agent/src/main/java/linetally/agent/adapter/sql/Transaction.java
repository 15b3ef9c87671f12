package linetally.agent.adapter.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.UUID;
import org.slf4j.LoggerFactory;

/**
 * Keeps the site's statement inside one transaction, as far as the database can, and notices where
 * it cannot.
 *
 * <p>PostgreSQL refuses a commit in a procedure by itself. MariaDB refuses it within an XA
 * transaction, and warns of a table that has no transactions.
 */
final class Transaction {
  private static final int NOT_TAKEN_BACK = 1196;

  private final SqlDatabase database;
  private final Connection connection;
  private final boolean call;
  private String xid = "";

  Transaction(SqlDatabase database, Connection connection, SiteStatement statement) {
    this.database = database;
    this.connection = connection;
    this.call = statement.isCall();
  }

  /** Sets the session up, and refuses a table that has no transactions. */
  void prepare(StatementColumns columns, long timeout) throws SQLException {
    // The rows of a writer that has vanished stay locked until the database gives it up.
    long patience = 2 * timeout / 1_000 + 15;
    if (database.isPostgres()) {
      // A backend that waits does not notice that its client has gone, so it must give up by
      // itself.
      execute(
          "SET idle_in_transaction_session_timeout = '%ds'; SET lock_timeout = %d; SET statement_timeout = %d"
              .formatted(patience, timeout / 8 + 1, timeout + 1_000));
    } else if (database.isMariaDb()) {
      execute(
          "SET SESSION wait_timeout = %d, lock_wait_timeout = %d, innodb_lock_wait_timeout = %2$d, sql_mode = CONCAT(@@sql_mode, ',STRICT_ALL_TABLES')"
              .formatted(patience, timeout / 8_000 + 1));
      if (columns.table().isPresent()) {
        refuseEngine(columns.name(columns.table().get()));
      }
    }
    connection.commit();
  }

  private void refuseEngine(StatementColumns.Name table) throws SQLException {
    try (PreparedStatement query =
        connection.prepareStatement(
            "SELECT t.engine FROM information_schema.tables t JOIN information_schema.engines e ON"
                + " e.engine = t.engine WHERE t.table_schema = ? AND t.table_name = ? AND"
                + " e.transactions <> 'YES'")) {
      query.setString(1, table.catalog());
      query.setString(2, table.own());
      try (ResultSet rows = query.executeQuery()) {
        if (rows.next()) {
          throw new SQLException(
              "table %s uses the engine %s, which has no transactions, so a part could be booked twice; have it changed: ALTER TABLE %1$s ENGINE=InnoDB"
                  .formatted(table.own(), rows.getString(1)));
        }
      }
    }
  }

  /**
   * Whether a procedure could end the transaction. Each event then has its own, and its guard row
   * is looked for again.
   */
  boolean canBeEnded() {
    return call && !database.isPostgres() && !database.isMariaDb();
  }

  void begin() throws SQLException {
    if (database.isMariaDb() && call) {
      xid = "'" + UUID.randomUUID() + "'";
      execute("XA START " + xid);
    }
  }

  /** Whether the statement has changed something that a rollback would not take back. */
  boolean cannotBeTakenBack() throws SQLException {
    if (!database.isMariaDb()) {
      return false;
    }
    execute("SAVEPOINT linetally");
    return execute("ROLLBACK TO SAVEPOINT linetally");
  }

  void commit() throws SQLException {
    if (xid.isEmpty()) {
      connection.commit();
      return;
    }
    execute("XA END " + xid);
    execute("XA COMMIT " + xid + " ONE PHASE");
    xid = "";
  }

  /** Returns whether it has taken everything back. */
  boolean rollback() throws SQLException {
    if (!database.isMariaDb()) {
      connection.rollback();
      return true;
    }
    if (xid.isEmpty()) {
      return !execute("ROLLBACK");
    }
    String ended = xid;
    xid = "";
    try {
      execute("XA END " + ended);
    } catch (SQLException e) {
      LoggerFactory.getLogger(Transaction.class)
          .debug("A deadlock has ended the transaction already", e);
    }
    return !execute("XA ROLLBACK " + ended);
  }

  /** Returns whether the database warns that changes stay. */
  private boolean execute(String text) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(text);
      for (SQLWarning warning = statement.getWarnings();
          warning != null;
          warning = warning.getNextWarning()) {
        if (warning.getErrorCode() == NOT_TAKEN_BACK) {
          return true;
        }
      }
      return false;
    }
  }
}
