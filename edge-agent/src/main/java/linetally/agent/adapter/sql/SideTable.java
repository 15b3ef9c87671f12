package linetally.agent.adapter.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import linetally.agent.event.ActionId;
import linetally.agent.receiver.Message;
import linetally.agent.rules.StoreEntry;
import linetally.agent.spi.StoreQuery;
import org.apache.commons.text.translate.UnicodeEscaper;
import org.apache.commons.text.translate.UnicodeUnescaper;

/**
 * Where the receiver keeps each message that it has not stored, with the cause.
 *
 * @param main the table that it stands beside
 */
record SideTable(SqlDatabase database, String main) {
  static final List<String> COLUMNS = List.of("digest", "action_id", "cause", "topic", "payload");

  private static final UnicodeEscaper TO_ASCII = UnicodeEscaper.outsideOf(' ', '~');

  String name() {
    return main + "_rejected";
  }

  String create() {
    List<String> types =
        database.isPostgres()
            ? List.of("IF NOT EXISTS ", "text", "bytea", "timestamptz NOT NULL DEFAULT now()")
            : database.isSqlServer()
                ? List.of(
                    "",
                    "nvarchar(max)",
                    "varbinary(max)",
                    "datetimeoffset NOT NULL DEFAULT sysdatetimeoffset()")
                : List.of(
                    "IF NOT EXISTS ",
                    "mediumtext",
                    "longblob",
                    "timestamp(6) NOT NULL DEFAULT now(6)");
    return
"""
CREATE TABLE %s%s (
  digest      varchar(64) PRIMARY KEY,
  action_id   varchar(26),
  cause       %s NOT NULL,
  topic       %3$s NOT NULL,
  payload     %s NOT NULL,
  received_at %s
);
"""
        .formatted(types.get(0), name(), types.get(1), types.get(2), types.get(3));
  }

  /** Senders look their events up in it. */
  String createIndex() {
    return "CREATE INDEX %s_id ON %s (action_id);\n"
        .formatted(name().replaceFirst(".*\\.", "").replace("_rejected", "_rej"), name());
  }

  /**
   * The texts are escaped to ASCII, so that no database can refuse this row too. The same message
   * with the same cause is kept once.
   */
  void add(Connection connection, Message message, String cause) throws SQLException {
    String insert = "INSERT INTO " + name() + " (digest, action_id, cause, topic, payload) ";
    try (PreparedStatement statement =
        connection.prepareStatement(
            database.isPostgres()
                ? insert + "VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
                : database.isMariaDb()
                    ? insert.replace("INSERT", "INSERT IGNORE") + "VALUES (?, ?, ?, ?, ?)"
                    : insert
                        + "SELECT * FROM (VALUES (?, ?, ?, ?, ?)) AS fresh (a, b, c, d, e) WHERE"
                        + " NOT EXISTS (SELECT 1 FROM "
                        + name()
                        + " WITH (UPDLOCK, HOLDLOCK) WHERE digest = fresh.a)")) {
      // A database's words can have a new serial number each time.
      var digest =
          Hashing.sha256()
              .newHasher()
              .putString(message.topic() + "\0" + cause.replaceAll("\\d+", "") + "\0", UTF_8);
      statement.setString(1, digest.putBytes(message.payload()).hash().toString());
      statement.setString(2, message.row() == null ? null : message.row().actionId().text());
      statement.setString(3, TO_ASCII.translate(cause));
      statement.setString(4, TO_ASCII.translate(message.topic()));
      statement.setBytes(5, message.payload());
      statement.execute();
    }
  }

  /** The latest refusal of each of these events that has one. */
  Collection<StoreEntry> refusals(Connection connection, Collection<ActionId> actionIds)
      throws SQLException {
    Map<String, StoreEntry> latest = new HashMap<>();
    if (actionIds.isEmpty()) {
      return latest.values();
    }
    try (PreparedStatement query =
        connection.prepareStatement(
            "SELECT action_id, cause FROM %s WHERE action_id IN (%s) ORDER BY received_at"
                .formatted(name(), String.join(",", Collections.nCopies(actionIds.size(), "?"))))) {
      int place = 0;
      for (ActionId actionId : actionIds) {
        query.setString(++place, actionId.text());
      }
      query.setMaxRows(StoreQuery.MAX_ENTRIES);
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          latest.put(
              rows.getString(1),
              StoreEntry.refusal(
                  rows.getString(1),
                  new UnicodeUnescaper()
                      .translate(rows.getString(2).replaceAll("\\\\(?!u\\p{XDigit}{4})", "/"))));
        }
      }
    }
    SqlDatabase.endRead(connection);
    return latest.values();
  }
}
