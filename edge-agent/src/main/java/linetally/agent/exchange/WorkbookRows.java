package linetally.agent.exchange;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.stream.XMLStreamException;
import linetally.agent.files.BadFile;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.review.DecisionRequest;
import org.apache.poi.openxml4j.exceptions.OpenXML4JException;
import org.apache.poi.openxml4j.opc.OPCPackage;
import org.apache.poi.openxml4j.opc.PackageAccess;
import org.apache.poi.openxml4j.util.ZipSecureFile;
import org.apache.poi.ss.usermodel.Comment;
import org.apache.poi.ss.util.CellAddress;
import org.apache.poi.util.XMLHelper;
import org.apache.poi.xssf.eventusermodel.XSSFReader;
import org.apache.poi.xssf.eventusermodel.XSSFSheetXMLHandler;
import org.jspecify.annotations.Nullable;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.XMLReader;

/** Reads a workbook that came back, as a stream. Every sheet that has the header counts. */
final class WorkbookRows implements XSSFSheetXMLHandler.SheetContentsHandler {
  private static final int MAX_COLUMNS = 200;
  private static final int MAX_CELL = 256 * 1024;

  /** POI reads the parts other than sheets and strings into memory. */
  private static final long MAX_INDEX_PART = 1024 * 1024;

  static {
    // Rows that are nearly the same pack better than POI trusts. The sizes are bounded instead.
    ZipSecureFile.setMinInflateRatio(0);
    ZipSecureFile.setMaxEntrySize(DecisionImport.MAX_BYTES);
  }

  private final SheetRows rows;
  private final String sheet;
  private final List<String> cells = new ArrayList<>();

  private WorkbookRows(SheetRows rows, String sheet) {
    this.rows = rows;
    this.sheet = sheet;
  }

  static void read(Path file, DecisionRow.Sink sink) throws IOException {
    checkSizes(file);
    boolean found = false;
    try (OPCPackage workbook = OPCPackage.open(file.toFile(), PackageAccess.READ);
        DiskStrings strings = new DiskStrings()) {
      XSSFReader reader = new XSSFReader(workbook);
      try (InputStream table = reader.getSharedStringsData()) {
        if (table != null) {
          strings.read(table);
        }
      }
      for (XSSFReader.SheetIterator sheets = reader.getSheetIterator(); sheets.hasNext(); ) {
        try (InputStream xml = sheets.next()) {
          SheetRows rows = new SheetRows(sink);
          new WorkbookRows(rows, found ? "sheet " + sheets.getSheetName() + ", " : "")
              .parse(xml, strings);
          found |= rows.hasHeader();
        }
      }
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    } catch (LedgerFault e) {
      throw e;
    } catch (OpenXML4JException
        | SAXException
        | XMLStreamException
        | ParserConfigurationException
        | ZipException
        | RuntimeException e) {
      throw notAWorkbook();
    }
    if (!found) {
      throw SheetRows.noHeader();
    }
  }

  private static void checkSizes(Path file) throws IOException {
    try (ZipFile zip = new ZipFile(file.toFile())) {
      if (zip.stream().mapToLong(ZipEntry::getSize).sum() > DecisionImport.MAX_BYTES
          || zip.stream()
              .anyMatch(
                  part ->
                      part.getName().matches(".*(\\.rels|workbook\\.xml|].xml|core\\.xml)")
                          && part.getSize() > MAX_INDEX_PART)) {
        throw new BadFile(
            "Unpacked, the workbook is larger than the limit of 512 MiB. Split it, or delete the"
                + " rows without a decision.");
      }
    } catch (ZipException e) {
      throw notAWorkbook();
    }
  }

  private static BadFile notAWorkbook() {
    return new BadFile(
        "The file is not a whole XLSX workbook. Save it again as XLSX, without a password.");
  }

  private void parse(InputStream xml, DiskStrings strings)
      throws IOException, SAXException, ParserConfigurationException {
    XMLReader parser = XMLHelper.newXMLReader();
    parser.setContentHandler(
        new XSSFSheetXMLHandler(null, strings, this, false) {
          private int length;

          @Override
          public void characters(char[] text, int start, int count) throws SAXException {
            length += count;
            if (length > MAX_CELL) {
              throw new SAXException("A cell is longer than any that a spreadsheet writes");
            }
            super.characters(text, start, count);
          }

          @Override
          public void endElement(String uri, String localName, String name) throws SAXException {
            length = localName.equals("c") ? 0 : length;
            super.endElement(uri, localName, name);
          }
        });
    parser.parse(new InputSource(xml));
  }

  @Override
  public void startRow(int row) {
    cells.clear();
  }

  @Override
  public void cell(@Nullable String reference, @Nullable String text, @Nullable Comment comment) {
    int column = reference == null ? cells.size() : new CellAddress(reference).getColumn();
    if (column < MAX_COLUMNS) {
      cells.addAll(Collections.nCopies(Math.max(0, column + 1 - cells.size()), ""));
      cells.set(
          column, Ascii.truncate(Strings.nullToEmpty(text), 2 * DecisionRequest.MAX_NOTE, ""));
    }
  }

  @Override
  public void endRow(int row) {
    try {
      rows.take(sheet + (row + 1), cells, false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
