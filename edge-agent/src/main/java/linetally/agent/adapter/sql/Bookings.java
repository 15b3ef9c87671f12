package linetally.agent.adapter.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import linetally.agent.event.ActionId;
import linetally.agent.event.BadEvent;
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
  private static final long COLUMNS_LAST = 10_000;

  /** What to book with, and what outlasts a connection. */
  static final class Setup {
    private final SqlDatabase database;
    private final SiteStatement statement;
    private final @Nullable GuardTable guard;

    /** Why nothing more is booked, once a transaction has not held. */
    private volatile @Nullable String broken;

    Setup(SqlDatabase database, SiteStatement statement, @Nullable GuardTable guard) {
      this.database = database;
      this.statement = statement;
      this.guard = guard;
    }
  }

  /** Told of each booking by its index, as soon as its outcome is durable. */
  interface Outcomes {
    void set(int index, Booking.Outcome outcome);
  }

  private record Item(int index, GuardTable.Row row, List<JsonNode> values) {}

  private final Setup setup;
  private final Connection connection;
  private final Transaction transaction;
  private final String statementHash;
  private BoundStatement bound;
  private long boundAt = Clocks.SYSTEM.monotonic();

  /**
   * Whether a transaction on this connection has been seen to hold. Until then each has one event.
   */
  private boolean proven;

  /**
   * Takes a connection for writing, whose guard table exists. It books nothing.
   *
   * @throws SQLException if a table cannot keep the promise
   */
  Bookings(Setup setup, Connection connection, long timeout) throws SQLException {
    this.setup = setup;
    this.connection = connection;
    this.statementHash = setup.statement.digest();
    this.transaction = new Transaction(setup.database, connection, setup.statement);
    transaction.prepare(new StatementColumns(setup.database, connection, setup.statement), timeout);
    this.bound = new BoundStatement(setup.database, connection, setup.statement);
    if (setup.guard != null) {
      setup.guard.prove(connection);
    }
  }

  /**
   * Books them in order. One that is refused holds up no other.
   *
   * @throws SQLException if the connection fails. What has no outcome then may be booked, or not.
   */
  void book(List<Booking> bookings, Outcomes outcomes) throws SQLException {
    // A column may have been changed since, to hold less or more.
    if (Clocks.SYSTEM.monotonic() - boundAt > COLUMNS_LAST) {
      bound = new BoundStatement(setup.database, connection, setup.statement);
      boundAt = Clocks.SYSTEM.monotonic();
    }
    List<Item> items = new ArrayList<>();
    Set<ActionId> together = new HashSet<>();
    for (int index = 0; index < bookings.size(); index++) {
      Booking booking = bookings.get(index);
      if (!items.isEmpty()
          && (together.contains(booking.actionId()) || !proven || transaction.canBeEnded())) {
        bookOrSplit(items, outcomes);
        items = new ArrayList<>();
        together.clear();
      }
      together.add(booking.actionId());
      GuardTable.Row row =
          new GuardTable.Row(booking.actionId().text(), booking.contentHash(), statementHash);
      try {
        items.add(new Item(index, row, bound.fit(booking.values())));
      } catch (BadEvent e) {
        refuseUnlessBooked(new Item(index, row, List.of()), e.getMessage(), outcomes);
      }
    }
    bookOrSplit(items, outcomes);
  }

  private void refuseUnlessBooked(Item item, String cause, Outcomes outcomes) throws SQLException {
    end(withoutRepeats(List.of(item), outcomes), Booking.Kind.REFUSED, cause, outcomes);
    connection.rollback();
    // A person may make the column wider, and retry.
    boundAt = Math.min(boundAt, Clocks.SYSTEM.monotonic() - COLUMNS_LAST + 200);
  }

  /** If the database refuses a row, halving the batch finds it. */
  private void bookOrSplit(List<Item> given, Outcomes outcomes) throws SQLException {
    List<Item> items = given;
    for (int tries = 1; !items.isEmpty(); tries++) {
      if (setup.broken != null) {
        end(items, Booking.Kind.BLOCKED, setup.broken, outcomes);
        return;
      }
      boolean ran = false;
      try {
        transaction.begin();
        // Most batches have no repeat, and the guard's key says if this one has.
        items = tries == 1 ? items : withoutRepeats(items, outcomes);
        if (setup.guard != null
            && !setup.guard.add(connection, Lists.transform(items, Item::row))) {
          throw new SQLException("another writer is booking the same event", "40001");
        }
        if (items.isEmpty()) {
          transaction.commit();
          return;
        }
        ran = true;
        run(items);
        commit(items, outcomes);
        return;
      } catch (SQLException e) {
        if (String.valueOf(e.getSQLState()).matches("(08|57).*")) {
          throw e;
        }
        if (!transaction.rollback()
            || (ran && transaction.canBeEnded() && isGuarded(items, true))) {
          breaks("a procedure ends the transaction, or a table has no transactions");
          end(items, Booking.Kind.IN_PART, Booking.IN_PART + SqlErrors.words(e), outcomes);
          return;
        }
        if (!SqlErrors.isPassing(e) || tries == TRIES) {
          failed(items, e, outcomes);
          return;
        }
      }
    }
  }

  private void failed(List<Item> items, SQLException error, Outcomes outcomes) throws SQLException {
    if (!SqlErrors.isOfARow(error, setup.database)) {
      if (SqlErrors.isNoSuchTable(error)
          && setup.guard != null
          && !setup.guard.exists(connection)) {
        throw error;
      }
      end(
          items,
          Booking.Kind.BLOCKED,
          "The database cannot run the statement: " + SqlErrors.words(error) + advice(error),
          outcomes);
    } else if (items.size() == 1) {
      end(
          items,
          Booking.Kind.REFUSED,
          "The database refused it: " + SqlErrors.words(error),
          outcomes);
    } else {
      bookOrSplit(items.subList(0, items.size() / 2), outcomes);
      bookOrSplit(items.subList(items.size() / 2, items.size()), outcomes);
    }
  }

  private static String advice(SQLException error) {
    return Set.of("2D000", "XAE07").contains(String.valueOf(error.getSQLState()))
        ? ". The procedure may not commit or roll back by itself, because then a part could be"
            + " booked twice."
        : "";
  }

  private List<Item> withoutRepeats(List<Item> items, Outcomes outcomes) throws SQLException {
    if (setup.guard == null) {
      return items;
    }
    Map<String, GuardTable.Row> known =
        setup.guard.find(connection, Lists.transform(items, item -> item.row().actionId()));
    List<Item> fresh = new ArrayList<>();
    for (Item item : items) {
      GuardTable.Row earlier = known.get(item.row().actionId());
      if (earlier == null) {
        fresh.add(item);
      } else if (earlier.equals(item.row())) {
        end(List.of(item), Booking.Kind.REPEAT, "it was booked before", outcomes);
      } else {
        end(
            List.of(item),
            Booking.Kind.CONFLICT,
            earlier.statementHash().equals(statementHash)
                ? "Its action id was booked before, with other content."
                : Booking.BY_ANOTHER,
            outcomes);
      }
    }
    return fresh;
  }

  private void run(List<Item> items) throws SQLException {
    boolean batch = setup.statement.givesNoRows() && items.size() > 1;
    try (PreparedStatement statement = connection.prepareStatement(bound.text())) {
      for (Item item : items) {
        bound.bind(statement, item.values());
        if (batch) {
          statement.addBatch();
        } else {
          requireChange(changes(statement) || setup.statement.isProcedure());
        }
      }
      if (batch) {
        // A count that is not known is settled by halving too.
        requireChange(Arrays.stream(statement.executeBatch()).allMatch(count -> count > 0));
      }
    }
  }

  /** Reads every result, because an error can stand behind the first. */
  private static boolean changes(PreparedStatement statement) throws SQLException {
    boolean changed = false;
    for (boolean rows = statement.execute();
        rows || statement.getUpdateCount() >= 0;
        rows = statement.getMoreResults()) {
      changed |= rows ? statement.getResultSet().next() : statement.getUpdateCount() > 0;
    }
    return changed;
  }

  private static void requireChange(boolean changed) throws SQLException {
    if (!changed) {
      throw new SQLException("the statement changed no row", "21000");
    }
  }

  private void commit(List<Item> items, Outcomes outcomes) throws SQLException {
    if (transaction.cannotBeTakenBack()) {
      breaks(
          "it changes a table that has no transactions, such as one with the engine MyISAM or"
              + " Aria");
    } else if (transaction.canBeEnded() && !isGuarded(items, false)) {
      // It may have committed work of its own after the rollback.
      connection.rollback();
      breaks("a procedure rolls the transaction back");
      end(items, Booking.Kind.IN_PART, Booking.IN_PART + "the procedure has rolled back", outcomes);
      return;
    }
    transaction.commit();
    proven = true;
    end(items, Booking.Kind.BOOKED, "committed", outcomes);
  }

  /** Whether the guard has the rows. Without a guard, that is taken to be as it should. */
  private boolean isGuarded(List<Item> items, boolean afterRollback) throws SQLException {
    if (setup.guard == null) {
      return !afterRollback;
    }
    boolean all =
        setup.guard.find(connection, Lists.transform(items, item -> item.row().actionId())).size()
            == items.size();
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

  private static void end(List<Item> items, Booking.Kind kind, String cause, Outcomes outcomes) {
    items.forEach(item -> outcomes.set(item.index(), new Booking.Outcome(kind, cause)));
  }
}
