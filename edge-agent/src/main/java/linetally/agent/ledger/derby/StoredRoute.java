package linetally.agent.ledger.derby;

import com.google.common.collect.Lists;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import linetally.agent.event.Event;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryChange;
import linetally.agent.ledger.ListingRow;
import linetally.agent.ledger.NewEvent;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.ledger.SearchTerms;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.RouteTime;

/** One route's rows in Derby. */
final class StoredRoute implements RouteLedger {
  private static final String BY_DUE =
      "SELECT event_key, due FROM listing --DERBY-PROPERTIES index=listing_by_due\n"
          + " WHERE route = ? AND ";

  private final StoredRoutes routes;
  private final int number;
  private volatile String name;
  private final Deflater deflater = new Deflater(Deflater.BEST_SPEED);
  private volatile RouteCheckpoint checkpoint;
  private volatile long recorded;
  private volatile Runnable onRecorded = () -> {};

  /** The last position given out, committed or not. The ledger's thread owns it. */
  private long assigned;

  /** Of the block that is being filled. The ledger's thread owns it. */
  private BlockSummary summary = new BlockSummary();

  /** What the task under way has appended, and not yet written. */
  private final List<EventRows.Stored> appended = new ArrayList<>();

  private long heldAssigned;
  private volatile long held;

  /** Orders the history rows. The route's loop owns it. */
  private long commits;

  StoredRoute(
      StoredRoutes routes, int number, String name, RouteCheckpoint checkpoint, long commits) {
    this.routes = routes;
    this.number = number;
    this.name = name;
    this.checkpoint = checkpoint;
    this.commits = commits;
  }

  int number() {
    return number;
  }

  void setName(String renamed) {
    name = renamed;
  }

  String name() {
    return name;
  }

  long key(long position) {
    return EventKeys.of(number, position);
  }

  /** The last position that has been given out. Only the ledger's thread may ask. */
  long assigned() {
    return assigned;
  }

  /** Finds the last position. */
  void findEnd(Sql sql) throws SQLException {
    // Positions have no gaps, so a bisection finds the last. Derby's MAX would scan the route.
    assigned = checkpoint.untouched() - 1;
    for (long absent = EventKeys.LAST_POSITION; absent - assigned > 1; ) {
      long middle = (assigned + absent) >>> 1;
      if (EventRows.has(sql, key(middle))) {
        assigned = middle;
      } else {
        absent = middle;
      }
    }
    recorded = assigned;
  }

  /** Takes up the block summary that the last run left open. */
  void resume(Sql sql) throws SQLException {
    long last = key(assigned);
    for (long from = EventKeys.block(last + 1); from <= last; ) {
      EncodedPage page = routes.page().events(sql, from, last);
      page.decode().forEach(delivery -> summary.add(SearchTerms.of(delivery.event().fields())));
      from = page.through() + 1;
    }
  }

  /** The key that the next delivery gets. */
  long nextKey() {
    return key(assigned + 1);
  }

  /** Puts a delivery of the event at the next position. */
  void append(Sql sql, NewEvent event, long firstKey) throws SQLException {
    long key = nextKey();
    appended.add(new EventRows.Stored(key, event.event(), event.terms().time(), firstKey));
    assigned++;
    summary.add(event.terms());
    if (EventKeys.block(key + 1) == key + 1) {
      summary.write(sql, EventKeys.block(key));
      summary = new BlockSummary();
    }
  }

  /** Writes the events that were appended. Each task that appends ends with this. */
  void flush(Sql sql) throws SQLException {
    EventRows.insert(sql, appended, checkpoint.clock());
    appended.clear();
  }

  /** Gives the event that was just appended its source's reservation, and lists it as due. */
  void hold(Sql sql, Event event, HistoryEvent.Held held, Deflater packer) throws SQLException {
    long key = key(assigned);
    HistoryEntry entry =
        new HistoryEntry(new RouteTime(0, 0, event.recordedAt().toEpochMilli()), held);
    sql.update(
        HistoryRows.INSERT,
        key,
        key,
        0L,
        StoredForm.pack(List.of(new StoredForm.Line(key, entry)), packer));
    ListingRows.change(sql, key, null, ListingRow.HELD);
    heldAssigned++;
  }

  @Override
  public long held() {
    return held;
  }

  void committed() {
    if (recorded != assigned) {
      recorded = assigned;
      held = heldAssigned;
      onRecorded.run();
    }
  }

  @Override
  public void onRecorded(Runnable listener) {
    onRecorded = listener;
  }

  @Override
  public RouteCheckpoint checkpoint() {
    return checkpoint;
  }

  @Override
  public long recorded() {
    return recorded;
  }

  @Override
  public List<Delivery> range(long from, int limit) {
    long last = Math.min(recorded, from + limit - 1);
    return read(sql -> routes.loopPage().range(sql, key(from), key(last)));
  }

  @Override
  public List<Delivery> at(List<Long> positions) {
    return read(sql -> routes.loopPage().each(sql, Lists.transform(positions, this::key)));
  }

  @Override
  public List<Delivery> awaiting(ListingRow.Awaits awaits, long after, int limit) {
    long mark = ListingRows.mark(awaits);
    String query = BY_DUE + "due = ? AND event_key > ? ORDER BY route, due, event_key";
    return read(sql -> routes.loopPage().selected(sql, query, limit, number, mark, key(after)));
  }

  @Override
  public List<Delivery> unsettled(long after, long before, int limit) {
    return read(
        sql ->
            routes
                .loopPage()
                .each(
                    sql,
                    ListingRows.keys(
                        sql, key(after) + 1, key(before) - 1, limit, row -> !row.settled())));
  }

  @Override
  public List<Delivery> due(long now, int limit) {
    String query = BY_DUE + "due BETWEEN 1 AND ? ORDER BY route, due, event_key";
    return read(sql -> routes.loopPage().selected(sql, query, limit, number, now));
  }

  private List<Delivery> read(LedgerThread.Work<EncodedPage> query) {
    return routes.thread.readFirst(query).decode();
  }

  @Override
  public long nextDue() {
    String query = BY_DUE + "due > 0 ORDER BY route, due, event_key";
    return routes
        .thread
        .readFirst(sql -> sql.first(query, row -> row.getLong(2), number))
        .orElse(RouteTime.NEVER);
  }

  @Override
  public void commit(RouteCheckpoint next, List<DeliveryChange> changes) {
    long commit = ++commits;
    List<Object[]> historyRows = historyRows(changes, commit);
    String json = StoredForm.write(next);
    routes.thread.runFirst(
        sql -> {
          for (Object[] row : historyRows) {
            sql.update(HistoryRows.INSERT, row);
          }
          for (DeliveryChange change : changes) {
            ListingRows.change(sql, key(change.position()), change.before(), change.after());
          }
          AuditTable.add(sql, DecisionAudit.of(sql, routes.site, this, changes));
          sql.updateOne(
              "UPDATE route SET progress = ?, commits = ? WHERE route = ?", json, commit, number);
          return true;
        });
    checkpoint = next;
  }

  private List<Object[]> historyRows(List<DeliveryChange> changes, long commit) {
    Map<Long, List<StoredForm.Line>> blocks = new LinkedHashMap<>();
    for (DeliveryChange change : changes) {
      long key = key(change.position());
      for (HistoryEntry entry : change.entries()) {
        blocks
            .computeIfAbsent(EventKeys.block(key), block -> new ArrayList<>())
            .add(new StoredForm.Line(key, entry));
      }
    }
    List<Object[]> rows = new ArrayList<>();
    for (Map.Entry<Long, List<StoredForm.Line>> block : blocks.entrySet()) {
      List<StoredForm.Line> lines = block.getValue();
      long first = block.getKey() + lines.get(0).offset();
      long last = block.getKey() + lines.get(lines.size() - 1).offset();
      rows.add(new Object[] {first, last, commit, StoredForm.pack(lines, deflater)});
    }
    return rows;
  }
}
