package linetally.agent.support.files;

import com.google.common.base.Strings;
import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** One XML part of a workbook, read as a stream, in bounded memory. */
final class WorkbookPart implements AutoCloseable {
  /** Longer than any tag or text that a spreadsheet writes. The parser holds each whole. */
  private static final int MAX_TOKEN = 1024 * 1024;

  private static final int MAX_DEPTH = 50;

  /** The longest text that a spreadsheet has in a cell. */
  private static final int KEPT = 32_767;

  private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");

  private final InputStream bytes;
  private final XMLStreamReader xml;
  private long tokenBytes;
  private int depth;
  private boolean hadFormula;

  WorkbookPart(ZipFile workbook, String name) throws IOException, XMLStreamException {
    ZipEntry part = workbook.getEntry(name);
    if (part == null) {
      throw new ZipException("It has no " + name);
    }
    // A part can unpack to more than its stated size, which is the one that was checked.
    bytes =
        new ProxyInputStream(ByteStreams.limit(workbook.getInputStream(part), part.getSize())) {
          @Override
          protected void afterRead(int count) throws IOException {
            tokenBytes += count;
            if (tokenBytes > MAX_TOKEN) {
              throw new ZipException("A tag is too long");
            }
          }
        };
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    xml = factory.createXMLStreamReader(bytes);
  }

  /** Moves to the start of the next element, and returns its name, or null at the end. */
  @Nullable String next() throws XMLStreamException {
    while (xml.hasNext()) {
      if (step() == XMLStreamConstants.START_ELEMENT) {
        return xml.getLocalName();
      }
    }
    return null;
  }

  private int step() throws XMLStreamException {
    tokenBytes = 0;
    int event = xml.next();
    depth += xml.isStartElement() ? 1 : xml.isEndElement() ? -1 : 0;
    if (depth > MAX_DEPTH || event == XMLStreamConstants.DTD) {
      throw new XMLStreamException("No spreadsheet writes this");
    }
    return event;
  }

  /** The element's attribute, or an empty text. */
  String attribute(String name) {
    return Strings.nullToEmpty(xml.getAttributeValue(null, name));
  }

  /**
   * Reads a cell or a shared string to its end. A formula, and a Japanese text's phonetic guide,
   * are no part of its text.
   */
  String text() throws XMLStreamException {
    StringBuilder text = new StringBuilder();
    hadFormula = false;
    Deque<String> open = new ArrayDeque<>(List.of(xml.getLocalName()));
    while (!open.isEmpty()) {
      step();
      if (xml.isStartElement()) {
        open.push(xml.getLocalName());
        hadFormula |= xml.getLocalName().equals("f");
      } else if (xml.isEndElement()) {
        open.pop();
      } else if (xml.isCharacters()
          && ("t".equals(open.peek()) || "v".equals(open.peek()))
          && !open.contains("rPh")) {
        text.append(
            xml.getTextCharacters(),
            xml.getTextStart(),
            Math.min(xml.getTextLength(), KEPT - text.length()));
      }
    }
    return ESCAPE
        .matcher(text)
        .replaceAll(
            code ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))));
  }

  /** Whether the cell that was read last has a formula. */
  boolean hadFormula() {
    return hadFormula;
  }

  @Override
  public void close() throws IOException {
    bytes.close();
  }
}
