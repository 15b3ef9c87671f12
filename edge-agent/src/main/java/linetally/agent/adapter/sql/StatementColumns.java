package linetally.agent.adapter.sql;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the column that each of a statement's values goes into, where it goes there as it is. */
record StatementColumns(SqlDatabase database, Connection connection, SiteStatement statement) {
  private static final String NAME = "(?:[\\p{L}\\w$]+|\"[^\"]+\"|`[^`]+`|\\[[^]]+])";
  private static final String DOTTED = "(" + NAME + "(?:\\." + NAME + "){0,2})";
  private static final Pattern TABLE =
      Pattern.compile(
          "(?i)\\b(?:(?:INSERT|REPLACE|MERGE)\\s+(?:INTO\\s+)?|^UPDATE\\s+|^DELETE\\s+FROM\\s+)"
              + DOTTED);
  private static final Pattern INSERT =
      Pattern.compile(
          "(?is)\\b(?:INSERT|REPLACE)\\s*(?:INTO\\s+)?(?:"
              + DOTTED
              + "\\s*)?(?:\\(([^()]*)\\))?\\s*(?:VALUES\\s*\\(|SELECT\\s)(.*)");
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "("
              + NAME
              + ")\\s*=\\s*(?:"
              + DOTTED
              + "\\s*[-+]\\s*)?:(\\d+)(?=\\s*(?:$|[,)])|\\s+\\p{L})");
  private static final Pattern CALL =
      Pattern.compile("(?is)(?:CALL|SELECT|EXECUTE|EXEC)\\s+" + DOTTED + "\\s*\\(?(.*)");
  private static final Pattern BARE_VALUE =
      Pattern.compile("(?is)\\s*:(\\d+)\\s*(?:\\b(?:FROM|WHERE)\\b.*)?");

  /** By the place of the value, from 0. */
  Map<Integer, ColumnType> find() throws SQLException {
    Map<Integer, ColumnType> found = new HashMap<>();
    Matcher call = CALL.matcher(statement.code());
    if (call.matches()) {
      pair(call.group(2), arguments(call.group(1)), found);
    } else if (table().isPresent()) {
      List<ColumnType> all = columns(table().get());
      Matcher insert = INSERT.matcher(statement.code());
      if (insert.find()) {
        pair(
            insert.group(3),
            insert.group(2) == null
                ? all.stream().map(Optional::of).toList()
                : Splitter.on(',')
                    .splitToStream(insert.group(2))
                    .map(name -> named(all, name))
                    .toList(),
            found);
      }
      ASSIGNMENT
          .matcher(statement.code())
          .results()
          .forEach(
              one ->
                  named(all, one.group(1))
                      .ifPresent(column -> found.put(Integer.valueOf(one.group(3)), column)));
    }
    return found;
  }

  /** The table that it changes, as it is written. */
  Optional<String> table() {
    Matcher table = TABLE.matcher(statement.code());
    return !statement.isCall() && table.find() ? Optional.of(table.group(1)) : Optional.empty();
  }

  /** Goes through a list of expressions, up to its closing bracket. */
  private static void pair(
      String list, List<Optional<ColumnType>> columns, Map<Integer, ColumnType> found) {
    int depth = 0;
    int start = 0;
    int index = 0;
    for (int at = 0; at <= list.length() && depth >= 0 && index < columns.size(); at++) {
      char sign = at == list.length() ? ')' : list.charAt(at);
      depth += sign == '(' ? 1 : sign == ')' ? -1 : 0;
      if (depth < 0 || (depth == 0 && sign == ',')) {
        Matcher value = BARE_VALUE.matcher(list.substring(start, at));
        Optional<ColumnType> column = columns.get(index++);
        if (value.matches() && column.isPresent()) {
          found.put(Integer.valueOf(value.group(1)), column.get());
        }
        start = at + 1;
      }
    }
  }

  private static Optional<ColumnType> named(List<ColumnType> all, String name) {
    return all.stream()
        .filter(
            column ->
                column.name().equalsIgnoreCase(CharMatcher.anyOf("\"`[]").trimFrom(name.strip())))
        .findFirst();
  }

  /**
   * A name as the catalog has it.
   *
   * @param schema null for any. MariaDB's driver calls it the catalog.
   */
  record Name(@Nullable String catalog, @Nullable String schema, String own) {}

  Name name(String dotted) throws SQLException {
    DatabaseMetaData catalog = connection.getMetaData();
    boolean lower = catalog.storesLowerCaseIdentifiers();
    boolean upper = catalog.storesUpperCaseIdentifiers();
    List<String> steps =
        Pattern.compile(NAME)
            .matcher(dotted)
            .results()
            .map(MatchResult::group)
            .map(
                step ->
                    step.matches("[\"`\\[].*")
                        ? step.substring(1, step.length() - 1)
                        : lower ? Ascii.toLowerCase(step) : upper ? Ascii.toUpperCase(step) : step)
            .toList();
    String own = steps.get(steps.size() - 1);
    String schema = steps.size() > 1 ? steps.get(steps.size() - 2) : null;
    return database.isMariaDb()
        ? new Name(schema == null ? connection.getCatalog() : schema, null, own)
        : new Name(steps.size() > 2 ? steps.get(0) : connection.getCatalog(), schema, own);
  }

  private List<ColumnType> columns(String table) throws SQLException {
    Name name = name(table);
    try (ResultSet rows =
        connection.getMetaData().getColumns(name.catalog(), name.schema(), name.own(), "%")) {
      ListMultimap<String, ColumnType> bySchema = ArrayListMultimap.create();
      while (rows.next()) {
        if (name.own().equalsIgnoreCase(rows.getString("TABLE_NAME"))) {
          bySchema.put(
              Strings.nullToEmpty(rows.getString("TABLE_SCHEM")),
              type(rows, "COLUMN_SIZE", "DECIMAL_DIGITS"));
        }
      }
      return bySchema.get(
          bySchema.keySet().size() == 1
              ? bySchema.keySet().iterator().next()
              : Strings.nullToEmpty(connection.getSchema()));
    }
  }

  /**
   * PostgreSQL's arguments have no size, and it reads each from text, which it never rounds to a
   * whole number.
   */
  private List<Optional<ColumnType>> arguments(String procedure) throws SQLException {
    if (database.isPostgres()) {
      return List.of();
    }
    Name name = name(procedure);
    List<Optional<ColumnType>> arguments = new ArrayList<>();
    try (ResultSet rows =
        connection
            .getMetaData()
            .getProcedureColumns(name.catalog(), name.schema(), name.own(), "%")) {
      while (rows.next()) {
        if (rows.getInt("ORDINAL_POSITION") == arguments.size() + 1
            && rows.getString("PROCEDURE_NAME")
                .replaceFirst(";.*", "")
                .equalsIgnoreCase(name.own())) {
          arguments.add(Optional.of(type(rows, "PRECISION", "SCALE")));
        }
      }
    }
    return arguments;
  }

  private ColumnType type(ResultSet row, String sizeLabel, String scaleLabel) throws SQLException {
    int type = row.getInt("DATA_TYPE");
    String typeName = row.getString("TYPE_NAME");
    int size = row.getInt(sizeLabel);
    int scale = row.getInt(scaleLabel);
    if (type == Types.REAL || type == Types.FLOAT || type == Types.DOUBLE) {
      // Only MariaDB's can have a fixed number of decimals.
      size = database.isMariaDb() && !row.wasNull() && sizeLabel.equals("COLUMN_SIZE") ? size : 0;
    } else if (type == Types.DISTINCT && database.isPostgres()) {
      type = row.getInt("SOURCE_DATA_TYPE");
    }
    if (database.isMariaDb() && type == Types.TIMESTAMP && sizeLabel.equals("COLUMN_SIZE")) {
      // Its driver gives only the length of the text, which has 20 characters before the fraction.
      scale = Math.max(0, size - 20);
    }
    boolean money = typeName.equals("money") && database.isPostgres();
    boolean choice = typeName.matches("(?i)enum|set|year");
    return new ColumnType(
        row.getString("COLUMN_NAME"),
        money ? Types.DECIMAL : choice ? Types.OTHER : type,
        typeName,
        money ? 19 : size,
        money ? 2 : scale);
  }
}
