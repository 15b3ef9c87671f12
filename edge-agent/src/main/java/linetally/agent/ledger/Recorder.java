package linetally.agent.ledger;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.zip.Deflater;
import linetally.agent.event.ActionId;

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

  List<Admission> admit(Sql sql, List<Arrival> arrivals) throws SQLException {
    List<Admission> admissions = new ArrayList<>(arrivals.size());
    for (Arrival arrival : arrivals) {
      admissions.add(admit(sql, arrival));
    }
    for (StoredRoute route : routes) {
      route.flush(sql);
    }
    return admissions;
  }

  private Admission admit(Sql sql, Arrival arrival) throws SQLException {
    if (arrival.corrects.isPresent() && key(sql, arrival.corrects.get()).isEmpty()) {
      return Admission.CORRECTS_UNKNOWN;
    }
    byte[] actionId = arrival.event.actionId().toBytes();
    if (!byName
        .apply(arrival.route)
        .append(sql, arrival.event, arrival.contentHash, arrival.part)) {
      return compare(sql, arrival);
    }
    if (arrival.hold != null) {
      byName.apply(arrival.route).hold(sql, arrival.event, arrival.hold, packer);
    }
    if (arrival.corrects.isPresent()) {
      sql.update(
          "INSERT INTO correction (corrected, correcting) VALUES (?, ?)",
          arrival.corrects.get().toBytes(),
          actionId);
    }
    return Admission.RECORDED;
  }

  static Admission compare(Sql sql, Arrival arrival) throws SQLException {
    return sql.first(BY_ACTION_ID, row -> row.getBytes(2), arrival.event.actionId().toBytes())
        .map(
            earlier ->
                Arrays.equals(earlier, arrival.contentHash) ? Admission.REPEAT : Admission.CONFLICT)
        .orElse(Admission.RECORDED);
  }

  static Optional<Long> key(Sql sql, ActionId actionId) throws SQLException {
    return sql.first(BY_ACTION_ID, row -> row.getLong(1), actionId.toBytes());
  }
}
