package linetally.agent.adapter.mqtt;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.function.IntConsumer;
import linetally.agent.support.Clocks;
import org.apache.commons.io.input.BoundedInputStream;

/**
 * Stands between the broker and Paho, in both protocol versions. Paho's reader dies of some legal
 * packets, and holds a packet of any size in memory. So each packet is read here, and Paho gets its
 * {@linkplain PlainPackets plain form}. One that is garbled ends the connection.
 */
final class PacketGuard extends InputStream {
  /** How long a packet may pause in its middle. */
  private static final long PATIENCE = 30_000;

  private final InputStream in;
  private final PlainPackets packets;
  private final IntConsumer beforeMessage;
  private final DataInputStream rest = new DataInputStream(new Patient());
  private ByteBuffer next = ByteBuffer.allocate(0);

  /**
   * Wraps a connection's input.
   *
   * @param beforeMessage told a message's length before it is read. It may wait.
   */
  PacketGuard(InputStream in, boolean version5, IntConsumer beforeMessage) {
    this.beforeMessage = beforeMessage;
    this.in = in;
    this.packets = new PlainPackets(version5);
  }

  @Override
  public int read() throws IOException {
    return Byte.toUnsignedInt(packet().get());
  }

  @Override
  public int read(byte[] into, int offset, int wanted) throws IOException {
    if (wanted == 0) {
      return 0;
    }
    int count = Math.min(wanted, packet().remaining());
    next.get(into, offset, count);
    return count;
  }

  /** Paho's read timeout gets through only between packets, where it expects one. */
  private ByteBuffer packet() throws IOException {
    if (!next.hasRemaining()) {
      // An idle connection must not keep its last message.
      next = ByteBuffer.allocate(0);
      int header = in.read();
      if (header < 0) {
        throw closed();
      }
      int length = PlainPackets.readLength(rest);
      if (header >> 4 == PlainPackets.PUBLISH) {
        beforeMessage.accept(length);
      }
      InputStream body =
          BoundedInputStream.builder().setInputStream(rest).setMaxCount(length).get();
      try {
        next = ByteBuffer.wrap(packets.read(header, new DataInputStream(body)));
      } catch (EOFException e) {
        throw PlainPackets.garbled("a packet ends too soon");
      }
    }
    return next;
  }

  private static IOException closed() {
    return new IOException("the broker closed the connection");
  }

  @Override
  public int available() throws IOException {
    return next.remaining() + in.available();
  }

  /** Reads inside a packet. */
  private final class Patient extends InputStream {
    private final byte[] one = new byte[1];

    @Override
    public int read() throws IOException {
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int wanted) throws IOException {
      for (long since = 0; ; ) {
        try {
          int count = in.read(into, offset, wanted);
          if (count < 0) {
            throw closed();
          }
          return count;
        } catch (SocketTimeoutException e) {
          since = since == 0 ? Clocks.SYSTEM.monotonic() : since;
          if (Clocks.SYSTEM.monotonic() - since > PATIENCE) {
            throw new IOException("the broker stopped in the middle of a packet", e);
          }
        }
      }
    }
  }
}
