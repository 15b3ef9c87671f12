package linetally.agent.ledger.derby;

import static linetally.agent.ledger.derby.EventKeys.BLOCK;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import linetally.agent.ledger.PurgedEvent;
import linetally.agent.ledger.Purger;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;

/** {@link Purger} in Derby. */
final class RowPurger implements Purger {

  static final long QUARTER = Duration.ofMinutes(15).toMillis();

  private final StoredRoutes routes;
  private final LedgerThread thread;

  RowPurger(StoredRoutes routes) {
    this.routes = routes;
    this.thread = routes.thread;
  }

  @Override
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
}
