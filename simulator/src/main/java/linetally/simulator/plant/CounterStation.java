package linetally.simulator.plant;

import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;

/** A machine that counts its parts, and sets the count to 0 at some times of day. */
final class CounterStation extends Station {
  private final Tag counter;
  private final long modulus;
  private final List<LocalTime> resets;
  private final List<Tag> fields;
  private LocalDateTime lastCycle;

  CounterStation(Place place, Tag counter, long modulus, List<LocalTime> resets, List<Tag> fields) {
    super(place);
    this.counter = counter;
    this.modulus = modulus > 0 ? Math.min(modulus, counter.limit()) : counter.limit();
    this.resets = resets;
    this.fields = fields;
    this.lastCycle = LocalDateTime.now(plc.zone());
  }

  @Override
  void step() {
    LocalDateTime now = LocalDateTime.now(plc.zone());
    if (resets.stream()
        .map(now.toLocalDate()::atTime)
        .anyMatch(time -> time.isAfter(lastCycle) && !time.isAfter(now))) {
      counter.clear();
    }
    lastCycle = now;
    Part part = next();
    if (part != null) {
      fields.forEach(field -> plc.set(field.name(), field.valueFor(part)));
      counter.set((counter.number() + 1) % modulus);
      handedOver();
    }
  }

  @Override
  void reset() {
    super.reset();
    counter.clear();
  }
}
