package linetally.agent.adapter.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import linetally.agent.adapter.common.BlockingConnection;
import linetally.agent.adapter.common.ReconnectingTarget;
import linetally.agent.adapter.common.Reconnector;
import linetally.agent.adapter.spi.Guard;
import linetally.agent.adapter.spi.GuardName;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.TargetSettings;
import linetally.agent.adapter.sql.dialect.Sql;
import linetally.agent.event.ActionId;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.rules.GuardRow;
import linetally.agent.rules.SendResult;
import linetally.agent.support.settings.Section;
import org.jspecify.annotations.Nullable;

/** Books each event by the site's own statement. */
public final class SqlTarget extends ReconnectingTarget<BlockingConnection<Booking>> {
  static final List<String> KEYS = SiteStatement.KEYS;

  private final Settings settings;
  private final String mark;
  private final @Nullable SqlGuard guard;
  private final Bookings.Setup setup;
  private final String route;
  private final long timeout;

  record Settings(SqlDatabase database, SiteStatement statement, @Nullable GuardTable table)
      implements TargetSettings {
    static Settings read(SqlDatabase database, Section section) {
      GuardTable guard = GuardTable.read(database, section).orElse(null);
      if (guard != null && section.has("deduplicates")) {
        throw section
            .get("deduplicates")
            .wrong("is not needed, because the guard table deduplicates for ever. Remove it");
      }
      return new Settings(database, SiteStatement.read(section, database.dialect()), guard);
    }

    @Override
    public TargetSettings.Traits traits() {
      return new TargetSettings.Traits(false, false, false);
    }

    @Override
    public Optional<GuardName> guard() {
      return Optional.ofNullable(table).map(GuardTable::fullName);
    }

    @Override
    public SqlTarget open(String route, long sendTimeout, SharedConnections shared) {
      return new SqlTarget(this, route, sendTimeout);
    }
  }

  private SqlTarget(Settings settings, String route, long timeout) {
    this.settings = settings;
    this.mark = settings.statement().mark();
    this.guard = settings.table() == null ? null : new SqlGuard(settings.table(), mark, timeout);
    this.setup = new Bookings.Setup(settings.database(), settings.statement(), settings.table());
    this.route = route;
    this.timeout = timeout;
  }

  @Override
  protected BlockingConnection<Booking> connect() throws Reconnector.Unreachable {
    return new BlockingConnection<>(route, link(), this::booking, timeout);
  }

  private Link link() throws Reconnector.Unreachable {
    Connection connection;
    try {
      connection =
          settings
              .database()
              .openForWriting(timeout, settings.statement().kind() == SiteStatement.Kind.UPDATE);
    } catch (SQLException e) {
      throw new Reconnector.Unreachable(settings.database().unusable(e));
    }
    try {
      return new Link(
          connection,
          new Bookings(setup, connection, guard == null ? "" : guard.open(connection)),
          guard);
    } catch (SQLException e) {
      SqlDatabase.close(connection);
      throw new Reconnector.Unreachable(
          "nothing can be booked: " + GuardTable.trouble(e, settings.table()));
    }
  }

  private record Link(Connection connection, Bookings bookings, @Nullable SqlGuard guard)
      implements BlockingConnection.Client<Booking> {
    @Override
    public void write(List<BlockingConnection.Write<Booking>> writes) throws IOException {
      try {
        if (guard != null) {
          guard.requireOwn();
        }
        for (BlockingConnection.Write<Booking> write : writes) {
          write.begin();
        }
        bookings.book(
            Lists.transform(writes, BlockingConnection.Write::message),
            (index, outcome) -> writes.get(index).end(result(outcome)));
      } catch (SQLException e) {
        throw new IOException(Sql.words(e));
      }
    }

    @Override
    public void test() throws IOException {
      try {
        if (!connection.isValid(0)) {
          throw new IOException("the connection was lost");
        }
      } catch (SQLException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void abort() {
      SqlDatabase.abort(connection);
    }
  }

  private static SendResult result(Booking.Outcome outcome) {
    SendResult.Kind kind =
        switch (outcome.kind()) {
          case BOOKED, REPEAT -> SendResult.Kind.ACCEPTED;
          case CONFLICT, IN_PART -> SendResult.Kind.ALTERED;
          case REFUSED -> SendResult.Kind.EVENT_REJECTED;
          case BLOCKED -> SendResult.Kind.ROUTE_REJECTED;
        };
    return new SendResult(kind, outcome.cause());
  }

  private Booking booking(Fields event) throws BadEvent {
    Event whole = event.event();
    String usual = GuardRow.hash(mark, event);
    return new Booking(
        whole.actionId(),
        statementHash ->
            statementHash.equals(mark) ? usual : GuardRow.hash(statementHash, whole.fields()),
        settings.statement().values(event));
  }

  @Override
  public Optional<Guard> guard() {
    return Optional.ofNullable(guard);
  }

  @Override
  public boolean awaitsOthers(ActionId actionId) {
    return setup.faults.awaitsOthers(actionId);
  }

  @Override
  public int lockGroup(ActionId actionId) {
    return setup.faults.lockGroup(actionId);
  }

  @Override
  public void close() {
    super.close();
    if (guard != null) {
      guard.close();
    }
  }

  @Override
  public int window() {
    BlockingConnection<?> connection = connection();
    return connection == null ? 1 : connection.window();
  }

  @Override
  public String destination() {
    return String.join(
        "\n",
        "sql",
        settings.database().address(),
        settings.statement().digest(),
        settings.guard().map(GuardName::full).orElse(""));
  }

  @Override
  public String address(Fields event) throws BadEvent {
    settings.statement().values(event);
    return settings.database().name();
  }

  @Override
  public JsonNode preview(Fields event) throws BadEvent {
    return Json.object().set("parameters", settings.statement().values(event));
  }

  @Override
  public List<String> check() {
    return bookingCheck().faults();
  }

  @Override
  public List<String> warnings() {
    return bookingCheck().warnings();
  }

  @Override
  public List<String> warningsOfFloats(Set<String> fields) {
    return bookingCheck().warningsOfFloats(fields);
  }

  @Override
  public String checked() {
    return "The database accepts the statement. The check has not run it.";
  }

  private BookingCheck bookingCheck() {
    return new BookingCheck(settings.database(), settings.statement(), settings.table());
  }
}
