package linetally.simulator.bench;

import com.fasterxml.jackson.databind.node.ArrayNode;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Ports;
import linetally.simulator.rig.NodeRed;
import linetally.simulator.rig.Service;

/**
 * Node-RED: HTTP in, MQTT out at QoS 1, and the answer once each publish is complete. It has
 * finished with an event once that reaches the consumer.
 */
final class NodeRedGateway extends Gateway {
  private final int port = Ports.free();
  private final Service service;

  NodeRedGateway(Path installed, Line line) throws IOException {
    super(line);
    ArrayNode flow =
        NodeRed.chain(
            Jsons.object().put("type", "http in").put("method", "post").put("url", "/v1/events"),
            NodeRed.function(
                "const all = [].concat(msg.payload); msg.res._res.locals.left = all.length; return"
                    + " [all.map(payload => ({payload, res: msg.res}))];"),
            Jsons.object()
                .put("type", "mqtt out")
                .put("broker", "broker")
                .put("topic", "ulm/part.completed")
                .put("qos", "1")
                .put("retain", "false"),
            Jsons.object()
                .put("type", "complete")
                .set("scope", Jsons.MAPPER.createArrayNode().add("n2")),
            NodeRed.function(
                "return --msg.res._res.locals.left ? null : {res: msg.res, payload: 'ok'};"),
            Jsons.object().put("type", "http response"));
    flow.addObject()
        .put("id", "broker")
        .put("type", "mqtt-broker")
        .put("broker", "127.0.0.1")
        .put("port", line.mqttPort)
        .put("protocolVersion", 4)
        .put("autoConnect", true)
        .put("cleansession", true);
    service = NodeRed.service(installed, line.folder.path(), port, flow, "Connected to broker");
    service.start();
  }

  @Override
  Service service() {
    return service;
  }

  @Override
  Load load() {
    return new Load(URI.create("http://127.0.0.1:" + port), "none", line.made);
  }

  @Override
  boolean done() {
    return true;
  }
}
