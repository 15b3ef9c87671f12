package linetally.agent.adapter.sql;

import com.google.common.collect.Lists;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import linetally.agent.settings.Section;
import org.jspecify.annotations.Nullable;

/**
 * The table with a row for each action id that is booked. Its primary key decides what is a repeat.
 */
public record GuardTable(SqlDatabase database, String name) {
  static final String DEFAULT = "linetally_booking";
  static final List<String> COLUMNS = List.of("action_id", "content_hash", "statement_hash");

  /** No event has this id. */
  private static final Row TRIAL = new Row("0".repeat(26), "", "");

  /** What is noted of one booking. */
  record Row(String actionId, String contentHash, String statementHash) {}

  /** Empty for {@code guard: none}. */
  public static Optional<GuardTable> read(SqlDatabase database, Section section) {
    String name = section.find("guard").map(SqlDatabase::tableName).orElse(DEFAULT);
    return name.equalsIgnoreCase("none")
        ? Optional.empty()
        : Optional.of(new GuardTable(database, name));
  }

  String create() {
    String time =
        database.isPostgres() ? "timestamptz" : database.isSqlServer() ? "datetime2" : "timestamp";
    return
"""
CREATE TABLE %s (
  action_id      varchar(26) NOT NULL PRIMARY KEY,
  content_hash   varchar(32) NOT NULL,
  statement_hash varchar(12) NOT NULL,
  booked_at      %s DEFAULT CURRENT_TIMESTAMP NOT NULL
)%s\
"""
        .formatted(name, time, database.isMariaDb() ? " ENGINE=InnoDB DEFAULT CHARSET=ascii" : "");
  }

  /** What an administrator runs if the connection's user may not. */
  String ddl() {
    return create() + ";\n" + database.grant(name);
  }

  /**
   * Whether it is there.
   *
   * @throws SQLException if it lacks a column
   */
  boolean exists(Connection connection) throws SQLException {
    Optional<Set<String>> columns = SqlDatabase.columns(connection, name);
    if (columns.isPresent() && !columns.get().containsAll(COLUMNS)) {
      throw new SQLException(
          "table %s is no guard table, which has the columns %s; name another in guard"
              .formatted(name, String.join(", ", COLUMNS)));
    }
    return columns.isPresent();
  }

  /**
   * Shows by a trial, which leaves nothing behind, that it refuses a repeat and that a rollback
   * takes a row back.
   */
  void prove(Connection connection) throws SQLException {
    boolean unique = add(connection, List.of(TRIAL)) && !add(connection, List.of(TRIAL));
    connection.rollback();
    boolean takenBack = find(connection, List.of(TRIAL.actionId())).isEmpty();
    connection.rollback();
    if (!unique || !takenBack) {
      throw new SQLException(
          "the guard table %s %s, so it cannot prevent a second booking; make it as this statement does: %s"
              .formatted(
                  name,
                  takenBack ? "has no primary key on action_id" : "has no transactions",
                  create()));
    }
  }

  /** By action id. */
  Map<String, Row> find(Connection connection, List<String> actionIds) throws SQLException {
    Map<String, Row> found = new HashMap<>();
    for (List<String> some : Lists.partition(actionIds, 500)) {
      IdList.select(
          connection,
          "SELECT action_id, content_hash, statement_hash FROM "
              + name
              + " WHERE action_id IN ({ids})",
          some,
          row ->
              found.put(
                  row.getString(1), new Row(row.getString(1), row.getString(2), row.getString(3))));
    }
    return found;
  }

  /**
   * Returns false if one is there already. The caller must then roll back. It waits for a
   * transaction that is just adding the same id.
   */
  boolean add(Connection connection, List<Row> rows) throws SQLException {
    // In one order, so that two writers cannot each wait for the other.
    for (List<Row> some :
        Lists.partition(rows.stream().sorted(Comparator.comparing(Row::actionId)).toList(), 128)) {
      try (PreparedStatement insert =
          connection.prepareStatement(
              "INSERT INTO %s (action_id, content_hash, statement_hash) VALUES %s"
                  .formatted(
                      name, String.join(",", Collections.nCopies(some.size(), "(?,?,?)"))))) {
        int place = 0;
        for (Row row : some) {
          insert.setString(++place, row.actionId());
          insert.setString(++place, row.contentHash());
          insert.setString(++place, row.statementHash());
        }
        insert.executeUpdate();
      } catch (SQLException e) {
        if (SqlErrors.isConstraint(e)) {
          return false;
        }
        throw e;
      }
    }
    return true;
  }

  /** The same in one line, for a message. */
  String ddlLine() {
    return ddl().replaceAll("\\s+", " ").strip();
  }

  /** Why nothing can be booked, in the database's words or ours, and what to do. */
  static String trouble(SQLException cause, @Nullable GuardTable guard) {
    String create =
        guard != null && SqlErrors.isNotAllowed(cause)
            ? " If the guard table is missing, have the administrator run: " + guard.ddlLine()
            : "";
    return (cause.getSQLState() == null ? cause.getMessage() : SqlErrors.words(cause))
        + ". Check the statement, its tables and the user's rights."
        + create;
  }
}
