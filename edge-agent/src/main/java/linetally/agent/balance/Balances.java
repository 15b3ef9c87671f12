package linetally.agent.balance;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
import java.util.function.Supplier;
import linetally.agent.delivery.Causes;
import linetally.agent.delivery.Store;
import linetally.agent.delivery.Threads;
import linetally.agent.ledger.Ledger;
import org.slf4j.LoggerFactory;

/** Draws balances, one at a time, and keeps the last few for their readers. */
public final class Balances implements AutoCloseable {
  private static final int KEPT = 8;
  private static final int MAX_WAITING = 4;

  /** How to ask a route's store. */
  public record Reference(Supplier<Store> open, List<String> compare, long retention) {}

  /** A balance that is being drawn, or has been. */
  public static final class Job {
    private final String id = UUID.randomUUID().toString();
    private final CompletableFuture<Balance> result = new CompletableFuture<>();
    private volatile String progress = "Waiting to begin";

    public String id() {
      return id;
    }

    public String progress() {
      return progress;
    }

    /** Waits a while for the balance, and throws if it has failed. */
    public Optional<Balance> await(Duration patience) throws IOException {
      try {
        return Optional.ofNullable(Uninterruptibles.getUninterruptibly(result, patience));
      } catch (TimeoutException e) {
        return Optional.empty();
      } catch (ExecutionException e) {
        throw new IOException(
            "The balance could not be drawn (" + Causes.of(e) + "). Try again.", e);
      }
    }

    /** Waits to the end. Each of its steps has a deadline of its own. */
    public Balance follow(Consumer<String> listener) throws IOException {
      for (Optional<Balance> done = await(Duration.ZERO); ; done = await(Duration.ofMillis(500))) {
        if (done.isPresent()) {
          return done.get();
        }
        listener.accept(progress);
      }
    }
  }

  private final Ledger ledger;
  private final BalanceSettings settings;
  private final Map<String, Reference> references;
  private final Supplier<List<String>> unreadSources;
  private final Deque<Job> jobs = new ArrayDeque<>();
  private final ExecutorService thread =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.MINUTES,
          new ArrayBlockingQueue<>(MAX_WAITING),
          work -> Threads.daemon("balance", work));

  public Balances(
      Ledger ledger,
      BalanceSettings settings,
      Map<String, Reference> references,
      Supplier<List<String>> unreadSources) {
    this.unreadSources = unreadSources;
    this.ledger = ledger;
    this.settings = settings;
    this.references = references;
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
          () -> {
            try {
              job.result.complete(
                  draw(
                      period,
                      quantity.isBlank() ? settings.quantity() : quantity.strip(),
                      text -> {
                        if (thread.isShutdown()) {
                          throw new CancellationException("the agent is stopping");
                        }
                        job.progress = text;
                      }));
            } catch (IOException | RuntimeException e) {
              job.result.completeExceptionally(new IOException(e));
            }
          });
    } catch (RejectedExecutionException e) {
      throw new IOException("Several balances are being drawn. Try again when they are done.", e);
    }
    jobs.add(job);
    if (jobs.size() > KEPT) {
      discard(jobs.remove());
    }
    return job;
  }

  public synchronized Optional<Job> job(String id) {
    return jobs.stream().filter(job -> job.id.equals(id)).findFirst();
  }

  private Balance draw(Period period, String quantity, Consumer<String> progress)
      throws IOException {
    Balance balance = new Balance(period, settings.zone(), quantity);
    try {
      progress.accept("Reading the ledger");
      ledger
          .routeNames()
          .forEach(
              name -> new RouteAudit(ledger, name, references.get(name), balance, progress).run());
      for (String source : ledger.sourceNames()) {
        ledger
            .source(source)
            .eachGap(
                gap -> {
                  if (period.holds(Instant.ofEpochMilli(gap.time()))) {
                    balance.add(new Remark(Remark.Kind.GAP, "", "", source, "", gap.detail()));
                  }
                });
      }
      unreadSources
          .get()
          .forEach(
              source ->
                  balance.notChecked(
                      "Source "
                          + source
                          + " cannot be read just now, so it may still have records of this"
                          + " period.",
                      false));
      return balance;
    } catch (RuntimeException e) {
      balance.close();
      throw e;
    }
  }

  private static void discard(Job job) {
    var unused =
        job.result.thenAccept(
            balance -> {
              try {
                balance.close();
              } catch (IOException e) {
                LoggerFactory.getLogger(Balances.class).debug("A temporary file did not close", e);
              }
            });
  }

  @Override
  public synchronized void close() {
    thread.shutdown();
    jobs.forEach(Balances::discard);
  }
}
