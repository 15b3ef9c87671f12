package linetally.agent.adapter.folder;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import linetally.agent.operation.incident.Incident;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When a record is one that was read before, and when it is not. */
class SamenessTest extends FolderRig {
  private static final String DATED = "id: '{station}-{time}', time: '{time}'";
  private static final String FILE =
      "station;time;result\n"
          + "st;28.09.2026 06:00:01;OK\n"
          + "st;28.09.2026 06:00:31;OK\n"
          + "st;28.09.2026 06:01:00;OK\n";

  private long sent() {
    return ledger.events.values().stream().filter(newEvent -> newEvent.hold() == null).count();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        DATED + " | UTC",
        "id: '{time}/{result}', time: '{time}' | Europe/Berlin",
        "id: '{time}' | Europe/Berlin"
      })
  void otherSettingsApplyOnlyToWhatHasNotBeenRead(String settings, String zone) throws IOException {
    start(DATED);
    put("a.csv", FILE);
    start(settings, zone);
    put("copy.csv", FILE);
    put("a.csv", FILE + "st;28.09.2026 06:02:01;OK\n");
    assertThat(ledger.events).hasSize(4);
    assertThat(context.incidents()).extracting(Incident::kind).contains(Incident.Kind.IDS_CHANGED);
    put("saved.csv", FILE.replaceAll("(\\d\\d:\\d\\d):\\d\\d", "$1"));
    assertThat(sent()).isEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          id: '{s}-{t}', time: '{t}' | 28.09.2026 06:00:31     | 28.09.2026 06:00
          id: '{s}-{t}', time: '{t}' | 28.09.2026 06:00        | 28.09.2026 06:00:31
          id: '{s}-{t}', time: '{t}' | 28.09.2026 06:00:31     | 2026-09-28 06:00:00
          id: '{s}-{t}', time: '{t}' | 28.09.2026 06:00:31.250 | 28.09.2026 06:00:31
          id: '{s}-{t}'              | 2026-09-28 18:00:31     | 9/28/2026 6:00 PM
          id: '{s}-{t}'              | 2026-09-08              | 08.09.26
          id: '{s}-{t}'              | 06:00:31                | 6:00:31
          id: '{s}-{t}'              | 123456789012345678      | 123456789012345000
          """)
  void anIdThatASpreadsheetHasRespelledIsHeld(String settings, String original, String saved)
      throws IOException {
    start(settings);
    put("a.csv", "s;t\nst;" + original + "\nother;" + original + "\n");
    put("b.csv", "s;t\nst;" + saved + "\n");
    assertThat(ledger.events).hasSize(3);
    assertThat(ledger.details()).singleElement().asString().contains("spreadsheet");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{s}", "{s}-{t}"})
  void aChangedCopyOfAnOldRowMakesNoHoleInTheNumbers(String id) throws IOException {
    start("id: '%s', time: '{t}', sequence: '{s}'".formatted(id));
    String row = "P%d;28.09.2026 06:00:31\n";
    put("a.csv", "s;t\n" + row.formatted(1) + row.formatted(2) + row.formatted(3));
    put("b.csv", "s;t\nP1;28.09.2026 06:00\n");
    put("c.csv", "s;t\n" + row.formatted(4));
    assertThat(ledger.details()).hasSize(1);
    assertThat(ledger.gaps).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
                  id: '{s}-{t}', time: '{t}' | 28.09.2026 06:00:00 | 28.09.2026 06:00:31
          id: '{t}'                  | 3-12-0001           | 3-12-0101
          id: '{s}-{t}'              | 2026-01-02          | 2026-02-01
                  id: '{t}'                  | 1234567890123450    | 1234567890123451
              id: '{t}'                  | 4711-01-02          | 4811-01-02
          """)
  void idsThatAreMerelyNearAreTwoParts(String settings, String one, String other)
      throws IOException {
    start(settings);
    put("a.csv", "s;t\nst;" + one + "\n");
    put("b.csv", "s;t\nst;" + other + "\n");
    assertThat(sent()).isEqualTo(2);
  }

  @Test
  void aRowThatStandsTwiceIsHeldOnceAlsoIfItComesLaterOrCannotBeRead() throws IOException {
    start("id: '{serial}'");
    put("a.csv", "serial;result\nA1;OK\n;NOREAD\nA2;OK\n");
    start("id: '{serial}'");
    put("a.csv", folder.text("a.csv") + "A1;OK\n;NOREAD\n");
    put("copy.csv", folder.text("a.csv"));
    assertThat(ledger.told()).isEqualTo("A1 unreadable A2 A1? unreadable");
  }

  @Test
  void theOrderOfTheRowsTellsTheTwoHoursOfAutumnApart() throws IOException {
    start("id: '{n}', time: '{time}'");
    put("a.csv", "n;time\n1;25.10.2026 02:30:00\n2;25.10.2026 02:55:00\n3;25.10.2026 02:05:00\n");
    start("id: '{n}', time: '{time}'");
    put("a.csv", folder.text("a.csv") + "4;25.10.2026 02:30:00\n5;25.10.2026 03:00:00\n");
    assertThat(ledger.recorded().map(event -> event.time().toString().substring(11, 16)))
        .containsExactly("00:30", "00:55", "01:05", "01:30", "02:00");
  }

  @Test
  void twoEqualRowsAnHourApartAreBothKeptAlsoInTwoFiles() throws IOException {
    start(DATED);
    clock.pass(Instant.parse("2026-10-25T00:30:00Z").toEpochMilli() - clock.wall());
    put("1.csv", "station;time\nst;25.10.2026 02:30:00\n");
    run(3_560);
    put("2.csv", "station;time\nst;25.10.2026 02:30:00\n");
    assertThat(ledger.told()).isEqualTo("st-2026-10-25T00:30:00Z st-2026-10-25T00:30:00Z?");
  }

  @ParameterizedTest
  @ValueSource(strings = {"OK", "NOK"})
  void anIdThatIsOnlyATimeTellsTheTwoHoursOfAutumnApart(String later) throws IOException {
    start("id: '{time}', time: '{time}'");
    String hour = "R;25.10.2026 02:00:00\nR;25.10.2026 02:30:00\n";

    put("a.csv", "result;time\n" + hour.replace("R", "OK") + hour.replace("R", later));
    put("copy.csv", folder.text("a.csv"));

    assertThat(ledger.told().replace("2026-10-25T", ""))
        .isEqualTo("00:00:00Z 00:30:00Z 01:00:00Z 01:30:00Z");
  }

  @Test
  void aLaterCopyOfAReportOfTheSecondHourIsARepeat() throws IOException {
    start("id: '{serial}', time: '{time}'");
    clock.pass(Instant.parse("2026-10-25T01:30:00Z").toEpochMilli() - clock.wall());
    put("1.csv", "serial;time\nA1;25.10.2026 02:30:00\n");
    run(7_200);

    put("copy.csv", folder.text("1.csv"));

    assertThat(ledger.told()).isEqualTo("A1");
  }

  @Test
  void aMonthOldFileThatIsRemovedSoonAfterTheFirstLookIsNoGap() throws IOException {
    folder.write("old.csv", "serial;result\nA1;OK\n");
    clock.pass(Duration.ofDays(30).toMillis());
    folder.write("today.csv", "serial;result\nA2;OK\n");
    start("id: '{serial}'");
    put("today.csv", folder.text("today.csv") + "A3;OK\n");

    folder.remove("old.csv");
    run(10);
    start("id: '{serial}'");
    clock.pass(120_000);
    run(10);

    assertThat(ledger.told()).isEqualTo("A1 A2 A3");
    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void aLogThatIsCopiedAndEmptiedIsNoGapIfItsIdsGoOn() throws IOException {
    start("id: '{serial}'");
    put("log.csv", "serial;result\nA1;OK\n");
    put("log.csv", folder.text("log.csv") + "A2;OK\n");

    folder.write("log.csv.1", folder.text("log.csv"));
    put("log.csv", "");
    put("log.csv", "serial;result\nA3;OK\n");

    assertThat(ledger.told()).isEqualTo("A1 A2 A3");
    assertThat(ledger.gaps).isEmpty();
  }

  /** One tester's part is A10. The other's is A1001, and the rest of its row is never seen. */
  @ParameterizedTest
  @CsvSource({"A10, ''", "A1001, 01"})
  void aCutFirstRowThatNeverGoesOnLooksLikeAWholeOne(String serial, String inBuffer)
      throws IOException {
    start("id: '{serial}'");
    String text = "result;serial\nOK;" + serial;

    put("log.csv", text.substring(0, text.length() - inBuffer.length()));
    folder.append("log.csv", inBuffer);
    put("log.csv", "result;serial\nOK;B7\n");

    assertThat(ledger.told()).isEqualTo("A10 B7");
    assertThat(ledger.details()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "A1_done.csv, A1.csv A1_done.csv?",
    "old/A7.csv, A1.csv old/A7.csv?",
    "old/A1.csv, A1.csv"
  })
  void aRenamedFileWhoseNameIsItsIdIsCountedOnce(String name, String told) throws IOException {
    start("files: '**/*.csv', transform: '{\"file\": $file, \"result\": result}', id: '{file}'");
    put("A1.csv", "result;torque\nOK;12\n");

    folder.rename("A1.csv", name);
    put("A2.csv", "result;torque\nOK;12\n");

    assertThat(ledger.told()).isEqualTo(told + " A2.csv");
  }

  @Test
  void aFileThatIsSkippedUnderItsFirstNameCountsUnderItsSecond() throws IOException {
    start(
        "where: '$file != \"temp.csv\"', transform: '{\"file\": $file, \"r\": result}', id:"
            + " '{file}'");
    put("temp.csv", "result;torque\nOK;12\n");

    folder.rename("temp.csv", "A1.csv");
    run(40);

    assertThat(ledger.told()).isEqualTo("A1.csv");
  }

  @ParameterizedTest
  @CsvSource({"A2;PASS|A2;FAIL, A1 A2?", "A1;PASS|A2;PASS|A2;FAIL, A1 A2"})
  void anEqualRowOfAGroupInTheNextFileIsNoCopyUnlessTheRowsAboveItAreToo(String rows, String told)
      throws IOException {
    start("group: '{serial}', id: '{serial}'");
    folder.write("1.csv", "serial;result\nA1;PASS\nA2;PASS\n");
    run(4);

    put("2.csv", "serial;result\n" + rows.replace('|', '\n') + "\n");

    assertThat(ledger.told()).isEqualTo(told);
  }
}
