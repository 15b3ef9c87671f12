package linetally.agent.ledger.derby;

import com.google.common.collect.Lists;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.GapEntry;
import linetally.agent.ledger.Gaps;
import linetally.agent.operation.audit.Actor;
import linetally.agent.operation.audit.AuditEntry;
import org.jspecify.annotations.Nullable;

/** {@link Gaps} in Derby. */
final class GapRows implements Gaps {

  private static final int LATEST = 5;
  private static final String SELECT =
      "SELECT number, gap, explanation FROM gap --DERBY-PROPERTIES constraint=gap_by_number\n"
          + " WHERE source = ? AND number > ? ORDER BY source, number";

  private final LedgerThread thread;
  private final String source;

  /** Only the ledger's thread writes it. */
  private volatile @Nullable Totals totals;

  GapRows(LedgerThread thread, String source) {
    this.thread = thread;
    this.source = source;
  }

  @Override
  public Totals totals() {
    Totals known = totals;
    return known != null ? known : thread.run(1, this::totals);
  }

  private Totals totals(Sql sql) throws SQLException {
    Totals known = totals;
    return known != null
        ? known
        : sql.first(
                "SELECT COUNT(*), COUNT(explanation) FROM gap --DERBY-PROPERTIES index=null\n"
                    + " WHERE source = ?",
                row -> refresh(sql, row.getLong(1), row.getLong(1) - row.getLong(2)),
                source)
            .orElseThrow();
  }

  private Totals refresh(Sql sql, long all, long open) throws SQLException {
    Totals fresh = new Totals(all, open, page(sql, all - LATEST, LATEST));
    totals = fresh;
    return fresh;
  }

  /** Adds a gap, or widens the open one that it goes on from. */
  void add(Sql sql, Gap gap) throws SQLException {
    Totals before = totals(sql);
    for (GapEntry earlier : Lists.reverse(before.latest())) {
      if (earlier.isOpen() && earlier.gap().goesOnIn(gap)) {
        String wider = StoredForm.write(earlier.gap().including(gap));
        sql.update(
            "UPDATE gap SET gap = ? WHERE source = ? AND number = ?",
            wider,
            source,
            earlier.number());
        refresh(sql, before.all(), before.open());
        return;
      }
    }
    String insert = "INSERT INTO gap (source, number, gap) VALUES (?, ?, ?)";
    sql.update(insert, source, before.all() + 1, StoredForm.write(gap));
    refresh(sql, before.all() + 1, before.open() + 1);
  }

  @Override
  public int explain(long first, long last, GapEntry.Explanation explanation, String login) {
    AuditEntry entry =
        new Actor(login, explanation.claimed() ? explanation.by() : "")
            .did("gap-explained")
            .with("source", source)
            .with("first", first)
            .with("last", last)
            .with("note", explanation.note())
            .with("quantity", explanation.quantity());
    String json = StoredForm.write(explanation);
    String update =
        "UPDATE gap SET explanation = ? WHERE source = ? AND number BETWEEN ? AND ? AND explanation"
            + " IS NULL";
    return thread.run(
        EventKeys.BLOCK,
        sql -> {
          Totals before = totals(sql);
          int closed = sql.update(update, json, source, first, last);
          refresh(sql, before.all(), before.open() - closed);
          AuditTable.add(sql, closed == 0 ? List.of() : List.of(entry));
          return closed;
        });
  }

  @Override
  public List<GapEntry> page(long after, int limit) {
    return thread.run(limit, sql -> page(sql, after, limit));
  }

  private List<GapEntry> page(Sql sql, long after, int limit) throws SQLException {
    return sql.list(SELECT, limit, GapRows::read, source, after);
  }

  private static GapEntry read(ResultSet row) throws SQLException {
    Gap gap = StoredForm.read(row.getString(2), Gap.class);
    String why = row.getString(3);
    return new GapEntry(
        row.getLong(1), gap, why == null ? null : StoredForm.read(why, GapEntry.Explanation.class));
  }

  @Override
  public List<GapEntry> open(int limit) {
    String query =
        "SELECT number, gap, explanation FROM gap --DERBY-PROPERTIES index=null\n"
            + " WHERE source = ? AND explanation IS NULL ORDER BY number";
    return totals().open() == 0
        ? List.of()
        : thread.list(limit, query, limit, GapRows::read, source);
  }

  @Override
  public void each(Consumer<GapEntry> visitor) {
    long after = 0;
    for (List<GapEntry> page = page(0, 500); !page.isEmpty(); page = page(after, 500)) {
      page.forEach(visitor);
      after += page.size();
    }
  }
}
