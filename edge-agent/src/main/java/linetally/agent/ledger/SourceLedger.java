package linetally.agent.ledger;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One source's part of the ledger. */
public final class SourceLedger {
  /** Records events inside the transaction. */
  interface Admitter {
    List<Admission> admit(Sql sql, List<Arrival> arrivals) throws SQLException;
  }

  private final LedgerThread thread;
  private final String name;
  private final Admitter admitter;

  SourceLedger(LedgerThread thread, String name, Admitter admitter) {
    this.thread = thread;
    this.name = name;
    this.admitter = admitter;
  }

  public SourceState state() {
    return thread
        .run(
            1,
            sql ->
                sql.first("SELECT state FROM source WHERE name = ?", row -> row.getString(1), name))
        .map(json -> StoredForm.read(json, SourceState.class))
        .orElse(SourceState.NONE);
  }

  /**
   * Commits events with the state that follows from them.
   *
   * @param gaps the newest of those that the state counts
   * @return false if another writer has meanwhile taken one of the action ids for other content.
   *     The state is then unchanged, and the caller works the batch out anew.
   */
  public boolean commit(List<Arrival> arrivals, SourceState state, List<Gap> gaps) {
    String json = StoredForm.write(state);
    return thread.run(
        arrivals.size() + 1,
        sql -> {
          if (admitter.admit(sql, arrivals).contains(Admission.CONFLICT)) {
            return false;
          }
          for (int i = 0; i < gaps.size(); i++) {
            sql.update(
                "INSERT INTO gap (source, number, gap) VALUES (?, ?, ?)",
                name,
                state.gaps() - gaps.size() + i + 1,
                StoredForm.write(gaps.get(i)));
          }
          if (sql.update("UPDATE source SET state = ? WHERE name = ?", json, name) == 0) {
            sql.update("INSERT INTO source (name, state) VALUES (?, ?)", name, json);
          }
          return true;
        });
  }

  /** The gaps after the given number of them, oldest first. */
  public List<Gap> gaps(long after, int limit) {
    return thread
        .run(
            limit,
            sql ->
                sql.list(
                    "SELECT gap FROM gap --DERBY-PROPERTIES constraint=gap_by_number\n"
                        + " WHERE source = ? AND number > ? ORDER BY source, number",
                    limit,
                    row -> row.getString(1),
                    name,
                    after))
        .stream()
        .map(json -> StoredForm.read(json, Gap.class))
        .toList();
  }

  /** Gives every gap to the visitor, oldest first. */
  public void eachGap(Consumer<Gap> visitor) {
    long after = 0;
    for (List<Gap> page = gaps(0, 1_000); !page.isEmpty(); page = gaps(after, 1_000)) {
      page.forEach(visitor);
      after += page.size();
    }
  }

  public Map<String, String> marks() {
    return thread.run(
        1,
        sql -> {
          Map<String, String> marks = new HashMap<>();
          sql.scan(
              "SELECT name, mark FROM mark WHERE source = ?",
              row -> marks.put(row.getString(1), row.getString(2)) == null,
              name);
          return marks;
        });
  }

  /** Sets a mark or, with null, removes it. A mark only saves work: losing one repeats a read. */
  public void mark(String thing, @Nullable String mark) {
    thread.run(
        1,
        sql ->
            sql.update("DELETE FROM mark WHERE source = ? AND name = ?", name, thing)
                + (mark == null
                    ? 0
                    : sql.update(
                        "INSERT INTO mark (source, name, mark) VALUES (?, ?, ?)",
                        name,
                        thing,
                        mark)));
  }
}
