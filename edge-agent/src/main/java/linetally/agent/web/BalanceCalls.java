package linetally.agent.web;

import java.io.IOException;
import java.time.Instant;
import linetally.agent.balance.Balance;
import linetally.agent.balance.Balances;
import linetally.agent.event.Json;
import linetally.agent.exchange.BalanceWorkbook;
import linetally.agent.rules.Words;

/** The calls that draw and read a balance. */
record BalanceCalls(Balances balances, String agent) {
  private Balances.Job start(Exchange exchange) throws IOException {
    try {
      return balances.start(
          balances
              .settings()
              .period(
                  exchange.text("from"),
                  exchange.text("to"),
                  exchange.text("shift"),
                  exchange.text("date"),
                  Instant.now()),
          exchange.text("quantity"));
    } catch (IllegalArgumentException e) {
      throw new Problem(400, String.valueOf(e.getMessage()));
    }
  }

  void draw(Exchange exchange) {
    try {
      answer(exchange, start(exchange));
    } catch (IOException e) {
      throw new Problem(503, String.valueOf(e.getMessage()));
    }
  }

  void drawWithProgress(Exchange exchange) {
    exchange.work(
        progress -> {
          Balances.Job job = start(exchange);
          return Json.object()
              .put("id", job.id())
              .put("result", Words.of(job.follow(progress).verdict().result()));
        });
  }

  void read(Exchange exchange) {
    try {
      answer(
          exchange,
          balances
              .job(exchange.context().pathParam("id"))
              .orElseThrow(
                  () -> new Problem(404, "That balance is no longer kept. Draw it again.")));
    } catch (IOException e) {
      throw new Problem(503, String.valueOf(e.getMessage()));
    }
  }

  private void answer(Exchange exchange, Balances.Job job) throws IOException {
    Balance balance = job.follow(progress -> {});
    if (exchange.text("format").equals("xlsx")) {
      BalanceWorkbook.write(
          balance, agent, Downloads.start(exchange.context(), agent + "-balance.xlsx"));
    } else {
      balance.writeJson(
          Json.object().put("id", job.id()),
          exchange.context().contentType("application/json").res().getOutputStream());
    }
  }
}
