package linetally.agent.web.console;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Optional;
import java.util.stream.Stream;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.Revision;
import linetally.agent.review.balance.Balance;
import linetally.agent.review.balance.Balances;
import linetally.agent.review.balance.Period;
import linetally.agent.review.files.export.BalanceWorkbook;
import linetally.agent.rules.State;
import linetally.agent.support.text.Phrase;
import linetally.agent.support.text.Refusal;
import linetally.agent.web.server.AgentServices;
import linetally.agent.web.server.Downloads;

/** Choosing a period, its balance, and what a lead does about it. */
public record BalancePages(AgentServices services, GapsPage gaps) {
  /** Of each kind of remark, so that no kind hides another. */
  public static final int SHOWN = 50;

  private static final int SHIFTS = 9;

  /** A shift to choose, with its last signature or change. */
  public record Shift(Period period, Optional<Revision> last) {}

  void choose(PageContext context) {
    Balances balances = services.balances();
    context.put(
        "shifts",
        Lists.reverse(balances.settings().begun(Instant.now(), 7)).stream()
            .limit(SHIFTS)
            .map(
                shift ->
                    new Shift(shift, Streams.findLast(balances.signatures().of(shift).stream())))
            .toList());
    context.put("differing", balances.differing()).put("quantity", balances.settings().quantity());
    context.put("today", LocalDate.now(context.language().zone())).render("periods");
  }

  /** The address says what to draw, so a balance that is no longer kept is simply drawn again. */
  private Balances.Job job(PageContext context) throws IOException {
    Optional<Balances.Job> kept = services.balances().job(context.parameter("drawn"));
    return kept.isPresent()
        ? kept.get()
        : services.balances().start(period(context), context.parameter("quantity"));
  }

  private Period period(PageContext context) {
    try {
      return services.balances().settings().period(context::parameter);
    } catch (IllegalArgumentException e) {
      throw e instanceof Refusal ? e : new Refusal("plain", String.valueOf(e.getMessage()));
    }
  }

  private static String query(PageContext context, String drawn) {
    return Links.query(
        Stream.concat(
                Stream.of("from", "to", "shift", "date", "quantity")
                    .flatMap(name -> Stream.of(name, context.parameter(name))),
                Stream.of("drawn", drawn))
            .toArray(String[]::new));
  }

  void show(PageContext context) throws IOException {
    Balances.Job job;
    try {
      job = job(context);
    } catch (Refusal e) {
      choose(context.with(Notice.bad(e.phrase())));
      return;
    }
    if (!job.id().equals(context.parameter("drawn"))) {
      context.redirect("/balance/period" + query(context, job.id()));
      return;
    }
    Optional<Balance> done = job.await(Duration.ofMillis(200));
    if (done.isEmpty()) {
      // What the last form has done is said once the balance is there.
      context.put("progress", job.progress()).render(200, "drawing");
    } else {
      context.put("balance", done.get()).put("again", "/balance/period" + query(context, ""));
      context.put("workbook", "/balance/workbook" + query(context, job.id())).render("balance");
    }
  }

  void workbook(PageContext context) throws IOException {
    Balance balance = job(context).follow(progress -> {});
    BalanceWorkbook.write(
        balance,
        services.agent(),
        context.language(),
        Downloads.start(context.http(), balance.fileName(services.agent()) + ".xlsx"));
  }

  void act(PageContext context) throws IOException {
    String again = "/balance/period" + query(context, "");
    switch (context.field("action")) {
      case "explain" -> context.done(again, gaps.explained(context));
      case "sign" -> sign(context, again);
      default -> reopen(context);
    }
  }

  /** It is drawn once more, so that nobody signs figures that no longer hold. */
  private void sign(PageContext context, String again) throws IOException {
    Balances.Job job = services.balances().start(period(context), context.parameter("quantity"));
    Balance balance = job.follow(progress -> {});
    if (balance.verdict().comparable() && !balance.digest().equals(context.field("digest"))) {
      context.refuse(
          "/balance/period" + query(context, job.id()), Notice.bad(Phrase.of("sign.changed")));
      return;
    }
    services.balances().sign(balance, context.name(), context.field("note").strip());
    context.done(again, Phrase.of("done.sign"));
  }

  private void reopen(PageContext context) {
    RouteLoop loop = services.loops().get(context.field("route"));
    Delivery delivery =
        ActionId.parse(context.field("event")).stream()
            .flatMap(id -> services.ledger().deliveries(id).stream())
            .filter(one -> one.route().equals(context.field("route")))
            .findFirst()
            .orElse(null);
    if (loop == null || delivery == null || !loop.policy().hasStore()) {
      throw new PageError(404, "event.unknown");
    }
    if (delivery.history().status().state() == State.CONFIRMED) {
      OverviewPage.refuseUnless(
          loop.reopen(delivery.position(), context.name())
              .completeOnTimeout(false, 20, SECONDS)
              .join());
    }
    context.done(Links.of(delivery), Phrase.of("done.reopen"));
  }
}
