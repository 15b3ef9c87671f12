package linetally.agent.ledger.derby;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.zip.Deflater;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.NewEvent;
import linetally.agent.ledger.RecordResult;

/** Tells new events from known ones, and appends the new. It runs on the ledger's thread. */
final class Recorder {
  private static final String BY_ACTION_ID =
      "SELECT event_key, content_hash FROM event_id --DERBY-PROPERTIES"
          + " constraint=event_by_action_id\n"
          + " WHERE action_id = ?";

  private final Deflater packer = new Deflater(Deflater.BEST_SPEED);
  private final List<StoredRoute> routes;
  private final Function<String, StoredRoute> byName;

  Recorder(List<StoredRoute> routes, Function<String, StoredRoute> byName) {
    this.routes = routes;
    this.byName = byName;
  }

  List<RecordResult> admit(Sql sql, List<NewEvent> arrivals) throws SQLException {
    List<RecordResult> admissions = new ArrayList<>(arrivals.size());
    for (NewEvent newEvent : arrivals) {
      admissions.add(admit(sql, newEvent));
    }
    for (StoredRoute route : routes) {
      route.flush(sql);
    }
    return admissions;
  }

  private RecordResult admit(Sql sql, NewEvent newEvent) throws SQLException {
    if (newEvent.corrects().isPresent() && key(sql, newEvent.corrects().get()).isEmpty()) {
      return RecordResult.CORRECTS_UNKNOWN;
    }
    byte[] actionId = newEvent.event().actionId().toBytes();
    if (!byName
        .apply(newEvent.route())
        .append(sql, newEvent.event(), newEvent.contentHash().asBytes(), newEvent.terms())) {
      return compare(sql, newEvent);
    }
    if (newEvent.hold() != null) {
      byName.apply(newEvent.route()).hold(sql, newEvent.event(), newEvent.hold(), packer);
    }
    if (newEvent.corrects().isPresent()) {
      sql.update(
          "INSERT INTO correction (corrected, correcting) VALUES (?, ?)",
          newEvent.corrects().get().toBytes(),
          actionId);
    }
    return RecordResult.RECORDED;
  }

  static RecordResult compare(Sql sql, NewEvent newEvent) throws SQLException {
    return sql.first(BY_ACTION_ID, row -> row.getBytes(2), newEvent.event().actionId().toBytes())
        .map(
            earlier ->
                Arrays.equals(earlier, newEvent.contentHash().asBytes())
                    ? RecordResult.REPEAT
                    : RecordResult.CONFLICT)
        .orElse(RecordResult.RECORDED);
  }

  static Optional<Long> key(Sql sql, ActionId actionId) throws SQLException {
    return sql.first(BY_ACTION_ID, row -> row.getLong(1), actionId.toBytes());
  }
}
