package linetally.agent.adapter.mqtt;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.primitives.Bytes;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import linetally.agent.Events;
import linetally.agent.adapter.common.Reconnector;
import linetally.agent.rules.SendResult;
import linetally.agent.support.Async;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real Paho clients, fed by a seeded generator. {@code -Dseeds} takes more connections. */
class PacketGuardTest {
  private static final int SEEDS = Integer.getInteger("seeds", 12);

  @TempDir Path folder;
  private final ServerSocket listener = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
  private Socket socket;

  PacketGuardTest() throws IOException {}

  @AfterEach
  void stop() throws IOException {
    listener.close();
  }

  private <T> T connect(Packets packets, Reconnector.Connect<T> client) throws Exception {
    Future<T> connecting = Async.start("client", client::connect);
    socket = listener.accept();
    socket.setSoTimeout(20_000);
    socket.setTcpNoDelay(true);
    expect(1);
    socket.getOutputStream().write(packets.connack());
    return connecting.get(20, SECONDS);
  }

  private MqttBroker broker(boolean version5) throws IOException {
    String yaml =
        "url: tcp://127.0.0.1:%d\nversion: %s"
            .formatted(listener.getLocalPort(), version5 ? "5" : "3.1.1");
    return MqttBroker.read("broker", Events.section(folder, yaml), "pc1");
  }

  private Subscriber subscriber(Packets packets) throws Exception {
    MqttBroker broker = broker(packets.version5());
    return connect(packets, () -> Subscriber.connect(broker, "pc1", 100, () -> {}));
  }

  /** The body of the client's next packet, which must be of this type. */
  private byte[] expect(int type) throws IOException {
    DataInputStream in = new DataInputStream(socket.getInputStream());
    assertThat(in.readUnsignedByte() >> 4).isEqualTo(type);
    return in.readNBytes(PlainPackets.readLength(in));
  }

  private static List<ReceivedMessage> take(Subscriber subscriber) {
    return await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(1))
        .until(subscriber::take, some -> !some.isEmpty());
  }

  private void assertDelivered(
      Subscriber subscriber, Packets packets, String topic, int id, byte[] payload)
      throws IOException {
    socket.getOutputStream().write(packets.publish(topic, id, payload));
    List<ReceivedMessage> got = take(subscriber);
    assertThat(got).hasSize(1);
    assertThat(got.get(0).topic()).isEqualTo(topic);
    assertThat(got.get(0).payload())
        .isEqualTo(ByteBuffer.wrap(payload, 0, Math.min(payload.length, PlainPackets.MAX_PAYLOAD)));
    subscriber.acknowledge(got);
    if (id != 0) {
      assertThat(ByteBuffer.wrap(expect(4)).getShort()).isEqualTo((short) id);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyLegalPacketReachesASubscriber(boolean version5) throws Exception {
    for (int seed = 0; seed < SEEDS; seed++) {
      Packets packets = new Packets(new SplittableRandom(seed), version5);
      Subscriber subscriber = subscriber(packets);
      CompletableFuture<Optional<String>> fault = subscriber.subscribe("#", Optional.empty());
      socket.getOutputStream().write(packets.answer(8, Arrays.copyOf(expect(8), 2)));
      assertThat(fault.get(20, SECONDS)).isEmpty();
      for (int id : new int[] {0, 1, 32_767, 32_768, 65_535}) {
        assertDelivered(
            subscriber,
            packets,
            packets.topic('\r', 0xFF08, 0x1F529),
            id,
            packets.bytes(seed == 0 ? 600_000 : packets.length()));
      }
      CompletableFuture<?> trip = subscriber.roundTrip();
      socket.getOutputStream().write(packets.answer(10, Arrays.copyOf(expect(10), 2)));
      trip.get(20, SECONDS);
      close(subscriber);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTopicMayHaveAnyCharacter(boolean version5) throws Exception {
    Packets packets = new Packets(new SplittableRandom(1), version5);
    Subscriber subscriber = subscriber(packets);
    for (int from = 0; from <= Character.MAX_CODE_POINT; from += 16_000) {
      int[] some =
          IntStream.range(from, Math.min(from + 16_000, Character.MAX_CODE_POINT + 1))
              .filter(c -> Character.getType(c) != Character.SURROGATE)
              .toArray();
      assertDelivered(subscriber, packets, packets.topic(some), 7, packets.bytes(3));
    }
    close(subscriber);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyLegalAnswerReachesAPublisher(boolean version5) throws Exception {
    for (int seed = 0; seed < SEEDS; seed++) {
      Packets packets = new Packets(new SplittableRandom(seed), version5);
      MqttBroker broker = broker(version5);
      String topic =
          "x".repeat(Math.max(1, seed < 3 ? 32_767 + seed * seed * 8_192 : packets.length()));
      Publisher publisher =
          connect(
              packets,
              () ->
                  Publisher.connect(
                      broker,
                      "pc1",
                      20_000,
                      event ->
                          new MqttTarget.Message(topic, "text/plain", ByteBuffer.allocate(1))));
      CompletableFuture<SendResult> result = publisher.send(List.of(Events.part(1).event())).get(0);
      byte[] id = Arrays.copyOfRange(expect(3), 2 + topic.length(), 4 + topic.length());
      socket.getOutputStream().write(packets.answer(3, id));
      assertThat(result.get(20, SECONDS).kind()).isEqualTo(SendResult.Kind.ACCEPTED);
      close(publisher);
    }
  }

  /** The next message flows, or the connection ends. It never stays open and deaf. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void noGarbledPacketBlocksASubscriber(boolean version5) throws Exception {
    for (int seed = 0; seed < 3 * SEEDS; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      Packets packets = new Packets(random, version5);
      Subscriber subscriber = subscriber(packets);
      // The length is true. A false one ends the connection at the guard's deadline.
      byte[] garbled = packets.bytes(2 + random.nextInt(12));
      garbled[0] =
          (byte) ((seed % 16) << 4 | (seed % 16 == 3 || seed % 5 == 0 ? random.nextInt(16) : 0));
      garbled[1] = (byte) (garbled.length - 2);
      // Short, so that it is all written before the client can close the connection.
      byte[] next = HexFormat.of().parseHex("3007" + "00046e657874" + "00");
      socket.getOutputStream().write(Bytes.concat(garbled, next));
      List<String> topics = new ArrayList<>();
      await("seed " + seed)
          .pollInterval(Duration.ofMillis(2))
          .until(
              () -> {
                subscriber.take().forEach(message -> topics.add(message.topic()));
                return topics.contains("next") || subscriber.ended().isDone();
              });
      close(subscriber);
    }
  }

  /** Paho takes its time to stop, so that happens beside the test. */
  private void close(Reconnector.Connection client) throws IOException {
    socket.close();
    Async.daemon("release", client::release).start();
  }
}
