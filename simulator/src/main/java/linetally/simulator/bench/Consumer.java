package linetally.simulator.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.HexFormat;
import linetally.simulator.plant.Background;
import linetally.simulator.plant.ReferenceStore;
import linetally.simulator.plant.Write;
import org.slf4j.LoggerFactory;

/**
 * Subscribes at QoS 1, and puts each message into the store. It speaks the four packets of MQTT 5
 * that this takes by itself, because Paho's reading of them took a seventh of the two cores.
 */
final class Consumer implements AutoCloseable {
  private static final int PUBLISH = 3;

  /** A clean session with no keep-alive and the id "c"; then the filter "ulm/#". */
  private static final byte[] HELLO =
      HexFormat.of()
          .parseHex("100e00044d51545405020000000001" + "63" + "820b0001000005756c6d2f2301");

  /** With two, each event becomes a case. */
  volatile int copies = 1;

  private final Socket socket;
  private final DataInputStream in;
  private final DataOutputStream out;

  Consumer(int port, ReferenceStore store) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    in =
        new DataInputStream(
            new BufferedInputStream(
                new FilterInputStream(socket.getInputStream()) {
                  @Override
                  public int read(byte[] into, int offset, int length) throws IOException {
                    // The acknowledgements go out together, before each wait.
                    out.flush();
                    return super.read(into, offset, length);
                  }
                },
                64 * 1024));
    out.write(HELLO);
    // The answers to those two.
    take(store);
    take(store);
    Background.thread(
            () -> {
              try {
                while (true) {
                  take(store);
                }
              } catch (IOException e) {
                LoggerFactory.getLogger(Consumer.class).debug("The consumer has ended", e);
              }
            })
        .start();
  }

  private void take(ReferenceStore store) throws IOException {
    int type = in.readUnsignedByte() >> 4;
    DataInputStream packet =
        new DataInputStream(new ByteArrayInputStream(in.readNBytes(length(in))));
    if (type == PUBLISH) {
      String topic = packet.readUTF();
      int id = packet.readUnsignedShort();
      packet.skipNBytes(length(packet));
      String payload = new String(packet.readAllBytes(), UTF_8);
      for (int i = 0; i < copies; i++) {
        store.add(Write.ofMessage(topic, payload));
      }
      out.writeInt(0x4002_0000 | id);
    }
  }

  private static int length(DataInputStream from) throws IOException {
    int part = from.readUnsignedByte();
    return part < 0x80 ? part : (part & 0x7F) | (length(from) << 7);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
