package linetally.simulator.bench;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Ports;
import linetally.simulator.plant.ReferenceStore;
import linetally.simulator.rig.Mosquitto;
import linetally.simulator.rig.Scratch;
import linetally.simulator.rig.Service;

/**
 * What every gateway is measured against: Mosquitto, a consumer, and the simulated store and PLC.
 */
final class Line implements AutoCloseable {
  final Scratch folder = Scratch.create("bench");
  final int mqttPort = Ports.free();
  final AtomicInteger made = new AtomicInteger();
  final Plant plant;
  private final Service broker;
  final Consumer consumer;

  /** Starts one whose broker has its default settings, but for a longer queue. */
  Line(boolean opcua) throws IOException {
    this(opcua, "");
  }

  Line(boolean opcua, String brokerSettings) throws IOException {
    broker =
        Mosquitto.start(
            folder.path(),
            mqttPort,
            "allow_anonymous true\nmax_queued_messages 1000000\n" + brokerSettings);
    plant = Plant.start(Plant.Settings.loopback(false, opcua, false, 1));
    consumer = new Consumer(mqttPort, plant.store());
  }

  /** A route with the default policy, to Mosquitto and read back over HTTP. */
  String mqttRoute(String syncDelay) {
    return mqttRoute(syncDelay, mqttPort, plant.httpUrl());
  }

  static String mqttRoute(String syncDelay, int brokerPort, String storeUrl) {
    return """
    connections:
      broker: {type: mqtt, url: "tcp://127.0.0.1:%d"}
      mes: {type: http, url: "%s"}
    routes:
      - name: parts
        target: {type: mqtt, connection: broker, topic: "ulm/{type}"}
        store: {type: http, connection: mes, path: "/entries?action_id={action_ids}", entries: /entries, sync-delay: %s}
    """
        .formatted(brokerPort, storeUrl, syncDelay);
  }

  /** The same by method calls, both ways. */
  String opcuaRoute(String syncDelay) {
    return """
    connections:
      plc: {type: opcua, url: "%s", security: none}
    routes:
      - name: parts
        target: {type: opcua-method, connection: plc, object: "nsu=urn:plant;s=Line", method: "nsu=urn:plant;s=Record",
                 arguments: ["{action_id}", "{data.serial}", "{data.quantity}"]}
        store: {type: opcua-method, connection: plc, object: "nsu=urn:plant;s=Line", method: "nsu=urn:plant;s=Lookup", sync-delay: %s}
    """
        .formatted(plant.opcuaUrl(), syncDelay);
  }

  /** A figure counts only if the store got each event once. */
  void checkDelivered() throws IOException {
    if (plant.store().writes() != made.get()
        || plant.store().actionIds() != Math.min(made.get(), ReferenceStore.CAPACITY)) {
      throw new IOException(
          "%d events were made, and the store got %d writes."
              .formatted(made.get(), plant.store().writes()));
    }
  }

  @Override
  public void close() throws IOException {
    consumer.close();
    broker.close();
    plant.close();
    folder.close();
  }
}
