package linetally.agent.source.polling;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import linetally.agent.adapter.spi.Source;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.source.SourceContext;
import linetally.agent.source.StationCheck;
import linetally.agent.support.Async;
import org.slf4j.LoggerFactory;

/** Polls a source in real time. It has a thread only during a poll. */
public final class SourceRunner implements AutoCloseable {

  private final String type;
  private final Source source;
  private final SourceContext context;
  private final StationCheck check;
  private final SourcePolls polls;
  private final Standstill standstill;
  private final Consumer<Throwable> onFailure;
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  /** Completing it starts the next poll, once the last has ended. */
  private volatile CompletableFuture<Boolean> next = new CompletableFuture<>();

  private volatile boolean started;
  private volatile boolean stopping;

  private volatile boolean polling;
  private volatile long lastPause;

  /**
   * Prepares it.
   *
   * @param onFailure told of a fault in the agent itself. The process must then stop.
   */
  public SourceRunner(
      String type, Source source, StationCheck check, Consumer<Throwable> onFailure) {
    this.type = type;
    this.source = source;
    this.check = check;
    this.context = check.context();
    this.polls = new SourcePolls(source, check);
    this.standstill = new Standstill(context);
    this.onFailure = onFailure;
  }

  public void start() {
    started = true;
    source.onNews(this::wake);
    Async.SHARED.execute(this::run);
  }

  private void run() {
    CompletableFuture<Boolean> woken = new CompletableFuture<>();
    next = woken;
    try {
      if (!stopping) {
        Async.whenDone(
            woken.completeOnTimeout(true, poll(), MILLISECONDS),
            () -> Async.SHARED.execute(this::run));
        return;
      }
    } catch (RuntimeException | Error e) {
      if (!stopping) {
        onFailure.accept(e);
      }
    }
    ended.complete(true);
  }

  /** Returns how many milliseconds the next poll can wait. */
  private long poll() {
    polling = true;
    long pause = polls.next(stopping);
    polling = false;
    lastPause = pause;
    standstill.check(pause, false);
    return pause;
  }

  public StationCheck check() {
    return check;
  }

  public String type() {
    return type;
  }

  public Source source() {
    return source;
  }

  /** The source's context. Asking for it notices a poll that hangs. */
  public SourceContext context() {
    standstill.check(lastPause, polling);
    return context;
  }

  /** How many milliseconds the source has asked to wait between its polls. */
  public long pause() {
    return lastPause;
  }

  /** Ends the wait for the next poll. */
  public void wake() {
    next.complete(true);
  }

  /** Starts no more polls. */
  public void stop() {
    stopping = true;
    wake();
  }

  @Override
  public void close() {
    stop();
    ended.completeOnTimeout(false, started ? 2 : 0, SECONDS).join();
    source.close();
    try {
      context.save();
    } catch (LedgerFault e) {
      LoggerFactory.getLogger(SourceRunner.class)
          .debug("The next gap will start a little earlier", e);
    }
  }
}
