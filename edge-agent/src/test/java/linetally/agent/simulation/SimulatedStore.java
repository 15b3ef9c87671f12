package linetally.agent.simulation;

import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.adapter.spi.Store;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.adapter.spi.StoreQuery;
import linetally.agent.adapter.spi.StoreTraits;
import linetally.agent.adapter.store.BusinessKeyQuery;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.event.Template;
import linetally.agent.ledger.KeyLedger;
import linetally.agent.rules.BusinessKey;
import linetally.agent.rules.GuardRow;
import linetally.agent.rules.StoreEntry;

/** The simulated reference store. It is the oracle: what counts is what it has ever stored. */
final class SimulatedStore implements Store {
  static final BusinessKey KEY =
      new BusinessKey(
          Map.of("serial", new Template("{data.serial}", ZoneOffset.UTC)), Duration.ofMinutes(5));

  private record Row(long id, long storedAt, int quantity) {}

  /** A query that was answered, and the events that it showed an entry for. */
  record Read(long number, long begun, long answered, Set<ActionId> shown) {}

  private final SimulatedTime time;
  private final PlantBehaviour plant;
  private final SplittableRandom random;
  private final Map<ActionId, List<Row>> rows = new HashMap<>();
  private final Map<String, List<Row>> bySerial = new HashMap<>();
  private long lastId;
  private long purgedBefore = Long.MIN_VALUE;

  /** This run's reads, by each id that they asked for. */
  private Map<ActionId, List<Read>> reads = new LinkedHashMap<>();

  /** Set if it can be asked only by the serial, through the real matching. */
  KeyLedger keys;

  /** The rows of a guard table that stand for decisions. */
  final Map<ActionId, GuardRow> keptOut = new HashMap<>();

  Consumer<Event> onStored = event -> {};
  int batchSize = 100;
  long slowest = 20;
  boolean down;
  boolean wrongDatabase;
  long queries;

  SimulatedStore(SimulatedTime time, PlantBehaviour plant, SplittableRandom random) {
    this.time = time;
    this.plant = plant;
    this.random = random;
  }

  static String serial(Event event) {
    return event.fields().value("data.serial").asText();
  }

  /** Returns the entry's id. */
  long store(Event event, int quantity) {
    List<Row> own = rows.computeIfAbsent(event.actionId(), id -> new ArrayList<>(1));
    if (own.isEmpty() || time.now() - own.get(own.size() - 1).storedAt() >= plant.remembers()) {
      own.add(new Row(++lastId, time.now(), quantity));
      onStored.accept(event);
      if (keys != null) {
        withSerial(event).add(own.get(own.size() - 1));
      }
    }
    return own.get(own.size() - 1).id();
  }

  /** Someone else books a part with this event's serial. */
  void bookByHand(Event event) {
    withSerial(event).add(new Row(++lastId, time.now(), 1));
  }

  private List<Row> withSerial(Event event) {
    return bySerial.computeIfAbsent(serial(event), serial -> new ArrayList<>());
  }

  void purgeOlderThan(long age) {
    purgedBefore = Math.max(purgedBefore, time.now() - age);
  }

  /** How often the part was counted, purged or not. */
  int counted(ActionId actionId) {
    return rows.getOrDefault(actionId, List.of()).size();
  }

  /** By a key, the second entry of another part cannot be told from this one's first. */
  boolean hasSpareEntryWithKeyOf(Event event) {
    return keys != null
        && rows.values().stream()
            .anyMatch(own -> own.size() > 1 && withSerial(event).containsAll(own));
  }

  boolean storedBy(ActionId actionId, long moment) {
    return counted(actionId) > 0 && rows.get(actionId).get(0).storedAt() <= moment;
  }

  long entries() {
    return lastId;
  }

  Map<ActionId, List<Read>> reads() {
    return reads;
  }

  void agentDied() {
    reads = new LinkedHashMap<>();
  }

  @Override
  public int batchSize() {
    return batchSize;
  }

  @Override
  public StoreTraits traits() {
    return () -> batchSize;
  }

  /** A slow query answers from the moment that it began. */
  @Override
  public CompletableFuture<List<StoreEntry>> lookUp(List<ActionId> actionIds, Instant since) {
    queries++;
    CompletableFuture<List<StoreEntry>> answer = new CompletableFuture<>();
    long takes = random.nextLong(random.nextInt(8) == 0 ? slowest : 5);
    if (down) {
      time.after(takes, () -> answer.completeExceptionally(new StoreFault("the store is down")));
      return answer;
    }
    List<StoreEntry> snapshot =
        keys == null
            ? actionIds.stream()
                .flatMap(
                    id ->
                        keptOut.containsKey(id)
                            ? Stream.of(keptOut.get(id).entry(id.text(), "t"))
                            : visible(rows.get(id)).map(row -> entry(id.text(), row, "")))
                .toList()
            : new BusinessKeyQuery("parts", KEY, new BySerial(), keys, true)
                .entries(actionIds, since);
    Read read =
        new Read(
            queries,
            time.now(),
            time.now() + takes,
            snapshot.stream()
                .filter(entry -> !entry.isReservation())
                .map(entry -> new ActionId(entry.actionId()))
                .collect(Collectors.toSet()));
    Map<ActionId, List<Read>> ofThisRun = reads;
    time.after(
        takes,
        () -> {
          actionIds.forEach(
              id -> ofThisRun.computeIfAbsent(id, first -> new ArrayList<>()).add(read));
          answer.complete(snapshot);
        });
    return answer;
  }

  private Stream<Row> visible(List<Row> stored) {
    return stored == null || wrongDatabase
        ? Stream.empty()
        : stored.stream()
            .filter(
                row ->
                    row.storedAt() >= purgedBefore
                        && time.now() - row.storedAt() <= plant.retention());
  }

  private static StoreEntry entry(String actionId, Row row, String serial) {
    IntNode quantity = IntNode.valueOf(row.quantity());
    return new StoreEntry(
        actionId,
        Long.toString(row.id()),
        serial.isEmpty()
            ? Map.of("quantity", quantity)
            : Map.of("quantity", quantity, "serial", TextNode.valueOf(serial)));
  }

  private final class BySerial implements StoreQuery {
    @Override
    public int batchSize() {
      return 1;
    }

    @Override
    public List<StoreEntry> entries(List<ActionId> actionIds, Instant since) {
      throw new AssertionError("This store has no action ids");
    }

    @Override
    public List<StoreEntry> withKey(Map<String, String> values) {
      String serial = values.get("serial");
      return visible(bySerial.get(serial)).map(row -> entry("", row, serial)).toList();
    }
  }

  @Override
  public void close() {}
}
