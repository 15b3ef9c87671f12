package linetally.agent.ledger.derby;

import static linetally.agent.ledger.derby.EventKeys.BLOCK;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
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
import java.util.Set;
import java.util.function.Consumer;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.PurgedEvent;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;

/**
 * Gives back the space of settled events: merges their histories, purges them, and reads what is
 * left.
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

  private final StoredRoutes routes;
  private final LedgerThread thread;

  Purger(StoredRoutes routes) {
    this.routes = routes;
    this.thread = routes.thread;
  }

  /**
   * Purges, in one commit, those of the next block's events that were settled by a running time of
   * their route, and that its loop will not look at again.
   */
  public Batch purge(String name, long from, long settledBy) {
    StoredRoute route = routes.named(name);
    RouteCheckpoint checkpoint = route.checkpoint();
    long last = route.key(Math.min(checkpoint.unrechecked(), checkpoint.untouched()) - 1);
    return thread.run(2 * BLOCK, sql -> purgeFrom(sql, route.key(from), last, settledBy));
  }

  private Batch purgeFrom(Sql sql, long from, long last, long settledBy) throws SQLException {
    Optional<EventRows.Row> first = EventRows.first(sql, from, EventKeys.blockEnd(last));
    if (first.isEmpty() || first.get().clock() > settledBy) {
      return new Batch(0, 0);
    }
    long block = EventKeys.block(first.get().lastKey());
    return new Batch(purgeBlock(sql, block, last, settledBy), EventKeys.position(block) + BLOCK);
  }

  /**
   * Merges the history rows of the route's next block whose rechecks are over, and returns whether
   * there was one. At a line's pace, each commit writes a row for one event, which packs badly.
   */
  public boolean mergeNext(String name) {
    StoredRoute route = routes.named(name);
    long rechecked = route.checkpoint().unrechecked();
    return thread.run(BLOCK, sql -> mergeNext(sql, route, rechecked));
  }

  private boolean mergeNext(Sql sql, StoredRoute route, long rechecked) throws SQLException {
    String merged = "SELECT merged FROM route --DERBY-PROPERTIES index=null\n WHERE route = ?";
    long from = sql.first(merged, row -> row.getLong(1), route.number()).orElseThrow();
    if (from + BLOCK > rechecked) {
      return false;
    }
    long block = route.key(from);
    long end = EventKeys.blockEnd(block);
    String rows =
        "SELECT first_key FROM history --DERBY-PROPERTIES constraint=history_by_key\n"
            + " WHERE first_key BETWEEN ? AND ?";
    if (sql.list(rows, FEW_ROWS, row -> true, block, end).size() == FEW_ROWS) {
      HistoryRows page = new HistoryRows().read(sql, block, end);
      HistoryRows.replace(sql, block, page.entries(key -> true), page.lastCommit());
    }
    sql.update("UPDATE route SET merged = ? WHERE route = ?", from + BLOCK, route.number());
    return true;
  }

  private int purgeBlock(Sql sql, long block, long last, long settledBy) throws SQLException {
    long end = EventKeys.blockEnd(block);
    HistoryRows page = new HistoryRows().read(sql, block, end);
    Set<Long> listed = ListingRows.read(sql, block, end, BLOCK, row -> true).keySet();
    PurgedBlock record = PurgedBlock.read(sql, block);
    NavigableMap<Long, List<HistoryEntry>> histories = page.entries(key -> true);
    Multiset<Long> purged = HashMultiset.create();
    OtherDeliveries others = new OtherDeliveries(sql);
    for (Optional<EventRows.Row> row = EventRows.first(sql, block, end);
        row.isPresent();
        row = EventRows.first(sql, row.get().lastKey() + 1, end)) {
      List<EventRows.Stored> kept = new ArrayList<>();
      for (EventRows.Stored event : row.get().events()) {
        History history = new History(histories.getOrDefault(event.key(), List.of()));
        if (event.key() > last
            || !history.status().settled()
            || listed.contains(event.key())
            || history.since().millis() > settledBy
            || !others.allowPurge(event)) {
          kept.add(event);
          continue;
        }
        purged.add(Math.floorDiv(event.time(), QUARTER));
        List<HistoryEntry> left = PurgedEvent.keptOf(history);
        record.add(event.key(), !left.isEmpty());
        histories.compute(event.key(), (key, all) -> left.isEmpty() ? null : left);
      }
      if (kept.size() < row.get().events().size()) {
        EventRows.replace(sql, row.get(), kept);
      }
    }
    if (purged.isEmpty()) {
      return 0;
    }

    record.write(sql);
    HistoryRows.replace(sql, block, histories, page.lastCommit());
    if (EventRows.first(sql, block, end).isEmpty()) {
      sql.update("DELETE FROM summary WHERE first_key = ?", block);
    }
    for (long quarter : purged.elementSet()) {
      sql.upsert(
          "UPDATE purged SET events = events + ? WHERE route = ? AND quarter = ?",
          "INSERT INTO purged (events, route, quarter) VALUES (?, ?, ?)",
          purged.count(quarter),
          EventKeys.route(block),
          quarter);
    }
    return purged.size();
  }

  /**
   * How many of a route's events have been purged from the quarters of an hour that a period
   * touches.
   */
  public long between(String name, Instant from, Instant to) {
    int route = routes.named(name).number();
    String query =
        "SELECT events FROM purged --DERBY-PROPERTIES constraint=purged_by_time\n"
            + " WHERE route = ? AND quarter BETWEEN ? AND ?";
    long first = Math.floorDiv(from.toEpochMilli(), QUARTER);
    long last = Math.floorDiv(to.toEpochMilli() - 1, QUARTER);
    return thread
        .list(1, query, Integer.MAX_VALUE, row -> row.getLong(1), route, first, last)
        .stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  /** What is left of the event's first delivery, if it has been purged. */
  public Optional<PurgedEvent> find(ActionId actionId) {
    return deliveries(actionId).stream().filter(one -> !one.also()).findFirst();
  }

  /** What is left of those of its deliveries that have been purged. */
  public List<PurgedEvent> deliveries(ActionId actionId) {
    return thread.run(
        1, sql -> leftOf(sql, sql.list(IDS + "= ?", 1, Purger::id, actionId.toBytes())));
  }

  /** Gives every purged event to the visitor, in the order of their action ids. */
  public void each(Consumer<PurgedEvent> visitor) {
    for (byte[] after = new byte[16]; ; ) {
      List<Id> ids = thread.list(BLOCK, IDS + "> ? ORDER BY action_id", BLOCK, Purger::id, after);
      if (ids.isEmpty()) {
        return;
      }
      thread.run(BLOCK, sql -> leftOf(sql, ids)).forEach(visitor);
      after = ids.get(ids.size() - 1).actionId().toBytes();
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
      for (long key : Iterables.concat(List.of(id.key()), AlsoRows.of(sql, id.key()))) {
        if (!EventRows.has(sql, key)) {
          purged.add(leftOf(sql, id, key));
        }
      }
    }
    return purged;
  }

  private PurgedEvent leftOf(Sql sql, Id id, long key) throws SQLException {
    PurgedBlock record = PurgedBlock.read(sql, key);
    record.require(key, routes.nameOf(key));
    HistoryRows page = new HistoryRows().read(sql, key, key);
    History history = new History(page.entries(one -> one == key).getOrDefault(key, List.of()));
    if (record.isDecided(key) && history.entries().isEmpty()) {
      throw new Damage("the decision on the purged event " + id.actionId() + " is missing");
    }
    return new PurgedEvent(
        id.actionId(), routes.nameOf(key), key != id.key(), id.contentHash(), history);
  }
}
