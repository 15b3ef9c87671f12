package linetally.agent.adapter.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.collect.Lists;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import linetally.agent.adapter.spi.Store;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.adapter.spi.StoreQuery;
import linetally.agent.adapter.spi.StoreTraits;
import linetally.agent.event.ActionId;
import linetally.agent.rules.StoreEntry;
import linetally.agent.support.Async;
import linetally.agent.support.Clocks;

/** Makes a {@link Store} of a blocking query: in batches, with a deadline, on its own thread. */
public final class QueryStore implements Store {
  private final StoreQuery query;
  private final long timeout;
  private final BatchSizer sizer;
  private final ExecutorService thread;
  private final AtomicBoolean busy = new AtomicBoolean();

  /** The most entries that the store has ever put into one answer. */
  private int largestAnswer;

  /** Whether an answer of that size has been found to lack entries. */
  private boolean cutsThere;

  /** Of the lookup under way. */
  private Instant since = Instant.MIN;

  public QueryStore(String route, StoreQuery query, long timeout) {
    this.query = query;
    this.timeout = timeout;
    this.sizer = new BatchSizer(query.batchSize(), timeout);
    this.thread = Executors.newSingleThreadExecutor(work -> Async.daemon("store-" + route, work));
  }

  @Override
  public int batchSize() {
    return sizer.size();
  }

  @Override
  public StoreTraits traits() {
    return query;
  }

  @Override
  public int lookupSize() {
    return sizer.lookupSize();
  }

  @Override
  public CompletableFuture<List<StoreEntry>> between(Instant from, Instant to) {
    return start(result -> bounded(timed(() -> query.between(from, to), result)));
  }

  @Override
  public CompletableFuture<List<StoreEntry>> lookUp(List<ActionId> actionIds, Instant earliest) {
    return start(
        result -> {
          since = earliest;
          List<StoreEntry> all = new ArrayList<>();
          for (int from = 0; from < actionIds.size(); ) {
            int size = sizer.size();
            int to =
                Math.min(
                    actionIds.size(), from + size * (sizer.gainsBySeveral() ? query.atOnce() : 1));
            List<List<ActionId>> batches = Lists.partition(actionIds.subList(from, to), size);
            List<Supplier<List<StoreEntry>>> answers = readTogether(batches, result);
            for (int i = 0; i < batches.size(); i++) {
              bounded(all).addAll(readWhole(batches.get(i), answers.get(i), result));
            }
            from = to;
          }
          return bounded(all);
        });
  }

  private static List<StoreEntry> bounded(List<StoreEntry> entries) {
    if (entries.size() > StoreQuery.MAX_ENTRIES) {
      throw StoreFault.tooLarge(StoreQuery.MAX_ENTRIES + " entries");
    }
    return entries;
  }

  private CompletableFuture<List<StoreEntry>> start(
      Function<CompletableFuture<List<StoreEntry>>, List<StoreEntry>> read) {
    if (!busy.compareAndSet(false, true)) {
      return CompletableFuture.failedFuture(
          new StoreFault("no answer to an earlier query, which still hangs"));
    }
    CompletableFuture<List<StoreEntry>> result = new CompletableFuture<>();
    thread.execute(
        () -> {
          try {
            List<StoreEntry> all = read.apply(result);
            busy.set(false);
            result.complete(all);
          } catch (RuntimeException | Error e) {
            // A driver that a site has added can fail to link.
            busy.set(false);
            result.completeExceptionally(e);
          }
        });
    return result;
  }

  /**
   * Asks for some batches side by side. Once all have ended, each gives its answer or its fault.
   */
  private List<Supplier<List<StoreEntry>>> readTogether(
      List<List<ActionId>> batches, CompletableFuture<List<StoreEntry>> result) {
    if (batches.size() == 1) {
      return List.of(() -> read(batches.get(0), result));
    }
    List<CompletableFuture<List<StoreEntry>>> answers =
        batches.stream()
            .map(batch -> CompletableFuture.supplyAsync(() -> read(batch, result), Async.SHARED))
            .toList();
    CompletableFuture.allOf(answers.toArray(new CompletableFuture<?>[0]))
        .handle((done, failure) -> true)
        .join();
    return Lists.transform(
        answers,
        answer ->
            () -> {
              try {
                return answer.join();
              } catch (CompletionException e) {
                throw e.getCause() instanceof StoreFault fault ? fault : e;
              }
            });
  }

  private List<StoreEntry> readWhole(
      List<ActionId> batch, CompletableFuture<List<StoreEntry>> result) {
    return readWhole(batch, () -> read(batch, result), result);
  }

  /** Reads a batch in one query or, if that is refused or was cut short, in halves. */
  private List<StoreEntry> readWhole(
      List<ActionId> batch,
      Supplier<List<StoreEntry>> first,
      CompletableFuture<List<StoreEntry>> result) {
    try {
      List<StoreEntry> answer = first.get();
      if (batch.size() == 1 || !query.mayCut() || !cutShort(batch, answer, result)) {
        return answer;
      }
    } catch (StoreFault e) {
      if (batch.size() == 1 || result.isDone()) {
        throw e;
      }
      if (!e.isTooLarge()) {
        // A store that is down fails for one id too.
        read(batch.subList(0, 1), result);
        sizer.refused(batch.size());
      }
    }
    List<StoreEntry> all = new ArrayList<>(readWhole(batch.subList(0, batch.size() / 2), result));
    all.addAll(readWhole(batch.subList(batch.size() / 2, batch.size()), result));
    return all;
  }

  private List<StoreEntry> read(List<ActionId> batch, CompletableFuture<List<StoreEntry>> result) {
    long began = Clocks.SYSTEM.monotonic();
    try {
      List<StoreEntry> answer = timed(() -> query.entries(batch, since), result);
      sizer.answered(batch.size(), Clocks.SYSTEM.monotonic() - began);
      return answer;
    } finally {
      if (result.isDone()) {
        sizer.timedOut();
      }
    }
  }

  /**
   * A store may cut its answers at some number of rows without saying so. One that is smaller than
   * an earlier one was not cut. After any other, the ids that it lacks are asked for again.
   */
  private boolean cutShort(
      List<ActionId> batch, List<StoreEntry> answer, CompletableFuture<List<StoreEntry>> result) {
    if (answer.isEmpty() || answer.size() < largestAnswer) {
      return false;
    }
    if (answer.size() > largestAnswer || !cutsThere) {
      largestAnswer = answer.size();
      Set<ActionId> missing = new LinkedHashSet<>(batch);
      answer.forEach(entry -> ActionId.parse(entry.actionId()).ifPresent(missing::remove));
      cutsThere =
          !missing.isEmpty()
              && timed(() -> query.entries(List.copyOf(missing), since), result).stream()
                  .anyMatch(
                      entry ->
                          ActionId.parse(entry.actionId()).filter(missing::contains).isPresent());
    }
    return cutsThere;
  }

  private List<StoreEntry> timed(
      Supplier<List<StoreEntry>> read, CompletableFuture<List<StoreEntry>> result) {
    if (result.isDone()) {
      throw new StoreFault("the lookup is past its deadline");
    }
    CompletableFuture<Boolean> answered = new CompletableFuture<>();
    answered
        .orTimeout(timeout, MILLISECONDS)
        .exceptionally(
            late -> {
              // First, or the abort's own error would be taken for the cause.
              result.completeExceptionally(StoreFault.unanswered(timeout));
              Async.daemon("store-abort", query::abort).start();
              return false;
            });
    try {
      return read.get();
    } finally {
      answered.complete(true);
    }
  }

  @Override
  public void close() {
    Async.daemon("store-abort", query::abort).start();
    thread.execute(query::close);
    thread.shutdown();
  }
}
