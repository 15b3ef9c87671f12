package linetally.agent.adapter.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Consumer;
import linetally.agent.support.Failures;

/** Creates a receiver's missing tables, or asks for the administrator. */
final class TableCreator {
  private final ReceiverTables tables;
  private final Consumer<String> administrator;
  private int failures;

  TableCreator(ReceiverTables tables, Consumer<String> administrator) {
    this.tables = tables;
    this.administrator = administrator;
  }

  void run(Connection connection, List<String> statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String ddl : statements) {
        statement.execute(ddl);
      }
      connection.commit();
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  SQLException failed(SQLException cause) {
    // The first failure may only be another receiver that creates them at the same moment.
    if (++failures == 2) {
      administrator.accept(tables.ddl());
    }
    return new SQLException(
        "the tables are missing, and cannot be created (%s); have the administrator run what \"edge-agent receive --ddl\" prints"
            .formatted(Failures.describe(cause)));
  }
}
