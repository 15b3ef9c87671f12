package linetally.agent.ledger.derby;

import static java.util.Objects.requireNonNull;
import static linetally.agent.ledger.derby.EventKeys.BLOCK;

import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import com.google.common.util.concurrent.Uninterruptibles;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.Function;
import linetally.agent.ledger.LedgerFault;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that touches Derby. It runs whatever work has queued up in one transaction, so
 * many callers share one sync. It is never interrupted, because that closes Derby's connection.
 *
 * <p>Each caller waits for its own work, so the queue is as bounded as the threads are. A busy
 * ledger refuses nobody.
 */
final class LedgerThread {
  /** A group ends at about this many events, so that no caller waits long behind a large one. */
  private static final int GROUP_WEIGHT = 512;

  /** How much may still join a group that a route's loop is waiting for. */
  private static final int BEHIND_A_ROUTE = 16;

  private static final int PIECE = 11;
  private static final int GROUP_TASKS = 4_096;

  /** Something to do inside the transaction. */
  interface Work<T> {
    T run(Sql sql) throws SQLException;
  }

  /** When a task runs, and when its caller is answered. */
  private enum Urgency {
    /** In its turn, and after the commit. */
    ORDINARY,
    /** Next, and the group ends soon after. */
    WRITE_FIRST,
    /** Next, and at once. */
    READ_FIRST
  }

  private record Task<T>(Work<T> work, int weight, Urgency urgency, CompletableFuture<T> result) {
    Task(Work<T> work, int weight, Urgency urgency) {
      this(work, weight, urgency, new CompletableFuture<>());
    }

    /** Does the work, and returns how to tell the caller once it is committed. */
    Runnable run(Sql sql) throws SQLException {
      T value = work.run(sql);
      return () -> result.complete(value);
    }
  }

  private final Sql connection;
  private final Work<?> commit;
  private final Function<Throwable, LedgerFault> explain;
  private final Deque<Task<?>> waiting = new ArrayDeque<>();
  private final CompletableFuture<LedgerFault> failure = new CompletableFuture<>();
  private final Thread thread = new Thread(this::work, "ledger");
  private @Nullable LedgerFault stopped;

  /**
   * Starts it.
   *
   * @param commit ends each group of work
   */
  LedgerThread(Sql connection, Work<?> commit, Function<Throwable, LedgerFault> explain) {
    this.connection = connection;
    this.commit = commit;
    this.explain = explain;
    thread.start();
  }

  /** Runs the work, and returns its result once that is on disk. */
  <T> T run(int weight, Work<T> work) {
    return submit(new Task<>(work, weight, Urgency.ORDINARY));
  }

  /** One statement, as work of its own. */
  int update(String text, Object... values) {
    return run(1, sql -> sql.update(text, values));
  }

  /** Returns false if a unique key is taken. */
  boolean insert(String text, Object... values) {
    return run(1, sql -> sql.insert(text, values));
  }

  <T> Optional<T> first(String query, Sql.Row<T> reader, Object... values) {
    return run(1, sql -> sql.first(query, reader, values));
  }

  <T> List<T> list(int weight, String query, int limit, Sql.Row<T> reader, Object... values) {
    return run(weight, sql -> sql.list(query, limit, reader, values));
  }

  /** What a query gives for each of some keys, as far as it gives anything. */
  <K, V> Map<K, V> each(
      Collection<K> keys, Function<K, byte[]> bytes, String query, Sql.Row<V> reader) {
    Work<Map<K, V>> work =
        sql -> {
          Map<K, V> found = new HashMap<>();
          for (K key : keys) {
            sql.first(query, reader, bytes.apply(key)).ifPresent(value -> found.put(key, value));
          }
          return found;
        };
    return keys.isEmpty() ? Map.of() : run(keys.size(), work);
  }

  /** Runs work ahead of the queue: delivery must not starve behind a flood of new events. */
  <T> T runFirst(Work<T> work) {
    return submit(new Task<>(work, 1, Urgency.WRITE_FIRST));
  }

  /**
   * A read ahead of the queue, which does not wait for the commit. It is for a route's loop, which
   * acts on nothing before a commit of its own, and that makes all earlier work durable too.
   */
  <T> T readFirst(Work<T> work) {
    return submit(new Task<>(work, 0, Urgency.READ_FIRST));
  }

  /** Runs work on a long list in order, in pieces between which the routes get their turns. */
  <I, T> List<T> runInPieces(List<I> items, Function<List<I>, Work<List<T>>> work) {
    List<Task<List<T>>> tasks = new ArrayList<>();
    for (List<I> piece : Lists.partition(items, PIECE)) {
      tasks.add(new Task<>(work.apply(piece), piece.size(), Urgency.ORDINARY));
    }
    enqueue(tasks);
    // The last first, so that this thread is woken only once.
    Lists.reverse(tasks).forEach(LedgerThread::result);
    return tasks.stream().flatMap(task -> result(task).stream()).toList();
  }

  private <T> T submit(Task<T> task) {
    enqueue(List.of(task));
    return result(task);
  }

  private void enqueue(List<? extends Task<?>> tasks) {
    synchronized (waiting) {
      if (stopped != null) {
        throw stopped;
      }
      for (Task<?> task : tasks) {
        if (task.urgency() == Urgency.ORDINARY) {
          waiting.addLast(task);
        } else {
          waiting.addFirst(task);
        }
      }
      waiting.notifyAll();
    }
  }

  private static <T> T result(Task<T> task) {
    try {
      return task.result().join();
    } catch (CompletionException e) {
      throw (LedgerFault) requireNonNull(e.getCause());
    }
  }

  /**
   * Completes if a commit fails, or damage shows. Nothing runs after that: only a restart knows
   * what is on disk.
   */
  CompletableFuture<LedgerFault> failure() {
    return failure;
  }

  private void work() {

    List<Task<?>> group = new ArrayList<>();
    try {
      for (Task<?> first = awaitTask(); first != null; first = awaitTask()) {
        List<Runnable> answers = new ArrayList<>();
        int room = GROUP_WEIGHT;
        boolean ordinary = false;
        for (Task<?> task = first;
            task != null;
            task = nextTask(ordinary ? room : Integer.MAX_VALUE)) {
          // Each group takes at least one, so that busy routes cannot starve the recording.
          ordinary |= task.urgency() == Urgency.ORDINARY;
          group.add(task);
          Runnable answer = task.run(connection);
          if (task.urgency() == Urgency.READ_FIRST) {
            answer.run();
          } else {
            answers.add(answer);
          }
          room =
              Math.min(
                  room - task.weight(),
                  task.urgency() == Urgency.WRITE_FIRST ? BEHIND_A_ROUTE : room);
          if (group.size() >= GROUP_TASKS) {
            break;
          }
        }
        commit.run(connection);
        answers.forEach(Runnable::run);
        group.clear();
      }
    } catch (SQLException | InterruptedException | RuntimeException | Error e) {
      LedgerFault fault = explain.apply(e);
      synchronized (waiting) {
        stopped = fault;
        group.addAll(waiting);
      }
      group.forEach(task -> task.result().completeExceptionally(fault));
      failure.complete(fault);
    }
  }

  /** Null once the ledger has stopped, and nothing waits. */
  private @Nullable Task<?> awaitTask() throws InterruptedException {
    synchronized (waiting) {
      while (waiting.isEmpty() && stopped == null) {
        waiting.wait();
      }
      return waiting.pollFirst();
    }
  }

  /** The next task, if it is urgent or fits the group's room. */
  private @Nullable Task<?> nextTask(int room) {
    synchronized (waiting) {
      Task<?> next = waiting.peekFirst();
      return next != null && (next.urgency() != Urgency.ORDINARY || next.weight() <= room)
          ? waiting.removeFirst()
          : null;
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

  /**
   * Reads a whole table a page at a time, by a query for the rows whose first column, a hash, is
   * past its parameter.
   */
  <T> void eachByHash(String query, Sql.Row<T> value, BiConsumer<HashCode, T> visitor) {
    Sql.Row<Map.Entry<byte[], T>> reader = row -> Map.entry(row.getBytes(1), value.read(row));
    for (byte[] after = new byte[16]; ; ) {
      List<Map.Entry<byte[], T>> page = list(BLOCK, query, BLOCK, reader, after);
      if (page.isEmpty()) {
        return;
      }
      page.forEach(row -> visitor.accept(HashCode.fromBytes(row.getKey()), row.getValue()));
      after = page.get(page.size() - 1).getKey();
    }
  }
}
