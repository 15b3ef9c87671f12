package linetally.simulator.plant;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Reads MQTT packets on their way, so that a fault can hit one publish and its acknowledgement. */
final class MqttRelay implements TcpRelay.Relay {
  private static final int CONNECT = 1;
  private static final int PUBLISH = 3;
  private static final int PUBACK = 4;
  private static final int MAX_PACKET = 4 * 1024 * 1024;

  private final Faults faults;
  private final Map<Integer, Fault> spoiledReplies = new ConcurrentHashMap<>();
  private volatile boolean version5;

  private interface Bytes {
    int next() throws IOException;
  }

  private record Packet(int header, ByteBuffer body) {
    int type() {
      return header >> 4;
    }
  }

  MqttRelay(Faults faults) {
    this.faults = faults;
  }

  @Override
  public void toServer(TcpRelay.Pair pair) throws IOException {
    DataInputStream in =
        new DataInputStream(new BufferedInputStream(pair.client.getInputStream(), 64 * 1024));
    OutputStream out = new BufferedOutputStream(pair.server.getOutputStream(), 64 * 1024);
    while (true) {
      Packet packet = read(in);
      if (packet.type() == CONNECT) {
        version5 = packet.body().get(2 + packet.body().getShort(0)) == 5;
      }
      boolean acknowledged = packet.type() == PUBLISH && (packet.header() & 0b110) == 0b010;
      if (!acknowledged || passes(packet.body().duplicate(), pair)) {
        write(out, packet);
      }
      if (in.available() == 0) {
        out.flush();
      }
    }
  }

  private boolean passes(ByteBuffer body, TcpRelay.Pair pair) throws IOException {
    if (!faults.anyOn()) {
      return true;
    }
    byte[] topic = new byte[Short.toUnsignedInt(body.getShort())];
    int id = Short.toUnsignedInt(body.get(topic).getShort());
    if (version5) {
      int properties = length(() -> Byte.toUnsignedInt(body.get()));
      body.position(body.position() + properties);
    }
    Write write = Write.ofMessage(new String(topic, UTF_8), UTF_8.decode(body).toString());
    if (faults.hit(Fault.BREAK_CONNECTION, write)) {
      throw new SocketException("The connection breaks at this write");
    }
    if (faults.hit(Fault.LOSE_REQUEST, write)) {
      return false;
    }
    int code =
        faults.hit(Fault.DENY, write)
            ? 0x87
            : faults.hit(Fault.REJECT, write) ? 0x99 : faults.hit(Fault.DROP, write) ? 0 : -1;
    if (code >= 0) {
      reply(pair, acknowledgement(id, code));
      return false;
    }
    Stream.of(Fault.LOSE_REPLY, Fault.ACT_THEN_FAIL)
        .filter(fault -> faults.hit(fault, write))
        .findFirst()
        .ifPresent(fault -> spoiledReplies.put(id, fault));
    return true;
  }

  @Override
  public void toClient(TcpRelay.Pair pair) throws IOException {
    DataInputStream in = new DataInputStream(new BufferedInputStream(pair.server.getInputStream()));
    while (true) {
      Packet packet = read(in);
      int id = packet.type() == PUBACK ? Short.toUnsignedInt(packet.body().getShort(0)) : -1;
      Fault fault = spoiledReplies.remove(id);
      if (fault == null) {
        reply(pair, packet);
      } else if (fault == Fault.ACT_THEN_FAIL) {
        reply(pair, acknowledgement(id, 0x80));
      }
    }
  }

  private Packet acknowledgement(int id, int code) {
    ByteBuffer body = ByteBuffer.allocate(version5 ? 4 : 2).putShort((short) id);
    return new Packet(PUBACK << 4, version5 ? body.put((byte) code) : body);
  }

  private synchronized void reply(TcpRelay.Pair pair, Packet packet) throws IOException {
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    write(whole, packet);
    whole.writeTo(pair.client.getOutputStream());
  }

  private static Packet read(DataInputStream in) throws IOException {
    int header = in.readUnsignedByte();
    int length = length(in::readUnsignedByte);
    if (length > MAX_PACKET) {
      throw new IOException("The packet is larger than 4 MiB");
    }
    byte[] body = new byte[length];
    in.readFully(body);
    return new Packet(header, ByteBuffer.wrap(body));
  }

  private static int length(Bytes in) throws IOException {
    int length = 0;
    for (int shift = 0; shift < 28; shift += 7) {
      int next = in.next();
      length |= (next & 0x7F) << shift;
      if (next < 0x80) {
        return length;
      }
    }
    throw new IOException("Not an MQTT length");
  }

  private static void write(OutputStream out, Packet packet) throws IOException {
    out.write(packet.header());
    int length = packet.body().capacity();
    do {
      out.write((length & 0x7F) | (length > 0x7F ? 0x80 : 0));
      length >>= 7;
    } while (length > 0);
    out.write(packet.body().array());
  }
}
