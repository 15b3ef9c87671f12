package linetally.agent.adapter.sql;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import linetally.agent.adapter.sql.dialect.ReceiverSql;
import linetally.agent.adapter.sql.dialect.Sql;
import linetally.agent.receiver.EventTable;
import linetally.agent.support.Failures;
import linetally.agent.support.settings.Section;

/** The receiver's two tables: their names, their creation, and whether they fit its needs. */
public final class EventSchema implements ReceiverTables {
  /** The columns that the receiver fills. */
  static final List<String> COLUMNS =
      List.of(
          "action_id",
          "content_hash",
          "source",
          "event_id",
          "type",
          "event_time",
          "corrects",
          "data",
          "topic");

  private final SqlDatabase database;
  private final ReceiverSql.Events sql;
  private final String table;

  public EventSchema(SqlDatabase database, Section receive) {
    this.database = database;
    this.table = receive.find("table").map(SqlDatabase::tableName).orElse("production_event");
    this.sql =
        database
            .dialect()
            .receiver()
            .map(ReceiverSql::events)
            .orElseThrow(
                () ->
                    receive
                        .get("database")
                        .wrong(
                            "must be PostgreSQL or SQL Server for the receiver's own table. For"
                                + " MariaDB, give a statement"));
  }

  SqlDatabase database() {
    return database;
  }

  ReceiverSql.Events sql() {
    return sql;
  }

  String table() {
    return table;
  }

  String fill(String statement) {
    return statement.replace("{table}", table);
  }

  SideTable side() {
    return new SideTable(database, table);
  }

  @Override
  public String ddl() {
    return fill(sql.create())
        + side().create()
        + side().createIndex()
        + database.grant(table)
        + database.grant(side().name());
  }

  @Override
  public EventTable open(Consumer<String> administrator) {
    return new SqlEventTable(this, administrator);
  }

  /** The statements that create the tables which are missing. */
  List<String> missing(Connection connection) throws SQLException {
    List<String> statements = new ArrayList<>();
    if (!holds(connection, sql.exists(), table)) {
      statements.add(fill(sql.create()));
    }
    if (!holds(connection, sql.exists(), table + "_rejected")) {
      statements.addAll(List.of(side().create(), side().createIndex()));
    }
    return statements;
  }

  /** Refuses a table that exists and does not fit. */
  void verify(Connection connection) throws SQLException {
    if (holds(connection, sql.exists(), table)) {
      verifyColumns(connection, table, COLUMNS);
      if (!holds(connection, sql.uniqueKey(), table)) {
        throw new SQLException(
            "table %s has no unique key on action_id alone, and only that key can tell a repeat; add one"
                .formatted(table));
      }
    }
    if (holds(connection, sql.exists(), table + "_rejected")) {
      verifyColumns(connection, table + "_rejected", SideTable.COLUMNS);
    }
  }

  private static void verifyColumns(Connection connection, String name, List<String> needed)
      throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet none = statement.executeQuery("SELECT * FROM " + name + " WHERE 1 = 0")) {
      Set<String> present = EntryRows.columns(none).keySet();
      List<String> lacking = needed.stream().filter(column -> !present.contains(column)).toList();
      if (!lacking.isEmpty()) {
        throw new SQLException(
            "table %s has no column %s; \"edge-agent receive --ddl\" shows what it needs"
                .formatted(name, String.join(", ", lacking)));
      }
    }
  }

  @Override
  public List<String> check() {
    try (Connection connection = database.open(10_000)) {
      verify(connection);
      return List.of();
    } catch (SQLException e) {
      return List.of(Failures.describe(e));
    }
  }

  private static boolean holds(Connection connection, String query, String name)
      throws SQLException {
    return !Sql.rows(connection, query, row -> true, name).isEmpty();
  }
}
