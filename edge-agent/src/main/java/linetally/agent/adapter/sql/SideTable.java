package linetally.agent.adapter.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.adapter.sql.dialect.ReceiverSql;
import linetally.agent.event.ActionId;
import linetally.agent.receiver.Message;
import linetally.agent.rules.StoreEntry;
import linetally.agent.support.Secrets;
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

  private ReceiverSql sql() {
    return database.dialect().receiver().orElseThrow();
  }

  /** The statements for an own table of events can be run again. */
  private String unlessThere() {
    return sql().events() == null ? "" : "IF NOT EXISTS ";
  }

  String create() {
    List<String> types = sql().sideTypes();
    return
"""
CREATE TABLE %s (
  digest      varchar(64) PRIMARY KEY,
  action_id   varchar(26),
  cause       %s NOT NULL,
  topic       %2$s NOT NULL,
  payload     %s NOT NULL,
  received_at %s
);
"""
        .formatted(unlessThere() + name(), types.get(0), types.get(1), types.get(2));
  }

  /** Senders look their events up in it. */
  String createIndex() {
    return "CREATE INDEX %s_id ON %s (action_id);\n"
        .formatted(
            unlessThere() + name().replaceFirst(".*\\.", "").replace("_rejected", "_rej"), name());
  }

  /** The texts are escaped to ASCII, so that no database can refuse this row too. */
  void add(Connection connection, Message message, String cause, boolean refusal)
      throws SQLException {
    String insert =
        sql()
            .addToSide()
            .replaceFirst("\\{table}", "$0 (" + String.join(", ", COLUMNS) + ")")
            .replace("{table}", name());
    try (PreparedStatement statement = connection.prepareStatement(insert)) {
      // The same message is kept once. But its sender must be able to tell a new refusal from an
      // old one.
      String again = refusal && message.row() != null ? UUID.randomUUID().toString() : "";
      var digest = Hashing.sha256().newHasher().putString(again + message.topic() + "\0", UTF_8);
      statement.setString(1, digest.putBytes(message.payload()).hash().toString());
      statement.setString(2, message.row() == null ? null : message.row().actionId().text());
      statement.setString(3, TO_ASCII.translate(Secrets.mask(cause)));
      statement.setString(4, TO_ASCII.translate(message.topic()));
      statement.setBytes(5, message.payload());
      statement.execute();
    }
  }

  /**
   * Adds to a store's answer what the receiver has noted of these events: its refusal of one that
   * has no entry, and a booking that is not what it seems.
   */
  List<StoreEntry> addTo(
      List<StoreEntry> answer, Connection connection, List<ActionId> asked, boolean guard)
      throws SQLException {
    Set<String> stored =
        answer.stream()
            .flatMap(entry -> ActionId.parse(entry.actionId()).stream())
            .map(ActionId::text)
            .collect(Collectors.toSet());
    Map<String, StoreEntry> notes = new HashMap<>();
    List<String> ids =
        asked.stream().map(ActionId::text).filter(id -> guard || !stored.contains(id)).toList();
    if (ids.isEmpty()) {
      return answer;
    }
    IdList.select(
        connection,
        "SELECT action_id, cause, digest FROM "
            + name()
            + " WHERE action_id IN ({ids}) ORDER BY received_at DESC, digest",
        ids,
        rows -> {
          String id = rows.getString(1);
          String cause =
              new UnicodeUnescaper()
                  .translate(rows.getString(2).replaceAll("\\\\(?!u\\p{XDigit}{4})", "/"));
          if (cause.equals(Booking.BY_ANOTHER) || cause.startsWith(Booking.IN_PART)) {
            notes.put(id, StoreEntry.notAsSent(id, cause));
          } else if (!stored.contains(id)) {
            notes.putIfAbsent(id, StoreEntry.refusal(id, cause, rows.getString(3)));
          }
        });
    SqlDatabase.endRead(connection);
    return Stream.concat(
            answer.stream().filter(entry -> !notes.containsKey(entry.actionId())),
            notes.values().stream())
        .toList();
  }
}
