package linetally.agent.ledger.derby;

import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import linetally.agent.ledger.BalanceDifferences;
import linetally.agent.ledger.LedgerBalances;
import linetally.agent.ledger.Revision;
import linetally.agent.operation.audit.Actor;

/** {@link LedgerBalances} in Derby. */
final class BalanceRows implements LedgerBalances {
  private static final String OF_PERIOD =
      "SELECT revision FROM revision --DERBY-PROPERTIES constraint=revision_by_period\n"
          + " WHERE period = ? ORDER BY period, number";

  private final LedgerThread thread;

  BalanceRows(LedgerThread thread) {
    this.thread = thread;
  }

  private static String key(Instant from, Instant to) {
    return from + "/" + to;
  }

  @Override
  public List<Revision> revisions(Instant from, Instant to) {
    return thread.run(1, sql -> revisions(sql, key(from, to)));
  }

  private static List<Revision> revisions(Sql sql, String period) throws SQLException {
    return sql.list(
        OF_PERIOD,
        Integer.MAX_VALUE,
        row -> StoredForm.read(row.getString(1), Revision.class),
        period);
  }

  @Override
  public boolean add(Instant from, Instant to, Revision revision, Predicate<List<Revision>> test) {
    String period = key(from, to);
    return thread.run(
        1,
        sql -> {
          List<Revision> earlier = revisions(sql, period);
          if (!test.test(earlier)) {
            return false;
          }
          sql.update(
              "INSERT INTO revision (period, number, revision) VALUES (?, ?, ?)",
              period,
              earlier.size() + 1,
              StoredForm.write(revision));
          AuditTable.add(
              sql,
              List.of(
                  Actor.of(revision.by())
                      .did(revision.isSignature() ? "shift-signed" : "shift-changed")
                      .with("period", period)
                      .with("result", revision.result())
                      .with("made", revision.made())
                      .with("stored", revision.stored())
                      .with("note", revision.note())));
          return true;
        });
  }

  @Override
  public void eachRevision(BiConsumer<String, Revision> visitor) {
    thread
        .list(
            1,
            Tables.all("revision") + " ORDER BY period, number",
            Integer.MAX_VALUE,
            row ->
                Map.entry(
                    row.getString("period"),
                    StoredForm.read(row.getString("revision"), Revision.class)))
        .forEach(row -> visitor.accept(row.getKey(), row.getValue()));
  }

  @Override
  public List<BalanceDifferences> findings() {
    return thread.list(
        1,
        Tables.all("finding"),
        Integer.MAX_VALUE,
        row -> StoredForm.read(row.getString(1), BalanceDifferences.class));
  }

  @Override
  public void setFindings(List<BalanceDifferences> findings) {
    thread.run(
        findings.size(),
        sql -> {
          sql.update("DELETE FROM finding");
          for (BalanceDifferences finding : findings) {
            sql.update("INSERT INTO finding (finding) VALUES (?)", StoredForm.write(finding));
          }
          return true;
        });
  }
}
