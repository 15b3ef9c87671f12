package linetally.agent.adapter.sql;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Lists;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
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
 * fail. Where the error does not say more, the {@link Suspects} tell. While an event waits, so do
 * the later ones for its row. It outlasts a connection.
 */
final class FaultFinder {
  private static final int MAX_LOCKED = 10_000;

  private static final long LATELY = Duration.ofMinutes(10).toMillis();

  /** Each write that meets a lock costs a wait, so the search for its event takes large steps. */
  private static final int PARTS = 8;

  /**
   * Each group of locked rows is tried by itself. More of them would leave no time for the others.
   */
  private static final int LOCK_GROUPS = 31;

  /** Writes events of some kind. */
  interface Writer<T> {
    ActionId actionId(T event);

    /** Equal for the events that change one row. An event that only adds a row has none. */
    default Optional<Object> row(T event) {
      return Optional.empty();
    }

    /** Whether the event could be written. Nothing of it stays. */
    default boolean wouldPass(T event) throws SQLException {
      return false;
    }

    /** Those of these events that have been written or closed in the meantime. */
    default Collection<ActionId> settled(List<ActionId> waiting) throws SQLException {
      return List.of();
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

  /**
   * What is known of an event whose write has met a lock.
   *
   * @param together how many such events go together from now on. It is 0 if it has met the lock
   *     alone.
   * @param group the same for the events of one row
   */
  private record Lock(int together, int group) {
    static final Lock NONE = new Lock(Integer.MAX_VALUE, 0);
  }

  private final Dialect dialect;
  private final RowQueues queues = new RowQueues();
  private final Suspects suspects = new Suspects();
  private volatile long lockedUntil = Long.MIN_VALUE;

  private final Map<ActionId, Lock> locked =
      CacheBuilder.newBuilder().maximumSize(MAX_LOCKED).<ActionId, Lock>build().asMap();

  /** The events whose statement has had no answer, before and after another has passed. */
  private final Set<ActionId> unanswered =
      Collections.newSetFromMap(
          CacheBuilder.newBuilder().maximumSize(MAX_LOCKED).<ActionId, Boolean>build().asMap());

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
    return lockOf(actionId).together() == 0 || suspects.awaitsOthers(actionId);
  }

  int lockGroup(ActionId actionId) {
    return lockOf(actionId).group();
  }

  private Lock lockOf(ActionId actionId) {
    return locked.getOrDefault(actionId, Lock.NONE);
  }

  /** The events are about to be written. They keep their places, whatever happens then. */
  <T> void enqueue(List<T> events, Writer<T> writer) {
    events.forEach(
        event -> writer.row(event).ifPresent(row -> queues.add(row, writer.actionId(event))));
  }

  /** The events will not come again, unless a person sends them. */
  <T> void ended(List<T> events, Writer<T> writer) {
    events.forEach(
        event -> writer.row(event).ifPresent(row -> queues.remove(row, writer.actionId(event))));
  }

  <T> void write(List<T> events, Writer<T> writer) throws SQLException {
    NavigableMap<Integer, List<T>> bySize =
        events.stream()
            .collect(
                Collectors.groupingBy(
                    event -> lockOf(writer.actionId(event)).together(),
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
    private final Set<Object> asked = new HashSet<>();
    private @Nullable SQLException lock;

    Round(Writer<T> writer) {
      this.writer = writer;
    }

    /** Puts off those that would pass an earlier event for their row, and returns the others. */
    private List<T> inTurn(List<T> events) throws SQLException {
      Map<ActionId, T> ahead = new LinkedHashMap<>();
      for (T event : events) {
        ActionId id = writer.actionId(event);
        Object row = writer.row(event).orElse(null);
        if (unanswered.remove(id)) {
          refuse(event, new SQLException("its statement gets no answer, though other parts pass"));
        } else if (row == null || mayGo(row, id, ahead.keySet())) {
          ahead.put(id, event);
        } else {
          awaitFirst(event, queues.waiting(row).get(0));
        }
      }
      return List.copyOf(ahead.values());
    }

    private boolean mayGo(Object row, ActionId event, Set<ActionId> ahead) throws SQLException {
      if (!queues.mayGo(row, event, ahead) && asked.add(row)) {
        writer.settled(queues.waiting(row)).stream()
            .filter(gone -> !gone.equals(event))
            .forEach(gone -> queues.remove(row, gone));
      }
      return queues.mayGo(row, event, ahead);
    }

    private void awaitFirst(T event, ActionId first) throws SQLException {
      ActionId id = writer.actionId(event);
      if (lockOf(first).together() == 0) {
        // Its row is known to be locked only if the first that waits for it has met a lock alone.
        metLock(event, 0);
      } else if (suspects.awaitsOthers(first) && !suspects.awaitsOthers(id)) {
        // If no other row comes, only this can show whose fault the first one's error is.
        if (writer.wouldPass(event)) {
          suspects.passed();
        } else {
          suspects.failed(id);
        }
      }
      writer.putOff(
          List.of(event),
          new SQLException(
              "an earlier part waits for the same row, which was locked or gave an error"));
    }

    private void metLock(T event, int together) {
      int group = Math.floorMod(writer.row(event).hashCode(), LOCK_GROUPS);
      locked.put(writer.actionId(event), new Lock(together, group));
    }

    private void refuse(T event, SQLException error) throws SQLException {
      ended(List.of(event), writer);
      writer.refuse(event, error);
    }

    private Optional<SQLException> tryToWrite(List<T> events) throws SQLException {
      try {
        return events.isEmpty() ? Optional.empty() : writer.write(events);
      } catch (SQLException e) {
        T first = events.get(0);
        if (events.size() == 1
            && writer.row(first).isPresent()
            && dialect.blame(e) == Dialect.Blame.CONNECTION
            && suspects.isAtFault(writer.actionId(first))) {
          unanswered.add(writer.actionId(first));
        }
        throw e;
      }
    }

    void halve(List<T> given) throws SQLException {
      if (lock != null) {
        writer.putOff(given, lock);
        return;
      }
      List<T> events = queues.isEmpty() ? given : inTurn(given);
      SQLException error = tryToWrite(events).orElse(null);
      if (error == null) {
        ended(events, writer);
        return;
      }
      Dialect.Blame blame = dialect.blame(error);
      if (blame == Dialect.Blame.LOCK) {
        lock = error;
        lockedUntil = Clocks.SYSTEM.monotonic() + LATELY;
        int together = events.size() == 1 ? 0 : Math.max(1, events.size() / PARTS);
        events.forEach(event -> metLock(event, together));
        writer.putOff(events, error);
      } else if (error instanceof Unbookable) {
        writer.putOff(events, error);
      } else if (events.size() > 1) {
        halve(events.subList(0, events.size() / 2));
        halve(events.subList(events.size() / 2, events.size()));
      } else if (blame != Dialect.Blame.UNCLEAR
          || suspects.isAtFault(writer.actionId(events.get(0)))) {
        refuse(events.get(0), error);
      } else {
        // Only a later event can show whose fault that is.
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
