package linetally.agent.adapter.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToIntFunction;
import javax.net.ServerSocketFactory;
import linetally.agent.support.Async;
import org.slf4j.LoggerFactory;

/** Speaks just enough MQTT to answer as a test tells it to, and keeps every packet that it gets. */
final class ScriptedBroker implements AutoCloseable {
  static final int SILENCE = -1;
  static final int DISCONNECT = -2;

  record Publish(int connection, int flags, String topic, String payload) {}

  final List<Publish> publishes = new CopyOnWriteArrayList<>();
  final List<ByteBuffer> connects = new CopyOnWriteArrayList<>();
  final List<String> contentTypes = new CopyOnWriteArrayList<>();
  final AtomicInteger open = new AtomicInteger();
  private final ServerSocket listener;

  /** The reason code of the CONNACK, or {@link #SILENCE}. */
  volatile int connectCode;

  /** The properties of the CONNACK, in hexadecimal. */
  volatile String terms = "";

  volatile ToIntFunction<Publish> answers = publish -> 0;

  ScriptedBroker(ServerSocketFactory sockets) throws IOException {
    listener = sockets.createServerSocket(0, 50, InetAddress.getLoopbackAddress());
    Async.daemon(
            "scripted-broker",
            () -> {
              try {
                while (true) {
                  Socket socket = listener.accept();
                  Async.daemon("scripted-connection", () -> serve(socket)).start();
                }
              } catch (IOException e) {
                LoggerFactory.getLogger(ScriptedBroker.class).debug("Closed", e);
              }
            })
        .start();
  }

  int port() {
    return listener.getLocalPort();
  }

  private void serve(Socket socket) {
    open.incrementAndGet();
    try (socket) {
      socket.setTcpNoDelay(true);
      DataInputStream in = new DataInputStream(socket.getInputStream());
      in.readByte();
      ByteBuffer connect = body(in);
      connects.add(connect);
      int number = connects.size();
      boolean version5 = connect.get(6) == 5;
      if (connectCode != SILENCE) {
        write(
            socket,
            version5
                ? "20%02x00%02x%02x%s"
                    .formatted(3 + terms.length() / 2, connectCode, terms.length() / 2, terms)
                : "200200%02x".formatted(connectCode));
      }
      for (int header = in.readUnsignedByte(); header >> 4 == 3; header = in.readUnsignedByte()) {
        ByteBuffer body = body(in);
        byte[] name = new byte[Short.toUnsignedInt(body.getShort())];
        short id = body.get(name).getShort();
        String topic = new String(name, UTF_8);
        byte[] properties = new byte[version5 ? body.get() : 0];
        body.get(properties);
        if (version5 && properties[0] == 0x03) {
          contentTypes.add(new String(properties, 3, properties.length - 3, UTF_8));
        }
        Publish publish = new Publish(number, header & 15, topic, UTF_8.decode(body).toString());
        publishes.add(publish);
        int code = answers.applyAsInt(publish);
        if (code == DISCONNECT) {
          return;
        }
        if (code != SILENCE) {
          write(
              socket, code == 0 ? "4002%04x".formatted(id) : "4004%04x%02x00".formatted(id, code));
        }
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(ScriptedBroker.class).debug("A connection ended", e);
    } finally {
      open.decrementAndGet();
    }
  }

  private static ByteBuffer body(DataInputStream in) throws IOException {
    int length = 0;
    for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
      next = in.readUnsignedByte();
      length += (next & 0x7F) << shift;
    }
    return ByteBuffer.wrap(in.readNBytes(length));
  }

  private static void write(Socket socket, String hex) throws IOException {
    socket.getOutputStream().write(HexFormat.of().parseHex(hex));
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
