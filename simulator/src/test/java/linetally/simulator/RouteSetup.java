package linetally.simulator;

import java.io.IOException;
import linetally.simulator.plant.Plant;

/** The ways in which a route can be wired to the simulated plant. */
enum RouteSetup {
  MQTT5,
  MQTT311,
  OPCUA;

  /** A plant with both a broker and a PLC. */
  static final Plant.Settings WITH_PLC = Plant.Settings.loopback(true, true, false, 1);

  Plant plant(boolean uniqueKey) throws IOException {
    return Plant.start(Plant.Settings.loopback(this != OPCUA, this == OPCUA, uniqueKey, 1));
  }

  /**
   * A configuration with the one route {@code parts}.
   *
   * @param target more of the target's settings, each after a comma
   * @param store the same for the store
   */
  String configuration(Plant plant, String target, String store) {
    String method =
        "type: opcua-method, connection: target, object: \"nsu=urn:plant;s=Line\", method: ";
    return """
    connections:
      target: {%s}
      mes: {type: http, url: "%s"}
    routes:
      - name: parts
        send-timeout: 1s
        target: {%s%s}
        store: {%s, sync-delay: 300ms, timeout: 1s%s}
    """
        .formatted(
            this == OPCUA
                ? "type: opcua, security: none, url: \"" + plant.opcuaUrl() + "\""
                : "type: mqtt, version: "
                    + (this == MQTT5 ? "5" : "3.1.1")
                    + ", url: \""
                    + plant.mqttUrl()
                    + "\"",
            plant.httpUrl(),
            this == OPCUA
                ? method
                    + "\"nsu=urn:plant;s=Record\", arguments: [\"{action_id}\", \"{data.serial}\","
                    + " \"{data.quantity}\"]"
                : "type: mqtt, connection: target, topic: \"ulm/{type}\"",
            target,
            this == OPCUA
                ? method + "\"nsu=urn:plant;s=Lookup\""
                : "type: http, connection: mes, path: \"/entries?action_id={action_ids}\", entries:"
                    + " /entries, compare: [serial, quantity]",
            store);
  }

  /** The one route with no store, which the method's reply confirms. */
  static String withoutStore(Plant plant) {
    return OPCUA.configuration(plant, ", entry-id: EntryId", "").replaceFirst(" +store: .*\n", "");
  }

  /** The route over MQTT 5, with sources on the plant's PLC. In them, @ is its namespace. */
  static String withSources(Plant plant, String sources) {
    return MQTT5
            .configuration(plant, "", "")
            .replace("[serial, quantity]", "[serial]")
            .replace(
                "connections:\n",
                "connections:\n  line: {type: opcua, security: none, url: \""
                    + plant.opcuaUrl()
                    + "\"}\n")
        + "sources: ["
        + sources.replace("@", "nsu=urn:plant;s=")
        + "]\n";
  }
}
