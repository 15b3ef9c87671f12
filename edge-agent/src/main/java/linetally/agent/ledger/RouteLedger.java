package linetally.agent.ledger;

import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** One route's part of the ledger. Its loop is the only writer. A page is bounded in bytes too. */
public interface RouteLedger {
  /** The progress last committed. */
  RouteCheckpoint checkpoint();

  /** The position of the last committed event. It costs no I/O. */
  long recorded();

  /** A number that grows when events are committed with an open row. It costs no I/O. */
  long held();

  /** Sets what to call, on any thread, when new events have been committed. */
  void onRecorded(Runnable listener);

  /** A page of consecutive events from a position on. It is not empty if that position exists. */
  List<Delivery> range(long from, int limit);

  /** A page of the events at these positions, which are in order. A purged one is left out. */
  List<Delivery> at(List<Long> positions);

  /** A page of the listed deliveries after a position that wait for this, which is not a time. */
  List<Delivery> awaiting(ListingRow.Awaits awaits, long after, int limit);

  /** A page of the listed events between two positions, both left out, that are not settled. */
  List<Delivery> unsettled(long after, long before, int limit);

  /**
   * Of the listed deliveries that have a time and are due by then, a page of those due first, in
   * order of position.
   */
  List<Delivery> due(long now, int limit);

  /**
   * Goes through pages as they are needed. Each begins after the last position of the one before.
   */
  static Iterable<List<Delivery>> pages(long after, LongFunction<List<Delivery>> pageAfter) {
    return () ->
        Stream.iterate(
                pageAfter.apply(after),
                page -> !page.isEmpty(),
                page -> pageAfter.apply(page.get(page.size() - 1).position()))
            .iterator();
  }

  /** When the next listed event that has a time is due, or {@code RouteTime.NEVER}. */
  long nextDue();

  /** Makes all of it durable, or none. The changes are in order of position. */
  void commit(RouteCheckpoint checkpoint, List<DeliveryChange> changes);
}
