package linetally.agent.review.files.inbox;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import linetally.agent.support.files.Workbook;

/** Reads a workbook that came back. Every sheet that has the header counts. */
final class WorkbookRows {
  private final DecisionRow.Sink sink;
  private SheetRows sheet;
  private boolean found;

  private WorkbookRows(DecisionRow.Sink sink) {
    this.sink = sink;
    this.sheet = new SheetRows(sink);
  }

  static void read(Path file, DecisionRow.Sink sink) throws IOException {
    WorkbookRows rows = new WorkbookRows(sink);
    Workbook.read(file, DecisionImport.MAX_BYTES, rows::next);
    if (!rows.found && !rows.sheet.hasHeader()) {
      throw SheetRows.noHeader();
    }
  }

  private Optional<Workbook.Rows> next(String name) {
    found |= sheet.hasHeader();
    sheet = new SheetRows(sink);
    String place = found ? "sheet " + name + ", " : "";
    return Optional.of((number, cells) -> sheet.take(place + number, cells, false));
  }
}
