package linetally.agent.ledger.derby;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import com.google.common.collect.Ordering;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import linetally.agent.event.Event;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.OpenDeliveryRow;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.Reason;

/** Rows read on the ledger's thread, to be decoded on the caller's. */
final class EncodedPage {
  private static final int MAX_BYTES = 1024 * 1024;
  private static final String HISTORIES =
      "SELECT first_key, last_key, commit_no, notes FROM history --DERBY-PROPERTIES"
          + " constraint=history_by_key\n"
          + " WHERE first_key BETWEEN ? AND ? AND last_key >= ?";
  private static final String ROWS =
      "SELECT event_key, settled, reason, incident, due FROM listing --DERBY-PROPERTIES"
          + " constraint=listing_by_key\n"
          + " WHERE event_key BETWEEN ? AND ?";

  private record Batch(long firstKey, long commit) {}

  private final String site;
  private final LongFunction<String> routeOf;
  private final Map<Long, Event> events = new LinkedHashMap<>();
  private final Map<Long, OpenDeliveryRow> rows = new HashMap<>();
  private final Map<Batch, byte[]> batches =
      new TreeMap<>(Comparator.comparingLong(Batch::commit).thenComparingLong(Batch::firstKey));
  private final Map<Long, Long> times = new HashMap<>();
  private long bytes;
  private long through;

  EncodedPage(String site, LongFunction<String> routeOf) {
    this.site = site;
    this.routeOf = routeOf;
  }

  /** Reads the events between two keys, as far as the page has room, without their histories. */
  EncodedPage events(Sql sql, long first, long last) throws SQLException {
    through = last;
    Predicate<EventRows.Stored> take =
        stored -> {
          events.put(stored.key(), stored.event());
          times.put(stored.key(), stored.time());
          bytes += stored.event().json().length;
          through = bytes < MAX_BYTES ? last : stored.key();
          return bytes < MAX_BYTES;
        };
    EventRows.scan(sql, site, first, last, take);
    return this;
  }

  /** The same, with their histories and rows. */
  EncodedPage range(Sql sql, long first, long last) throws SQLException {
    return events(sql, first, last).histories(sql, first, through);
  }

  /** Reads only the histories and rows between two keys. */
  EncodedPage histories(Sql sql, long first, long end) throws SQLException {
    sql.scan(HISTORIES, this::takeBatch, EventKeys.block(first), end, first);
    sql.scan(ROWS, this::takeRow, first, end);
    return this;
  }

  private boolean takeBatch(ResultSet row) throws SQLException {
    Batch batch = new Batch(row.getLong(1), row.getLong(3));
    if (!batches.containsKey(batch)) {
      batches.put(batch, row.getBytes(4));
    }
    return true;
  }

  private boolean takeRow(ResultSet row) throws SQLException {
    String name = row.getString(3);
    Reason reason = name.isEmpty() ? null : StoredForm.constant(Reason.class, name);
    String incident = Strings.emptyToNull(row.getString(4));
    rows.put(
        row.getLong(1), new OpenDeliveryRow(row.getBoolean(2), reason, incident, row.getLong(5)));
    return true;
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

  /** The same for the keys in a query's first column, in the order of the keys. */
  EncodedPage selected(Sql sql, String query, int limit, Object... values) throws SQLException {
    return each(
        sql, Ordering.natural().sortedCopy(sql.list(query, limit, row -> row.getLong(1), values)));
  }

  /** Leaves out the events that fail a test of their time and of when they were recorded. */
  EncodedPage keep(BiPredicate<Long, Long> wanted) {
    Maps.filterEntries(
            events,
            event ->
                !wanted.test(
                    requireNonNull(times.get(event.getKey())),
                    event.getValue().recordedAt().toEpochMilli()))
        .clear();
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
    return rows.containsKey(key);
  }

  long lastCommit() {
    return batches.keySet().stream().mapToLong(Batch::commit).max().orElse(0);
  }

  /** The history entries of the wanted keys, each key's in order. */
  NavigableMap<Long, List<HistoryEntry>> entries(LongPredicate wanted) {
    NavigableMap<Long, List<HistoryEntry>> entries = new TreeMap<>();
    for (Map.Entry<Batch, byte[]> batch : batches.entrySet()) {
      for (StoredForm.Line line : StoredForm.unpack(batch.getValue())) {
        long key = EventKeys.block(batch.getKey().firstKey()) + line.offset();
        if (wanted.test(key)) {
          entries.computeIfAbsent(key, first -> new ArrayList<>()).add(line.entry());
        }
      }
    }
    return entries;
  }

  List<Delivery> decode() {
    Map<Long, List<HistoryEntry>> entries = entries(events::containsKey);
    List<Delivery> all = new ArrayList<>(events.size());
    for (long key : events.keySet()) {
      History history = new History(entries.getOrDefault(key, List.of()));
      Event event = requireNonNull(events.get(key));
      all.add(
          new Delivery(routeOf.apply(key), EventKeys.position(key), event, history, rows.get(key)));
    }
    return all;
  }
}
