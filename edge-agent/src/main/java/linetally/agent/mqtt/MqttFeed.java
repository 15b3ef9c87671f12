package linetally.agent.mqtt;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import linetally.agent.delivery.Reconnector;
import linetally.agent.receiver.Feed;
import linetally.agent.receiver.Message;
import linetally.agent.settings.Setting;
import org.jspecify.annotations.Nullable;

/** The receiver's persistent subscription. */
public final class MqttFeed implements Feed {
  /** What one commit can take. A broker may allow less. */
  private static final int WINDOW = 1_000;

  private final String filter;
  private final Semaphore news = new Semaphore(0);
  private final Reconnector<Subscriber> reconnector;
  private @Nullable Subscriber asked;

  /** What is wrong with the subscription, or nothing. */
  private CompletableFuture<Optional<String>> subscription = new CompletableFuture<>();

  public MqttFeed(MqttBroker broker, Setting topic) {
    this.filter = topic.as(Subscriber::checkedFilter);
    this.reconnector =
        new Reconnector<>(
            "receiver",
            () ->
                Subscriber.connect(
                    broker, broker.clientId() + "--receiver", WINDOW, news::release));
  }

  @Override
  public Batch take() throws IOException {
    Subscriber subscriber = reconnector.live();
    if (!subscriber.equals(asked)) {
      asked = subscriber;
      subscription = subscriber.subscribe(filter, Optional.empty());
    }
    Optional<String> fault =
        subscription.getNow(Optional.of("the subscription is not confirmed yet."));
    if (fault.isPresent() && !subscriber.hasMessages()) {
      // A refused subscription is tried again on the next connection.
      if (subscription.isDone() && subscription.join().isPresent()) {
        subscriber.end();
      }
      throw new IOException(fault.get());
    }
    news.drainPermits();
    boolean unused =
        subscriber.hasMessages()
            || Uninterruptibles.tryAcquireUninterruptibly(news, Duration.ofMillis(200));
    List<ReceivedMessage> arrivals = subscriber.take();
    return new Batch(
        arrivals.stream()
            .map(arrival -> Message.read(arrival.topic(), arrival.payload().array()))
            .toList(),
        () -> subscriber.acknowledge(arrivals));
  }

  @Override
  public void close() {
    reconnector.close();
  }
}
