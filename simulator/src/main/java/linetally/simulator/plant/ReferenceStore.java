package linetally.simulator.plant;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The plant's store of entries, in memory. By default it has no unique key, like most. */
public final class ReferenceStore {
  /** Past this many action ids, the oldest are forgotten. */
  public static final int CAPACITY = 1_000_000;

  /**
   * A stored entry.
   *
   * @param fields a JSON object's text
   * @param visibleAt by {@link System#nanoTime}
   * @param storedAt in epoch milliseconds
   */
  public record Row(long entryId, String actionId, String fields, long visibleAt, long storedAt) {}

  private final Map<String, List<Row>> rows = new LinkedHashMap<>();
  private final Faults faults;
  private final boolean unique;
  private volatile long visibilityDelay;
  private volatile Consumer<Write> observer = write -> {};
  private long lastEntryId;
  private long writes;
  private long lookups;
  private long queries;

  ReferenceStore(Faults faults, boolean unique, long visibilityDelay) {
    this.faults = faults;
    this.unique = unique;
    this.visibilityDelay = visibilityDelay;
  }

  /**
   * Stores a write, and returns its entry's id. With a unique key, a repeat gets the first entry's.
   */
  public long add(Write write) {
    long entryId;
    synchronized (this) {
      writes++;
      List<Row> own = rows.computeIfAbsent(write.actionId(), key -> new ArrayList<>(1));
      if (!unique || own.isEmpty()) {
        own.add(
            new Row(
                ++lastEntryId,
                write.actionId(),
                write.fields() instanceof ObjectNode fields
                    ? fields.remove(List.of("action_id", "entry_id")).toString()
                    : "{}",
                System.nanoTime() + MILLISECONDS.toNanos(visibilityDelay),
                System.currentTimeMillis()));
      }
      entryId = own.get(own.size() - 1).entryId();
      if (rows.size() > CAPACITY) {
        rows.remove(rows.keySet().iterator().next());
      }
    }
    observer.accept(write);
    return entryId;
  }

  /** Sets for how many milliseconds each new entry stays hidden from lookups. */
  public void hideFor(long millis) {
    visibilityDelay = millis;
  }

  /** Tells of each write once it is stored, and before it is answered. */
  public void observe(Consumer<Write> observer) {
    this.observer = observer;
  }

  /** What a lookup sees. */
  synchronized List<Row> visible(String actionId) {
    lookups++;
    long now = System.nanoTime();
    List<Row> visible =
        new ArrayList<>(
            faults.isOn(Fault.STORE_EMPTY) ? List.of() : rows.getOrDefault(actionId, List.of()));
    visible.removeIf(row -> now - row.visibleAt() < 0);
    return visible;
  }

  /** What a lookup by serial sees. */
  synchronized List<Row> visibleWith(String serial) {
    return List.copyOf(rows.keySet()).stream()
        .flatMap(actionId -> visible(actionId).stream())
        .filter(row -> Jsons.parse(row.fields()).path("serial").asText().equals(serial))
        .toList();
  }

  /** What the store really holds, whatever a lookup sees. */
  public synchronized List<Row> held(String actionId) {
    return List.copyOf(rows.getOrDefault(actionId, List.of()));
  }

  /** Removes entries, as a purge or a person would. */
  public synchronized void remove(Predicate<Row> which) {
    rows.values().forEach(own -> own.removeIf(which));
    rows.values().removeIf(List::isEmpty);
  }

  /** How many writes have arrived, counting those that the unique key dropped. */
  public synchronized long writes() {
    return writes;
  }

  /** How many action ids have been asked for, counting each time. */
  public synchronized long lookups() {
    return lookups;
  }

  synchronized void asked() {
    queries++;
  }

  /** How many HTTP lookups have been answered. */
  public synchronized long queries() {
    return queries;
  }

  /** How many entries there are for each serial. */
  public synchronized Map<String, Integer> bySerial() {
    Map<String, Integer> counts = new HashMap<>();
    all()
        .forEach(
            row ->
                counts.merge(Jsons.parse(row.fields()).path("serial").asText(), 1, Integer::sum));
    return counts;
  }

  public synchronized List<Row> all() {
    return rows.values().stream().flatMap(List::stream).toList();
  }

  public synchronized int actionIds() {
    return rows.size();
  }

  public synchronized long storedTwice() {
    return rows.values().stream().filter(own -> own.size() > 1).count();
  }
}
