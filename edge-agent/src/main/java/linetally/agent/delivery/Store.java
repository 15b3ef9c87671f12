package linetally.agent.delivery;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.Ledger;

/** The reference store. The agent only reads it. */
public interface Store extends AutoCloseable {
  /** How many action ids one query takes. */
  int batchSize();

  /** Whether it finds entries by their time, rather than by their action id. */
  default boolean searchesByTime() {
    return false;
  }

  /**
   * Starts a fresh read. A route has one lookup under way at a time.
   *
   * @param since for a store that searches by time: none of the entries is older
   * @return every entry that has one of these ids. It fails, within a deadline, rather than give a
   *     part of them.
   */
  CompletableFuture<List<StoreEntry>> lookUp(List<ActionId> actionIds, Instant since);

  /**
   * Gives it the ledger, which a store with no action id needs in order to tell whose an entry is.
   *
   * @param forTheRoute whether its answers decide events. Otherwise it writes nothing to the
   *     ledger.
   */
  default void attach(Ledger ledger, boolean forTheRoute) {}

  /** Whether the site has given it a range query. */
  default boolean readsRanges() {
    return false;
  }

  /** Every entry whose time is from one instant up to another. It fails as a lookup does. */
  default CompletableFuture<List<StoreEntry>> between(Instant from, Instant to) {
    throw new UnsupportedOperationException();
  }

  @Override
  void close();
}
