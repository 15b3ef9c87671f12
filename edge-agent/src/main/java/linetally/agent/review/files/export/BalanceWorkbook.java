package linetally.agent.review.files.export;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import linetally.agent.review.Part;
import linetally.agent.review.balance.Balance;
import linetally.agent.review.balance.Category;
import linetally.agent.review.balance.Discrepancy;
import linetally.agent.review.balance.Remarks;
import linetally.agent.review.balance.Sums;
import linetally.agent.support.Words;
import linetally.agent.support.text.Language;
import linetally.agent.support.text.Phrase;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;

/** A balance as a workbook: its sums as numbers, and its remarks as text. */
public final class BalanceWorkbook {
  private static final List<String> REMARK_TITLES =
      List.of(
          "kind", "part", "source", "time_local", "quantity", "detail", "route", "id", "action_id");
  private static final List<Integer> REMARK_WIDTHS = List.of(13, 22, 20, 21, 10, 90, 14, 24, 37);

  /** A spreadsheet would round a number with more digits. */
  private static final int EXACT_DIGITS = 15;

  private BalanceWorkbook() {}

  public static void write(Balance balance, String agent, Language language, OutputStream out)
      throws IOException {
    Workbook workbook = Sheets.workbook(out);
    Worksheet sheet = workbook.newWorksheet(language.say("nav.balance"));
    sheet.hideGridLines();
    sheet.pageOrientation("landscape");
    sheet.setFitToPage(true);
    for (int column = 0; column < 5 + Category.values().length; column++) {
      sheet.width(column, column < 2 ? 20 : 14);
    }
    int row = 0;
    for (Phrase line :
        Iterables.concat(
            List.of(
                balance.verdict().sentence(),
                balance.title(),
                Phrase.of("workbook.drawn", agent, balance.made())),
            balance.notes())) {
      Sheets.text(sheet, row, 0, Words.oneLine(language.say(line)));
      sheet.style(row, 0).fontName("Calibri").fontSize(row == 0 ? 16 : 11).set();
      row++;
    }
    sheet.rowHeight(0, 24);
    row =
        sums(
            sheet,
            row + 1,
            language.say("balance.events"),
            balance,
            language,
            amount -> BigDecimal.valueOf(amount.events()),
            Sums::storedEvents);
    row =
        sums(
            sheet,
            row + 1,
            language.say("balance.sum", balance.quantityField()),
            balance,
            language,
            Sums.Amount::quantity,
            Sums::storedQuantity);
    stationCounts(sheet, row + 1, balance, language);
    sheet.finish();
    remarks(workbook.newWorksheet(language.say("workbook.remarks")), balance.remarks(), language);
    workbook.finish();
  }

  private static void stationCounts(
      Worksheet sheet, int first, Balance balance, Language language) {
    Sheets.text(sheet, first, 0, language.say("balance.by-station"));
    sheet.style(first, 0).bold().set();
    List<String> titles = List.of("route", "source", "balance.made");
    for (int column = 0; column < titles.size(); column++) {
      Sheets.heading(
          sheet,
          first + 1,
          column,
          language.say(titles.get(column)),
          column < 2 ? "left" : "right");
    }
    int row = first + 2;
    for (Map.Entry<Balance.Line, Sums> line : balance.linesAndTotal(language.say("all"))) {
      Sheets.text(sheet, row, 0, line.getKey().route());
      Sheets.text(sheet, row, 1, line.getKey().source());
      Optional<Long> made = balance.stationCount(line.getKey());
      if (made.isPresent()) {
        sheet.value(row, 2, made.get());
      } else {
        Sheets.text(sheet, row, 2, language.say("balance.not-checked"));
      }
      row++;
    }
  }

  /** Returns the row after the table. */
  private static int sums(
      Worksheet sheet,
      int first,
      String title,
      Balance balance,
      Language language,
      Function<Sums.Amount, BigDecimal> number,
      Function<Sums, Optional<BigDecimal>> inStore) {
    Sheets.text(sheet, first, 0, title);
    sheet.style(first, 0).bold().set();
    List<String> titles =
        Streams.concat(
                Stream.of("route", "source", "balance.recorded").map(language::say),
                Arrays.stream(Category.values()).map(Category::title).map(language::say),
                Stream.of("balance.stored", "balance.difference").map(language::say))
            .toList();
    for (int column = 0; column < titles.size(); column++) {
      Sheets.heading(sheet, first + 1, column, titles.get(column), column < 2 ? "left" : "right");
    }
    sheet.rowHeight(first + 1, 32);
    int row = first + 2;
    for (Map.Entry<Balance.Line, Sums> line : balance.linesAndTotal(language.say("all"))) {
      Sheets.text(sheet, row, 0, line.getKey().route());
      Sheets.text(sheet, row, 1, line.getKey().source());
      Sums sums = line.getValue();
      List<BigDecimal> values = new ArrayList<>(List.of(number.apply(sums.recorded())));
      Arrays.stream(Category.values()).map(sums::under).map(number).forEach(values::add);
      Optional<BigDecimal> stored = inStore.apply(sums);
      if (stored.isPresent()) {
        Collections.addAll(values, stored.get(), stored.get().subtract(values.get(0)));
      } else {
        Sheets.text(sheet, row, values.size() + 2, language.say("balance.not-checked"));
      }
      for (int column = 2; column < values.size() + 2; column++) {
        BigDecimal value = values.get(column - 2);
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

  private static void remarks(Worksheet sheet, Remarks remarks, Language language)
      throws IOException {
    for (int column = 0; column < REMARK_TITLES.size(); column++) {
      sheet.width(column, REMARK_WIDTHS.get(column));
      Sheets.heading(sheet, 0, column, REMARK_TITLES.get(column), "left");
    }
    sheet.freezePane(0, 1);
    sheet.setAutoFilter(0, 0, remarks.size(), REMARK_TITLES.size() - 1);
    int row = 0;
    for (Discrepancy remark : remarks.all()) {
      row++;
      Part part = remark.part();
      List<String> cells =
          List.of(
              Words.of(remark.kind()),
              part == null ? "" : part.name(),
              remark.source(),
              part == null ? "" : language.time(part.time()),
              remark.quantity() == null ? "" : language.number(remark.quantity()),
              language.say(remark.detail()),
              remark.route(),
              remark.id(),
              remark.actionId());
      for (int column = 0; column < cells.size(); column++) {
        Sheets.text(sheet, row, column, Words.oneLine(cells.get(column)));
        sheet.style(row, column).format("@").fontName("Calibri").set();
      }
      if (row % 200 == 0) {
        sheet.flush();
      }
    }
    sheet.finish();
  }
}
