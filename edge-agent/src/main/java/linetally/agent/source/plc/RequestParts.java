package linetally.agent.source.plc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.hash.Hashing;
import java.time.Instant;
import linetally.agent.event.Json;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.source.record.TagMapping;
import org.jspecify.annotations.Nullable;

/**
 * Makes records of the parts that a station announces with a Boolean. Nothing numbers them, so only
 * a time tag or the source's own id can show that two readings are one part.
 */
final class RequestParts {
  /**
   * The last part, and the phase of its handshake. Its JSON is its stored form.
   *
   * @param taken whether the part is recorded, and its request has not been seen to fall since
   * @param content a digest of its fields
   * @param time its time tag, or nothing
   * @param millis what that means, or 0
   * @param id a digest of the id that the settings give it, or nothing
   * @param brokenOff whether its handshake ended as a restart of the PLC ends it, so that it may
   *     come again
   */
  record Cursor(
      @JsonProperty("taken") boolean taken,
      @JsonProperty("content") String content,
      @JsonProperty("time") String time,
      @JsonProperty("millis") long millis,
      @JsonProperty("id") String id,
      @JsonProperty("epoch") String epoch,
      @JsonProperty("brokenOff") boolean brokenOff) {

    Cursor inPhase(boolean isTaken, String newEpoch) {
      return new Cursor(isTaken, content, time, millis, id, newEpoch, brokenOff);
    }

    Cursor afterBreak(String newEpoch) {
      return new Cursor(false, content, time, millis, id, newEpoch, true);
    }

    /** Whether the tags of both read alike. */
    boolean looksLike(Cursor other) {
      return content.equals(other.content) && time.equals(other.time);
    }

    /** Whether it has more than its values to be known by. */
    boolean isIdentified() {
      return millis != 0 || !id.isEmpty();
    }

    /** By its time or id, if it has one. Values can move while a part waits. */
    boolean isSameAs(Cursor other) {
      return isIdentified() ? !isOtherThan(other) : looksLike(other);
    }

    /** Whether a time or an id shows that they are two parts. */
    boolean isOtherThan(Cursor other) {
      return (millis != 0 && !time.equals(other.time)) || (!id.isEmpty() && !id.equals(other.id));
    }
  }

  /** A time tag that no part has written shows a year such as 1601, 1970 or 1990. */
  static final long NEVER_SET = Instant.parse("2001-01-01T00:00:00Z").toEpochMilli();

  private final SourceContext context;
  private final TagMapping mapping;
  private final String generation = Generation.fresh();
  private long count;

  RequestParts(SourceContext context, TagMapping mapping) {
    this.context = context;
    this.mapping = mapping;
  }

  /** Where the source stands once it has taken this reading. */
  Cursor at(StationTags.Reading reading) {
    String id =
        mapping
            .ownId(reading.data())
            .map(own -> Hashing.murmur3_128().hashString(own, UTF_8).toString())
            .orElse("");
    long millis = reading.millis() > NEVER_SET ? reading.millis() : 0;
    return new Cursor(true, reading.content(), reading.time(), millis, id, reading.epoch(), false);
  }

  /** Adds a part that was there before this ledger, so that an earlier one may have counted it. */
  void addFirst(StationTags.Reading reading, SourceBatch batch) {
    if (at(reading).isIdentified()) {
      add(reading, null, batch);
    } else {
      hold(
          reading,
          "It was pending when this ledger first met the station, so an earlier ledger may have"
              + " counted it.",
          batch);
    }
  }

  /** Adds a part that the station presents as new. */
  void add(StationTags.Reading reading, @Nullable Cursor before, SourceBatch batch) {
    Cursor now = at(reading);
    if (now.millis() == 0 || !now.id().isEmpty()) {
      put(record(generation + "-" + count++, reading), reading, batch);
      return;
    }
    // The PLC may show a local time, which comes twice in autumn.
    if (context.meets(Long.toString(now.millis()), batch)
        || (before != null && now.isSameAs(before))) {
      hold(
          reading,
          "An earlier part had the same time. It is that part again, or the PLC's clock stands"
              + " still or is too coarse. If parts have a serial, name it in the source's id.",
          batch);
      return;
    }
    SourceRecord record =
        record(reading.time() + "-" + reading.content().substring(0, 12), reading).asNewPart();
    boolean movedOn =
        before != null
            && now.millis() > before.millis()
            && reading.isRecent(context.clocks().wall());
    put(movedOn ? record : Handshake.unlessUsed(record), reading, batch);
  }

  void hold(StationTags.Reading reading, String why, SourceBatch batch) {
    put(record(generation + "-" + count++, reading).ambiguous(why), reading, batch);
  }

  private static SourceRecord record(String id, StationTags.Reading reading) {
    return new FieldValues(reading.data(), reading.fault())
        .record(id, reading.instant(), Json.object());
  }

  private void put(SourceRecord record, StationTags.Reading reading, SourceBatch batch) {
    reading.clockFault().ifPresent(batch::clockWrong);
    batch.addReading(mapping.apply(record), 1).cursor(at(reading));
  }
}
