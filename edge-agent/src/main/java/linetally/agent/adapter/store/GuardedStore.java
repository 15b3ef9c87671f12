package linetally.agent.adapter.store;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import linetally.agent.adapter.spi.Store;
import linetally.agent.adapter.spi.StoreTraits;
import linetally.agent.event.ActionId;
import linetally.agent.rules.GuardRow;
import linetally.agent.rules.ReasonDetail;
import linetally.agent.rules.StoreEntry;

/**
 * A site's store beside a guard table. The site's entries confirm. The guard adds what an event was
 * booked with, and shows when a commit has left no entry.
 */
public final class GuardedStore implements Store {
  private final Store guard;
  private final Store site;

  /** The guard's rows, in the lookup under way. */
  private volatile Map<ActionId, List<StoreEntry>> rows = Map.of();

  /**
   * Joins them.
   *
   * @param site makes the site's store, which can ask whether an event's statement was committed
   */
  public GuardedStore(Store guard, Function<Predicate<ActionId>, Store> site) {
    this.guard = guard;
    this.site =
        site.apply(
            id -> rows.getOrDefault(id, List.of()).stream().anyMatch(row -> !row.isReservation()));
  }

  /** The guard is read first, so the entry of each of its rows is committed by the second read. */
  @Override
  public CompletableFuture<List<StoreEntry>> lookUp(List<ActionId> actionIds, Instant since) {
    return guard
        .lookUp(actionIds, since)
        .thenApply(answer -> Store.group(actionIds, answer))
        .thenCompose(
            noted -> {
              rows = noted;
              return site.lookUp(actionIds, since)
                  .thenApply(
                      answer ->
                          Store.group(actionIds, answer).entrySet().stream()
                              .flatMap(
                                  own ->
                                      joined(
                                          requireNonNull(noted.get(own.getKey())), own.getValue())
                                          .stream())
                              .toList());
            });
  }

  private static List<StoreEntry> joined(List<StoreEntry> guarded, List<StoreEntry> entries) {
    if (guarded.isEmpty()) {
      return entries;
    }
    StoreEntry row = guarded.get(0);
    if (row.isReservation()) {
      return entries.stream().allMatch(StoreEntry::isReservation) ? guarded : entries;
    }
    // The site's own entry shows into which table the event was booked.
    return entries.isEmpty()
        ? List.of(StoreEntry.note(row.actionId(), ReasonDetail.of(ReasonDetail.Code.NO_ENTRY)))
        : Lists.transform(
            entries,
            entry ->
                entry.with(
                    Maps.filterKeys(row.values(), name -> !name.equals(GuardRow.ELSEWHERE))));
  }

  @Override
  public int batchSize() {
    return site.batchSize();
  }

  @Override
  public StoreTraits traits() {
    return site.traits();
  }

  @Override
  public int lookupSize() {
    return site.lookupSize();
  }

  @Override
  public CompletableFuture<List<StoreEntry>> between(Instant from, Instant to) {
    return site.between(from, to);
  }

  @Override
  public void close() {
    guard.close();
    site.close();
  }
}
