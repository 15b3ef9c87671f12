package linetally.agent.adapter.spi;

/** What a store is like. An answer may change once it has been queried. */
public interface StoreTraits {
  /** The most action ids that one query can take. */
  int batchSize();

  /** Whether its entries may have something that an event can be compared with. */
  default boolean givesFields() {
    return false;
  }

  /** Whether nobody ever removes an entry, so that a missing one shows a restore. */
  default boolean neverForgets() {
    return false;
  }

  /** False for a guard table, whose rows show commits, and not what the site's tables hold. */
  default boolean showsBookings() {
    return true;
  }

  /** Whether it finds entries by their time, rather than by their action id. */
  default boolean searchesByTime() {
    return false;
  }

  /** Whether the site has given it a range query. */
  default boolean readsRanges() {
    return false;
  }
}
