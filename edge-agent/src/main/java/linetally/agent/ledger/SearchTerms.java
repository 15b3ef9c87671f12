package linetally.agent.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.math.LongMath;
import java.time.Instant;
import java.util.List;
import linetally.agent.event.Fields;
import org.jspecify.annotations.Nullable;

/**
 * What an event can be found by. Times are in epoch milliseconds.
 *
 * @param words the hashes of its id and its values, or null if it has too many
 */
public record SearchTerms(long time, long recorded, @Nullable List<Long> words) {
  private static final int MAX_WORDS = 1_000;

  public static SearchTerms of(Fields event) {
    List<Long> words = event.words().limit(MAX_WORDS + 1).map(SearchTerms::hash).toList();
    return new SearchTerms(
        millis(event.time()),
        event.event().recordedAt().toEpochMilli(),
        words.size() > MAX_WORDS ? null : words);
  }

  /** Filters are stored, so the method may never change. */
  public static long hash(String word) {
    return Hashing.farmHashFingerprint64().hashBytes(word.getBytes(UTF_8)).asLong();
  }

  /** A source's time can lie past what epoch milliseconds hold. */
  public static long millis(Instant time) {
    return LongMath.saturatedAdd(
        LongMath.saturatedMultiply(time.getEpochSecond(), 1_000), time.getNano() / 1_000_000);
  }
}
