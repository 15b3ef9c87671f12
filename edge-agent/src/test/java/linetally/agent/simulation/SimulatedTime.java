package linetally.agent.simulation;

import java.time.Instant;
import java.util.Comparator;
import java.util.PriorityQueue;
import linetally.agent.support.Clocks;

/** The simulated clocks, and what is to happen when. */
final class SimulatedTime implements Clocks {
  private record Planned(long at, long order, Runnable action) {}

  private final PriorityQueue<Planned> planned =
      new PriorityQueue<>(Comparator.comparingLong(Planned::at).thenComparingLong(Planned::order));
  private long now;
  private long order;

  /** The monotonic clock starts anywhere at a boot, and the wall clock steps. */
  long monotonicOffset;

  long wallOffset = Instant.parse("2026-09-28T04:00:00Z").toEpochMilli();

  long now() {
    return now;
  }

  @Override
  public long monotonic() {
    return now + monotonicOffset;
  }

  @Override
  public long wall() {
    return now + wallOffset;
  }

  void after(long delay, Runnable action) {
    planned.add(new Planned(now + delay, order++, action));
  }

  long untilNext() {
    return planned.isEmpty() ? Long.MAX_VALUE : planned.peek().at() - now;
  }

  void pass(long millis) {
    long end = now + millis;
    while (!planned.isEmpty() && planned.peek().at() <= end) {
      Planned next = planned.remove();
      now = next.at();
      next.action().run();
    }
    now = end;
  }
}
