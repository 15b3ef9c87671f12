package linetally.agent.adapter.spi;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import linetally.agent.event.ActionId;
import linetally.agent.rules.StoreEntry;

/**
 * One round trip to a store, which an adapter implements. It blocks, and calls overlap only as far
 * as {@link #atOnce} allows.
 */
public interface StoreQuery extends StoreTraits, AutoCloseable {
  /** The most entries that one answer may hold. */
  int MAX_ENTRIES = 20_000;

  /**
   * Reads afresh every entry that has one of these ids.
   *
   * @throws StoreFault if the answer proves nothing. A store that is down never answers "none".
   */
  List<StoreEntry> entries(List<ActionId> actionIds, Instant since);

  /**
   * For settings with a business key: at least the rows that have these values, each with its entry
   * id and the key's fields.
   */
  default List<StoreEntry> withKey(Map<String, String> values) {
    throw new UnsupportedOperationException();
  }

  default List<StoreEntry> between(Instant from, Instant to) {
    throw new UnsupportedOperationException();
  }

  /** Whether the store may cut an answer short without saying so. */
  default boolean mayCut() {
    return false;
  }

  /** Makes a query that hangs fail, if it has no deadline of its own. Another thread calls it. */
  default void abort() {}

  @Override
  default void close() {}

  /** How many calls of {@link #entries} may be under way at once. An abort ends them all. */
  default int atOnce() {
    return 1;
  }
}
