package linetally.agent.polling;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import linetally.agent.intake.SourceContext;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.spi.Source;
import linetally.agent.support.Async;
import org.slf4j.LoggerFactory;

/** Drives a source, and turns its failures into one incident. */
public final class SourceThread implements AutoCloseable {
  /** A reconnect is no incident. */
  private static final long GRACE = SECONDS.toNanos(3);

  private final String type;
  private final Source source;
  private final SourceContext context;
  private final Standstill standstill;
  private final Thread thread;
  private final Semaphore woken = new Semaphore(0);
  private volatile boolean stopping;

  private volatile boolean polling;
  private volatile long lastPause;

  /**
   * Prepares it.
   *
   * @param onFailure told of a fault in the agent itself. The process must then stop.
   */
  public SourceThread(
      String type, Source source, SourceContext context, Consumer<Throwable> onFailure) {
    this.type = type;
    this.source = source;
    this.context = context;
    this.standstill = new Standstill(context);
    this.thread = new Thread(this::drive, "source-" + context.name());
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(
        (dead, failure) -> {
          if (!stopping) {
            onFailure.accept(failure);
          }
        });
  }

  public void start() {
    source.onNews(woken::release);
    thread.start();
  }

  private void drive() {
    long failingSince = 0;
    while (!stopping) {
      woken.drainPermits();
      long pause = 100;
      long pollBegan = System.nanoTime();
      polling = true;
      try {
        if (context.hasRoom()) {
          pause = source.poll(context);
        } else {
          source.whileFull(context);
        }
        failingSince = 0;
        context.health().works();
      } catch (IOException e) {
        failingSince = failingSince == 0 ? pollBegan : failingSince;
        if (System.nanoTime() - failingSince > GRACE && !stopping) {
          context.health().fails(String.valueOf(e.getMessage()));
          pause = 1_000;
        }
      }
      polling = false;
      lastPause = pause;
      standstill.check(pause, false);
      Async.await(woken, pause);
    }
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
    woken.release();
  }

  /** Starts no more polls. */
  public void stop() {
    stopping = true;
    woken.release();
  }

  @Override
  public void close() {
    stop();
    Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(2));
    source.close();
    try {
      context.save();
    } catch (LedgerFault e) {
      LoggerFactory.getLogger(SourceThread.class)
          .debug("The next gap will start a little earlier", e);
    }
  }
}
