package linetally.agent.ledger.derby;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.function.Predicate;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;

/**
 * The table of events. Derby's cost is by the row, so a row holds several events of one block. Each
 * is its place in the block, its action id, two times, a length, and its JSON. A delivery on an
 * also route has the negative of the length, and in place of the JSON the key that it is stored
 * under.
 */
final class EventRows {
  private static final int HEAD = 1 + 16 + 8 + 8 + 4;

  /** The byte above these bits of the recorded time is a place in {@link #ARRIVALS}. */
  private static final int TIME_BITS = 56;

  private static final List<Event.Arrival> ARRIVALS =
      List.of(
          Event.Arrival.POSTED,
          Event.Arrival.APPEARED,
          Event.Arrival.WAITING,
          Event.Arrival.FOUND,
          Event.Arrival.GIVEN,
          Event.Arrival.AFTER_LONG_STOP);

  /** Four fill a page. A larger event has a row to itself. */
  private static final int ROW_BYTES = 3_900;

  private static final String FROM_KEY =
      "SELECT last_key, clock, events FROM event --DERBY-PROPERTIES constraint=event_by_key\n"
          + " WHERE last_key BETWEEN ? AND ? ORDER BY last_key";

  /**
   * An event as it is stored. The times are epoch milliseconds.
   *
   * @param firstKey the key that has its JSON. If that is another, the event here may have none.
   * @param length of the JSON
   */
  record Stored(long key, Event event, long time, long firstKey, int length) {
    Stored(long key, Event event, long time, long firstKey) {
      this(key, event, time, firstKey, event.json().length);
    }

    boolean also() {
      return firstKey != key;
    }
  }

  /**
   * A row.
   *
   * @param clock its route's running time when it was written
   */
  record Row(long lastKey, long clock, List<Stored> events) {}

  private EventRows() {}

  /** Writes events that are in the order of their keys. */
  static void insert(Sql sql, List<Stored> events, long clock) throws SQLException {
    for (int from = 0, to; from < events.size(); from = to) {
      int bytes = size(events.get(from));
      for (to = from + 1;
          to < events.size()
              && bytes + size(events.get(to)) <= ROW_BYTES
              && EventKeys.block(events.get(to).key()) == EventKeys.block(events.get(from).key());
          to++) {
        bytes += size(events.get(to));
      }
      ByteBuffer row = ByteBuffer.allocate(bytes);
      for (Stored one : events.subList(from, to)) {
        row.put((byte) one.key())
            .put(one.event().actionId().toBytes())
            .putLong(
                one.event().recordedAt().toEpochMilli()
                    | (long) ARRIVALS.indexOf(one.event().arrival()) << TIME_BITS)
            .putLong(one.time());
        if (one.also()) {
          row.putInt(-one.length()).putLong(one.firstKey());
        } else {
          row.putInt(one.length()).put(one.event().json());
        }
      }
      sql.update(
          "INSERT INTO event (last_key, clock, events) VALUES (?, ?, ?)",
          events.get(to - 1).key(),
          clock,
          row.array());
    }
  }

  private static int size(Stored one) {
    return HEAD + (one.also() ? Long.BYTES : one.length());
  }

  /** Gives the visitor the events between two keys, in order, for as long as it wants more. */
  static void scan(Sql sql, String site, long first, long last, Predicate<Stored> visitor)
      throws SQLException {
    sql.scan(
        FROM_KEY,
        result -> {
          Row row = read(result, site);
          return row.events().stream()
                  .filter(one -> one.key() >= first && one.key() <= last)
                  .allMatch(visitor)
              && row.lastKey() < last;
        },
        first,
        EventKeys.blockEnd(last));
  }

  /** Those of the events with some keys that the table has. */
  static Map<Long, Stored> at(Sql sql, String site, NavigableSet<Long> keys) throws SQLException {
    Map<Long, Stored> found = new HashMap<>();
    for (Long from = keys.ceiling(0L); from != null; from = keys.higher(EventKeys.blockEnd(from))) {
      scan(
          sql,
          site,
          from,
          requireNonNull(keys.floor(EventKeys.blockEnd(from))),
          one -> {
            if (keys.contains(one.key())) {
              found.put(one.key(), one);
            }
            return true;
          });
    }
    return found;
  }

  /** The first row that ends between two keys. Its events belong to no site. */
  static Optional<Row> first(Sql sql, long from, long to) throws SQLException {
    return sql.first(FROM_KEY, result -> read(result, ""), from, to);
  }

  /** Whether the table has the event. */
  static boolean has(Sql sql, long key) throws SQLException {
    return first(sql, key, EventKeys.blockEnd(key))
        .filter(row -> row.events().stream().anyMatch(one -> one.key() == key))
        .isPresent();
  }

  /** Keeps only some of a row's events. */
  static void replace(Sql sql, Row row, List<Stored> kept) throws SQLException {
    sql.updateOne("DELETE FROM event WHERE last_key = ?", row.lastKey());
    insert(sql, kept, row.clock());
  }

  private static Row read(ResultSet result, String site) throws SQLException {
    long lastKey = result.getLong(1);
    long clock = result.getLong(2);
    List<Stored> events = new ArrayList<>();
    for (ByteBuffer row = ByteBuffer.wrap(result.getBytes(3)); row.hasRemaining(); ) {
      long key = EventKeys.block(lastKey) + Byte.toUnsignedInt(row.get());
      byte[] actionId = new byte[16];
      long recorded = row.get(actionId).getLong();
      Instant recordedAt = Instant.ofEpochMilli(recorded & ((1L << TIME_BITS) - 1));
      Event.Arrival arrival = ARRIVALS.get((int) (recorded >>> TIME_BITS));
      long time = row.getLong();
      int length = row.getInt();
      long firstKey = length < 0 ? row.getLong() : key;
      byte[] json = new byte[Math.max(0, length)];
      row.get(json);
      Event event = new Event(site, ActionId.fromBytes(actionId), recordedAt, json, arrival);
      events.add(new Stored(key, event, time, firstKey, Math.abs(length)));
    }
    return new Row(lastKey, clock, events);
  }
}
