package linetally.agent.ledger.derby;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import linetally.agent.ledger.SearchTerms;

/**
 * What a block of events holds: the spans of their times and of their recording, and a Bloom filter
 * of their ids and values. A search reads the summaries, and then only the blocks that may have a
 * match. Unlike an index on every value, it costs one appended row a block.
 */
public final class BlockSummary {
  /** Their filter fits the column. A block with more has none, and is always read. */
  private static final int WORDS_OF_A_BLOCK = 16_000;

  private static final double FALSE_HITS = 0.001;

  private final Set<Long> words = new HashSet<>();
  private boolean tooMany;
  private long earliest = Long.MAX_VALUE;
  private long latest = Long.MIN_VALUE;
  private long firstRecorded = Long.MAX_VALUE;
  private long lastRecorded = Long.MIN_VALUE;

  void add(SearchTerms terms) {
    earliest = Math.min(earliest, terms.time());
    latest = Math.max(latest, terms.time());
    firstRecorded = Math.min(firstRecorded, terms.recorded());
    lastRecorded = Math.max(lastRecorded, terms.recorded());
    if (terms.words() != null && !tooMany) {
      words.addAll(terms.words());
    }
    tooMany |= terms.words() == null || words.size() > WORDS_OF_A_BLOCK;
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
    String insert =
        "INSERT INTO summary (first_key, earliest, latest, first_recorded, last_recorded, words)"
            + " VALUES (?, ?, ?, ?, ?, ?)";
    sql.update(insert, block, earliest, latest, firstRecorded, lastRecorded, bytes.toByteArray());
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
    List<Long> recorded = new ArrayList<>();
    EventRows.scan(
        sql,
        "",
        block,
        EventKeys.blockEnd(block),
        stored -> recorded.add(stored.event().recordedAt().toEpochMilli()));
    LongSummaryStatistics span = recorded.stream().mapToLong(Long::longValue).summaryStatistics();
    String update = "UPDATE summary SET first_recorded = ?, last_recorded = ? WHERE first_key = ?";
    return sql.update(update, span.getMin(), span.getMax(), block);
  }
}
