package linetally.agent.adapter.spi;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import linetally.agent.event.ActionId;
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
}
