package linetally.agent.stations;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.NewEvent;
import linetally.agent.rules.Reason;

/**
 * The way from a ledger to the store, as far as the rules bear on a source: an id is stored once,
 * what is held is not sent, and a reservation turns an entry that is there already into a case.
 */
final class DeliveryModel extends WayToStore {
  private final SplittableRandom random;
  private final Set<ActionId> stored = new HashSet<>();
  private final Deque<NewEvent> waiting = new ArrayDeque<>();
  private Set<ActionId> cases = new HashSet<>();
  private boolean runs;

  /** Whether a restore has left the route unable to tell a new event from a repeat. */
  private boolean restored;

  DeliveryModel(SplittableRandom random) {
    this.random = random;
  }

  @Override
  void record(NewEvent newEvent, Content content) {
    ActionId actionId = newEvent.event().actionId();
    recorded.put(actionId, content);
    if (newEvent.hold() != null && (newEvent.hold().reason() != Reason.OVERLAP || restored)) {
      cases.add(actionId);
    } else {
      waiting.add(newEvent);
    }
  }

  @Override
  void start() {
    runs = true;
  }

  @Override
  void stop() {
    runs = false;
  }

  @Override
  void pass(long millis, boolean resumes) {
    if (runs && random.nextInt(4) == 0) {
      finish();
      restored &= !resumes;
    }
  }

  @Override
  void finish() {
    for (NewEvent next; (next = waiting.poll()) != null; ) {
      ActionId actionId = next.event().actionId();
      if (stored.add(actionId)) {
        store.add(recorded.get(actionId));
      } else if (next.hold() != null) {
        cases.add(actionId);
      }
    }
  }

  @Override
  void rebuild() {
    recorded = new LinkedHashMap<>();
    cases = new HashSet<>();
    waiting.clear();
    restored = false;
  }

  /** A backup's unfinished events are in doubt, and are not sent by themselves. */
  @Override
  Runnable backUp() {
    Map<ActionId, Content> known = new LinkedHashMap<>(recorded);
    Set<ActionId> inDoubt = new HashSet<>(cases);
    waiting.forEach(newEvent -> inDoubt.add(newEvent.event().actionId()));
    return () -> {
      recorded = new LinkedHashMap<>(known);
      cases = new HashSet<>(inDoubt);
      waiting.clear();
      restored = true;
    };
  }

  @Override
  boolean isCase(ActionId actionId) {
    return cases.contains(actionId);
  }

  @Override
  boolean isOpen(ActionId actionId) {
    return cases.contains(actionId)
        || waiting.stream().anyMatch(newEvent -> newEvent.event().actionId().equals(actionId));
  }
}
