package linetally.agent.ledger;

import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.rules.History;
import linetally.agent.rules.Note;

/** Rows read on the ledger's thread, to be decoded on the caller's. */
final class Page {
  private static final int MAX_BYTES = 1024 * 1024;
  private static final String EVENTS =
      "SELECT event_key, action_id, recorded_at, content FROM event --DERBY-PROPERTIES"
          + " constraint=event_by_key\n"
          + " WHERE event_key BETWEEN ? AND ?";
  private static final String NOTES =
      "SELECT first_key, last_key, commit_no, notes FROM history --DERBY-PROPERTIES"
          + " constraint=history_by_key\n"
          + " WHERE first_key BETWEEN ? AND ? AND last_key >= ?";
  private static final String LISTINGS =
      "SELECT event_key, is_case, due FROM listing --DERBY-PROPERTIES constraint=listing_by_key\n"
          + " WHERE event_key BETWEEN ? AND ?";

  private record Batch(long firstKey, long commit) {}

  private final String site;
  private final Map<Long, Event> events = new LinkedHashMap<>();
  private final Map<Long, Listing> listings = new HashMap<>();
  private final Map<Batch, byte[]> batches =
      new TreeMap<>(Comparator.comparingLong(Batch::commit).thenComparingLong(Batch::firstKey));
  private long bytes;

  Page(String site) {
    this.site = site;
  }

  /** Reads the events between two keys, as far as the page has room, without their histories. */
  Page events(Sql sql, long first, long last) throws SQLException {
    sql.scan(
        EVENTS + " ORDER BY event_key",
        row -> {
          byte[] content = row.getBytes(4);
          events.put(
              row.getLong(1),
              new Event(
                  site,
                  ActionId.fromBytes(row.getBytes(2)),
                  Instant.ofEpochMilli(row.getLong(3)),
                  content));
          bytes += content.length;
          return bytes < MAX_BYTES;
        },
        first,
        last);
    return this;
  }

  /** The same, with their histories and listings. */
  Page range(Sql sql, long first, long last) throws SQLException {
    int before = events.size();
    events(sql, first, last);
    long end = first + events.size() - before - 1;
    sql.scan(
        NOTES,
        row -> {
          Batch batch = new Batch(row.getLong(1), row.getLong(3));
          if (!batches.containsKey(batch)) {
            batches.put(batch, row.getBytes(4));
          }
          return true;
        },
        Keys.block(first),
        end,
        first);
    sql.scan(
        LISTINGS,
        row -> {
          listings.put(row.getLong(1), new Listing(row.getBoolean(2), row.getLong(3)));
          return true;
        },
        first,
        end);
    return this;
  }

  /** Reads single events, in the given order, as far as the page has room. */
  Page each(Sql sql, List<Long> keys) throws SQLException {
    for (int from = 0; from < keys.size() && bytes < MAX_BYTES; ) {
      int to = from;
      while (to + 1 < keys.size() && keys.get(to + 1) == keys.get(to) + 1) {
        to++;
      }
      range(sql, keys.get(from), keys.get(to));
      from = to + 1;
    }
    return this;
  }

  List<Recorded> decode(IntFunction<String> routeName) {
    Map<Long, List<Note>> notes = new HashMap<>();
    batches.forEach(
        (batch, packed) -> {
          for (StoredForm.Line line : StoredForm.unpack(packed)) {
            long key = Keys.block(batch.firstKey()) + line.offset();
            if (events.containsKey(key)) {
              notes
                  .computeIfAbsent(key, unused -> new ArrayList<>())
                  .add(new Note(line.at(), line.fact()));
            }
          }
        });
    List<Recorded> all = new ArrayList<>(events.size());
    events.forEach(
        (key, event) -> {
          List<Note> own = notes.get(key);
          all.add(
              new Recorded(
                  routeName.apply(Keys.route(key)),
                  Keys.position(key),
                  event,
                  own == null ? History.EMPTY : new History(own),
                  listings.get(key)));
        });
    return all;
  }
}
