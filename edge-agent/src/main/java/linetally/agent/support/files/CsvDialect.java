package linetally.agent.support.files;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/**
 * How a CSV file separates and quotes its cells.
 *
 * @param quote absent if it has none
 */
public record CsvDialect(char separator, @Nullable Character quote) {
  public static final List<CsvDialect> KNOWN =
      Lists.charactersOf(",;\t|").stream()
          .map(separator -> new CsvDialect(separator, '"'))
          .toList();

  /** A PLC fills the rest of a string with these. */
  private static final CharMatcher PADDING = CharMatcher.is('\0');

  /**
   * A writer that adds to a file may put a byte order mark before its row, or leave the Ctrl-Z of
   * DOS there.
   */
  private static final CharMatcher BLANK =
      CharMatcher.whitespace().or(PADDING).or(CharMatcher.anyOf("\uFEFF\u001A"));

  /** Of the dialects in which the line is a header, the one that gives it most cells. */
  public static Optional<CsvDialect> ofHeader(
      List<CsvDialect> choice, String line, Predicate<List<String>> isHeader) throws IOException {
    CsvDialect best = null;
    int width = 0;
    for (CsvDialect dialect : choice) {
      List<String> cells = dialect.cells(line, false);
      if (cells != null && cells.size() > width && isHeader.test(cells)) {
        best = dialect;
        width = cells.size();
      }
    }
    return Optional.ofNullable(best);
  }

  /**
   * The dialect in which most of the first rows have so many cells or, for 0, several. A comma
   * comes last among equals, because it may be a decimal mark.
   */
  public static CsvDialect ofRows(List<CsvDialect> choice, List<String> rows, int width)
      throws IOException {
    CsvDialect best = choice.get(0);
    int most = 0;
    for (CsvDialect dialect : choice) {
      int fitting = 0;
      for (String row : rows.subList(0, Math.min(rows.size(), 50))) {
        List<String> cells = row.length() > 128 * 1024 ? null : dialect.cells(row, false);
        fitting +=
            cells != null
                    && cells.size() >= Math.max(2, width)
                    && (width == 0 || cells.stream().skip(width).allMatch(String::isEmpty))
                ? 1
                : 0;
      }
      if (fitting > most || (fitting > 0 && fitting == most && best.separator == ',')) {
        best = dialect;
        most = fitting;
      }
    }
    return best;
  }

  /** If it is {@code strict}, text behind a closing quote is a fault. */
  public CSVFormat format(boolean strict) {
    return CSVFormat.RFC4180
        .builder()
        .setDelimiter(separator)
        .setQuote(quote)
        .setIgnoreSurroundingSpaces(separator != '\t')
        .setTrailingData(!strict)
        .get();
  }

  /** The cells of one row, or null if a quote is still open. */
  public @Nullable List<String> cells(String row, boolean strict) throws IOException {
    if (quote == null || row.indexOf(quote) < 0) {
      return Splitter.on(separator).trimResults(BLANK).splitToList(row);
    }
    try (CSVParser parser = CSVParser.parse(PADDING.trimFrom(row), format(strict))) {
      return parser.stream().flatMap(CSVRecord::stream).map(BLANK::trimFrom).toList();
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof CSVException) {
        return null;
      }
      throw e;
    }
  }
}
