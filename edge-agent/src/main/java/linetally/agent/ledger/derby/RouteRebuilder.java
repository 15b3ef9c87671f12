package linetally.agent.ledger.derby;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import linetally.agent.event.ActionId;
import linetally.agent.event.Content;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.ledger.ListingRow;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.SearchTerms;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.LookupRules;
import linetally.agent.rules.State;
import org.jspecify.annotations.Nullable;

/**
 * One route of a ledger that is being rebuilt. Its purged events come first, and then the others.
 */
final class RouteRebuilder {
  private static final int MAX_WAITING_BYTES = 1024 * 1024;

  private final Sql sql;
  private final int number;
  private final RouteCheckpoint old;
  private final Map<State, Long> counts = new EnumMap<>(State.class);
  private final List<EventRows.Stored> waiting = new ArrayList<>();
  private final NavigableMap<Long, List<HistoryEntry>> histories = new TreeMap<>();
  private BlockSummary summary = new BlockSummary();
  private PurgedBlock purged;
  private long waitingBytes;
  private long last;
  private long lastPurged;
  private long rowClock;
  private long clock;
  private long sends;

  RouteRebuilder(Sql sql, int number, RouteCheckpoint old) {
    this.sql = sql;
    this.number = number;
    this.old = old;
    purged = PurgedBlock.empty(EventKeys.of(number, 1));
    clock = old.clock();
    sends = old.sends();
  }

  int number() {
    return number;
  }

  long events() {
    return last;
  }

  boolean knows(ActionId actionId) throws SQLException {
    return Recorder.key(sql, actionId).isPresent();
  }

  /** Returns false, and does nothing, if the ledger has the id. */
  boolean addPurged(ActionId actionId, byte[] contentHash, History history) throws SQLException {
    long key = EventKeys.of(number, last + 1);
    boolean fresh = sql.insert(Recorder.ADD_ID, actionId.toBytes(), contentHash, key);
    if (fresh) {
      addPurged(key, history);
    }
    return fresh;
  }

  private void addPurged(long key, History history) throws SQLException {
    purged.add(key, !history.entries().isEmpty());
    // A purged delivery on an also route can stand among others that are not.
    lastPurged = lastPurged == last ? last + 1 : lastPurged;
    added(key, history, history.entries().isEmpty() ? State.CONFIRMED : history.status().state());
  }

  /**
   * Adds a delivery beside an event's first.
   *
   * @param event null if this delivery has been purged
   */
  void addAlso(ActionId actionId, long firstKey, @Nullable Event event, History history)
      throws SQLException {
    long key = EventKeys.of(number, last + 1);
    AlsoRows.add(sql, firstKey, key, actionId);
    if (event == null) {
      addPurged(key, history);
    } else {
      place(key, firstKey, event.fields(), history, clock);
    }
  }

  /**
   * Returns false, and does nothing, if the ledger has the id.
   *
   * @param writtenAt the route's running time when it was recorded
   */
  boolean add(Event event, History history, long writtenAt) throws SQLException {
    long key = EventKeys.of(number, last + 1);
    Fields fields = event.fields();
    if (!sql.insert(
        Recorder.ADD_ID, event.actionId().toBytes(), Content.hash(fields.content()), key)) {
      return false;
    }
    if (fields.corrects().isPresent()) {
      sql.insert(
          Recorder.ADD_CORRECTION, fields.corrects().get().toBytes(), event.actionId().toBytes());
    }
    place(key, key, fields, history, writtenAt);
    return true;
  }

  private void place(long key, long firstKey, Fields fields, History history, long writtenAt)
      throws SQLException {
    Event event = fields.event();
    if (writtenAt > rowClock || waitingBytes > MAX_WAITING_BYTES) {
      writeEvents();
    }
    rowClock = Math.max(rowClock, writtenAt);
    SearchTerms terms = SearchTerms.of(fields);
    summary.add(terms);
    waiting.add(new EventRows.Stored(key, event, terms.time(), firstKey));
    waitingBytes += event.json().length;
    if (!history.status().settled() || LookupRules.watched(history)) {
      ListingRows.change(sql, key, null, ListingRow.due(history, 1));
    }
    added(key, history, history.status().state());
  }

  private void added(long key, History history, State state) throws SQLException {
    last++;
    counts.merge(state, 1L, Long::sum);
    history.entries().forEach(entry -> clock = Math.max(clock, entry.at().millis()));
    history.attempts().forEach(attempt -> sends = Math.max(sends, attempt.start().send()));
    if (!history.entries().isEmpty()) {
      histories.put(key, history.entries());
    }
    if (key == EventKeys.blockEnd(key)) {
      if (last > lastPurged) {
        summary.write(sql, EventKeys.block(key));
      }
      writeBlock();
      summary = new BlockSummary();
      purged = PurgedBlock.empty(key + 1);
    }
  }

  void writeEvents() throws SQLException {
    EventRows.insert(sql, waiting, rowClock);
    waiting.clear();
    waitingBytes = 0;
  }

  private void writeBlock() throws SQLException {
    writeEvents();
    purged.write(sql);
    HistoryRows.replace(sql, purged.firstKey(), histories, 1);
    histories.clear();
    sql.commit();
  }

  /** What named a position is left behind. The restore that follows puts all open work in doubt. */
  void finish(String name) throws SQLException {
    writeBlock();
    counts.remove(State.READY);
    var checkpoint =
        new RouteCheckpoint(
            Math.max(clock, rowClock),
            last + 1,
            last + 1,
            lastPurged + 1,
            sends,
            old.lastSeenSend(),
            old.anchor(),
            old.paused(),
            old.suspended(),
            null,
            old.token(),
            old.past(),
            old.store(),
            counts,
            old.incidents(),
            old.incidentCount());
    sql.update(
        "INSERT INTO route (route, name, progress, commits) VALUES (?, ?, ?, 1)",
        number,
        name,
        StoredForm.write(checkpoint));
  }
}
