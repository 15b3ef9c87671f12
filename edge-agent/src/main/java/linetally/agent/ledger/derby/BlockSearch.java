package linetally.agent.ledger.derby;

import static linetally.agent.ledger.derby.EventKeys.BLOCK;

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
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.event.Json;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryPage;
import linetally.agent.ledger.EventSearch;
import linetally.agent.ledger.SearchTerms;
import linetally.agent.support.Memory;

/** {@link EventSearch} in Derby. */
final class BlockSearch implements EventSearch {
  private static final String SUMMARIES =
      " FROM summary --DERBY-PROPERTIES constraint=summary_by_key\n"
          + " WHERE first_key BETWEEN ? AND ? ORDER BY first_key";
  private static final int SUMMARIES_AT_ONCE = 128;

  /** One search call reads about this many events at most, and says where to go on. */
  private static final int MAX_READ = 100_000;

  private record Block(long first, boolean wanted) {}

  private final StoredRoutes routes;
  private final LedgerThread thread;

  BlockSearch(StoredRoutes routes) {
    this.routes = routes;
    this.thread = routes.thread;
  }

  @Override
  public DeliveryPage page(long cursor, int limit) {
    Optional<EventRows.Row> row =
        thread.run(1, sql -> EventRows.first(sql, cursor, Long.MAX_VALUE));
    if (row.isEmpty()) {
      return new DeliveryPage(List.of(), OptionalLong.empty());
    }
    long first = Math.max(cursor, row.get().events().get(0).key());
    EncodedPage page = thread.run(limit, sql -> routes.page().range(sql, first, first + limit - 1));
    return new DeliveryPage(page.decode(), OptionalLong.of(page.through() + 1));
  }

  @Override
  public Optional<Delivery> oldest(String name, boolean isCase) {
    StoredRoute route = routes.named(name);
    long active = route.key(route.checkpoint().active());
    long last = route.key(EventKeys.LAST_POSITION);
    EncodedPage page =
        thread.run(
            BLOCK,
            sql -> {
              EncodedPage listed =
                  routes
                      .page()
                      .each(
                          sql,
                          ListingRows.keys(
                              sql,
                              route.key(0),
                              last,
                              1,
                              row -> !row.settled() && row.isCase() == isCase));
              return isCase ? listed : listed.range(sql, active, active + 15);
            });
    return page.decode().stream()
        .filter(one -> !one.history().status().settled())
        .filter(one -> (one.history().status().reason() != null) == isCase)
        .min(Comparator.comparingLong(Delivery::position));
  }

  @Override
  public Found find(String text, long cursor, int limit) {
    long word = SearchTerms.hash(text);
    // Most events can be ruled out by their bytes, without parsing them.
    String quoted = new String(Json.bytes(TextNode.valueOf(text)), StandardCharsets.ISO_8859_1);
    String needle = quoted.substring(1, quoted.length() - 1);
    List<ActionId> found = new ArrayList<>();
    long searched = 0;
    int read = 0;
    for (StoredRoute route : routes.all()) {
      long last = route.key(route.recorded());
      long first = Math.max(cursor, route.key(1));
      for (long block :
          blocks(first, last, "words", row -> BlockSummary.mayHold(row.getBytes(2), word))) {
        for (long from = Math.max(first, block), end = Math.min(last, EventKeys.blockEnd(block));
            from <= end; ) {
          long start = from;
          EncodedPage page = thread.run(BLOCK, sql -> routes.page().events(sql, start, end));
          for (Delivery delivery : page.decode()) {
            long key = route.key(delivery.position());
            if (found.size() == limit || read++ == MAX_READ) {
              return new Found(found, searched + key - first, OptionalLong.of(key));
            }
            Event event = delivery.event();
            if (!delivery.also()
                && new String(event.json(), StandardCharsets.ISO_8859_1).contains(needle)
                && Memory.PROCESS.during(
                    event.treeSize(), () -> event.fields().words().anyMatch(text::equals))) {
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

  @Override
  public void between(
      String name,
      Instant from,
      Instant to,
      Instant recordedBefore,
      Consumer<List<Delivery>> visitor) {
    StoredRoute route = routes.named(name);
    long first = route.key(1);
    long last = route.key(route.recorded());
    long since = SearchTerms.millis(from);
    long until = SearchTerms.millis(to);
    long recordedUntil = SearchTerms.millis(recordedBefore);
    for (long block :
        blocks(first, last, "first_recorded", row -> row.getObject(2) == null)
            .headSet(EventKeys.block(last + 1))) {
      thread.run(BLOCK, sql -> BlockSummary.complete(sql, block));
    }
    BiPredicate<Long, Long> wanted =
        (time, recorded) ->
            (time >= since && time < until) || (recorded >= since && recorded < recordedUntil);
    Sql.Row<Boolean> overlaps =
        row ->
            (row.getLong(2) < until && row.getLong(3) >= since)
                || (row.getLong(4) < recordedUntil && row.getLong(5) >= since);
    for (long block :
        blocks(first, last, "earliest, latest, first_recorded, last_recorded", overlaps)) {
      for (long next = block, end = Math.min(last, EventKeys.blockEnd(block)); next <= end; ) {
        long start = next;
        EncodedPage page =
            thread.run(BLOCK, sql -> routes.page().range(sql, start, end).keep(wanted));
        visitor.accept(page.decode());
        next = page.through() + 1;
      }
    }
  }

  /** The blocks between two keys that pass a test, and the last, which may have no summary. */
  private NavigableSet<Long> blocks(long first, long last, String columns, Sql.Row<Boolean> test) {
    String query = "SELECT first_key, " + columns + SUMMARIES;
    Sql.Row<Block> reader = row -> new Block(row.getLong(1), test.read(row));
    NavigableSet<Long> wanted = new TreeSet<>();
    for (long from = EventKeys.block(first); from <= last; ) {
      List<Block> page = thread.list(BLOCK, query, SUMMARIES_AT_ONCE, reader, from, last);
      page.stream().filter(Block::wanted).forEach(block -> wanted.add(block.first()));
      from = page.size() < SUMMARIES_AT_ONCE ? last + 1 : page.get(page.size() - 1).first() + 1;
    }
    if (first <= last) {
      wanted.add(EventKeys.block(last));
    }
    return wanted;
  }
}
