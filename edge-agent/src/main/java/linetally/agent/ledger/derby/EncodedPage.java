package linetally.agent.ledger.derby;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.IntFunction;
import java.util.function.LongPredicate;
import linetally.agent.event.Event;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.OpenDeliveryRow;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.Reason;

/** Rows read on the ledger's thread, to be decoded on the caller's. */
final class EncodedPage {
  private static final int MAX_BYTES = 1024 * 1024;
  private static final String NOTES =
      "SELECT first_key, last_key, commit_no, notes FROM history --DERBY-PROPERTIES"
          + " constraint=history_by_key\n"
          + " WHERE first_key BETWEEN ? AND ? AND last_key >= ?";
  private static final String LISTINGS =
      "SELECT event_key, settled, reason, incident, due FROM listing --DERBY-PROPERTIES"
          + " constraint=listing_by_key\n"
          + " WHERE event_key BETWEEN ? AND ?";

  private record Batch(long firstKey, long commit) {}

  private final String site;
  private final Map<Long, Event> events = new LinkedHashMap<>();
  private final Map<Long, OpenDeliveryRow> listings = new HashMap<>();
  private final Map<Batch, byte[]> batches =
      new TreeMap<>(Comparator.comparingLong(Batch::commit).thenComparingLong(Batch::firstKey));
  private final Map<Long, Long> times = new HashMap<>();
  private long bytes;
  private long through;

  EncodedPage(String site) {
    this.site = site;
  }

  /** Reads the events between two keys, as far as the page has room, without their histories. */
  EncodedPage events(Sql sql, long first, long last) throws SQLException {
    through = last;
    EventRows.scan(
        sql,
        site,
        first,
        last,
        stored -> {
          events.put(stored.key(), stored.event());
          times.put(stored.key(), stored.time());
          bytes += stored.event().json().length;
          through = bytes < MAX_BYTES ? last : stored.key();
          return bytes < MAX_BYTES;
        });
    return this;
  }

  /** The same, with their histories and listings. */
  EncodedPage range(Sql sql, long first, long last) throws SQLException {
    return events(sql, first, last).histories(sql, first, through);
  }

  /** Reads only the histories and listings between two keys. */
  EncodedPage histories(Sql sql, long first, long end) throws SQLException {
    sql.scan(
        NOTES,
        row -> {
          Batch batch = new Batch(row.getLong(1), row.getLong(3));
          if (!batches.containsKey(batch)) {
            batches.put(batch, row.getBytes(4));
          }
          return true;
        },
        EventKeys.block(first),
        end,
        first);
    sql.scan(
        LISTINGS,
        row -> {
          String reason = row.getString(3);
          listings.put(
              row.getLong(1),
              new OpenDeliveryRow(
                  row.getBoolean(2),
                  reason.isEmpty() ? null : StoredForm.constant(Reason.class, reason),
                  Strings.emptyToNull(row.getString(4)),
                  row.getLong(5)));
          return true;
        },
        first,
        end);
    return this;
  }

  /** Reads single events, in the given order, as far as the page has room. */
  EncodedPage each(Sql sql, List<Long> keys) throws SQLException {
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

  /** The same for the keys in a query's first column. */
  EncodedPage selected(Sql sql, String query, int limit, Object... values) throws SQLException {
    return each(sql, sql.list(query, limit, row -> row.getLong(1), values));
  }

  /** Leaves out the events that fail a test of their time and of when they were recorded. */
  EncodedPage keep(BiPredicate<Long, Long> wanted) {
    events
        .entrySet()
        .removeIf(
            event ->
                !wanted.test(
                    requireNonNull(times.get(event.getKey())),
                    event.getValue().recordedAt().toEpochMilli()));
    return this;
  }

  /** The last key that the page has dealt with, whether or not it has an event. */
  long through() {
    return through;
  }

  /** Those of some ordered keys that the page had no room for. */
  List<Long> after(List<Long> keys) {
    return keys.stream().filter(key -> key > through).toList();
  }

  boolean listed(long key) {
    return listings.containsKey(key);
  }

  long lastCommit() {
    return batches.keySet().stream().mapToLong(Batch::commit).max().orElse(0);
  }

  /** The notes of the wanted keys, each key's in order. */
  Map<Long, List<HistoryEntry>> notes(LongPredicate wanted) {
    Map<Long, List<HistoryEntry>> notes = new HashMap<>();
    batches.forEach(
        (batch, packed) -> {
          for (StoredForm.Line line : StoredForm.unpack(packed)) {
            long key = EventKeys.block(batch.firstKey()) + line.offset();
            if (wanted.test(key)) {
              notes
                  .computeIfAbsent(key, absent -> new ArrayList<>())
                  .add(new HistoryEntry(line.at(), line.event()));
            }
          }
        });
    return notes;
  }

  List<Delivery> decode(IntFunction<String> routeName) {
    Map<Long, List<HistoryEntry>> notes = notes(events::containsKey);
    List<Delivery> all = new ArrayList<>(events.size());
    events.forEach(
        (key, event) -> {
          List<HistoryEntry> own = notes.get(key);
          all.add(
              new Delivery(
                  routeName.apply(EventKeys.route(key)),
                  EventKeys.position(key),
                  event,
                  own == null ? History.EMPTY : new History(own),
                  listings.get(key)));
        });
    return all;
  }
}
