package linetally.agent.ledger;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.hash.HashCode;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import linetally.agent.event.ActionId;

/**
 * For stores that have no action id: each event's business key, and which event each entry has
 * confirmed. Both are kept for good.
 */
public final class KeyLedger {
  private static final int MAX_SHARING = 50;

  /**
   * An event that has a key.
   *
   * @param earlier the entries that the store had before the event was sent
   */
  public record Keyed(ActionId actionId, List<HashCode> earlier) {}

  private final LedgerThread thread;

  KeyLedger(LedgerThread thread) {
    this.thread = thread;
  }

  /** The last events that were noted under a key, newest first. */
  public List<Keyed> sharing(HashCode key) {
    return thread.run(
        1,
        sql ->
            sql.list(
                "SELECT action_id, earlier FROM business_key --DERBY-PROPERTIES"
                    + " index=business_key_by_key\n"
                    + " WHERE key_hash = ? ORDER BY key_hash, event_key DESC",
                MAX_SHARING,
                row ->
                    new Keyed(
                        ActionId.fromBytes(row.getBytes(1)),
                        Splitter.on(' ')
                            .omitEmptyStrings()
                            .splitToStream(row.getString(2))
                            .map(HashCode::fromString)
                            .toList()),
                key.asBytes()));
  }

  /** Notes events under their keys, in one commit. */
  public void note(Map<Keyed, HashCode> events) {
    thread.run(
        events.size(),
        sql -> {
          for (Map.Entry<Keyed, HashCode> event : events.entrySet()) {
            ActionId actionId = event.getKey().actionId();
            long key = Recorder.key(sql, actionId).orElseThrow();
            sql.update("DELETE FROM business_key WHERE event_key = ?", key);
            sql.update(
                "INSERT INTO business_key (event_key, action_id, key_hash, earlier) VALUES (?, ?,"
                    + " ?, ?)",
                key,
                actionId.toBytes(),
                event.getValue().asBytes(),
                Joiner.on(' ').join(event.getKey().earlier()));
          }
          return true;
        });
  }

  /** Those of some entries that have confirmed an event, each with that event. */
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

  /** Gives an entry to an event, unless another has it. The table's primary key decides. */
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
    for (byte[] cursor = new byte[16]; ; ) {
      byte[] after = cursor;
      List<Map.Entry<HashCode, ActionId>> page =
          thread.run(
              EventKeys.BLOCK,
              sql ->
                  sql.list(
                      "SELECT entry, action_id FROM claim --DERBY-PROPERTIES"
                          + " constraint=claim_by_entry\n"
                          + " WHERE entry > ? ORDER BY entry",
                      EventKeys.BLOCK,
                      row ->
                          Map.entry(
                              HashCode.fromBytes(row.getBytes(1)),
                              ActionId.fromBytes(row.getBytes(2))),
                      after));
      if (page.isEmpty()) {
        return;
      }
      page.forEach(claim -> visitor.accept(claim.getKey(), claim.getValue()));
      cursor = page.get(page.size() - 1).getKey().asBytes();
    }
  }
}
