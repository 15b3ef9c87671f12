package linetally.agent.adapter.folder;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import linetally.agent.ledger.Gap;
import linetally.agent.operation.incident.Incident;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that grow, are cut, overwritten, rotated and removed. */
class FollowingTest extends FolderRig {
  private static final String ID = "id: '{serial}'";
  private static final String HEADER = "result;serial\n";

  private static String rows(String serials) {
    return Splitter.on(' ')
        .splitToStream(serials)
        .map(serial -> "OK;" + serial + "\n")
        .collect(Collectors.joining());
  }

  @BeforeEach
  void begin() throws IOException {
    start(ID);
  }

  @ParameterizedTest
  @CsvSource({"A1 A2 A3 A4 A5, 0", "K7 B2 X9 C4 M1, 1"})
  void aFileThatIsOverwrittenWithNoLineEndLosesNoPartAndHasAGapUnlessItsIdsFollow(
      String serials, int gaps) {
    for (String serial : Splitter.on(' ').split(serials)) {
      folder.write("last.csv", HEADER + "OK;" + serial);
      run(5);
      assertThat(isCaughtUp()).isFalse();
    }
    run(40);
    assertThat(ledger.told()).isEqualTo(serials);
    assertThat(ledger.gaps).hasSize(gaps);
    assertThat(isCaughtUp()).isTrue();
  }

  @Test
  void anUnfinishedLastRowOutlastsARestartInWhichItsFileIsOverwritten() throws IOException {
    folder.write("last.csv", HEADER + "OK;A1");
    run(2);
    start(ID);
    put("last.csv", HEADER + "OK;A2");
    assertThat(ledger.told()).isEqualTo("A1? A2");
  }

  @Test
  void aCutRowThatWasCountedBecomesACaseAndTheNextNeverCounts() {
    put("a.csv", HEADER + "OK;A10");
    put("a.csv", HEADER + rows("A1001 A1002") + "OK;A100");
    run(600);
    assertThat(context.waitsFor()).isEqualTo("the writer to finish a.csv");
    put("a.csv", HEADER + rows("A1001 A1002 A1003"));
    assertThat(ledger.told()).isEqualTo("A10 A1001? A1002 A1003");
    assertThat(ledger.details().get(0)).contains("as A10,");
  }

  @Test
  void anIdThatIsShorterThanTheOneAboveIsNotCountedWithoutItsLineEnd() {
    put("a.csv", HEADER + rows("A1001") + "OK;A10");
    put("a.csv", HEADER + rows("A1001 A1002"));
    assertThat(ledger.told()).isEqualTo("A1001 A10? A1002");
  }

  @Test
  void aWriterThatEndsInTheMiddleOfARowGetsItHeldAfterAnHour() {
    put("a.csv", HEADER + rows("A1"));
    put("a.csv", HEADER + rows("A1 A2") + "O");
    assertThat(ledger.told()).isEqualTo("A1 A2");
    run(3_600);
    assertThat(ledger.told()).isEqualTo("A1 A2 unreadable");
    assertThat(isCaughtUp()).isTrue();
  }

  @Test
  void aWriterThatPutsTheLineEndFirstHasNoCase() {
    String text = HEADER.strip();
    for (String serial : List.of("A1", "A2", "A3", "A4")) {
      text += "\r\nOK;" + serial;
      put("a.csv", text);
    }
    assertThat(ledger.told()).isEqualTo("A1 A2 A3 A4");
  }

  @Test
  void aFileThatIsOverwrittenWhileTheAgentIsDownLeavesAGapForThatTime() throws IOException {
    put("a.csv", HEADER + rows("A1"));
    long stopped = clock.wall();
    start(ID);
    clock.pass(600_000);
    put("a.csv", HEADER + rows("A7"));
    assertThat(ledger.told()).isEqualTo("A1 A7");
    assertThat(ledger.gaps)
        .singleElement()
        .extracting(Gap::start, Gap::end)
        .containsExactly(stopped, stopped + 602_000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.csv.1", "a.old", "old.txt", "a-0928.csv", "archive/a-0928.csv"})
  void aFileThatGrowsAndIsAtOnceRotatedIsReadToItsEnd(String name) {
    put("a.csv", HEADER + rows("K7"));
    folder.append("a.csv", rows("B2"));
    folder.rename("a.csv", name);
    put("a.csv", HEADER + rows("X9"));
    assertThat(ledger.told()).isEqualTo("K7 B2 X9");
    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void aFileThatIsNotTheNewestIsFollowedIntoAnArchiveIfItHasGrown() {
    put("a.csv", HEADER + rows("K7"));
    put("b.csv", HEADER + rows("X9"));
    folder.append("a.csv", rows("B2"));
    folder.rename("a.csv", "archive/a-0928.csv");
    run(40);
    assertThat(ledger.told()).isEqualTo("K7 X9 B2");
    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void twoRotationsWhileTheAgentIsDownLoseNothing() throws IOException {
    put("a.csv", HEADER + rows("K7"));
    start(ID);
    folder.append("a.csv", rows("B2"));
    folder.rename("a.csv", "a.log2");
    folder.write("a.log1", HEADER + rows("X9"));
    put("a.csv", HEADER + rows("C4"));
    assertThat(ledger.told()).isEqualTo("K7 B2 X9 C4");
    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void aFileOfTheSameSizeAndTimeIsReadAllTheSame() {
    put("a.csv", HEADER + rows("K7"));
    folder.replace("a.csv", HEADER + rows("B2"));
    run(2);
    assertThat(ledger.told()).isEqualTo("K7 B2");
    assertThat(ledger.gaps).hasSize(1);
  }

  @Test
  void aCircularLogHasAGapOnlyOnceItHasGoneAllTheWayRound() {
    put("ring.csv", HEADER + rows("K7 B2 X9"));
    put("ring.csv", HEADER + rows("C4 B2 X9"));
    put("ring.csv", HEADER + rows("X9 C4 M1"));
    assertThat(ledger.gaps).isEmpty();
    folder.write("copy.csv", folder.text("ring.csv"));
    put("ring.csv", HEADER + rows("Q5 R3 T8"));
    assertThat(ledger.told()).isEqualTo("K7 B2 X9 C4 M1 Q5 R3 T8");
    assertThat(ledger.gaps).hasSize(1);
  }

  @Test
  void aChangeInTheMiddleOfALargeCircularLogIsFound() {
    String large =
        HEADER
            + IntStream.range(0, 3_000)
                .mapToObj(n -> "x".repeat(60) + ";A" + n + "\n")
                .collect(Collectors.joining());
    put("ring.csv", large);
    put("ring.csv", large.replace(";A1500\n", ";B1500\n"));
    assertThat(ledger.told()).endsWith("A2999 B1500");
    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void aFileThatIsFilledInPlaceAndAJsonArrayThatGrowsAreFollowed() {
    put("a.csv", Strings.padEnd(HEADER + rows("A1"), 100_000, '\0'));
    put("a.csv", Strings.padEnd(HEADER + rows("A1 K2"), 100_000, '\0'));
    put("b.json", "[\n{\"serial\":\"B1\"}\n]\n");
    put("b.json", "[\n{\"serial\":\"B1\"},\n{\"serial\":\"K3\"}\n]\n");
    assertThat(ledger.told()).isEqualTo("A1 K2 B1 K3");
    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void removingOldFilesIsNoGapAndRemovingNewOnesIs() throws IOException {
    put("1.csv", HEADER + rows("A1"));
    run(7_200);
    put("2.csv", HEADER + rows("A2"));
    start(ID);
    folder.remove("1.csv");
    run(4);
    assertThat(ledger.gaps).isEmpty();
    folder.write("notes.txt", "");
    folder.remove("2.csv");
    run(4);
    assertThat(ledger.gaps)
        .singleElement()
        .extracting(Gap::detail)
        .asString()
        .contains("2.csv was removed");
  }

  @Test
  void aFileThatComesAndGoesWhileTheAgentIsDownIsAGap() throws IOException {
    put("1.csv", HEADER + rows("A1"));
    start(ID);
    clock.pass(60_000);
    folder.write("2.csv", HEADER + rows("A2"));
    folder.remove("2.csv");
    run(2);
    assertThat(ledger.gaps).hasSize(1);
  }

  @Test
  void looksAtAMountPointSayNothingOfTheShareThatComesLater() throws IOException {
    folder.write("b.csv", HEADER + rows("B1").strip());
    start(ID);
    folder.mounted = false;
    run(60);
    folder.mounted = true;
    run(2);
    assertThat(ledger.told()).isEmpty();
    assertThat(context.readUntil()).isZero();
    run(40);
    assertThat(ledger.told()).isEqualTo("B1");
    assertThat(isCaughtUp()).isTrue();
  }

  @Test
  void aShareThatIsNotMountedIsAFaultAndNothingIsForgotten() throws IOException {
    put("a.csv", HEADER + rows("A1"));
    folder.mounted = false;
    start(ID);
    folder.append("a.csv", rows("K2"));
    run(60);
    assertThat(failure).contains("Check that its share is mounted");
    assertThat(source.warnings())
        .singleElement()
        .asString()
        .contains("Check that its share is mounted");
    folder.mounted = true;
    run(2);
    assertThat(ledger.told()).isEqualTo("A1 K2");
    assertThat(ledger.gaps).isEmpty();
    assertThat(isCaughtUp()).isTrue();
  }

  @Test
  void aFolderThatNeverHadAFileVouchesForNothingAndSoonSaysSo() {
    run(60);
    assertThat(failure).isEmpty();
    assertThat(context.readUntil()).isZero();
    run(600);
    assertThat(failure).contains("has no file that matches *.csv");
  }

  @Test
  void filesThatAreAllInSubfoldersAreAFault() {
    put("2026/a.csv", HEADER + rows("A1"));
    assertThat(failure).contains("in subfolders", "2026/a.csv");
    assertThat(source.warnings()).hasSize(1);
  }

  @Test
  void aWrongHeaderInAFileThatNeverSettlesIsOneCaseAndAFaultUntilItIsMended() throws IOException {
    folder.write("a.csv", "result;number\n");
    for (int n = 0; n < 20; n++) {
      folder.append("a.csv", rows("A" + n));
      run(4);
    }
    assertThat(ledger.told()).isEqualTo("unreadable");
    assertThat(failure).contains("no header row with the columns serial");
    assertThat(source.check()).singleElement().asString().contains("a.csv", "no header row");
    assertThat(isCaughtUp()).isFalse();
    start("id: '{number}'");
    run(2);
    assertThat(ledger.told()).startsWith("unreadable A0 A1").endsWith("A19");
    assertThat(failure).isEmpty();
  }

  @Test
  void aHoleInTheSequenceIsAGapUnlessAnotherFileFillsIt() throws IOException {
    start(ID + ", sequence: '{serial}'");
    put("1.csv", HEADER + rows("A1"));
    folder.write("3.csv", HEADER + rows("A3 A7"));
    put("2.csv", HEADER + rows("A2"));
    assertThat(ledger.gaps)
        .singleElement()
        .extracting(Gap::from, Gap::to, Gap::least)
        .containsExactly(4L, 6L, 3L);
  }

  @Test
  void aRowThatStaysDoesNotHideWhatWasOverwrittenBesideIt() throws IOException {
    put("last.csv", HEADER + rows("M0 K7"));
    put("last.csv", HEADER + rows("M0 B2"));
    assertThat(ledger.gaps).hasSize(1);
    run(1_000);
    start(ID);
    clock.pass(60_000);
    put("last.csv", HEADER + rows("X9 B2"));
    assertThat(ledger.gaps).hasSize(2);
  }

  @Test
  void anotherStationsRotatedFilesAreNotTaken() throws IOException {
    start(ID + ", files: [st1.csv]");
    put("st1.csv", HEADER + rows("A1"));
    folder.write("st2.csv.1", HEADER + rows("B1"));
    folder.append("st1.csv", rows("A2"));
    folder.rename("st1.csv", "st1.csv.1");
    folder.append("st2.csv.1", rows("B2"));
    put("st1.csv", HEADER + rows("A3"));
    assertThat(ledger.told()).isEqualTo("A1 A2 A3");
  }

  @ParameterizedTest
  @CsvSource({"'OK;G1001\n', G1001 G10? G1002", "'', G10 G1002?"})
  void aCopyThatIsBrokenOffAndBegunAnewInventsNoPartUnnoticed(String above, String expected) {
    folder.write("a.csv", HEADER + above + "OK;G10");
    run(6);
    folder.write("a.csv", "");
    run(2);
    put("a.csv", HEADER + above + rows("G1002"));
    assertThat(ledger.told()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"archive/a.csv, A1 A2, 0", "'', A2, 1"})
  void aFileThatHadOnlyItsHeaderIsFollowedToo(String movedTo, String expected, int gaps)
      throws IOException {
    put("a.csv", HEADER);
    start(ID);
    clock.pass(60_000);
    folder.append("a.csv", rows("A1"));
    if (movedTo.isEmpty()) {
      folder.remove("a.csv");
    } else {
      folder.rename("a.csv", movedTo);
    }
    put("a.csv", HEADER + rows("A2"));
    assertThat(ledger.told()).isEqualTo(expected);
    assertThat(ledger.gaps).hasSize(gaps);
  }

  @Test
  void anOutageThatIsLongerThanAFileLivesIsAGap() throws IOException {
    folder.write("notes.txt", "");
    put("1.csv", HEADER + rows("A1"));
    run(4 * 3_600);
    folder.remove("1.csv");
    run(2);
    for (long hours : List.of(1L, 5L)) {
      assertThat(ledger.gaps).isEmpty();
      start(ID);
      clock.pass(hours * 3_600_000);
      put(hours + "h.csv", HEADER + rows("B" + hours));
    }
    assertThat(ledger.gaps).hasSize(1);
  }

  @Test
  void aStationThatMovesOnToASubfolderIsAFault() {
    put("a.csv", HEADER + rows("A1"));
    run(600);
    folder.write("backup/a.csv", folder.text("a.csv"));
    run(120);
    assertThat(failure).isEmpty();
    folder.write("2026-10/a.csv", HEADER + rows("A2 A3"));
    run(120);
    assertThat(failure).contains("2026-10/a.csv");
  }

  @Test
  void oldFilesInAnyOrderHaveNoHoles() throws IOException {
    start(ID + ", sequence: '{serial}'");
    folder.write(
        "odd.csv",
        HEADER
            + IntStream.range(0, 700)
                .mapToObj(n -> rows("A" + (1_399 - 2 * n)))
                .collect(Collectors.joining()));
    put(
        "even.csv",
        HEADER
            + IntStream.range(0, 700)
                .filter(n -> n != 650)
                .mapToObj(n -> rows("A" + 2 * n))
                .collect(Collectors.joining()));
    assertThat(ledger.gaps).singleElement().extracting(Gap::least).isEqualTo(1L);
  }

  @Test
  void aWrongHeaderInAFileThatIsOverwrittenBeforeItSettlesIsAnIncidentToo() {
    for (int n = 0; n < 10; n++) {
      folder.write("a.csv", "result;number\n" + rows("A" + n));
      run(4);
    }
    assertThat(context.incidents())
        .extracting(Incident::kind)
        .containsExactly(Incident.Kind.UNREADABLE);
    assertThat(ledger.gaps).hasSize(1);
  }
}
