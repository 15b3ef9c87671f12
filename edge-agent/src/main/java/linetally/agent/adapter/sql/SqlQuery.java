package linetally.agent.adapter.sql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.stream.IntStream;
import linetally.agent.event.ActionId;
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

  private volatile @Nullable Connection connection;

  SqlQuery(Settings settings, long timeout, boolean needsPrimary) {
    this.settings = settings;
    this.database = settings.database();
    this.key = settings.fields().keyNames();
    this.timeout = timeout;
    this.needsPrimary = needsPrimary;
  }

  @Override
  public boolean mayCut() {
    return true;
  }

  @Override
  public int batchSize() {
    return BATCH;
  }

  @Override
  public List<StoreEntry> entries(List<ActionId> actionIds, Instant since) {
    return ask(
        settings.text().forIds(actionIds.size()),
        IntStream.range(0, actionIds.size() * settings.text().places())
            .mapToObj(i -> actionIds.get(i % actionIds.size()).text())
            .toList(),
        settings.fields().compare());
  }

  @Override
  public List<StoreEntry> withKey(Map<String, String> values) {
    return ask(
        settings.text().forIds(1),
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
        range.forIds(1),
        range.names().stream().map(name -> name.equals(":from") ? from : to).toList(),
        List.of());
  }

  private List<StoreEntry> ask(String query, List<?> values, List<String> fields) {
    try (PreparedStatement statement = connection().prepareStatement(query)) {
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
          statement.setString(i + 1, values.get(i).toString());
        }
      }
      try (ResultSet rows = statement.executeQuery()) {
        return read(rows, fields);
      }
    } catch (SQLException e) {
      if (!key.isEmpty()
          && values.get(0) instanceof String
          && String.valueOf(e.getSQLState()).startsWith("22")) {
        // Such as a value that does not fit its column.
        throw StoreFault.ofOneEvent(Failures.describe(e));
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
    }
    return open;
  }

  private List<StoreEntry> read(ResultSet rows, List<String> compare) throws SQLException {
    Map<String, Integer> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (int i = rows.getMetaData().getColumnCount(); i >= 1; i--) {
      columns.put(rows.getMetaData().getColumnLabel(i).replace('.', '_'), i);
    }
    int actionId = key.isEmpty() ? column(columns, "action_id") : 0;
    Integer entryId =
        key.isEmpty() ? columns.get("entry_id") : Integer.valueOf(column(columns, "entry_id"));
    Map<String, Integer> compared = new HashMap<>();
    compare.forEach(field -> compared.put(field, column(columns, field.replace('.', '_'))));
    key.forEach(field -> compared.put(field, column(columns, field)));
    if (!key.isEmpty() && columns.containsKey("entry_time")) {
      compared.put("entry_time", column(columns, "entry_time"));
    }
    List<StoreEntry> entries = new ArrayList<>();
    while (rows.next()) {
      if (entries.size() == MAX_ENTRIES) {
        throw StoreFault.tooLarge(MAX_ENTRIES + " entries");
      }
      Map<String, JsonNode> values = new HashMap<>();
      for (Map.Entry<String, Integer> field : compared.entrySet()) {
        values.put(field.getKey(), value(rows, field.getValue()));
      }
      String entry = entryId == null ? null : rows.getString(entryId);
      entries.add(
          new StoreEntry(
              actionId == 0 ? "" : requireNonNullElse(rows.getString(actionId), ""),
              entry == null ? null : entry.strip(),
              values));
    }
    return entries;
  }

  private static int column(Map<String, Integer> columns, String name) {
    Integer index = columns.get(name);
    if (index == null) {
      throw new StoreFault(
          "the query returns no column %s, only %s; name one so with AS"
              .formatted(name, columns.keySet()));
    }
    return index;
  }

  private static JsonNode value(ResultSet rows, int column) throws SQLException {
    Object value = rows.getObject(column);
    if (value == null) {
      return NullNode.getInstance();
    }
    if (value instanceof Boolean flag) {
      return BooleanNode.valueOf(flag);
    }
    if (value instanceof Number number
        && (number instanceof BigDecimal || Double.isFinite(number.doubleValue()))) {
      return DecimalNode.valueOf(new BigDecimal(number.toString()));
    }
    if (value instanceof Timestamp) {
      // A column without a zone is read as UTC, whatever zone this PC is in.
      return TextNode.valueOf(
          rows.getTimestamp(column, Calendar.getInstance(TimeZone.getTimeZone(ZoneOffset.UTC)))
              .toInstant()
              .toString());
    }
    if (rows.getMetaData().getColumnTypeName(column).equalsIgnoreCase("datetimeoffset")) {
      return TextNode.valueOf(rows.getObject(column, OffsetDateTime.class).toString());
    }
    return TextNode.valueOf(rows.getString(column));
  }

  @Override
  public void abort() {
    Connection open = connection;
    try {
      if (open != null) {
        open.abort(Runnable::run);
      }
    } catch (SQLException e) {
      LoggerFactory.getLogger(SqlQuery.class).debug("Aborting a lookup failed", e);
    }
  }

  @Override
  public void close() {
    SqlDatabase.close(connection);
    connection = null;
  }
}
