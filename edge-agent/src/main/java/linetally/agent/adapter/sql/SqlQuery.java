package linetally.agent.adapter.sql;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import linetally.agent.event.ActionId;
import linetally.agent.rules.EntryMatcher;
import linetally.agent.rules.Policy;
import linetally.agent.rules.StoreEntry;
import linetally.agent.rules.StoreFault;
import linetally.agent.settings.Section;
import linetally.agent.spi.SharedConnections;
import linetally.agent.spi.StoreFields;
import linetally.agent.spi.StoreQuery;
import linetally.agent.spi.StoreSettings;
import linetally.agent.support.Failures;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Looks entries up by the site's query, on one connection that is replaced after any failure. */
public final class SqlQuery implements StoreQuery {
  /** Four places for the ids stay below SQL Server's 2,100 parameters. */
  private static final int BATCH = 500;

  static final List<String> KEYS = List.of("query", "range-query", "compare", "key", "clock-skew");

  record Settings(
      SqlDatabase database,
      QueryText text,
      @Nullable QueryText range,
      StoreFields fields,
      boolean ownGuard)
      implements StoreSettings {
    /** A target's guard table as its store. */
    static Settings of(GuardTable guard) {
      return new Settings(
          guard.database(),
          QueryText.parse(
              "SELECT action_id, content_hash FROM "
                  + guard.name()
                  + " WHERE action_id IN (:action_ids)"),
          null,
          StoreFields.DEFAULT,
          true);
    }

    static Settings read(SqlDatabase database, Section section) {
      StoreFields fields = StoreFields.read(section);
      List<String> key = fields.keyNames();
      QueryText query =
          section
              .get("query")
              .as(text -> key.isEmpty() ? QueryText.parse(text) : QueryText.parseByKey(text, key));
      QueryText range =
          section.has("range-query") ? section.get("range-query").as(QueryText::parseRange) : null;
      return new Settings(database, query, range, fields, false);
    }

    @Override
    public SqlQuery open(Policy policy, long timeout, SharedConnections shared) {
      return new SqlQuery(this, timeout, policy.confidence() == Policy.Confidence.BOUNDED);
    }
  }

  private final Settings settings;
  private final SqlDatabase database;
  private final List<String> key;
  private final long timeout;

  /** Whether absence is proven by time, which a replica's unbounded lag would spoil. */
  private final boolean needsPrimary;

  private volatile @Nullable Connection connection;
  private QueryText text;

  /** Where the receiver notes what it refuses, if the query reads its table. */
  private @Nullable SideTable refusals;

  private volatile boolean readsGuard;
  private volatile boolean givesFields = true;

  SqlQuery(Settings settings, long timeout, boolean needsPrimary) {
    this.settings = settings;
    this.text = settings.text();
    this.database = settings.database();
    this.key = settings.fields().keyNames();
    this.timeout = timeout;
    this.needsPrimary = needsPrimary;
  }

  @Override
  public boolean mayCut() {
    return !settings.ownGuard();
  }

  @Override
  public boolean neverForgets() {
    return settings.ownGuard() || readsGuard;
  }

  @Override
  public int batchSize() {
    return BATCH;
  }

  @Override
  public List<StoreEntry> entries(List<ActionId> actionIds, Instant since) {
    List<StoreEntry> entries =
        ask(
            () -> text.forIds(actionIds.size()),
            IntStream.range(0, actionIds.size() * settings.text().places())
                .mapToObj(i -> actionIds.get(i % actionIds.size()).text())
                .toList(),
            settings.fields().compare());
    if (refusals == null) {
      return entries;
    }
    try {
      return refusals.addTo(entries, connection(), actionIds, readsGuard);
    } catch (SQLException e) {
      close();
      throw new StoreFault("connection " + database.name() + ": " + Failures.describe(e));
    }
  }

  @Override
  public List<StoreEntry> withKey(Map<String, String> values) {
    return ask(
        () -> text.forIds(1),
        settings.text().names().stream()
            .map(name -> requireNonNull(values.get(name.substring(1))))
            .toList(),
        settings.fields().compare());
  }

  @Override
  public boolean readsRanges() {
    return settings.range() != null;
  }

  @Override
  public List<StoreEntry> between(Instant from, Instant to) {
    QueryText range = requireNonNull(settings.range());
    return ask(
        () -> range.forIds(1),
        range.names().stream().map(name -> name.equals(":from") ? from : to).toList(),
        List.of());
  }

  private List<StoreEntry> ask(
      Supplier<String> query, List<?> values, @Nullable List<String> fields) {
    try (PreparedStatement statement = connection().prepareStatement(query.get())) {
      statement.setQueryTimeout((int) (timeout / 1000 + 1));
      statement.setMaxRows(MAX_ENTRIES + 1);
      for (int i = 0; i < values.size(); i++) {
        if (values.get(i) instanceof Instant time) {
          statement.setTimestamp(
              i + 1,
              Timestamp.from(time),
              Calendar.getInstance(TimeZone.getTimeZone(ZoneOffset.UTC)));
        } else if (!key.isEmpty() && database.isPostgres()) {
          // PostgreSQL then reads the text as whatever type the column has.
          statement.setObject(i + 1, values.get(i), Types.OTHER);
        } else {
          database.bind(statement, i + 1, values.get(i).toString());
        }
      }
      try (ResultSet rows = statement.executeQuery()) {
        EntryRows entries = new EntryRows(rows, fields, key);
        givesFields = values.get(0) instanceof Instant ? givesFields : entries.hasFields();
        return entries.read();
      } finally {
        if (!statement.getConnection().isClosed()) {
          SqlDatabase.endRead(statement.getConnection());
        }
      }
    } catch (SQLException e) {
      if (!key.isEmpty() && values.get(0) instanceof String && SqlErrors.isOfAValue(e, database)) {
        throw StoreFault.ofOneEvent(Failures.describe(e));
      }
      if (settings.ownGuard() && SqlErrors.isNoSuchTable(e)) {
        // The target has not created it yet, or the database has gone back to before that.
        return List.of();
      }
      close();
      throw new StoreFault("connection " + database.name() + ": " + Failures.describe(e));
    }
  }

  private Connection connection() throws SQLException {
    Connection open = connection;
    if (open == null) {
      open = database.open(timeout);
      connection = open;
      if (needsPrimary && database.isPostgres()) {
        try (Statement statement = open.createStatement();
            ResultSet role = statement.executeQuery("SELECT pg_is_in_recovery()")) {
          if (role.next() && role.getBoolean(1)) {
            throw new SQLException(
                "the server is a replica, whose lag has no bound; confidence: bounded needs the"
                    + " primary");
          }
        }
      }
      if (key.isEmpty() && !settings.ownGuard() && settings.text().table().isPresent()) {
        noticeReceiver(open, settings.text().table().get());
      }
    }
    return open;
  }

  /** If the query reads a table of our receiver, the content hash and the refusals are read too. */
  private void noticeReceiver(Connection open, String table) throws SQLException {
    Set<String> columns = readable(open, table);
    readsGuard = columns.containsAll(GuardTable.COLUMNS);
    boolean ours = readsGuard || columns.containsAll(EventSchema.COLUMNS);
    text =
        ours && !settings.fields().comparesNothing()
            ? settings.text().with(EntryMatcher.HASH)
            : settings.text();
    SideTable side = new SideTable(database, table);
    refusals =
        ours
                && table.matches("[\\w.]+")
                && readable(open, side.name()).containsAll(SideTable.COLUMNS)
            ? side
            : null;
  }

  private static Set<String> readable(Connection open, String table) throws SQLException {
    try {
      return SqlDatabase.columns(open, table).orElse(Set.of());
    } catch (SQLException e) {
      LoggerFactory.getLogger(SqlQuery.class)
          .debug("This user may not read all of the table's columns", e);
      if (String.valueOf(e.getSQLState()).matches("(08|57|HY).*")) {
        throw e;
      }
      return Set.of();
    }
  }

  @Override
  public boolean givesFields() {
    return givesFields;
  }

  @Override
  public void abort() {
    SqlDatabase.abort(connection);
  }

  @Override
  public void close() {
    SqlDatabase.close(connection);
    connection = null;
  }
}
