package linetally.agent.review.files.export;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.OutputStream;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import linetally.agent.review.files.Column;
import linetally.agent.rules.Decision;
import linetally.agent.support.Words;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;

/** The workbook that people open. Every cell is text, so nothing is rounded or run as a formula. */
final class CaseWorkbook {

  private static final String TO_FILL_IN = "FFF2CC";
  private static final int MAX_LINES = 8;

  private static final List<List<String>> INSTRUCTIONS =
      List.of(
          List.of("1", "Read a case's question, and look its action_id up in the plant's store."),
          List.of(
              "2",
              "Fill in the three yellow columns: a decision from the row's safe_decisions, your"
                  + " name, and why. Leave a row empty to decide it later."),
          List.of(
              "3",
              "To decide a whole incident, filter on its name in the column incident and fill"
                  + " down."),
          List.of(
              "4",
              "Save as XLSX or CSV, and put the file into the agent's inbox. Every row gets a line"
                  + " in the receipt."),
          List.of("", ""),
          List.of("confirm", "The entry is there, and is right. Put its id in the note."),
          List.of(
              "retry",
              "The entry is not there: send the event once more. If the first send still arrives,"
                  + " the part counts twice, and comes back as a duplicate case."),
          List.of(
              "cancel", "The event is not to count. If it still arrives, it comes back as a case."),
          List.of("remediate", "You have corrected the store, by hand or by a correcting event."),
          List.of("", ""),
          List.of(
              "Good to know",
              "You may sort, filter and delete rows, and paste in rows of other PCs. Leave"
                  + " action_id and evidence as they are. A decision is refused as stale if the"
                  + " case has changed since this export."));

  private final Workbook workbook;
  private final Worksheet sheet;
  private final ZoneId zone;
  private int row;

  CaseWorkbook(OutputStream out, ZoneId zone, int cases) {
    this.zone = zone;
    workbook = Sheets.workbook(out);
    sheet = workbook.newWorksheet("Cases");
    List<Column> columns = Column.IN_WORKBOOK;
    for (int i = 0; i < columns.size(); i++) {
      sheet.width(i, columns.get(i).width());
      Sheets.heading(sheet, 0, i, columns.get(i).title(), "left");
    }
    sheet.rowHeight(0, 22);
    sheet.freezePane(1, 1);
    sheet.setAutoFilter(0, 0, cases, columns.size() - 1);
    int decision = columns.indexOf(Column.DECISION);
    sheet
        .range(1, decision, Math.max(1, cases), decision)
        .validateWithListByFormula(
            "\""
                + Arrays.stream(Decision.values()).map(Words::of).collect(Collectors.joining(","))
                + "\"")
        .allowBlank(true)
        .showDropdown(true)
        .showErrorMessage(true)
        .errorTitle("Decision")
        .error("Choose confirm, retry, cancel or remediate.");
  }

  void add(JsonNode held) throws IOException {
    row++;
    int lines = 1;
    for (int i = 0; i < Column.IN_WORKBOOK.size(); i++) {
      Column column = Column.IN_WORKBOOK.get(i);
      String text = column.text(held, zone);
      Sheets.text(sheet, row, i, text);
      var style =
          sheet
              .style(row, i)
              .format("@")
              .wrapText(true)
              .verticalAlignment("top")
              .fontName("Calibri")
              .borderStyle("thin")
              .borderColor("D0D0D0");
      (Column.FILLED_IN.contains(column) ? style.fillColor(TO_FILL_IN) : style).set();
      lines =
          Math.max(lines, text.lines().mapToInt(line -> 1 + line.length() / column.width()).sum());
    }
    sheet.rowHeight(row, 15 * Math.min(MAX_LINES, lines) + 4);
    if (row % 200 == 0) {
      sheet.flush();
    }
  }

  /** Adds the instructions, and ends the workbook. */
  void finish(String title) throws IOException {
    sheet.finish();
    Worksheet help = workbook.newWorksheet("Instructions");
    help.hideGridLines();
    help.width(0, 15);
    help.width(1, 100);
    help.inlineString(0, 0, title);
    help.style(0, 0).bold().fontSize(14).set();
    for (int i = 0; i < INSTRUCTIONS.size(); i++) {
      help.inlineString(i + 2, 0, INSTRUCTIONS.get(i).get(0));
      help.inlineString(i + 2, 1, INSTRUCTIONS.get(i).get(1));
      help.style(i + 2, 0).bold().verticalAlignment("top").set();
      help.style(i + 2, 1).fontName("Calibri").wrapText(true).verticalAlignment("top").set();
      help.rowHeight(i + 2, 18 + 15 * (INSTRUCTIONS.get(i).get(1).length() / 100));
    }
    workbook.finish();
  }
}
