package linetally.agent.review.files.export;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import linetally.agent.balance.Balance;
import linetally.agent.balance.Category;
import linetally.agent.balance.Discrepancy;
import linetally.agent.balance.Sums;
import linetally.agent.support.Words;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;

/** A balance as a workbook: its sums as numbers, and its remarks as text. */
public final class BalanceWorkbook {
  private static final List<String> REMARK_TITLES =
      List.of("kind", "action_id", "route", "source", "id", "detail");
  private static final List<Integer> REMARK_WIDTHS = List.of(13, 37, 14, 20, 24, 110);

  /** A spreadsheet would round a number with more digits. */
  private static final int EXACT_DIGITS = 15;

  private BalanceWorkbook() {}

  public static void write(Balance balance, String agent, OutputStream out) throws IOException {
    Workbook workbook = Sheets.workbook(out);
    Worksheet sheet = workbook.newWorksheet("Balance");
    sheet.hideGridLines();
    sheet.pageOrientation("landscape");
    sheet.setFitToPage(true);
    for (int column = 0; column < 3 + Category.values().length; column++) {
      sheet.width(column, column < 2 ? 20 : 14);
    }
    int row = 0;
    for (String line :
        Iterables.concat(
            List.of(
                balance.verdict().sentence(),
                balance.title(),
                "Agent " + agent + ", drawn at " + balance.made()),
            balance.notes())) {
      Sheets.text(sheet, row, 0, line);
      sheet.style(row, 0).fontName("Calibri").fontSize(row == 0 ? 16 : 11).set();
      row++;
    }
    sheet.rowHeight(0, 24);
    row = sums(sheet, row + 1, "Events", balance, amount -> BigDecimal.valueOf(amount.events()));
    sums(sheet, row + 1, "Sum of " + balance.quantityField(), balance, Sums.Amount::quantity);
    sheet.finish();
    remarks(workbook.newWorksheet("Remarks"), balance);
    workbook.finish();
  }

  /** Returns the row after the table. */
  private static int sums(
      Worksheet sheet,
      int first,
      String title,
      Balance balance,
      Function<Sums.Amount, BigDecimal> number) {
    Sheets.text(sheet, first, 0, title);
    sheet.style(first, 0).bold().set();
    List<String> titles =
        Stream.concat(
                Stream.of("Route", "Source", "Recorded"),
                Arrays.stream(Category.values()).map(Category::title))
            .toList();
    for (int column = 0; column < titles.size(); column++) {
      Sheets.heading(sheet, first + 1, column, titles.get(column), column < 2 ? "left" : "right");
    }
    sheet.rowHeight(first + 1, 32);
    int row = first + 2;
    for (Map.Entry<Balance.Line, Sums> line :
        Iterables.concat(
            balance.lines().entrySet(),
            List.of(Map.entry(new Balance.Line("All", ""), balance.total())))) {
      Sheets.text(sheet, row, 0, line.getKey().route());
      Sheets.text(sheet, row, 1, line.getKey().source());
      List<Sums.Amount> amounts =
          Stream.concat(
                  Stream.of(line.getValue().recorded()),
                  Arrays.stream(Category.values()).map(line.getValue()::under))
              .toList();
      for (int column = 2; column < titles.size(); column++) {
        BigDecimal value = number.apply(amounts.get(column - 2));
        if (value.precision() <= EXACT_DIGITS && Math.abs(value.scale()) <= EXACT_DIGITS) {
          sheet.value(row, column, value);
        } else {
          Sheets.text(sheet, row, column, value.toString());
        }
      }
      row++;
    }
    sheet.range(row - 1, 0, row - 1, titles.size() - 1).style().bold().fillColor("E8ECF2").set();
    return row;
  }

  private static void remarks(Worksheet sheet, Balance balance) throws IOException {
    for (int column = 0; column < REMARK_TITLES.size(); column++) {
      sheet.width(column, REMARK_WIDTHS.get(column));
      Sheets.heading(sheet, 0, column, REMARK_TITLES.get(column), "left");
    }
    sheet.freezePane(0, 1);
    sheet.setAutoFilter(0, 0, balance.discrepancyCount(), REMARK_TITLES.size() - 1);
    for (int row = 1; row <= balance.discrepancyCount(); row++) {
      Discrepancy discrepancy = balance.discrepancy(row - 1);
      List<String> cells =
          List.of(
              Words.of(discrepancy.kind()),
              discrepancy.actionId(),
              discrepancy.route(),
              discrepancy.source(),
              discrepancy.id(),
              discrepancy.detail());
      for (int column = 0; column < cells.size(); column++) {
        Sheets.text(
            sheet, row, column, CharMatcher.javaIsoControl().replaceFrom(cells.get(column), ' '));
        sheet.style(row, column).format("@").fontName("Calibri").set();
      }
      if (row % 200 == 0) {
        sheet.flush();
      }
    }
    sheet.finish();
  }
}
