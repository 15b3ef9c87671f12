package linetally.agent.ledger.derby;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.hash.HashCode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.KeyLedger;
import linetally.agent.rules.KeyedEvent;

/** The business keys' rows in Derby. */
final class StoredKeys implements KeyLedger {
  private static final String CLAIM = "INSERT INTO claim (entry, action_id) VALUES (?, ?)";

  private final DerbyLedger ledger;
  private final LedgerThread thread;

  private final StoredRoute route;
  private final boolean restarted;

  StoredKeys(DerbyLedger ledger, LedgerThread thread, StoredRoute route) {
    this.route = route;
    this.restarted = route.recorded() > 0;
    this.ledger = ledger;
    this.thread = thread;
  }

  @Override
  public <T> Map<ActionId, T> find(List<ActionId> actionIds, Function<Delivery, T> wanted) {
    return ledger.find(route.name(), actionIds, wanted);
  }

  @Override
  public boolean isRestarted() {
    return restarted;
  }

  @Override
  public List<KeyedEvent> sharing(HashCode key) {
    String query =
        "SELECT action_id, earlier FROM business_key --DERBY-PROPERTIES index=business_key_by_key\n"
            + " WHERE key_hash = ? ORDER BY key_hash, event_key DESC";
    return thread.list(1, query, KeyedEvent.MAX_SHARING, StoredKeys::read, key.asBytes());
  }

  @Override
  public Optional<HashCode> keyOf(ActionId actionId) {
    String query = "SELECT key_hash FROM business_key WHERE event_key = ?";
    return thread.readFirst(
        sql ->
            sql.first(
                query,
                row -> HashCode.fromBytes(row.getBytes(1)),
                AlsoRows.onRoute(sql, actionId, route.number()).orElse(0L)));
  }

  private static KeyedEvent read(ResultSet row) throws SQLException {
    List<String> earlier = Splitter.on(' ').omitEmptyStrings().splitToList(row.getString(2));
    return new KeyedEvent(
        ActionId.fromBytes(row.getBytes(1)), earlier.stream().map(HashCode::fromString).toList());
  }

  @Override
  public void save(Map<KeyedEvent, HashCode> notes, Map<HashCode, ActionId> claims) {
    String insert =
        "INSERT INTO business_key (event_key, action_id, key_hash, earlier) VALUES (?, ?, ?, ?)";
    thread.run(
        notes.size() + claims.size(),
        sql -> {
          for (Map.Entry<KeyedEvent, HashCode> note : notes.entrySet()) {
            ActionId id = note.getKey().actionId();
            long key = AlsoRows.onRoute(sql, id, route.number()).orElseThrow();
            Object[] row = {
              key,
              id.toBytes(),
              note.getValue().asBytes(),
              Joiner.on(' ').join(note.getKey().earlier())
            };
            // Derby may read the whole table to delete one row, so that is not done beforehand.
            if (!sql.insert(insert, row)) {
              sql.update("DELETE FROM business_key WHERE event_key = ?", key);
              sql.update(insert, row);
            }
          }
          for (Map.Entry<HashCode, ActionId> claim : claims.entrySet()) {
            byte[] entry = claim.getKey().asBytes();
            if (!sql.insert(CLAIM, entry, claim.getValue().toBytes())) {
              sql.update(
                  "UPDATE claim SET action_id = ? WHERE entry = ?",
                  claim.getValue().toBytes(),
                  entry);
            }
          }
          return true;
        });
  }

  @Override
  public Map<HashCode, ActionId> claims(Collection<HashCode> entries) {
    String query =
        "SELECT action_id FROM claim --DERBY-PROPERTIES constraint=claim_by_entry\n"
            + " WHERE entry = ?";
    return thread.each(
        entries, HashCode::asBytes, query, row -> ActionId.fromBytes(row.getBytes(1)));
  }

  /** The table's primary key decides. */
  @Override
  public boolean claim(HashCode entry, ActionId actionId) {
    return thread.insert(CLAIM, entry.asBytes(), actionId.toBytes());
  }

  static void eachClaim(LedgerThread thread, BiConsumer<HashCode, ActionId> visitor) {
    thread.eachByHash(
        "SELECT entry, action_id FROM claim --DERBY-PROPERTIES constraint=claim_by_entry\n"
            + " WHERE entry > ? ORDER BY entry",
        row -> ActionId.fromBytes(row.getBytes(2)),
        visitor);
  }
}
