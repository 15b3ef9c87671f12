package linetally.agent.ledger.derby;

import com.google.common.hash.HashCode;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.Backlog;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.NewEvent;
import linetally.agent.ledger.RecordResult;
import linetally.agent.ledger.SourceChange;
import linetally.agent.ledger.SourceLedger;
import linetally.agent.ledger.SourceState;

/** One source's rows in Derby. */
public final class StoredSource implements SourceLedger {
  private final Ledger ledger;
  private final LedgerThread thread;
  private final Recorder recorder;
  private final String name;
  private final Gaps gaps;

  StoredSource(Ledger ledger, LedgerThread thread, Recorder recorder, String name) {
    this.ledger = ledger;
    this.thread = thread;
    this.recorder = recorder;
    this.name = name;
    this.gaps = new Gaps(thread, name);
  }

  public Gaps gaps() {
    return gaps;
  }

  @Override
  public SourceState state() {
    return thread
        .run(
            1,
            sql ->
                sql.first("SELECT state FROM source WHERE name = ?", row -> row.getString(1), name))
        .map(json -> StoredForm.read(json, SourceState.class))
        .orElse(SourceState.NONE);
  }

  @Override
  public List<RecordResult> preview(List<NewEvent> arrivals) {
    return ledger.preview(arrivals);
  }

  @Override
  public boolean knows(ActionId actionId) {
    return ledger.knows(actionId);
  }

  @Override
  public Optional<Delivery> find(ActionId actionId) {
    return ledger.find(actionId);
  }

  @Override
  public Map<HashCode, String> fingerprints(Collection<HashCode> wanted) {
    return thread.run(
        wanted.size(),
        sql -> {
          Map<HashCode, String> notes = new HashMap<>();
          for (HashCode hash : wanted) {
            sql.first(
                    "SELECT note FROM fingerprint --DERBY-PROPERTIES"
                        + " constraint=fingerprint_by_hash\n"
                        + " WHERE hash = ?",
                    row -> row.getString(1),
                    hash.asBytes())
                .ifPresent(note -> notes.put(hash, note));
          }
          return notes;
        });
  }

  @Override
  public Optional<String> mark(String thing) {
    return thread.run(
        1,
        sql ->
            sql.first(
                "SELECT mark FROM mark --DERBY-PROPERTIES constraint=mark_by_name\n"
                    + " WHERE source = ? AND name = ?",
                row -> row.getString(1),
                name,
                thing));
  }

  @Override
  public void eachMark(BiConsumer<String, String> visitor) {
    thread.run(
        EventKeys.BLOCK,
        sql -> {
          sql.scan(
              "SELECT name, mark FROM mark WHERE source = ?",
              row -> {
                visitor.accept(row.getString(1), row.getString(2));
                return true;
              },
              name);
          return true;
        });
  }

  @Override
  public boolean commit(SourceChange change) {
    String json = StoredForm.write(change.state());
    return thread.run(
        Math.max(change.arrivals().size(), change.fingerprints().size()) + 1,
        sql -> {
          if (recorder.admit(sql, change.arrivals()).contains(RecordResult.CONFLICT)) {
            return false;
          }
          for (Gap gap : change.gaps()) {
            gaps.add(sql, gap);
          }
          for (Map.Entry<String, String> mark : change.marks().entrySet()) {
            setMark(sql, mark.getKey(), mark.getValue());
          }
          for (Map.Entry<HashCode, String> print : change.fingerprints().entrySet()) {
            setFingerprint(sql, print.getKey().asBytes(), print.getValue());
          }
          Backlog backlog = change.backlog();
          if (backlog != null) {
            sql.insert(
                "INSERT INTO backlog (source, ended, began) VALUES (?, ?, ?)",
                name,
                backlog.end(),
                backlog.start());
          }
          if (sql.update("UPDATE source SET state = ? WHERE name = ?", json, name) == 0) {
            sql.update("INSERT INTO source (name, state) VALUES (?, ?)", name, json);
          }
          return true;
        });
  }

  private void setMark(Sql sql, String thing, String mark) throws SQLException {
    if (mark.isEmpty()) {
      sql.update("DELETE FROM mark WHERE source = ? AND name = ?", name, thing);
    } else if (sql.update(
            "UPDATE mark SET mark = ? WHERE source = ? AND name = ?", mark, name, thing)
        == 0) {
      sql.update("INSERT INTO mark (source, name, mark) VALUES (?, ?, ?)", name, thing, mark);
    }
  }

  private static void setFingerprint(Sql sql, byte[] hash, String note) throws SQLException {
    if (sql.update("UPDATE fingerprint SET note = ? WHERE hash = ?", note, hash) == 0) {
      sql.update("INSERT INTO fingerprint (hash, note) VALUES (?, ?)", hash, note);
    }
  }

  /** The last backlog that began before a time and ended after it. */
  public Optional<Backlog> backlogAt(long time) {
    return thread
        .run(
            1,
            sql ->
                sql.list(
                    "SELECT began, ended FROM backlog --DERBY-PROPERTIES"
                        + " constraint=backlog_by_end\n"
                        + " WHERE source = ? AND ended >= ? ORDER BY source, ended",
                    EventKeys.BLOCK,
                    row -> new Backlog(row.getLong(1), row.getLong(2)),
                    name,
                    time))
        .stream()
        .filter(backlog -> backlog.start() < time)
        .reduce((earlier, later) -> later);
  }

  @Override
  public boolean hasRoom() {
    return ledger.disk().hasRoom();
  }
}
