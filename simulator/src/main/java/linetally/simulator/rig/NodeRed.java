package linetally.simulator.rig;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import linetally.simulator.plant.Jsons;

/** Runs a flow in Node-RED, on loopback and without its editor. */
public final class NodeRed {
  private NodeRed() {}

  public static ObjectNode function(String code) {
    return Jsons.object().put("type", "function").put("func", code).put("outputs", 1);
  }

  /** A flow in which each node is wired to the next. Their ids are n0, n1 and so on. */
  public static ArrayNode chain(ObjectNode... nodes) {
    ArrayNode flow = Jsons.MAPPER.createArrayNode();
    for (int i = 0; i < nodes.length; i++) {
      ObjectNode node = nodes[i].deepCopy().put("id", "n" + i).put("z", "flow");
      ArrayNode wires = node.putArray("wires");
      if (i + 1 < nodes.length) {
        wires.addArray().add("n" + (i + 1));
      }
      flow.add(node);
    }
    return flow.add(Jsons.object().put("id", "flow").put("type", "tab"));
  }

  /**
   * Prepares it.
   *
   * @param installed the folder of the npm package
   * @param ready what its log says once it is
   */
  public static Service service(Path installed, Path folder, int port, ArrayNode flow, String ready)
      throws IOException {
    if (!Files.exists(installed.resolve("red.js"))) {
      throw new IOException(
          installed + " is not Node-RED's folder. Install it with: npm install node-red@4.1.18");
    }
    Path home = Files.createDirectories(folder.resolve("node-red"));
    Path flows = Files.writeString(home.resolve("flows.json"), flow.toString());
    Path settings =
        Files.writeString(
            home.resolve("settings.js"),
            "module.exports = {uiHost: '127.0.0.1', uiPort: "
                + port
                + ", httpAdminRoot: false, telemetry: {enabled: false}, credentialSecret: false};");
    Path log = folder.resolve("node-red.log");
    return new Service(
        List.of(
            "node",
            installed.resolve("red.js").toAbsolutePath().toString(),
            "--userDir",
            home.toString(),
            "--settings",
            settings.toString(),
            flows.toString()),
        log,
        () -> Files.readString(log).contains(ready));
  }
}
