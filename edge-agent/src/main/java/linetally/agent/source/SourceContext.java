package linetally.agent.source;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.event.Json;
import linetally.agent.ledger.Backlog;
import linetally.agent.ledger.Continuity;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.SourceChange;
import linetally.agent.ledger.SourceLedger;
import linetally.agent.ledger.SourceState;
import linetally.agent.operation.incident.Incident;
import linetally.agent.operation.incident.IncidentRegistry;
import linetally.agent.source.record.Fingerprint;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.support.Clocks;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A source's way into the ledger. A source cannot be told "no", so nothing is refused here: a
 * conflicting or unreadable record is kept, and held.
 *
 * <p>A source is taken to be behind its station until it says {@link #caughtUp}. So one that is
 * unsure and says nothing keeps every later period from balancing.
 */
public final class SourceContext {
  private static final Logger LOG = LoggerFactory.getLogger(SourceContext.class);

  /** How often an idle source notes how far it has read. A gap may start this much too early. */
  private static final long SAVE_EVERY = 30_000;

  /** Nobody puts a spare PC in, and takes it out again, in less. */
  private static final long LONG_STOP = 5 * 60_000;

  private static final String LOOKED = "/looked";

  /** A source that reads within this time has no backlog. */
  public static final long PROMPT = 10_000;

  /**
   * What became of some records. Those that were held before count as conflicts or unreadable
   * again.
   */
  public record Counts(long recorded, long repeats, long conflicts, long unreadable, long skipped) {
    public static final Counts NONE = new Counts(0, 0, 0, 0, 0);
    static final Counts RECORDED = new Counts(1, 0, 0, 0, 0);
    static final Counts REPEAT = new Counts(0, 1, 0, 0, 0);
    static final Counts CONFLICT = new Counts(0, 0, 1, 0, 0);
    static final Counts UNREADABLE = new Counts(0, 0, 0, 1, 0);
    static final Counts SKIPPED = new Counts(0, 0, 0, 0, 1);

    public Counts plus(Counts other) {
      return new Counts(
          recorded + other.recorded,
          repeats + other.repeats,
          conflicts + other.conflicts,
          unreadable + other.unreadable,
          skipped + other.skipped);
    }
  }

  /** What the ledger has under a record's id. */
  public enum Known {
    NOTHING,
    THE_SAME,
    SOMETHING_ELSE
  }

  private final SourceEvents events;
  private final Declarations declarations;
  private final IdleCheck idleCheck;
  private final SourceLedger ledger;
  private final Clocks clocks;
  private final String idSettings;
  private final boolean reshapes;
  private final SourceHealth health;

  /** The stored form of the running numbers, or null if the source has none. */
  private @Nullable String numbers;

  private volatile WhereNames whereNames;
  private long looked;
  private final long restoredAt;
  private final boolean firstLook;
  private final boolean longStop;
  private volatile boolean hasCaughtUp;
  private long savedAt;
  private volatile SourceState state;

  private volatile String waitsFor = "";
  private volatile long awaitedUntil;
  private volatile long seenUntil;
  private long slept;
  private long wallAhead;

  /**
   * Opens it.
   *
   * @param mapping how the source makes ids of its records, if settings decide that
   */
  public SourceContext(
      SourceEvents events,
      @Nullable RecordMapping mapping,
      Declarations declarations,
      SourceLedger ledger,
      Clocks clocks) {
    this.events = events;
    this.declarations = declarations;
    this.idleCheck =
        new IdleCheck(
            events.source(),
            declarations.counts() ? declarations.idle() : IdleTimes.NONE,
            ledger,
            clocks.wall());
    this.ledger = ledger;
    this.clocks = clocks;
    this.health = new SourceHealth(events.source(), ledger, clocks);
    this.reshapes = mapping != null && mapping.reshapes();
    this.idSettings = mapping == null ? "" : Fingerprint.shortDigest(mapping.idSettings());
    this.numbers =
        mapping != null && mapping.hasSequence()
            ? ledger.mark(RunningNumbers.MARK).orElse("")
            : null;
    this.state = ledger.state();
    this.whereNames = WhereNames.read(ledger.mark(WhereNames.MARK).orElse(""));
    this.firstLook = state.continuity().since() == 0 || state.continuity().restored();
    this.looked = ledger.mark(LOOKED).map(Long::parseLong).orElse(0L);
    this.restoredAt = ledger.mark(SourceLedger.RESTORED_AT).map(Long::parseLong).orElse(0L);
    this.longStop = readUntil() != 0 && clocks.wall() - lastLook() > LONG_STOP;
    this.savedAt = clocks.monotonic();
    this.wallAhead = clocks.wall() - savedAt;
  }

  public String name() {
    return events.source();
  }

  public String route() {
    return events.routing().lastResort(events.type(), events.source());
  }

  SourceLedger ledger() {
    return ledger;
  }

  public Declarations declarations() {
    return declarations;
  }

  /** Whether none of the site's declarations has proved false. */
  public boolean trustsDeclarations() {
    return !state.has(Incident.Kind.DECLARATION_CONTRADICTED);
  }

  /** Whether the site says that nothing is made from a time until now. */
  public boolean isIdleSince(long time) {
    return trustsDeclarations() && declarations.idle().hold(time, clocks.wall());
  }

  public SourceState state() {
    return state;
  }

  public Clocks clocks() {
    return clocks;
  }

  /** The position that was committed last. There is none if the source was of another type then. */
  public <T extends Record> Optional<T> cursor(Class<T> type) {
    try {
      String json = state.cursor();
      return json == null ? Optional.empty() : Optional.of(Json.MAPPER.readValue(json, type));
    } catch (JsonProcessingException e) {
      return Optional.empty();
    }
  }

  public Known known(SourceRecord record) {
    return switch (ledger
        .preview(List.of(events.make(record, now(), Event.Arrival.WAITING).newEvent()))
        .get(0)) {
      case REPEAT -> Known.THE_SAME;
      case CONFLICT -> Known.SOMETHING_ELSE;
      case RECORDED, CORRECTS_UNKNOWN -> Known.NOTHING;
    };
  }

  /**
   * Has the batch note what identifies a part where its id does not, such as a PLC's time or a
   * group's key. Returns whether an earlier part had that. Values never make a part a new one.
   */
  public boolean meets(String identity, SourceBatch batch) {
    return !batch.identities.add(identity) || hasMet(identity);
  }

  public boolean hasMet(String identity) {
    return !ledger.fingerprints(Set.of(BatchFingerprints.ofIdentity(name(), identity))).isEmpty();
  }

  /** Whether the ledger has the record, or another with its id. */
  public boolean hasRead(SourceRecord record) {
    return new BatchFingerprints(ledger, name(), List.of(record)).isKnown(record)
        || known(record) != Known.NOTHING;
  }

  /** Whether it has had running numbers, and one from which each of these records can go on. */
  public boolean hasNumbersBefore(List<SourceRecord> records) {
    return numbers != null && RunningNumbers.read(numbers).follows(records);
  }

  /** Whether records have been skipped for a field that may be misspelled or renamed. */
  public boolean doubtsItsWhere() {
    return whereNames.unseen().isPresent();
  }

  /** Which of the records were read before from that origin. */
  public Predicate<SourceRecord> stoodIn(List<SourceRecord> items, long origin) {
    BatchFingerprints fingerprints = new BatchFingerprints(ledger, name(), items);
    return record -> fingerprints.stoodIn(record, origin);
  }

  private Instant now() {
    return Instant.ofEpochMilli(clocks.wall());
  }

  /** Returns once the batch is on disk. Only then may the source acknowledge it. */
  public synchronized Counts commit(SourceBatch batch) {
    if (trustsDeclarations()) {
      // The running numbers need not settle what idle does.
      batch.doubts.removeIf(doubt -> idleCheck.isOutageInside(doubt) && batch.gaps.add(doubt));
    }
    while (true) {
      SourceCommit commit = prepare(batch, numbers == null ? null : RunningNumbers.read(numbers));
      WhereNames names = whereNames.after(commit);
      if (write(commit.change())) {
        whereNames = names;
        return commit.counts;
      }
    }
  }

  /** The same for a source that would otherwise read on until the disk is full. */
  public Counts commitIfRoom(SourceBatch batch) throws IOException {
    if (!hasRoom()) {
      throw new IOException("the agent's disk is down to its reserve");
    }
    return commit(batch);
  }

  /** The same for a preview, whose incidents are not real and are not logged. */
  public synchronized Counts rehearse(SourceBatch batch) {
    SourceCommit commit = prepare(batch, null);
    ledger.commit(commit.change());
    return commit.counts;
  }

  private SourceCommit prepare(SourceBatch batch, @Nullable RunningNumbers running) {
    return new SourceCommit(
        ledger, events, state, running, idSettings, reshapes, declarations.witness(), batch, now());
  }

  private boolean write(SourceChange given) {
    SourceChange change =
        idleCheck.apply(state, given.with(gap -> gap.afterRestore(restoredAt)), clocks.wall());
    if (!ledger.commit(change)) {
      return false;
    }
    IncidentRegistry.log(state.incidents(), change.state().incidents());
    change.gaps().stream()
        .filter(gap -> gap.cause() == null)
        .forEach(gap -> LOG.warn("Source {} has a gap. {}", name(), gap.detail()));
    state = change.state();
    numbers = change.marks().getOrDefault(RunningNumbers.MARK, numbers);
    savedAt = clocks.monotonic();
    return true;
  }

  /** The time up to which the source has read everything, or 0 if it has never caught up. */
  public long readUntil() {
    return state.continuity().readUntil();
  }

  /** The arrival of a file or a retained message that was there at this start. */
  public Event.Arrival atStart() {
    return firstLook && !hasCaughtUp
        ? Event.Arrival.FOUND
        : isAfterLongStop() ? Event.Arrival.AFTER_LONG_STOP : Event.Arrival.WAITING;
  }

  /** For a source that has read all that it saw at that time, whatever else it waits for. */
  public void looked(long time) {
    hasCaughtUp = true;
    if (time - lastLook() > PROMPT) {
      commit(new SourceBatch().mark(LOOKED, Long.toString(time)));
      looked = time;
    }
  }

  /** When it last did that, about. */
  public long lastLook() {
    return Math.max(readUntil(), looked);
  }

  /** Whether another PC may have run the line before this start, and that time is still unread. */
  public boolean isAfterLongStop() {
    return longStop && !hasCaughtUp;
  }

  /** A batch for what a PLC shows now. That has just appeared, once the source has caught up. */
  public SourceBatch batchOfTags() {
    return new SourceBatch().arrived(hasCaughtUp ? Event.Arrival.APPEARED : Event.Arrival.WAITING);
  }

  /** When the source recorded its last event. If it has none, when it began. */
  public long lastRecordedAt() {
    return Optional.ofNullable(state.last())
        .flatMap(ActionId::parse)
        .flatMap(ledger::find)
        .map(last -> last.event().recordedAt().toEpochMilli())
        .orElse(state.continuity().since());
  }

  /** A gap from when the source last knew until now. */
  public Gap gap(String detail) {
    return Gap.of(readUntil(), clocks.wall(), detail);
  }

  /** Says that whatever the station made before this time is recorded, or inside a gap. */
  public void caughtUp(long time) {
    caughtUp(time, "");
  }

  /**
   * The same for a source that knows of something later, which it cannot take yet.
   *
   * @param reason what it waits for
   */
  public synchronized void caughtUp(long time, String reason) {
    waitsFor = reason;
    seenUntil = time == 0 ? seenUntil : time;
    if (numbers != null) {
      RunningNumbers running = RunningNumbers.read(numbers);
      List<Gap> gaps = running.caughtUp(time, clocks.wall());
      if (!running.write().equals(numbers)) {
        Map<String, String> marks = Map.of(RunningNumbers.MARK, running.write());
        write(new SourceChange(state, List.of(), gaps, marks, Map.of(), null));
      }
      if (running.waits()) {
        waitsFor = "the next sequence numbers, which will show whether any is missing";
        return;
      }
    }
    hasCaughtUp |= time != 0 && reason.isEmpty();
    Optional<String> unseen = whereNames.unseen();
    if (unseen.isPresent()) {
      waitsFor =
          "a record with the field %s, which its where asks for and the last records have lacked. If those were parts, correct that name"
              .formatted(unseen.get());
      return;
    }
    Continuity before = state.continuity();
    if (time == 0 || (time == before.readUntil() && !reason.isEmpty())) {
      return;
    }
    SourceIncidents incidents = new SourceIncidents(name(), state, clocks.wall());
    if (before.hadOtherIds(idSettings)) {
      incidents.raise(
          Incident.Kind.IDS_CHANGED,
          "its id, time, time zone, group or transform has changed. This ledger records nothing"
              + " twice, but a new ledger would give the earlier records other ids. Remove the"
              + " files and retained messages that were read before the change.");
    }
    boolean late = before.backlog() && Math.abs(clocks.wall() - before.readUntil()) > PROMPT;

    Continuity after =
        new Continuity(before.since() == 0 ? time : before.since(), time, false, false, idSettings);
    IncidentRegistry registry = incidents.registry();
    SourceState next = state.with(after).withIncidents(registry.open(), registry.count());
    if (late
        || time < before.readUntil()
        || before.since() == 0
        || before.restored()
        || !before.idSettings().equals(idSettings)
        || clocks.monotonic() - savedAt >= SAVE_EVERY) {
      long from = before.readUntil() > clocks.wall() ? 0 : before.readUntil();
      Backlog backlog = late ? new Backlog(from, clocks.wall()) : null;
      write(new SourceChange(next, List.of(), List.of(), Map.of(), Map.of(), backlog));
    } else {
      state = next;
    }
  }

  /** Notes that the source cannot be read just now. */
  void failed() {
    idleCheck.outageAt(clocks.wall());
  }

  /** For a source that has found nothing at all to read at that time. */
  public void sawNothing(long time) {
    seenUntil = time;
  }

  /**
   * Up to when the source itself says that it has read all, whatever its records leave in doubt.
   */
  long seenUntil() {
    return seenUntil;
  }

  /** Notes a reading of the station's total. One that has no news waits for the next commit. */
  synchronized void checked(SourceBatch batch) {
    if (batch.hasGap()
        || !batch.counts.isEmpty()
        || (numbers != null && RunningNumbers.read(numbers).waits())) {
      commit(batch);
    } else {
      state = state.withTotal(batch.total);
    }
  }

  /** Notes at a start what gives the station's count. */
  synchronized void noteWitness() {
    Map<String, String> marks =
        new StationCounts(ledger).atStart(declarations.witness(), state, clocks.wall());
    if (!marks.isEmpty()) {
      write(new SourceChange(state.withTotal(null), List.of(), List.of(), marks, Map.of(), null));
    }
  }

  /** What keeps the source from catching up, in words that follow "it waits for", or nothing. */
  public String waitsFor() {
    return waitsFor;
  }

  /** Says that someone waits for the source to have read up to a time. */
  public void await(long time) {
    awaitedUntil = time;
  }

  public boolean isAwaited() {
    return readUntil() < awaitedUntil && clocks.wall() - awaitedUntil < PROMPT;
  }

  /**
   * The monotonic clock, with the time in which the PC slept. That looks like a step of the wall
   * clock, so such a step counts too. Only a poll uses it.
   */
  public long elapsed() {
    long now = clocks.monotonic();
    long ahead = clocks.wall() - now;
    slept += ahead - wallAhead > 1_000 ? ahead - wallAhead : 0;
    wallAhead = ahead;
    return now + slept;
  }

  /** Notes how far the source has read, before an orderly stop. */
  public synchronized void save() {
    write(SourceChange.of(state, List.of()));
  }

  /** Closes the incidents that the ledger keeps. Their cases stay. */
  public synchronized void clear() {
    write(SourceChange.of(state.withIncidents(List.of(), state.incidentCount()), List.of()));
  }

  /** A jump of the station's count is understood once a person has explained all its gaps. */
  public synchronized void gapsExplained() {
    List<Incident> rest =
        state.incidents().stream().filter(one -> one.kind() != Incident.Kind.LOST_TRACK).toList();
    write(SourceChange.of(state.withIncidents(rest, state.incidentCount()), List.of()));
  }

  public SourceHealth health() {
    return health;
  }

  /** Whether the disk is above its reserve. While it is not, the source is not read. */
  public boolean hasRoom() {
    return ledger.hasRoom();
  }

  public List<Incident> incidents() {
    return Stream.concat(health.incidents().stream(), state.incidents().stream()).toList();
  }

  public Optional<String> mark(String name) {
    return ledger.mark(name);
  }

  /** See {@link SourceLedger#eachMark(String, UnaryOperator, BiConsumer)}. */
  public void eachMark(
      String prefix, UnaryOperator<String> leftOut, BiConsumer<String, String> visitor) {
    ledger.eachMark(prefix, leftOut, visitor);
  }
}
