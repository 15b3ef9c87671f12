package linetally.agent.adapter.mqtt;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import linetally.agent.event.EventForm;

/**
 * Cuts an oversized packet short before Paho, which would hold all of it in memory, reads it. What
 * is left is still too large for an event, so it is kept as unreadable and acknowledged. A read may
 * time out at any point, and go on later.
 */
final class BoundedPackets extends InputStream {
  /** Room for the longest topic, and for more than the largest event. */
  static final int MAX_BODY = 2 * EventForm.MAX_BYTES;

  private final InputStream in;
  private final ByteBuffer header = ByteBuffer.allocate(5).limit(0);
  private int type = -1;
  private int length;
  private int shift;
  private int toPass;
  private long toDrop;

  BoundedPackets(InputStream in) {
    this.in = in;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] into, int offset, int wanted) throws IOException {
    if (wanted == 0) {
      return 0;
    }
    if (!header.hasRemaining() && toPass == 0) {
      nextHeader();
    }
    if (header.hasRemaining()) {
      into[offset] = header.get();
      return 1;
    }
    int count = in.read(into, offset, Math.min(wanted, toPass));
    toPass -= Math.max(0, count);
    return count;
  }

  private void nextHeader() throws IOException {
    for (; toDrop > 0; toDrop--) {
      next();
    }
    type = type < 0 ? next() : type;
    for (int part = 0x80; part >= 0x80; shift += 7) {
      if (shift > 21) {
        throw new IOException("The broker sent something that is not MQTT");
      }
      part = next();
      length |= (part & 0x7F) << shift;
    }
    toPass = Math.min(length, MAX_BODY);
    toDrop = (long) length - toPass;
    header.clear().put((byte) type);
    int rest = toPass;
    do {
      header.put((byte) ((rest & 0x7F) | (rest > 0x7F ? 0x80 : 0)));
      rest >>= 7;
    } while (rest > 0);
    header.flip();
    type = -1;
    length = 0;
    shift = 0;
  }

  private int next() throws IOException {
    int value = in.read();
    if (value < 0) {
      throw new EOFException("the broker closed the connection");
    }
    return value;
  }

  @Override
  public int available() throws IOException {
    return header.remaining() + in.available();
  }
}
