package linetally.agent.adapter.sql;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;

/** The site's statement on one connection, with what is known of its columns. */
final class BoundStatement {
  private final SqlDatabase database;
  private final SiteStatement statement;
  private final Map<Integer, ColumnType> columns;
  private final String text;

  BoundStatement(SqlDatabase database, Connection connection, SiteStatement statement)
      throws SQLException {
    this.database = database;
    this.statement = statement;
    this.columns = new StatementColumns(database, connection, statement).find();
    SqlDatabase.endRead(connection);
    StringBuilder marked = new StringBuilder(statement.parts().get(0));
    for (int place = 0; place < statement.names().size(); place++) {
      ColumnType column = columns.get(place);
      // MariaDB reads the text for such a column in the session's zone.
      boolean zoned =
          database.isMariaDb() && column != null && column.typeName().equalsIgnoreCase("timestamp");
      marked
          .append(zoned ? "CONVERT_TZ(?, '+00:00', @@session.time_zone)" : "?")
          .append(statement.parts().get(place + 1));
    }
    this.text = marked.toString();
  }

  String text() {
    return text;
  }

  /**
   * The values in the order of their places.
   *
   * @throws BadEvent if one does not fit its column whole
   */
  List<JsonNode> fit(JsonNode values) throws BadEvent {
    List<JsonNode> row = new ArrayList<>();
    for (String name : statement.names()) {
      JsonNode value = values.path(name);
      ColumnType column = columns.get(row.size());
      if (value.isBigDecimal() && Math.abs(value.decimalValue().scale()) > 1_000) {
        throw BadEvent.unfit(
            "The value %s of :%s is too large or too small for a database."
                .formatted(Json.quoted(value), name));
      }
      try {
        JsonNode fitting = column == null || value.isNull() ? value : column.fit(value);
        boolean time =
            column == null ? isEventTime(name) && !database.isPostgres() : column.isTime();
        boolean hasZone =
            database.isPostgres()
                || (column != null && column.typeName().equalsIgnoreCase("datetimeoffset"));
        row.add(time ? ColumnType.inUtc(fitting, hasZone ? "+00:00" : "") : fitting);
      } catch (BadEvent e) {
        throw BadEvent.unfit(
            "The value %s of :%s does not fit column %s, which %s."
                .formatted(
                    Json.quoted(value), name, requireNonNull(column).name(), e.getMessage()));
      }
    }
    return row;
  }

  private boolean isEventTime(String name) {
    return String.valueOf(statement.parameters().get(name)).equals("{time}");
  }

  /** What fits only some events, or cannot be checked. */
  List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    Set<String> unchecked = new TreeSet<>();
    for (int place = 0; place < statement.names().size(); place++) {
      String name = statement.names().get(place);
      ColumnType column = columns.get(place);
      if (column == null) {
        unchecked.add(":" + name);
      } else if (isEventTime(name) && column.isTime() && column.scale() < 3) {
        warnings.add(
            "Column %s cannot hold milliseconds, so an event whose time has some is rejected. To have the database round or drop them, write this in place of :%s: %s"
                .formatted(column.name(), name, withoutMilliseconds(name, column)));
      }
    }
    if (!unchecked.isEmpty()) {
      warnings.add(
          "The agent cannot tell which column %s goes into, so only the database checks whether a value fits. It may round one."
              .formatted(String.join(", ", unchecked)));
    }
    return warnings;
  }

  void bind(PreparedStatement prepared, List<JsonNode> row) throws SQLException {
    for (int place = 1; place <= row.size(); place++) {
      JsonNode value = row.get(place - 1);
      if (database.isPostgres()) {
        // PostgreSQL then reads the text as whatever type the column has.
        prepared.setObject(
            place,
            value.isNull()
                ? null
                : value.isBigDecimal() ? value.decimalValue().toPlainString() : Json.text(value),
            Types.OTHER);
      } else if (value.isNull()) {
        ColumnType column = columns.get(place - 1);
        prepared.setNull(
            place,
            column == null || column.jdbcType() == Types.OTHER ? Types.VARCHAR : column.jdbcType());
      } else if (value.isNumber()) {
        prepared.setBigDecimal(place, value.decimalValue());
      } else if (value.isBoolean()) {
        prepared.setBoolean(place, value.booleanValue());
      } else {
        database.bind(prepared, place, Json.text(value));
      }
    }
  }

  /** PostgreSQL would turn a time into this PC's local time, for a column without a zone. */
  private String withoutMilliseconds(String name, ColumnType column) {
    if (!database.isPostgres()) {
      return "CAST(:%s AS DATETIME)".formatted(name);
    }
    return "CAST(:%s AS timestamptz)".formatted(name)
        + (column.typeName().equalsIgnoreCase("timestamptz") ? "" : " AT TIME ZONE 'UTC'");
  }
}
