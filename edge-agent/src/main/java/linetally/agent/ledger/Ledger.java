package linetally.agent.ledger;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.zip.Deflater;
import linetally.agent.event.ActionId;
import linetally.agent.event.Content;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.rules.Fact;
import org.jspecify.annotations.Nullable;

/** An open ledger. Every method returns only once what it wrote is on disk. */
public final class Ledger implements AutoCloseable {
  private static final String BY_ACTION_ID =
      "SELECT event_key, content_hash FROM event --DERBY-PROPERTIES constraint=event_by_action_id\n"
          + " WHERE action_id = ?";

  private final Database database;
  private final String site;
  private final LedgerThread thread;
  private final Deflater packer = new Deflater(Deflater.BEST_SPEED);
  private final List<StoredRoute> routes = new CopyOnWriteArrayList<>();

  /** An event to record, and the route that takes it. */
  public static final class Arrival {
    private final String route;
    private final Event event;
    private final byte[] contentHash;
    private final Optional<ActionId> corrects;
    private final Fact.@Nullable Held hold;

    public Arrival(String route, Fields fields) {
      this(route, fields, null);
    }

    public Arrival(String route, Fields fields, Fact.@Nullable Held hold) {
      this.hold = hold;
      this.route = route;
      this.event = fields.event();
      this.contentHash = Content.hash(fields.content());
      this.corrects = fields.corrects();
    }

    public Event event() {
      return event;
    }
  }

  /** What became of an arrival. */
  public enum Admission {
    RECORDED,
    /** The same event was recorded before. */
    REPEAT,
    /** Its action id was recorded before, with other content. */
    CONFLICT,
    /** It corrects an event that this ledger does not have. */
    CORRECTS_UNKNOWN
  }

  /** A page of events, and the cursor that continues it, if there may be more. */
  public record Slice(List<Recorded> events, OptionalLong next) {}

  /** Takes events one at a time. */
  public interface Visitor<X extends Exception> {
    void visit(Recorded recorded) throws X;
  }

  /** Creates an empty ledger in the data folder. */
  public static void create(Path data, String site) {
    new Database(data).create(site);
  }

  /** Opens the ledger in the data folder. It never creates one. */
  public static Ledger open(Path data, String site) {
    Ledger ledger = new Ledger(new Database(data), site);
    try {
      ledger.routes.addAll(ledger.thread.run(1, ledger::readRoutes));
      return ledger;
    } catch (LedgerFault e) {
      ledger.close();
      throw e;
    }
  }

  private Ledger(Database database, String site) {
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
          Progress progress = StoredForm.read(row.getString(3), Progress.class);
          return new StoredRoute(
              thread,
              site,
              number,
              row.getString(2),
              progress,
              row.getLong(4),
              lastPosition(sql, number, progress.untouched() - 1));
        });
  }

  /** Positions have no gaps, so a bisection finds the last. Derby's MAX would scan the route. */
  private static long lastPosition(Sql sql, int route, long known) throws SQLException {
    long present = known;
    long absent = Keys.LAST_POSITION;
    while (absent - present > 1) {
      long middle = (present + absent) >>> 1;
      if (sql.first(
              "SELECT 1 FROM event --DERBY-PROPERTIES constraint=event_by_key\n"
                  + " WHERE event_key = ?",
              row -> true,
              Keys.of(route, middle))
          .isPresent()) {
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
                  StoredForm.write(Progress.NONE)));
      routes.add(new StoredRoute(thread, site, number, name, Progress.NONE, 0, 0));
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

  /** Records the events in order, in one commit. */
  public List<Admission> record(List<Arrival> arrivals) {
    return thread.run(arrivals.size(), sql -> admit(sql, arrivals));
  }

  private List<Admission> admit(Sql sql, List<Arrival> arrivals) throws SQLException {
    List<Admission> admissions = new ArrayList<>(arrivals.size());
    for (Arrival arrival : arrivals) {
      admissions.add(admit(sql, arrival));
    }
    return admissions;
  }

  /** What {@link #record} would make of each arrival if it came alone. Nothing is recorded. */
  public List<Admission> foresee(List<Arrival> arrivals) {
    return thread.run(
        arrivals.size(),
        sql -> {
          List<Admission> admissions = new ArrayList<>(arrivals.size());
          for (Arrival arrival : arrivals) {
            admissions.add(compare(sql, arrival));
          }
          return admissions;
        });
  }

  private static Admission compare(Sql sql, Arrival arrival) throws SQLException {
    return sql.first(BY_ACTION_ID, row -> row.getBytes(2), arrival.event.actionId().toBytes())
        .map(
            earlier ->
                Arrays.equals(earlier, arrival.contentHash) ? Admission.REPEAT : Admission.CONFLICT)
        .orElse(Admission.RECORDED);
  }

  /** A source's part of the ledger. */
  public SourceLedger source(String name) {
    return new SourceLedger(thread, name, this::admit);
  }

  private Admission admit(Sql sql, Arrival arrival) throws SQLException {
    if (arrival.corrects.isPresent() && key(sql, arrival.corrects.get()).isEmpty()) {
      return Admission.CORRECTS_UNKNOWN;
    }
    byte[] actionId = arrival.event.actionId().toBytes();
    if (!stored(arrival.route).append(sql, arrival.event, arrival.contentHash)) {
      return compare(sql, arrival);
    }
    if (arrival.hold != null) {
      stored(arrival.route).hold(sql, arrival.event, arrival.hold, packer);
    }
    if (arrival.corrects.isPresent()) {
      sql.update(
          "INSERT INTO correction (corrected, correcting) VALUES (?, ?)",
          arrival.corrects.get().toBytes(),
          actionId);
    }
    return Admission.RECORDED;
  }

  private static Optional<Long> key(Sql sql, ActionId actionId) throws SQLException {
    return sql.first(BY_ACTION_ID, row -> row.getLong(1), actionId.toBytes());
  }

  public Optional<Recorded> find(ActionId actionId) {
    return Optional.ofNullable(find(List.of(actionId), Function.identity()).get(actionId));
  }

  /**
   * Reads those of the events that exist, a page at a time, and keeps only what is wanted of each.
   */
  public <T> Map<ActionId, T> find(List<ActionId> actionIds, Function<Recorded, T> wanted) {
    Map<ActionId, T> found = new HashMap<>();
    List<Long> keys =
        actionIds.isEmpty()
            ? List.of()
            : thread.run(
                actionIds.size(),
                sql -> {
                  NavigableSet<Long> known = new TreeSet<>();
                  for (ActionId actionId : actionIds) {
                    key(sql, actionId).ifPresent(known::add);
                  }
                  return List.copyOf(known);
                });
    while (found.size() < keys.size()) {
      List<Long> rest = keys.subList(found.size(), keys.size());
      read(rest.size(), sql -> new Page(site).each(sql, rest))
          .forEach(recorded -> found.put(recorded.event().actionId(), wanted.apply(recorded)));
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

  /** A page of the cases, by route and in recorded order. The first cursor is 0. */
  public Slice cases(long cursor, int limit) {
    List<Long> keys =
        thread.run(
            limit,
            sql ->
                sql.list(
                    "SELECT event_key FROM listing --DERBY-PROPERTIES constraint=listing_by_key\n"
                        + " WHERE event_key >= ? AND is_case ORDER BY event_key",
                    limit + 1,
                    row -> row.getLong(1),
                    cursor));
    List<Recorded> page =
        read(limit, sql -> new Page(site).each(sql, keys.subList(0, Math.min(limit, keys.size()))));
    // A case may have closed between the two reads.
    return new Slice(
        page.stream().filter(recorded -> recorded.history().standing().reason() != null).toList(),
        page.size() < keys.size() ? OptionalLong.of(keys.get(page.size())) : OptionalLong.empty());
  }

  /** Gives each case to the visitor, page by page. */
  public <X extends Exception> void eachCase(Visitor<X> visitor) throws X {
    for (OptionalLong cursor = OptionalLong.of(0); cursor.isPresent(); ) {
      Slice slice = cases(cursor.getAsLong(), 256);
      for (Recorded recorded : slice.events()) {
        visitor.visit(recorded);
      }
      cursor = slice.next();
    }
  }

  /**
   * A page of all events, without their histories, by route and in recorded order. The first cursor
   * is 0.
   */
  public Slice events(long cursor, int limit) {
    for (StoredRoute route : routes) {
      long from = Math.max(cursor, Keys.of(route.number(), 1));
      long last = Keys.of(route.number(), route.recorded());
      if (from <= last) {
        List<Recorded> page =
            read(limit, sql -> new Page(site).events(sql, from, Math.min(last, from + limit - 1)));
        return new Slice(page, OptionalLong.of(from + page.size()));
      }
    }
    return new Slice(List.of(), OptionalLong.empty());
  }

  private List<Recorded> read(int weight, LedgerThread.Work<Page> query) {
    return thread.run(weight, query).decode(number -> routes.get(number - 1).name());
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
