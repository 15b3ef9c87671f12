package linetally.agent.review.balance;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import linetally.agent.adapter.spi.Store;
import linetally.agent.ledger.Backlog;
import linetally.agent.ledger.Gaps;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.EntryMatcher;
import linetally.agent.rules.State;
import linetally.agent.source.SkippedCounts;
import linetally.agent.source.SourceContext;
import linetally.agent.source.polling.SourceRunner;
import linetally.agent.support.Async;
import linetally.agent.support.Clocks;
import linetally.agent.support.Failures;
import linetally.agent.support.text.Phrase;
import org.apache.commons.io.IOUtils;

/** Draws balances, one at a time, and keeps the last few for their readers. */
public final class Balances implements AutoCloseable {
  private static final int KEPT = 8;
  private static final int MAX_WAITING = 4;

  /** How long a balance waits for the sources to read what has just been made. */
  private static final long CATCH_UP = 6_000;

  /**
   * A fast line is checked by its total only when it pauses. The overview waits this long for that.
   */
  private static final long WITHOUT_PAUSE = Duration.ofMinutes(15).toMillis();

  /**
   * How to ask a route's store.
   *
   * @param recheck has the route look the deliveries at some positions up again
   */
  public record Reference(
      Supplier<Store> open,
      EntryMatcher matcher,
      long retention,
      Function<List<Long>, CompletableFuture<Boolean>> recheck) {}

  /** A balance that is being drawn, or has been. */
  public static final class Job {
    private final String id = UUID.randomUUID().toString();
    private final CompletableFuture<Balance> result = new CompletableFuture<>();
    private volatile Phrase progress = Phrase.of("progress.waiting");

    public String id() {
      return id;
    }

    public Phrase progress() {
      return progress;
    }

    /** Waits a while for the balance, and throws if it has failed. */
    public Optional<Balance> await(Duration patience) throws IOException {
      try {
        return Optional.ofNullable(Uninterruptibles.getUninterruptibly(result, patience));
      } catch (TimeoutException e) {
        return Optional.empty();
      } catch (ExecutionException e) {
        for (Throwable cause : Throwables.getCausalChain(e)) {
          Throwables.throwIfInstanceOf(cause, LedgerFault.Damaged.class);
        }
        throw new IOException(
            "The balance could not be drawn (" + Failures.describe(e) + "). Try again.", e);
      }
    }

    /** Waits to the end. Each of its steps has a deadline of its own. */
    public Balance follow(Consumer<String> listener) throws IOException {
      for (Optional<Balance> done = await(Duration.ZERO); ; done = await(Duration.ofMillis(500))) {
        if (done.isPresent()) {
          return done.get();
        }
        listener.accept(progress.english());
      }
    }
  }

  private final Ledger ledger;
  private final BalanceSettings settings;
  private final Map<String, Reference> references;
  private final List<SourceRunner> sources;
  private final Set<String> routes;

  private final Findings findings;
  private final Signatures signatures;
  private final Deque<Job> jobs = new ArrayDeque<>();
  private final ExecutorService thread =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.MINUTES,
          new ArrayBlockingQueue<>(MAX_WAITING),
          work -> Async.daemon("balance", work));

  public Balances(
      Ledger ledger,
      BalanceSettings settings,
      Map<String, Reference> references,
      Set<String> routes,
      List<SourceRunner> sources) {
    this.sources = sources;
    this.routes = routes;
    this.ledger = ledger;
    this.settings = settings;
    this.references = references;
    this.findings = new Findings(ledger.balances());
    this.signatures = new Signatures(ledger.balances());
  }

  public Signatures signatures() {
    return signatures;
  }

  /**
   * See {@link Signatures#sign}. What the balance has found then needs nobody, until it changes.
   */
  public void sign(Balance balance, String by, String note) {
    signatures.sign(balance, by, note);
    findings.remember(balance, true);
  }

  /** The periods whose last balance has found a difference in a store. */
  public List<Period> differing() {
    return findings.periods();
  }

  public BalanceSettings settings() {
    return settings;
  }

  /**
   * Starts a balance.
   *
   * @param quantity the field to add up, or empty for the configured one
   */
  public synchronized Job start(Period period, String quantity) throws IOException {
    Job job = new Job();
    try {
      thread.execute(
          () -> run(job, period, quantity.isBlank() ? settings.quantity() : quantity.strip()));
    } catch (RejectedExecutionException e) {
      throw new IOException("Several balances are being drawn. Try again when they are done.", e);
    }
    jobs.add(job);
    if (jobs.size() > KEPT) {
      discard(jobs.remove());
    }
    return job;
  }

  private void run(Job job, Period period, String quantity) {
    Consumer<Phrase> progress =
        text -> {
          if (thread.isShutdown()) {
            throw new CancellationException("the agent is stopping");
          }
          job.progress = text;
        };
    try {
      job.result.complete(draw(period, quantity, progress));
    } catch (IOException | RuntimeException e) {
      job.result.completeExceptionally(new IOException(e));
    }
  }

  public synchronized Optional<Job> job(String id) {
    return jobs.stream().filter(job -> job.id.equals(id)).findFirst();
  }

  private Balance draw(Period period, String quantity, Consumer<Phrase> progress)
      throws IOException {
    Balance balance = new Balance(period, settings, quantity);
    try {
      // In this order, so that what a source says it has read is among the events and the gaps.
      progress.accept(Phrase.of("progress.sources"));
      long from = period.from().toEpochMilli();
      long to = period.to().toEpochMilli();
      long until = Math.min(to, System.currentTimeMillis());
      awaitSources(until);
      Map<String, Backlog> backlogs = new HashMap<>();
      for (SourceRunner source : sources) {
        SourceContext context = source.context();
        balance.verdict().source(context, from, until);
        balance.verdict().total(source.check(), until);
        balance.made(
            new Balance.Line(context.route(), context.name()),
            context.declarations().counts(),
            source.check().count(from, until));
      }
      for (String name : ledger.sourceNames()) {
        ledger.source(name).backlogAt(to).ifPresent(backlog -> backlogs.put(name, backlog));
      }
      progress.accept(Phrase.of("progress.ledger"));
      PeriodScope scope = new PeriodScope(period, backlogs);
      for (String name : ledger.routeNames()) {
        new RouteBalance(ledger, name, references.get(name), balance, scope, progress).run();
      }
      for (String source : ledger.sourceNames()) {
        countSkipped(source, balance, from, to);
        Gaps gaps = ledger.source(source).gaps();
        gaps.each(
            entry -> {
              if (entry.gap().overlaps(from, to)) {
                balance.add(Discrepancy.of(source, entry));
              }
            });
      }
      signatures.compare(balance);
      findings.remember(balance, balance.isSigned());
      return balance;
    } catch (RuntimeException e) {
      balance.close();
      throw e;
    }
  }

  private void countSkipped(String name, Balance balance, long from, long to) {
    if (ledger.source(name).state().skipped() > 0) {
      String route =
          sources.stream()
              .map(SourceRunner::context)
              .filter(source -> source.name().equals(name))
              .map(SourceContext::route)
              .findFirst()
              .orElse("");
      balance.skipped(
          new Balance.Line(route, name), new SkippedCounts(ledger.source(name)).between(from, to));
    }
  }

  private void awaitSources(long until) {
    long deadline = Clocks.SYSTEM.monotonic() + CATCH_UP;
    for (List<SourceRunner> behind = sources;
        !behind.isEmpty() && Clocks.SYSTEM.monotonic() < deadline; ) {
      behind =
          behind.stream()
              .filter(
                  source ->
                      source.context().readUntil() < until
                          || (source.check().checkedUntil() < until && !source.check().fails()))
              .filter(
                  source ->
                      !source.context().health().isBlocked()
                          && !source.context().health().cannotBeRead())
              .toList();
      behind.forEach(source -> source.context().await(until));
      behind.forEach(SourceRunner::wake);
      Clocks.SYSTEM.pause(behind.isEmpty() ? 0 : 100);
    }
  }

  /**
   * The verdict on all that the ledger has. It asks no store, but heeds what the last balances
   * found there.
   */
  public Verdict present() {
    Verdict verdict = new Verdict();
    long now = System.currentTimeMillis();
    for (SourceRunner source : sources) {
      SourceContext context = source.context();
      // A source that has just been read to its end is not behind, however seldom it polls.
      boolean waits = context.health().isBlocked() || !context.waitsFor().isEmpty();
      if (!context.isIdleSince(context.readUntil())) {
        verdict.source(context, now, waits ? now : now - SourceContext.PROMPT - source.pause());
      }
      if (source.check().checkedUntil() != 0
          && !context.isIdleSince(Math.min(now, source.check().checkedUntil()))) {
        verdict.total(source.check(), now - WITHOUT_PAUSE);
      }
    }
    for (String name : ledger.routeNames()) {
      RouteLedger route = ledger.route(name);

      Map<State, Long> tally = route.checkpoint().tally(route.recorded());
      tally.forEach(
          (state, all) -> verdict.count(all, DeliveryStatus.of(state).settled() ? 0 : all));
      if (routes.contains(name) && !references.containsKey(name) && route.recorded() > 0) {
        verdict.notChecked(Phrase.of("unchecked.no-store", name), Phrase.of("note.no-store", name));
      }
    }
    for (String name : ledger.sourceNames()) {
      verdict.add(Discrepancy.Kind.GAP, ledger.source(name).gaps().totals().open());
    }
    findings.addTo(verdict);
    return verdict;
  }

  private static void discard(Job job) {
    job.result
        .thenAccept(balance -> IOUtils.closeQuietly(balance::close))
        .exceptionally(failure -> null);
  }

  @Override
  public synchronized void close() {
    thread.shutdown();
    jobs.forEach(Balances::discard);
  }
}
