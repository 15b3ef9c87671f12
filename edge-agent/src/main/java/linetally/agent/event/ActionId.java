package linetally.agent.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * An event's identity everywhere: 128 bits of a hash of site, source and id. It is written as 26
 * upper-case letters and digits that start with a letter, so it fits a PLC string and survives a
 * spreadsheet.
 */
public record ActionId(String text) {
  private static final String DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

  private static final int LENGTH = 26;
  private static final CharMatcher DIGIT = CharMatcher.anyOf(DIGITS).precomputed();

  public ActionId {
    if (!hasForm(text)) {
      throw new IllegalArgumentException("Not an action id: " + text);
    }
  }

  private static boolean hasForm(String text) {
    return text.length() == LENGTH
        && text.charAt(0) >= 'A'
        && text.charAt(0) <= 'H'
        && DIGIT.matchesAllOf(text);
  }

  /** The parts hold no control characters, so the line feed between them is unambiguous. */
  public static ActionId derive(String site, String source, String id) {
    return fromBytes(
        Hashing.sha256().hashBytes((site + "\n" + source + "\n" + id).getBytes(UTF_8)).asBytes());
  }

  /** Reads an id as a person or a store gives it back: in any letter case, padded or not. */
  public static Optional<ActionId> parse(String given) {
    String text = Ascii.toUpperCase(given.strip());
    return hasForm(text) ? Optional.of(new ActionId(text)) : Optional.empty();
  }

  /** Takes the first 16 bytes. */
  public static ActionId fromBytes(byte[] bytes) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    long high = buffer.getLong();
    long low = buffer.getLong();
    char[] text = new char[LENGTH];
    for (int i = LENGTH - 1; i >= 0; i--) {
      text[i] = DIGITS.charAt((int) (low & 31));
      low = (low >>> 5) | (high << 59);
      high >>>= 5;
    }
    return new ActionId(new String(text));
  }

  public byte[] toBytes() {
    long high = 0;
    long low = 0;
    for (int i = 0; i < LENGTH; i++) {
      high = (high << 5) | (low >>> 59);
      low = (low << 5) | DIGITS.indexOf(text.charAt(i));
    }
    return ByteBuffer.allocate(16).putLong(high).putLong(low).array();
  }

  @Override
  public String toString() {
    return text;
  }
}
