package linetally.agent.adapter.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Bytes;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import linetally.agent.event.EventForm;
import org.apache.commons.io.input.BoundedInputStream;

/**
 * Rewrites the packets of one connection so that Paho can read them all. It leaves out the
 * properties that the agent does not use, brings numbers into the range that Paho reads, and moves
 * a message's topic into its payload, where Paho does not look. The numbers are those of MQTT 5.
 */
final class PlainPackets {
  /**
   * A larger payload is cut here. It is still too large for an event, so it is held as unreadable.
   */
  static final int MAX_PAYLOAD = 2 * EventForm.MAX_BYTES;

  private static final int CONNACK = 2;
  static final int PUBLISH = 3;
  private static final int PUBACK = 4;
  private static final int SUBACK = 9;
  private static final int UNSUBACK = 11;
  private static final int PINGRESP = 13;
  private static final int DISCONNECT = 14;
  private static final int MAX_PACKET = 268_435_455;

  private final boolean version5;
  private boolean connected;

  PlainPackets(boolean version5) {
    this.version5 = version5;
  }

  /** Reads a packet's body to its end, and returns the whole packet for Paho. */
  byte[] read(int header, DataInputStream body) throws IOException {
    int type = header >> 4;
    if (connected == (type == CONNACK) || (type != PUBLISH && (header & 15) != 0)) {
      throw garbled("a packet starts with 0x%02X".formatted(header));
    }
    connected = true;
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    switch (type) {
      case CONNACK -> connack(body, out);
      case PUBLISH -> publish(header >> 1 & 3, body, out);
      case PUBACK, SUBACK, UNSUBACK -> acknowledgement(type, body, out);
      case DISCONNECT ->
          throw new IOException(
              "the broker disconnected with code 0x%02X".formatted(Math.max(0, body.read())));
      case PINGRESP -> {}
      default -> throw garbled("a packet starts with 0x%02X".formatted(header));
    }
    skipRest(body);
    return withLength(new byte[] {(byte) header}, out.toByteArray());
  }

  private void connack(DataInputStream body, ByteArrayDataOutput out) throws IOException {
    out.write(body.readUnsignedByte() & 1);
    out.write(body.readUnsignedByte());
    if (!version5) {
      return;
    }
    // A broker that knows only 3.1.1 refuses in that version, with no properties.
    int first = body.read();
    ByteArrayDataOutput kept = ByteStreams.newDataOutput();
    DataInputStream all =
        new DataInputStream(
            BoundedInputStream.builder()
                .setInputStream(body)
                .setMaxCount(first < 0 ? 0 : readLength(first, body))
                .get());
    for (int property = all.read(); property >= 0; property = all.read()) {
      term(property, all, kept);
    }
    out.write(withLength(new byte[0], kept.toByteArray()));
  }

  /** Section 3.2.2.3. Topic aliases are left out too, so that Paho always sends the topic. */
  private static void term(int property, DataInputStream in, ByteArrayDataOutput kept)
      throws IOException {
    switch (property) {
      case 0x21, 0x13 -> {
        int value = in.readUnsignedShort();
        if (property == 0x21 && value == 0) {
          throw garbled("its Receive Maximum is 0");
        }
        // Paho reads Receive Maximum and Server Keep Alive with a sign.
        kept.write(property);
        kept.writeShort(Math.min(value, Short.MAX_VALUE));
      }
      case 0x27 -> {
        long size = Integer.toUnsignedLong(in.readInt());
        if (size == 0) {
          throw garbled("its Maximum Packet Size is 0");
        }
        kept.write(property);
        kept.writeInt((int) Math.min(size, MAX_PACKET));
      }
      case 0x24 -> {
        kept.write(property);
        kept.write(Math.min(1, in.readUnsignedByte()));
      }
      case 0x25, 0x28, 0x29, 0x2A -> in.skipNBytes(1);
      case 0x22 -> in.skipNBytes(2);
      case 0x11 -> in.skipNBytes(4);
      case 0x12, 0x15, 0x16, 0x1A, 0x1C, 0x1F -> in.skipNBytes(in.readUnsignedShort());
      case 0x26 -> {
        in.skipNBytes(in.readUnsignedShort());
        in.skipNBytes(in.readUnsignedShort());
      }
      default -> throw garbled("its answer has the property 0x%02X".formatted(property));
    }
  }

  private void publish(int qos, DataInputStream body, ByteArrayDataOutput out) throws IOException {
    byte[] topic = new byte[body.readUnsignedShort()];
    body.readFully(topic);
    out.writeUTF("t");
    if (qos > 1) {
      throw garbled("a message has a higher QoS than was asked for");
    }
    if (qos == 1) {
      out.writeShort(packetId(body));
    }
    skipProperties(body, out);
    out.writeShort(topic.length);
    out.write(topic);
    out.write(body.readNBytes(MAX_PAYLOAD));
  }

  /** Takes the topic out of a payload that {@link #publish} has made. */
  static ReceivedMessage message(int id, byte[] packed, boolean retained, boolean again) {
    int length = Short.toUnsignedInt(ByteBuffer.wrap(packed).getShort());
    byte[] payload = Arrays.copyOfRange(packed, 2 + length, packed.length);
    return new ReceivedMessage(
        id, new String(packed, 2, length, UTF_8), ByteBuffer.wrap(payload), retained, again);
  }

  /** The agent asks for one topic at a time, so each answer has one code. */
  private void acknowledgement(int type, DataInputStream body, ByteArrayDataOutput out)
      throws IOException {
    out.writeShort(packetId(body));
    if (type == PUBACK && version5) {
      out.write(new byte[] {(byte) Math.max(0, body.read()), 0});
    } else if (type == SUBACK || (type == UNSUBACK && version5)) {
      skipProperties(body, out);
      out.write(body.readUnsignedByte());
    }
  }

  private static int packetId(DataInputStream body) throws IOException {
    int id = body.readUnsignedShort();
    if (id == 0) {
      throw garbled("a packet has the id 0");
    }
    return id;
  }

  private void skipProperties(DataInputStream body, ByteArrayDataOutput out) throws IOException {
    if (version5) {
      body.skipNBytes(readLength(body));
      out.write(0);
    }
  }

  private static void skipRest(DataInputStream body) throws IOException {
    if (body.read() >= 0) {
      ByteStreams.exhaust(body);
    }
  }

  static int readLength(DataInputStream in) throws IOException {
    return readLength(in.readUnsignedByte(), in);
  }

  /** Section 1.5.5. */
  private static int readLength(int first, DataInputStream in) throws IOException {
    int length = first & 0x7F;
    for (int part = first, shift = 7; part >= 0x80; shift += 7) {
      if (shift > 21) {
        throw garbled("a length has more than four bytes");
      }
      part = in.readUnsignedByte();
      length |= (part & 0x7F) << shift;
    }
    return length;
  }

  private static byte[] withLength(byte[] before, byte[] bytes) {
    ByteArrayDataOutput length = ByteStreams.newDataOutput(4);
    int rest = bytes.length;
    do {
      length.write((rest & 0x7F) | (rest > 0x7F ? 0x80 : 0));
      rest >>= 7;
    } while (rest > 0);
    return Bytes.concat(before, length.toByteArray(), bytes);
  }

  static IOException garbled(String what) {
    return new IOException("the broker sent something that is not MQTT: " + what);
  }
}
