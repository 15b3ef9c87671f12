package linetally.agent.support;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Threads, and work that nobody waits for. */
public final class Async {
  /** It has a thread for each task that is running, so a task that hangs holds up no other. */
  public static final Executor SHARED =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          2,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          work -> daemon("shared", work));

  private Async() {}

  /**
   * Runs the task on a shared thread after a pause. Cancelling the result calls it off, and
   * completing it ends the pause.
   */
  public static CompletableFuture<Boolean> later(long millis, Runnable task) {
    CompletableFuture<Boolean> pause =
        new CompletableFuture<Boolean>().completeOnTimeout(true, millis, MILLISECONDS);
    whenDone(
        pause,
        () -> {
          if (!pause.isCancelled()) {
            SHARED.execute(task);
          }
        });
    return pause;
  }

  /** A named thread that does not keep the process alive. */
  public static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
  }

  /** Runs the action once the future has ended, in whatever way. */
  public static void whenDone(CompletableFuture<?> future, Runnable action) {
    future.whenComplete((result, failure) -> action.run()).exceptionally(failure -> null);
  }

  /** Runs the task again and again, with a pause between runs, until the executor shuts down. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public static void repeat(
      ScheduledExecutorService executor, long firstPause, long pause, Runnable task) {
    executor.scheduleWithFixedDelay(task, firstPause, pause, MILLISECONDS);
  }

  /** Waits for a permit, but no longer than that. */
  @SuppressWarnings("CheckReturnValue")
  public static void await(Semaphore signal, long millis) {
    Uninterruptibles.tryAcquireUninterruptibly(signal, millis, MILLISECONDS);
  }

  /** Takes no new tasks, and waits for the running ones, but no longer than that. */
  @SuppressWarnings("CheckReturnValue")
  public static void stop(ExecutorService executor, long millis) {
    executor.shutdown();
    Uninterruptibles.awaitTerminationUninterruptibly(executor, millis, MILLISECONDS);
  }

  /** Runs a call that may hang on a daemon thread of its own. */
  public static <T> Future<T> start(String name, Callable<T> call) {
    FutureTask<T> task = new FutureTask<>(call);
    daemon(name, task).start();
    return task;
  }
}
