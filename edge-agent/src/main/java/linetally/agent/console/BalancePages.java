package linetally.agent.console;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import linetally.agent.balance.Balance;
import linetally.agent.balance.BalanceSettings;
import linetally.agent.balance.Balances;
import linetally.agent.balance.Period;
import linetally.agent.balance.Remark;
import linetally.agent.exchange.BalanceWorkbook;
import linetally.agent.web.Downloads;
import linetally.agent.web.Served;

/** Choosing a period, and its balance. */
record BalancePages(Served served) {
  private static final int REMARKS = 200;

  void choose(Visit visit) {
    choose(visit, 200);
  }

  private void choose(Visit visit, int status) {
    BalanceSettings settings = served.balances().settings();
    LocalDate today = LocalDate.now(settings.zone());
    visit.render(
        status,
        "periods",
        Map.of(
            "shifts",
            Lists.reverse(settings.begun(Instant.now(), 2)).stream().limit(6).toList(),
            "quantity",
            settings.quantity(),
            "from",
            visit.field("from").isEmpty() ? today + "T00:00" : visit.field("from"),
            "to",
            visit.field("to").isEmpty() ? today.plusDays(1) + "T00:00" : visit.field("to")));
  }

  void start(Visit visit) throws IOException {
    try {
      Period period =
          served
              .balances()
              .settings()
              .period(
                  visit.field("from"),
                  visit.field("to"),
                  visit.field("shift"),
                  visit.field("date"),
                  Instant.now());
      visit.redirect("/balance/" + served.balances().start(period, visit.field("quantity")).id());
    } catch (IllegalArgumentException e) {
      choose(visit.with(new Notice(false, String.valueOf(e.getMessage()))), 422);
    }
  }

  private Balances.Job job(Visit visit) {
    return served
        .balances()
        .job(visit.context().pathParam("id"))
        .orElseThrow(() -> new Refusal(404, "That balance is no longer kept. Draw it again."));
  }

  void show(Visit visit) throws IOException {
    Balances.Job job = job(visit);
    Optional<Balance> done = job.await(Duration.ofMillis(100));
    if (done.isEmpty()) {
      visit.render(200, "drawing", Map.of("progress", job.progress()));
      return;
    }
    List<Remark> remarks = new ArrayList<>();
    while (remarks.size() < Math.min(REMARKS, done.get().remarkCount())) {
      remarks.add(done.get().remark(remarks.size()));
    }
    visit.render(200, "balance", Map.of("balance", done.get(), "remarks", remarks, "id", job.id()));
  }

  void workbook(Visit visit) throws IOException {
    Balance balance = job(visit).follow(progress -> {});
    BalanceWorkbook.write(
        balance,
        served.agent(),
        Downloads.start(
            visit.context(),
            "%s-balance-%s.xlsx"
                .formatted(
                    served.agent(),
                    LocalDate.ofInstant(balance.period().from(), visit.formats().zone()))));
  }
}
