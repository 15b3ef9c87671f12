package linetally.agent.adapter.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Tries a statement and its guard table, and books nothing. */
record BookingCheck(SqlDatabase database, SiteStatement statement, @Nullable GuardTable guard) {
  private static final long TIMEOUT = 10_000;

  List<String> faults() {
    try (Connection connection = database.openForWriting(TIMEOUT)) {
      new Transaction(database, connection, statement)
          .prepare(new StatementColumns(database, connection, statement), TIMEOUT);
      if (guard != null && guard.exists(connection)) {
        guard.prove(connection);
      }
      parse(connection, new BoundStatement(database, connection, statement).text());
      connection.rollback();
      return List.of();
    } catch (SQLException e) {
      return List.of("Nothing could be booked: " + GuardTable.trouble(e, guard));
    }
  }

  /** Has the server read the statement, which shows a wrong name or word. */
  private void parse(Connection connection, String text) throws SQLException {
    try (PreparedStatement prepared =
        connection.prepareStatement(database.isMariaDb() ? "PREPARE linetally FROM ?" : text)) {
      if (database.isMariaDb()) {
        prepared.setString(1, text);
        prepared.execute();
      } else {
        prepared.getMetaData();
      }
    }
  }

  List<String> warnings() {
    try (Connection connection = database.open(TIMEOUT)) {
      List<String> warnings =
          new ArrayList<>(new BoundStatement(database, connection, statement).warnings());
      if (guard != null && !guard.exists(connection)) {
        warnings.add(
            "Its guard table is missing, and is created at the start. If this user may not do that,"
                + " have the administrator run: "
                + guard.ddlLine());
      }
      return warnings;
    } catch (SQLException e) {
      LoggerFactory.getLogger(BookingCheck.class).debug("This is among the faults", e);
      return List.of();
    }
  }
}
