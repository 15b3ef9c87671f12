package linetally.agent.source.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import org.jspecify.annotations.Nullable;

/**
 * What a record is known by, whatever the source's settings. The ledger keeps these for good, so
 * the way in which they are made may never change.
 *
 * @param values a digest of the record's values as its station wrote them
 * @param id its id, if a spreadsheet could turn that into another
 * @param record all its values, if a spreadsheet could have saved them
 * @param place 1, 2 and so on for the events of a record that gives several, and else 0
 */
public record Fingerprint(
    String values, @Nullable NormalizedValues id, @Nullable NormalizedValues record, int place) {
  /** Ends the values of a record that was made in the second of an hour that comes twice. */
  public static final String SECOND_HOUR = "\n2";

  public boolean ofSecondHour() {
    return values.endsWith(SECOND_HOUR);
  }

  Fingerprint at(int other) {
    return new Fingerprint(values, id, record, other);
  }

  /** A short form of any text. It is stored, so the method may never change. */
  public static String shortDigest(String text) {
    return Hashing.murmur3_128().hashString(text, UTF_8).toString().substring(0, 12);
  }
}
