package linetally.agent.stations;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import linetally.agent.source.plc.TagChanges;

/** A server's subscription to one tag, with a short queue. */
public final class MemorySubscription implements TagChanges {
  private static final int QUEUE = 4;

  private record Queued(Change change, int part) {}

  private final SimulatedClock clock;
  private final Deque<Queued> queue = new ArrayDeque<>();
  private JsonNode value;
  private int part = -1;
  private boolean alive;

  /** The time of the last change. Two changes never have one. */
  long stamp;

  /** For each change of the last call, the part that it stands for, or -1. */
  final List<Integer> taken = new ArrayList<>();

  public MemorySubscription(SimulatedClock clock, JsonNode value) {
    this.clock = clock;
    this.value = value;
  }

  public void set(JsonNode next, int standsFor) {
    value = next;
    stamp = Math.max(stamp + 1, clock.wall());
    part = standsFor;
    if (alive) {
      queue.add(new Queued(new Change(value, stamp, clock.wall(), Loss.NONE), part));
    }
    if (queue.size() > QUEUE) {
      queue.remove();
      Queued oldest = queue.remove();
      queue.push(
          new Queued(
              new Change(oldest.change.value(), oldest.change.stamp(), clock.wall(), Loss.OVERFLOW),
              oldest.part));
    }
  }

  public void end() {
    alive = false;
    queue.clear();
  }

  @Override
  public Taken take() {
    if (!alive) {
      queue.add(new Queued(new Change(value, clock.wall(), clock.wall(), Loss.NOT_WATCHED), part));
      alive = true;
    }
    taken.clear();
    queue.forEach(one -> taken.add(one.part));
    List<Change> changes = queue.stream().map(Queued::change).toList();
    queue.clear();
    return new Taken(changes, clock.wall());
  }

  @Override
  public long serverTime() {
    return clock.wall();
  }
}
