package linetally.agent.adapter.mqtt;

import com.fasterxml.jackson.core.JsonPointer;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import linetally.agent.adapter.common.Reconnector;
import linetally.agent.receiver.Feed;
import linetally.agent.receiver.Message;
import linetally.agent.support.Async;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;
import org.jspecify.annotations.Nullable;

/** The receiver's persistent subscription. */
public final class MqttFeed implements Feed {
  /** What one commit can take. A broker may allow less. */
  private static final int WINDOW = 1_000;

  private final String filter;
  private final @Nullable JsonPointer actionId;
  private final Semaphore news = new Semaphore(0);
  private final Reconnector<Subscriber> reconnector;
  private @Nullable Subscriber asked;

  /** What is wrong with the subscription, or nothing. */
  private CompletableFuture<Optional<String>> subscription = new CompletableFuture<>();

  /** What the receiver subscribes to, and where a site's own payload has the action id. */
  public record Settings(MqttBroker broker, String filter, @Nullable JsonPointer actionId) {
    public static Settings read(MqttBroker broker, Section receive) {
      return new Settings(
          broker,
          receive.get("topic").as(Subscriber::checkedFilter),
          receive.find("action-id").map(Setting::pointer).orElse(null));
    }
  }

  public MqttFeed(Settings settings) {
    MqttBroker broker = settings.broker();
    this.filter = settings.filter();
    this.actionId = settings.actionId();
    this.reconnector =
        new Reconnector<>(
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
    if (!subscriber.hasMessages()) {
      Async.await(news, 200);
    }
    List<ReceivedMessage> messages = subscriber.take();
    return new Batch(
        messages.stream()
            .map(arrival -> Message.read(arrival.topic(), arrival.payload().array(), actionId))
            .toList(),
        () -> subscriber.acknowledge(messages));
  }

  @Override
  public void close() {
    reconnector.close();
  }
}
