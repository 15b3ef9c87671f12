package linetally.agent.adapter.spi;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import linetally.agent.event.Event;
import linetally.agent.rules.ExpectedGuard;
import linetally.agent.rules.GuardRow;
import org.jspecify.annotations.Nullable;

/**
 * A table in which a target notes each action id, in one transaction with its write. The target
 * then deduplicates for ever, as long as the table stays the same. Any thread may use it.
 */
public interface Guard {
  GuardName name();

  /** From now on any other table is a fault. Null allows any, and has a missing one created. */
  void expect(@Nullable ExpectedGuard guard);

  /**
   * Which table it is.
   *
   * @param born from when on it has a row for each booking, in epoch milliseconds
   */
  record Identity(String text, long born) {}

  /** The table's identity, once for each connection that the target has made. */
  Optional<Identity> takeIdentity();

  /**
   * What is wrong, while the table is not the expected one. Nothing is then booked or looked up.
   */
  Optional<String> fault();

  /** Neither books if both turn out to be one table, which would let only one have an event. */
  default void keepApartFrom(Guard other, String route) {}

  /** Reads the table's rows. */
  StoreQuery query(long timeout);

  /** Stands for the table or the procedure that the target books with. */
  String mark();

  /** The row that a booking of the event would add. */
  default GuardRow rowOf(Event event) {
    return new GuardRow(GuardRow.hash(mark(), event.fields()), mark());
  }

  /**
   * Adds a row for an event that has none, so that no ledger can book it. It completes when that is
   * done.
   */
  CompletableFuture<?> keepOut(Event event, GuardRow row);
}
