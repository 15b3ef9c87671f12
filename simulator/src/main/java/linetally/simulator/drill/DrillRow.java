package linetally.simulator.drill;

import java.util.ArrayList;
import java.util.List;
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
    boolean mqtt,
    String title,
    @Nullable RetryStrategy strategy,
    String target,
    @Nullable String store) {
  static final long SEND_TIMEOUT = 800;
  static final long SYNC_DELAY = 500;

  /** A late write takes longer than the timeout and the usual sync delay together. */
  static final long LATE = 2_000;

  static List<DrillRow> all() {
    List<DrillRow> lanes = new ArrayList<>();
    String usual = "sync-delay: " + SYNC_DELAY + "ms";
    for (boolean mqtt : new boolean[] {true, false}) {
      String prefix = mqtt ? "mqtt-" : "opcua-";
      lanes.add(new DrillRow(prefix + "presence", mqtt, "default (presence)", null, "", usual));
      lanes.add(
          new DrillRow(
              prefix + "ordered",
              mqtt,
              "confidence: ordered",
              null,
              "",
              usual + ", confidence: ordered"));
      // A bound has to be true, so this one lies beyond what stalls and late writes can add up to.
      lanes.add(
          new DrillRow(
              prefix + "bounded",
              mqtt,
              "confidence: bounded",
              null,
              "",
              "sync-delay: 6s, confidence: bounded"));
      lanes.add(
          new DrillRow(
              prefix + "forever",
              mqtt,
              "deduplicates: forever",
              null,
              ", deduplicates: forever",
              usual));
      if (!mqtt) {
        lanes.add(
            new DrillRow(
                prefix + "expiring",
                false,
                "deduplicates: 24h",
                null,
                ", deduplicates: 24h",
                usual));
        lanes.add(
            new DrillRow(
                prefix + "reply", false, "entry-id, no store", null, ", entry-id: EntryId", null));
      }
      for (RetryStrategy strategy : RetryStrategy.values()) {
        lanes.add(
            new DrillRow(prefix + strategy.name(), mqtt, strategy.title(), strategy, "", null));
      }
    }
    return lanes;
  }

  boolean uniqueKey() {
    return target.contains("deduplicates");
  }

  /** Whether the route must end with no case. */
  boolean mendsEverything() {
    return target.contains("forever");
  }

  String url(Plant plant) {
    return mqtt ? plant.mqttUrl() : plant.opcuaUrl();
  }

  String connections(Plant plant) {
    return "  %s: {type: %s, url: \"%s\"}\n  %s-store: {type: http, url: \"%s\"}\n"
        .formatted(
            name, mqtt ? "mqtt" : "opcua, security: none", url(plant), name, plant.httpUrl());
  }

  String route() {
    String where =
        mqtt
            ? "type: mqtt, topic: ulm/parts"
            : "type: opcua-method, object: \"nsu=urn:plant;s=Line\", method:"
                + " \"nsu=urn:plant;s=Record\", arguments: [\"{action_id}\", \"{data.serial}\","
                + " \"{data.quantity}\"]";
    return "  - name: %s\n    match: {source: %s}\n    send-timeout: %dms\n    target: {connection: %s, %s%s}\n"
            .formatted(name, name, SEND_TIMEOUT, name, where, target)
        + (store == null
            ? ""
            : "    store: {type: http, connection: %s-store, path: \"/entries?action_id={action_ids}\", entries: /entries, %s}\n"
                .formatted(name, store));
  }
}
