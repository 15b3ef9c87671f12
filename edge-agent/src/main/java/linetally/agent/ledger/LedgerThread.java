package linetally.agent.ledger;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that touches Derby. It runs whatever work has queued up in one transaction, so
 * many callers share one sync. It is never interrupted, because that closes Derby's connection.
 */
final class LedgerThread {
  /** A group ends at about this many events, so that no caller waits long behind a large one. */
  private static final int GROUP_WEIGHT = 512;

  private static final int MAX_WAITING = 1024;

  /** Something to do inside the transaction. */
  interface Work<T> {
    T run(Sql sql) throws SQLException;
  }

  private record Task<T>(Work<T> work, int weight, CompletableFuture<T> result) {
    /** Does the work, and returns how to tell the caller once it is committed. */
    Runnable run(Sql sql) throws SQLException {
      T value = work.run(sql);
      return () -> result.complete(value);
    }
  }

  private final Connection connection;
  private final Runnable afterCommit;
  private final Deque<Task<?>> waiting = new ArrayDeque<>();
  private final CompletableFuture<LedgerFault> failure = new CompletableFuture<>();
  private final Thread thread = new Thread(this::work, "ledger");
  private @Nullable LedgerFault stopped;

  LedgerThread(Connection connection, Runnable afterCommit) {
    this.connection = connection;
    this.afterCommit = afterCommit;
    thread.start();
  }

  /** Runs the work, and returns its result once that is on disk. */
  <T> T run(int weight, Work<T> work) {
    return submit(new Task<>(work, weight, new CompletableFuture<>()), false);
  }

  /** The same, ahead of the queue: delivery must not starve behind a flood of new events. */
  <T> T runFirst(Work<T> work) {
    return submit(new Task<>(work, 1, new CompletableFuture<>()), true);
  }

  private <T> T submit(Task<T> task, boolean first) {
    synchronized (waiting) {
      if (stopped != null) {
        throw stopped;
      }
      if (first) {
        waiting.addFirst(task);
      } else if (waiting.size() < MAX_WAITING) {
        waiting.addLast(task);
      } else {
        throw new LedgerFault("The ledger has too much work waiting. Try again in a moment.");
      }
      waiting.notifyAll();
    }
    try {
      return task.result().join();
    } catch (CompletionException e) {
      throw (LedgerFault) requireNonNull(e.getCause());
    }
  }

  /** Completes if a commit fails. Nothing runs after that: only a restart knows what is on disk. */
  CompletableFuture<LedgerFault> failure() {
    return failure;
  }

  private void work() {
    Sql sql = new Sql(connection);
    List<Task<?>> group = new ArrayList<>();
    try {
      while (takeGroup(group)) {
        List<Runnable> answers = new ArrayList<>();
        for (Task<?> task : group) {
          answers.add(task.run(sql));
        }
        connection.commit();
        afterCommit.run();
        answers.forEach(Runnable::run);
        group.clear();
      }
    } catch (SQLException | InterruptedException | RuntimeException | Error e) {
      LedgerFault fault =
          new LedgerFault(
              "The ledger cannot be written (%s). Check the disk's free space and health, then start the agent again."
                  .formatted(Throwables.getRootCause(e)),
              e);
      synchronized (waiting) {
        stopped = fault;
        group.addAll(waiting);
      }
      group.forEach(task -> task.result().completeExceptionally(fault));
      failure.complete(fault);
    }
  }

  private boolean takeGroup(List<Task<?>> group) throws InterruptedException {
    synchronized (waiting) {
      while (waiting.isEmpty() && stopped == null) {
        waiting.wait();
      }
      int weight = 0;
      while (!waiting.isEmpty() && weight < GROUP_WEIGHT) {
        Task<?> task = waiting.removeFirst();
        group.add(task);
        weight += task.weight();
      }
      return !group.isEmpty();
    }
  }

  /** Finishes the work that has queued up, and takes no more. */
  void stop() {
    synchronized (waiting) {
      if (stopped == null) {
        stopped = new LedgerFault("The agent is stopping.");
      }
      waiting.notifyAll();
    }
    Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(30));
  }
}
