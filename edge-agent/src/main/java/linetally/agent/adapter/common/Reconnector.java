package linetally.agent.adapter.common;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import linetally.agent.adapter.spi.ConnectionState;
import linetally.agent.adapter.spi.Source;
import linetally.agent.support.Async;
import linetally.agent.support.Backoff;
import linetally.agent.support.Failures;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one connection alive: connects, waits for its end, connects anew. Waiting takes no thread.
 */
public final class Reconnector<C extends Reconnector.Connection> implements AutoCloseable {
  private static final Backoff PAUSES = new Backoff(10, 5_000);

  /** A connection that is used once and never mends itself. */
  public interface Connection {
    /** Completes when the connection is of no more use. */
    CompletableFuture<?> ended();

    /** Frees its socket and threads, within a deadline. */
    void release();
  }

  /** Connects, within a deadline. */
  public interface Connect<C> {
    C connect() throws Unreachable;
  }

  /** A try that failed. The message is a sentence that says what to check. */
  public static final class Unreachable extends Exception {
    private static final long serialVersionUID = 1;

    public Unreachable(String message) {
      super(message, null, false, false);
    }
  }

  private final Connect<C> connect;
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private final AtomicBoolean started = new AtomicBoolean();
  private long pause = PAUSES.first();
  private volatile boolean closed;
  private volatile boolean wasUp;
  private volatile @Nullable C connection;
  private volatile ConnectionState otherwise = new ConnectionState.Connecting();
  private volatile CompletableFuture<Boolean> wait = new CompletableFuture<>();
  private volatile CompletableFuture<Boolean> pausing = new CompletableFuture<>();

  public Reconnector(Connect<C> connect) {
    this.connect = connect;
  }

  /** The live connection, if there is one. The first call starts to connect. */
  public @Nullable C connection() {
    if (!started.get() && started.compareAndSet(false, true)) {
      Async.SHARED.execute(this::tryToConnect);
    }
    C present = connection;
    return present == null || present.ended().isDone() ? null : present;
  }

  /** The same, for a caller that cannot go on without. The exception says why there is none. */
  public C live() throws IOException {
    C present = connection();
    if (present == null) {
      throw otherwise instanceof ConnectionState.Down down
          ? new IOException(down.cause())
          : wasUp ? new IOException("the connection is not up again yet.") : new Source.Starting();
    }
    return present;
  }

  /** Why there is no live connection. */
  public ConnectionState otherwise() {
    return otherwise;
  }

  /** Ends the pause before the next try, if one is running. */
  public void connectNow() {
    pausing.complete(true);
  }

  private void tryToConnect() {
    if (closed) {
      ended.complete(true);
      return;
    }
    long began = System.nanoTime();
    try {
      hold(connect.connect(), began);
      return;
    } catch (Unreachable e) {
      otherwise = new ConnectionState.Down(String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      otherwise =
          new ConnectionState.Down(
              "connecting failed (" + Failures.describe(e) + "). Check the connection's settings.");
    }
    pauseAndTryAgain();
  }

  private void hold(C fresh, long began) {
    connection = fresh;
    wasUp = true;
    otherwise = new ConnectionState.Connecting();
    after(
        fresh.ended().handle((result, failure) -> true),
        () -> {
          connection = null;
          try {
            fresh.release();
          } finally {
            pause = System.nanoTime() - began > MILLISECONDS.toNanos(200) ? PAUSES.first() : pause;
            pauseAndTryAgain();
          }
        });
  }

  private void pauseAndTryAgain() {
    long millis = Backoff.spread(pause, ThreadLocalRandom.current());
    pause = PAUSES.next(pause);
    pausing = new CompletableFuture<Boolean>().completeOnTimeout(true, millis, MILLISECONDS);
    after(pausing, this::tryToConnect);
  }

  /** Closing ends any such wait. */
  private void after(CompletableFuture<Boolean> event, Runnable step) {
    wait = event;
    if (closed) {
      event.complete(true);
    }
    Async.whenDone(event, () -> Async.SHARED.execute(step));
  }

  @Override
  public void close() {
    closed = true;
    wait.complete(true);
    ended.completeOnTimeout(false, started.get() ? 2_000 : 0, MILLISECONDS).join();
  }
}
