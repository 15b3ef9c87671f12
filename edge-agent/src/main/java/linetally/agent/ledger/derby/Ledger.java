package linetally.agent.ledger.derby;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.HashCode;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Function;
import linetally.agent.event.ActionId;
import linetally.agent.event.Json;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.Disk;
import linetally.agent.ledger.HostIdentity;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.ledger.NewEvent;
import linetally.agent.ledger.RecordResult;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.RouteLedger;

/** An open ledger. Every method returns only once what it wrote is on disk. */
public final class Ledger implements AutoCloseable {
  private final Database database;
  private final String site;
  private final Disk disk;
  private final LedgerThread thread;
  private final List<StoredRoute> routes = new CopyOnWriteArrayList<>();
  private final Map<String, StoredSource> sources = new ConcurrentHashMap<>();
  private final Recorder recorder = new Recorder(routes, this::stored);

  /** Creates an empty ledger in the data folder. */
  public static void create(Path data, String site) {
    new Database(data).create(site);
  }

  /** Opens the ledger in the data folder. It never creates one. */
  public static Ledger open(Path data, String site) {
    return open(data, site, new Disk(data, 0, Disk.SYSTEM));
  }

  /** The same, with a reserve below which it takes no new events. */
  public static Ledger open(Path data, String site, Disk disk) {
    disk.freeBallastIfNeeded();
    Ledger ledger = new Ledger(new Database(data), site, disk);
    try {
      ledger.routes.addAll(ledger.thread.run(1, ledger::readRoutes));
      return ledger;
    } catch (LedgerFault e) {
      ledger.close();
      throw e;
    }
  }

  /** Refuses root in another user's data folder. */
  public static void checkOwner(Path data) throws IOException {
    new Database(data).checkOwner();
  }

  /** Puts the closed ledger of a draft data folder in place. An earlier one moves aside. */
  public static void replace(Path data, Path draft, Path aside) throws IOException {
    new Database(data).replaceWith(draft, aside);
  }

  private Ledger(Database database, String site, Disk disk) {
    this.disk = disk;
    this.database = database;
    this.site = site;
    this.thread =
        new LedgerThread(database.open(site), () -> routes.forEach(StoredRoute::committed));
  }

  private List<StoredRoute> readRoutes(Sql sql) throws SQLException {
    return sql.list(
        "SELECT route, name, progress, commits FROM route ORDER BY route",
        Integer.MAX_VALUE,
        row -> {
          int number = row.getInt(1);
          RouteCheckpoint checkpoint = StoredForm.checkpoint(row.getString(3));
          return new StoredRoute(
                  thread,
                  site,
                  number,
                  row.getString(2),
                  checkpoint,
                  row.getLong(4),
                  lastPosition(sql, number, checkpoint.untouched() - 1))
              .resume(sql);
        });
  }

  /** Positions have no gaps, so a bisection finds the last. Derby's MAX would scan the route. */
  private static long lastPosition(Sql sql, int route, long known) throws SQLException {
    long present = known;
    long absent = EventKeys.LAST_POSITION;
    while (absent - present > 1) {
      long middle = (present + absent) >>> 1;
      if (EventRows.has(sql, EventKeys.of(route, middle))) {
        present = middle;
      } else {
        absent = middle;
      }
    }
    return present;
  }

  /** The route's part of the ledger, which is made at its first use. */
  public synchronized RouteLedger route(String name) {
    if (!routeNames().contains(name)) {
      int number = routes.size() + 1;
      thread.run(
          1,
          sql ->
              sql.update(
                  "INSERT INTO route (route, name, progress, commits) VALUES (?, ?, ?, 0)",
                  number,
                  name,
                  StoredForm.write(RouteCheckpoint.NONE)));
      routes.add(new StoredRoute(thread, site, number, name, RouteCheckpoint.NONE, 0, 0));
    }
    return stored(name);
  }

  /** Every route that the ledger has ever had. */
  public List<String> routeNames() {
    return routes.stream().map(StoredRoute::name).toList();
  }

  private StoredRoute stored(String name) {
    for (StoredRoute route : routes) {
      if (route.name().equals(name)) {
        return route;
      }
    }
    throw new IllegalArgumentException("The ledger has no route " + name);
  }

  /**
   * Records the events in order. After a crash before it returns, some may be recorded.
   *
   * @throws LedgerFault if one is new and the disk is down to its reserve. None is recorded then.
   */
  public List<RecordResult> record(List<NewEvent> arrivals) {
    if (!disk.hasRoom() && preview(arrivals).contains(RecordResult.RECORDED)) {
      throw new LedgerFault(
          "The agent's disk is down to its reserve, so nothing was recorded. Free some space on"
              + " it.");
    }
    return thread.runInPieces(arrivals, piece -> sql -> recorder.admit(sql, piece));
  }

  /** What {@link #record} would make of each arrival if it came alone. Nothing is recorded. */
  public List<RecordResult> preview(List<NewEvent> arrivals) {
    return thread.run(
        arrivals.size(),
        sql -> {
          List<RecordResult> admissions = new ArrayList<>(arrivals.size());
          for (NewEvent newEvent : arrivals) {
            admissions.add(Recorder.compare(sql, newEvent));
          }
          return admissions;
        });
  }

  /** A source's part of the ledger. */
  public StoredSource source(String name) {
    return sources.computeIfAbsent(name, key -> new StoredSource(this, thread, recorder, name));
  }

  /** Gives the visitor every source's fingerprints, in the order of their hashes. */
  public void eachFingerprint(BiConsumer<HashCode, String> visitor) {
    thread.eachByHash(
        "SELECT hash, note FROM fingerprint --DERBY-PROPERTIES constraint=fingerprint_by_hash\n"
            + " WHERE hash > ? ORDER BY hash",
        row -> row.getString(2),
        visitor);
  }

  /** Whether the action id has been recorded, purged since or not. */
  public boolean knows(ActionId actionId) {
    return !known(List.of(actionId)).isEmpty();
  }

  public Set<ActionId> known(List<ActionId> actionIds) {
    return thread.run(
        actionIds.size(),
        sql -> {
          Set<ActionId> known = new HashSet<>();
          for (ActionId actionId : actionIds) {
            Recorder.key(sql, actionId).ifPresent(key -> known.add(actionId));
          }
          return known;
        });
  }

  /** The event, unless it is unknown or purged. */
  public Optional<Delivery> find(ActionId actionId) {
    return Optional.ofNullable(find(List.of(actionId), Function.identity()).get(actionId));
  }

  /**
   * Reads those of the events that exist, a page at a time, and keeps only what is wanted of each.
   */
  public <T> Map<ActionId, T> find(List<ActionId> actionIds, Function<Delivery, T> wanted) {
    Map<ActionId, T> found = new HashMap<>();
    List<Long> keys =
        actionIds.isEmpty()
            ? List.of()
            : thread.run(
                actionIds.size(),
                sql -> {
                  NavigableSet<Long> known = new TreeSet<>();
                  for (ActionId actionId : actionIds) {
                    Recorder.key(sql, actionId).ifPresent(known::add);
                  }
                  return List.copyOf(known);
                });
    for (List<Long> left = keys; !left.isEmpty(); ) {
      List<Long> rest = left;
      EncodedPage page = thread.run(rest.size(), sql -> new EncodedPage(site).each(sql, rest));
      page.decode(this::routeName)
          .forEach(delivery -> found.put(delivery.event().actionId(), wanted.apply(delivery)));
      left = page.after(rest);
    }
    return found;
  }

  /** The events that name this one in {@code corrects}; at most a hundred. */
  public List<ActionId> correctionsOf(ActionId actionId) {
    return thread.run(
        1,
        sql ->
            sql.list(
                "SELECT correcting FROM correction --DERBY-PROPERTIES"
                    + " constraint=correction_by_corrected\n"
                    + " WHERE corrected = ?",
                100,
                row -> ActionId.fromBytes(row.getBytes(1)),
                actionId.toBytes()));
  }

  public CaseReader cases() {
    return new CaseReader(thread, site, this::stored, this::routeName);
  }

  public EventSearch search() {
    return new EventSearch(thread, site, routes, this::stored);
  }

  private String routeName(int number) {
    return routes.get(number - 1).name();
  }

  public Purger purger() {
    return new Purger(thread, this::stored, this::routeName);
  }

  public Disk disk() {
    return disk;
  }

  /**
   * Has the disk note how much of the ledger's files is in use, and how much is free inside them.
   */
  public void measure(long monotonicMillis) {
    thread.run(
        1,
        sql -> {
          sql.scan(
              "SELECT SUM(numallocatedpages * pagesize), SUM(numfreepages * pagesize) FROM TABLE"
                  + " (SYSCS_DIAG.SPACE_TABLE()) AS pages",
              row -> {
                disk.measured(monotonicMillis, row.getLong(1), row.getLong(2));
                return false;
              });
          return true;
        });
  }

  /** Copies the ledger to {@code ledger} in a folder, while all other work goes on. */
  public void backUp(Path folder) throws IOException {
    database.backUp(folder);
  }

  /** Returns once the ledger's thread has come round. */
  public void awaitTurn() {
    thread.runFirst(sql -> true);
  }

  /** Every source that the ledger has ever had. */
  public List<String> sourceNames() {
    return thread.run(
        1,
        sql ->
            sql.list(
                "SELECT name FROM source ORDER BY name",
                Integer.MAX_VALUE,
                row -> row.getString(1)));
  }

  /** A progress, a source's state or a list of notes, as the ledger stores it. */
  public static JsonNode storedForm(Object value) {
    return Json.tree(StoredForm.write(value).getBytes(UTF_8));
  }

  public StoredKeys keys() {
    return new StoredKeys(this, thread);
  }

  /** Where it last ran, if it has. */
  public Optional<HostIdentity> host() {
    return thread
        .run(1, sql -> sql.first("SELECT place FROM ledger", row -> row.getString(1)))
        .filter(json -> !json.isEmpty())
        .map(json -> StoredForm.read(json, HostIdentity.class));
  }

  public void setHost(HostIdentity host) {
    thread.run(1, sql -> sql.update("UPDATE ledger SET place = ?", StoredForm.write(host)));
  }

  public UserTable users() {
    return new UserTable(thread);
  }

  /** Completes if a commit fails. The process must then stop. */
  public CompletableFuture<LedgerFault> failure() {
    return thread.failure();
  }

  @Override
  public void close() {
    thread.stop();
    database.shutDown();
  }
}
