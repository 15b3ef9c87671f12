package linetally.agent.adapter.sql;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import linetally.agent.adapter.sql.dialect.Unbookable;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Template;
import linetally.agent.receiver.EventTable;
import linetally.agent.receiver.Message;
import linetally.agent.support.settings.Section;
import org.jspecify.annotations.Nullable;

/** A receiver that runs the site's statement. */
record BookingTables(String site, SiteStatement statement, GuardTable guard)
    implements ReceiverTables {
  private static final long TIMEOUT = 30_000;

  static BookingTables read(SqlDatabase database, Section receive, String site) {
    if (database.dialect().receiver().isEmpty()) {
      throw receive.get("database").wrong("must be PostgreSQL, MariaDB, MySQL or SQL Server");
    }
    return new BookingTables(
        site,
        SiteStatement.read(receive, database.dialect()),
        GuardTable.read(database, receive)
            .orElseThrow(
                () ->
                    receive
                        .get("guard")
                        .wrong(
                            "cannot be none for a receiver, because only the guard table can tell a"
                                + " repeat")));
  }

  private SqlDatabase database() {
    return guard.database();
  }

  private SideTable side() {
    return new SideTable(database(), guard.name());
  }

  @Override
  public boolean needsPlantZone() {
    return statement.parameters().values().stream()
        .flatMap(value -> value.names().stream())
        .anyMatch(name -> name.startsWith("time.local"));
  }

  @Override
  public String ddl() {
    return guard.ddl() + side().create() + side().createIndex() + database().grant(side().name());
  }

  @Override
  public List<String> check() {
    return new BookingCheck(database(), statement, guard).faults();
  }

  @Override
  public EventTable open(Consumer<String> administrator) {
    return new Writer(this, new TableCreator(this, administrator));
  }

  /** Books on one connection, which is replaced after any failure. */
  private static final class Writer implements EventTable {
    private final BookingTables tables;
    private final TableCreator creator;
    private final Bookings.Setup setup;
    private @Nullable Connection connection;
    private @Nullable Bookings bookings;
    private @Nullable String identity;
    private String undecided = "";

    Writer(BookingTables tables, TableCreator creator) {
      this.tables = tables;
      this.creator = creator;
      this.setup = new Bookings.Setup(tables.database(), tables.statement(), tables.guard());
    }

    @Override
    public List<Result> store(List<Message> messages) throws IOException {
      try {
        if (connection == null) {
          connect();
        }
        Connection open = requireNonNull(connection);
        if (messages.isEmpty() && !tables.guard().exists(open)) {
          throw new SQLException("the guard table is gone");
        }
        List<Result> results = new ArrayList<>();
        for (Booking.Outcome outcome : book(open, messages).values()) {
          results.add(result(outcome));
        }
        return results;
      } catch (SQLException e) {
        close();
        throw new IOException(
            "connection " + tables.database().name() + ": " + GuardTable.trouble(e, null), e);
      }
    }

    private void connect() throws SQLException {
      Connection open =
          tables
              .database()
              .openForWriting(TIMEOUT, tables.statement().kind() == SiteStatement.Kind.UPDATE);
      connection = open;
      List<String> missing = new ArrayList<>();
      try {
        boolean hasSide = tables.database().columns(open, tables.side().name()).isPresent();
        if (!tables.guard().exists(open)) {
          if (hasSide) {
            throw lost("is missing");
          }
          missing.add(tables.guard().create());
        }
        if (!hasSide) {
          missing.addAll(List.of(tables.side().create(), tables.side().createIndex()));
        }
      } catch (SQLException e) {
        throw tables.database().dialect().isNotAllowed(e) ? creator.failed(e) : e;
      }
      creator.run(open, missing);
      if (identity != null && !tables.guard().identity(open).equals(Optional.of(identity))) {
        throw lost("is new, or is another one");
      }
      identity = tables.guard().open(open);
      bookings = new Bookings(setup, open, identity);
    }

    private Unbookable lost(String how) {
      return new Unbookable(
          "the guard table %s %s, so a repeat would be booked again. Have it put back, but not from a copy that is older than your table. If it is lost for good, create it anew, and restart the receiver"
              .formatted(tables.guard().name(), how));
    }

    @Override
    public String undecided() {
      return undecided;
    }

    /**
     * The outcomes by the places of their messages, once what was not booked is in the side table.
     */
    private Map<Integer, Booking.Outcome> book(Connection open, List<Message> messages)
        throws SQLException {
      Map<Integer, Booking.Outcome> outcomes = new TreeMap<>();
      List<Booking> readable = new ArrayList<>();
      List<Integer> places = new ArrayList<>();
      for (int place = 0; place < messages.size(); place++) {
        try {
          readable.add(booking(messages.get(place)));
          places.add(place);
        } catch (BadEvent e) {
          outcomes.put(place, new Booking.Outcome(Booking.Kind.REFUSED, e.getMessage()));
        }
      }
      requireNonNull(bookings)
          .book(readable, (index, outcome) -> outcomes.put(places.get(index), outcome));
      for (Map.Entry<Integer, Booking.Outcome> outcome : outcomes.entrySet()) {
        Booking.Kind kind = outcome.getValue().kind();
        if (kind != Booking.Kind.BOOKED
            && kind != Booking.Kind.REPEAT
            && kind != Booking.Kind.BLOCKED) {
          tables
              .side()
              .add(
                  open,
                  messages.get(outcome.getKey()),
                  outcome.getValue().cause(),
                  kind != Booking.Kind.CONFLICT);
        }
      }
      open.commit();
      return outcomes;
    }

    private Booking booking(Message message) throws BadEvent {
      Message.Row row = message.row();
      if (row == null) {
        throw BadEvent.malformed(message.fault());
      }
      for (Template parameter : tables.statement().parameters().values()) {
        row.require(parameter.names());
      }
      return new Booking(
          row.actionId(),
          statementHash -> row.contentHash(),
          tables
              .statement()
              .values(
                  row.event(tables.site(), Instant.now().truncatedTo(ChronoUnit.MILLIS)).fields()));
    }

    private Result result(Booking.Outcome outcome) {
      return switch (outcome.kind()) {
        case BOOKED -> Result.STORED;
        case REPEAT -> Result.REPEAT;
        case CONFLICT -> Result.CONFLICT;
        case REFUSED, IN_PART -> Result.UNREADABLE;
        case BLOCKED -> {
          undecided = "connection " + tables.database().name() + ": " + outcome.cause();
          yield Result.UNDECIDED;
        }
      };
    }

    @Override
    public void close() {
      SqlDatabase.close(connection);
      connection = null;
    }
  }
}
