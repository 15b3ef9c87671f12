package linetally.agent.ledger.derby;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import linetally.agent.event.Json;
import linetally.agent.ledger.LedgerAudit;
import linetally.agent.operation.audit.AuditEntry;
import linetally.agent.operation.audit.AuditHead;
import linetally.agent.operation.audit.SettingChanges;

/** {@link LedgerAudit} in Derby. */
final class AuditTable implements LedgerAudit {
  private static final String AFTER =
      "SELECT number, line FROM audit --DERBY-PROPERTIES constraint=audit_by_number\n"
          + " WHERE number > ? ORDER BY number";
  private static final String INSERT = "INSERT INTO audit (number, line) VALUES (?, ?)";
  private static final int PAGE = 100;

  private final LedgerThread thread;

  AuditTable(LedgerThread thread) {
    this.thread = thread;
  }

  @Override
  public AuditHead head() {
    return thread.run(1, AuditTable::head);
  }

  private static AuditHead head(Sql sql) throws SQLException {
    long last = sql.first("SELECT MAX(number) FROM audit", row -> row.getLong(1)).orElse(0L);
    Optional<String> line = sql.first(AFTER, row -> row.getString(2), last - 1);
    return line.flatMap(AuditHead::ofLine).orElse(new AuditHead(last, AuditHead.EMPTY.hash()));
  }

  @Override
  public void add(AuditEntry entry) {
    thread.run(1, sql -> add(sql, List.of(entry)));
  }

  /** Adds entries in the transaction that does what they say. */
  static int add(Sql sql, List<AuditEntry> entries) throws SQLException {
    AuditHead head = entries.isEmpty() ? AuditHead.EMPTY : head(sql);
    for (AuditEntry entry : entries) {
      String line = entry.lineAfter(head, Instant.now().truncatedTo(ChronoUnit.MILLIS));
      head = AuditHead.ofLine(line).orElseThrow();
      sql.update(INSERT, head.entries(), line);
    }
    return entries.size();
  }

  @Override
  public void addStart(AuditEntry start, Map<String, String> settings) {
    Map<String, String> present = SettingChanges.kept(settings);

    thread.run(
        1,
        sql -> {
          Map<String, String> before = new HashMap<>();
          sql.list(
                  Tables.all("configuration"),
                  Integer.MAX_VALUE,
                  row -> Map.entry(row.getString(1), row.getString(2)))
              .forEach(row -> before.put(row.getKey(), row.getValue()));
          if (!before.equals(present)) {
            sql.update("DELETE FROM configuration");
            for (Map.Entry<String, String> one : present.entrySet()) {
              sql.update(
                  "INSERT INTO configuration (name, setting) VALUES (?, ?)",
                  one.getKey(),
                  one.getValue());
            }
          }
          return add(sql, List.of(SettingChanges.addTo(start, before, present)));
        });
  }

  @Override
  public void continueWith(String line) {
    thread.run(
        1,
        sql -> {
          AuditHead head = head(sql);
          return Json.tree(line.getBytes(UTF_8)).path("previous").asText().equals(head.hash())
              && sql.insert(INSERT, head.entries() + 1, line);
        });
  }

  @Override
  public void each(Consumer<String> visitor) {
    for (long after = 0; ; ) {
      List<Map.Entry<Long, String>> page =
          thread.list(PAGE, AFTER, PAGE, row -> Map.entry(row.getLong(1), row.getString(2)), after);
      if (page.isEmpty()) {
        return;
      }
      page.forEach(row -> visitor.accept(row.getValue()));
      after = page.get(page.size() - 1).getKey();
    }
  }
}
