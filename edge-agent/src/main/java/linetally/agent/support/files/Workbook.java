package linetally.agent.support.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import javax.xml.stream.XMLStreamException;
import org.apache.commons.io.FilenameUtils;

/**
 * Reads the rows of an XLSX workbook. A spreadsheet puts all its texts into one table, which is
 * more than the heap holds, so that goes to a temporary file. The small XLSX libraries keep it in
 * memory, which is why this uses Java's own XML stream.
 */
public final class Workbook {
  public static final int MAX_COLUMNS = 1_000;

  /** The text of a formula that was never calculated, as most libraries write one. */
  private static final String NOT_CALCULATED = "ERROR:not calculated";

  private static final int MAX_ROW = 1024 * 1024;
  private static final int MAX_STRINGS = 2_000_000;
  private static final int MAX_PARTS = 10_000;
  private static final Pattern NUMBER = Pattern.compile("-?\\d{1,20}\\.\\d{1,30}([eE]-\\d\\d?)?");

  /** Takes the rows of one sheet. The list of cells is used again. */
  public interface Rows {
    void take(int number, List<String> cells) throws IOException;

    /** The text for a number with decimals, which is given with a point. */
    default String decimal(String number) {
      return number;
    }

    /** Told before any row, if its dates count from 1904. */
    default void countsFrom1904() throws IOException {}
  }

  private final ZipFile zip;
  private final Spool strings;

  private Workbook(ZipFile zip, Spool strings) {
    this.zip = zip;
    this.strings = strings;
  }

  /** Whether a cell is a formula that has failed, or that was never calculated. */
  public static boolean hasNoValue(String cell) {
    return cell.startsWith("ERROR:#") || cell.equals(NOT_CALCULATED);
  }

  /**
   * Reads the sheets in their order. Cells right of the 1,000th are left out, and numbers have the
   * 15 digits that a spreadsheet shows.
   *
   * @param sheets gives the taker of a sheet's rows, by its name, or none to stop
   */
  public static void read(Path file, long mostBytes, Function<String, Optional<Rows>> sheets)
      throws IOException {
    try (ZipFile zip = new ZipFile(file.toFile());
        Spool strings = new Spool()) {
      if (zip.stream().mapToDouble(ZipEntry::getSize).sum() > mostBytes) {
        throw new BadFile(
            "Unpacked, the workbook is larger than the limit of %d MiB. Split it."
                .formatted(mostBytes >> 20));
      }
      new Workbook(zip, strings).readSheets(sheets);
    } catch (XMLStreamException
        | ZipException
        | EOFException
        | IllegalArgumentException
        | IndexOutOfBoundsException e) {
      throw new BadFile(
          "The file is not a whole XLSX workbook. Save it again as XLSX, without a password.");
    }
  }

  private void readSheets(Function<String, Optional<Rows>> sheets)
      throws IOException, XMLStreamException {
    String workbook = related("").getOrDefault("officeDocument", "");
    Map<String, String> parts = related(workbook);
    if (parts.containsKey("sharedStrings")) {
      readStrings(parts.get("sharedStrings"));
    }

    boolean from1904 = false;
    try (WorkbookPart index = new WorkbookPart(zip, workbook)) {
      for (String element; (element = index.next()) != null; ) {
        from1904 |= element.equals("workbookPr") && index.attribute("date1904").matches("1|true");
        // Each sheet is taken from the parts, so that none can be read twice.
        String sheet = element.equals("sheet") ? parts.remove("#" + index.attribute("id")) : null;
        if (sheet != null) {
          Optional<Rows> rows = sheets.apply(index.attribute("name"));
          if (rows.isEmpty()) {
            return;
          }
          if (from1904) {
            rows.get().countsFrom1904();
          }
          readSheet(sheet, rows.get());
        }
      }
    }
  }

  /** The parts that a part refers to: by the last word of their type, and by # and their id. */
  private Map<String, String> related(String part) throws IOException, XMLStreamException {
    String folder = FilenameUtils.getPath(part);
    Map<String, String> parts = new HashMap<>();
    try (WorkbookPart list =
        new WorkbookPart(zip, folder + "_rels/" + FilenameUtils.getName(part) + ".rels")) {
      for (int i = 0; i < MAX_PARTS && list.next() != null; i++) {
        String target = Ascii.truncate(list.attribute("Target"), 500, "");
        String path = target.startsWith("/") ? target.substring(1) : folder + target;
        parts.put(FilenameUtils.getName(Ascii.truncate(list.attribute("Type"), 500, "")), path);
        parts.put("#" + Ascii.truncate(list.attribute("Id"), 500, ""), path);
      }
    }
    return parts;
  }

  private void readStrings(String name) throws IOException, XMLStreamException {
    try (WorkbookPart table = new WorkbookPart(zip, name)) {
      for (String element; (element = table.next()) != null; ) {
        if (element.equals("si")) {
          strings.add(table.text().getBytes(UTF_8));
        }
        if (strings.size() > MAX_STRINGS) {
          throw new BadFile(
              "The workbook has more than the limit of two million different texts. Split it.");
        }
      }
    }
  }

  private void readSheet(String name, Rows rows) throws IOException, XMLStreamException {
    long length = 0;
    List<String> cells = new ArrayList<>();
    int row = 0;
    try (WorkbookPart sheet = new WorkbookPart(zip, name)) {
      for (String element = ""; element != null; ) {
        element = sheet.next();
        if ("c".equals(element)) {
          length += readCell(sheet, cells, rows);
          if (length > MAX_ROW) {
            throw new BadFile(
                "Row %d has more than the limit of a million characters.".formatted(row));
          }
        } else if (element == null || element.equals("row")) {
          if (row > 0) {
            rows.take(row, cells);
          }
          cells.clear();
          length = 0;
          row =
              element == null || sheet.attribute("r").isEmpty()
                  ? row + 1
                  : Integer.parseInt(sheet.attribute("r"));
        }
      }
    }
  }

  /** Returns the length of its text. */
  private int readCell(WorkbookPart sheet, List<String> cells, Rows rows)
      throws IOException, XMLStreamException {
    String address = sheet.attribute("r");
    int column =
        address.isEmpty()
            ? cells.size()
            : CharMatcher.inRange('A', 'Z')
                    .retainFrom(Ascii.toUpperCase(address))
                    .chars()
                    .limit(3)
                    .reduce(0, (number, letter) -> number * 26 + letter - 'A' + 1)
                - 1;
    String type = sheet.attribute("t");
    String value = sheet.text();
    boolean lacksValue = value.isEmpty() && sheet.hadFormula() && !type.equals("str");
    if (column < MAX_COLUMNS) {
      cells.addAll(Collections.nCopies(Math.max(0, column + 1 - cells.size()), ""));
      cells.set(
          column,
          lacksValue
              ? NOT_CALCULATED
              : switch (value.isEmpty() ? "" : type) {
                case "s" -> new String(strings.get(Integer.parseInt(value.strip())), UTF_8);
                case "b" -> value.equals("0") ? "FALSE" : "TRUE";
                case "e" -> "ERROR:" + value;
                case "", "n" ->
                    NUMBER.matcher(value).matches() ? rows.decimal(shown(value)) : value;
                default -> value;
              });
      return cells.get(column).length();
    }
    return 0;
  }

  private static String shown(String number) {
    return new BigDecimal(number, new MathContext(15)).stripTrailingZeros().toPlainString();
  }
}
