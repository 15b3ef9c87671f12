package linetally.simulator.drill;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import linetally.simulator.plant.Plant;
import org.jspecify.annotations.Nullable;

/**
 * One row of the drill: a way to deliver, with a plant of its own.
 *
 * @param strategy absent for a route of the agent
 * @param target what the route's target declares, as YAML
 * @param store what its store declares, or absent for no store
 */
record DrillRow(
    String name,
    Via via,
    String title,
    @Nullable RetryStrategy strategy,
    String target,
    @Nullable String store) {
  /** What it writes to. */
  enum Via {
    MQTT("MQTT"),
    OPCUA("OPC UA"),
    HTTP("HTTP"),
    SQL("SQL");
    final String title;

    Via(String title) {
      this.title = title;
    }
  }

  static final long SEND_TIMEOUT = 800;
  static final long SYNC_DELAY = 500;

  /** A late write takes longer than the timeout and the usual sync delay together. */
  static final long LATE = 2_000;

  static List<DrillRow> all() {
    List<DrillRow> rows = new ArrayList<>();
    String usual = "sync-delay: " + SYNC_DELAY + "ms";
    for (boolean mqtt : new boolean[] {true, false}) {
      Via via = mqtt ? Via.MQTT : Via.OPCUA;
      String prefix = mqtt ? "mqtt-" : "opcua-";
      rows.add(new DrillRow(prefix + "presence", via, "default (presence)", null, "", usual));
      rows.add(
          new DrillRow(
              prefix + "ordered",
              via,
              "confidence: ordered",
              null,
              "",
              usual + ", confidence: ordered"));
      // A bound has to be true, so this one lies beyond what stalls and late writes can add up to.
      rows.add(
          new DrillRow(
              prefix + "bounded",
              via,
              "confidence: bounded",
              null,
              "",
              "sync-delay: 6s, confidence: bounded"));
      rows.add(
          new DrillRow(
              prefix + "forever",
              via,
              "deduplicates: forever",
              null,
              ", deduplicates: forever",
              usual));
      if (!mqtt) {
        rows.add(
            new DrillRow(
                prefix + "expiring", via, "deduplicates: 24h", null, ", deduplicates: 24h", usual));
        rows.add(
            new DrillRow(
                prefix + "reply", via, "entry-id, no store", null, ", entry-id: EntryId", null));
      }
      for (RetryStrategy strategy : RetryStrategy.values()) {
        rows.add(new DrillRow(prefix + strategy.name(), via, strategy.title(), strategy, "", null));
      }
    }
    RetryStrategy retry = RetryStrategy.RETRY_ON_ERROR;
    rows.add(new DrillRow("http-presence", Via.HTTP, "default (presence)", null, "", usual));
    rows.add(
        new DrillRow(
            "http-forever",
            Via.HTTP,
            "deduplicates: forever",
            null,
            ", deduplicates: forever",
            usual));
    rows.add(new DrillRow("http-retry", Via.HTTP, retry.title(), retry, "", null));
    rows.add(new DrillRow("sql_guard", Via.SQL, "default (guard table)", null, "", null));
    rows.add(new DrillRow("sql_retry", Via.SQL, retry.title(), retry, "", null));
    return rows;
  }

  boolean mqtt() {
    return via == Via.MQTT;
  }

  boolean uniqueKey() {
    return target.contains("deduplicates");
  }

  /** Whether the route must end with no case. */
  boolean mendsEverything() {
    return target.contains("forever") || via == Via.SQL;
  }

  /** Where it connects to. A SQL row's URL is the database's to give. */
  String url(Plant plant) throws IOException {
    return mqtt() ? plant.mqttUrl() : via == Via.OPCUA ? plant.opcuaUrl() : plant.relayedHttpUrl();
  }

  String connections(Plant plant, String url) {
    String type = via == Via.OPCUA ? "opcua, security: none" : via.name().toLowerCase(Locale.ROOT);
    return "  %s: {type: %s, url: \"%s\"}\n  %s-store: {type: http, url: \"%s\"}\n"
        .formatted(name, type, url, name, plant.httpUrl());
  }

  String route() {
    String where =
        switch (via) {
          case MQTT -> "type: mqtt, topic: ulm/parts";
          case OPCUA ->
              "type: opcua-method, object: \"nsu=urn:plant;s=Line\", method:"
                  + " \"nsu=urn:plant;s=Record\", arguments: [\"{action_id}\", \"{data.serial}\","
                  + " \"{data.quantity}\"]";
          case HTTP -> "type: http, path: /bookings";
          case SQL ->
              "type: sql, statement: \"INSERT INTO booking (serial, pieces) VALUES (:serial,"
                  + " :pieces)\", parameters: {serial: \"{data.serial}\", pieces:"
                  + " \"{data.quantity}\"}";
        };
    return "  - name: %s\n    match: {source: %s}\n    send-timeout: %dms\n    target: {connection: %s, %s%s}\n"
            .formatted(name, name, SEND_TIMEOUT, name, where, target)
        + (store == null
            ? ""
            : "    store: {type: http, connection: %s-store, path: \"/entries?action_id={action_ids}\", entries: /entries, %s}\n"
                .formatted(name, store));
  }
}
