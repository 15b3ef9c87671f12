package linetally.agent.adapter.sql;

import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import linetally.agent.event.ActionId;
import linetally.agent.support.Clocks;

/**
 * The events that are neither written nor refused yet, in their order for each row. A later one
 * must not pass them, or an older value would overwrite its own.
 */
final class RowQueues {
  private static final int MAX_ROWS = 10_000;

  /** An event that is not tried again for so long has been closed by a person. */
  private static final long GONE = Duration.ofMinutes(10).toMillis();

  private static final class Queue {
    final Set<ActionId> events = new LinkedHashSet<>();
    long firstTriedAt = Clocks.SYSTEM.monotonic();
  }

  private final Map<Object, Queue> rows =
      CacheBuilder.newBuilder().maximumSize(MAX_ROWS).<Object, Queue>build().asMap();

  boolean isEmpty() {
    return rows.isEmpty();
  }

  synchronized void add(Object row, ActionId event) {
    rows.computeIfAbsent(row, same -> new Queue()).events.add(event);
  }

  synchronized void remove(Object row, ActionId event) {
    Queue queue = rows.get(row);
    if (queue != null && queue.events.remove(event)) {
      queue.firstTriedAt = Clocks.SYSTEM.monotonic();
      if (queue.events.isEmpty()) {
        rows.remove(row);
      }
    }
  }

  synchronized List<ActionId> waiting(Object row) {
    Queue queue = rows.get(row);
    return queue == null ? List.of() : List.copyOf(queue.events);
  }

  /** Whether all that wait before the event are among those ahead of it in its transaction. */
  synchronized boolean mayGo(Object row, ActionId event, Collection<ActionId> ahead) {
    Queue queue = rows.get(row);
    if (queue == null) {
      return true;
    }
    ActionId first = queue.events.iterator().next();
    if (first.equals(event)) {
      queue.firstTriedAt = Clocks.SYSTEM.monotonic();
    } else if (Clocks.SYSTEM.monotonic() - queue.firstTriedAt > GONE) {
      remove(row, first);
    }
    return queue.events.stream().takeWhile(other -> !other.equals(event)).allMatch(ahead::contains);
  }
}
