package linetally.agent.source;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import linetally.agent.event.Event;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.TotalReading;
import linetally.agent.source.record.SourceRecord;
import org.jspecify.annotations.Nullable;

/** What a source commits in one transaction. */
public final class SourceBatch {
  /**
   * A record, and where it stood.
   *
   * @param origin stands for one reading of one file or message, in which no record is read twice;
   *     or 0
   * @param completes the id under which the start of this record, or its file, was recorded before
   */
  public record Entry(
      SourceRecord record, long origin, @Nullable String completes, Before before) {}

  /** Whether a record may have been read before, though its fingerprint is new. */
  public enum Before {
    /** It is a group in a file that is read again, so its rows may have been. */
    IN_ROWS,
    /**
     * Its file has been written again or has grown, so a list in it may repeat its earlier parts.
     */
    IN_A_LIST,
    NO,
    /**
     * Format 1, which kept no fingerprints, has read so far in a file of this name, which has
     * changed since.
     */
    PERHAPS,
    /** Format 1 has read it. */
    YES
  }

  final List<Entry> entries = new ArrayList<>();
  final List<Gap> gaps = new ArrayList<>();
  final List<Gap> doubts = new ArrayList<>();
  final List<Gap> doubtsBefore = new ArrayList<>();
  final Map<String, String> marks = new HashMap<>();
  final Set<String> identities = new HashSet<>();
  final IdentityHashMap<SourceRecord, Long> weights = new IdentityHashMap<>();
  final List<Consumer<StationCounts>> counts = new ArrayList<>();
  @Nullable TotalReading total;
  @Nullable String contradiction;
  @Nullable Record cursor;
  @Nullable String lostTrack;
  @Nullable String clockWrong;
  boolean old;
  boolean stoppedEarly;
  boolean byHand;
  Event.Arrival arrival = Event.Arrival.GIVEN;

  public SourceBatch add(SourceRecord record) {
    return add(record, 0);
  }

  /**
   * Adds the records that one reading of a PLC gives.
   *
   * @param parts by how much it has raised the station's total
   */
  public SourceBatch addReading(List<SourceRecord> records, long parts) {
    records.forEach(record -> weights.put(record, 0L));
    weights.put(records.get(0), parts);
    records.forEach(this::add);
    return this;
  }

  /** Notes that the station's own count has risen, at some time from one time to another. */
  public SourceBatch counted(long from, long to, long rise) {
    counts.add(readings -> readings.add(from, to, rise));
    return this;
  }

  /** Notes that nothing shows the station's own count of that time. */
  public SourceBatch notCounted(long from, long to) {
    counts.add(readings -> readings.unknown(from, to));
    return this;
  }

  /** Opens an incident: the station does not behave as a setting says. */
  public SourceBatch contradicts(String sentence) {
    contradiction = sentence;
    return this;
  }

  public SourceBatch add(SourceRecord record, long origin) {
    return add(new Entry(record, origin, null, Before.NO));
  }

  public SourceBatch addAll(List<SourceRecord> records, long origin) {
    records.forEach(record -> add(record, origin));
    return this;
  }

  public SourceBatch add(Entry entry) {
    entries.add(entry);
    return this;
  }

  /** Says that the records may have been made long ago, as those of a file that was copied in. */
  public SourceBatch mayBeOld() {
    old = true;
    return this;
  }

  /** Says that a person gives the records, so that the station's total does not rise with them. */
  public SourceBatch givenByHand() {
    byHand = true;
    return this;
  }

  /** Says how the records have come. Without this, they may have been waiting for any time. */
  public SourceBatch arrived(Event.Arrival how) {
    arrival = how;
    return this;
  }

  public SourceBatch gap(Gap gap) {
    return add(gap, gaps);
  }

  /** A gap, unless the running numbers of the records that are still to come show no hole. */
  public SourceBatch gapUnlessNumbersGoOn(Gap gap) {
    return add(gap, doubts);
  }

  /** A gap just before these records, unless their own running numbers show no hole. */
  public SourceBatch gapUnlessNumbered(Gap gap) {
    return add(gap, doubtsBefore);
  }

  /** Thousands of files that are removed at once are one gap, and one write. */
  private SourceBatch add(Gap gap, List<Gap> list) {
    int last = list.size() - 1;
    if (last >= 0 && list.get(last).goesOnIn(gap)) {
      list.set(last, list.get(last).including(gap));
    } else {
      list.add(gap);
    }
    return this;
  }

  /** Sets the source's position. Its JSON is its stored form. */
  public SourceBatch cursor(Record position) {
    cursor = position;
    return this;
  }

  /** Sets a mark or, with an empty text, removes it. No file's name starts with a slash. */
  public SourceBatch mark(String name, String mark) {
    marks.put(name, mark);
    return this;
  }

  /** For a sample that has not reached the end of its file. */
  public SourceBatch stoppedEarly() {
    stoppedEarly = true;
    return this;
  }

  public boolean hasStoppedEarly() {
    return stoppedEarly;
  }

  /** Opens an incident: the source is not where it was left. */
  public SourceBatch lostTrack(String sentence) {
    lostTrack = sentence;
    return this;
  }

  /** Opens an incident: the station gives no usable time. */
  public SourceBatch clockWrong(String sentence) {
    clockWrong = sentence;
    return this;
  }

  public List<SourceRecord> items() {
    return entries.stream().map(Entry::record).toList();
  }

  public boolean hasMarks() {
    return !marks.isEmpty();
  }

  public boolean hasGap() {
    return !gaps.isEmpty();
  }

  public @Nullable Record cursor() {
    return cursor;
  }
}
