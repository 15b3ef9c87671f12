package linetally.simulator.drill;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.paho.mqttv5.common.MqttException;

/** A usual gateway's connection to its target. No kind resends by itself. */
interface Channel {
  /** Sends the events, and returns those that got an error or no answer in time. */
  List<JsonNode> send(List<JsonNode> events);

  void close();

  static Channel open(String url) throws IOException {
    try {
      return url.startsWith("jdbc")
          ? new SqlChannel(url)
          : url.startsWith("http")
              ? new HttpChannel(url)
              : url.startsWith("opc.tcp") ? new OpcUaChannel(url) : new MqttChannel(url);
    } catch (MqttException | UaException | SQLException | CompletionException e) {
      throw new IOException(e);
    }
  }
}
