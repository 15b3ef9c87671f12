package linetally.agent.opcua;

import java.util.Optional;
import linetally.agent.event.Json;
import linetally.agent.intake.Batch;
import linetally.agent.intake.Item;
import org.jspecify.annotations.Nullable;

/** What a counter's readings mean. It does no I/O and has no clock. */
public final class Counter {
  /** Readings that are further apart than this may hide anything. */
  private static final long CONTINUOUS = 10_000;

  /**
   * Where the source left off.
   *
   * @param position how far the counter has come. It never goes back.
   * @param at when that was, in epoch milliseconds
   */
  public record Cursor(String generation, long position, long value, long at) {}

  /** At most this many parts in that many milliseconds. */
  record Rate(long parts, long millis) {
    /** With room for a burst: a PLC may add a whole tray at once. */
    double allows(long elapsed) {
      return Math.max((double) parts, 5_000.0 * parts / millis) + (double) elapsed * parts / millis;
    }
  }

  private final long modulus;
  private final Rate rate;
  private boolean started;
  private boolean counted;
  private long lastReading;
  private long lastNonZero;
  private boolean zero;
  private boolean interrupted = true;

  Counter(long modulus, Rate rate) {
    this.modulus = modulus;
    this.rate = rate;
  }

  /**
   * What to commit for a good reading.
   *
   * @param now by the monotonic clock, in milliseconds
   */
  Optional<Batch> next(@Nullable Cursor cursor, long value, long now, long wall) {
    if (!started) {
      lastReading = now - (cursor == null ? 0 : Math.max(0, wall - cursor.at()));
      lastNonZero = lastReading;
      started = true;
    }
    long sinceReading = now - lastReading;
    interrupted |= sinceReading > CONTINUOUS;
    lastReading = now;
    if (cursor != null && value == 0 && cursor.value() != 0) {
      // A PLC that is starting reads 0 for a moment. The next other reading says what this one was.
      zero = true;
      return Optional.empty();
    }
    Optional<Batch> batch =
        cursor == null
            ? Optional.of(new Batch().cursor(new Cursor(Handshake.generation(), 0, value, wall)))
            : value == cursor.value()
                ? Optional.empty()
                : Optional.of(moved(cursor, value, sinceReading, now - lastNonZero, wall));
    lastNonZero = now;
    zero = false;
    interrupted = false;
    return batch;
  }

  private Batch moved(Cursor cursor, long value, long sinceReading, long sinceNonZero, long wall) {
    long from = cursor.value();
    long onward = Math.floorMod(value - from, modulus);
    Batch batch = new Batch();
    if (value > from) {
      if (onward > rate.allows(sinceNonZero)) {
        return add(
            batch,
            cursor,
            from,
            value,
            onward,
            "The counter jumped from %d to %d, which is faster than max-rate."
                .formatted(from, value),
            wall);
      }
      if ((zero && value <= rate.allows(sinceReading))
          || onward + modulus <= rate.allows(sinceNonZero)) {
        batch.gap(
            from,
            value,
            "The counter went from %d to %d, and may have been reset or gone round in between."
                .formatted(from, value));
      }
      return add(batch, cursor, from, value, onward, "", wall);
    }
    // While it reads 0 nothing is made, so only the time since the last reading counts.
    boolean wrapped = onward <= rate.allows(sinceReading) + (zero ? rate.allows(0) : 0);
    if (interrupted && !(wrapped && onward <= 2 * rate.allows(CONTINUOUS))) {
      batch.gap(
          from,
          value,
          "The counter went from %d to %d while it was not watched.".formatted(from, value));
      String doubt =
          "The counter went from %d to %d while it was not watched. That is %d parts if it went round, %d or more if it was reset, and none if it was set back."
              .formatted(from, value, onward, value);
      return add(batch, cursor, wrapped ? from : 0, value, wrapped ? onward : value, doubt, wall);
    }
    if (wrapped) {
      return add(batch, cursor, from, value, onward, "", wall);
    }
    if (value <= rate.allows(sinceReading)) {
      return add(
          batch.gap(
              from,
              0L,
              "The counter was reset after %d. Parts between that reading and the reset were not observed."
                  .formatted(from)),
          cursor,
          0,
          value,
          value,
          "",
          wall);
    }
    return batch
        .gap(from, value, "The counter was set back from %d to %d.".formatted(from, value))
        .lostTrack(
            "the counter was set back from %d to %d. Counting goes on from there."
                .formatted(from, value))
        .cursor(new Cursor(cursor.generation(), cursor.position(), value, wall));
  }

  /**
   * The id names where the increment starts, so that a restored ledger repeats an id rather than a
   * range.
   */
  private Batch add(
      Batch batch, Cursor cursor, long from, long to, long quantity, String doubt, long wall) {
    Item item =
        Item.of(
            cursor.generation() + "-" + cursor.position(),
            null,
            Json.object().put("quantity", quantity).put("from", from).put("to", to));
    if (!doubt.isEmpty()) {
      item = item.ambiguous(doubt);
    } else if (!counted) {
      item =
          item.unlessOverlapping(
              "The ledger is probably an old copy. Add up the store's entries from reading %d on, and book what is missing of the %d parts up to reading %d."
                  .formatted(from, quantity, to));
    }
    // If this ledger is an old copy, every later id of its generation may have been used too.
    String generation = counted ? cursor.generation() : Handshake.generation();
    counted = true;
    return batch.add(item).cursor(new Cursor(generation, cursor.position() + quantity, to, wall));
  }
}
