package linetally.agent.review.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** CSV as spreadsheets open it: UTF-8 with a byte order mark, and CRLF. */
public final class Csv {
  private Csv() {}

  public static CSVPrinter printer(OutputStream out, char separator) throws IOException {
    Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
    text.write('\uFEFF');

    return new CSVPrinter(text, CSVFormat.RFC4180.builder().setDelimiter(separator).get());
  }
}
