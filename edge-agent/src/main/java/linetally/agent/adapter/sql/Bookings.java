package linetally.agent.adapter.sql;

import com.google.common.collect.Lists;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import linetally.agent.adapter.sql.dialect.Dialect;
import linetally.agent.adapter.sql.dialect.Sql;
import linetally.agent.adapter.sql.dialect.Transaction;
import linetally.agent.event.ActionId;
import linetally.agent.event.BadEvent;
import linetally.agent.rules.GuardRow;
import linetally.agent.rules.ReasonDetail;
import linetally.agent.support.Clocks;
import org.jspecify.annotations.Nullable;

/**
 * Books events by the site's statement, on one connection. The target and the receiver both use it.
 *
 * <p>An event's guard row and its statement are in one transaction, so the database has both or
 * neither. Whoever comes second with an action id fails on the guard's primary key, and runs no
 * statement.
 */
final class Bookings {
  /** How often a transaction is tried that loses to another writer. */
  private static final int TRIES = 6;

  /** For how many milliseconds the columns' types are taken to stay as they were read. */
  private static final long COLUMNS_LAST = 1_000;

  /** What to book with, and what outlasts a connection. */
  static final class Setup {
    final FaultFinder faults;
    private final SqlDatabase database;
    private final SiteStatement statement;
    private final @Nullable GuardTable guard;
    private final List<String> rowParameters;

    /** Why nothing more is booked, once a transaction has not held. */
    private volatile @Nullable String broken;

    Setup(SqlDatabase database, SiteStatement statement, @Nullable GuardTable guard) {
      this.database = database;
      this.statement = statement;
      this.guard = guard;
      this.rowParameters = statement.rowParameters();
      this.faults = new FaultFinder(database.dialect());
    }
  }

  /** Told of each booking by its index, as soon as its outcome is durable. */
  interface Outcomes {
    void set(int index, Booking.Outcome outcome);
  }

  /** One booking of a batch. It is equal only to itself. */
  private static final class Item {
    private final Booking booking;
    private final Consumer<Booking.Outcome> outcome;
    private List<@Nullable Object> values = List.of();
    private boolean ended;

    Item(Booking booking, Consumer<Booking.Outcome> outcome) {
      this.booking = booking;
      this.outcome = outcome;
    }

    String id() {
      return booking.actionId().text();
    }
  }

  /** Ends a transaction that was only to show whether its statement runs. */
  private static final class TakenBack extends SQLException {
    private static final long serialVersionUID = 1;

    TakenBack() {
      super("it was only tried, and then taken back");
    }
  }

  private final Setup setup;
  private final Dialect dialect;
  private final Connection connection;
  private final Transaction transaction;
  private final String mark;
  private final String identity;
  private final Writer writer = new Writer();
  private BoundStatement bound;
  private long bindAt;

  /**
   * Whether a transaction on this connection has been seen to hold. Until then each has one event.
   */
  private boolean proven;

  /**
   * Takes a connection for writing, whose guard table is ready. It books nothing.
   *
   * @param identity the guard's, or empty if there is no guard
   * @throws SQLException if a table cannot keep the promise
   */
  Bookings(Setup setup, Connection connection, String identity) throws SQLException {
    this.setup = setup;
    this.dialect = setup.database.dialect();
    this.connection = connection;
    this.identity = identity;
    this.mark = setup.statement.mark();
    this.transaction = dialect.transaction(connection, setup.statement.isCall());
    this.bound = bind();
  }

  private BoundStatement bind() throws SQLException {
    BoundStatement fresh = new BoundStatement(setup.database, connection, setup.statement);
    bindAt = Clocks.SYSTEM.monotonic() + COLUMNS_LAST;
    return fresh;
  }

  /**
   * Books them in order. One that is refused holds up no other.
   *
   * @throws SQLException if the connection is of no more use. What has no outcome then may be
   *     booked, or not.
   */
  void book(List<Booking> bookings, Outcomes outcomes) throws SQLException {
    List<Item> all =
        IntStream.range(0, bookings.size())
            .mapToObj(i -> new Item(bookings.get(i), outcome -> outcomes.set(i, outcome)))
            .toList();
    setup.faults.enqueue(all, writer);
    try {
      bookInOrder(all);
    } catch (SQLException e) {
      if (setup.guard == null) {
        // Nothing will tell whether they were booked, and they may never come again.
        setup.faults.ended(all, writer);
      }
      throw e;
    }
  }

  private void bookInOrder(List<Item> all) throws SQLException {
    try {
      // A column may have been changed since, to hold less or more.
      bound = Clocks.SYSTEM.monotonic() >= bindAt ? bind() : bound;
    } catch (SQLException e) {
      end(all, Booking.Kind.BLOCKED, "Nothing can be booked: " + Sql.words(e));
      throw e;
    }
    Map<String, Item> together = new LinkedHashMap<>();
    for (Item item : all) {
      // What a call has written, and whether it has ended its transaction, shows only if it is
      // alone.
      if (together.containsKey(item.id()) || !proven || setup.statement.isCall()) {
        setup.faults.write(List.copyOf(together.values()), writer);
        together.clear();
      }
      try {
        item.values = bound.fit(item.booking.values());
        together.put(item.id(), item);
      } catch (BadEvent e) {
        setup.faults.ended(List.of(item), writer);
        end(withoutRepeats(List.of(item)), Booking.Kind.REFUSED, String.valueOf(e.getMessage()));
        connection.rollback();
        bindSoon();
      }
    }
    setup.faults.write(List.copyOf(together.values()), writer);
  }

  /** A person may change the table or the procedure, and retry. */
  private void bindSoon() {
    bindAt = Math.min(bindAt, Clocks.SYSTEM.monotonic() + 200);
  }

  private final class Writer implements FaultFinder.Writer<Item> {
    @Override
    public ActionId actionId(Item item) {
      return item.booking.actionId();
    }

    @Override
    public Optional<Object> row(Item item) {
      return setup.rowParameters.isEmpty()
          ? Optional.empty()
          : Optional.of(setup.rowParameters.stream().map(item.booking.values()::path).toList());
    }

    @Override
    public boolean wouldPass(Item item) throws SQLException {
      return tryToBook(List.of(item), true, false).filter(TakenBack.class::isInstance).isPresent()
          && !item.ended;
    }

    @Override
    public Collection<ActionId> settled(List<ActionId> waiting) throws SQLException {
      if (setup.guard == null) {
        return List.of();
      }
      Set<String> known =
          setup.guard.find(connection, Lists.transform(waiting, ActionId::text)).keySet();
      connection.rollback();
      return waiting.stream().filter(id -> known.contains(id.text())).toList();
    }

    @Override
    public Optional<SQLException> write(List<Item> items) throws SQLException {
      for (int tries = setup.faults.meetsLocks() ? TRIES : 1; ; tries++) {
        // Most batches have no repeat, and the guard's key says if this one has.
        Optional<SQLException> error =
            tryToBook(items.stream().filter(item -> !item.ended).toList(), tries > 1, true);
        if (tries == TRIES || error.filter(e -> dialect.blame(e) == Dialect.Blame.LOCK).isEmpty()) {
          return error;
        }
      }
    }

    @Override
    public void refuse(Item item, SQLException error) {
      bindSoon();
      end(List.of(item), Booking.Kind.REFUSED, "The database refused it: " + words(error));
    }

    @Override
    public void putOff(List<Item> items, SQLException error) {
      bindAt = 0;
      end(items, Booking.Kind.BLOCKED, "The database cannot run the statement: " + words(error));
    }
  }

  private String words(SQLException error) {
    return Sql.words(error)
        + (dialect.refusedToEnd(error)
            ? ". The procedure may not commit or roll back by itself, because then a part could be"
                + " booked twice."
            : "");
  }

  private Optional<SQLException> tryToBook(List<Item> given, boolean mayRepeat, boolean keep)
      throws SQLException {
    String broken = setup.broken;
    if (broken != null) {
      end(given, Booking.Kind.BLOCKED, broken);
      return Optional.empty();
    }
    List<Item> items = given;
    boolean ran = false;
    try {
      transaction.begin();
      items = mayRepeat ? withoutRepeats(items) : items;
      if (setup.guard != null && !setup.guard.add(connection, rows(items))) {
        throw new SQLException("another writer is booking the same event", "40001");
      }
      // After the insert, whose lock keeps the table from being emptied or replaced.
      if (setup.guard != null && !setup.guard.identity(connection).equals(Optional.of(identity))) {
        throw new SQLException("the guard table has been emptied or replaced");
      }
      ran = !items.isEmpty();
      bound.run(Lists.transform(items, item -> item.values), transaction);
      if (!keep) {
        throw new TakenBack();
      }
      commit(items);
      return Optional.empty();
    } catch (SQLException e) {
      Dialect.Blame blame = dialect.blame(e);
      if (blame == Dialect.Blame.CONNECTION) {
        throw e;
      }
      if (!transaction.rollback() || (ran && transaction.canBeEnded() && isGuarded(items, true))) {
        breaks("a procedure ends the transaction, or a table has no transactions");
        end(items, Booking.Kind.IN_PART, Booking.IN_PART + Sql.words(e));
        return Optional.empty();
      }
      if (!ran && blame != Dialect.Blame.LOCK) {
        // The next connection looks at the guard anew.
        end(items, Booking.Kind.BLOCKED, "The guard table cannot be used: " + Sql.words(e));
        throw e;
      }
      return Optional.of(e);
    }
  }

  private Map<String, GuardRow> rows(List<Item> items) {
    return items.stream()
        .collect(
            Collectors.toMap(
                Item::id, item -> new GuardRow(item.booking.contentHash().apply(mark), mark)));
  }

  private List<Item> withoutRepeats(List<Item> items) throws SQLException {
    Map<String, GuardRow> known =
        setup.guard == null
            ? Map.of()
            : setup.guard.find(connection, Lists.transform(items, Item::id));
    for (Item item : items) {
      GuardRow row = known.get(item.id());
      if (row == null) {
        continue;
      }
      Optional<ReasonDetail> closed = row.closed();
      if (closed.isPresent()) {
        end(List.of(item), Booking.Kind.REFUSED, closed.get().text());
      } else if (row.isOfAnotherTable(mark)) {
        end(List.of(item), Booking.Kind.CONFLICT, Booking.BY_ANOTHER);
      } else if (!row.contentHash().equals(item.booking.contentHash().apply(row.statementHash()))) {
        end(
            List.of(item),
            Booking.Kind.CONFLICT,
            "Its action id was booked before, with other content.");
      } else {
        end(List.of(item), Booking.Kind.REPEAT, "it was booked before");
      }
    }
    return items.stream().filter(item -> !item.ended).toList();
  }

  private void commit(List<Item> items) throws SQLException {
    if (transaction.cannotBeTakenBack()) {
      breaks(
          "it changes a table that has no transactions, such as one with the engine MyISAM or"
              + " Aria");
    } else if (transaction.canBeEnded() && !isGuarded(items, false)) {
      // It may have committed work of its own after the rollback.
      connection.rollback();
      breaks("a procedure rolls the transaction back");
      end(items, Booking.Kind.IN_PART, Booking.IN_PART + "the procedure has rolled back");
      return;
    }
    transaction.commit();
    if (!items.isEmpty()) {
      proven = true;
      setup.faults.passed();
    }
    end(items, Booking.Kind.BOOKED, "committed");
  }

  /** Whether the guard has the rows. Without a guard, that is taken to be as it should. */
  private boolean isGuarded(List<Item> items, boolean afterRollback) throws SQLException {
    if (setup.guard == null) {
      return !afterRollback;
    }
    boolean all =
        setup.guard.find(connection, Lists.transform(items, Item::id)).size() == items.size();
    if (afterRollback) {
      connection.rollback();
    }
    return all;
  }

  private void breaks(String cause) {
    setup.broken =
        "Booking has stopped, because the statement is not safe: "
            + cause
            + ". Have that corrected, then restart this service.";
  }

  private static void end(List<Item> items, Booking.Kind kind, String cause) {
    for (Item item : items) {
      if (!item.ended) {
        item.ended = true;
        item.outcome.accept(new Booking.Outcome(kind, cause));
      }
    }
  }
}
