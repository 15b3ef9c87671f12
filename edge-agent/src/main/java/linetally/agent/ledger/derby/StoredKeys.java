package linetally.agent.ledger.derby;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.hash.HashCode;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.KeyLedger;
import linetally.agent.rules.KeyedEvent;

/** The business keys' rows in Derby. */
public final class StoredKeys implements KeyLedger {
  private final Ledger ledger;
  private final LedgerThread thread;

  StoredKeys(Ledger ledger, LedgerThread thread) {
    this.ledger = ledger;
    this.thread = thread;
  }

  @Override
  public <T> Map<ActionId, T> find(List<ActionId> actionIds, Function<Delivery, T> wanted) {
    return ledger.find(actionIds, wanted);
  }

  @Override
  public List<KeyedEvent> sharing(HashCode key) {
    return thread.run(
        1,
        sql ->
            sql.list(
                "SELECT action_id, earlier FROM business_key --DERBY-PROPERTIES"
                    + " index=business_key_by_key\n"
                    + " WHERE key_hash = ? ORDER BY key_hash, event_key DESC",
                MAX_SHARING,
                row ->
                    new KeyedEvent(
                        ActionId.fromBytes(row.getBytes(1)),
                        Splitter.on(' ')
                            .omitEmptyStrings()
                            .splitToStream(row.getString(2))
                            .map(HashCode::fromString)
                            .toList()),
                key.asBytes()));
  }

  @Override
  public void note(KeyedEvent event, HashCode hash) {
    thread.run(
        1,
        sql -> {
          long key = Recorder.key(sql, event.actionId()).orElseThrow();
          sql.update("DELETE FROM business_key WHERE event_key = ?", key);
          return sql.update(
              "INSERT INTO business_key (event_key, action_id, key_hash, earlier) VALUES (?, ?, ?,"
                  + " ?)",
              key,
              event.actionId().toBytes(),
              hash.asBytes(),
              Joiner.on(' ').join(event.earlier()));
        });
  }

  @Override
  public Map<HashCode, ActionId> claims(Collection<HashCode> entries) {
    return entries.isEmpty()
        ? Map.of()
        : thread.run(
            entries.size(),
            sql -> {
              Map<HashCode, ActionId> claims = new HashMap<>();
              for (HashCode entry : entries) {
                sql.first(
                        "SELECT action_id FROM claim --DERBY-PROPERTIES constraint=claim_by_entry\n"
                            + " WHERE entry = ?",
                        row -> ActionId.fromBytes(row.getBytes(1)),
                        entry.asBytes())
                    .ifPresent(owner -> claims.put(entry, owner));
              }
              return claims;
            });
  }

  /** The table's primary key decides. */
  @Override
  public boolean claim(HashCode entry, ActionId actionId) {
    return thread.run(
        1,
        sql ->
            sql.insert(
                "INSERT INTO claim (entry, action_id) VALUES (?, ?)",
                entry.asBytes(),
                actionId.toBytes()));
  }

  /** Gives a dump every claim, as the entry's hash and the event. */
  public void eachClaim(BiConsumer<HashCode, ActionId> visitor) {
    thread.eachByHash(
        "SELECT entry, action_id FROM claim --DERBY-PROPERTIES constraint=claim_by_entry\n"
            + " WHERE entry > ? ORDER BY entry",
        row -> ActionId.fromBytes(row.getBytes(2)),
        visitor);
  }
}
