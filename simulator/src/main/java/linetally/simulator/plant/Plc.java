package linetally.simulator.plant;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.jspecify.annotations.Nullable;

/**
 * A PLC's memory and its cyclic program: stations, a counter, and a tag block that feeds the store.
 */
public final class Plc {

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
  private final List<TagBlock> blocks = new ArrayList<>();
  private final List<String> ownTags;
  private final StationsFile site;
  private final Map<String, List<Tag>> siteTags;
  private final ZoneId zone;
  private final TagTypes types;
  private volatile BiPredicate<String, String> devices = (topic, payload) -> false;
  private volatile BiConsumer<String, DataValue> onChange = (tag, value) -> {};
  private volatile Consumer<String> onRead = tag -> {};
  private volatile boolean stopped;

  /** The site's stations come in place of the simulator's own. */
  Plc(
      Faults faults,
      ReferenceStore store,
      int stationCount,
      long cycleTime,
      @Nullable StationsFile file)
      throws IOException {
    this.faults = faults;
    this.store = store;
    this.cycleTime = cycleTime;
    this.site = requireNonNullElse(file, new StationsFile(null, null, null, null));
    try {
      zone = site.timeZone() == null ? ZoneId.systemDefault() : ZoneId.of(site.timeZone());
      types = new TagTypes(requireNonNullElse(site.types(), Map.of()), zone);
      for (int number = 1; file == null && number <= stationCount; number++) {
        stations.add(HandshakeStation.usual(this, number));
      }
      addOwnTags();
      ownTags = List.copyOf(tags.keySet());
      SiteProgram program = new SiteProgram(this, site);
      stations.addAll(program.stations);
      blocks.addAll(program.blocks);
      siteTags = program.tags;
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new IOException("The stations file is wrong: " + e.getMessage() + ".", e);
    }
    faults.onChange(this::showQuality);
  }

  private void addOwnTags() {
    List<Tag> fields =
        List.of(
            new Tag(this, "In.ActionId", "String"),
            new Tag(this, "In.Serial", "String"),
            new Tag(this, "In.Quantity", "Int32"));
    TagBlock block =
        new TagBlock(
            new Tag(this, "In.Seq", "UInt16"),
            new Tag(this, "In.Ack", "UInt16"),
            fields,
            new Tag(this, "Ring", "String[]"));
    Stream.concat(Stream.of(block.trigger(), block.echo()), fields.stream()).forEach(Tag::clear);
    blocks.add(block);
    set("Counter", (short) 0);
    set("Log", "");
    set("Ring", Collections.nCopies(TagBlock.RING, "").toArray(new String[0]));
  }

  Faults faults() {
    return faults;
  }

  ZoneId zone() {
    return zone;
  }

  TagTypes types() {
    return types;
  }

  StationsFile site() {
    return site;
  }

  /** The site's tags, by their station. */
  Map<String, List<Tag>> siteTags() {
    return siteTags;
  }

  /** Publishes a device's payload on a topic, and says whether that has worked. */
  BiPredicate<String, String> devices() {
    return devices;
  }

  void publishBy(BiPredicate<String, String> broker) {
    devices = broker;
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
    for (TagBlock block : blocks) {
      block
          .cycle()
          .ifPresent(
              write -> {
                store.add(write);
                set("Log", write.actionId());
                history.addLast(requireNonNull(tags.get("Log")));
                if (history.size() > MAX_HISTORY) {
                  history.removeFirst();
                }
              });
    }
  }

  /** Has each station make more parts, at most one in each {@code partTime} milliseconds. */
  public synchronized void order(int parts, long partTime) {
    stations.forEach(station -> station.order(parts, partTime));
  }

  /** The same for one station. Returns whether there is one of that name. */
  public synchronized boolean order(String name, int parts, long partTime) {
    List<Station> named =
        stations.stream().filter(station -> station.tally().name().equals(name)).toList();
    named.forEach(station -> station.order(parts, partTime));
    return !named.isEmpty();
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
    put(tag, new DataValue(new Variant(value)));
  }

  private void put(String tag, DataValue value) {
    tags.put(tag, value);
    onChange.accept(tag, shown(tag));
  }

  /** What the server says that a tag has. */
  synchronized DataValue shown(String tag) {
    DataValue value = requireNonNull(tags.get(tag));
    return faults.isOn(Fault.BAD_QUALITY)
        ? value.withStatus(new StatusCode(StatusCodes.Bad_NoCommunication))
        : value;
  }

  private synchronized void showQuality() {
    tags.keySet().forEach(tag -> onChange.accept(tag, shown(tag)));
  }

  /** Tells of each value that a tag is given. */
  void onChange(BiConsumer<String, DataValue> observer) {
    onChange = observer;
  }

  /** Sets a field, which a torn read shows only at the second look. */
  void publish(String tag, Object value, boolean mayTear) {
    if (mayTear && faults.isOn(Fault.TORN_READS)) {
      afterNextRead.put(tag, value);
    } else {
      set(tag, value);
    }
  }

  /** Gives a tag a value of bad quality. */
  public synchronized void spoil(String tag, Object value) {
    put(tag, new DataValue(new Variant(value), new StatusCode(StatusCodes.Bad_NoCommunication)));
  }

  /** Tells of each read of a tag, once its value has been taken. */
  public void onRead(Consumer<String> observer) {
    onRead = observer;
  }

  synchronized DataValue read(String tag) {
    DataValue value = shown(tag);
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
        value instanceof String text && ownTags.contains(tag)
            ? text.substring(0, Math.min(STRING_LENGTH, text.length()))
            : value);
    return StatusCode.GOOD;
  }

  /** Of the simulator's own tags. */
  List<String> names() {
    return ownTags;
  }

  synchronized List<DataValue> history() {
    return List.copyOf(history);
  }
}
