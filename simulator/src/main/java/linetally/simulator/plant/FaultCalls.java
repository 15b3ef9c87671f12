package linetally.simulator.plant;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.util.Optional;

/** The HTTP calls behind {@code plc-simulator fault} and {@code make}. */
record FaultCalls(Plant plant) {
  /**
   * {@code GET /faults} lists them. A POST first switches one, or gives {@code clear}, {@code
   * reset} or {@code renumber}.
   */
  void faults(HttpExchange exchange) throws IOException {
    if (exchange.getRequestMethod().equals("POST") && !apply(Web.body(exchange))) {
      Web.answer(exchange, 400, Jsons.object().put("detail", "There is no such fault."));
      return;
    }
    ObjectNode json = Jsons.object();
    for (Fault fault : Fault.values()) {
      ObjectNode one =
          json.putObject(fault.word())
              .put("on", plant.faults().isOn(fault))
              .put("hits", plant.faults().hits(fault));
      plant
          .faults()
          .rule(fault)
          .filter(rule -> fault.perWrite())
          .ifPresent(
              rule ->
                  one.put("count", rule.count())
                      .put("rate", rule.rate())
                      .put("match", rule.match()));
    }
    Web.answer(exchange, 200, json);
  }

  /**
   * {@code GET /line} tells of each station. A POST first orders {@code parts} more of each, or of
   * one {@code station}.
   */
  void line(HttpExchange exchange) throws IOException {
    if (exchange.getRequestMethod().equals("POST")) {
      JsonNode order = Web.body(exchange);
      int parts = Math.max(0, order.path("parts").asInt());
      long partTime = Math.max(0, order.path("part_time").asLong());
      if (!order.hasNonNull("station")) {
        plant.plc().order(parts, partTime);
      } else if (!plant.plc().order(order.path("station").asText(), parts, partTime)) {
        Web.answer(exchange, 400, Jsons.object().put("detail", "There is no such station."));
        return;
      }
    }
    Web.answer(exchange, 200, Jsons.MAPPER.valueToTree(plant.plc().tallies()));
  }

  private boolean apply(JsonNode order) throws IOException {
    String name = order.path("fault").asText();
    Optional<Fault> fault = Fault.named(name);
    Faults.Rule always = Faults.Rule.ALWAYS;
    if (name.equals("clear")) {
      plant.faults().off(Fault.values());
    } else if (name.equals("renumber")) {
      plant.renumber();
    } else if (name.equals("reset")) {
      plant.plc().reset();
    } else if (fault.isEmpty()) {
      return false;
    } else if (order.path("off").asBoolean()) {
      plant.faults().off(fault.get());
    } else {
      plant
          .faults()
          .on(
              fault.get(),
              new Faults.Rule(
                  order.path("count").asLong(always.count()),
                  order.path("rate").asDouble(always.rate()),
                  order.path("match").asText(always.match()),
                  order.path("delay").asLong(always.delay())));
    }
    return true;
  }
}
