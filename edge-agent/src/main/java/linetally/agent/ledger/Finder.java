package linetally.agent.ledger;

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

/** Finds events by their place or, through the blocks' summaries, by a value or their time. */
public final class Finder {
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

  Finder(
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
  public Slice page(long cursor, int limit) {
    Optional<Page> page =
        thread.run(
            limit,
            sql -> {
              Optional<Long> first =
                  EventRows.first(sql, cursor, Long.MAX_VALUE)
                      .map(row -> Math.max(cursor, row.events().get(0).key()));
              return first.isEmpty()
                  ? Optional.empty()
                  : Optional.of(new Page(site).range(sql, first.get(), first.get() + limit - 1));
            });
    return page.map(
            read ->
                new Slice(
                    read.decode(number -> routes.get(number - 1).name()),
                    OptionalLong.of(read.through() + 1)))
        .orElse(new Slice(List.of(), OptionalLong.empty()));
  }

  /** The route's first case or, if that is not asked for, its first event that is on its way. */
  public Optional<Recorded> oldest(String name, boolean isCase) {
    StoredRoute route = byName.apply(name);
    long active = Keys.of(route.number(), route.progress().active());
    Page page =
        thread.run(
            Keys.BLOCK,
            sql -> {
              Page read =
                  new Page(site)
                      .selected(
                          sql,
                          StoredRoute.LISTED
                              + "NOT settled AND (reason <> '') = ? ORDER BY event_key",
                          1,
                          Keys.of(route.number(), 0),
                          Keys.of(route.number(), Keys.LAST_POSITION),
                          isCase);
              return isCase ? read : read.range(sql, active, active + 15);
            });
    return page.decode(number -> name).stream()
        .filter(
            recorded ->
                !recorded.history().standing().settled()
                    && (recorded.history().standing().reason() != null) == isCase)
        .min(Comparator.comparingLong(Recorded::position));
  }

  /** The events whose id, or a whole value in whose data, is the text. The first cursor is 0. */
  public Found find(String text, long cursor, int limit) {
    long word = Summary.hash(text);
    // Most events can be ruled out by their bytes, without parsing them.
    String quoted = new String(Json.bytes(TextNode.valueOf(text)), StandardCharsets.ISO_8859_1);
    String needle = quoted.substring(1, quoted.length() - 1);
    List<ActionId> found = new ArrayList<>();
    long searched = 0;
    int read = 0;
    for (StoredRoute route : routes) {
      long last = Keys.of(route.number(), route.recorded());
      long first = Math.max(cursor, Keys.of(route.number(), 1));
      for (long block :
          blocks(first, last, "words", row -> Summary.mayHold(row.getBytes(2), word))) {
        for (long from = Math.max(first, block), end = Math.min(last, block + Keys.BLOCK - 1);
            from <= end; ) {
          long start = from;
          Page page = thread.run(Keys.BLOCK, sql -> new Page(site).events(sql, start, end));
          for (Recorded recorded : page.decode(number -> route.name())) {
            long key = Keys.of(route.number(), recorded.position());
            if (found.size() == limit || read++ == MAX_READ) {
              return new Found(found, searched + key - first, OptionalLong.of(key));
            }
            Event event = recorded.event();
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
      Consumer<List<Recorded>> visitor) {
    StoredRoute route = byName.apply(name);
    long first = Keys.of(route.number(), 1);
    long last = Keys.of(route.number(), route.recorded());
    long since = Summary.millis(from);
    long until = Summary.millis(to);
    long recordedUntil = Summary.millis(recordedBefore);
    for (long block :
        blocks(first, last, "first_recorded", row -> row.getObject(2) == null)
            .headSet(Keys.block(last + 1))) {
      thread.run(Keys.BLOCK, sql -> Summary.complete(sql, block));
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
      for (long next = block, end = Math.min(last, block + Keys.BLOCK - 1); next <= end; ) {
        long start = next;
        Page page =
            thread.run(Keys.BLOCK, sql -> new Page(site).range(sql, start, end).keep(wanted));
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
    for (long from = Keys.block(first); from <= last; ) {
      long start = from;
      List<Block> page =
          thread.run(
              Keys.BLOCK,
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
      wanted.add(Keys.block(last));
    }
    return wanted;
  }
}
