package linetally.agent.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import linetally.agent.delivery.Causes;
import linetally.agent.delivery.Dialer;
import linetally.agent.delivery.Link;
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

  private static final long TIMEOUT = 10_000;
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

  private volatile Runnable wake = () -> {};

  public MqttSource(String name, MqttBroker broker, Section section, ZoneId plantZone) {
    this.broker = broker;
    this.clientId = broker.clientId() + "-in-" + name.replace('/', '.');
    this.filter = section.get("topic").as(MqttSource::checkedFilter);
    this.shape = new RecordShape(section, plantZone);
    this.dialer = new Dialer<>(name, this::connect);
  }

  private static String checkedFilter(String text) {
    if (text.isEmpty() || !text.matches("((\\+|[^/+#\\p{Cc}]*)/)*(\\+|#|[^/+#\\p{Cc}]*)")) {
      throw new IllegalArgumentException("+ must be a whole level, and # the whole last one");
    }
    return text;
  }

  private Subscriber connect() throws Dialer.Unreachable {
    Subscriber subscriber = null;
    try {
      subscriber = new Subscriber();
      if (!subscriber.session.connect(TIMEOUT).sessionPresent()) {
        newSession.set(true);
      }
      wake.run();
      return subscriber;
    } catch (IOException e) {
      if (subscriber != null) {
        subscriber.end();
        subscriber.release();
      }
      throw broker.unreachable(e);
    }
  }

  /** A member of a shared subscription would take messages away from the others. */
  @Override
  public List<String> check() {
    try {
      int code =
          filter.startsWith("$") ? 1 : broker.visit(session -> session.subscribe(filter, TIMEOUT));
      return code == 1 ? List.of() : List.of(refusal(code));
    } catch (IOException e) {
      return List.of(String.valueOf(e.getMessage()));
    }
  }

  private String refusal(int code) {
    return "the broker %s topic %s. Check its access rules and its settings."
        .formatted(
            code == 0
                ? "allows only QoS 0, which loses messages, for"
                : "refused (code 0x%02X) the".formatted(code),
            filter);
  }

  @Override
  public void onNews(Runnable listener) {
    wake = listener;
  }

  @Override
  public long poll(Inlet inlet) throws IOException {
    Subscriber subscriber = dialer.connection();
    if (subscriber == null) {
      throw new IOException(
          dialer.otherwise() instanceof Link.Down down
              ? down.cause()
              : "the connection to the broker is not up yet.");
    }
    if (!subscriber.subscribed) {
      subscribe(subscriber, inlet);
    }
    List<Session.Arrival> arrivals = new ArrayList<>();
    subscriber.queue.drainTo(arrivals);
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
      try {
        for (Session.Arrival arrival : some) {
          if (arrival.id() != 0) {
            subscriber.session.acknowledge(arrival.id());
          }
        }
      } catch (IOException | RuntimeException e) {
        // The broker delivers them again, and they are repeats then. The rest are still committed.
        subscriber.end();
      }
    }
    return subscriber.refusal == null ? 200 : refused(subscriber);
  }

  private static long refused(Subscriber subscriber) throws IOException {
    subscriber.subscribed = false;
    throw new IOException(subscriber.refusal);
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
    noteLostSession(inlet);
    Optional<Cursor> cursor = inlet.cursor(Cursor.class);
    // A session's waiting messages come first, and Paho reads no further while its queue is full.
    if (!subscriber.queue.isEmpty()) {
      return;
    }
    try {
      int code = subscriber.session.subscribe(filter, TIMEOUT);
      subscriber.refusal = code == 1 ? null : refusal(code);
      if (cursor.isPresent() && !cursor.get().subscribed().equals(filter)) {
        subscriber.session.unsubscribe(cursor.get().subscribed(), TIMEOUT);
      }
    } catch (IOException | RuntimeException e) {
      subscriber.end();
      throw new IOException(
          "subscribing to "
              + filter
              + " failed ("
              + Causes.of(e)
              + "). Check the broker's access rules.",
          e);
    }
    if (subscriber.refusal == null && !cursor.equals(Optional.of(new Cursor(filter)))) {
      inlet.commit(new Batch().cursor(new Cursor(filter)));
    }
    subscriber.subscribed = true;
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

  /**
   * One connection. An acknowledgement is valid only on the connection that its message came by.
   */
  private final class Subscriber implements Dialer.Connection {
    final BlockingQueue<Session.Arrival> queue = new ArrayBlockingQueue<>(QUEUE);
    final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    final Sockets sockets = new Sockets(broker);
    final Session session = Session.create(broker, clientId, sockets, cause -> end(), this::arrive);

    boolean subscribed;
    @Nullable String refusal;

    Subscriber() throws IOException {}

    /** Waiting here is the back-pressure. */
    private void arrive(Session.Arrival arrival) {
      while (!queue.offer(arrival) && !ended.isDone()) {
        wake.run();
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(1));
      }
      wake.run();
    }

    void end() {
      sockets.cut();
      ended.complete(true);
    }

    @Override
    public CompletableFuture<?> ended() {
      return ended;
    }

    @Override
    public void release() {
      session.closeSoon(!ended.isDone());
      end();
    }
  }
}
