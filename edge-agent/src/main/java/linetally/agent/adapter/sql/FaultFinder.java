package linetally.agent.adapter.sql;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Lists;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import linetally.agent.adapter.common.Suspects;
import linetally.agent.adapter.sql.dialect.Dialect;
import linetally.agent.adapter.sql.dialect.Unbookable;
import linetally.agent.event.ActionId;
import linetally.agent.support.Clocks;
import org.jspecify.annotations.Nullable;

/**
 * Writes a batch, and finds out whose fault an error is. Halving the batch finds the events that
 * fail. Where the error does not say more, the {@link Suspects} tell. An event whose row is locked
 * waits, and so do the later ones for that row. It outlasts a connection.
 */
final class FaultFinder {
  private static final int MAX_LOCKED = 10_000;

  private static final long LATELY = Duration.ofMinutes(10).toMillis();

  /** Each write that meets a lock costs a wait, so the search for its event takes large steps. */
  private static final int PARTS = 8;

  /** Writes events of some kind. */
  interface Writer<T> {
    ActionId actionId(T event);

    /** Equal for the events that write one row. */
    default Object row(T event) {
      return actionId(event);
    }

    /**
     * Writes them all in one transaction, or takes all back and returns the error.
     *
     * @throws SQLException if the connection fails
     */
    Optional<SQLException> write(List<T> events) throws SQLException;

    void refuse(T event, SQLException error) throws SQLException;

    /** They must wait, and may pass later. */
    void putOff(List<T> events, SQLException error) throws SQLException;
  }

  private final Dialect dialect;
  private final RowQueues queues = new RowQueues();
  private final Suspects suspects = new Suspects();
  private volatile long lockedUntil = Long.MIN_VALUE;

  /**
   * For events whose write has met a lock: how many of them go together from now on. It is 0 for
   * one that has met it alone.
   */
  private final Map<ActionId, Integer> locked =
      CacheBuilder.newBuilder().maximumSize(MAX_LOCKED).<ActionId, Integer>build().asMap();

  FaultFinder(Dialect dialect) {
    this.dialect = dialect;
  }

  /** The writer calls this when the database has really taken an event. */
  void passed() {
    suspects.passed();
  }

  /** Whether a row has lately stayed locked. To wait long for each would then hold up the rest. */
  boolean meetsLocks() {
    return Clocks.SYSTEM.monotonic() < lockedUntil;
  }

  /**
   * Whether other events should go first, because this one is locked, or has failed and no other
   * has passed since. Any thread may ask.
   */
  boolean awaitsOthers(ActionId actionId) {
    return Objects.equals(locked.get(actionId), 0) || suspects.awaitsOthers(actionId);
  }

  <T> void write(List<T> events, Writer<T> writer) throws SQLException {
    NavigableMap<Integer, List<T>> bySize =
        events.stream()
            .collect(
                Collectors.groupingBy(
                    event -> locked.getOrDefault(writer.actionId(event), Integer.MAX_VALUE),
                    TreeMap::new,
                    Collectors.toList()));
    Round<T> round = new Round<>(writer);
    for (Map.Entry<Integer, List<T>> same : bySize.descendingMap().entrySet()) {
      for (List<T> group : Lists.partition(same.getValue(), Math.max(1, same.getKey()))) {
        round.halve(group);
      }
    }
    round.end();
  }

  /** One batch. After its first lock the rest is put off, so that it waits only once. */
  private final class Round<T> {
    private final Writer<T> writer;
    private final Map<T, SQLException> unclear = new LinkedHashMap<>();
    private @Nullable SQLException lock;

    Round(Writer<T> writer) {
      this.writer = writer;
    }

    private void awaitLock(List<T> events, SQLException error) throws SQLException {
      events.forEach(event -> queues.add(writer.row(event), writer.actionId(event)));
      writer.putOff(events, error);
    }

    private void ended(List<T> events) {
      if (!queues.isEmpty()) {
        events.forEach(event -> queues.remove(writer.row(event), writer.actionId(event)));
      }
    }

    /** Puts off those that would pass an earlier event for their row, and returns the others. */
    private List<T> inTurn(List<T> events) throws SQLException {
      Map<ActionId, T> ahead = new LinkedHashMap<>();
      for (T event : events) {
        if (queues.mayGo(writer.row(event), writer.actionId(event), ahead.keySet())) {
          ahead.put(writer.actionId(event), event);
        } else {
          // Its row is known to be locked only if the first that waits for it has met a lock alone.
          if (queues
              .first(writer.row(event))
              .filter(first -> Objects.equals(locked.get(first), 0))
              .isPresent()) {
            locked.put(writer.actionId(event), 0);
          }
          awaitLock(
              List.of(event),
              new SQLException("an earlier part waits for the same row, which was locked"));
        }
      }
      return List.copyOf(ahead.values());
    }

    void halve(List<T> given) throws SQLException {
      if (lock != null) {
        awaitLock(given, lock);
        return;
      }
      List<T> events = queues.isEmpty() ? given : inTurn(given);
      SQLException error = events.isEmpty() ? null : writer.write(events).orElse(null);
      if (error == null) {
        ended(events);
        return;
      }
      Dialect.Blame blame = dialect.blame(error);
      if (blame == Dialect.Blame.LOCK) {
        lock = error;
        lockedUntil = Clocks.SYSTEM.monotonic() + LATELY;
        int together = events.size() == 1 ? 0 : Math.max(1, events.size() / PARTS);
        events.forEach(event -> locked.put(writer.actionId(event), together));
        awaitLock(events, error);
      } else if (error instanceof Unbookable) {
        writer.putOff(events, error);
      } else if (events.size() > 1) {
        halve(events.subList(0, events.size() / 2));
        halve(events.subList(events.size() / 2, events.size()));
      } else if (blame != Dialect.Blame.UNCLEAR
          || suspects.isAtFault(writer.actionId(events.get(0)))) {
        ended(events);
        writer.refuse(events.get(0), error);
      } else {
        // Only a later event can show whose fault that is.
        ended(events);
        unclear.put(events.get(0), error);
      }
    }

    /** Tries again each event with an unclear error, if another has passed since. */
    void end() throws SQLException {
      for (T event : List.copyOf(unclear.keySet())) {
        if (!suspects.awaitsOthers(writer.actionId(event))) {
          unclear.remove(event);
          halve(List.of(event));
        }
      }
      for (Map.Entry<T, SQLException> one : unclear.entrySet()) {
        writer.putOff(List.of(one.getKey()), one.getValue());
      }
    }
  }
}
