package linetally.agent.adapter.sql;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import linetally.agent.adapter.spi.Guard;
import linetally.agent.adapter.spi.GuardName;
import linetally.agent.adapter.spi.StoreQuery;
import linetally.agent.adapter.sql.dialect.Unbookable;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.rules.ExpectedGuard;
import linetally.agent.rules.GuardRow;
import linetally.agent.rules.StoreEntry;
import org.jspecify.annotations.Nullable;

/** A route's guard table, held against what its ledger expects. */
final class SqlGuard implements Guard {
  private final GuardTable table;
  private final String mark;
  private final ClosedEvents closed;
  private volatile @Nullable ExpectedGuard expected;
  private volatile @Nullable Identity identity;
  private volatile @Nullable String fault;
  private volatile String opened = "";
  private final Map<SqlGuard, String> others = new ConcurrentHashMap<>();

  SqlGuard(GuardTable table, String mark, long timeout) {
    this.table = table;
    this.mark = mark;
    this.closed = new ClosedEvents(table, timeout, this::verify);
  }

  @Override
  public GuardName name() {
    return table.fullName();
  }

  @Override
  public void expect(@Nullable ExpectedGuard guard) {
    expected = guard;
    if (guard == null) {
      fault = null;
    }
  }

  @Override
  public Optional<Identity> takeIdentity() {
    Identity found = identity;
    identity = null;
    return Optional.ofNullable(found);
  }

  @Override
  public Optional<String> fault() {
    return Optional.ofNullable(fault);
  }

  @Override
  public void keepApartFrom(Guard other, String route) {
    // Another URL can lead to the same database, so only the tables' identities tell.
    if (other instanceof SqlGuard sql) {
      others.put(sql, route);
    }
  }

  void requireOwn() throws Unbookable {
    for (Map.Entry<SqlGuard, String> other : others.entrySet()) {
      if (other.getKey().opened.equals(opened)) {
        throw new Unbookable(
            "route %s has the same guard table, which lets each event be booked only once. Give the route with also: true a table of its own, such as guard: linetally_booking_2"
                .formatted(other.getValue()));
      }
    }
  }

  /** Makes the table ready for booking, if it is the expected one, and returns its identity. */
  String open(Connection connection) throws SQLException {
    verify(connection);
    String found = table.open(connection);
    opened = found;
    requireOwn();
    String birth =
        requireNonNull(
                table.find(connection, List.of(GuardTable.IDENTITY)).get(GuardTable.IDENTITY))
            .statementHash();
    connection.rollback();
    identity = new Identity(found, 1_000 * Long.parseLong(birth.substring(1)));
    return found;
  }

  /**
   * Refuses any table but the expected one, and returns whether there is one. It writes nothing.
   */
  private boolean verify(Connection connection) throws SQLException {
    boolean exists = table.exists(connection);
    ExpectedGuard wanted = expected;
    String wrong =
        wanted == null
            ? null
            : !exists
                ? "is missing"
                : isExpected(connection, wanted) ? null : "is new, or is another one";
    SqlDatabase.endRead(connection);
    fault =
        wrong == null
            ? null
            : "the guard table %s on connection %s %s"
                .formatted(table.name(), table.database().name(), wrong);
    if (wrong != null) {
      throw new Unbookable(String.valueOf(fault));
    }
    return exists;
  }

  private boolean isExpected(Connection connection, ExpectedGuard wanted) throws SQLException {
    if (wanted.identity() != null) {
      return table.identity(connection).equals(Optional.of(wanted.identity()));
    }
    String booked = requireNonNull(wanted.booked());
    Map<String, GuardRow> rows = table.find(connection, List.of(GuardTable.IDENTITY, booked));
    GuardRow own = rows.get(GuardTable.IDENTITY);
    // An older dump of the table lacks that row, and has others.
    return rows.containsKey(booked)
        || (own == null
            ? table.hasRows(connection)
            : !own.statementHash().startsWith(GuardTable.BORN));
  }

  @Override
  public CompletableFuture<?> keepOut(Event event, GuardRow row) {
    return closed.add(event.actionId(), row);
  }

  @Override
  public String mark() {
    return mark;
  }

  void close() {
    closed.close();
  }

  @Override
  public StoreQuery query(long timeout) {
    return new Query(new ReadConnection(table.database(), timeout, open -> {}));
  }

  private final class Query implements StoreQuery {
    private final ReadConnection connection;

    Query(ReadConnection connection) {
      this.connection = connection;
    }

    @Override
    public int batchSize() {
      return IdList.MAX - 1;
    }

    @Override
    public boolean givesFields() {
      return true;
    }

    @Override
    public boolean neverForgets() {
      return true;
    }

    @Override
    public boolean showsBookings() {
      return false;
    }

    @Override
    public List<StoreEntry> entries(List<ActionId> actionIds, Instant since) {
      try {
        return rows(connection.get(), actionIds).entrySet().stream()
            .map(row -> row.getValue().entry(row.getKey(), mark))
            .toList();
      } catch (SQLException e) {
        throw connection.failed(e);
      }
    }

    /** The identity is read with the rows, so no absence is ever taken from another table. */
    private Map<String, GuardRow> rows(Connection open, List<ActionId> actionIds)
        throws SQLException {
      List<String> ids =
          Stream.concat(actionIds.stream().map(ActionId::text), Stream.of(GuardTable.IDENTITY))
              .toList();
      Map<String, GuardRow> rows = new HashMap<>();
      try {
        rows.putAll(table.find(open, ids));
      } catch (SQLException e) {
        // The target may not have created it yet.
        if (!table.database().dialect().isNoSuchTable(e)) {
          throw e;
        }
      }
      SqlDatabase.endRead(open);
      GuardRow own = rows.remove(GuardTable.IDENTITY);
      ExpectedGuard wanted = expected;
      if (wanted != null && (own == null || !own.contentHash().equals(wanted.identity()))) {
        verify(open);
        if (wanted.identity() != null) {
          throw new SQLException("the guard table was changed during the lookup");
        }
      }
      fault = null;
      return rows;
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
}
