package linetally.agent.review.balance;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import linetally.agent.event.Json;
import org.jspecify.annotations.Nullable;

/** Events and their quantity, by heading. */
public final class Sums {
  /** A number of events, and what their quantity field adds up to. */
  public record Amount(long events, BigDecimal quantity) {
    static final Amount NONE = new Amount(0, BigDecimal.ZERO);

    Amount plus(Amount other) {
      return new Amount(events + other.events, quantity.add(other.quantity));
    }
  }

  private final Map<Category, Amount> amounts = new EnumMap<>(Category.class);
  private Amount recorded = Amount.NONE;
  private long storedEvents;
  private @Nullable BigDecimal storedQuantity = BigDecimal.ZERO;
  private boolean allLookedUp = true;
  private long skipped;

  /** Adds records that became no events. */
  void skip(long records) {
    skipped += records;
  }

  /**
   * Adds entries of the store.
   *
   * @param quantity their own, or null if they do not all give one
   */
  void store(int entries, @Nullable BigDecimal quantity) {
    storedEvents += entries;
    storedQuantity =
        quantity == null || storedQuantity == null ? null : storedQuantity.add(quantity);
  }

  void notLookedUp() {
    allLookedUp = false;
  }

  /** How many entries the store holds, if it could say that for every event. */
  public Optional<BigDecimal> storedEvents() {
    return allLookedUp ? Optional.of(BigDecimal.valueOf(storedEvents)) : Optional.empty();
  }

  /** What their own quantities add up to, if the store gives those. */
  public Optional<BigDecimal> storedQuantity() {
    return Optional.ofNullable(allLookedUp ? storedQuantity : null);
  }

  void add(Category category, BigDecimal quantity) {
    Amount one = new Amount(1, quantity);
    amounts.merge(category, one, Amount::plus);
    recorded = recorded.plus(one);
  }

  public Amount recorded() {
    return recorded;
  }

  public Amount under(Category category) {
    return amounts.getOrDefault(category, Amount.NONE);
  }

  ObjectNode json(Optional<Long> stationCount) {
    ObjectNode json = Json.object();
    ObjectNode events = json.putObject("events").put("recorded", recorded.events());
    ObjectNode quantity = json.putObject("quantity").put("recorded", recorded.quantity());
    for (Category category : Category.values()) {
      events.put(category.key(), under(category).events());
      quantity.put(category.key(), under(category).quantity());
    }
    json.putNull("stored");
    BigDecimal inStore = storedQuantity().orElse(null);
    storedEvents()
        .ifPresent(
            all ->
                json.putObject("stored").put("events", all.longValue()).put("quantity", inStore));
    json.put("store_quantity", inStore).put("station_count", stationCount.orElse(null));
    return json.put("skipped", skipped);
  }
}
