package linetally.agent.adapter.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import linetally.agent.adapter.sql.dialect.Dialect;
import linetally.agent.adapter.sql.dialect.Sql;
import linetally.agent.event.ActionId;
import linetally.agent.receiver.EventTable;
import linetally.agent.receiver.Message;
import linetally.agent.support.Failures;
import org.jspecify.annotations.Nullable;

/** Stores the receiver's messages, on one connection that is replaced after any failure. */
public final class SqlEventTable implements EventTable {
  private static final long TIMEOUT = 30_000;

  private final EventSchema schema;
  private final TableCreator creator;
  private final FaultFinder faults;
  private @Nullable Connection connection;
  private String undecided = "";

  /**
   * Prepares it.
   *
   * @param administrator given the DDL, once, if the tables are missing and cannot be created
   */
  public SqlEventTable(EventSchema schema, Consumer<String> administrator) {
    this.schema = schema;
    this.faults = new FaultFinder(schema.database().dialect());
    this.creator = new TableCreator(schema, administrator);
  }

  @Override
  public List<Result> store(List<Message> messages) throws IOException {
    try {
      Connection open = connection();
      if (messages.isEmpty()) {
        create(open);
        schema.verify(open);
      }
      Result[] results = new Result[messages.size()];
      List<Integer> readable =
          IntStream.range(0, results.length)
              .filter(i -> messages.get(i).row() != null)
              .boxed()
              .toList();
      faults.write(readable, new Writer(open, messages, results));
      for (int i = 0; i < results.length; i++) {
        if (messages.get(i).row() == null) {
          results[i] = reject(open, messages.get(i), Result.UNREADABLE, messages.get(i).fault());
        }
      }
      open.commit();
      return List.of(results);
    } catch (SQLException e) {
      close();
      throw new IOException(
          "connection %s: %s. Check the database, and the table's columns and rights."
              .formatted(
                  schema.database().name(),
                  CharMatcher.is('.').trimTrailingFrom(Failures.describe(e))),
          e);
    }
  }

  private Connection connection() throws SQLException {
    if (connection == null) {
      connection = schema.database().openForWriting(TIMEOUT, false);
      create(connection);
      schema.verify(connection);
    }
    return connection;
  }

  private void create(Connection open) throws SQLException {
    creator.run(open, schema.missing(open));
  }

  @Override
  public String undecided() {
    return undecided;
  }

  /** Writes the messages at some places. */
  private final class Writer implements FaultFinder.Writer<Integer> {
    private final Connection open;
    private final List<Message> messages;
    private final Result[] results;

    Writer(Connection open, List<Message> messages, Result[] results) {
      this.open = open;
      this.messages = messages;
      this.results = results;
    }

    @Override
    public ActionId actionId(Integer place) {
      return requireNonNull(messages.get(place).row()).actionId();
    }

    @Override
    public Optional<SQLException> write(List<Integer> places) throws SQLException {
      try {
        insert(open, messages, places, results);
        // A deferred constraint refuses only here.
        open.commit();
      } catch (SQLException e) {
        if (schema.database().dialect().blame(e) == Dialect.Blame.CONNECTION) {
          throw e;
        }
        open.rollback();
        return Optional.of(e);
      }
      if (places.stream().anyMatch(place -> results[place] == Result.STORED)) {
        faults.passed();
      }
      return Optional.empty();
    }

    @Override
    public void refuse(Integer place, SQLException error) throws SQLException {
      results[place] =
          reject(
              open,
              messages.get(place),
              Result.UNREADABLE,
              "The database refused it: " + Sql.words(error));
      open.commit();
    }

    @Override
    public void putOff(List<Integer> places, SQLException error) {
      undecided = "connection %s: %s.".formatted(schema.database().name(), Sql.words(error));
      places.forEach(place -> results[place] = Result.UNDECIDED);
    }
  }

  private void insert(
      Connection open, List<Message> messages, List<Integer> places, Result[] results)
      throws SQLException {
    List<String[]> rows = places.stream().map(place -> columns(messages.get(place))).toList();
    int[] inserted;
    try (PreparedStatement statement = open.prepareStatement(schema.fill(schema.sql().insert()))) {
      inserted =
          schema.sql().takesArrays()
              ? insertAsArrays(open, statement, rows)
              : insertEach(statement, rows);
    }
    List<Integer> known = new ArrayList<>();
    for (int i = 0; i < inserted.length; i++) {
      results[places.get(i)] = Result.STORED;
      if (inserted[i] != 1) {
        known.add(places.get(i));
      }
    }
    for (List<Integer> some : Lists.partition(known, IdList.MAX)) {
      Map<String, String> hashes =
          hashes(
              open,
              some.stream()
                  .map(place -> requireNonNull(messages.get(place).row()).actionId().text())
                  .toList());
      for (int place : some) {
        Message.Row row = requireNonNull(messages.get(place).row());
        String stored = hashes.get(row.actionId().text());
        results[place] =
            row.contentHash().equals(stored)
                ? Result.REPEAT
                : reject(
                    open,
                    messages.get(place),
                    Result.CONFLICT,
                    stored == null
                        ? "The table did not take it, and does not show its action id."
                        : "The table has this action id with other content.");
      }
    }
  }

  /** In the order of the insert's columns. A value may be null. */
  private static String[] columns(Message message) {
    Message.Row row = requireNonNull(message.row());
    return Stream.of(
            row.actionId(),
            row.contentHash(),
            row.source(),
            row.id(),
            row.type(),
            row.time(),
            row.corrects(),
            row.data(),
            message.topic())
        .map(value -> Objects.toString(value, null))
        .toArray(String[]::new);
  }

  /** One statement for all rows. Returns 1 for each that was inserted. */
  private static int[] insertAsArrays(
      Connection open, PreparedStatement statement, List<String[]> rows) throws SQLException {
    for (int i = 0; i < rows.get(0).length; i++) {
      int column = i;
      statement.setArray(
          i + 1,
          open.createArrayOf("text", rows.stream().map(row -> row[column]).toArray(String[]::new)));
    }
    Set<String> fresh = new HashSet<>();
    try (ResultSet returned = statement.executeQuery()) {
      while (returned.next()) {
        fresh.add(returned.getString(1));
      }
    }
    // Of rows with one action id, the first is the one that was inserted.
    return rows.stream().mapToInt(row -> fresh.remove(row[0]) ? 1 : 0).toArray();
  }

  private static int[] insertEach(PreparedStatement statement, List<String[]> rows)
      throws SQLException {
    for (String[] row : rows) {
      // The connection sends plain strings in SQL Server's code page: right for the key, and lossy
      // for the rest.
      statement.setString(1, row[0]);
      for (int i = 1; i < row.length; i++) {
        statement.setNString(i + 1, row[i]);
      }
      statement.addBatch();
    }
    return statement.executeBatch();
  }

  private Map<String, String> hashes(Connection open, List<String> actionIds) throws SQLException {
    Map<String, String> hashes = new HashMap<>();
    IdList.select(
        open,
        schema.fill("SELECT action_id, content_hash FROM {table}") + " WHERE action_id IN ({ids})",
        actionIds,
        row -> hashes.put(row.getString(1), row.getString(2)));
    return hashes;
  }

  private Result reject(Connection open, Message message, Result result, String cause)
      throws SQLException {
    schema.side().add(open, message, cause, result == Result.UNREADABLE);
    return result;
  }

  @Override
  public void close() {
    SqlDatabase.close(connection);
    connection = null;
  }
}
