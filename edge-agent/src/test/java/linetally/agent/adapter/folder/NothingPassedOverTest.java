package linetally.agent.adapter.folder;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import linetally.agent.Events;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a file has is an event, a case or a gap. */
class NothingPassedOverTest extends FolderRig {
  private static final String ID = "id: '{serial}'";
  private static final String START = "serial;torque\nA1001;12.1\nA1002;12.2\n";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a.csv   | serial;t~A1;1~0A5;5~             | 33  | A1 unreadable A5
          a.csv   | serial;t~A1;1~0~A5;5~            | 33  | A1 unreadable A5
          a.csv   | serial;t~A1;1~05;5~A6;6~         | 498 | A1 unreadable A6
          a.csv   | serial;t~A1;1~A2;05~A6;6~        | 512 | A1 unreadable A6
          a.csv   | serial;t~A1;1~0A2;2~0A3;3~0      | 20  | A1 A2 A3
          a.jsonl | {"serial":"A1"}~0{"serial":"A5"} | 48  | A1 unreadable A5
          """)
  void zeroBytesInPlaceOfRowsAreACase(String name, String text, int zeros, String expected)
      throws IOException {
    start(ID);
    put(name, text.replace('~', '\n').replace("0", "\0".repeat(zeros)));
    assertThat(ledger.told()).isEqualTo(expected);
    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void zeroBytesAtTheEndAreAGapUnlessTheWriterFillsThem() throws IOException {
    start(ID);
    put("a.csv", START + "\0".repeat(33));
    assertThat(ledger.gaps).singleElement().asString().contains("ends in 33 NUL");
    put("a.csv", START + "A1003;12.3\n" + "\0".repeat(22));
    put("b.csv", START.replace('A', 'B') + "\0".repeat(33));
    assertThat(ledger.gaps).hasSize(1);
    assertThat(ledger.told()).isEqualTo("A1001 A1002 A1003 B1001 B1002");
  }

  @ParameterizedTest
  @CsvSource({"xml, 0", "xml, 700", "key-value, 0", "key-value, 700", "csv, 0"})
  void aReportThatIsEmptyOrAllZeroBytesIsACase(String format, int zeros) throws IOException {
    start(ID + ", files: '*', settle: 2s, format: " + format);
    folder.write("a", "\0".repeat(zeros));
    run(2);
    assertThat(isCaughtUp()).isFalse();
    run(250);
    assertThat(ledger.details()).singleElement().asString().contains("is empty");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          A10     | A1004;12.4~               | unreadable unreadable
          A10     | 03;12.3~                  | unreadable A1003
          A10     | serial;torque~A1004;12.4~ | unreadable unreadable A1004
          A1003;1 | ~serial;torque~A1004;9~   | A1003? A1004
          A1003;1 | serial;torque~A1004;9~    | A1003? unreadable A1004
          """)
  void halfARowIsNeverBookedWithWhatARestartedWriterAdds(String half, String then, String expected)
      throws IOException {
    start(ID);
    put("a.csv", START + half);
    folder.append("a.csv", then.replace('~', '\n'));
    run(40);
    assertThat(ledger.told()).isEqualTo("A1001 A1002 " + expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "format: key-value|serial=A1~torque=1",
        "format: csv|serial;torque~A1;1",
        "format: csv, group: '{serial}'|serial;step~A1;PASS~"
      })
  void whatIsLeftBeforeZeroBytesIsHeldUnlessTheLastFileHadThemToo(String settings, String text)
      throws IOException {
    start(ID + ", files: '*', " + settings);
    put("a", text.replace('~', '\n') + "\0".repeat(90));
    put("b", text.replace('~', '\n').replace("A1", "A2") + "\0".repeat(90));
    run(40);
    assertThat(ledger.told()).matches("(unreadable|A1\\?) A2");
  }

  @Test
  void aPartsFileWithOnlyItsHeaderIsACase() throws IOException {
    start(ID + ", settle: 2s");
    put("a.csv", "serial;torque\nA1;1\n");
    put("b.csv", "serial;torque\n");
    run(250);
    assertThat(ledger.told()).isEqualTo("A1 unreadable");
  }

  @Test
  void aNewHeaderWithoutTheIdsColumnSwapsNoValues() throws IOException {
    start(ID);
    put("a.csv", "serial;torque;angle\nA1;1;90\nSerial No;Angle;Torque\nA2;90;1\n");
    assertThat(ledger.told()).isEqualTo("A1 unreadable");
  }

  @Test
  void aSecondRotationThatNoNumberShowsIsAGap() throws IOException {
    start(ID);
    put("a.csv", START);
    folder.rename("a.csv", "a.csv.Mon");
    folder.write("a.csv.Tue", START.replace('A', 'B'));
    put("a.csv", START.replace('A', 'C'));
    assertThat(ledger.gaps).singleElement().asString().contains("a.csv.Tue");
  }

  @Test
  void partsBelowTheFoldersOfAPatternAreAGap() throws IOException {
    start(ID + ", files: '20??/*.csv'");
    put("2027/a.csv", START);
    put("other/b.csv", START.replace('A', 'B'));
    assertThat(ledger.gaps).isEmpty();
    put("2027/NOK/b.csv", START.replace('A', 'B'));
    assertThat(ledger.gaps).hasSize(1);
  }

  @Test
  void aRowThatWasStillWaitingIsHeldIfAHeaderFollowsIt() throws IOException {
    start(ID);
    folder.write("a.csv", START + "A1003;12.3");
    run(8);
    folder.append("a.csv", "\nserial;torque\nA1004;12.4\n");
    run(4);
    assertThat(ledger.told()).isEqualTo("A1001 A1002 A1003? A1004");
  }

  @Test
  void aChangeInTheMiddleOfALargeFileThatGrowsIsFound() throws IOException {
    start(ID);
    String rows =
        IntStream.range(0, 2_000)
            .mapToObj(n -> "A" + n + ";" + "x".repeat(90) + "\n")
            .collect(Collectors.joining());
    put("a.csv", "serial;text\n" + rows);
    put("a.csv", "serial;text\n" + rows.replace("A1000;", "B1000;") + "A2000;x\n");
    assertThat(ledger.told()).endsWith("A1999 B1000 A2000");
  }

  @ParameterizedTest
  @CsvSource({"*.csv, NOK/b.csv, B, 1", "*.csv, archive/a.csv, A, 0", "./*.csv, NOK/b.csv, B, 0"})
  void partsInASubfolderThatIsNotReadAreAGap(String glob, String name, char letter, int gaps)
      throws IOException {
    start(ID + ", files: '" + glob + "'");
    put("a.csv", START);
    folder.write(name, START.replace('A', letter));
    put("c.csv", START.replace('A', 'C'));
    start(ID + ", files: '" + glob + "'");
    run(10);
    assertThat(ledger.gaps).hasSize(gaps);
    assertThat(isCaughtUp()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          serial;t~A1;1~Ergebnis;1~     | A1 unreadable
          serial;t~A1001;1~A10A1003;1~  | A1001 unreadable
          serial;t~A1;1~\uFEFFA2;1~     | A1 A2
          serial;torque~No.;Nm~         | unreadable
          serial;load~Text;daN~A1;12~   | unreadable A1
          serial;result~ABC;OK~DEF;OK~  | ABC DEF
          serial;A1001~10;PASS~20;PASS~ | unreadable
          """)
  void unitsAndStepsAreNoParts(String text, String expected) throws IOException {
    start(ID);
    put("a.csv", text.replace('~', '\n'));
    assertThat(ledger.told()).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"mode = \"PRDO\"", "mdoe = \"PROD\""})
  void skippedRecordsAreReadAgainOnceTheWhereIsCorrected(String typo) throws IOException {
    start(ID + ", where: '" + typo + "'");
    put("a.csv", "serial;mode\nA1;PROD\nA2;CAL\n");
    assertThat(isCaughtUp()).isEqualTo(typo.startsWith("mode"));
    start(ID + ", where: 'mode = \"PROD\"'");
    run(4);
    assertThat(ledger.told()).isEqualTo("A1");
    assertThat(isCaughtUp()).isTrue();
    assertThat(ledger.gaps).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          serial,by,mode~A1,Lee,P~A2,Miller, J,P~A3,Lee,P~       | A1 unreadable A3
          serial,mode~A1,P~A2,pA3,P~A4,P~                        | A1 unreadable A4
          serial,mode,by,note~A1,P,Lee,~A2,P,Miller, J,~         | A1 unreadable
          serial,mode~A1,P,~A2,P,~                               | A1 A2
          day,serial,mode~1.2.,A1,P~Total,2,P~                   | A1 unreadable
          serial,mode~A1,P~Total shift 1,P~                      | A1 unreadable
          by,serial,mode~Lee,A1,P~Max,A2,P~                      | A1 A2
          serial,mode~40001001,P~400040001003,P~40001004,P~      | 40001001 unreadable 40001004
          serial,mode~999998,P~999999,P~1000000,P~               | 999998 999999 1000000
          serial,mode,note~A1,P,~A2,P,"~A3,P,~A4,P,"~A5,P,~      | A1 unreadable A3 unreadable A5
          """)
  void noCellIsReadBelowAnotherHeading(String text, String expected) throws IOException {
    start(ID + ", where: 'mode = \"P\"'");
    put("a.csv", text.replace('~', '\n'));
    assertThat(ledger.told()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"line3_early.csv, line3_late.csv", "20270103.csv, 20270104.csv"})
  void aSecondRotationDuringAStopIsAGap(String first, String second) throws IOException {
    start(ID + ", files: line3.csv");
    put("line3.csv", "serial;v\nA1;1\n");
    start(ID + ", files: line3.csv");
    folder.rename("line3.csv", first);
    clock.pass(60_000);
    folder.write(second, "serial;v\nA2;1\n");
    put("line3.csv", "serial;v\nA3;1\n");
    assertThat(ledger.gaps).singleElement().matches(gap -> gap.detail().contains(second));
  }

  @Test
  void theNewestFileThatGoesDuringAStopMayHaveTakenOthersWithIt() throws IOException {
    start(ID);
    put("1.csv", "serial;v\nA1;1\n");
    run(3 * 3_600);
    start(ID);
    clock.pass(600_000);
    folder.remove("1.csv");
    put("3.csv", "serial;v\nA3;1\n");
    assertThat(ledger.gaps).hasSize(1);
  }

  @Test
  void aRetestInAnotherFileThatStartsAsTheTestDidIsHeld() throws IOException {
    start("group: '{serial}', " + ID);
    folder.write("1.csv", "serial;step;result\nA1;a;PASS\nA1;b;FAIL\n");
    put("2.csv", "serial;step;result\nA1;a;PASS\nA1;b;PASS\n");
    assertThat(ledger.details()).singleElement().asString().contains("from two files");
  }

  @Test
  void aFileWhoseNameIsItsIdKeepsThatNameInAnArchive() throws IOException {
    start("files: '**/*.csv', transform: '{\"id\": $file, \"v\": v}', id: '{id}'");
    put("A1.csv", "v;w\n1;2\n");
    folder.rename("A1.csv", "archive/A1.csv");
    put("A2.csv", "v;w\n1;2\n");
    assertThat(ledger.told()).isEqualTo("A1.csv A2.csv");
  }

  @Test
  void anUnreadablePartInASubfolderIsAGapToo() throws IOException {
    start(ID + ", numbers: [t]");
    put("1.csv", "serial;t\nA1;1\n");
    put("NOK/2.csv", "serial;t\nA2;---\n");
    run(120);
    assertThat(ledger.gaps).singleElement().matches(gap -> gap.detail().contains("NOK/2.csv"));
  }

  @Test
  void aHeaderThatContradictsTheColumnsHoldsItsFile() throws IOException {
    start(ID + ", columns: [serial, torque, angle]");
    put("1.csv", "serial;torque;angle\nA1;12;90\n");
    put("2.csv", "serial;angle;torque\nA2;91;13\n");
    assertThat(ledger.told()).isEqualTo("A1 unreadable");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\0\0\0\0\0\0"})
  void aFileThatAPersonGivesIsReadAsTheFoldersOwn(String end) throws IOException {
    start("files: '**/*.csv', transform: '{\"id\": $file & serial, \"v\": v}', id: '{id}'");
    Path copy = Files.writeString(scratch.resolve("copy"), "serial;v\nA1;12.25\nA2;1" + end);
    source
        .wholeFiles()
        .orElseThrow()
        .recordWhole(copy, scratch.resolve("in/day/a.csv").toString(), context, progress -> {});
    assertThat(ledger.told()).isEqualTo("day/a.csvA1 unreadable");
  }

  @Test
  void aRenamedFieldStopsTheBalanceAndAHeartbeatDoesNot() throws IOException {
    String part = "{\"serial\":\"A%d\",\"test\":{\"%s\":\"PROD\"}}\n";
    String heartbeat = "{\"serial\":\"\",\"test\":{\"uptime\":%d}}\n";
    start(ID + ", where: 'test.mode = \"PROD\"'");
    put("a.jsonl", heartbeat.formatted(1) + part.formatted(1, "mode"));
    put("b.jsonl", heartbeat.formatted(2));
    assertThat(isCaughtUp()).isTrue();

    put("c.jsonl", part.formatted(2, "run_mode") + heartbeat.formatted(3));
    assertThat(isCaughtUp()).isFalse();
    start(ID + ", where: 'test.mode = \"PROD\"'");
    run(4);
    assertThat(isCaughtUp()).isFalse();

    start(ID + ", where: '$exists(test[mode or run_mode])'");
    run(4);
    assertThat(ledger.told()).isEqualTo("A1 A2");
    assertThat(isCaughtUp()).isTrue();
  }

  @Test
  void oneSlowReportChangesNothingForTheOthers() throws IOException {
    start("format: key-value, " + ID);
    put("a.txt", "serial=A1\n");
    put("a.txt", "serial=A1\nresult=FAIL\n");
    put("b.txt", "serial=A2\nresult=PASS\n");
    assertThat(ledger.told()).matches("A1 A1\\S+ A2");
  }

  @Test
  void aBadLinkHoldsUpNoOtherFile() throws IOException {
    Path in = Files.createDirectories(scratch.resolve("in/sub")).getParent();
    Files.writeString(in.resolve("sub/a.csv"), START);
    Files.createSymbolicLink(in.resolve("self.csv"), in.resolve("self.csv"));
    Files.createSymbolicLink(in.resolve("sub/up"), in);
    Files.createSymbolicLink(in.resolve("sub/up2"), in);
    source =
        new FolderSource(
            FolderSource.Settings.read(
                Events.section(scratch, "{path: in, files: '**/*.csv', " + ID + "}"),
                ZoneOffset.UTC),
            new DiskFolder(in));
    context = ledger.context(source.mapping(), clock);
    run(6);
    assertThat(ledger.told()).isEqualTo("A1001 A1002");
    assertThat(failure).contains("self.csv");
  }

  @Test
  void aNumberThatMayBeCutOffDoesNotShowThatNothingWasOverwritten() throws IOException {
    start(ID + ", sequence: '{serial}'");
    folder.write("a.csv", "torque;serial\n12.1;A1");
    run(2);
    put("a.csv", "torque;serial\n12.2;A12\n");
    assertThat(ledger.told()).isEqualTo("A1? A12");
    assertThat(ledger.gaps).singleElement().asString().contains("was overwritten");
  }

  @Test
  void anEmptyFileIsNoLongerAwaitedOnceTheStationIsSeenToAddToItsFiles() throws IOException {
    start(ID);
    folder.write("empty.csv", "");
    put("a.csv", START);
    assertThat(isCaughtUp()).isFalse();

    folder.append("a.csv", "A1003;12.3\n");
    run(40);

    assertThat(isCaughtUp()).isTrue();
    assertThat(ledger.told()).isEqualTo("A1001 A1002 A1003");
  }
}
