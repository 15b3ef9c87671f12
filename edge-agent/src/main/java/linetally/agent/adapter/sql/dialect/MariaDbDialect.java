package linetally.agent.adapter.sql.dialect;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** MariaDB and MySQL, through the driver of either. */
final class MariaDbDialect extends Dialect {
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .toFormatter(Locale.ROOT);

  /** As errors or as warnings: null, out of range, cut short, of the wrong type, or too long. */
  private static final Set<Integer> ALTERED =
      Set.of(
          1048, 1263, 1264, 1265, 1292, 1299, 1300, 1365, 1366, 1406, 1411, 1916, 1917, 1918, 1977);

  /** A row that is too large, several rows for a variable, a SIGNAL, and a check. */
  private static final Set<Integer> OF_A_ROW = Set.of(1118, 1172, 1643, 1644, 3819);

  private static final Set<Integer> LOCKS = Set.of(1205, 1213, 1614);

  @Override
  public Map<String, String> properties(long timeout) {
    String millis = Long.toString(timeout + 1_000);
    // A bulk statement does not say how many rows each of its parts has changed.
    return Map.of(
        "connectTimeout",
        millis,
        "socketTimeout",
        millis,
        "useBulkStmts",
        "false",
        "useBulkStmtsForInserts",
        "false");
  }

  /**
   * The drivers count the rows found, so an INSERT that meets its key and changes nothing counts 1.
   */
  @Override
  public String bookingUrl(String url, boolean updates) {
    String others =
        url.replaceAll("(?i)(?<=[?&])useAffectedRows=[^&]*&?", "").replaceFirst("[?&]$", "");
    return others + (others.contains("?") ? "&" : "?") + "useAffectedRows=" + !updates;
  }

  /** A TIMESTAMP then shows its UTC time, as a DATETIME is taken to. */
  @Override
  public void startReading(Connection connection, ZoneId plant) throws SQLException {
    setZone(connection, ZoneOffset.UTC);
  }

  /** The rows of a writer that has vanished stay locked until the database gives it up. */
  @Override
  public void startWriting(Connection connection, long timeout) throws SQLException {
    Sql.run(
        connection,
        "SET SESSION wait_timeout = %d, lock_wait_timeout = %d, innodb_lock_wait_timeout = %2$d, sql_notes = 1, sql_mode = CONCAT(REPLACE(@@sql_mode, 'EMPTY_STRING_IS_NULL', ''), ',STRICT_ALL_TABLES')"
            .formatted(2 * timeout / 1_000 + 15, Math.max(1, timeout / 8_000)));
  }

  /**
   * A server knows the zones' names only if they were loaded. And with one offset, no hour comes
   * twice.
   */
  @Override
  public ZoneId sessionZone(ZoneId plant, Instant now) {
    return plant.getRules().getOffset(now);
  }

  @Override
  public boolean hasSessionZone() {
    return true;
  }

  @Override
  public void setZone(Connection connection, ZoneId zone) throws SQLException {
    Sql.run(connection, "SET time_zone = '%s'".formatted(zone.getId().replace("Z", "+00:00")));
  }

  @Override
  public Catalog catalog(Connection connection) {
    return new MariaDbCatalog(connection);
  }

  @Override
  public Transaction transaction(Connection connection, boolean call) {
    return new MariaDbTransaction(connection, call);
  }

  @Override
  public Optional<Call.Statements> statements(Call call) {
    IntFunction<String> variable = place -> "@" + Call.OUT + place;
    return call.outs().isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Call.Statements(
                call.outs().stream()
                    .map(
                        place -> variable.apply(place) + " = " + call.arguments().get(place).text())
                    .collect(Collectors.joining(", ", "SET ", "")),
                "CALL %s(%s)".formatted(call.name().written(), call.list(variable)),
                call.outs().stream()
                    .map(
                        place ->
                            variable.apply(place)
                                + " AS "
                                + quoted(call.declared(place).type().name()))
                    .collect(Collectors.joining(", ", "SELECT ", ""))));
  }

  @Override
  public boolean countsInBatches() {
    return true;
  }

  @Override
  public boolean insertsManyRows() {
    return true;
  }

  @Override
  public boolean countsCalls() {
    return true;
  }

  @Override
  public void parse(Connection connection, String statement) throws SQLException {
    Sql.rows(connection, "PREPARE linetally FROM ?", row -> true, statement);
  }

  @Override
  public boolean takesOffsets() {
    return false;
  }

  @Override
  public boolean isInstant(String typeName) {
    return typeName.equalsIgnoreCase("timestamp");
  }

  @Override
  public String withoutFraction(String value, ColumnType column) {
    return "CAST(%s AS DATETIME)".formatted(value);
  }

  /**
   * The drivers would move a typed time into a zone, and MySQL's drops its fraction for MariaDB.
   */
  @Override
  public void bind(
      PreparedStatement statement, int place, @Nullable Object value, @Nullable ColumnType expected)
      throws SQLException {
    super.bind(
        statement,
        place,
        value instanceof LocalDateTime time
            ? TIME.format(time)
            : value instanceof LocalDate ? value.toString() : value,
        expected);
  }

  @Override
  public boolean alters(SQLWarning warning) {
    return ALTERED.contains(warning.getErrorCode());
  }

  @Override
  public Blame blame(SQLException error) {
    int code = error.getErrorCode();
    return LOCKS.contains(code)
        ? Blame.LOCK
        : ALTERED.contains(code)
            ? Blame.VALUE
            : OF_A_ROW.contains(code) ? Blame.ROW : super.blame(error);
  }

  /** It says the same of a table that the user could not see if it were there. */
  @Override
  public boolean isNotAllowed(SQLException error) {
    return error.getErrorCode() == 1044 || error.getErrorCode() == 1142;
  }

  @Override
  public boolean refusedToEnd(SQLException error) {
    return "XAE07".equals(error.getSQLState());
  }

  @Override
  public String tableOptions() {
    return " ENGINE=InnoDB DEFAULT CHARSET=ascii";
  }

  @Override
  public String quoted(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  @Override
  public Optional<ReceiverSql> receiver() {
    return Optional.of(
        new ReceiverSql(
            List.of("mediumtext", "longblob", "timestamp(6) NOT NULL DEFAULT now(6)"),
            "INSERT IGNORE INTO {table} VALUES (?, ?, ?, ?, ?)",
            null));
  }
}
