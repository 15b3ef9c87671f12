package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Files in the shapes that machines write, through the command {@code preview}. */
class MachineFilesIT {
  @TempDir Path folder;

  record Sample(String name, String settings, String text, List<String> shown) {
    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<Sample> samples() {
    return Stream.of(
        new Sample(
            "Q-DAS",
            "format: text, where: '$substring(text, 0, 1) != \"K\"', transform: '{\"n\":"
                + " $split(text, \"\\u0014\")[1], \"mm\": $split(text, \"\\u0014\")[0]}', id:"
                + " '{n}', numbers: [mm]",
            "K0100 1\n8.20500000000000E+0001\u0014B7\n",
            List.of("\"mm\":82.05", "sent 1, held 0")),
        new Sample(
            "EUROMAP 63",
            "id: '{COUNT}'",
            "COUNT,ActTmpMld[2,1],ActTimFill\n7,61.5,0.8\n",
            List.of("\"acttmpmld_2_1\":\"61.5\",\"acttimfill\":\"0.8\"", "sent 1, held 0")),
        new Sample(
            "a curve",
            "id: '{n}', group: '{No}', transform: '{\"n\": rows[0].no}'",
            "No\tForce\t\nB7\t0,5\t0,7\t0,9\t1,4\nB8\t0,5\n",
            List.of("sent 2, held 0")),
        new Sample(
            "two rows in one line",
            "id: '{n}', transform: '{\"n\": no}'",
            "No\tForce\t\nB6\t1\t\nB7\t0,5B8\t0,7\t0,9\n",
            List.of("sent 1, held 1")),
        new Sample(
            "two spaces in a time",
            "id: '{n}', time: '{at}', time-zone: UTC, date-pattern: 'MM/dd/yy  HH:mm'",
            "n,at\nB7,03/04/26  07:08\n",
            List.of("2026-03-04T07:08:00Z")),
        new Sample(
            "a quote as a verdict",
            "format: lines, quote: none, starts-with: '^@', ends-with: '^[\"/]', id: '{n}',"
                + " transform: '{\"n\": $substring(lines[0].c1, 1), \"end\": lines[-1].c1}'",
            "@B7\nC3=1N\n\"ok\n@B8\nC3=0N\n/bad\n",
            List.of("Event B7", "Event B8", "/bad", "sent 2, held 0")),
        new Sample(
            "numbers in repeated steps",
            "format: xml, id: '{n}', numbers: [Step.v]",
            "<R n='B7'><Step v='1.5'/><Step v='2'/></R>",
            List.of("[{\"v\":1.5},{\"v\":2}]")),
        new Sample(
            "a long file",
            "id: '{n}'",
            "n\n"
                + String.join(
                    "\n", Stream.iterate(1, n -> n + 1).limit(600).map(n -> "B" + n).toList()),
            List.of("stopped before its end")));
  }

  private String preview(int status, String settings, Path file) throws IOException {
    try (EmbeddedAgent site = new EmbeddedAgent(folder)) {
      site.configure(
          """
          connections: {out: {type: mqtt, url: "tcp://127.0.0.1:1"}, mes: {type: http, url: "http://127.0.0.1:1"}}
          routes: [{name: parts, target: {type: mqtt, connection: out, topic: t}, store: {type: http, connection: mes, path: "/{action_ids}", entries: /entries, sync-delay: 1s}}]
          sources: [{name: st, type: folder, path: in, files: "r.*", event-type: t, %s}]
          """
              .formatted(settings));
      return site.command(status, "preview", "st", file.toString());
    }
  }

  private Path workbook(Consumer<Workbook> fill) throws IOException {
    Path file = folder.resolve("r.xlsx");
    try (OutputStream out = Files.newOutputStream(file);
        Workbook book = new Workbook(out, "test", "1.0")) {
      fill.accept(book);
    }
    return file;
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aFileGivesItsParts(Sample sample) throws IOException {
    assertThat(
            preview(
                sample.shown().contains("sent 1, held 1") ? 1 : 0,
                sample.settings(),
                Files.writeString(folder.resolve("r.dat"), sample.text())))
        .contains(sample.shown());
  }

  @Test
  void aWorkbooksFirstSheetIsATable() throws IOException {
    Path file =
        workbook(
            book -> {
              Worksheet sheet = book.newWorksheet("Results");
              sheet.value(0, 0, "Press 4");
              List.of("Serial", "At", "Force", "Note")
                  .forEach(name -> sheet.value(2, "SAFN".indexOf(name.charAt(0)), name));
              sheet.value(3, 0, "B7");
              sheet.value(3, 1, LocalDateTime.parse("2026-03-04T07:08:09"));
              sheet.value(3, 2, 0.1 + 0.2);
              sheet.value(3, 3, 12.345);
              book.newWorksheet("Limits").value(0, 0, "B9");
            });
    assertThat(preview(0, "id: '{serial}', time: '{at}', time-zone: UTC, numbers: [force]", file))
        .contains("Event B7", "2026-03-04T07:08:09Z", "\"force\":0.3,", "sent 1, held 0");
    assertThat(preview(0, "id: '{serial}', decimal-mark: ',', numbers: [note]", file))
        .contains("\"note\":12.345}");
  }

  @Test
  void aRowWhoseFormulaHasNoValueIsHeld() throws IOException {
    Path file =
        workbook(
            book -> {
              Worksheet sheet = book.newWorksheet("Results");
              sheet.value(0, 0, "Serial");
              sheet.value(0, 1, "Result");
              sheet.value(1, 0, "B7");
              sheet.value(1, 1, "OK");
              sheet.value(2, 0, "B8");
              sheet.formula(2, 1, "IF(1>2,B2,B1)");
              sheet.value(3, 0, "B9");
              // As the reader gives an error cell, which this library cannot write.
              sheet.value(3, 1, "ERROR:#DIV/0!");
            });
    assertThat(preview(1, "id: '{serial}'", file)).contains("no saved value", "sent 1, held 2");
  }

  @Test
  void aWorkbookWithPartsOnASecondSheetIsHeld() throws IOException {
    Path file =
        workbook(
            book -> {
              for (String month : List.of("January", "February")) {
                Worksheet sheet = book.newWorksheet(month);
                sheet.value(0, 0, month);
                sheet.value(1, 0, "Serial");
                sheet.value(1, 1, "Force");
                sheet.value(1, 2, month.equals("January") ? "" : "Operator");
                sheet.value(2, 0, "B" + month.length());
                sheet.value(2, 1, 12);
              }
            });
    assertThat(preview(1, "id: '{serial}'", file)).contains("The sheet February", "sent 0, held 1");
  }
}
