package linetally.agent.stations;

import com.google.common.hash.HashCode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import linetally.agent.Events;
import linetally.agent.event.ActionId;
import linetally.agent.event.Content;
import linetally.agent.event.Fields;
import linetally.agent.ledger.Backlog;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.GapEntry;
import linetally.agent.ledger.Gaps;
import linetally.agent.ledger.NewEvent;
import linetally.agent.ledger.RecordResult;
import linetally.agent.ledger.SourceChange;
import linetally.agent.ledger.SourceLedger;
import linetally.agent.ledger.SourceState;
import linetally.agent.operation.maintenance.LedgerGaps;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Reason;
import linetally.agent.rules.RouteTime;
import linetally.agent.source.Declarations;
import linetally.agent.source.SourceContext;
import linetally.agent.source.SourceEvents;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.support.Clocks;

/** A source's ledger in memory. It can be copied, as a backup is. */
public final class MemorySourceLedger implements SourceLedger, Gaps {
  public Declarations declarations = Declarations.NONE;
  public final Map<Integer, GapEntry.Explanation> explanations = new HashMap<>();
  public final Map<ActionId, NewEvent> events = new LinkedHashMap<>();
  public final List<Gap> gaps = new ArrayList<>();
  final List<Backlog> backlogs = new ArrayList<>();
  private final Map<HashCode, String> fingerprints = new HashMap<>();
  public final NavigableMap<String, String> marks = new TreeMap<>();
  private SourceState state = SourceState.NONE;
  Runnable beforeCommit = () -> {};
  public Consumer<SourceChange> afterCommit = change -> {};

  /** Takes it for a backup of that time, which is restored at once. */
  public void restored(long wall) {
    LedgerGaps.restored(
        name -> name.equals(Gaps.OF_LEDGER) ? new MemorySourceLedger() : this,
        List.of("station"),
        Instant.ofEpochMilli(wall),
        wall);
  }

  public MemorySourceLedger copy() {
    MemorySourceLedger copy = new MemorySourceLedger();
    copy.events.putAll(events);
    copy.gaps.addAll(gaps);
    copy.explanations.putAll(explanations);
    copy.declarations = declarations;
    copy.backlogs.addAll(backlogs);
    copy.fingerprints.putAll(fingerprints);
    copy.marks.putAll(marks);
    copy.state = state;
    return copy;
  }

  /** The way in, as a run of the agent opens it. */
  public SourceContext context(RecordMapping mapping, Clocks clocks) {
    return new SourceContext(
        new SourceEvents("ulm", "station", "part.made", Events.allTo("parts")),
        mapping,
        declarations,
        this,
        clocks);
  }

  public Stream<Fields> recorded() {
    return events.values().stream().map(newEvent -> newEvent.event().fields());
  }

  /** Each event's id, with a question mark if it is held. */
  public String told() {
    return events.values().stream()
        .map(
            newEvent ->
                newEvent.hold() != null && newEvent.hold().reason() == Reason.UNREADABLE
                    ? "unreadable"
                    : newEvent.event().fields().id() + (newEvent.hold() == null ? "" : "?"))
        .collect(Collectors.joining(" "));
  }

  /** Why each held event is held. */
  public List<String> details() {
    return events.values().stream()
        .map(NewEvent::hold)
        .filter(Objects::nonNull)
        .map(HistoryEvent.Held::detail)
        .toList();
  }

  @Override
  public SourceState state() {
    return state;
  }

  @Override
  public List<RecordResult> preview(List<NewEvent> newEvents) {
    return newEvents.stream()
        .map(
            newEvent -> {
              NewEvent earlier = events.get(newEvent.event().actionId());
              return earlier == null
                  ? RecordResult.RECORDED
                  : Content.same(
                          earlier.event().fields().content(), newEvent.event().fields().content())
                      ? RecordResult.REPEAT
                      : RecordResult.CONFLICT;
            })
        .toList();
  }

  @Override
  public boolean knows(ActionId actionId) {
    return events.containsKey(actionId);
  }

  @Override
  public Optional<Delivery> find(ActionId actionId) {
    return Optional.ofNullable(events.get(actionId))
        .map(
            newEvent ->
                new Delivery(
                    "parts",
                    1,
                    newEvent.event(),
                    newEvent.hold() == null
                        ? History.EMPTY
                        : History.EMPTY.with(
                            new HistoryEntry(new RouteTime(0, 0, 0), newEvent.hold())),
                    null));
  }

  @Override
  public Map<HashCode, String> fingerprints(Collection<HashCode> wanted) {
    return wanted.stream()
        .filter(fingerprints::containsKey)
        .collect(Collectors.toMap(hash -> hash, fingerprints::get));
  }

  @Override
  public Optional<String> mark(String name) {
    return Optional.ofNullable(marks.get(name));
  }

  @Override
  public List<Map.Entry<String, String>> marksAfter(String name) {
    return marks.tailMap(name, false).entrySet().stream().limit(3).map(Map.Entry::copyOf).toList();
  }

  @Override
  public boolean commit(SourceChange change) {
    beforeCommit.run();
    for (NewEvent newEvent : change.newEvents()) {
      if (events.put(newEvent.event().actionId(), newEvent) != null) {
        throw new AssertionError("An id is recorded twice: " + newEvent.event().fields().id());
      }
    }
    change.gaps().forEach(this::add);
    change
        .marks()
        .forEach((name, mark) -> marks.compute(name, (same, old) -> mark.isEmpty() ? null : mark));
    change.fingerprints().forEach((hash, note) -> fingerprints.put(hash, note.text()));
    Optional.ofNullable(change.backlog()).ifPresent(backlogs::add);
    state = change.state();
    afterCommit.accept(change);
    return true;
  }

  private void add(Gap gap) {
    for (int i = gaps.size() - 1; i >= Math.max(0, gaps.size() - 5); i--) {
      if (!explanations.containsKey(i) && gaps.get(i).goesOnIn(gap)) {
        gaps.set(i, gaps.get(i).including(gap));
        return;
      }
    }
    gaps.add(gap);
  }

  @Override
  public boolean hasRoom() {
    return true;
  }

  public List<Gap> openGaps() {
    return open(Integer.MAX_VALUE).stream().map(GapEntry::gap).toList();
  }

  @Override
  public Totals totals() {
    return new Totals(
        gaps.size(), gaps.size() - explanations.size(), page(Math.max(0, gaps.size() - 5), 5));
  }

  @Override
  public int explain(long first, long last, GapEntry.Explanation explanation, String login) {
    int before = explanations.size();
    LongStream.rangeClosed(first, last)
        .forEach(number -> explanations.putIfAbsent((int) number - 1, explanation));
    return explanations.size() - before;
  }

  @Override
  public List<GapEntry> page(long after, int limit) {
    return IntStream.range((int) after, gaps.size())
        .limit(limit)
        .mapToObj(i -> new GapEntry(i + 1, gaps.get(i), explanations.get(i)))
        .toList();
  }

  @Override
  public List<GapEntry> open(int limit) {
    return page(0, Integer.MAX_VALUE).stream().filter(GapEntry::isOpen).limit(limit).toList();
  }

  @Override
  public void each(Consumer<GapEntry> visitor) {
    page(0, Integer.MAX_VALUE).forEach(visitor);
  }
}
