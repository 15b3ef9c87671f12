package linetally.agent.adapter.sql.dialect;

import com.google.common.base.Ascii;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads PostgreSQL's own catalog, which follows the search path and knows each domain's type. */
final class PostgresCatalog extends Catalog {
  private static final String COLUMNS =
      """
      SELECT a.attname, CASE WHEN t.typtype = 'd' THEN format_type(t.typbasetype, t.typtypmod)
        WHEN e.typtype = 'd' THEN format_type(e.typbasetype, e.typtypmod) || '[]'
                                       ELSE format_type(a.atttypid, a.atttypmod) END
      FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid LEFT JOIN pg_type e ON e.oid = t.typelem
      WHERE a.attrelid = to_regclass(?) AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum
      """;
  private static final String ROUTINES =
      """
      SELECT p.oid, p.prorettype <> 'void'::regtype, p.pronargdefaults,
             CASE p.prosrc WHEN '' THEN pg_get_functiondef(p.oid) ELSE p.prosrc END
      FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
      WHERE p.proname = ? AND n.nspname <> 'pg_catalog'
        AND CASE ? WHEN '' THEN pg_function_is_visible(p.oid) ELSE n.nspname = ? END
      """;

  /** A call of a function leaves its OUT arguments out. */
  private static final String ARGUMENTS =
      """
      SELECT COALESCE(a.name, ''), CASE t.typtype WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod)
                                                  ELSE format_type(t.oid, NULL) END, a.mode IN ('o', 'b')
      FROM pg_proc p,
           unnest(COALESCE(p.proallargtypes, p.proargtypes::oid[]), p.proargmodes, p.proargnames)
             WITH ORDINALITY AS a (type, mode, name, place) JOIN pg_type t ON t.oid = a.type
      WHERE p.oid = CAST(? AS oid) AND (p.prokind = 'p' OR COALESCE(a.mode, 'i') NOT IN ('o', 't'))
      ORDER BY a.place
      """;

  private static final Pattern INTERVAL = Pattern.compile("interval.*\\((\\d)\\)");

  private record Listed(String oid, boolean returnsValue, int defaults, String body) {}

  PostgresCatalog(Connection connection) {
    super(connection);
  }

  private static ColumnType declared(String name, String type) {
    String known =
        type.equals("money") ? "numeric(19,2)" : type.equals("\"char\"") ? "char(1)" : type;
    ColumnType parsed = ColumnType.parse(name, known, 6);
    Matcher interval = INTERVAL.matcher(type);
    if (!interval.matches()) {
      return parsed;
    }
    Pattern rounded = Pattern.compile("[-\\d:]*\\.\\d{" + interval.group(1) + ",}[1-9]0*");
    return parsed.with(
        value -> !rounded.matcher(String.valueOf(value)).matches(),
        interval.group(1) + " digits after the second");
  }

  @Override
  public List<ColumnType> columns(SqlName table) throws SQLException {
    return Sql.rows(
        connection, COLUMNS, row -> declared(row.getString(1), row.getString(2)), table.written());
  }

  @Override
  public Optional<Routine> routine(SqlName name, int given) throws SQLException {
    String schema = name.step(1, Ascii::toLowerCase);
    List<Routine> fitting = new ArrayList<>();
    for (Listed one :
        Sql.rows(
            connection,
            ROUTINES,
            row -> new Listed(row.getString(1), row.getBoolean(2), row.getInt(3), row.getString(4)),
            name.step(0, Ascii::toLowerCase),
            schema,
            schema)) {
      List<Routine.Argument> arguments =
          Sql.rows(
              connection,
              ARGUMENTS,
              row ->
                  new Routine.Argument(
                      declared(row.getString(1), row.getString(2)),
                      row.getBoolean(3),
                      "",
                      Types.OTHER),
              one.oid());
      if (given <= arguments.size() && given >= arguments.size() - one.defaults()) {
        fitting.add(new Routine(arguments, one.returnsValue(), one.body(), false));
      }
    }
    return fitting.size() == 1 ? Optional.of(fitting.get(0)) : Optional.empty();
  }

  @Override
  public List<ColumnType> parameters(String statement) throws SQLException {
    try (PreparedStatement prepared = connection.prepareStatement(statement)) {
      ParameterMetaData described = prepared.getParameterMetaData();
      List<ColumnType> types = new ArrayList<>();
      for (int place = 1; place <= described.getParameterCount(); place++) {
        String type = described.getParameterTypeName(place).replaceFirst("^_(.*)", "$1[]");
        types.add(cast(type));
      }
      return types;
    } catch (SQLException e) {
      if (!String.valueOf(e.getSQLState()).startsWith("42")) {
        throw e;
      }
      // The statement is wrong, which each try to run it will say.
      connection.rollback();
      return List.of();
    }
  }

  @Override
  public void requireSafe(SqlName table) throws SQLException {
    String query = "SELECT 1 FROM pg_class WHERE oid = to_regclass(?) AND relpersistence = 'u'";
    if (!Sql.rows(connection, query, row -> true, table.written()).isEmpty()) {
      throw unlogged(table.written());
    }
  }

  static Unbookable unlogged(String table) {
    return new Unbookable(
        "table %s is UNLOGGED, so a crash of the database empties it; have it changed: ALTER TABLE %1$s SET LOGGED"
            .formatted(table));
  }
}
