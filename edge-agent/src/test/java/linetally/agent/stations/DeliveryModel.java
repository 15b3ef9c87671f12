package linetally.agent.stations;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import linetally.agent.event.ActionId;
import linetally.agent.event.Fields;
import linetally.agent.ledger.NewEvent;
import linetally.agent.rules.Reason;

/**
 * The way from a ledger to the store, as far as the rules bear on a source: an id is stored once,
 * what is held is not sent, and a reservation turns an entry that is there already into a case.
 */
final class DeliveryModel {
  /** What an event stands for. */
  record Content(Fields event, List<Integer> parts, boolean excused, boolean hasRightValues) {}

  final Map<ActionId, Content> store;
  final Map<ActionId, Content> recorded = new LinkedHashMap<>();
  final Set<ActionId> cases = new HashSet<>();
  final Deque<NewEvent> waiting = new ArrayDeque<>();

  /** Whether a restore has left the route unable to tell a new event from a repeat. */
  boolean restored;

  DeliveryModel(Map<ActionId, Content> store) {
    this.store = store;
  }

  /** What a backup has. Its unfinished events are in doubt, and are not sent by themselves. */
  DeliveryModel copy() {
    DeliveryModel copy = new DeliveryModel(store);
    copy.recorded.putAll(recorded);
    copy.cases.addAll(cases);
    waiting.forEach(newEvent -> copy.cases.add(newEvent.event().actionId()));
    copy.restored = true;
    return copy;
  }

  void record(NewEvent newEvent, Content content) {
    ActionId actionId = newEvent.event().actionId();
    recorded.put(actionId, content);
    if (newEvent.hold() != null && (newEvent.hold().reason() != Reason.OVERLAP || restored)) {
      cases.add(actionId);
    } else {
      waiting.add(newEvent);
    }
  }

  void send() {
    for (NewEvent next; (next = waiting.poll()) != null; ) {
      ActionId actionId = next.event().actionId();
      if (store.putIfAbsent(actionId, recorded.get(actionId)) != null && next.hold() != null) {
        cases.add(actionId);
      }
    }
  }

  boolean isOpen(ActionId actionId) {
    return cases.contains(actionId)
        || waiting.stream().anyMatch(newEvent -> newEvent.event().actionId().equals(actionId));
  }
}
