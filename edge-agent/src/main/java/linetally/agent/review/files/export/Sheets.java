package linetally.agent.review.files.export;

import java.io.OutputStream;
import java.util.zip.Deflater;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;

/** What all workbooks have in common. */
final class Sheets {
  private Sheets() {}

  static Workbook workbook(OutputStream out) {
    Workbook workbook = new Workbook(out, "Linetally", "1.0");
    workbook.setGlobalDefaultFont("Calibri", 11);
    workbook.setCompressionLevel(Deflater.BEST_SPEED);
    return workbook;
  }

  static void heading(Worksheet sheet, int row, int column, String title, String alignment) {
    sheet.inlineString(row, column, title);
    sheet
        .style(row, column)
        .bold()
        .fontColor("FFFFFF")
        .fillColor("1F3864")
        .verticalAlignment("center")
        .horizontalAlignment(alignment)
        .wrapText(true)
        .set();
  }

  /** Writes a text that stays that text. */
  static void text(Worksheet sheet, int row, int column, String text) {
    if (!text.isEmpty()) {
      // A spreadsheet reads _x0041_ as the letter A.
      sheet.inlineString(
          row,
          column,
          text.contains("_x") ? text.replaceAll("_(?=x\\p{XDigit}{4}_)", "_x005F_") : text);
    }
  }
}
