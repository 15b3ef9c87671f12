package linetally.agent.ledger.derby;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Ordering;
import com.google.common.hash.HashCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import linetally.agent.event.ActionId;
import linetally.agent.event.Json;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.Disk;
import linetally.agent.ledger.HostIdentity;
import linetally.agent.ledger.KeyLedger;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.ledger.NewEvent;
import linetally.agent.ledger.RecordResult;
import linetally.agent.ledger.RouteLedger;
import org.slf4j.LoggerFactory;

/** {@link Ledger} in Derby. */
public final class DerbyLedger implements Ledger {
  private final Database database;

  private final Disk disk;
  private final HighWaterMark mark;
  private final LedgerThread thread;
  private final StoredRoutes routes;
  private final Map<String, StoredSource> sources = new ConcurrentHashMap<>();
  private final Recorder recorder;

  /** Creates an empty ledger in the data folder. */
  public static void create(Path data, String site) {
    new Database(data).create(site);
  }

  /** Opens the ledger in the data folder. It never creates one. */
  public static DerbyLedger open(Path data, String site) {
    return open(data, site, new Disk(data, 0, Disk.SYSTEM));
  }

  /** The same, with a reserve below which it takes no new events. */
  public static DerbyLedger open(Path data, String site, Disk disk) {
    disk.freeBallastIfNeeded();
    Database database = new Database(data);
    database.claim();
    database.faults().checkNote();
    return open(database, site, disk);
  }

  static DerbyLedger open(Database database, String site, Disk disk) {
    Sql sql = database.open(site);
    DerbyLedger ledger = null;
    try {
      HighWaterMark.Level expected =
          HighWaterMark.read(database.folder())
              .orElseThrow(
                  () ->
                      new IOException(
                          "its file high-water, which says what it must hold, is missing or cannot"
                              + " be read"));
      ledger = new DerbyLedger(database, sql, site, disk);
      ledger.routes.load(expected);
      return ledger;
    } catch (IOException | LedgerFault e) {
      if (ledger == null) {
        database.shutDown();
      } else {
        ledger.close();
      }
      throw e instanceof LedgerFault fault ? fault : database.faults().atStart(e);
    }
  }

  @Override
  public long verify(Consumer<String> progress) {
    return new Verifier(routes, progress).run();
  }

  @Override
  public void syncMark() {
    try {
      mark.sync();
    } catch (IOException e) {
      warnUnsynced(e);
    }
  }

  private static void warnUnsynced(IOException cause) {
    LoggerFactory.getLogger(DerbyLedger.class)
        .warn("The ledger's high-water mark was not synced: {}", cause.toString());
  }

  private DerbyLedger(Database database, Sql sql, String site, Disk disk) throws IOException {
    this.mark = new HighWaterMark(database.folder());
    this.disk = disk;
    this.database = database;
    this.routes = new StoredRoutes(sql, site, mark, database.faults()::atWork);
    this.thread = routes.thread;
    this.recorder = new Recorder(routes);
  }

  @Override
  public RouteLedger route(String name) {
    return routes.ensure(name);
  }

  @Override
  public void renameRoute(String from, String to) {
    routes.rename(from, to);
  }

  @Override
  public List<String> routeNames() {
    return routes.names();
  }

  @Override
  public List<RecordResult> record(List<NewEvent> newEvents) {
    if (!disk.hasRoom() && preview(newEvents).contains(RecordResult.RECORDED)) {
      throw new LedgerFault(
          "The agent's disk is down to its reserve, so it takes no new events. Free some space on"
              + " it.");
    }
    return thread.runInPieces(newEvents, piece -> sql -> recorder.record(sql, piece));
  }

  @Override
  public List<RecordResult> preview(List<NewEvent> newEvents) {
    return thread.run(
        newEvents.size(),
        sql -> {
          List<RecordResult> results = new ArrayList<>(newEvents.size());
          for (NewEvent newEvent : newEvents) {
            results.add(Recorder.compare(sql, newEvent));
          }
          return results;
        });
  }

  @Override
  public StoredSource source(String name) {
    return sources.computeIfAbsent(name, key -> new StoredSource(this, thread, recorder, name));
  }

  @Override
  public void eachFingerprint(BiConsumer<HashCode, String> visitor) {
    thread.eachByHash(
        "SELECT hash, note FROM fingerprint --DERBY-PROPERTIES constraint=fingerprint_by_hash\n"
            + " WHERE hash > ? ORDER BY hash",
        row -> row.getString(2),
        visitor);
  }

  @Override
  public boolean knows(ActionId actionId) {
    return !known(List.of(actionId)).isEmpty();
  }

  @Override
  public Set<ActionId> known(List<ActionId> actionIds) {
    return keysOf(actionIds).keySet();
  }

  private Map<ActionId, Long> keysOf(List<ActionId> actionIds) {
    return thread.each(actionIds, ActionId::toBytes, Recorder.BY_ACTION_ID, row -> row.getLong(1));
  }

  @Override
  public Optional<Delivery> find(ActionId actionId) {
    return Optional.ofNullable(find(List.of(actionId), Function.identity()).get(actionId));
  }

  @Override
  public List<Delivery> deliveries(ActionId actionId) {
    List<Long> keys =
        thread.run(
            1,
            sql -> {
              Optional<Long> first = Recorder.key(sql, actionId);
              return first.isEmpty()
                  ? List.of()
                  : Lists.asList(first.get(), AlsoRows.of(sql, first.get()).toArray(Long[]::new));
            });
    List<Delivery> all = new ArrayList<>();
    for (long key : keys) {
      for (Delivery one : thread.run(1, sql -> routes.page().range(sql, key, key)).decode()) {
        // They share one copy of the event, which can be large.
        all.add(
            all.isEmpty()
                ? one
                : new Delivery(
                    one.route(),
                    one.position(),
                    all.get(0).event(),
                    one.history(),
                    one.row(),
                    true));
      }
    }
    return all;
  }

  @Override
  public <T> Map<ActionId, T> find(List<ActionId> actionIds, Function<Delivery, T> wanted) {
    return read(keysOf(actionIds).values(), wanted);
  }

  @Override
  public <T> Map<ActionId, T> find(
      String route, List<ActionId> actionIds, Function<Delivery, T> wanted) {
    int number = routes.named(route).number();
    List<Optional<Long>> keys =
        thread.runInPieces(
            actionIds,
            piece ->
                sql -> {
                  List<Optional<Long>> some = new ArrayList<>();
                  for (ActionId actionId : piece) {
                    some.add(AlsoRows.onRoute(sql, actionId, number));
                  }
                  return some;
                });
    return read(keys.stream().flatMap(Optional::stream).distinct().toList(), wanted);
  }

  private <T> Map<ActionId, T> read(Collection<Long> unordered, Function<Delivery, T> wanted) {
    Map<ActionId, T> found = new HashMap<>();
    List<Long> keys = Ordering.natural().sortedCopy(unordered);
    for (List<Long> left = keys; !left.isEmpty(); ) {
      List<Long> rest = left;
      EncodedPage page = thread.run(rest.size(), sql -> routes.page().each(sql, rest));
      page.decode()
          .forEach(delivery -> found.put(delivery.event().actionId(), wanted.apply(delivery)));
      left = page.after(rest);
    }
    return found;
  }

  @Override
  public List<ActionId> correctionsOf(ActionId actionId) {
    String query =
        "SELECT correcting FROM correction --DERBY-PROPERTIES constraint=correction_by_corrected\n"
            + " WHERE corrected = ?";
    return thread.list(
        1, query, 100, row -> ActionId.fromBytes(row.getBytes(1)), actionId.toBytes());
  }

  @Override
  public CaseRows cases() {
    return new CaseRows(routes);
  }

  @Override
  public BlockSearch search() {
    return new BlockSearch(routes);
  }

  @Override
  public NewestRows newest(String cursor) {
    return new NewestRows(routes, cursor);
  }

  @Override
  public AuditTable audit() {
    return new AuditTable(thread);
  }

  @Override
  public BalanceRows balances() {
    return new BalanceRows(thread);
  }

  @Override
  public RowMerger merger() {
    return new RowMerger(routes);
  }

  @Override
  public PurgedRows purged() {
    return new PurgedRows(routes);
  }

  @Override
  public RowPurger purger() {
    return new RowPurger(routes);
  }

  @Override
  public Disk disk() {
    return disk;
  }

  @Override
  public void measure(long monotonicMillis) {
    String query =
        "SELECT SUM(numallocatedpages * pagesize), SUM(numfreepages * pagesize) FROM TABLE"
            + " (SYSCS_DIAG.SPACE_TABLE()) AS pages";
    thread
        .first(query, row -> new long[] {row.getLong(1), row.getLong(2)})
        .ifPresent(bytes -> disk.measured(monotonicMillis, bytes[0], bytes[1]));
  }

  @Override
  public void backUp(Path folder) throws IOException {
    database.backUp(folder);
  }

  @Override
  public void verifyCopy(Path folder, Consumer<String> progress) {
    ClosedLedger.verify(new Database(folder), routes.site, progress);
  }

  @Override
  public void awaitTurn() {
    thread.runFirst(sql -> true);
  }

  @Override
  public List<String> sourceNames() {
    String query = "SELECT name FROM source ORDER BY name";
    return thread.list(1, query, Integer.MAX_VALUE, row -> row.getString(1));
  }

  @Override
  public JsonNode storedForm(Object value) {
    return Json.tree(StoredForm.write(value).getBytes(UTF_8));
  }

  @Override
  public KeyLedger keys(String route) {
    return new StoredKeys(this, thread, routes.ensure(route));
  }

  @Override
  public void eachClaim(BiConsumer<HashCode, ActionId> visitor) {
    StoredKeys.eachClaim(thread, visitor);
  }

  @Override
  public Optional<HostIdentity> host() {
    return thread
        .first("SELECT place FROM ledger", row -> row.getString(1))
        .filter(json -> !json.isEmpty())
        .map(json -> StoredForm.read(json, HostIdentity.class));
  }

  @Override
  public void setHost(HostIdentity host) {
    thread.update("UPDATE ledger SET place = ?", StoredForm.write(host));
  }

  @Override
  public UserTable users() {
    return new UserTable(thread);
  }

  @Override
  public CompletableFuture<LedgerFault> failure() {
    return thread.failure();
  }

  @Override
  public void close() {
    thread.stop();
    database.shutDown();
    try {
      mark.close();
    } catch (IOException e) {
      warnUnsynced(e);
    }
  }
}
