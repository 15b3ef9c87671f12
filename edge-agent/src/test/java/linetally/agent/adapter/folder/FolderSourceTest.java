package linetally.agent.adapter.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import linetally.agent.Events;
import linetally.agent.Ledgers;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.derby.DerbyLedger;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.source.Declarations;
import linetally.agent.source.SourceContext;
import linetally.agent.source.SourceEvents;
import linetally.agent.support.Clocks;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Result files, into a real ledger. */
class FolderSourceTest {
  private static final String HEADER = "run_id;code;date;time;torque\n";
  private static final String SETTINGS =
      "path: in\nid: \"{run_id}\"\ntime: \"{date} {time}\"\nnumbers: [torque]\n";
  private static final List<String> CLEAN =
      List.of(
          "1 2024-09-06T16:19:04Z {\"run_id\":\"1\",\"code\":\"040000000017401\",\"torque\":1.50}",
          "2 2024-09-06T16:19:09Z {\"run_id\":\"2\",\"code\":\"Größe\",\"torque\":1200.5}");

  @TempDir Path folder;
  private Path in;
  private Ledger ledger;
  private SourceContext context;
  private FolderSource source;

  @BeforeEach
  void open() throws IOException {
    in = Files.createDirectory(folder.resolve("in"));
    Ledgers.create(folder.resolve("data"));
    ledger = DerbyLedger.open(folder.resolve("data"), "ulm");
    ledger.route("parts");
    start("settle: 1h");
  }

  private void start(String settings) throws IOException {

    source =
        FolderSource.Settings.read(
                Events.section(folder, SETTINGS + settings), ZoneId.of("Europe/Berlin"))
            .open(new SharedConnections());
    context =
        new SourceContext(
            new SourceEvents("ulm", "screwing", "screw.tightened", Events.allTo("parts")),
            source.mapping(),
            Declarations.NONE,
            ledger.source("screwing"),
            Clocks.SYSTEM);
  }

  @AfterEach
  void close() {
    ledger.close();
  }

  private static String rows(int first, int end) {
    return IntStream.range(first, end)
        .mapToObj(run -> "%d;4000000001%04d;06.09.2024;18:19:04;1.5\n".formatted(run, run))
        .collect(Collectors.joining());
  }

  /** Writes the file, and polls twice. */
  private void write(String name, String text) throws IOException {
    Files.setLastModifiedTime(
        Files.writeString(in.resolve(name), text),
        FileTime.fromMillis(1_000L * (text.hashCode() & 0xFFFFFF)));
    source.poll(context);
    source.poll(context);
  }

  /** Each event in the ledger, or why it is held. */
  private List<String> events() {
    return ledger.route("parts").range(1, 2_000).stream()
        .map(
            delivery -> {
              Fields event = delivery.event().fields();
              HistoryEvent.Held hold = delivery.history().hold();
              return hold != null
                  ? hold.reason() + " " + hold.detail()
                  : event.id() + " " + event.time() + " " + Json.text(event.value("data"));
            })
        .toList();
  }

  private List<String> ids() {
    return events().stream().map(event -> event.substring(0, event.indexOf(' '))).toList();
  }

  private List<String> recordWhole(String name, byte[] bytes) throws IOException {
    source
        .wholeFiles()
        .orElseThrow()
        .recordWhole(Files.write(folder.resolve("whole"), bytes), name, context, progress -> {});
    return events();
  }

  @Test
  void aFileThatIsHalfWrittenGrowsIsCopiedAndIsOverwrittenGivesEachRecordOnce() throws IOException {
    write("a.csv", "run_id;co");
    write("a.csv", HEADER + rows(0, 2) + "2;40000000010002;06.09.2024;18:19:04;1");
    assertThat(ids()).containsExactly("0", "1");
    write("a.csv", HEADER + rows(0, 4));
    write("Copy of A.CSV", HEADER + rows(0, 4));
    write("a.csv", HEADER + rows(4, 6) + rows(2, 4));
    write(
        "b.jsonl", "{\"run_id\":6,\"date\":\"2024-09-06\",\"time\":\"18:00\"}\n{\"run_id\":7,\"da");
    write(
        "b.jsonl",
        "{\"run_id\":6,\"date\":\"2024-09-06\",\"time\":\"18:00\"}\n"
            + "{\"run_id\":7,\"date\":\"2024-09-06\",\"time\":\"18:00\"}");
    assertThat(ids()).containsExactly("0", "1", "2", "3", "4", "5", "6", "7");
    // Rows of 2024 were added to a file while it was watched.
    assertThat(context.incidents())
        .extracting(Incident::kind)
        .containsExactly(Incident.Kind.CLOCK_WRONG);
    assertThat(ledger.source("screwing").gaps().totals().all()).isZero();
  }

  @Test
  void aLastLineWithNoEndCountsOnceTheFileHasSettledAndAnotherOfTheSameSizeAndTimeIsRead()
      throws IOException {
    start("settle: 1ms");
    write("a.csv", HEADER + rows(0, 2).strip());
    await().until(() -> source.poll(context) > 0 && ids().size() == 2);
    assertThat(ids()).containsExactly("0", "1");

    FileTime time = Files.getLastModifiedTime(in.resolve("a.csv"));
    Files.setLastModifiedTime(
        Files.writeString(in.resolve("a.csv"), HEADER + rows(2, 4).strip()), time);
    start("settle: 1ms");
    await().until(() -> source.poll(context) > 0 && ids().size() == 4);
    assertThat(ids()).containsExactly("0", "1", "2", "3");
  }

  @Test
  void aCopyThatASpreadsheetHasDamagedIsHeldUnderOneIncidentAndOnlyOnce() throws IOException {
    write("results.csv", HEADER + rows(0, 200));
    String damaged = HEADER + rows(0, 200).replaceAll("4000000001\\d{4}", "4E+13");
    write("saved.csv", damaged);
    write("saved again.csv", damaged);
    assertThat(events())
        .hasSize(400)
        .filteredOn(event -> event.startsWith("CONFLICT data.code was recorded as \"4000000001"))
        .hasSize(200);
    assertThat(context.incidents())
        .extracting(Incident::id)
        .containsExactly("screwing-conflicts-1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        HEADER + "1;040000000017401;06.09.2024;18:19:04;1.50\n2;Größe;06.09.2024;18:19:09;1200.5",
        "\uFEFFStation 40, results\r\n\r\n"
            + "Run ID,Code,Date,Time,Torque,\r\n"
            + "1, 040000000017401 ,2024-09-06,18:19:04,\"1,50\",\r\n"
            + ",,,,\r\n"
            + "\"2\",Größe,2024/9/6,6:19:09 PM,\"1,200.5\"\r\n",
        "RUN_ID\tCODE\tDATE\tTIME\tTORQUE\r"
            + "1\t040000000017401\t6 Sep 2024\t16:19:04Z\t1,50\r"
            + "RUN_ID\tCODE\tDATE\tTIME\tTORQUE\r"
            + "2\tGröße\t6.9.2024\t18:19:09.000+02:00\t1.200,5\r"
      })
  void aFileMeansTheSameHoweverItWasSaved(String text) throws IOException {
    assertThat(recordWhole("a.csv", text.getBytes(UTF_8))).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          9;x;01/02/2024;18:19:04;1      | is ambiguous, because day and month can be swapped. Set the source's date-pattern
          9;x;31.02.2024;18:19:04;1      | cannot be read
          9;x;06.09.2024;18:19:04;1,200  | decimal comma. Set the source's decimal-mark
          9;x;06.09.2024;18:19:04;n/a    | not a number
          ;x;06.09.2024;18:19:04;1       | no value for run_id
          4E+13;x;06.09.2024;18:19:04;1  | a spreadsheet has rounded
          15:23,5;x;06.09.2024;18:19:04;1 | a spreadsheet has rounded
          9;x;06.09.2024                 | It has 3 cells
          9;x;y;06.09.2024;18:19:04;1    | It has 6 cells
          9;"x;06.09.2024;18:19:04;1     | quote that is not closed
          9;Größe;06.09.2024;18:19:04;1  | Set encoding
          """)
  void aRecordThatCannotBeReadIsKeptWithItsCauseAndBlocksNothing(String row, String cause)
      throws IOException {
    List<String> events =
        recordWhole(
            "a.csv",
            (HEADER + rows(0, 1) + row + "\n" + rows(1, 3)).getBytes(StandardCharsets.ISO_8859_1));
    assertThat(ids()).containsExactly("0", "UNREADABLE", "1", "2");
    assertThat(events.get(1)).contains("a.csv, line 3", cause);
  }

  @Test
  void aWrongSettingMakesOneCaseAndTheFileIsReadAgainOnceItIsRight() throws IOException {
    Files.writeString(
        in.resolve("a.csv"),
        HEADER
            + "1;040000000017401;06/09/2024;18:19:04;1,50\n2;Größe;06/09/2024;18:19:09;1.200,5\n",
        Charset.forName("windows-1252"));
    start("settle: 1ms");
    await().until(() -> source.poll(context) > 0 && !events().isEmpty());
    assertThat(events())
        .singleElement()
        .asString()
        .contains("None of the file's 2 records", "date-pattern");

    start("date-pattern: dd/MM/yyyy HH:mm:ss\nencoding: windows-1252\ndecimal-mark: \",\"");
    source.poll(context);
    assertThat(events().subList(1, 3)).isEqualTo(CLEAN);
  }

  @Test
  void aFileThatIsOverwrittenBetweenAnyTwoPollsLosesNothing() throws IOException {
    for (int run = 0; run < 4; run++) {
      Files.setLastModifiedTime(
          Files.writeString(in.resolve("last.csv"), HEADER + rows(run, run + 1)),
          FileTime.fromMillis(1_000L * run));
      source.poll(context);
    }
    assertThat(ids()).containsExactly("0", "1", "2", "3");
  }

  @Test
  void aWriterThatStopsInItsLastCellGetsThatRowHeld() throws IOException {
    start("settle: 2s");
    write("a.csv", HEADER + rows(0, 1));
    write("a.csv", HEADER + rows(0, 2) + "2;40000000010002;06.09.2024;18:19:04;1");
    await().until(() -> source.poll(context) > 0 && ids().size() == 3);
    assertThat(ids()).containsExactly("0", "1", "AMBIGUOUS");
  }

  @Test
  void aQuoteThatWasCutOffSwallowsNoQuotedRow() throws IOException {
    recordWhole("a.csv", (HEADER + "1;\"abc\n2;\"def\";06.09.2024;18:19:04;1\n").getBytes(UTF_8));
    assertThat(ids()).containsExactly("UNREADABLE", "2");
  }

  @Test
  void aFileWhoseNameIsInAnotherEncodingIsRead() throws IOException {
    Files.writeString(Path.of(URI.create(in.toUri() + "Pr%FCfung.csv")), HEADER + rows(0, 1));
    source.poll(context);
    assertThat(ids()).containsExactly("0");
  }

  @Test
  void anIdWhoseNumberWasRespelledIsNoNewPart() throws IOException {
    recordWhole(
        "a.csv",
        (HEADER
                + Stream.of("000120", "120", "120.0", "0", "12")
                    .map(id -> id + ";x;06.09.2024;18:19:04;1\n")
                    .collect(Collectors.joining()))
            .getBytes(UTF_8));
    assertThat(ids()).containsExactly("AMBIGUOUS", "CONFLICT", "CONFLICT", "0", "12");
  }

  @Test
  void aMountPointAndARotationIntoAnArchiveAreToldApartOnARealDisk() throws IOException {
    write("a.csv", HEADER + rows(0, 1));
    Path share = Files.move(in, folder.resolve("share"));
    Files.createDirectory(in);
    assertThatThrownBy(() -> source.poll(context)).hasMessageContaining("share is mounted");
    Files.delete(in);
    Files.move(share, in);
    Files.writeString(in.resolve("a.csv"), rows(5, 6), StandardOpenOption.APPEND);
    Files.move(in.resolve("a.csv"), Files.createDirectory(in.resolve("archive")).resolve("a.1"));
    write("a.csv", HEADER + rows(9, 10));
    assertThat(ids()).containsExactlyInAnyOrder("0", "5", "9");
    assertThat(ledger.source("screwing").gaps().totals().all()).isZero();
  }

  @Test
  void aLargeArchiveHidesNoOtherSubfolder() throws IOException {
    for (String name : List.of("a", "b")) {
      Files.createDirectory(in.resolve(name));
      for (int i = 0; i < 10_001; i++) {
        Files.createFile(in.resolve(name + "/" + i + ".bak"));
      }
    }
    List<String> others = List.of("NOK", "z", "0");
    for (String name : others) {
      Files.createFile(Files.createDirectory(in.resolve(name)).resolve("r.csv"));
    }

    assertThat(new DiskFolder(in).below(name -> name.endsWith(".csv"))).hasSameSizeAs(others);
  }

  @Test
  void aShareThatDropsOutOfASubfolderBlocksTheSourceUntilItIsBack() throws IOException {
    start("files: '**/*.csv'");
    Path share = Files.createDirectory(in.resolve("t2"));
    write("t2/a.csv", HEADER + rows(0, 2));
    Path away = Files.move(share, folder.resolve("away"));
    Files.createDirectory(share);
    long readUntil = context.readUntil();

    assertThatThrownBy(() -> source.poll(context)).hasMessageContaining("t2 had result files");
    assertThat(context.readUntil()).isEqualTo(readUntil);

    Files.writeString(away.resolve("a.csv"), HEADER + rows(0, 4));
    Files.delete(share);
    Files.move(away, share);
    source.poll(context);
    assertThat(ids()).containsExactly("0", "1", "2", "3");
  }
}
