package linetally.agent.simulation;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.hash.HashCode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryChange;
import linetally.agent.ledger.KeyLedger;
import linetally.agent.ledger.ListingRow;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.KeyedEvent;
import linetally.agent.rules.LostPast;
import linetally.agent.rules.Reason;
import linetally.agent.rules.RouteTime;

/** A route's ledger in memory. It can be copied, as a data folder can. */
final class MemoryLedger implements RouteLedger, KeyLedger {
  final List<Delivery> events = new ArrayList<>();
  final Map<ActionId, Integer> indexes = new HashMap<>();

  /** The oracle's own list of each event's writes, in this ledger's past. */
  final ListMultimap<ActionId, Write> writes = ArrayListMultimap.create();

  private final Map<HashCode, Map<ActionId, KeyedEvent>> byKey = new HashMap<>();
  private final Map<HashCode, ActionId> claims = new HashMap<>();
  private RouteCheckpoint checkpoint = RouteCheckpoint.NONE;
  private long held;
  private Runnable onRecorded = () -> {};
  Runnable beforeCommit = () -> {};
  Consumer<List<DeliveryChange>> afterCommit = changes -> {};
  int page = Integer.MAX_VALUE;

  /** A ledger that is made at this time, and knows nothing of what came before. */
  static MemoryLedger bornAt(long wall) {
    MemoryLedger ledger = new MemoryLedger();
    ledger.checkpoint = RouteCheckpoint.first(LostPast.until(wall));
    return ledger;
  }

  MemoryLedger copy() {
    MemoryLedger copy = new MemoryLedger();
    copy.events.addAll(events);
    copy.indexes.putAll(indexes);
    copy.writes.putAll(writes);
    byKey.forEach((key, noted) -> copy.byKey.put(key, new HashMap<>(noted)));
    copy.claims.putAll(claims);
    copy.checkpoint = checkpoint;
    copy.page = page;
    return copy;
  }

  void record(Event event) {
    if (indexes.putIfAbsent(event.actionId(), events.size()) == null) {
      events.add(new Delivery("parts", events.size() + 1, event, History.EMPTY, null));
      onRecorded.run();
    }
  }

  List<Write> effectiveWrites(ActionId actionId) {
    return writes.get(actionId).stream().filter(Write::mayHaveActed).toList();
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
    hold(event, HistoryEvent.Held.bySource(reason, "", null));
  }

  void hold(Event event, HistoryEvent.Held hold) {
    if (indexes.putIfAbsent(event.actionId(), events.size()) == null) {
      events.add(
          new Delivery(
              "parts",
              events.size() + 1,
              event,
              History.EMPTY.with(new HistoryEntry(new RouteTime(0, 0, 0), hold)),
              ListingRow.HELD));
      held++;
      onRecorded.run();
    }
  }

  @Override
  public void onRecorded(Runnable listener) {
    onRecorded = listener;
  }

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

  private Stream<Delivery> listed(Predicate<ListingRow> wanted) {
    return events.stream()
        .filter(delivery -> delivery.row() != null && wanted.test(delivery.row()));
  }

  @Override
  public List<Delivery> awaiting(ListingRow.Awaits awaits, long after, int limit) {
    return listed(row -> row.awaits() == awaits)
        .filter(delivery -> delivery.position() > after)
        .limit(Math.min(page, limit))
        .toList();
  }

  @Override
  public List<Delivery> unsettled(long after, long before, int limit) {
    return listed(row -> true)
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
    return listed(row -> row.due() > 0 && row.due() <= now)
        .sorted(Comparator.comparingLong(delivery -> delivery.row().due()))
        .limit(limit)
        .sorted(Comparator.comparingLong(Delivery::position))
        .limit(page)
        .toList();
  }

  @Override
  public long nextDue() {
    return listed(row -> row.due() > 0)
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
            "The loop is wrong about the row of position " + change.position());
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

  @Override
  public <T> Map<ActionId, T> find(List<ActionId> actionIds, Function<Delivery, T> wanted) {
    return Maps.toMap(
        Iterables.filter(actionIds, indexes::containsKey),
        id -> wanted.apply(events.get(indexes.get(id))));
  }

  @Override
  public Optional<HashCode> keyOf(ActionId actionId) {
    return byKey.keySet().stream().filter(key -> byKey.get(key).containsKey(actionId)).findFirst();
  }

  @Override
  public List<KeyedEvent> sharing(HashCode key) {
    return byKey.getOrDefault(key, Map.of()).values().stream()
        .sorted(Comparator.comparing(noted -> -indexes.get(noted.actionId())))
        .limit(KeyedEvent.MAX_SHARING)
        .toList();
  }

  @Override
  public void save(Map<KeyedEvent, HashCode> notes, Map<HashCode, ActionId> claimed) {
    notes.forEach(
        (event, key) -> {
          byKey.values().forEach(noted -> noted.remove(event.actionId()));
          byKey.computeIfAbsent(key, first -> new HashMap<>()).put(event.actionId(), event);
        });
    claims.putAll(claimed);
  }

  @Override
  public Map<HashCode, ActionId> claims(Collection<HashCode> entries) {
    return Map.copyOf(Maps.filterKeys(claims, entries::contains));
  }

  @Override
  public boolean claim(HashCode entry, ActionId actionId) {
    return claims.putIfAbsent(entry, actionId) == null;
  }
}
