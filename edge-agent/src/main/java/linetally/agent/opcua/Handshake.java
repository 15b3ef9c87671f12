package linetally.agent.opcua;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Function;
import linetally.agent.event.Content;
import linetally.agent.intake.Batch;
import linetally.agent.intake.Inlet;
import linetally.agent.intake.Item;
import org.jspecify.annotations.Nullable;

/** What a station's tags mean, given where the source left off. It does no I/O of its own. */
public final class Handshake {
  /**
   * A drop from the top of the range to within this of the bottom is a wrap, and any other a
   * fall-back.
   */
  private static final int WRAP_SLACK = 100;

  private static final long SHORT_RANGE = 1 << 24;

  /**
   * Where the source left off.
   *
   * @param stamp the epoch and the time tag, as they go into the id
   * @param content a digest of the part's fields, or nothing if no part was recorded at this
   *     sequence
   * @param reusing whether the sequence has fallen back, and has reached no new id since
   * @param joinedLate whether this ledger has not seen the epoch begin
   */
  public record Cursor(
      String generation,
      long lap,
      long sequence,
      String epoch,
      String stamp,
      String content,
      boolean reusing,
      boolean joinedLate) {}

  /**
   * One consistent read of the tags.
   *
   * @param ack absent if the source only listens
   * @param epoch the epoch tag's value, or nothing
   * @param time the time tag's value, or nothing
   * @param fault why a field has no value, or nothing
   */
  record Reading(
      long sequence, @Nullable Long ack, String epoch, String time, ObjectNode data, String fault) {
    String stamp() {
      return epoch.isEmpty() || time.isEmpty() ? epoch + time : epoch + "-" + time;
    }

    String content() {
      return HexFormat.of().formatHex(Content.hash(data));
    }
  }

  private final Tags.Range range;
  private final Function<Item, Inlet.Known> ledger;

  Handshake(Tags.Range range, Function<Item, Inlet.Known> ledger) {
    this.range = range;
    this.ledger = ledger;
  }

  /**
   * What to commit before the reading is acknowledged.
   *
   * @param acknowledged whether this run has seen the PLC with the cursor's part acknowledged
   */
  Optional<Batch> next(@Nullable Cursor cursor, Reading now, boolean acknowledged) {
    boolean pending = now.ack() != null && now.ack() != now.sequence();
    if (cursor == null) {
      Batch batch = new Batch();
      Cursor fresh = fresh(now, pending, false, now.sequence() != 0);
      if (pending) {
        batch.add(
            now.stamp().isEmpty()
                ? item(
                    fresh,
                    now,
                    "It was pending when this ledger first met the station, so an earlier ledger"
                        + " may have counted it.")
                : item(fresh, now, ""));
      }
      return Optional.of(batch.cursor(fresh));
    }
    if (now.sequence() == cursor.sequence()) {
      boolean samePart =
          now.stamp().equals(cursor.stamp()) && now.content().equals(cursor.content());
      // With a time tag the part is known for certain. Without, only a crash before the
      // acknowledgement explains it.
      if (!pending || (samePart && (!acknowledged || !now.time().isEmpty()))) {
        return Optional.empty();
      }
      return Optional.of(
          lostTrack(
              cursor, now, true, "sequence " + now.sequence() + " is pending a second time."));
    }
    long steps = steps(cursor.sequence(), now.sequence());
    if (steps < 0 || (steps > 1 && now.sequence() == 0)) {
      return Optional.of(
          lostTrack(
              cursor,
              now,
              pending || (now.ack() == null && now.sequence() != 0),
              "the sequence fell back from %d to %d, as after a program download or with old persistent data."
                  .formatted(cursor.sequence(), now.sequence())));
    }
    if (now.ack() != null && now.ack() != cursor.sequence()) {
      Batch batch =
          lostTrack(
              cursor,
              now,
              pending,
              "the PLC has sequence %d and acknowledgement %d, and this ledger left off at %d. The ledger may be an old copy, or another agent may be reading the station."
                  .formatted(now.sequence(), now.ack(), cursor.sequence()));
      return Optional.of(
          gap(
              batch,
              cursor,
              now,
              pending ? steps - 1 : steps,
              "were acknowledged by something else"));
    }
    return Optional.of(advance(cursor, now, steps));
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

  private Batch advance(Cursor cursor, Reading now, long steps) {
    Cursor next =
        new Cursor(
            cursor.generation(),
            cursor.lap() + (now.sequence() < cursor.sequence() ? 1 : 0),
            now.sequence(),
            now.epoch(),
            now.stamp(),
            now.content(),
            cursor.reusing(),
            cursor.joinedLate() && now.epoch().equals(cursor.epoch()));
    Batch batch = new Batch();
    if (steps > 1 && cursor.reusing() && now.stamp().isEmpty()) {
      // A PLC that is starting can read 0 for a moment, and then show its old part again.
      return batch
          .add(item(next, now, "The sequence jumped to it just after a fall-back."))
          .cursor(next);
    }
    return gap(
        record(batch, next, now),
        cursor,
        now,
        now.epoch().equals(cursor.epoch()) ? steps - 1 : 0,
        "were skipped");
  }

  private Batch gap(Batch batch, Cursor cursor, Reading now, long missed, String why) {
    if (missed <= 0) {
      return batch;
    }
    long from =
        cursor.sequence() < range.greatest()
            ? cursor.sequence() + 1
            : now.sequence() >= 0 ? 0 : range.least();
    long to =
        from + missed - 1 > range.greatest()
            ? from + missed - 1 - range.greatest() - 1 + (now.sequence() >= 0 ? 0 : range.least())
            : from + missed - 1;
    return batch.gap(
        from, to, "Sequence numbers %d to %d %s: %d in all.".formatted(from, to, why, missed));
  }

  private Batch lostTrack(Cursor cursor, Reading now, boolean pending, String what) {
    Batch batch = new Batch().lostTrack(what);
    Cursor fresh =
        fresh(now, pending, true, cursor.joinedLate() && now.epoch().equals(cursor.epoch()));
    if (!pending) {
      return batch.cursor(fresh);
    }
    // A PLC that has restarted has sequence 0 and no part, whatever its acknowledgement tag has
    // kept.
    boolean noPart = now.sequence() == 0 && cursor.sequence() != range.greatest();
    // One that has lost only its acknowledgement shows the last part again, in a new epoch.
    boolean lastPart =
        now.sequence() == cursor.sequence()
            && now.time().isEmpty()
            && (cursor.content().isEmpty() || now.content().equals(cursor.content()));
    if (now.stamp().isEmpty() || noPart || lastPart) {
      return batch.add(item(fresh, now, "It was pending when " + what, true)).cursor(fresh);
    }
    return record(batch, fresh, now);
  }

  /**
   * Adds a part that the PLC presents as new. Its tags give it an id, which may have been used
   * before.
   */
  private Batch record(Batch batch, Cursor at, Reading now) {
    Item item = item(at, now, "");
    Inlet.Known known = now.stamp().isEmpty() ? Inlet.Known.NOTHING : ledger.apply(item);
    if (known == Inlet.Known.NOTHING) {
      // A short sequence may have gone round in this epoch before this ledger came.
      boolean maybeUsed =
          at.joinedLate()
              && !now.epoch().isEmpty()
              && now.time().isEmpty()
              && range.size() <= SHORT_RANGE
              && !item.isUnreadable();
      return batch
          .add(
              maybeUsed
                  ? item.unlessOverlapping(
                      "The sequence may have wrapped with no new epoch. If the entry is of another"
                          + " part, enter this one by hand.")
                  : item)
          .cursor(
              new Cursor(
                  at.generation(),
                  at.lap(),
                  at.sequence(),
                  at.epoch(),
                  at.stamp(),
                  at.content(),
                  false,
                  at.joinedLate()));
    }
    if (at.reusing() && !now.time().isEmpty()) {
      // Old persistent data presents an old part again.
      return batch.add(item).cursor(at);
    }
    return batch
        .add(
            item(
                at,
                now,
                at.reusing() && known == Inlet.Known.THE_SAME
                    ? "An earlier part had the same epoch, sequence and data."
                    : "",
                true))
        .cursor(at);
  }

  private static Cursor fresh(Reading now, boolean pending, boolean reusing, boolean joinedLate) {
    return new Cursor(
        generation(),
        0,
        now.sequence(),
        now.epoch(),
        now.stamp(),
        pending ? now.content() : "",
        reusing,
        joinedLate);
  }

  static String generation() {
    return "g" + HexFormat.of().toHexDigits(new SecureRandom().nextLong()).substring(4);
  }

  private static Item item(Cursor at, Reading now, String doubt) {
    return item(at, now, doubt, now.stamp().isEmpty());
  }

  private static Item item(Cursor at, Reading now, String doubt, boolean byGeneration) {
    String id =
        (now.stamp().isEmpty() ? "" : now.stamp() + "-")
            + (byGeneration ? at.generation() + "-" + at.lap() + "-" : "")
            + now.sequence();
    if (!now.fault().isEmpty()) {
      return Item.unreadable(
          at.generation() + at.lap() + id,
          now.data().toString(),
          "Part " + id + ": " + now.fault());
    }
    Item item = Item.of(id, instant(now.time()), now.data());
    return doubt.isEmpty() ? item : item.ambiguous(doubt);
  }

  /** A time tag that holds no instant, or a PLC's empty date, still serves for the id. */
  private static @Nullable Instant instant(String time) {
    try {
      return Optional.of(Instant.parse(time)).filter(Instant.EPOCH::isBefore).orElse(null);
    } catch (DateTimeParseException e) {
      return null;
    }
  }
}
