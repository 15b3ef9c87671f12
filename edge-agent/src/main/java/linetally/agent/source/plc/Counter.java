package linetally.agent.source.plc;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import linetally.agent.event.Json;
import linetally.agent.ledger.Gap;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.record.Fingerprint;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.source.record.TagMapping;
import org.jspecify.annotations.Nullable;

/**
 * Turns a counter's readings into increments. It knows that it missed nothing while it watches, or
 * if the new reading cannot be reached from zero, or by a wrap, in the time that it did not.
 */
public final class Counter {
  /** The fields of each event, beside those of the settings. */
  public static final List<String> OWN_FIELDS = List.of("quantity", "from", "to");

  /** A PLC that is starting reads 0 for a moment. A zero that lasts this long is a reset. */
  private static final long ZERO_LASTS = 10_000;

  private static final long ANY_TIME = Duration.ofDays(36_500).toMillis();

  /** A machine that has made nothing for this long stands still, however slow it is. */
  private static final long LONGEST_CYCLE = 600_000;

  /** Has the fields as they were last known to stand. */
  private static final String FIELDS = "/fields";

  /** Has a digest of the tag that the cursor is about. */
  private static final String TAG = "/tag";

  /**
   * Where the source left off.
   *
   * @param position how far the counter has come. It never goes back.
   * @param at when that was, in epoch milliseconds
   * @param zeroAt when it began to read 0 since, or 0
   * @param beforeReset the reading before the reset, for as long as the counter has stayed at 0
   */
  public record Cursor(
      @JsonProperty("generation") String generation,
      @JsonProperty("position") long position,
      @JsonProperty("value") long value,
      @JsonProperty("at") long at,
      @JsonProperty("zeroAt") long zeroAt,
      @JsonProperty("beforeReset") long beforeReset) {
    Cursor standingAt(long reading, long wall, long before) {
      return new Cursor(generation, position, reading, wall, 0, before);
    }
  }

  /** At most this many parts in that many milliseconds. They may come at once. */
  public record Rate(long parts, double millis) {
    /** Whether a counter can go all the way round between two readings. */
    public boolean goesRound(long modulus, long poll) {
      return allows(poll) >= modulus;
    }

    /** Without a burst. */
    long allowsSteadily(long elapsed) {
      return 1 + (long) ((double) elapsed * parts / millis);
    }

    /** With room for a burst: a PLC may add a whole tray at once. */
    long allows(long elapsed) {
      return (long)
          (Math.max((double) parts, 5_000.0 * parts / millis) + (double) elapsed * parts / millis);
    }
  }

  private final SourceContext context;
  private final long modulus;
  private final Rate rate;
  private final PlannedResets resets;
  private final ResetWatch resetWatch;
  private final TagMapping mapping;

  /** Readings that are further apart than this may hide a reset. */
  private final long watched;

  private final long poll;

  // By the monotonic clock.
  private long lastReading;
  private long lastCertain;
  private long zeroSince;

  private @Nullable Long lastRise;

  /** Until when the machine counts as running, if it makes no further part. */
  private long runsUntil = Long.MIN_VALUE;

  /** The reading before the counter was set back, until it rises again. */
  private long setBackFrom = -1;

  private String storedFields;

  /** The tag that it reads, while the ledger does not have that yet. */
  private String tagToStore = "";

  private boolean otherTag;
  private boolean started;
  private FieldValues fields = new FieldValues(Json.object(), "");

  /** Whether this run made the generation, so that no other copy of the ledger has used it. */
  private boolean ownGeneration;

  /** Whether it has been unwatched since the last certain reading. */
  private boolean interrupted = true;

  private boolean neverFell;

  public Counter(
      SourceContext context,
      long modulus,
      Rate rate,
      long poll,
      PlannedResets resets,
      TagMapping mapping) {
    this.resets = resets;
    this.resetWatch = new ResetWatch(context, resets);
    this.mapping = mapping;
    this.context = context;
    this.modulus = modulus;
    this.rate = rate;
    this.poll = poll;
    this.storedFields = context.mark(FIELDS).orElse("");
    this.watched = Math.min(10_000, 2 * poll + 2_000);
  }

  /** Says which tag it reads, before the first reading. Another tag's count is no increase. */
  public void reads(String tag) {
    Optional<String> before = context.mark(TAG);
    tagToStore = before.equals(Optional.of(tag)) ? "" : tag;
    otherTag = before.isPresent() && !tagToStore.isEmpty();
  }

  /** Says that the server has watched the counter since the last reading, and it never fell. */
  public void neverFell() {
    neverFell = true;
  }

  /**
   * Takes a reading of good quality.
   *
   * @param askedAt the wall clock just before the read
   */
  public void take(long value, FieldValues beside, long askedAt) {
    boolean steady = beside.equals(fields);
    fields = beside;
    resetWatch.see(beside);
    long now = context.elapsed();
    Cursor cursor = context.cursor(Cursor.class).orElse(null);
    if (!started) {
      long away = cursor == null ? 0 : wall() - Math.max(cursor.at(), context.readUntil());
      // A clock that was set back does not say how long the agent was down.
      lastCertain = now - (away < 0 ? ANY_TIME : away);
      lastReading = lastCertain;
      zeroSince = now;
      started = true;
    }
    long sinceReading = now - lastReading;
    interrupted |= sinceReading > watched;
    lastReading = now;
    if (cursor == null || otherTag) {
      context.commit(withTag(cursor == null ? baseline(value) : atOtherTag(value)));
      ownGeneration = true;
    } else if (value == 0 && cursor.value() != 0) {
      if (cursor.zeroAt() == 0) {
        zeroSince = now;
        Cursor next =
            new Cursor(
                cursor.generation(), cursor.position(), cursor.value(), cursor.at(), wall(), 0);
        context.commit(new SourceBatch().cursor(next));
      }
      if (now - zeroSince < ZERO_LASTS) {
        context.caughtUp(
            context.readUntil(),
            "the counter's next reading, which will show whether its 0 is a reset");
        return;
      }
      context.commit(lastingZero(cursor));
    } else {
      SourceBatch batch =
          value >= cursor.value()
              ? rose(cursor, value, sinceReading, now - lastCertain)
              : fell(cursor, value, sinceReading);
      if (batch.cursor() != null) {
        context.commit(batch);
      }
    }
    if (!tagToStore.isEmpty()) {
      context.commit(withTag(new SourceBatch()));
    }
    if ((steady || cursor == null || interrupted) && !shown().equals(storedFields)) {
      context.commit(withFields(new SourceBatch()));
    }
    SourceBatch standing = resetWatch.stands(new SourceBatch(), value);
    if (standing.hasMarks()) {
      context.commit(standing);
    }
    lastCertain = now;
    interrupted = false;
    neverFell = false;
    context.caughtUp(askedAt);
  }

  private SourceBatch withTag(SourceBatch batch) {
    if (!tagToStore.isEmpty()) {
      batch.mark(TAG, tagToStore);
    }
    tagToStore = "";
    otherTag = false;
    return batch;
  }

  private SourceBatch atOtherTag(long value) {
    return context
        .batchOfTags()
        .cursor(new Cursor(Generation.fresh(), 0, value, wall(), 0, 0))
        .gap(
            context.gap(
                "The source reads another tag than before. The parts since its last reading are not"
                    + " counted."));
  }

  private String shown() {
    String text = Json.write(fields.data());
    return fields.data().isEmpty()
        ? ""
        : text.length() < 2_000 ? text : "values " + Fingerprint.shortDigest(text);
  }

  private SourceBatch withFields(SourceBatch batch) {
    if (!shown().equals(storedFields)) {
      storedFields = shown();
      batch.mark(FIELDS, storedFields);
    }
    return batch;
  }

  /** Whether a reset is meant, and can hide no part because the machine was standing. */
  private boolean isHarmless() {
    return !interrupted && resetWatch.isMeant(sinceCertain()) && lastCertain >= runsUntil;
  }

  private long sinceCertain() {
    return lastReading - lastCertain;
  }

  private long wall() {
    return context.clocks().wall();
  }

  private SourceBatch baseline(long value) {
    SourceBatch batch =
        context.batchOfTags().cursor(new Cursor(Generation.fresh(), 0, value, wall(), 0, 0));
    String what = "The counter stood at " + value + " when this ledger first read it. ";
    Gap gap = Gap.of(0, wall(), what + "The parts before that reading are not counted here.");
    return value == 0 ? batch : batch.gap(gap.between(0, value));
  }

  private SourceBatch lastingZero(Cursor cursor) {
    long from = cursor.value();
    if (!interrupted && modulus - from <= rate.allows(zeroSince - lastCertain)) {
      return add(context.batchOfTags(), cursor, from, 0, wrapOrReset(from, 0));
    }
    boolean harmless = isHarmless();
    SourceBatch batch =
        resetWatch
            .wasReset(context.batchOfTags(), sinceCertain())
            .cursor(cursor.standingAt(0, cursor.zeroAt(), from));
    if (harmless) {
      return batch;
    }
    long elapsed = (interrupted ? lastReading : zeroSince) - lastCertain;
    Gap gap = reset(from, interrupted ? wall() : cursor.zeroAt(), elapsed);
    return batch.gap(gap);
  }

  /** Why a wrap is held, or empty if it is certain. */
  private String wrapOrReset(long from, long value) {
    return resetWatch.isPlanned(0)
        ? "The counter went from %d to %d when its reset was planned. That is %d parts if it went round, and %d if it was reset."
            .formatted(from, value, modulus - from + value, value)
        : "";
  }

  private Gap reset(long from, long end, long elapsed) {
    return Gap.of(
            context.readUntil(),
            end,
            "The counter was reset after %d. Parts between that reading and the reset were not observed."
                .formatted(from))
        .between(from, 0)
        .missing(0, rate.allows(elapsed));
  }

  /** The reading is the last one, or higher. */
  private SourceBatch rose(Cursor cursor, long value, long sinceReading, long sinceCertain) {
    long from = cursor.value();
    long elapsed = sinceCertain;
    boolean fromZero = value <= rate.allows(sinceReading);
    boolean zero = cursor.zeroAt() != 0;
    String doubt = "";
    if (cursor.beforeReset() > 0 && value >= cursor.beforeReset()) {
      if (!fromZero) {
        // It was no reset: the PLC took long to start.
        from = cursor.beforeReset();
        elapsed = Math.max(sinceCertain, wall() - cursor.at());
        doubt =
            ownGeneration || value == from
                ? ""
                : "The counter read %d, then 0 for a long time, then %d. If this ledger is an old copy, those parts may be counted already."
                    .formatted(from, value);
      } else if (cursor.beforeReset() > 1) {
        doubt =
            "The counter read %d, then 0, then %d. That is %d parts if it was reset, and %d if the PLC only showed 0 while it started."
                .formatted(cursor.beforeReset(), value, value, value - cursor.beforeReset());
      }
    }
    if (doubt.isEmpty() && context.isAfterLongStop()) {
      doubt =
          "The counter went from %d to %d while this agent was stopped. If a spare PC has counted in that time, book by hand only what it has missed. If not, decide retry."
              .formatted(from, value);
    }
    long room = rate.allows(elapsed) - (value - from);
    SourceBatch batch = context.batchOfTags();
    if (room < 0) {
      doubt =
          "The counter jumped from %d to %d, which is faster than max-rate. If the line makes several parts at once, write that as 8/10s."
              .formatted(from, value);
    } else if (value == setBackFrom && value - from > 1) {
      doubt =
          "The counter was set back from %d to %d, and is at %d again. That is %d parts, or none if somebody has corrected it."
              .formatted(value, from, value, value - from);
    }
    boolean mayHideReset = zero ? interrupted || fromZero : interrupted && fromZero && !neverFell;
    // A 0 that was seen counts against the declaration only if the counter can have come from
    // there.
    if ((mayHideReset
            && ((zero && fromZero && value > from) || resetWatch.isPossible(sinceCertain)))
        || room >= modulus) {
      String when = zero ? "when it read 0 in between" : "while it was not watched";
      String what = "The counter went from " + from + " to " + value;
      Gap gap = context.gap(what + ", and may have been reset or gone round " + when + ".");
      batch.gap(gap.between(from, value).missing(0, room < 0 ? null : (Long) room));
      batch.cursor(cursor.standingAt(value, wall(), value == 0 ? cursor.beforeReset() : 0));
    } else if (mayHidePlannedReset(from, value, sinceReading)) {
      String what =
          "The counter went from %d to %d just when its reset was planned. It may have been reset"
              + " and counted up again.";
      batch.gap(context.gap(what.formatted(from, value)).between(from, value).missing(0, from));
      batch.cursor(cursor.standingAt(value, wall(), 0));
    } else if (zero || from != cursor.value()) {
      batch.cursor(cursor.standingAt(value, wall(), 0));
    }
    return value == from ? batch : add(batch, cursor, from, value, doubt);
  }

  /**
   * After a shift of very few parts, the counter can pass its old value before the next reading.
   */
  private boolean mayHidePlannedReset(long from, long value, long sinceReading) {
    return from > 0
        && value <= rate.allowsSteadily(sinceReading)
        && resets.isWithin(wall() - sinceReading + 1, wall());
  }

  private SourceBatch fell(Cursor cursor, long value, long sinceReading) {
    long from = cursor.value();
    long onward = Math.floorMod(value - from, modulus);
    // While it reads 0 nothing is made, so only the time since the last reading counts.
    boolean wrapped =
        onward
            <= rate.allows(Math.min(sinceReading, 2 * ZERO_LASTS))
                + (cursor.zeroAt() != 0 ? rate.allows(0) : 0);
    // Its 0 was seen, and the time before that is a gap.
    boolean plannedReset =
        cursor.zeroAt() != 0
            && !wrapped
            && value <= rate.allows(sinceReading)
            && resetWatch.isMeant(sinceCertain())
            && resetWatch.isPlanned(sinceCertain());
    if (interrupted && !plannedReset) {
      String what =
          "The counter went from %d to %d while it was not watched.".formatted(from, value);
      Gap gap =
          context.gap(what).between(from, value).missing(0, rate.allows(lastReading - lastCertain));
      String counts =
          "%s That is %d parts if it went round, %d or more if it was reset, and none if it was set back."
              .formatted(what, onward, value);
      SourceBatch batch = context.batchOfTags().gap(gap);
      if (!wrapped && value <= rate.allows(sinceCertain())) {
        resetWatch.wasReset(batch, sinceCertain());
      }
      return add(batch, cursor, wrapped ? from : 0, value, counts);
    }
    if (wrapped) {
      return add(context.batchOfTags(), cursor, from, value, wrapOrReset(from, value));
    }
    // People take scrap off a counter. So a fall is a reset only if nothing else explains it.
    boolean zero = cursor.zeroAt() != 0;
    if (zero
        ? value <= rate.allows(sinceReading)
        : value <= rate.allowsSteadily(sinceReading) && from - value > rate.allows(0)) {
      boolean harmless = isHarmless() && (zero || value == 1);
      SourceBatch batch = resetWatch.wasReset(context.batchOfTags(), sinceCertain());
      return add(
          harmless
              ? batch
              : batch.gap(reset(from, wall(), interrupted ? sinceCertain() : sinceReading)),
          cursor,
          0,
          value,
          "");
    }
    setBackFrom = from;
    String setBack = " counter was set back from %d to %d.".formatted(from, value);
    return context
        .batchOfTags()
        .gap(
            context
                .gap(
                    "The" + setBack + " If that was a reset, the parts since then are not counted.")
                .between(from, value))
        .lostTrack("the" + setBack + " Counting goes on from there.")
        .cursor(cursor.standingAt(value, wall(), 0));
  }

  /**
   * The id names where the increment starts, so that a restored ledger repeats an id rather than a
   * range.
   */
  private SourceBatch add(SourceBatch batch, Cursor cursor, long from, long to, String doubt) {
    long quantity = Math.floorMod(to - from, modulus);
    SourceRecord record =
        fields.record(
            cursor.generation() + "-" + cursor.position(),
            null,
            Json.object().put("quantity", quantity).put("from", from).put("to", to));
    boolean sinceReset = from == 0 && cursor.zeroAt() != 0 && doubt.isEmpty();
    boolean otherFields =
        interrupted
            && !sinceReset
            && !storedFields.isEmpty()
            && !shown().isEmpty()
            && !shown().equals(storedFields);
    if (otherFields || !doubt.isEmpty()) {
      String both =
          " The fields were %s before the counter was unwatched, and are now %s. Some of these %d parts may belong to the earlier values."
              .formatted(storedFields, shown(), quantity);
      record = record.ambiguous((doubt + (otherFields ? both : "")).strip());
    } else if (!ownGeneration) {
      String oldCopy =
          "The ledger is probably an old copy. Add up the store's entries from reading %d on, and book what is missing of the %d parts up to reading %d."
              .formatted(from, quantity, to);
      // The lost ledger may have held this id and booked later ones, so its absence proves nothing.
      record =
          context.state().continuity().restored()
              ? record.ambiguous(oldCopy)
              : record.unlessOverlapping(oldCopy);
    }
    // If this ledger is an old copy, every later id of its generation may have been used too.
    String generation = ownGeneration ? cursor.generation() : Generation.fresh();
    ownGeneration = true;
    long cycle = Math.max((long) rate.millis(), lastRise == null ? 0 : lastReading - lastRise);
    runsUntil = lastReading + Math.min(LONGEST_CYCLE, 2 * Math.max(poll, cycle));
    lastRise = lastReading;
    setBackFrom = -1;
    resetWatch.rose(batch);
    return withFields(batch)
        .addReading(mapping.apply(record), quantity)
        .cursor(new Cursor(generation, cursor.position() + quantity, to, wall(), 0, 0));
  }
}
