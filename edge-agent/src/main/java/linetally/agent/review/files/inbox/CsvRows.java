package linetally.agent.review.files.inbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Optional;
import linetally.agent.support.files.BadFile;
import linetally.agent.support.files.CsvDialect;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ProxyReader;

/**
 * Reads a CSV file that came back. Its separator is the one that makes a header of one of its first
 * lines.
 */
final class CsvRows {
  private static final int HEAD = 64 * 1024;
  private static final int MAX_ROW = 1024 * 1024;

  private CsvRows() {}

  static void read(Path file, Charset encoding, DecisionRow.Sink sink) throws IOException {
    try (BOMInputStream bytes = BOMInputStream.builder().setPath(file).get()) {
      // An export that was filled in with an editor still has its mark, whatever spreadsheets here
      // save.
      Charset charset = bytes.hasBOM() ? UTF_8 : encoding;
      try {
        BufferedReader text =
            new BufferedReader(new InputStreamReader(bytes, charset.newDecoder()));
        read(text, dialect(text), new SheetRows(sink));
      } catch (CharacterCodingException e) {
        throw new BadFile(
            "The file is not %s text. Save it as \"CSV UTF-8\" or XLSX, or set review.encoding to what it is, such as windows-1252 or UTF-16."
                .formatted(charset));
      }
    }
  }

  private static CsvDialect dialect(BufferedReader text) throws IOException {
    char[] head = new char[HEAD];
    text.mark(HEAD);
    int length = IOUtils.read(text, head);
    text.reset();
    for (String line : new String(head, 0, length).lines().toList()) {
      if (line.indexOf(0) >= 0) {
        throw new CharacterCodingException();
      }
      // Without its quotes, a header is also found where each row has become one cell.
      Optional<CsvDialect> found =
          CsvDialect.ofHeader(CsvDialect.KNOWN, line.replace("\"", ""), SheetRows::isHeader);
      if (found.isPresent()) {
        if (line.startsWith("\"") && line.indexOf('"', 1) > line.indexOf(found.get().separator())) {
          throw new BadFile(
              "Each row of the file is one cell, because it was opened with another separator. Use"
                  + " cases.xlsx, or set review.separator to what your spreadsheet expects.");
        }
        return found.get();
      }
    }
    throw SheetRows.noHeader();
  }

  private static void read(Reader text, CsvDialect dialect, SheetRows rows) throws IOException {
    long[] row = {0, 0};
    // A quote that is never closed would make one cell of the rest of the file.
    Reader bounded =
        new ProxyReader(text) {
          @Override
          protected void afterRead(int count) throws IOException {
            row[1] += count;
            if (row[1] > MAX_ROW) {
              throw new BadFile(
                  "Row %d is longer than the limit of 1 MiB. Look there for a quote that is not closed."
                      .formatted(row[0] + 1));
            }
          }
        };
    try (CSVParser parser = dialect.format(false).parse(bounded)) {
      for (CSVRecord record : parser) {
        row[0] = record.getRecordNumber();
        row[1] = 0;
        rows.take(Long.toString(row[0]), record.toList(), true);
      }
    } catch (UncheckedIOException e) {
      throw e.getCause() instanceof CSVException
          ? new BadFile(
              "Row %d has a quote that is not closed, or the file is cut short there."
                  .formatted(row[0] + 1))
          : requireNonNull(e.getCause());
    }
    if (!rows.hasHeader()) {
      throw SheetRows.noHeader();
    }
  }
}
