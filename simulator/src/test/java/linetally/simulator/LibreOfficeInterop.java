package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Jsons;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;
import org.junit.jupiter.api.Test;

/** The workbook after a real spreadsheet has opened and saved it. */
class LibreOfficeInterop extends PlantScenario {
  @Test
  void aWorkbookThatWasSavedAsXlsxOrAsCsvWithSemicolonsImports() throws Exception {
    start(RouteSetup.MQTT5);
    confirmFirstPart();
    plant.faults().on(Fault.DROP);
    List<String> held = site.make(2);
    site.awaitCounts("confirmed 1, review 2");
    Path export =
        Path.of(
            Jsons.parse(site.command(0, "review", "export", "--to", folder.toString(), "--json"))
                .path("folder")
                .asText());

    Map<String, String> notes = Map.of("xlsx", "=1+1", "csv", "geprüft; \"nicht\" da\n0601994566");
    for (String kind : List.of("xlsx", "csv")) {
      int index = kind.equals("xlsx") ? 0 : 1;
      Path filled = folder.resolve("filled.xlsx");
      try (InputStream in = Files.newInputStream(export.resolve("cases.xlsx"));
          XSSFWorkbook workbook = new XSSFWorkbook(in);
          OutputStream out = Files.newOutputStream(filled)) {
        Row row = workbook.getSheetAt(0).getRow(index + 1);
        row.getCell(5).setCellValue("Cancel ");
        row.getCell(6).setCellValue("Jörg Größe");
        row.getCell(7).setCellValue(notes.get(kind));
        workbook.write(out);
      }
      Process office =
          new ProcessBuilder(
                  "soffice",
                  "-env:UserInstallation=" + folder.resolve("profile").toUri(),
                  "--headless",
                  "--convert-to",
                  kind.equals("xlsx") ? "xlsx" : "csv:Text - txt - csv (StarCalc):59,34,76",
                  "--outdir",
                  folder.resolve("saved").toString(),
                  filled.toString())
              .redirectErrorStream(true)
              .redirectOutput(folder.resolve("office.log").toFile())
              .start();
      assertThat(office.onExit().get(120, SECONDS).exitValue()).isZero();

      assertThat(
              site.command(
                  0, "review", "import", folder.resolve("saved/filled." + kind).toString()))
          .contains("1 applied, 1 undecided");
      JsonNode decided = site.event(held.get(index)).at("/decided/0");
      assertThat(List.of(decided.path("by").asText(), decided.path("note").asText()))
          .containsExactly("Jörg Größe", notes.get(kind));
    }
    assertThat(folder.resolve("saved/filled.csv"))
        .content(UTF_8)
        .contains("part;source", "0600000001");
    assertThat(site.counts()).isEqualTo("confirmed 1, cancelled 2");
  }
}
