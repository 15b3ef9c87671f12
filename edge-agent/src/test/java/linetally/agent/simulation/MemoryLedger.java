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
import linetally.agent.ledger.Change;
import linetally.agent.ledger.Listing;
import linetally.agent.ledger.Progress;
import linetally.agent.ledger.Recorded;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.Fact;
import linetally.agent.rules.History;
import linetally.agent.rules.Moment;
import linetally.agent.rules.Note;
import linetally.agent.rules.Reason;

/** A route's ledger in memory. It can be copied, as a data folder can. */
final class MemoryLedger implements RouteLedger {
  final List<Recorded> events = new ArrayList<>();
  final Map<ActionId, Integer> indexes = new HashMap<>();

  /**
   * The oracle's own count of each event's sends that may have had an effect, in this ledger's
   * past.
   */
  final Map<ActionId, Integer> effectiveSends = new HashMap<>();

  private Progress progress = Progress.NONE;
  private long held;
  Runnable beforeCommit = () -> {};
  Consumer<List<Change>> afterCommit = changes -> {};
  int page = Integer.MAX_VALUE;

  MemoryLedger copy() {
    MemoryLedger copy = new MemoryLedger();
    copy.events.addAll(events);
    copy.indexes.putAll(indexes);
    copy.effectiveSends.putAll(effectiveSends);
    copy.progress = progress;
    copy.page = page;
    return copy;
  }

  void record(Event event) {
    if (indexes.putIfAbsent(event.actionId(), events.size()) == null) {
      events.add(new Recorded("parts", events.size() + 1, event, History.EMPTY, null));
    }
  }

  History history(ActionId actionId) {
    return events.get(indexes.get(actionId)).history();
  }

  @Override
  public Progress progress() {
    return progress;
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
          new Recorded(
              "parts",
              events.size() + 1,
              event,
              History.EMPTY.with(new Note(new Moment(0, 0, 0), new Fact.Held(reason, "", null))),
              Listing.HELD));
      held++;
    }
  }

  @Override
  public void onRecorded(Runnable listener) {}

  @Override
  public List<Recorded> range(long from, int limit) {
    return List.copyOf(
        events.subList(
            (int) from - 1, (int) Math.min(events.size(), from - 1 + Math.min(page, limit))));
  }

  @Override
  public List<Recorded> at(List<Long> positions) {
    return positions.stream()
        .limit(page)
        .map(position -> events.get(position.intValue() - 1))
        .toList();
  }

  private Stream<Recorded> listed(LongPredicate due) {
    return events.stream()
        .filter(recorded -> recorded.listing() != null && due.test(recorded.listing().due()));
  }

  @Override
  public List<Recorded> listedAs(long mark, long after, int limit) {
    return listed(due -> due == mark)
        .filter(recorded -> recorded.position() > after)
        .limit(Math.min(page, limit))
        .toList();
  }

  @Override
  public List<Recorded> unsettled(long after, long before, int limit) {
    return listed(due -> true)
        .filter(
            recorded ->
                !recorded.listing().settled()
                    && recorded.position() > after
                    && recorded.position() < before)
        .limit(Math.min(page, limit))
        .toList();
  }

  @Override
  public List<Recorded> due(long now, int limit) {
    return listed(due -> due > 0 && due <= now).limit(Math.min(page, limit)).toList();
  }

  @Override
  public long nextDue() {
    return listed(due -> due > 0)
        .mapToLong(recorded -> recorded.listing().due())
        .min()
        .orElse(Moment.NEVER);
  }

  @Override
  public void commit(Progress next, List<Change> changes) {
    beforeCommit.run();
    for (Change change : changes) {
      Recorded before = events.get((int) change.position() - 1);
      if (!Objects.equals(before.listing(), change.before())) {
        throw new AssertionError(
            "The loop is wrong about the listing of position " + change.position());
      }
      History history =
          change.notes().isEmpty()
              ? before.history()
              : new History(
                  Stream.concat(before.history().notes().stream(), change.notes().stream())
                      .toList());
      events.set(
          (int) change.position() - 1,
          new Recorded(before.route(), before.position(), before.event(), history, change.after()));
    }
    progress = next;
    afterCommit.accept(changes);
  }
}
