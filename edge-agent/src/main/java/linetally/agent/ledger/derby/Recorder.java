package linetally.agent.ledger.derby;

import com.google.common.hash.HashCode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.Deflater;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.NewEvent;
import linetally.agent.ledger.RecordResult;

/** Tells new events from known ones, and appends the new. It runs on the ledger's thread. */
final class Recorder {
  static final String BY_ACTION_ID =
      "SELECT event_key, content_hash FROM event_id --DERBY-PROPERTIES"
          + " constraint=event_by_action_id\n"
          + " WHERE action_id = ?";

  static final String ADD_ID =
      "INSERT INTO event_id (action_id, content_hash, event_key) VALUES (?, ?, ?)";
  static final String ADD_CORRECTION =
      "INSERT INTO correction (corrected, correcting) VALUES (?, ?)";

  private final Deflater packer = new Deflater(Deflater.BEST_SPEED);
  private final StoredRoutes routes;

  Recorder(StoredRoutes routes) {
    this.routes = routes;
  }

  List<RecordResult> record(Sql sql, List<NewEvent> newEvents) throws SQLException {
    List<RecordResult> results = new ArrayList<>(newEvents.size());
    for (NewEvent newEvent : newEvents) {
      results.add(record(sql, newEvent));
    }
    for (StoredRoute route : routes.all()) {
      route.flush(sql);
    }
    return results;
  }

  private RecordResult record(Sql sql, NewEvent newEvent) throws SQLException {
    if (newEvent.corrects().isPresent() && key(sql, newEvent.corrects().get()).isEmpty()) {
      return RecordResult.CORRECTS_UNKNOWN;
    }
    ActionId actionId = newEvent.event().actionId();
    long firstKey = routes.named(newEvent.deliveries().get(0).route()).nextKey();
    if (!sql.insert(ADD_ID, actionId.toBytes(), newEvent.contentHash().asBytes(), firstKey)) {
      RecordResult known = compare(sql, newEvent);
      if (known == RecordResult.RECORDED) {
        throw new Damage("the id of event " + newEvent.event().actionId() + " cannot be read");
      }
      return known;
    }
    for (NewEvent.OnRoute delivery : newEvent.deliveries()) {
      StoredRoute route = routes.named(delivery.route());
      if (route.nextKey() != firstKey && !AlsoRows.add(sql, firstKey, route.nextKey(), actionId)) {
        throw new Damage("a delivery of the new event " + actionId + " is there already");
      }
      route.append(sql, newEvent, firstKey);
      if (delivery.hold() != null) {
        route.hold(sql, newEvent.event(), delivery.hold(), packer);
      }
    }
    if (newEvent.corrects().isPresent()) {
      sql.update(
          ADD_CORRECTION,
          newEvent.corrects().get().toBytes(),
          newEvent.event().actionId().toBytes());
    }
    return RecordResult.RECORDED;
  }

  static RecordResult compare(Sql sql, NewEvent newEvent) throws SQLException {
    return sql.first(BY_ACTION_ID, row -> row.getBytes(2), newEvent.event().actionId().toBytes())
        .map(earlier -> newEvent.contentHash().equals(HashCode.fromBytes(earlier)))
        .map(same -> same ? RecordResult.REPEAT : RecordResult.CONFLICT)
        .orElse(RecordResult.RECORDED);
  }

  static Optional<Long> key(Sql sql, ActionId actionId) throws SQLException {
    return sql.first(BY_ACTION_ID, row -> row.getLong(1), actionId.toBytes());
  }
}
