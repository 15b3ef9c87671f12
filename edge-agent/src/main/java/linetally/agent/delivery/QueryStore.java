package linetally.agent.delivery;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import linetally.agent.event.ActionId;
import linetally.agent.rules.Words;

/**
 * Makes a {@link Store} of a blocking query: in batches, with a deadline, on a thread of its own.
 */
public final class QueryStore implements Store {
  /** The most entries that one answer may hold. */
  public static final int MAX_ENTRIES = 20_000;

  /** One round trip to a store. */
  public interface Query extends AutoCloseable {
    int batchSize();

    /**
     * Reads the entries that have these ids.
     *
     * @throws StoreFault if the answer proves nothing
     */
    List<Entry> entries(List<ActionId> actionIds);

    /** Makes a query that hangs fail. It is called from another thread. */
    void abort();

    @Override
    void close();
  }

  private final Query query;
  private final long timeout;
  private final ExecutorService thread;
  private final AtomicBoolean busy = new AtomicBoolean();

  /** The most entries that the store has ever put into one answer. */
  private int largestAnswer;

  public QueryStore(String route, Query query, long timeout) {
    this.query = query;
    this.timeout = timeout;
    this.thread = Executors.newSingleThreadExecutor(work -> Threads.daemon("store-" + route, work));
  }

  @Override
  public int batchSize() {
    return query.batchSize();
  }

  @Override
  public CompletableFuture<List<Entry>> lookUp(List<ActionId> actionIds) {
    if (!busy.compareAndSet(false, true)) {
      return CompletableFuture.failedFuture(new StoreFault("an earlier query still hangs"));
    }
    CompletableFuture<List<Entry>> result = new CompletableFuture<>();
    thread.execute(
        () -> {
          try {
            List<Entry> all = new ArrayList<>();
            for (List<ActionId> batch : Lists.partition(actionIds, query.batchSize())) {
              readWhole(batch, all, result);
            }
            busy.set(false);
            result.complete(all);
          } catch (RuntimeException e) {
            busy.set(false);
            result.completeExceptionally(e);
          }
        });
    return result;
  }

  /**
   * A store may cut an answer at some number of rows without saying so. An answer smaller than one
   * seen before was not cut; after any other, the ids that it lacks are asked for again.
   */
  private void readWhole(
      List<ActionId> batch, List<Entry> all, CompletableFuture<List<Entry>> result) {
    Set<ActionId> missing = new LinkedHashSet<>(batch);
    boolean maybeCut = true;
    while (maybeCut && !missing.isEmpty() && !result.isDone()) {
      List<Entry> answer = timed(List.copyOf(missing), result);
      all.addAll(answer);
      if (all.size() > MAX_ENTRIES) {
        throw tooManyEntries();
      }
      int before = missing.size();
      answer.forEach(entry -> ActionId.parse(entry.actionId()).ifPresent(missing::remove));
      maybeCut = missing.size() < before && answer.size() >= largestAnswer;
      largestAnswer = Math.max(largestAnswer, answer.size());
    }
  }

  private List<Entry> timed(List<ActionId> actionIds, CompletableFuture<List<Entry>> result) {
    CompletableFuture<Boolean> answered = new CompletableFuture<>();
    var unused =
        answered
            .orTimeout(timeout, MILLISECONDS)
            .exceptionally(
                late -> {
                  Threads.daemon("store-abort", query::abort).start();
                  return result.completeExceptionally(
                      new StoreFault("no answer within " + Words.duration(timeout)));
                });
    try {
      return query.entries(actionIds);
    } finally {
      answered.complete(true);
    }
  }

  public static StoreFault tooManyEntries() {
    return new StoreFault(
        "the answer has more than "
            + MAX_ENTRIES
            + " entries; it must hold only those of the action ids asked for");
  }

  @Override
  public void close() {
    query.abort();
    thread.execute(query::close);
    thread.shutdown();
  }
}
