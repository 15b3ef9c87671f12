package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Ports;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.NodeRed;
import linetally.simulator.rig.Service;
import org.junit.jupiter.api.Test;

/** Runs the code of docs/recipes.md, each recipe twice. */
class RecipesInterop extends PlantScenario {
  private Map<String, String> environment() {
    return Map.of(
        "AGENT",
        site.agent.url().toString(),
        "TOKEN",
        site.command(0, "user", "add", "line", "--role", "producer").strip());
  }

  @Test
  void curl() throws Exception {
    start(RouteSetup.MQTT5);
    Map<String, String> environment = environment();
    String[] recipe = {
      "env",
      "AGENT=" + environment.get("AGENT"),
      "TOKEN=" + environment.get("TOKEN"),
      "sh",
      "-ec",
      Docs.blocks("recipes", "sh").get(0)
    };
    assertThat(Servers.run(recipe)).contains("0601994566/op40");
    site.awaitCounts("confirmed 1");
    assertThat(Jsons.parse(Servers.run(recipe)).path("state").asText()).isEqualTo("confirmed");
    assertThat(plant.store().writes()).isEqualTo(1);
  }

  @Test
  void nodeRed() throws Exception {
    start(RouteSetup.MQTT5);
    List<String> functions = Docs.blocks("recipes", "js");
    ObjectNode request =
        Jsons.object()
            .put("type", "http request")
            .put("method", "use")
            .put("ret", "obj")
            .put("url", "");
    ArrayNode flow =
        NodeRed.chain(
            Jsons.object().put("type", "http in").put("method", "post").put("url", "/part"),
            NodeRed.function(functions.get(0)),
            request,
            NodeRed.function(functions.get(1)),
            request,
            NodeRed.function("msg.headers = {}; return msg;"),
            Jsons.object().put("type", "http response"));
    int port = Ports.free();
    try (Service nodeRed =
        NodeRed.service(
            Path.of("src/test/node/node_modules/node-red"), folder, port, flow, "Started flows")) {
      nodeRed.environment().putAll(environment());
      nodeRed.start();
      Callable<JsonNode> run =
          () ->
              new Http("http://127.0.0.1:" + port, "")
                  .send(
                      "POST",
                      "/part",
                      "{\"serial\":\"0601994566\",\"operation\":\"op40\"}",
                      "Content-Type",
                      "application/json")
                  .body();
      assertThat(run.call().path("id").asText()).isEqualTo("0601994566/op40");
      site.awaitCounts("confirmed 1");
      assertThat(run.call().path("state").asText()).isEqualTo("confirmed");
      assertThat(plant.store().writes()).isEqualTo(1);
    }
  }
}
