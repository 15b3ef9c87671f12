package linetally.simulator.plant;

import java.util.List;

/** A machine whose state tag takes its next value with each part that is ordered. */
final class StateStation extends Station {
  /** The fields, and last the state. */
  private final List<Tag> tags;

  StateStation(Place place, List<Tag> tags) {
    super(place);
    this.tags = tags;
  }

  @Override
  void step() {
    Part part = next();
    if (part != null) {
      tags.forEach(tag -> plc.set(tag.name(), tag.valueFor(part)));
      handedOver();
    }
  }
}
