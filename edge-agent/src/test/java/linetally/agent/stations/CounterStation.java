package linetally.agent.stations;

import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import linetally.agent.Events;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.source.SourceContext;
import linetally.agent.source.plc.Counter;
import linetally.agent.source.plc.FieldValues;
import linetally.agent.source.plc.PlannedResets;

/** A machine with a counter tag. */
final class CounterStation extends Station {
  private final long modulus = random.nextBoolean() ? 32_768 : 70;
  private final boolean planned = random.nextBoolean();
  private final PlannedResets resets =
      new PlannedResets(
          planned ? List.of(LocalTime.of(4, 0)) : List.of(), ZoneOffset.UTC, null, false);
  private long value;
  private long lastRead;
  private long showsZeroUntil;
  private long restsUntil;
  private boolean awaitsReading;
  private boolean watched;
  private int firstWatched;
  private int order;
  private final List<Integer> orders = new ArrayList<>();

  CounterStation(SplittableRandom random, SimulatedClock clock) {
    super(random, clock);
  }

  @Override
  String kind() {
    return canProve() ? "counter" : "a counter that wraps at its planned reset";
  }

  @Override
  boolean keepsPartsForTheAgent() {
    return false;
  }

  /** At that time the readings of a wrap are those of a reset. */
  @Override
  boolean canProve() {
    return !planned || modulus > 70;
  }

  /** Whether the agent has seen the last parts come at the pace of the one that it has not seen. */
  private boolean isVisiblyRunning() {
    int last = made.size() - 1;
    return value == lastRead + 1
        && last - 3 >= firstWatched
        && made.get(last) - made.get(last - 1) <= made.get(last - 1) - made.get(last - 2);
  }

  private long reading() {
    return clock.monotonic() < showsZeroUntil ? 0 : value;
  }

  @Override
  Run start(MemorySourceLedger ledger) {
    SourceContext context = ledger.context(null, clock);
    Counter counter =
        new Counter(context, modulus, new Counter.Rate(1, 1_000), 1_000, resets, Events.AS_READ);
    return new Run(
        context,
        () -> {
          checkLink();
          if (context.state().cursor() == null) {
            // A first reading is taken at its word.
            showsZeroUntil = 0;
          }
          counter.take(
              reading(), new FieldValues(Json.object().put("order", order), ""), clock.wall());
          lastRead = reading();
          awaitsReading = false;
          firstWatched = watched ? firstWatched : made.size();
          watched = true;
          return 1_000;
        });
  }

  @Override
  void ledgerLost() {
    lastRead = 0;
  }

  @Override
  void make() {
    if (clock.monotonic() >= restsUntil && !awaitsReading) {
      orders.add(order);
      newPart();
      value = (value + 1) % modulus;
    }
  }

  @Override
  boolean suffer(StationFault fault) {
    // While it is watched, the parts of one poll get the order of its end.
    if (fault == StationFault.ORDER_CHANGES && (!watched || value == lastRead)) {
      order++;
      restsUntil = Math.max(restsUntil, clock.monotonic() + 2_500);
      return true;
    }
    // No reading shows a step back that the counter makes up before the next.
    if (fault == StationFault.STEP_BACK
        && value == lastRead
        && value > 2
        && clock.monotonic() >= restsUntil) {
      value--;
      awaitsReading = true;
      return true;
    }
    // No reading tells a reset near the top from a wrap, or a long false zero after 1 from a reset.
    if (lastRead < 2
        || value < 2
        || (!planned && value > modulus - 35)
        // After a standstill, a planned reset hides the parts since the last reading.
        || (planned && value != lastRead && !isVisiblyRunning())
        || clock.monotonic() < restsUntil
        || (fault != StationFault.RESET && fault != StationFault.FALSE_ZERO)) {
      return false;
    }
    restsUntil = clock.monotonic() + (random.nextBoolean() ? 2_500 : 20_000);
    if (fault == StationFault.RESET) {
      value = 0;
    } else {
      showsZeroUntil = restsUntil;
    }
    return true;
  }

  @Override
  List<Integer> partsOf(Fields event) {
    return IntStream.range(made.size() - event.value("data.quantity").asInt(), made.size())
        .map(part -> Math.max(-1, part))
        .boxed()
        .toList();
  }

  @Override
  boolean hasTheValuesOf(List<Integer> parts, Fields event) {
    return parts.stream()
        .allMatch(part -> part < 0 || orders.get(part) == event.value("data.order").asInt());
  }

  @Override
  void stopped() {
    watched = false;
  }

  @Override
  boolean showsItsPast() {
    return value != 0;
  }

  @Override
  public String toString() {
    return "counter of " + modulus + " at " + reading();
  }
}
