package linetally.simulator.plant;

/** A device that publishes a message for each part. */
final class DeviceStation extends Station {
  private final StationsFile.Device spec;

  DeviceStation(Place place, StationsFile.Device spec) {
    super(place);
    this.spec = spec;
  }

  @Override
  void step() {
    Part part = next();
    if (part != null
        && plc.devices().test(part.fill(spec.topic()), part.fill(spec.text()).strip())) {
      handedOver();
    }
  }
}
