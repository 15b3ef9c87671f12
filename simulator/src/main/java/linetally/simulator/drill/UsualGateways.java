package linetally.simulator.drill;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Web;
import linetally.simulator.rig.Http;

/** The process in which the drill's usual gateways run, so that it can kill them. */
public final class UsualGateways {
  private UsualGateways() {}

  /**
   * Serves the rows that the plan names, and keeps their queues beside it. It runs until it is
   * killed.
   */
  public static void serve(Path plan) throws IOException {
    JsonNode settings = Jsons.parse(Files.readString(plan));
    Map<String, Outbox> outboxes = new HashMap<>();
    for (JsonNode row : settings.path("rows")) {
      Outbox outbox = new Outbox(requireNonNull(plan.getParent()), row.path("name").asText());
      outboxes.put(row.path("name").asText(), outbox);
      new Thread(
              new UsualGateway(
                      RetryStrategy.valueOf(row.path("way").asText()),
                      row.path("url").asText(),
                      new Http(row.path("store").asText(), ""),
                      outbox)
                  ::run)
          .start();
    }
    Web web =
        new Web(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), settings.path("port").asInt()));
    web.on(
        "/v1/events",
        exchange -> {
          JsonNode batch = Web.body(exchange);
          requireNonNull(outboxes.get(batch.path(0).path("source").asText())).add(batch);
          ObjectNode answer = Jsons.object();
          ArrayNode results = answer.putArray("results");
          batch.forEach(
              event ->
                  results
                      .addObject()
                      .put("status", 201)
                      .put("action_id", event.path("id").asText()));
          Web.answer(exchange, 200, answer);
        });
    web.on(
        "/again",
        exchange -> {
          int last = Web.body(exchange).path("last").asInt();
          for (Outbox outbox : outboxes.values()) {
            outbox.sendAgain(last);
          }
          Web.answer(exchange, 200, Jsons.object());
        });
    web.on(
        "/waiting",
        exchange ->
            Web.answer(
                exchange,
                200,
                IntNode.valueOf(outboxes.values().stream().mapToInt(Outbox::waiting).sum())));
    new CompletableFuture<>().join();
  }
}
