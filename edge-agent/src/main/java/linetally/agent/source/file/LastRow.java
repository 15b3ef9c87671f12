package linetally.agent.source.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import linetally.agent.event.Json;
import linetally.agent.source.record.Format;
import linetally.agent.source.record.RecordMapping;
import org.jspecify.annotations.Nullable;

/**
 * A last record to which the writer may still add.
 *
 * @param row absent once it is recorded, or if it is too long to keep
 * @param digest of its text
 * @param atBuffer whether it is plainly cut, or ends where a writer's buffer would
 * @param ended whether it ends with a whole line
 * @param shorter whether its last cell is shorter than that of the row above
 * @param endsInId whether that cell is part of its id or its running number
 * @param looksCut whether that cell lacks the decimals of the one above, or is its start
 * @param firstCell if it has only one cell, the least length of the first in the rows above; else 0
 * @param recordedAs its id, once it is counted or held
 */
public record LastRow(
    @JsonProperty("row") @Nullable Row row,
    @JsonProperty("digest") long digest,
    @JsonProperty("atBuffer") boolean atBuffer,
    @JsonProperty("ended") boolean ended,
    @JsonProperty("shorter") boolean shorter,
    @JsonProperty("endsInId") boolean endsInId,
    @JsonProperty("looksCut") boolean looksCut,
    @JsonProperty("firstCell") int firstCell,
    @JsonProperty("recordedAs") @Nullable String recordedAs) {
  /** Leaves room for the rest of a file's mark in the ledger's column. */
  private static final int MAX_ROW = 16_000;

  private static final int WRITERS_BUFFER = 4_096;
  private static final Pattern DECIMAL = Pattern.compile("-?\\d+[.,]\\d+");

  /**
   * Describes a chunk's unfinished row.
   *
   * @param hasRowAbove whether the file has a record before it
   */
  public static LastRow of(
      Chunk chunk, boolean hasRowAbove, OpenFile file, Format format, RecordMapping mapping)
      throws IOException {
    Row row = requireNonNull(chunk.unfinished());
    Row kept = row.text().length() > MAX_ROW || Json.write(row).length() > MAX_ROW ? null : row;
    if (chunk.ending() != Chunk.Ending.IN_A_LINE) {
      return new LastRow(
          kept,
          digestOf(row),
          chunk.ending() == Chunk.Ending.CUT,
          true,
          false,
          false,
          false,
          0,
          null);
    }
    List<String> cells = cells(Streams.findLast(row.text().lines()).orElse(""), chunk.next());
    List<List<String>> lines =
        hasRowAbove && format.hasPlainLines() ? rowsAbove(file, chunk.next()) : List.of();
    List<String> above = lines.isEmpty() ? List.of("") : lines.get(0);
    String own = cells.get(cells.size() - 1);
    String other = above.get(above.size() - 1);
    boolean shorter = own.length() < other.length();
    boolean looksCut =
        shorter
            && (DECIMAL.matcher(other).matches()
                ? own.matches("-?[\\d.,]*") && decimals(own) < decimals(other)
                : !own.isEmpty() && other.startsWith(own));
    boolean endsInId =
        row.values() != null
            && Streams.findLast(row.values().propertyStream())
                .filter(cell -> mapping.identifies(cell.getKey()))
                .isPresent();
    int firstCell =
        cells.size() > 1
            ? 0
            : lines.stream()
                .filter(line -> line.size() > 1)
                .mapToInt(line -> line.get(0).length())
                .min()
                .orElse(0);
    boolean atBuffer = format.hasPlainLines() && file.size() % WRITERS_BUFFER == 0;
    return new LastRow(
        kept, digestOf(row), atBuffer, false, shorter, endsInId, looksCut, firstCell, null);
  }

  private static int decimals(String number) {
    return number.replaceFirst("^[^.,]*[.,]?", "").length();
  }

  private static List<String> cells(String line, Position place) {
    return Splitter.on(place.marks().separator()).splitToList(line.strip());
  }

  /** The last few lines that have a digit, and so are no header; the nearest first. */
  private static List<List<String>> rowsAbove(OpenFile file, Position place) throws IOException {
    String before =
        new String(file.range(Math.max(0, place.offset() - 4_096), place.offset()), ISO_8859_1)
            .replace("\0", "")
            .strip();
    return Lists.reverse(before.lines().toList()).stream()
        .filter(CharMatcher.inRange('0', '9')::matchesAnyOf)
        .limit(5)
        .map(line -> cells(line, place))
        .toList();
  }

  /** Whether a later row has its text. */
  public boolean is(Row later) {
    return digest == digestOf(later);
  }

  /** Whether it had stopped in its first cell, which has become longer than those above. */
  public boolean isOverrunBy(Row later, Position place) {
    return firstCell > 0 && !is(later) && cells(later.text(), place).get(0).length() > firstCell;
  }

  /** Whether the row above shows that its last cell is not whole. */
  public boolean showsCut() {
    return looksCut || (shorter && endsInId);
  }

  public LastRow recorded(String id) {
    return new LastRow(null, digest, atBuffer, ended, shorter, endsInId, looksCut, firstCell, id);
  }

  private static long digestOf(Row row) {
    return Hashing.murmur3_128().hashString(row.text().strip(), UTF_8).asLong();
  }
}
