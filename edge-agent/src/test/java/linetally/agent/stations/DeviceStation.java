package linetally.agent.stations;

import java.time.ZoneOffset;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import linetally.agent.adapter.mqtt.MessagePoller;
import linetally.agent.event.Fields;
import linetally.agent.source.SourceContext;

/** Two devices that publish their parts. */
final class DeviceStation extends Station {
  private static final int QUEUE = 25;

  private final int qos = random.nextInt(3) == 0 ? 0 : 1;
  private final boolean numbered = random.nextBoolean();
  private final MemoryBroker broker = new MemoryBroker(QUEUE);
  private final long[] numbers = new long[2];
  private String id = "{serial}-{time}";
  private Runnable last = () -> {};
  private boolean heard;

  DeviceStation(SplittableRandom random, SimulatedClock clock) {
    super(random, clock);
    broker.perPoll = random.nextBoolean() ? 2 : 20;
  }

  @Override
  String kind() {
    return "MQTT at QoS " + qos + (numbered ? " with a sequence" : "");
  }

  @Override
  boolean keepsPartsForTheAgent() {
    return qos == 1;
  }

  @Override
  boolean canProve() {
    return qos == 1 || numbered;
  }

  @Override
  Run start(MemorySourceLedger ledger) {
    MessagePoller poller =
        new MessagePoller(
            MessagePoller.Settings.read(
                section(
                    "{topic: 'devices/#', id: '%s', time: '{time}', broker-queue: %d%s}"
                        .formatted(id, QUEUE, numbered ? ", sequence: '{n}'" : "")),
                ZoneOffset.UTC));
    SourceContext context = ledger.context(poller.mapping(), clock);
    heard = ledger.events.size() > 2;
    return new Run(
        context,
        () -> {
          broker.reachable = linked;
          poller.poll(context, () -> broker.live(poller));
          heard = ledger.events.size() > 2;
          return 200;
        });
  }

  @Override
  void stopped() {
    broker.disconnect();
  }

  @Override
  void ledgerLost() {
    heard = false;
  }

  @Override
  void cycle() {
    if (!linked) {
      broker.disconnect();
    }
  }

  @Override
  void make() {
    // Only a message says that a device is there, and at which QoS, so the first that the agent
    // hears is a given.
    beyondKnowing.set(0, heard || qos == 1 ? 0 : made.size() + 1);
    int device = made.size() % 2;
    int part = newPart();
    String record =
        "{\"n\":%d,\"serial\":\"%s\",\"torque\":\"%s\",\"time\":\"%s\"}"
            .formatted(++numbers[device], serial(part), torque(part), time());
    String payload = random.nextInt(5) == 0 ? "[" + record + "]\0" : record;
    last = () -> broker.publish("devices/" + device, payload, qos);
    last.run();
  }

  @Override
  boolean suffer(StationFault fault) {
    switch (fault) {
      case RESET -> broker.loseSession();
      case REPEAT -> last.run();
      case BURST -> IntStream.range(0, 30).forEach(i -> make());
      case SETTINGS_CHANGE -> id = id.contains("{time}") ? "{serial}" : "{topic}/{serial}";
      default -> {
        return super.suffer(fault);
      }
    }
    return true;
  }

  @Override
  List<Integer> partsOf(Fields event) {
    return bySerial(event);
  }

  @Override
  boolean showsItsPast() {
    return broker.hasSubscription();
  }

  @Override
  public String toString() {
    return kind() + ", id " + id;
  }
}
