package linetally.agent.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import com.google.common.hash.Hashing;
import com.google.common.math.LongMath;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashSet;
import java.util.LongSummaryStatistics;
import java.util.Set;
import linetally.agent.event.Fields;
import org.jspecify.annotations.Nullable;

/**
 * What a block of events holds: the spans of their times and of their recording, and a Bloom filter
 * of their ids and values. A search reads the summaries, and then only the blocks that may have a
 * match. Unlike an index on every value, it costs one appended row a block.
 */
final class BlockSummary {
  private static final int WORDS_OF_AN_EVENT = 1_000;

  /** Their filter fits the column. A block with more has none, and is always read. */
  private static final int WORDS_OF_A_BLOCK = 16_000;

  private static final double FALSE_HITS = 0.001;

  /** What one event adds. Its words are null if it has too many. */
  static final class Part {
    final long time;
    private final long recorded;
    private final long @Nullable [] words;

    Part(Fields event) {
      time = millis(event.time());
      recorded = event.event().recordedAt().toEpochMilli();
      long[] all =
          event.words().limit(WORDS_OF_AN_EVENT + 1).mapToLong(BlockSummary::hash).toArray();
      words = all.length > WORDS_OF_AN_EVENT ? null : all;
    }
  }

  private final Set<Long> words = new HashSet<>();
  private boolean tooMany;
  private long earliest = Long.MAX_VALUE;
  private long latest = Long.MIN_VALUE;
  private long firstRecorded = Long.MAX_VALUE;
  private long lastRecorded = Long.MIN_VALUE;

  /** Filters are stored, so the method may never change. */
  static long hash(String word) {
    return Hashing.farmHashFingerprint64().hashBytes(word.getBytes(UTF_8)).asLong();
  }

  /** A source's time can lie past what epoch milliseconds hold. */
  static long millis(Instant time) {
    return LongMath.saturatedAdd(
        LongMath.saturatedMultiply(time.getEpochSecond(), 1_000), time.getNano() / 1_000_000);
  }

  void add(Part part) {
    earliest = Math.min(earliest, part.time);
    latest = Math.max(latest, part.time);
    firstRecorded = Math.min(firstRecorded, part.recorded);
    lastRecorded = Math.max(lastRecorded, part.recorded);
    if (part.words != null && !tooMany) {
      for (long word : part.words) {
        words.add(word);
      }
    }
    tooMany |= part.words == null || words.size() > WORDS_OF_A_BLOCK;
  }

  void write(Sql sql, long block) throws SQLException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    if (!tooMany) {
      BloomFilter<Long> filter = BloomFilter.create(Funnels.longFunnel(), words.size(), FALSE_HITS);
      words.forEach(filter::put);
      try {
        filter.writeTo(bytes);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    sql.update(
        "INSERT INTO summary (first_key, earliest, latest, first_recorded, last_recorded, words)"
            + " VALUES (?, ?, ?, ?, ?, ?)",
        block,
        earliest,
        latest,
        firstRecorded,
        lastRecorded,
        bytes.toByteArray());
  }

  static boolean mayHold(byte[] filter, long word) {
    try {
      return filter.length == 0
          || BloomFilter.readFrom(new ByteArrayInputStream(filter), Funnels.longFunnel())
              .mightContain(word);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Gives a summary of format 1 the span in which its events were recorded. */
  static int complete(Sql sql, long block) throws SQLException {
    LongSummaryStatistics recorded = new LongSummaryStatistics();
    EventRows.scan(
        sql,
        "",
        block,
        block + EventKeys.BLOCK - 1,
        stored -> {
          recorded.accept(stored.event().recordedAt().toEpochMilli());
          return true;
        });
    return sql.update(
        "UPDATE summary SET first_recorded = ?, last_recorded = ? WHERE first_key = ?",
        recorded.getMin(),
        recorded.getMax(),
        block);
  }
}
