package linetally.agent.ledger;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import linetally.agent.event.ActionId;

/** Finds events by their place or, through the blocks' summaries, by a value or their time. */
public interface EventSearch {
  /**
   * Some of a search's results.
   *
   * @param searched how many events the call has covered
   */
  record Found(List<ActionId> events, long searched, OptionalLong next) {}

  /** A page of the unpurged events, by route and in recorded order. The first cursor is 0. */
  DeliveryPage page(long cursor, int limit);

  /** The route's first case or, if that is not asked for, its first event that is on its way. */
  Optional<Delivery> oldest(String name, boolean isCase);

  /** The events whose id, or a whole value in whose data, is the text. The first cursor is 0. */
  Found find(String text, long cursor, int limit);

  /**
   * Gives the visitor, a page at a time, a route's events whose time is from one instant up to
   * another, and those that were recorded from the first up to a third.
   */
  void between(
      String name,
      Instant from,
      Instant to,
      Instant recordedBefore,
      Consumer<List<Delivery>> visitor);
}
