package linetally.agent.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import linetally.agent.delivery.Dialer;
import linetally.agent.intake.Batch;
import linetally.agent.intake.Inlet;
import linetally.agent.intake.Item;
import linetally.agent.intake.RecordShape;
import linetally.agent.intake.Source;
import linetally.agent.settings.Section;
import org.jspecify.annotations.Nullable;

/** A persistent subscription. A message is acknowledged only once it is on disk, and in order. */
public final class MqttSource implements Source {
  public static final List<String> KEYS =
      Stream.concat(RecordShape.KEYS.stream(), Stream.of("connection", "topic")).toList();

  private static final int QUEUE = 64;

  /** The filter that the broker's session has. */
  public record Cursor(String subscribed) {}

  private final MqttBroker broker;
  private final String clientId;
  private final String filter;
  private final RecordShape shape;
  private final Dialer<Subscriber> dialer;

  /** It outlasts its connection, because the next one finds the new, empty session present. */
  private final AtomicBoolean newSession = new AtomicBoolean();

  private @Nullable Subscriber subscribed;
  private volatile Runnable wake = () -> {};

  public MqttSource(String name, MqttBroker broker, Section section, ZoneId plantZone) {
    this.broker = broker;
    this.clientId = broker.clientId() + "-in-" + name.replace('/', '.');
    this.filter = section.get("topic").as(Subscriber::checkedFilter);
    this.shape = new RecordShape(section, plantZone);
    this.dialer = new Dialer<>(name, this::connect);
  }

  private Subscriber connect() throws Dialer.Unreachable {
    Subscriber subscriber = Subscriber.connect(broker, clientId, QUEUE, () -> wake.run());
    if (!subscriber.resumed()) {
      newSession.set(true);
    }
    wake.run();
    return subscriber;
  }

  /** A member of a shared subscription would take messages away from the others. */
  @Override
  public List<String> check() {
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
    Subscriber subscriber = dialer.live();
    noteLostSession(inlet);
    // A session's waiting messages come first.
    if (!subscriber.equals(subscribed) && !subscriber.hasMessages()) {
      subscribe(subscriber, inlet);
    }
    List<Session.Arrival> arrivals = subscriber.take();
    for (List<Session.Arrival> some :
        Lists.partition(
            arrivals,
            arrivals.stream().anyMatch(arrival -> arrival.payload().remaining() > 8 * 1024)
                ? 1
                : QUEUE)) {
      Batch batch = new Batch();
      // An empty message only removes a retained one.
      some.stream()
          .filter(arrival -> arrival.payload().hasRemaining())
          .map(this::item)
          .forEach(batch::add);
      inlet.commit(batch);
      subscriber.acknowledge(some);
    }
    return 200;
  }

  @Override
  public void whileFull(Inlet inlet) {
    noteLostSession(inlet);
  }

  private void noteLostSession(Inlet inlet) {
    if (newSession.getAndSet(false) && inlet.cursor(Cursor.class).isPresent()) {
      inlet.commit(
          new Batch()
              .gap(
                  null,
                  null,
                  "The broker has lost the session, and with it any messages that it held for the"
                      + " agent."));
    }
  }

  private void subscribe(Subscriber subscriber, Inlet inlet) throws IOException {
    Optional<String> earlier = inlet.cursor(Cursor.class).map(Cursor::subscribed);
    Optional<String> refusal = subscriber.subscribe(filter, earlier);
    if (refusal.isPresent()) {
      throw new IOException(refusal.get());
    }
    if (!earlier.equals(Optional.of(filter))) {
      inlet.commit(new Batch().cursor(new Cursor(filter)));
    }
    subscribed = subscriber;
  }

  private Item item(Session.Arrival arrival) {
    String place = "A message on " + arrival.topic();
    String text = UTF_8.decode(arrival.payload().duplicate()).toString();
    return text.indexOf('\uFFFD') >= 0
        ? Item.unreadable(arrival.topic() + text, text, place + ": It is not UTF-8 text.")
        : shape.read(text, place, Map.of("topic", arrival.topic()));
  }

  @Override
  public void close() {
    dialer.close();
  }
}
