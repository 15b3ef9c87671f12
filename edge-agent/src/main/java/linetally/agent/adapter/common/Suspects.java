package linetally.agent.adapter.common;

import com.google.common.cache.CacheBuilder;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import linetally.agent.event.ActionId;

/**
 * Finds out by trying whose fault an unclear refusal is. It is an event's own if another event
 * passes, and the first then fails again. Any thread may use it.
 */
public final class Suspects {
  private static final int MOST = 10_000;

  private final AtomicLong passes = new AtomicLong();

  /** How many writes had passed when each failed. One that is forgotten waits for one more. */
  private final Map<ActionId, Long> failed =
      CacheBuilder.newBuilder().maximumSize(MOST).<ActionId, Long>build().asMap();

  /** The far end has really taken an event. */
  public void passed() {
    passes.incrementAndGet();
  }

  /** Notes that the event has failed, and that nothing is known of the cause. */
  public void failed(ActionId actionId) {
    failed.put(actionId, passes.get());
  }

  /** Notes that the event has failed, and returns whether that is its own fault. */
  public boolean isAtFault(ActionId actionId) {
    return failed.computeIfAbsent(actionId, id -> passes.get()) < passes.get();
  }

  /** Whether the event has failed, and no other has passed since. */
  public boolean awaitsOthers(ActionId actionId) {
    return Objects.equals(failed.get(actionId), passes.get());
  }
}
