package linetally.agent.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.support.CrashGuard;
import linetally.agent.support.files.BadFile;
import linetally.agent.support.files.TempFile;
import linetally.agent.support.files.Workbook;
import org.apache.commons.csv.CSVFormat;

/** Gives a workbook's first sheet as CSV, so that it is read and followed as any table is. */
final class WorkbookText implements Workbook.Rows {
  private static final long MAX_BYTES = 64L * 1024 * 1024;
  private static final int ZIP = 0x504B0304;

  private final Writer out;
  private final RecordMapping mapping;
  private int line;
  private int width;

  /** The first of its widest rows. */
  private List<String> header = List.of();

  private long written;

  private WorkbookText(Writer out, RecordMapping mapping) {
    this.out = out;
    this.mapping = mapping;
  }

  static boolean isOne(OpenFile file) throws IOException {
    return file.size() >= 4 && ByteBuffer.wrap(file.range(0, 4)).getInt() == ZIP;
  }

  /** The caller closes both files. */
  static OpenFile of(OpenFile workbook, long size, RecordMapping mapping) throws IOException {
    if (size > MAX_BYTES) {
      throw new BadFile("The workbook is larger than the limit of 64 MiB.");
    }
    try (TempFile copy = TempFile.create();
        TempFile text = TempFile.create()) {
      for (long at = 0; at < size; at += OpenFile.SAMPLE) {
        Files.write(
            copy.path(),
            workbook.range(at, Math.min(size, at + OpenFile.SAMPLE)),
            StandardOpenOption.APPEND);
      }
      try (Writer out = Files.newBufferedWriter(text.path())) {
        WorkbookText first = new WorkbookText(out, mapping);
        AtomicBoolean isFirst = new AtomicBoolean(true);
        CrashGuard.PROCESS.<Path, IOException>run(
            "workbook",
            workbook.check(workbook.size()),
            () -> {
              Workbook.read(
                  copy.path(),
                  MAX_BYTES,
                  name -> Optional.of(isFirst.getAndSet(false) ? first : first.otherSheet(name)));
              return text.path();
            },
            cause -> new BadFile("The workbook is not read, because " + cause + "."));
      }
      return new OpenFile(FileBytes.of(text.path()), Files.size(text.path()), UTF_8);
    }
  }

  /**
   * Refuses another sheet that has rows below a header like this one's, as one for the next month
   * has.
   */
  private Workbook.Rows otherSheet(String name) {
    AtomicBoolean belowHeader = new AtomicBoolean();
    return (number, cells) -> {
      List<String> filled = filled(cells);
      if (belowHeader.get() && !filled.isEmpty()) {
        throw new BadFile(
            "The sheet %s has a header like that of the first sheet, so it may have parts too. The agent reads only one sheet. Have the station write a file for each sheet, or remove that sheet."
                .formatted(Ascii.truncate(name, 40, "...")));
      }
      belowHeader.compareAndSet(
          false,
          filled.stream().map(RecordMapping::columnName).filter(header::contains).count() * 2
              > header.size());
    };
  }

  private static List<String> filled(List<String> cells) {
    return cells.stream().filter(cell -> !cell.isBlank()).toList();
  }

  /** A cell's number is never in doubt, so its text must not pass for one with a thousands mark. */
  @Override
  public String decimal(String number) {
    String mark = mapping.decimalMark();
    return mark.isEmpty()
        ? number.replaceFirst("^-?[1-9]\\d{0,2}\\.\\d{3}$", "$0\\0")
        : number.replace(".", mark);
  }

  @Override
  public void countsFrom1904() throws BadFile {
    if (mapping.hasTime()) {
      throw new BadFile(
          "The workbook counts its dates from 1904. Turn that option off, and save it again.");
    }
  }

  /** A sheet leaves out empty rows, and a row's last cells if they are empty. */
  @Override
  public void take(int number, List<String> cells) throws IOException {
    width = Math.max(width, cells.size());
    List<String> filled = filled(cells);
    header =
        filled.size() > header.size()
            ? filled.stream().map(RecordMapping::columnName).toList()
            : header;
    List<String> all = new ArrayList<>(cells);
    all.addAll(Collections.nCopies(width - cells.size(), ""));
    String row =
        "\n".repeat(Math.max(0, Math.min(1_000, number - line - 1)))
            + CSVFormat.RFC4180.format(all.toArray())
            + "\n";
    line = number;
    written += row.length();
    if (written > MAX_BYTES || width == Workbook.MAX_COLUMNS) {
      throw new BadFile("The sheet is past the limit of 999 columns, or of 64 MiB of text.");
    }
    out.write(row);
  }
}
