package linetally.agent.balance;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import linetally.agent.event.Json;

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
  private Amount stored = Amount.NONE;
  private boolean allLookedUp = true;
  private long skipped;

  /** Adds records that became no events. */
  void skip(long records) {
    skipped += records;
  }

  /** Adds entries of the store, each with this quantity. */
  void store(int entries, BigDecimal quantity) {
    stored = stored.plus(new Amount(entries, quantity.multiply(BigDecimal.valueOf(entries))));
  }

  void notLookedUp() {
    allLookedUp = false;
  }

  /** What the store holds, if it could say that for every event. */
  public Optional<Amount> stored() {
    return allLookedUp ? Optional.of(stored) : Optional.empty();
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

  ObjectNode json() {
    ObjectNode json = Json.object();
    ObjectNode events = json.putObject("events").put("recorded", recorded.events());
    ObjectNode quantity = json.putObject("quantity").put("recorded", recorded.quantity());
    for (Category category : Category.values()) {
      events.put(category.key(), under(category).events());
      quantity.put(category.key(), under(category).quantity());
    }
    json.putNull("stored");
    stored()
        .ifPresent(
            all ->
                json.putObject("stored")
                    .put("events", all.events())
                    .put("quantity", all.quantity()));
    return json.put("skipped", skipped);
  }
}
