package linetally.agent.web.console;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import linetally.agent.balance.Balance;
import linetally.agent.balance.BalanceSettings;
import linetally.agent.balance.Balances;
import linetally.agent.balance.Discrepancy;
import linetally.agent.balance.Period;
import linetally.agent.review.files.export.BalanceWorkbook;
import linetally.agent.web.server.AgentServices;
import linetally.agent.web.server.Downloads;

/** Choosing a period, and its balance. */
record BalancePages(AgentServices services) {
  private static final int SHOWN = 200;

  void choose(PageContext context) {
    choose(context, 200);
  }

  private void choose(PageContext context, int status) {
    BalanceSettings settings = services.balances().settings();
    LocalDate today = LocalDate.now(settings.zone());
    context.put(
        "shifts", Lists.reverse(settings.begun(Instant.now(), 2)).stream().limit(6).toList());
    context.put("quantity", settings.quantity());
    context.put("from", context.field("from").isEmpty() ? today + "T00:00" : context.field("from"));
    context.put(
        "to", context.field("to").isEmpty() ? today.plusDays(1) + "T00:00" : context.field("to"));
    context.render(status, "periods");
  }

  void start(PageContext context) throws IOException {
    try {
      Period period = services.balances().settings().period(context::field);
      context.redirect(
          "/balance/" + services.balances().start(period, context.field("quantity")).id());
    } catch (IllegalArgumentException e) {
      choose(context.with(new Notice(false, String.valueOf(e.getMessage()))), 422);
    }
  }

  private Balances.Job job(PageContext context) {
    return services
        .balances()
        .job(context.http().pathParam("id"))
        .orElseThrow(() -> new PageError(404, "That balance is no longer kept. Draw it again."));
  }

  void show(PageContext context) throws IOException {
    Balances.Job job = job(context);
    Optional<Balance> done = job.await(Duration.ofMillis(100));
    if (done.isEmpty()) {
      context.put("progress", job.progress()).render(200, "drawing");
      return;
    }
    List<Discrepancy> discrepancies = new ArrayList<>();
    while (discrepancies.size() < Math.min(SHOWN, done.get().discrepancyCount())) {
      discrepancies.add(done.get().discrepancy(discrepancies.size()));
    }
    context.put("balance", done.get());
    context.put("discrepancies", discrepancies);
    context.put("id", job.id());
    context.render(200, "balance");
  }

  void workbook(PageContext context) throws IOException {
    Balance balance = job(context).follow(progress -> {});
    LocalDate day = LocalDate.ofInstant(balance.period().from(), context.formats().zone());
    String name = services.agent() + "-balance-" + day + ".xlsx";
    BalanceWorkbook.write(balance, services.agent(), Downloads.start(context.http(), name));
  }
}
