package linetally.simulator.plant;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import java.util.ArrayDeque;
import java.util.Deque;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UShort;

/**
 * A station's part of the PLC's program. It makes parts into a small queue, and stops when that is
 * full.
 */
public final class Station {
  private static final int QUEUE = 8;

  /** How far a station has come. */
  public record Tally(long ordered, long made, long acknowledged, boolean stopped) {}

  private final Plc plc;
  private final int number;
  private final String block;
  private final Deque<String> queue = new ArrayDeque<>();
  private long ordered;
  private long made;
  private long acknowledged;
  private long partTime;
  private long nextPartAt;
  private boolean presenting;

  Station(Plc plc, int number) {
    this.plc = plc;
    this.number = number;
    this.block = number == 1 ? "Out." : "Out" + number + ".";
    plc.set(block + "Epoch", uint(0));
    plc.set(block + "Time", DateTime.MIN_VALUE);
    plc.set(block + "Serial", "");
    plc.set(block + "Quantity", 0);
    plc.set(block + "Heartbeat", false);
    reset();
  }

  public static String serial(int station, long part) {
    return "0%02d%07d".formatted(station, part);
  }

  void order(int parts, long time) {
    ordered += parts;
    partTime = MILLISECONDS.toNanos(time);
    nextPartAt = System.nanoTime();
  }

  /** One cycle of the program. Returns whether it made a part. */
  boolean cycle() {
    boolean makes = made < ordered && queue.size() < QUEUE && System.nanoTime() - nextPartAt >= 0;
    if (makes) {
      queue.add(serial(number, made++));
      nextPartAt = Math.max(nextPartAt + partTime, System.nanoTime() - partTime);
    }
    long sequence = plc.number(block + "Seq");
    if (sequence == plc.number(block + "Ack")) {
      if (presenting) {
        queue.remove();
        acknowledged++;
      }
      presenting = !queue.isEmpty();
      if (presenting) {
        if (sequence == UShort.MAX_VALUE) {
          newEpoch();
        }
        plc.publish(block + "Serial", queue.element());
        plc.set(block + "Quantity", 1);
        plc.set(block + "Time", DateTime.now());
        plc.set(block + "Seq", UShort.valueOf((int) (sequence + 1) & 0xFFFF));
      }
    }
    return makes;
  }

  private void newEpoch() {
    plc.set(block + "Epoch", uint(plc.number(block + "Epoch") + 1));
  }

  void reset() {
    queue.clear();
    presenting = false;
    newEpoch();
    plc.set(block + "Seq", UShort.MIN);
    plc.set(block + "Ack", UShort.MIN);
  }

  Tally tally() {
    return new Tally(ordered, made, acknowledged, made < ordered && queue.size() == QUEUE);
  }
}
