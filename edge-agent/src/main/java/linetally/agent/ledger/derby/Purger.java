package linetally.agent.ledger.derby;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.zip.Deflater;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.PurgedEvent;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;

/**
 * Gives back the space of settled events: merges their notes, purges them, and reads what is left.
 */
public final class Purger {
  private static final String IDS =
      "SELECT action_id, content_hash, event_key FROM event_id --DERBY-PROPERTIES"
          + " constraint=event_by_action_id\n"
          + " WHERE action_id ";

  /** A block that was recorded in batches has fewer history rows, and would gain little. */
  private static final int FEW_ROWS = 64;

  private static final long QUARTER = Duration.ofMinutes(15).toMillis();

  /**
   * What one batch did.
   *
   * @param next the position to go on from, or 0 if no later event can be old enough
   */
  public record Batch(int purged, long next) {}

  private record Id(ActionId actionId, String contentHash, long key) {}

  private final LedgerThread thread;
  private final Function<String, StoredRoute> routes;
  private final IntFunction<String> routeName;

  Purger(LedgerThread thread, Function<String, StoredRoute> routes, IntFunction<String> routeName) {
    this.thread = thread;
    this.routes = routes;
    this.routeName = routeName;
  }

  /**
   * Purges, in one commit, those of the next block's events that were settled by a running time of
   * their route, and that its loop will not look at again.
   */
  public Batch purge(String name, long from, long settledBy) {
    StoredRoute route = routes.apply(name);
    RouteCheckpoint checkpoint = route.checkpoint();
    long last =
        EventKeys.of(
            route.number(), Math.min(checkpoint.unrechecked(), checkpoint.untouched()) - 1);
    return thread.run(
        2 * EventKeys.BLOCK,
        sql -> {
          Optional<Long> first =
              EventRows.first(
                      sql,
                      EventKeys.of(route.number(), from),
                      EventKeys.block(last) + EventKeys.BLOCK - 1)
                  .filter(row -> row.clock() <= settledBy)
                  .map(EventRows.Row::lastKey);
          if (first.isEmpty()) {
            return new Batch(0, 0);
          }
          long block = EventKeys.block(first.get());
          return new Batch(
              purgeBlock(sql, block, last, settledBy), EventKeys.position(block) + EventKeys.BLOCK);
        });
  }

  /**
   * Merges the history rows of the route's next block whose rechecks are over, and returns whether
   * there was one. At a line's pace, each commit writes a row for one event, which packs badly.
   */
  public boolean mergeNext(String name) {
    StoredRoute route = routes.apply(name);
    long rechecked = route.checkpoint().unrechecked();
    return thread.run(
        EventKeys.BLOCK,
        sql -> {
          long from =
              sql.first(
                      "SELECT merged FROM route WHERE route = ?",
                      row -> row.getLong(1),
                      route.number())
                  .orElseThrow();
          if (from + EventKeys.BLOCK > rechecked) {
            return false;
          }
          long block = EventKeys.of(route.number(), from);
          long end = block + EventKeys.BLOCK - 1;
          if (sql.list(
                      "SELECT first_key FROM history --DERBY-PROPERTIES constraint=history_by_key\n"
                          + " WHERE first_key BETWEEN ? AND ?",
                      FEW_ROWS,
                      row -> true,
                      block,
                      end)
                  .size()
              == FEW_ROWS) {
            EncodedPage page = new EncodedPage("").histories(sql, block, end);
            keep(sql, block, new TreeMap<>(page.notes(key -> true)), page.lastCommit());
          }
          return sql.update(
                  "UPDATE route SET merged = ? WHERE route = ?",
                  from + EventKeys.BLOCK,
                  route.number())
              > 0;
        });
  }

  private static int purgeBlock(Sql sql, long block, long last, long settledBy)
      throws SQLException {
    long end = block + EventKeys.BLOCK - 1;
    EncodedPage page = new EncodedPage("").histories(sql, block, end);
    NavigableMap<Long, List<HistoryEntry>> notes = new TreeMap<>(page.notes(key -> true));
    Multiset<Long> purged = HashMultiset.create();
    for (Optional<EventRows.Row> row = EventRows.first(sql, block, end);
        row.isPresent();
        row = EventRows.first(sql, row.get().lastKey() + 1, end)) {
      List<EventRows.Stored> kept = new ArrayList<>();
      for (EventRows.Stored event : row.get().events()) {
        History history = new History(notes.getOrDefault(event.key(), List.of()));
        if (event.key() > last
            || !history.status().settled()
            || page.listed(event.key())
            || history.since().millis() > settledBy) {
          kept.add(event);
          continue;
        }
        purged.add(Math.floorDiv(event.time(), QUARTER));
        if (history.decisions().isEmpty()) {
          notes.remove(event.key());
        }
      }
      if (kept.size() < row.get().events().size()) {
        EventRows.replace(sql, row.get(), kept);
      }
    }
    if (purged.isEmpty()) {
      return 0;
    }

    keep(sql, block, notes, page.lastCommit());
    if (EventRows.first(sql, block, end).isEmpty()) {
      sql.update("DELETE FROM summary WHERE first_key = ?", block);
    }
    for (Multiset.Entry<Long> quarter : purged.entrySet()) {
      Object[] values = {quarter.getCount(), EventKeys.route(block), quarter.getElement()};
      if (sql.update(
              "UPDATE purged SET events = events + ? WHERE route = ? AND quarter = ?", values)
          == 0) {
        sql.update("INSERT INTO purged (events, route, quarter) VALUES (?, ?, ?)", values);
      }
    }
    return purged.size();
  }

  /**
   * How many of a route's events have been purged from the quarters of an hour that a period
   * touches.
   */
  public long between(String name, Instant from, Instant to) {
    int route = routes.apply(name).number();
    return thread
        .run(
            EventKeys.BLOCK,
            sql ->
                sql.first(
                    "SELECT SUM(events) FROM purged --DERBY-PROPERTIES constraint=purged_by_time\n"
                        + " WHERE route = ? AND quarter BETWEEN ? AND ?",
                    row -> row.getLong(1),
                    route,
                    Math.floorDiv(from.toEpochMilli(), QUARTER),
                    Math.floorDiv(to.toEpochMilli() - 1, QUARTER)))
        .orElse(0L);
  }

  /** Replaces the block's notes by these, in one row, which sorts before every later commit. */
  private static void keep(
      Sql sql, long block, NavigableMap<Long, List<HistoryEntry>> notes, long commit)
      throws SQLException {
    sql.update(
        "DELETE FROM history WHERE first_key BETWEEN ? AND ?", block, block + EventKeys.BLOCK - 1);
    if (notes.isEmpty()) {
      return;
    }
    List<StoredForm.Line> lines = new ArrayList<>();
    notes.forEach(
        (key, own) ->
            own.forEach(
                entry ->
                    lines.add(
                        new StoredForm.Line((int) (key - block), entry.at(), entry.event()))));
    Deflater deflater = new Deflater();
    byte[] packed = StoredForm.pack(lines, deflater);
    deflater.end();
    sql.update(StoredRoute.ADD_NOTES, notes.firstKey(), notes.lastKey(), commit, packed);
  }

  /** What is left of the event, if it has been purged. */
  public Optional<PurgedEvent> find(ActionId actionId) {
    return thread
        .run(1, sql -> leftOf(sql, sql.list(IDS + "= ?", 1, Purger::id, actionId.toBytes())))
        .stream()
        .findFirst();
  }

  /** Gives every purged event to the visitor, in the order of their action ids. */
  public void each(Consumer<PurgedEvent> visitor) {
    for (byte[] cursor = new byte[16]; ; ) {
      byte[] after = cursor;
      List<Id> ids =
          thread.run(
              EventKeys.BLOCK,
              sql -> sql.list(IDS + "> ? ORDER BY action_id", EventKeys.BLOCK, Purger::id, after));
      if (ids.isEmpty()) {
        return;
      }
      thread.run(EventKeys.BLOCK, sql -> leftOf(sql, ids)).forEach(visitor);
      cursor = ids.get(ids.size() - 1).actionId().toBytes();
    }
  }

  private static Id id(ResultSet row) throws SQLException {
    return new Id(
        ActionId.fromBytes(row.getBytes(1)),
        HexFormat.of().formatHex(row.getBytes(2)),
        row.getLong(3));
  }

  private List<PurgedEvent> leftOf(Sql sql, List<Id> ids) throws SQLException {
    List<PurgedEvent> purged = new ArrayList<>();
    for (Id id : ids) {
      if (!EventRows.has(sql, id.key())) {
        List<HistoryEntry> notes =
            new EncodedPage("")
                .histories(sql, id.key(), id.key())
                .notes(key -> key == id.key())
                .getOrDefault(id.key(), List.of());
        purged.add(
            new PurgedEvent(
                id.actionId(),
                routeName.apply(EventKeys.route(id.key())),
                id.contentHash(),
                new History(notes)));
      }
    }
    return purged;
  }
}
