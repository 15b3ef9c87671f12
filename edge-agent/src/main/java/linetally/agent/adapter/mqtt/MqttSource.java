package linetally.agent.adapter.mqtt;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import linetally.agent.adapter.common.Reconnector;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.Source;
import linetally.agent.adapter.spi.SourceSettings;
import linetally.agent.event.EventForm;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.record.RecordMapping;

/** A persistent subscription to the messages of devices. */
public final class MqttSource implements Source {
  public static final List<String> KEYS =
      Stream.concat(RecordMapping.KEYS.stream(), Stream.of("connection", "topic", "broker-queue"))
          .toList();

  private final MqttBroker broker;
  private final String clientId;
  private final MessagePoller poller;
  private final Reconnector<Subscriber> reconnector;
  private volatile Runnable wake = () -> {};

  record Settings(String name, MqttBroker broker, MessagePoller.Settings messages)
      implements SourceSettings {
    @Override
    public Source open(SharedConnections shared) {
      return new MqttSource(name, broker, new MessagePoller(messages));
    }
  }

  private MqttSource(String name, MqttBroker broker, MessagePoller poller) {
    this.broker = broker;
    this.clientId = broker.clientId() + "-in-" + name.replace('/', '.');
    this.poller = poller;
    this.reconnector = new Reconnector<>(this::connect);
  }

  private Subscriber connect() throws Reconnector.Unreachable {
    if (!poller.mayConnect()) {
      wake.run();
      throw new Reconnector.Unreachable("the connection has ended, and is being made again.");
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
              : broker.check((session, terms) -> session.subscribe(filter, Subscriber.TIMEOUT));
      return Subscriber.refusal(code, filter).stream().toList();
    } catch (IOException e) {
      return List.of(String.valueOf(e.getMessage()));
    }
  }

  /**
   * Reads a file as one message, or listens with a session of its own, which takes nothing away.
   */
  @Override
  public List<SourceBatch> sample(Sampling sampling) throws IOException {
    Path file = sampling.file();
    String filter = poller.filter().replaceFirst("^\\$share/[^/]+/", "");
    List<ReceivedMessage> messages =
        file == null
            ? broker.listen(filter, sampling.patience())
            : List.of(
                new ReceivedMessage(
                    1,
                    filter.replaceAll("[+#]", "device"),
                    ByteBuffer.wrap(firstBytes(file)),
                    false,
                    false));
    List<SourceBatch> batches = new ArrayList<>();
    for (ReceivedMessage message : messages) {
      SourceBatch batch = new SourceBatch().mayBeOld();
      new MessageRecords(mapping())
          .read(message, 0)
          .records()
          .forEach(record -> batch.add(record, batches.size() + 1L));
      batches.add(batch);
    }
    return batches;
  }

  /** As much as shows that it is too large. */
  private static byte[] firstBytes(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return in.readNBytes(2 * EventForm.MAX_BYTES);
    }
  }

  @Override
  public boolean neverHas(String field) {
    return mapping().steps().neverGives(field);
  }

  @Override
  public void onNews(Runnable listener) {
    wake = listener;
  }

  @Override
  public long poll(SourceContext context) throws IOException {
    return poller.poll(context, reconnector::live);
  }

  @Override
  public void whileFull(SourceContext context) {
    poller.whileFull(context);
  }

  @Override
  public RecordMapping mapping() {
    return poller.mapping();
  }

  @Override
  public void close() {
    reconnector.close();
  }
}
