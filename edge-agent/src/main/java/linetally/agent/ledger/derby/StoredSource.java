package linetally.agent.ledger.derby;

import static linetally.agent.ledger.derby.EventKeys.BLOCK;

import com.google.common.hash.HashCode;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.Backlog;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.NewEvent;
import linetally.agent.ledger.RecordResult;
import linetally.agent.ledger.SourceChange;
import linetally.agent.ledger.SourceRecords;
import linetally.agent.ledger.SourceState;

/** {@link SourceRecords} in Derby. */
final class StoredSource implements SourceRecords {

  private final DerbyLedger ledger;
  private final LedgerThread thread;
  private final Recorder recorder;
  private final String name;
  private final GapRows gaps;

  StoredSource(DerbyLedger ledger, LedgerThread thread, Recorder recorder, String name) {
    this.ledger = ledger;
    this.thread = thread;
    this.recorder = recorder;
    this.name = name;
    this.gaps = new GapRows(thread, name);
  }

  @Override
  public GapRows gaps() {
    return gaps;
  }

  @Override
  public SourceState state() {
    return thread
        .first(
            "SELECT state FROM source --DERBY-PROPERTIES index=null\n WHERE name = ?",
            row -> row.getString(1),
            name)
        .map(json -> StoredForm.read(json, SourceState.class))
        .orElse(SourceState.NONE);
  }

  @Override
  public List<RecordResult> preview(List<NewEvent> newEvents) {
    return ledger.preview(newEvents);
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
  public List<Delivery> deliveries(ActionId actionId) {
    return ledger.deliveries(actionId);
  }

  @Override
  public Map<HashCode, String> fingerprints(Collection<HashCode> wanted) {
    String query =
        "SELECT note FROM fingerprint --DERBY-PROPERTIES constraint=fingerprint_by_hash\n"
            + " WHERE hash = ?";
    return thread.each(wanted, HashCode::asBytes, query, row -> row.getString(1));
  }

  @Override
  public Optional<String> mark(String thing) {
    String query =
        "SELECT mark FROM mark --DERBY-PROPERTIES constraint=mark_by_name\n"
            + " WHERE source = ? AND name = ?";
    return thread.first(query, row -> row.getString(1), name, thing);
  }

  @Override
  public List<Map.Entry<String, String>> marksAfter(String thing) {
    String query =
        "SELECT name, mark FROM mark --DERBY-PROPERTIES constraint=mark_by_name\n"
            + " WHERE source = ? AND name > ? ORDER BY source, name";
    return thread.list(
        BLOCK, query, 100, row -> Map.entry(row.getString(1), row.getString(2)), name, thing);
  }

  @Override
  public boolean commit(SourceChange change) {
    String json = StoredForm.write(change.state());
    int weight = Math.max(change.newEvents().size(), change.fingerprints().size()) + 1;
    return thread.run(weight, sql -> write(sql, change, json));
  }

  private boolean write(Sql sql, SourceChange change, String state) throws SQLException {
    // Another writer may have taken an id since the preview. Then none of the events may stay.
    for (NewEvent one : change.newEvents()) {
      if (Recorder.compare(sql, one) == RecordResult.CONFLICT) {
        return false;
      }
    }
    if (recorder.record(sql, change.newEvents()).contains(RecordResult.CONFLICT)) {
      return false;
    }
    for (Gap gap : change.gaps()) {
      gaps.add(sql, gap);
    }
    for (Map.Entry<String, String> mark : change.marks().entrySet()) {
      setMark(sql, mark.getKey(), mark.getValue());
    }
    for (Map.Entry<HashCode, SourceChange.Note> print : change.fingerprints().entrySet()) {
      setFingerprint(sql, print.getKey(), print.getValue());
    }

    Backlog backlog = change.backlog();
    if (backlog != null) {
      String insert = "INSERT INTO backlog (source, ended, began) VALUES (?, ?, ?)";
      sql.insert(insert, name, backlog.end(), backlog.start());
    }
    String insert = "INSERT INTO source (state, name) VALUES (?, ?)";
    sql.upsert("UPDATE source SET state = ? WHERE name = ?", insert, state, name);
    return true;
  }

  private void setFingerprint(Sql sql, HashCode hash, SourceChange.Note note) throws SQLException {
    String insert = "INSERT INTO fingerprint (note, hash) VALUES (?, ?)";
    if (!note.isFirst() || !sql.insert(insert, note.text(), hash.asBytes())) {
      sql.upsert(
          "UPDATE fingerprint SET note = ? WHERE hash = ?", insert, note.text(), hash.asBytes());
    }
  }

  private void setMark(Sql sql, String thing, String mark) throws SQLException {
    if (mark.isEmpty()) {
      sql.update("DELETE FROM mark WHERE source = ? AND name = ?", name, thing);
    } else {
      String insert = "INSERT INTO mark (mark, source, name) VALUES (?, ?, ?)";
      sql.upsert(
          "UPDATE mark SET mark = ? WHERE source = ? AND name = ?", insert, mark, name, thing);
    }
  }

  @Override
  public Optional<Backlog> backlogAt(long time) {
    String query =
        "SELECT began, ended FROM backlog --DERBY-PROPERTIES constraint=backlog_by_end\n"
            + " WHERE source = ? AND ended >= ? ORDER BY source, ended";
    Sql.Row<Backlog> reader = row -> new Backlog(row.getLong(1), row.getLong(2));
    return thread.list(1, query, BLOCK, reader, name, time).stream()
        .filter(backlog -> backlog.start() < time)
        .reduce((earlier, later) -> later);
  }

  @Override
  public boolean hasRoom() {
    return ledger.disk().hasRoom();
  }
}
