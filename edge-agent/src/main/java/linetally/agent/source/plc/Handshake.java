package linetally.agent.source.plc;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import linetally.agent.ledger.Gap;
import linetally.agent.source.Declarations;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.source.record.TagMapping;
import org.jspecify.annotations.Nullable;

/**
 * What one reading of a station's tags means, given where the source left off. A station that waits
 * for an acknowledgement misses nothing unless it loses its queue. One that is only listened to
 * misses nothing while its sequence has no hole, within one epoch.
 */
final class Handshake {
  /**
   * A drop from the top of the range to within this of the bottom is a wrap, and any other a
   * fall-back.
   */
  private static final int WRAP_SLACK = 100;

  private static final long SHORT_RANGE = 1 << 24;

  /**
   * What this run of the agent has seen.
   *
   * @param acknowledged the PLC with the cursor's part acknowledged
   * @param interrupted no reading for a while
   * @param restored no reading yet, on a ledger that comes from a backup
   */
  record Seen(boolean acknowledged, boolean interrupted, boolean restored) {}

  private final Range range;
  private final SourceContext context;
  private final TagMapping mapping;
  private final StationTags.Reading now;
  private final long sequence;
  private final boolean pending;
  private final boolean listens;
  private final long time;
  private final SourceBatch batch;

  Handshake(Range range, SourceContext context, TagMapping mapping, StationTags.Reading now) {
    this.mapping = mapping;
    this.range = range;
    this.context = context;
    this.batch = context.batchOfTags();
    this.now = now;
    this.sequence = now.sequence();
    this.pending = now.numbers().pending();
    this.listens = now.numbers().ack() == null;
    this.time = now.millis();
  }

  /** What to commit before the reading is acknowledged. */
  Optional<SourceBatch> next(@Nullable HandshakeCursor cursor, Seen seen) {
    if (cursor == null) {
      meet();
    } else if (sequence == cursor.sequence()) {
      sameSequence(cursor, seen);
    } else {
      otherSequence(cursor, seen);
    }
    if (seen.restored() && listens && now.epoch().isEmpty()) {
      batch.gap(
          context.gap(
              "The ledger was restored. With no epoch, the sequence does not show whether the PLC"
                  + " has restarted since the backup."));
    }
    if (context.declarations().witness() == Declarations.Witness.SEQUENCE) {
      count(cursor);
    }
    return batch.cursor() == null ? Optional.empty() : Optional.of(batch);
  }

  /** Notes what the sequence shows of the station's count. */
  private void count(@Nullable HandshakeCursor cursor) {
    long wall = context.clocks().wall();
    long shown = Math.min(1, batch.items().size());
    if (cursor != null && batch.hasGap()) {
      long steps = newEpoch(cursor) ? 0 : steps(cursor.sequence(), sequence);
      if (steps > shown) {
        batch.counted(context.readUntil(), wall, steps - shown);
      } else {
        batch.notCounted(context.readUntil(), wall);
      }
    }
    if (shown > 0) {
      batch.counted(time == 0 ? wall : time, time == 0 ? wall : time, shown);
    }
  }

  private void meet() {
    HandshakeCursor fresh = fresh(pending, false, sequence != 0, false);
    long earlier = requireNonNullElse(now.numbers().ack(), sequence);
    if (earlier != 0) {
      batch.gap(
          Gap.of(
              0,
              context.clocks().wall(),
              "The station's sequence stood at %d when this ledger first read it. The parts up to that number are not counted here."
                  .formatted(earlier)));
    }
    batch.cursor(fresh);
    if (pending && now.stamp().isEmpty()) {
      hold(
          fresh,
          "It was pending when this ledger first met the station, so an earlier ledger may have"
              + " counted it.");
    } else if (pending) {
      add(now.time().isEmpty() || isRecent() ? item(fresh, false) : unlessUsed(item(fresh, false)));
    }
  }

  private boolean isRecent() {
    return now.isRecent(context.clocks().wall());
  }

  private boolean newEpoch(HandshakeCursor cursor) {
    return !cursor.epoch().isEmpty()
        && !now.epoch().isEmpty()
        && !cursor.epoch().equals(now.epoch());
  }

  private void sameSequence(HandshakeCursor cursor, Seen seen) {
    boolean sameContent = now.content().equals(cursor.content());
    if (pending) {
      // Only a stop between the commit and the acknowledgement explains the same part again.
      if (!sameContent
          || !now.stamp().equals(cursor.stamp())
          || cursor.acknowledged()
          || seen.acknowledged()) {
        lostTrack(cursor, true, "sequence " + sequence + " is pending a second time.");
      } else if (seen.restored()) {
        batch.cursor(fresh(true, false, true, false));
      }
      return;
    }
    // The epoch of a wrap may be raised a cycle before or after the sequence.
    boolean wraps =
        !seen.interrupted()
            && (sequence == range.greatest()
                || (cursor.lap() > 0 && (sequence == 0 || sequence == range.least())));
    boolean otherTime =
        !now.time().isEmpty()
            && !cursor.timeTag().isEmpty()
            && !now.time().equals(cursor.timeTag());
    if ((newEpoch(cursor) && !wraps) || (listens && otherTime && seen.interrupted())) {
      lostTrack(
          cursor,
          listens && sequence != 0 && (otherTime || now.time().isEmpty()),
          "the PLC has restarted, and its sequence is %d again.".formatted(sequence));
    } else if (seen.restored()) {
      // The lost ledger may have used this generation's next ids.
      batch.cursor(fresh(false, false, true, false));
    } else if (!now.epoch().equals(cursor.epoch())) {
      batch.cursor(cursor.inEpoch(now.epoch()));
    }
  }

  private void otherSequence(HandshakeCursor cursor, Seen seen) {
    long steps = steps(cursor.sequence(), sequence);
    Long ack = now.numbers().ack();
    // A cold start at the top of the range looks like a wrap, but it clears the time too.
    boolean cleared =
        listens && sequence == 0 && newEpoch(cursor) && time < cursor.time() && !isRecent();
    if (steps < 0 || (steps > 1 && sequence == 0) || cleared) {
      lostTrack(
          cursor,
          pending || (listens && sequence != 0),
          "the sequence fell back from %d to %d, as after a cold start, a program download or with old persistent data."
              .formatted(cursor.sequence(), sequence));
    } else if (ack != null && ack != cursor.sequence()) {
      long missed = pending ? steps - 1 : steps;
      String what =
          "the PLC has sequence %d and acknowledgement %d, and this ledger left off at %d. The ledger may be an old copy, or another agent may be reading the station."
              .formatted(sequence, ack, cursor.sequence());
      batch.gap(
          missed > 0 && !newEpoch(cursor)
              ? missed(cursor, missed, "were acknowledged by something else")
              : restart(cursor));
      startAfresh(cursor, pending, false, true, what);
    } else {
      boolean restarted = newEpoch(cursor) && sequence > cursor.sequence();
      if (restarted) {
        batch.gap(restart(cursor));
      }
      advance(cursor, restarted ? 0 : steps - 1, seen.restored());
    }
  }

  /** How far the sequence has moved on, or -1 if it has fallen back. */
  private long steps(long from, long to) {
    if (to > from) {
      return to - from;
    }
    // A signed sequence wraps to its least value by overflow, or to 0 by the program's hand.
    long steps = range.greatest() - from + 1 + (to >= 0 ? to : to - range.least());
    return steps <= Math.min(WRAP_SLACK, range.size() / 8) ? steps : -1;
  }

  private void advance(HandshakeCursor cursor, long missed, boolean restored) {
    HandshakeCursor next =
        new HandshakeCursor(
            restored ? Generation.fresh() : cursor.generation(),
            cursor.lap() + (sequence < cursor.sequence() ? 1 : 0),
            sequence,
            now.epoch(),
            now.stamp(),
            now.content(),
            cursor.reusing(),
            restored || (cursor.joinedLate() && now.epoch().equals(cursor.epoch())),
            time,
            false,
            cursor.oldQueue());
    if (missed > 0) {
      batch.gap(missed(cursor, missed, "were skipped"));
    }
    batch.cursor(next);
    if (now.stamp().isEmpty() && missed > 0 && cursor.reusing()) {
      // A PLC that is starting can read 0 for a moment, and then show its old part again.
      hold(next, "The sequence jumped to it just after a fall-back.");
    } else if (now.stamp().isEmpty() && restored) {
      hold(
          next,
          "It was there when the ledger was restored, so the lost ledger may have counted it.");
    } else {
      record(cursor, next);
    }
  }

  private Gap missed(HandshakeCursor cursor, long count, String why) {
    long bottom = sequence >= 0 ? 0 : range.least();
    long from = cursor.sequence() < range.greatest() ? cursor.sequence() + 1 : bottom;
    long last = from + count - 1;
    long to = last > range.greatest() ? last - range.greatest() - 1 + bottom : last;
    return context
        .gap("Sequence numbers %d to %d %s: %d in all.".formatted(from, to, why, count))
        .between(from, to)
        .missing(count, count);
  }

  private Gap restart(HandshakeCursor cursor) {
    String what =
        "The PLC lost its place, and went from sequence %d to %d%s. "
            .formatted(
                cursor.sequence(),
                sequence,
                newEpoch(cursor) ? " of the new epoch " + now.epoch() : "");
    return context.gap(
        what
            + (listens
                ? "The last parts before that, and the first ones after it, were not observed."
                : "Any parts that waited in its queue are gone."));
  }

  private void lostTrack(HandshakeCursor cursor, boolean showsPart, String what) {
    batch.gap(restart(cursor));
    // A cold start clears the numbers. Old persistent data brings back old ones, and the queue of
    // that time.
    boolean oldQueue =
        !listens && sequence != 0 && requireNonNullElse(now.numbers().ack(), 0L) != 0;
    boolean joinedLate = cursor.joinedLate() && now.epoch().equals(cursor.epoch());
    startAfresh(cursor, showsPart, oldQueue, joinedLate, what);
  }

  private void startAfresh(
      HandshakeCursor cursor,
      boolean showsPart,
      boolean oldQueue,
      boolean joinedLate,
      String what) {
    HandshakeCursor fresh = fresh(showsPart, true, joinedLate, oldQueue);
    batch.lostTrack(what).cursor(fresh);
    if (!showsPart) {
      return;
    }
    // A PLC that has restarted has sequence 0 and no part, whatever its acknowledgement tag has
    // kept.
    boolean noPart = sequence == 0 && cursor.sequence() != range.greatest();
    // One that has lost only its acknowledgement shows the last part again, in a new epoch.
    boolean lastPart =
        sequence == cursor.sequence()
            && (now.time().isEmpty()
                ? cursor.content().isEmpty() || now.content().equals(cursor.content())
                : now.time().equals(cursor.timeTag()) || cursor.timeTag().isEmpty());
    if (now.stamp().isEmpty() || noPart || lastPart || (time != 0 && time <= cursor.time())) {
      hold(fresh, "It was pending when " + what);
    } else {
      record(cursor, fresh);
    }
  }

  /**
   * Adds a part that the PLC presents as new. Its tags give it an id, which may have been used
   * before.
   */
  private void record(HandshakeCursor before, HandshakeCursor at) {
    SourceRecord record = item(at, now.stamp().isEmpty());
    SourceContext.Known known =
        now.stamp().isEmpty()
            ? SourceContext.Known.NOTHING
            : context.known(mapping.apply(record).get(0));
    if (at.oldQueue()) {
      hold(at, "The PLC has gone back to old data, and may be handing over a part a second time.");
    } else if (known == SourceContext.Known.NOTHING) {
      boolean timeStands = !now.time().isEmpty() && (time <= before.time() || !isRecent());
      // A short sequence may have gone round in this epoch before this ledger came.
      boolean mayHaveWrapped =
          at.joinedLate()
              && !now.epoch().isEmpty()
              && now.time().isEmpty()
              && range.size() <= SHORT_RANGE;
      add(timeStands || mayHaveWrapped ? unlessUsed(record) : record);
      batch.cursor(at.atNewId());
    } else if ((at.reusing() || at.lap() == 0)
        && (known == SourceContext.Known.THE_SAME || !now.time().isEmpty())) {
      hold(
          at,
          "An earlier part, which the PLC had acknowledged, had the same sequence and %s."
              .formatted(now.time().isEmpty() ? "epoch and data" : "time"));
    } else {
      add(item(at, true));
    }
  }

  static SourceRecord unlessUsed(SourceRecord record) {
    return record.unlessOverlapping(
        "The station's time or epoch has not moved on, so another part may have had this id. If the"
            + " entry is of another part, enter this one by hand.");
  }

  private void hold(HandshakeCursor at, String why) {
    add(item(at, true).ambiguous(why));
  }

  private void add(SourceRecord record) {
    now.clockFault().ifPresent(batch::clockWrong);
    batch.addReading(mapping.apply(record), 1);
  }

  private HandshakeCursor fresh(
      boolean hasPart, boolean reusing, boolean joinedLate, boolean oldQueue) {
    return new HandshakeCursor(
        Generation.fresh(),
        0,
        sequence,
        now.epoch(),
        now.stamp(),
        hasPart ? now.content() : "",
        reusing,
        joinedLate,
        time,
        false,
        oldQueue);
  }

  private SourceRecord item(HandshakeCursor at, boolean byGeneration) {
    String id =
        (now.stamp().isEmpty() ? "" : now.stamp() + "-")
            + (byGeneration ? at.generation() + "-" + at.lap() + "-" : "")
            + sequence;
    return now.fault().isEmpty()
        ? SourceRecord.of(id, now.instant(), now.data())
        : SourceRecord.unreadable(
            at.generation() + at.lap() + id,
            now.data().toString(),
            "Part " + id + ": " + now.fault());
  }
}
