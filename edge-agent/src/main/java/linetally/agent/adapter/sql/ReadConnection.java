package linetally.agent.adapter.sql;

import java.sql.Connection;
import java.sql.SQLException;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.support.Failures;
import org.jspecify.annotations.Nullable;

/** A connection for lookups, which opens at its first use and is replaced after any failure. */
final class ReadConnection {
  /** Looks at a new connection before it is used. */
  interface Opened {
    void inspect(Connection connection) throws SQLException;
  }

  private final SqlDatabase database;
  private final long timeout;
  private final Opened opened;
  private volatile @Nullable Connection connection;

  ReadConnection(SqlDatabase database, long timeout, Opened opened) {
    this.database = database;
    this.timeout = timeout;
    this.opened = opened;
  }

  Connection get() throws SQLException {
    Connection open = connection;
    if (open == null) {
      open = database.open(timeout);
      connection = open;
      opened.inspect(open);
    }
    return open;
  }

  /** Closes it, and gives the fault to throw. */
  StoreFault failed(SQLException cause) {
    close();
    return new StoreFault("connection " + database.name() + ": " + Failures.describe(cause));
  }

  void abort() {
    SqlDatabase.abort(connection);
  }

  void close() {
    SqlDatabase.close(connection);
    connection = null;
  }
}
