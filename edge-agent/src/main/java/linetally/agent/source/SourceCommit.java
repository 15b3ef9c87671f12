package linetally.agent.source;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.NewEvent;
import linetally.agent.ledger.SourceChange;
import linetally.agent.ledger.SourceLedger;
import linetally.agent.ledger.SourceState;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Reason;
import linetally.agent.source.SourceContext.Counts;
import linetally.agent.source.record.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Collects what one batch of a source adds: events, cases, gaps and incidents. {@link RecordSorter}
 * says which.
 */
final class SourceCommit {
  final SourceLedger ledger;
  final SourceEvents events;
  final SourceState state;
  final SourceBatch batch;
  final Instant now;
  private final String idSettings;
  private final boolean reshapes;
  final BatchFingerprints fingerprints;
  private final SourceIncidents incidents;
  private final @Nullable RunningNumbers numbers;
  private final List<NewEvent> newEvents = new ArrayList<>();
  private final List<Gap> gaps = new ArrayList<>();
  private final Map<String, String> marks = new HashMap<>();

  /** Whether the first running number of each series goes on from its last. */
  private final Map<String, Boolean> numbered = new HashMap<>();

  private final SkippedCounts skipped;
  private final StationCounts stationCounts;
  private final Declarations.Witness witness;
  private long held;
  private long records;
  private long recordsHeld;
  Counts counts = Counts.NONE;

  /**
   * Prepares it.
   *
   * @param idSettings a digest of the settings that shape its ids now
   * @param reshapes whether different records can give one event, through a group or a transform
   */
  SourceCommit(
      SourceLedger ledger,
      SourceEvents events,
      SourceState state,
      @Nullable RunningNumbers numbers,
      String idSettings,
      boolean reshapes,
      Declarations.Witness witness,
      SourceBatch batch,
      Instant now) {
    this.reshapes = reshapes;
    this.ledger = ledger;
    this.events = events;
    this.state = state;
    this.numbers = numbers;
    this.idSettings = idSettings;
    this.batch = batch;
    this.now = now;
    this.fingerprints = new BatchFingerprints(ledger, events.source(), batch.items());
    this.skipped = new SkippedCounts(ledger);
    this.stationCounts = new StationCounts(ledger);
    this.witness = witness;
    this.incidents = new SourceIncidents(events.source(), state, now.toEpochMilli());
  }

  SourceChange change() {
    if (batch.lostTrack != null) {
      incidents.raise(Incident.Kind.LOST_TRACK, batch.lostTrack);
    }
    if (batch.clockWrong != null) {
      incidents.raise(Incident.Kind.CLOCK_WRONG, batch.clockWrong);
    }
    if (batch.contradiction != null) {
      incidents.raise(Incident.Kind.DECLARATION_CONTRADICTED, batch.contradiction);
    }
    counts = new RecordSorter(this, idSettings, reshapes).run();
    gaps.addAll(batch.gaps);
    if (numbers == null || numbered.containsValue(false)) {
      gaps.addAll(batch.doubtsBefore);
    }
    fingerprints.note(batch.identities);
    marks.putAll(batch.marks);
    marks.putAll(skipped.marks());
    batch.counts.forEach(rise -> rise.accept(stationCounts));
    marks.putAll(stationCounts.marks(now.toEpochMilli()));
    if (numbers == null) {
      gaps.addAll(batch.doubts);
    } else {
      batch.doubts.forEach(doubt -> numbers.doubt(doubt, gaps));
      if (batch.total != null) {
        numbers.checkedBy(batch.total);
      }
      marks.put(RunningNumbers.MARK, numbers.write());
    }
    SourceState next =
        new SourceState(
            batch.cursor == null ? state.cursor() : Json.write(batch.cursor),
            recorded(),
            state.held() + held,
            state.skipped() + skipped.added(),
            incidents.registry().open(),
            incidents.registry().count(),
            newEvents.isEmpty() ? state.continuity() : state.continuity().withBacklog(),
            newEvents.isEmpty()
                ? state.last()
                : newEvents.get(newEvents.size() - 1).event().actionId().text(),
            state.records() + records,
            state.recordsHeld() + recordsHeld,
            batch.total == null ? state.total() : batch.total);
    return new SourceChange(next, newEvents, gaps, marks, fingerprints.changed, null);
  }

  void add(Gap gap) {
    gaps.add(gap);
  }

  void mark(String name, String mark) {
    marks.put(name, mark);
  }

  /** Whether the station has just given the record a running number that is not its last again. */
  boolean hasNewNumber(SourceRecord record) {
    return (record.role() == SourceRecord.Role.NEW_MESSAGE
            || record.role() == SourceRecord.Role.SKIPPED_MESSAGE)
        && numbers != null
        && record.number() != null
        && numbers.isNew(record.number(), record.time() != null);
  }

  /** Holds such a record, if all its values are an earlier one's. */
  void addAgain(SourceEvents.Made made, Fields beside) {
    addBeside(
        made,
        beside,
        Reason.AMBIGUOUS,
        "Its sequence has started again, and an earlier record had the same number and values. It"
            + " is another part, or that one again. Put a time into the source's id.");
    follow(made.record(), false);
  }

  Counts skip(SourceRecord record) {
    skipped.add(requireNonNullElse(record.time(), now));
    follow(record, false);
    return Counts.SKIPPED;
  }

  /** It rises with each record that is recorded, held or skipped. */
  long taken() {
    return newEvents.size() + skipped.added();
  }

  long held() {
    return held;
  }

  void count(SourceRecord record, long more, boolean isHeld) {
    records += record.isSkipped() && countsEvents() ? 0 : more;
    recordsHeld += isHeld ? more : 0;
  }

  boolean countsEvents() {
    return witness == Declarations.Witness.TOTAL_OF_EVENTS;
  }

  /** How many events the source has recorded, with those of this batch so far. */
  long recorded() {
    return state.recorded() + newEvents.size();
  }

  /** Holds a record whose id is taken, as an event with another action id. */
  void addBeside(SourceEvents.Made made, Fields beside, Reason reason, String detail) {
    newEvents.add(events.routing().ofSource(beside, hold(reason, made.fields().id(), detail)));
    if (reason == Reason.CONFLICT && !batch.old) {
      follow(made.record(), made.record().role() != SourceRecord.Role.NEW_MESSAGE);
    }
  }

  void add(SourceRecord record, SourceEvents.Made made, boolean mayBeCopy) {
    Reason reason = record.reservation();
    newEvents.add(
        reason == null
            ? made.newEvent()
            : events.routing().ofSource(made.fields(), hold(reason, record.id(), record.detail())));
    follow(record, mayBeCopy);
  }

  private HistoryEvent.Held hold(Reason reason, String id, String detail) {
    String incident =
        switch (reason) {
          case UNREADABLE ->
              incidents.raise(
                  Incident.Kind.UNREADABLE,
                  "records cannot be read, and are held as cases. The first: " + detail);
          case AMBIGUOUS ->
              incidents.raise(Incident.Kind.LOST_TRACK, "a record is held as a case. " + detail);
          case CONFLICT ->
              incidents.raise(
                  Incident.Kind.CONFLICTS,
                  "ids that were recorded before have come again with other content, and are held as cases. The first is %s: %s."
                      .formatted(id, detail));
          default -> null;
        };
    held += incident == null ? 0 : 1;
    return HistoryEvent.Held.bySource(reason, detail, incident);
  }

  /**
   * Looks at a new record's time and running number.
   *
   * @param mayBeCopy whether it may be an old row that was changed. That starts no new run of
   *     numbers.
   */
  private void follow(SourceRecord record, boolean mayBeCopy) {
    long madeAfter = batch.old ? 0 : state.continuity().readUntil();
    Instant time = record.time();
    Optional<String> fault =
        time == null ? Optional.empty() : StationClock.fault(record.id(), time, madeAfter, now);
    fault.ifPresent(cause -> incidents.raise(Incident.Kind.CLOCK_WRONG, cause));
    if (time != null && StationClock.agrees(time, now)) {
      incidents.registry().close(Incident.Kind.CLOCK_WRONG);
    }
    if (numbers != null && record.number() != null) {
      long known = state.continuity().readUntil();
      long dated = time == null || fault.isPresent() ? known : time.toEpochMilli();
      long madeAt = known == 0 ? dated : Math.min(known, dated);
      if (!mayBeCopy && witness == Declarations.Witness.SEQUENCE) {
        numbers.count(
            record.number(),
            record.isSkipped(),
            requireNonNullElse(time, now).toEpochMilli(),
            stationCounts);
      }
      numbered.putIfAbsent(
          record.number().series(),
          (!mayBeCopy || numbers.goesOn(record.number()))
              && numbers.take(
                  record.number(), record.isSkipped(), madeAt, now.toEpochMilli(), gaps));
    }
  }
}
