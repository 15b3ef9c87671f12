package linetally.agent.adapter.sql;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import linetally.agent.settings.Secret;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import linetally.agent.spi.ConnectionSettings;
import linetally.agent.spi.SharedConnections;
import linetally.agent.support.Failures;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The settings of a JDBC connection. The URL may hold a secret, so no message quotes it. */
public record SqlDatabase(String name, String url, @Nullable String user, @Nullable Secret password)
    implements ConnectionSettings {
  static final List<String> KEYS = List.of("url", "user", "password", "password-file");

  static SqlDatabase read(String name, Section section) {
    String url = section.get("url").text();
    if (Pattern.compile("(?i)[?&;](password|pwd)=|//[^/@;?]+:[^/@;?]+@").matcher(url).find()) {
      throw section.get("url").wrong("may not hold a password. Use password-file");
    }
    try {
      DriverManager.getDriver(url);
    } catch (SQLException e) {
      throw section
          .get("url")
          .wrong(
              "fits no JDBC driver. It starts with jdbc:postgresql:// or jdbc:sqlserver://; for"
                  + " another database, put its driver's jar into the agent's lib folder");
    }
    return new SqlDatabase(
        name,
        url,
        section.find("user").map(Setting::text).orElse(null),
        section.secret("password").orElse(null));
  }

  @Override
  public Optional<Instant> reach(SharedConnections shared) throws IOException {
    try (Connection connection = open(10_000);
        Statement statement = connection.createStatement()) {
      if (!isPostgres()) {
        return Optional.empty();
      }
      try (ResultSet now = statement.executeQuery("SELECT now()")) {
        return now.next() ? Optional.of(now.getTimestamp(1).toInstant()) : Optional.empty();
      }
    } catch (SQLException e) {
      throw new IOException(unusable(e), e);
    }
  }

  String unusable(SQLException cause) {
    return "the database cannot be used (%s). Check that it runs, and the settings of connection %s."
        .formatted(Failures.describe(cause), name);
  }

  /** The statement that lets this connection's user read and fill a table. */
  String grant(String table) {
    String quote = isMariaDb() ? "`" : "\"";
    return "GRANT SELECT, INSERT ON %s TO %s;\n"
        .formatted(
            table,
            quote
                + requireNonNullElse(user, "the connection's user").replace(quote, quote + quote)
                + quote);
  }

  /** Reads the name of a table of ours. It leaves room for an ending. */
  static String tableName(Setting setting) {
    if (!setting.text().matches("([A-Za-z_]\\w{0,62}\\.)?[A-Za-z_]\\w{0,53}")) {
      throw setting.wrong(
          "must be a name of at most 54 letters, digits and underscores, with or without its"
              + " schema");
    }
    return setting.text();
  }

  /**
   * The names of a table's columns in any letter case, or nothing if there is no such table. It
   * ends the transaction.
   */
  static Optional<Set<String>> columns(Connection connection, String table) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet none = statement.executeQuery("SELECT * FROM " + table + " WHERE 1 = 0")) {
      return Optional.of(EntryRows.columns(none).keySet());
    } catch (SQLException e) {
      if (SqlErrors.isNoSuchTable(e)) {
        return Optional.empty();
      }
      throw e;
    } finally {
      if (!connection.isClosed()) {
        endRead(connection);
      }
    }
  }

  /** Closes the socket at once. Any thread may call it. */
  static void abort(@Nullable Connection connection) {
    try {
      if (connection != null) {
        connection.abort(Runnable::run);
      }
    } catch (SQLException e) {
      LoggerFactory.getLogger(SqlDatabase.class).debug("Aborting a connection failed", e);
    }
  }

  @Override
  public String toString() {
    return name;
  }

  boolean isSqlServer() {
    return url.startsWith("jdbc:sqlserver:");
  }

  /** MySQL counts as one. */
  boolean isMariaDb() {
    return url.startsWith("jdbc:mysql:") || url.startsWith("jdbc:mariadb:");
  }

  boolean isPostgres() {
    return url.startsWith("jdbc:postgresql:");
  }

  /**
   * Opens a connection on which each query sees what has been committed by then, and can write
   * nothing.
   */
  Connection open(long timeout) throws SQLException {
    return connect(timeout, true);
  }

  /** Opens a connection whose commits are on the database's disk when they return. */
  Connection openForWriting(long timeout) throws SQLException {
    return connect(timeout, false);
  }

  /** Ends the read-only transaction of a query, where there is one. */
  static void endRead(Connection connection) throws SQLException {
    if (!connection.getAutoCommit()) {
      connection.rollback();
    }
  }

  /** Binds a text so that no character is lost, and an index on a VARCHAR column still serves. */
  void bind(PreparedStatement statement, int place, String text) throws SQLException {
    if (isSqlServer() && !CharMatcher.ascii().matchesAllOf(text)) {
      statement.setNString(place, text);
    } else {
      statement.setString(place, text);
    }
  }

  static void close(@Nullable Connection connection) {
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException e) {
      LoggerFactory.getLogger(SqlDatabase.class).debug("Closing a connection failed", e);
    }
  }

  private Connection connect(long timeout, boolean readOnly) throws SQLException {
    Properties properties = new Properties();
    if (user != null) {
      properties.setProperty("user", user);
    }
    if (password != null) {
      properties.setProperty("password", password.value());
    }
    // Every driver waits for ever by default, and each has its own names and units.
    String seconds = Long.toString(timeout / 1000 + 1);
    String millis = Long.toString(timeout + 1000);
    if (isPostgres()) {
      properties.putAll(Map.of("connectTimeout", seconds, "socketTimeout", seconds));
      properties.put("loginTimeout", seconds);
      properties.put("ApplicationName", "linetally");
    } else if (isSqlServer()) {
      properties.putAll(Map.of("loginTimeout", seconds, "socketTimeout", millis));
      // Unicode parameters would keep SQL Server from using an index on a VARCHAR column.
      properties.put("sendStringParametersAsUnicode", "false");
      properties.put("applicationName", "linetally");
    } else if (isMariaDb()) {
      properties.putAll(Map.of("connectTimeout", millis, "socketTimeout", millis));
      // A bulk statement does not say how many rows each of its parts has changed.
      properties.putAll(Map.of("useBulkStmts", "false", "useBulkStmtsForInserts", "false"));
    }
    // Some drivers let these beat the URL, where the site has the last word.
    properties
        .keySet()
        .removeIf(
            key ->
                !key.equals("user")
                    && Pattern.compile("(?i)[?&;]\\s*" + key + "\\s*=").matcher(url).find());
    Connection connection = DriverManager.getConnection(url, properties);
    try {
      connection.setAutoCommit(true);
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      connection.setReadOnly(readOnly);
      if (!readOnly && isPostgres()) {
        try (Statement statement = connection.createStatement()) {
          statement.execute(
              "SELECT set_config('synchronous_commit', 'on', false) WHERE"
                  + " current_setting('synchronous_commit') = 'off'");
        }
      }
      // PostgreSQL is read-only by transaction: a setting of the session would leak through a pool.
      connection.setAutoCommit(readOnly && !isPostgres());
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  /** The URL without its options. */
  @Override
  public String address() {
    return url.replaceAll("\\?.*|;(?!(?i)(databaseName|database|instanceName)=)[^;]*", "");
  }
}
