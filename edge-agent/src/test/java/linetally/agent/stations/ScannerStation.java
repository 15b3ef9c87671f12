package linetally.agent.stations;

import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import linetally.agent.adapter.mqtt.MessagePoller;
import linetally.agent.event.Fields;
import linetally.agent.source.SourceContext;

/** A scanner with no clock. Only a running number tells its scans of one article apart. */
final class ScannerStation extends Station {
  private final MemoryBroker broker = new MemoryBroker(1_000);

  /** Which part each number stands for at present. */
  private final Map<Integer, Integer> parts = new HashMap<>();

  private int number;
  private int lastRecorded;

  ScannerStation(SplittableRandom random, SimulatedClock clock) {
    super(random, clock);
  }

  @Override
  String kind() {
    return "MQTT at QoS 1 with a sequence";
  }

  @Override
  boolean keepsPartsForTheAgent() {
    return true;
  }

  @Override
  Run start(MemorySourceLedger ledger) {
    MessagePoller poller =
        new MessagePoller(
            MessagePoller.Settings.read(
                section("{topic: scanner, id: '{n}', sequence: '{n}'}"), ZoneOffset.UTC));
    SourceContext context = ledger.context(poller.mapping(), clock);
    return new Run(
        context,
        () -> {
          broker.reachable = linked;
          poller.poll(context, () -> broker.live(poller));
          return 200;
        });
  }

  @Override
  void stopped() {
    broker.disconnect();
  }

  @Override
  void make() {
    parts.put(++number, newPart());
    broker.publish("scanner", "{\"n\":%d,\"article\":\"A7\"}".formatted(number), 1);
  }

  @Override
  boolean suffer(StationFault fault) {
    // After a single scan, number 1 again is a repeat. And the judge must know whose a number is.
    if (fault == StationFault.NUMBERS_RESTART
        && number > 1
        && lastRecorded == number
        && broker.isEmpty()) {
      number = 0;
      return true;
    }
    return false;
  }

  @Override
  List<Integer> partsOf(Fields event) {
    lastRecorded = event.value("data.n").asInt();
    return List.of(parts.get(lastRecorded));
  }

  @Override
  boolean showsItsPast() {
    return broker.hasSubscription();
  }

  @Override
  public String toString() {
    return "a scanner at " + number;
  }
}
