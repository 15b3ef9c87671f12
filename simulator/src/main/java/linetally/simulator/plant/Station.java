package linetally.simulator.plant;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A station's part of the PLC's program. It makes parts into a small queue, and stops when that is
 * full.
 */
public abstract class Station {
  private static final int QUEUE = 8;

  /**
   * How far a station has come.
   *
   * @param acknowledged the parts that it has handed over
   */
  public record Tally(String name, long ordered, long made, long acknowledged, boolean stopped) {}

  /** Where it stands: its PLC, its name, its place from 1, and the tag of its total. */
  record Place(Plc plc, String name, int number, @Nullable Tag total) {}

  final Plc plc;
  private final Place place;
  private final Deque<Part> queue = new ArrayDeque<>();
  private long ordered;
  private long made;
  private long acknowledged;
  private long partTime;
  private long nextPartAt;

  Station(Place place) {
    this.plc = place.plc();
    this.place = place;
  }

  public static String serial(int station, long part) {
    return "0%02d%07d".formatted(station, part);
  }

  final void order(int parts, long time) {
    ordered += parts;
    partTime = MILLISECONDS.toNanos(time);
    nextPartAt = System.nanoTime();
  }

  /** One cycle of the program. Returns whether it made a part. */
  final boolean cycle() {
    boolean makes = made < ordered && queue.size() < QUEUE && System.nanoTime() - nextPartAt >= 0;
    if (makes) {
      queue.add(
          new Part(
              place.number(),
              made++,
              ZonedDateTime.now(plc.zone()).truncatedTo(ChronoUnit.MILLIS)));
      Optional.ofNullable(place.total()).ifPresent(total -> total.set(made % total.limit()));
      nextPartAt = Math.max(nextPartAt + partTime, System.nanoTime() - partTime);
    }
    step();
    return makes;
  }

  /** What it does in each cycle to hand its parts over. */
  abstract void step();

  /** The part that is to be handed over. */
  final @Nullable Part next() {
    return queue.peek();
  }

  final void handedOver() {
    queue.remove();
    acknowledged++;
  }

  /** A cold start. */
  void reset() {
    queue.clear();
  }

  final Tally tally() {
    return new Tally(
        place.name(), ordered, made, acknowledged, made < ordered && queue.size() == QUEUE);
  }
}
