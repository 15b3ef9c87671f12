package linetally.agent.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryChange;
import linetally.agent.ledger.OpenDeliveryRow;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Reason;
import linetally.agent.rules.RouteTime;

/** A route's ledger in memory. It can be copied, as a data folder can. */
final class MemoryLedger implements RouteLedger {
  final List<Delivery> events = new ArrayList<>();
  final Map<ActionId, Integer> indexes = new HashMap<>();

  /**
   * The oracle's own count of each event's sends that may have had an effect, in this ledger's
   * past.
   */
  final Map<ActionId, Integer> effectiveSends = new HashMap<>();

  private RouteCheckpoint checkpoint = RouteCheckpoint.NONE;
  private long held;
  Runnable beforeCommit = () -> {};
  Consumer<List<DeliveryChange>> afterCommit = changes -> {};
  int page = Integer.MAX_VALUE;

  MemoryLedger copy() {
    MemoryLedger copy = new MemoryLedger();
    copy.events.addAll(events);
    copy.indexes.putAll(indexes);
    copy.effectiveSends.putAll(effectiveSends);
    copy.checkpoint = checkpoint;
    copy.page = page;
    return copy;
  }

  void record(Event event) {
    if (indexes.putIfAbsent(event.actionId(), events.size()) == null) {
      events.add(new Delivery("parts", events.size() + 1, event, History.EMPTY, null));
    }
  }

  History history(ActionId actionId) {
    return events.get(indexes.get(actionId)).history();
  }

  @Override
  public RouteCheckpoint checkpoint() {
    return checkpoint;
  }

  @Override
  public long recorded() {
    return events.size();
  }

  @Override
  public long held() {
    return held;
  }

  /** Records an event that its source has a reservation about. */
  void hold(Event event, Reason reason) {
    if (indexes.putIfAbsent(event.actionId(), events.size()) == null) {
      events.add(
          new Delivery(
              "parts",
              events.size() + 1,
              event,
              History.EMPTY.with(
                  new HistoryEntry(
                      new RouteTime(0, 0, 0), HistoryEvent.Held.bySource(reason, "", null))),
              OpenDeliveryRow.HELD));
      held++;
    }
  }

  @Override
  public void onRecorded(Runnable listener) {}

  @Override
  public List<Delivery> range(long from, int limit) {
    return List.copyOf(
        events.subList(
            (int) from - 1, (int) Math.min(events.size(), from - 1 + Math.min(page, limit))));
  }

  @Override
  public List<Delivery> at(List<Long> positions) {
    return positions.stream()
        .limit(page)
        .map(position -> events.get(position.intValue() - 1))
        .toList();
  }

  private Stream<Delivery> listed(LongPredicate due) {
    return events.stream()
        .filter(delivery -> delivery.row() != null && due.test(delivery.row().due()));
  }

  @Override
  public List<Delivery> listedAs(long mark, long after, int limit) {
    return listed(due -> due == mark)
        .filter(delivery -> delivery.position() > after)
        .limit(Math.min(page, limit))
        .toList();
  }

  @Override
  public List<Delivery> unsettled(long after, long before, int limit) {
    return listed(due -> true)
        .filter(
            delivery ->
                !delivery.row().settled()
                    && delivery.position() > after
                    && delivery.position() < before)
        .limit(Math.min(page, limit))
        .toList();
  }

  @Override
  public List<Delivery> due(long now, int limit) {
    return listed(due -> due > 0 && due <= now).limit(Math.min(page, limit)).toList();
  }

  @Override
  public long nextDue() {
    return listed(due -> due > 0)
        .mapToLong(delivery -> delivery.row().due())
        .min()
        .orElse(RouteTime.NEVER);
  }

  @Override
  public void commit(RouteCheckpoint next, List<DeliveryChange> changes) {
    beforeCommit.run();
    for (DeliveryChange change : changes) {
      Delivery before = events.get((int) change.position() - 1);
      if (!Objects.equals(before.row(), change.before())) {
        throw new AssertionError(
            "The loop is wrong about the listing of position " + change.position());
      }
      History history =
          change.entries().isEmpty()
              ? before.history()
              : new History(
                  Stream.concat(before.history().entries().stream(), change.entries().stream())
                      .toList());
      events.set(
          (int) change.position() - 1,
          new Delivery(before.route(), before.position(), before.event(), history, change.after()));
    }
    checkpoint = next;
    afterCommit.accept(changes);
  }
}
