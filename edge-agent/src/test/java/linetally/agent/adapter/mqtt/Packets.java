package linetally.agent.adapter.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Shorts;
import java.util.SplittableRandom;

/** Makes legal packets of a broker from a seed: every property, awkward lengths, all of Unicode. */
record Packets(SplittableRandom random, boolean version5) {
  private static final int[] LENGTHS = {0, 1, 127, 128, 16_383, 16_384, 32_767, 32_768, 65_535};
  private static final int[] NUMBERS = {1, 255, 32_767, 32_768, 65_535};

  byte[] connack() {
    byte[] properties =
        properties(
            property(0x11, Ints.toByteArray(random.nextInt())),
            property(0x21, number()),
            property(0x24, new byte[] {1}),
            property(0x25, flag()),
            property(0x27, Ints.toByteArray(random.nextInt() | 1 << 20)),
            property(0x12, sized(text())),
            property(0x22, number()),
            property(0x1F, sized(text())),
            userProperty(),
            userProperty(),
            property(0x28, flag()),
            property(0x29, flag()),
            property(0x2A, flag()),
            property(0x13, number()),
            property(0x1A, sized(text())),
            property(0x1C, sized(text())),
            property(0x15, sized(text())),
            property(0x16, sized(bytes(length()))));
    return packet(0x20, new byte[2], properties);
  }

  byte[] publish(String topic, int id, byte[] payload) {
    byte[] properties =
        properties(
            property(0x01, new byte[1]),
            property(0x02, Ints.toByteArray(random.nextInt())),
            property(0x03, sized(text())),
            property(0x08, sized(text())),
            property(0x09, sized(bytes(length()))),
            property(0x0B, variable(1 + random.nextInt(268_435_455))),
            userProperty(),
            userProperty());
    int header = (id == 0 ? 0x30 : 0x32) | random.nextInt(2);
    return packet(
        header,
        sized(topic),
        id == 0 ? new byte[0] : Shorts.toByteArray((short) id),
        properties,
        payload);
  }

  /** The answer to a PUBLISH, a SUBSCRIBE or an UNSUBSCRIBE of the client's. */
  byte[] answer(int type, byte[] id) {
    byte[] properties = properties(property(0x1F, sized(text())), userProperty());
    byte[] success = new byte[version5 ? 1 : 0];
    return switch (type) {
      case 3 -> packet(0x40, id, success, properties);
      case 8 -> packet(0x90, id, properties, new byte[] {1});
      default -> packet(0xB0, id, properties, success);
    };
  }

  /** It starts with these code points, and has any others after them. */
  String topic(int... first) {
    return "t"
        + new String(first, 0, first.length)
        + text(Math.max(0, length() - 1 - 4 * first.length));
  }

  byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  int length() {
    return random.nextInt(3) == 0 ? LENGTHS[random.nextInt(LENGTHS.length)] : random.nextInt(20);
  }

  private String text() {
    return text(length());
  }

  private String text(int bytes) {
    StringBuilder text = new StringBuilder();
    for (int left = bytes; left > 0; ) {
      int c =
          left < 4
              ? 'x'
              : 1 + random.nextInt(random.nextBoolean() ? 0x7F : Character.MAX_CODE_POINT);
      if (Character.getType(c) != Character.SURROGATE) {
        text.appendCodePoint(c);
        left -= Character.toString(c).getBytes(UTF_8).length;
      }
    }
    return text.toString();
  }

  private byte[] number() {
    return Shorts.toByteArray((short) NUMBERS[2 + random.nextInt(3) - random.nextInt(2)]);
  }

  private byte[] flag() {
    return new byte[] {(byte) random.nextInt(2)};
  }

  private byte[] userProperty() {
    return property(0x26, Bytes.concat(sized(text()), sized(text())));
  }

  private byte[] property(int id, byte[] value) {
    return random.nextBoolean() ? Bytes.concat(new byte[] {(byte) id}, value) : new byte[0];
  }

  private byte[] properties(byte[]... each) {
    byte[] all = Bytes.concat(each);
    return version5 ? Bytes.concat(variable(all.length), all) : new byte[0];
  }

  private static byte[] sized(String text) {
    return sized(text.getBytes(UTF_8));
  }

  private static byte[] sized(byte[] bytes) {
    return Bytes.concat(Shorts.toByteArray((short) bytes.length), bytes);
  }

  private static byte[] packet(int header, byte[]... parts) {
    byte[] body = Bytes.concat(parts);
    return Bytes.concat(new byte[] {(byte) header}, variable(body.length), body);
  }

  private static byte[] variable(int number) {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    for (; number > 0x7F; number >>= 7) {
      out.write(number | 0x80);
    }
    out.write(number);
    return out.toByteArray();
  }
}
