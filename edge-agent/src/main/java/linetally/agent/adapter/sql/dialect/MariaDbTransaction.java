package linetally.agent.adapter.sql.dialect;

import com.google.common.collect.ImmutableMap;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import org.slf4j.LoggerFactory;

/**
 * MariaDB refuses a commit in a procedure only within an XA transaction. It warns of a table that
 * has no transactions when it cannot take a change back.
 */
final class MariaDbTransaction extends Transaction {
  private static final int NOT_TAKEN_BACK = 1196;

  private final boolean call;
  private String xid = "";
  private boolean caught;

  MariaDbTransaction(Connection connection, boolean call) {
    super(connection);
    this.call = call;
  }

  @Override
  public boolean canBeEnded() {
    return false;
  }

  @Override
  public void begin() throws SQLException {
    if (call) {
      xid = "'" + UUID.randomUUID() + "'";
      Sql.run(connection, "XA START " + xid);
    }
  }

  /**
   * The session's counters include an insert that has met its key. MariaDB's own count of a CALL
   * does not, but has the rows that it read into variables. MySQL's is only that of the last
   * statement.
   */
  @Override
  public OptionalLong written(Work work) throws SQLException {
    Counters before = counters();
    // To show the counters can itself count.
    Counters start = counters();
    List<Long> counts = work.run();
    Counters end = counters();
    long written = end.writes - start.writes - (start.writes - before.writes);
    caught = end.failures > start.failures;
    boolean mariaDb = connection.getMetaData().getDatabaseProductVersion().contains("MariaDB");
    return OptionalLong.of(
        mariaDb && !counts.isEmpty() ? Math.min(written, counts.get(counts.size() - 1)) : written);
  }

  @Override
  public boolean hasCaughtError() {
    return caught;
  }

  private record Counters(long writes, long failures) {}

  private Counters counters() throws SQLException {
    Map<String, Long> values =
        status("'Handler_delete', 'Handler_rollback', 'Handler_update', 'Handler_write'");
    long failures = values.getOrDefault("Handler_rollback", 0L);
    return new Counters(
        values.values().stream().mapToLong(Long::longValue).sum() - failures, failures);
  }

  private Map<String, Long> status(String names) throws SQLException {
    return ImmutableMap.copyOf(
        Sql.rows(
            connection,
            "SHOW SESSION STATUS WHERE variable_name IN (" + names + ")",
            row -> Map.entry(row.getString(1), row.getLong(2))));
  }

  @Override
  public boolean cannotBeTakenBack() throws SQLException {
    Sql.run(connection, "SAVEPOINT linetally");
    return leavesChanges("ROLLBACK TO SAVEPOINT linetally");
  }

  @Override
  public void commit() throws SQLException {
    if (xid.isEmpty()) {
      connection.commit();
      return;
    }
    Sql.run(connection, "XA END " + xid);
    Sql.run(connection, "XA COMMIT " + xid + " ONE PHASE");
    xid = "";
  }

  @Override
  public boolean rollback() throws SQLException {
    if (xid.isEmpty()) {
      return !leavesChanges("ROLLBACK");
    }
    String ended = xid;
    xid = "";
    try {
      Sql.run(connection, "XA END " + ended);
    } catch (SQLException e) {
      LoggerFactory.getLogger(MariaDbTransaction.class)
          .debug("A deadlock has ended the transaction already", e);
    }
    return !leavesChanges("XA ROLLBACK " + ended);
  }

  private boolean leavesChanges(String rollback) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(rollback);
      // It gives the same warning for a temporary table.
      return Sql.warnings(statement).stream()
              .anyMatch(warning -> warning.getErrorCode() == NOT_TAKEN_BACK)
          && status("'Com_create_temporary_table'").values().stream().noneMatch(made -> made > 0);
    }
  }
}
