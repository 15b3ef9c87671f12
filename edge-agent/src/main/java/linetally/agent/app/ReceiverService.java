package linetally.agent.app;

import com.google.common.collect.ImmutableMap;
import java.io.IOException;
import java.net.URI;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import linetally.agent.adapter.mqtt.MqttFeed;
import linetally.agent.operation.maintenance.Metrics;
import linetally.agent.receiver.EventTable;
import linetally.agent.receiver.Receiver;
import linetally.agent.support.Words;
import linetally.agent.web.api.ReceiverCalls;
import linetally.agent.web.server.Listener;

/** A running receiver, with its health and metrics. */
public final class ReceiverService implements Service {
  private final Receiver receiver;
  private final Listener listener;

  /**
   * Starts it. Neither the broker nor the database has to be reachable for that.
   *
   * @param administrator given the DDL if the tables cannot be created
   */
  public ReceiverService(ReceiverSettings settings, Consumer<String> administrator)
      throws IOException {
    receiver = new Receiver(new MqttFeed(settings.feed()), settings.schema().open(administrator));
    Metrics metrics = new Metrics();
    for (EventTable.Result result : EnumSet.complementOf(EnumSet.of(EventTable.Result.UNDECIDED))) {
      metrics
          .with("result", Words.of(result))
          .counter(
              "receiver.messages", "Messages by what became of them", () -> receiver.count(result));
    }
    Map<String, Supplier<String>> faults =
        ImmutableMap.of("broker", receiver.broker()::fault, "database", receiver.database()::fault);
    for (var end : faults.entrySet()) {
      Supplier<Number> up = () -> end.getValue().get().isEmpty() ? 1 : 0;
      metrics.with("end", end.getKey()).gauge("receiver.up", "1 while this end works", up);
    }
    ReceiverCalls calls = new ReceiverCalls(faults, metrics::scrape, settings.token());
    listener = new Listener(settings.listen(), settings.tls(), List.of(calls));
    receiver.start();
  }

  @Override
  public URI url() {
    return listener.url();
  }

  @Override
  public boolean progressed() {
    return receiver.progressed();
  }

  @Override
  public CompletableFuture<Throwable> failure() {
    return receiver.failure();
  }

  @Override
  public void close() {
    receiver.close();
    listener.close();
  }
}
