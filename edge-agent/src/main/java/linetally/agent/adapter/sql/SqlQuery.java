package linetally.agent.adapter.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Calendar;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.adapter.spi.StoreFields;
import linetally.agent.adapter.spi.StoreQuery;
import linetally.agent.adapter.spi.StoreSettings;
import linetally.agent.adapter.sql.dialect.Dialect;
import linetally.agent.event.ActionId;
import linetally.agent.rules.EntryMatcher;
import linetally.agent.rules.Policy;
import linetally.agent.rules.StoreEntry;
import linetally.agent.support.Failures;
import linetally.agent.support.settings.Section;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Looks entries up by the site's query, on one connection that is replaced after any failure. */
public final class SqlQuery implements StoreQuery {

  static final List<String> KEYS = List.of("query", "range-query", "compare", "key", "clock-skew");

  record Settings(
      SqlDatabase database, QueryText text, @Nullable QueryText range, StoreFields fields)
      implements StoreSettings {

    static Settings read(SqlDatabase database, Section section) {
      StoreFields fields = StoreFields.read(section);
      List<String> key = fields.keyNames();
      QueryText query =
          section
              .get("query")
              .as(text -> key.isEmpty() ? QueryText.parse(text) : QueryText.parseByKey(text, key));
      QueryText range =
          section.has("range-query") ? section.get("range-query").as(QueryText::parseRange) : null;
      return new Settings(database, query, range, fields);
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

  private final ReadConnection connection;
  private QueryText text;

  /** Where the receiver notes what it refuses, if the query reads its table. */
  private @Nullable SideTable refusals;

  private volatile boolean readsReceiver;
  private volatile boolean readsGuard;
  private volatile boolean givesFields = true;

  SqlQuery(Settings settings, long timeout, boolean needsPrimary) {
    this.settings = settings;
    this.text = settings.text();
    this.database = settings.database();
    this.key = settings.fields().keyNames();
    this.timeout = timeout;
    this.needsPrimary = needsPrimary;
    this.connection = new ReadConnection(database, timeout, this::inspect);
  }

  @Override
  public boolean mayCut() {
    return true;
  }

  @Override
  public boolean neverForgets() {
    return readsReceiver;
  }

  @Override
  public boolean showsBookings() {
    return !readsGuard;
  }

  @Override
  public int batchSize() {
    return IdList.MAX;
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
      return refusals.addTo(entries, connection.get(), actionIds, readsGuard);
    } catch (SQLException e) {
      throw connection.failed(e);
    }
  }

  @Override
  public List<StoreEntry> withKey(Map<String, String> values) {
    try {
      return askByKey(values);
    } catch (StoreFault e) {
      if (e.isOfOneEvent()
          || values.values().stream().allMatch(CharMatcher.ascii()::matchesAllOf)) {
        throw e;
      }
    }
    // A column may not take its characters. That is so if a plain key passes, and it fails again.
    askByKey(Maps.transformValues(values, value -> "0"));
    try {
      return askByKey(values);
    } catch (StoreFault e) {
      throw StoreFault.ofOneEvent(String.valueOf(e.getMessage()));
    }
  }

  private List<StoreEntry> askByKey(Map<String, String> values) {
    return ask(
        () -> text.forIds(1),
        settings.text().names().stream().map(name -> requireNonNull(values.get(name))).toList(),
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
        Lists.transform(range.names(), name -> name.equals("from") ? from : to),
        List.of());
  }

  private List<StoreEntry> ask(
      Supplier<String> query, List<?> values, @Nullable List<String> fields) {
    try (PreparedStatement statement = connection.get().prepareStatement(query.get())) {
      statement.setQueryTimeout((int) (timeout / 1000 + 1));
      statement.setMaxRows(MAX_ENTRIES + 1);
      for (int i = 0; i < values.size(); i++) {
        Object value =
            key.isEmpty() || !(values.get(i) instanceof String given)
                ? values.get(i)
                : asBooked(given, settings.text().names().get(i), statement);
        if (value instanceof Instant time) {
          statement.setTimestamp(
              i + 1,
              Timestamp.from(time),
              Calendar.getInstance(TimeZone.getTimeZone(ZoneOffset.UTC)));
        } else if (key.isEmpty()) {
          statement.setString(i + 1, values.get(i).toString());
        } else {
          database.dialect().bind(statement, i + 1, values.get(i), null);
        }
      }
      try (ResultSet rows = statement.executeQuery()) {
        EntryRows entries = new EntryRows(rows, database, fields, key);
        givesFields = values.get(0) instanceof Instant ? givesFields : entries.hasFields();
        return entries.read();
      } finally {
        if (!statement.getConnection().isClosed()) {
          SqlDatabase.endRead(statement.getConnection());
        }
      }
    } catch (SQLException e) {
      if (!key.isEmpty()
          && values.get(0) instanceof String
          && database.dialect().blame(e) == Dialect.Blame.VALUE) {
        throw StoreFault.ofOneEvent(Failures.describe(e));
      }
      throw connection.failed(e);
    }
  }

  /** A time with an offset was booked into a column with no zone as UTC. */
  private Object asBooked(String value, String name, PreparedStatement statement)
      throws SQLException {
    if (value.matches("\\d{4}-\\d\\d-\\d\\dT[\\d:.]+[-+]\\d\\d:\\d\\d")) {
      ResultSetMetaData columns = statement.getMetaData();
      for (int column = 1; columns != null && column <= columns.getColumnCount(); column++) {
        if (columns.getColumnLabel(column).equalsIgnoreCase(name)
            && columns.getColumnType(column) == Types.TIMESTAMP) {
          try {
            return OffsetDateTime.parse(value).toInstant();
          } catch (DateTimeParseException e) {
            throw StoreFault.ofOneEvent(value + " is no time");
          }
        }
      }
    }
    return value;
  }

  private void inspect(Connection open) throws SQLException {
    if (needsPrimary && database.dialect().isReplica(open)) {
      throw new SQLException(
          "the server is a replica, whose lag has no bound; confidence: bounded needs the primary");
    }
    if (key.isEmpty() && settings.text().table().isPresent()) {
      noticeReceiver(open, settings.text().table().get());
    }
  }

  /** If the query reads a table of our receiver, the content hash and the refusals are read too. */
  private void noticeReceiver(Connection open, String table) throws SQLException {
    Set<String> columns = readable(open, table);
    readsGuard = columns.containsAll(GuardTable.COLUMNS);
    readsReceiver = readsGuard || columns.containsAll(EventSchema.COLUMNS);
    text =
        readsReceiver && !settings.fields().comparesNothing()
            ? settings.text().with(EntryMatcher.HASH)
            : settings.text();
    SideTable side = new SideTable(database, table);
    refusals =
        readsReceiver
                && table.matches("[\\w.]+")
                && readable(open, side.name()).containsAll(SideTable.COLUMNS)
            ? side
            : null;
  }

  private Set<String> readable(Connection open, String table) throws SQLException {
    try {
      return database.columns(open, table).orElse(Set.of());
    } catch (SQLException e) {
      LoggerFactory.getLogger(SqlQuery.class)
          .debug("This user may not read all of the table's columns", e);
      if (database.dialect().blame(e) == Dialect.Blame.CONNECTION) {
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
    connection.abort();
  }

  @Override
  public void close() {
    connection.close();
  }
}
