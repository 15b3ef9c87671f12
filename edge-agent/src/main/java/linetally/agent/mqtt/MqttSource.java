package linetally.agent.mqtt;

import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import linetally.agent.delivery.Dialer;
import linetally.agent.intake.Inlet;
import linetally.agent.intake.Source;
import linetally.agent.record.RecordShape;
import linetally.agent.settings.Section;

/** A persistent subscription to the messages of devices. */
public final class MqttSource implements Source {
  public static final List<String> KEYS =
      Stream.concat(
              RecordShape.KEYS.stream(), Stream.of("connection", "topic", "format", "broker-queue"))
          .toList();

  private final MqttBroker broker;
  private final String clientId;
  private final MessagePoller poller;
  private final Dialer<Subscriber> dialer;
  private volatile Runnable wake = () -> {};

  public MqttSource(String name, MqttBroker broker, Section section, ZoneId plantZone) {
    this.broker = broker;
    this.clientId = broker.clientId() + "-in-" + name.replace('/', '.');
    this.poller = new MessagePoller(section, plantZone);
    this.dialer = new Dialer<>(name, this::connect);
  }

  private Subscriber connect() throws Dialer.Unreachable {
    if (!poller.mayConnect()) {
      wake.run();
      throw new Dialer.Unreachable("the connection has ended, and is being made again.");
    }
    Subscriber subscriber =
        Subscriber.connect(broker, clientId, MessagePoller.WINDOW, () -> wake.run());
    if (!subscriber.resumed()) {
      poller.sessionIsNew();
    }
    wake.run();
    return subscriber;
  }

  /** A member of a shared subscription would take messages away from the others. */
  @Override
  public List<String> check() {
    String filter = poller.filter();
    try {
      int code =
          filter.startsWith("$")
              ? 1
              : broker.visit(session -> session.subscribe(filter, Subscriber.TIMEOUT));
      return Subscriber.refusal(code, filter).stream().toList();
    } catch (IOException e) {
      return List.of(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void onNews(Runnable listener) {
    wake = listener;
  }

  @Override
  public long poll(Inlet inlet) throws IOException {
    return poller.poll(inlet, dialer::live);
  }

  @Override
  public void whileFull(Inlet inlet) {
    poller.whileFull(inlet);
  }

  @Override
  public RecordShape shape() {
    return poller.shape();
  }

  @Override
  public void close() {
    dialer.close();
  }
}
