package linetally.agent.adapter.spi;

import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import linetally.agent.event.ActionId;
import linetally.agent.event.Json;
import linetally.agent.rules.StoreEntry;

/** The reference store. The agent only reads it. */
public interface Store extends AutoCloseable {
  /** How many action ids one query takes just now. That follows from how the store has answered. */
  int batchSize();

  StoreTraits traits();

  /** How many action ids a lookup can have, and still be answered soon. */
  default int lookupSize() {
    return 1_024;
  }

  /**
   * Starts a fresh read. A route has one lookup under way at a time.
   *
   * @param since for a store that searches by time: none of the entries is older
   * @return every entry that has one of these ids. It fails, within a deadline, rather than give a
   *     part of them.
   */
  CompletableFuture<List<StoreEntry>> lookUp(List<ActionId> actionIds, Instant since);

  /** Every entry whose time is from one instant up to another. It fails as a lookup does. */
  default CompletableFuture<List<StoreEntry>> between(Instant from, Instant to) {
    throw new UnsupportedOperationException();
  }

  @Override
  void close();

  /**
   * Groups an answer by action id.
   *
   * @throws StoreFault if it has an entry that nobody asked for
   */
  static Map<ActionId, List<StoreEntry>> group(List<ActionId> asked, List<StoreEntry> answer) {
    Map<ActionId, List<StoreEntry>> groups = new HashMap<>();
    asked.forEach(actionId -> groups.put(actionId, new ArrayList<>(1)));
    for (StoreEntry entry : answer) {
      ActionId.parse(entry.actionId())
          .map(groups::get)
          .orElseThrow(
              () ->
                  new StoreFault(
                      "the answer has an entry that was not asked for, with action id "
                          + Json.quoted(TextNode.valueOf(entry.actionId()))
                          + "; the lookup must filter by action id, and the store must keep all 26"
                          + " characters"))
          .add(entry);
    }
    return groups;
  }
}
