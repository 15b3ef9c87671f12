package linetally.agent.ledger.derby;

import static linetally.agent.ledger.derby.EventKeys.BLOCK;

import com.google.common.collect.Iterables;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.PurgedEvent;
import linetally.agent.ledger.PurgedEvents;
import linetally.agent.rules.History;

/** {@link PurgedEvents} in Derby. */
final class PurgedRows implements PurgedEvents {
  private static final String IDS =
      "SELECT action_id, content_hash, event_key FROM event_id --DERBY-PROPERTIES"
          + " constraint=event_by_action_id\n"
          + " WHERE action_id ";

  private record Id(ActionId actionId, String contentHash, long key) {}

  private final StoredRoutes routes;
  private final LedgerThread thread;

  PurgedRows(StoredRoutes routes) {
    this.routes = routes;
    this.thread = routes.thread;
  }

  @Override
  public long between(String name, Instant from, Instant to) {
    int route = routes.named(name).number();
    String query =
        "SELECT events FROM purged --DERBY-PROPERTIES constraint=purged_by_time\n"
            + " WHERE route = ? AND quarter BETWEEN ? AND ?";
    long first = Math.floorDiv(from.toEpochMilli(), RowPurger.QUARTER);
    long last = Math.floorDiv(to.toEpochMilli() - 1, RowPurger.QUARTER);
    return thread
        .list(1, query, Integer.MAX_VALUE, row -> row.getLong(1), route, first, last)
        .stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  @Override
  public Optional<PurgedEvent> find(ActionId actionId) {
    return deliveries(actionId).stream().filter(one -> !one.also()).findFirst();
  }

  @Override
  public List<PurgedEvent> deliveries(ActionId actionId) {
    return thread.run(
        1, sql -> leftOf(sql, sql.list(IDS + "= ?", 1, PurgedRows::id, actionId.toBytes())));
  }

  @Override
  public void each(Consumer<PurgedEvent> visitor) {
    for (byte[] after = new byte[16]; ; ) {
      List<Id> ids =
          thread.list(BLOCK, IDS + "> ? ORDER BY action_id", BLOCK, PurgedRows::id, after);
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
