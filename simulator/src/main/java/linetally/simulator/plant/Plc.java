package linetally.simulator.plant;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UShort;
import org.jspecify.annotations.Nullable;

/**
 * A PLC's memory and its cyclic program: stations, a counter, and a tag block that feeds the store.
 */
public final class Plc {
  private static final int RING = 32;
  private static final int MAX_HISTORY = 100_000;

  /** The length of the tag block's strings. A longer value is cut, without a word. */
  private static final int STRING_LENGTH = 30;

  private final Faults faults;
  private final ReferenceStore store;
  private final long cycleTime;
  private final Map<String, DataValue> tags = new LinkedHashMap<>();
  private final List<Station> stations = new ArrayList<>();
  private final Deque<DataValue> history = new ArrayDeque<>();
  private final Map<String, Object> afterNextRead = new HashMap<>();
  private volatile Consumer<String> onRead = tag -> {};
  private volatile boolean stopped;

  Plc(Faults faults, ReferenceStore store, int stationCount, long cycleTime) {
    this.faults = faults;
    this.store = store;
    this.cycleTime = cycleTime;
    for (int number = 1; number <= stationCount; number++) {
      stations.add(new Station(this, number));
    }
    set("Counter", (short) 0);
    set("In.Seq", UShort.MIN);
    set("In.Ack", UShort.MIN);
    set("In.ActionId", "");
    set("In.Serial", "");
    set("In.Quantity", 0);
    set("Log", "");
    set("Ring", Collections.nCopies(RING, "").toArray(new String[0]));
  }

  void start() {
    Background.thread(
            () -> {
              while (!stopped) {
                long began = System.nanoTime();
                if (!faults.isOn(Fault.STALL_PLC)) {
                  cycle();
                }
                Background.pause(cycleTime - (System.nanoTime() - began) / 1_000_000);
              }
            })
        .start();
  }

  void stop() {
    stopped = true;
  }

  private synchronized void cycle() {
    for (Station station : stations) {
      if (station.cycle() && station.equals(stations.get(0))) {
        set("Counter", (short) ((number("Counter") + 1) % 32_768));
      }
    }
    if (number("In.Seq") != number("In.Ack")) {
      String actionId = String.valueOf(get("In.ActionId"));
      store.add(
          new Write(
              actionId,
              Jsons.object()
                  .put("serial", String.valueOf(get("In.Serial")))
                  .put("quantity", number("In.Quantity")),
              actionId));
      String[] ring =
          Stream.concat(Stream.of(actionId), Stream.of((String[]) get("Ring")))
              .limit(RING)
              .toArray(String[]::new);
      set("Ring", ring);
      set("Log", actionId);
      history.addLast(requireNonNull(tags.get("Log")));
      if (history.size() > MAX_HISTORY) {
        history.removeFirst();
      }
      set("In.Ack", get("In.Seq"));
    }
  }

  /** Has each station make more parts, at most one in each {@code partTime} milliseconds. */
  public synchronized void order(int parts, long partTime) {
    stations.forEach(station -> station.order(parts, partTime));
  }

  public synchronized List<Station.Tally> tallies() {
    return stations.stream().map(Station::tally).toList();
  }

  /**
   * A cold start: sequences and the counter are 0, waiting parts are gone, and the epoch is new.
   */
  public synchronized void reset() {
    stations.forEach(Station::reset);
    set("Counter", (short) 0);
  }

  public synchronized Object get(String tag) {
    return requireNonNull(requireNonNull(tags.get(tag)).getValue().getValue());
  }

  public long number(String tag) {
    return ((Number) get(tag)).longValue();
  }

  public synchronized void set(String tag, Object value) {
    tags.put(tag, new DataValue(new Variant(value)));
  }

  /** Sets a field, which a torn read shows only at the second look. */
  void publish(String tag, Object value) {
    if (faults.isOn(Fault.TORN_READS)) {
      afterNextRead.put(tag, value);
    } else {
      set(tag, value);
    }
  }

  /** Gives a tag a value of bad quality. */
  public synchronized void spoil(String tag, Object value) {
    tags.put(
        tag, new DataValue(new Variant(value), new StatusCode(StatusCodes.Bad_NoCommunication)));
  }

  /** Tells of each read of a tag, once its value has been taken. */
  public void onRead(Consumer<String> observer) {
    onRead = observer;
  }

  synchronized DataValue read(String tag) {
    DataValue value = requireNonNull(tags.get(tag));
    Optional.ofNullable(afterNextRead.remove(tag)).ifPresent(late -> set(tag, late));
    onRead.accept(tag);
    return value;
  }

  synchronized StatusCode write(String tag, @Nullable Object value) {
    if (!tags.containsKey(tag)) {
      return new StatusCode(StatusCodes.Bad_NodeIdUnknown);
    }
    if (value == null || value.getClass() != get(tag).getClass()) {
      return new StatusCode(StatusCodes.Bad_TypeMismatch);
    }
    set(
        tag,
        value instanceof String text
            ? text.substring(0, Math.min(STRING_LENGTH, text.length()))
            : value);
    return StatusCode.GOOD;
  }

  synchronized List<String> names() {
    return List.copyOf(tags.keySet());
  }

  synchronized List<DataValue> history() {
    return List.copyOf(history);
  }
}
