package linetally.agent.ledger.derby;

import com.fasterxml.jackson.databind.node.TextNode;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.event.Json;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryPage;
import linetally.agent.ledger.SearchTerms;

/** Finds events by their place or, through the blocks' summaries, by a value or their time. */
public final class EventSearch {
  private static final String SUMMARIES =
      " FROM summary --DERBY-PROPERTIES constraint=summary_by_key\n"
          + " WHERE first_key BETWEEN ? AND ? ORDER BY first_key";
  private static final int SUMMARIES_AT_ONCE = 128;

  /** One search call reads about this many events at most, and says where to go on. */
  private static final int MAX_READ = 100_000;

  /**
   * Some of a search's results.
   *
   * @param searched how many events the call has covered
   */
  public record Found(List<ActionId> events, long searched, OptionalLong next) {}

  private record Block(long first, boolean wanted) {}

  private final LedgerThread thread;
  private final String site;
  private final List<StoredRoute> routes;
  private final Function<String, StoredRoute> byName;

  EventSearch(
      LedgerThread thread,
      String site,
      List<StoredRoute> routes,
      Function<String, StoredRoute> byName) {
    this.byName = byName;
    this.thread = thread;
    this.site = site;
    this.routes = routes;
  }

  /**
   * A page of all events that are not purged, by route and in recorded order. The first cursor is
   * 0.
   */
  public DeliveryPage page(long cursor, int limit) {
    Optional<EncodedPage> page =
        thread.run(
            limit,
            sql -> {
              Optional<Long> first =
                  EventRows.first(sql, cursor, Long.MAX_VALUE)
                      .map(row -> Math.max(cursor, row.events().get(0).key()));
              return first.isEmpty()
                  ? Optional.empty()
                  : Optional.of(
                      new EncodedPage(site).range(sql, first.get(), first.get() + limit - 1));
            });
    return page.map(
            read ->
                new DeliveryPage(
                    read.decode(number -> routes.get(number - 1).name()),
                    OptionalLong.of(read.through() + 1)))
        .orElse(new DeliveryPage(List.of(), OptionalLong.empty()));
  }

  /** The route's first case or, if that is not asked for, its first event that is on its way. */
  public Optional<Delivery> oldest(String name, boolean isCase) {
    StoredRoute route = byName.apply(name);
    long active = EventKeys.of(route.number(), route.checkpoint().active());
    EncodedPage page =
        thread.run(
            EventKeys.BLOCK,
            sql -> {
              EncodedPage read =
                  new EncodedPage(site)
                      .selected(
                          sql,
                          StoredRoute.LISTED
                              + "NOT settled AND (reason <> '') = ? ORDER BY event_key",
                          1,
                          EventKeys.of(route.number(), 0),
                          EventKeys.of(route.number(), EventKeys.LAST_POSITION),
                          isCase);
              return isCase ? read : read.range(sql, active, active + 15);
            });
    return page.decode(number -> name).stream()
        .filter(
            delivery ->
                !delivery.history().status().settled()
                    && (delivery.history().status().reason() != null) == isCase)
        .min(Comparator.comparingLong(Delivery::position));
  }

  /** The events whose id, or a whole value in whose data, is the text. The first cursor is 0. */
  public Found find(String text, long cursor, int limit) {
    long word = SearchTerms.hash(text);
    // Most events can be ruled out by their bytes, without parsing them.
    String quoted = new String(Json.bytes(TextNode.valueOf(text)), StandardCharsets.ISO_8859_1);
    String needle = quoted.substring(1, quoted.length() - 1);
    List<ActionId> found = new ArrayList<>();
    long searched = 0;
    int read = 0;
    for (StoredRoute route : routes) {
      long last = EventKeys.of(route.number(), route.recorded());
      long first = Math.max(cursor, EventKeys.of(route.number(), 1));
      for (long block :
          blocks(first, last, "words", row -> BlockSummary.mayHold(row.getBytes(2), word))) {
        for (long from = Math.max(first, block), end = Math.min(last, block + EventKeys.BLOCK - 1);
            from <= end; ) {
          long start = from;
          EncodedPage page =
              thread.run(EventKeys.BLOCK, sql -> new EncodedPage(site).events(sql, start, end));
          for (Delivery delivery : page.decode(number -> route.name())) {
            long key = EventKeys.of(route.number(), delivery.position());
            if (found.size() == limit || read++ == MAX_READ) {
              return new Found(found, searched + key - first, OptionalLong.of(key));
            }
            Event event = delivery.event();
            if (new String(event.json(), StandardCharsets.ISO_8859_1).contains(needle)
                && event.fields().words().anyMatch(text::equals)) {
              found.add(event.actionId());
            }
          }
          from = page.through() + 1;
        }
      }
      searched += Math.max(0, last - first + 1);
    }
    return new Found(found, searched, OptionalLong.empty());
  }

  /**
   * Gives the visitor, a page at a time, a route's events whose time is from one instant up to
   * another, and those that were recorded from the first up to a third.
   */
  public void between(
      String name,
      Instant from,
      Instant to,
      Instant recordedBefore,
      Consumer<List<Delivery>> visitor) {
    StoredRoute route = byName.apply(name);
    long first = EventKeys.of(route.number(), 1);
    long last = EventKeys.of(route.number(), route.recorded());
    long since = SearchTerms.millis(from);
    long until = SearchTerms.millis(to);
    long recordedUntil = SearchTerms.millis(recordedBefore);
    for (long block :
        blocks(first, last, "first_recorded", row -> row.getObject(2) == null)
            .headSet(EventKeys.block(last + 1))) {
      thread.run(EventKeys.BLOCK, sql -> BlockSummary.complete(sql, block));
    }
    BiPredicate<Long, Long> wanted =
        (time, recorded) ->
            (time >= since && time < until) || (recorded >= since && recorded < recordedUntil);
    for (long block :
        blocks(
            first,
            last,
            "earliest, latest, first_recorded, last_recorded",
            row ->
                (row.getLong(2) < until && row.getLong(3) >= since)
                    || (row.getLong(4) < recordedUntil && row.getLong(5) >= since))) {
      for (long next = block, end = Math.min(last, block + EventKeys.BLOCK - 1); next <= end; ) {
        long start = next;
        EncodedPage page =
            thread.run(
                EventKeys.BLOCK, sql -> new EncodedPage(site).range(sql, start, end).keep(wanted));
        visitor.accept(page.decode(number -> name));
        next = page.through() + 1;
      }
    }
  }

  /**
   * The blocks between two keys that pass a test, and the last block, which may have no summary
   * yet.
   */
  private NavigableSet<Long> blocks(long first, long last, String columns, Sql.Row<Boolean> test) {
    NavigableSet<Long> wanted = new TreeSet<>();
    for (long from = EventKeys.block(first); from <= last; ) {
      long start = from;
      List<Block> page =
          thread.run(
              EventKeys.BLOCK,
              sql ->
                  sql.list(
                      "SELECT first_key, " + columns + SUMMARIES,
                      SUMMARIES_AT_ONCE,
                      row -> new Block(row.getLong(1), test.read(row)),
                      start,
                      last));
      page.stream().filter(Block::wanted).forEach(block -> wanted.add(block.first()));
      from = page.size() < SUMMARIES_AT_ONCE ? last + 1 : page.get(page.size() - 1).first() + 1;
    }
    if (first <= last) {
      wanted.add(EventKeys.block(last));
    }
    return wanted;
  }
}
