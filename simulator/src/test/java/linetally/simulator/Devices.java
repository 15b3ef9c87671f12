package linetally.simulator;

import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;

/** Devices that publish to a broker. */
public final class Devices {
  private Devices() {}

  public static MqttClient connect(String url, String clientId) throws MqttException {
    MqttClient device = new MqttClient(url, clientId, new MemoryPersistence());
    MqttConnectOptions options = new MqttConnectOptions();
    // Paho frees a place in its window only some time after the publish has returned.
    options.setMaxInflight(10_000);
    device.connect(options);
    return device;
  }
}
