package linetally.agent.exchange;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import linetally.agent.files.BadFile;
import linetally.agent.files.Spool;
import linetally.agent.review.DecisionRequest;
import org.apache.poi.hssf.usermodel.HSSFRichTextString;
import org.apache.poi.ss.usermodel.RichTextString;
import org.apache.poi.util.XMLHelper;
import org.apache.poi.xssf.model.SharedStrings;
import org.apache.poi.xssf.usermodel.XSSFRichTextString;

/**
 * A workbook's table of strings, kept on disk. A spreadsheet puts every text there, which is more
 * than the heap holds.
 */
final class DiskStrings implements SharedStrings, AutoCloseable {
  private static final int MAX_STRINGS = 2_000_000;

  /** Longer than any text that is read. */
  private static final int KEPT = 2 * DecisionRequest.MAX_NOTE;

  private final Spool spool = new Spool();

  DiskStrings() throws IOException {}

  void read(InputStream table) throws IOException, XMLStreamException {
    XMLStreamReader xml = XMLHelper.newXMLInputFactory().createXMLStreamReader(table);
    StringBuilder text = new StringBuilder();
    Deque<String> open = new ArrayDeque<>();
    while (xml.hasNext()) {
      int event = xml.next();
      if (event == XMLStreamConstants.START_ELEMENT) {
        open.push(xml.getLocalName());
      } else if (xml.isCharacters() && "t".equals(open.peek()) && !open.contains("rPh")) {
        // rPh is the phonetic guide to a Japanese text, and no part of it.
        text.append(
            xml.getTextCharacters(),
            xml.getTextStart(),
            Math.min(xml.getTextLength(), KEPT - text.length()));
      } else if (event == XMLStreamConstants.END_ELEMENT && open.pop().equals("si")) {
        spool.add(decoded(text.toString()).getBytes(UTF_8));
        text.setLength(0);
      }
      if (spool.size() > MAX_STRINGS || open.size() > 20) {
        throw new BadFile(
            "The workbook has more than the limit of two million different texts. Split it.");
      }
    }
  }

  /** Reads escapes such as {@code _x000D_}. */
  private static String decoded(String text) {
    return text.contains("_x") ? new XSSFRichTextString(text).getString() : text;
  }

  @Override
  public RichTextString getItemAt(int index) {
    try {
      return new HSSFRichTextString(new String(spool.get(index), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public int getCount() {
    return spool.size();
  }

  @Override
  public int getUniqueCount() {
    return spool.size();
  }

  @Override
  public void close() throws IOException {
    spool.close();
  }
}
