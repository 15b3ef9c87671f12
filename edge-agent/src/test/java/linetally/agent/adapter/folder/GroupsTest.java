package linetally.agent.adapter.folder;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rows that are joined by their key. */
class GroupsTest extends FolderRig {
  private static final String SETTINGS =
      "group: '{serial}', where: 'rows[0].serial != \"REF\"', transform: '{\"n\": rows[0].serial &"
          + " \"-\" & $join(rows.step)}', id: '{n}'";
  private static final String HEADER = "serial;step\n";

  /** A1a is step a of part A1. */
  private static String rows(String steps) {
    return steps.replaceAll("(\\S+)(\\S) ?", "$1;$2\n");
  }

  @ParameterizedTest(name = "{0} -> {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          A1a A2a A1b A2b A1c A2c         | A1-abc A2-abc
          A1a A2a A1b A3a A2b A1c A3b A2c | A1-abc A2-abc A3-ab
          A1a A1b A2a A2b A1c A1d         | A1-abcd? A2-ab
          A1a REFa A2a REFb A3a REFc      | A1-a A2-a A3-a
          """)
  void aPartIsOneEntryWhateverStandsBetweenItsRows(String steps, String expected)
      throws IOException {
    start(SETTINGS);
    put("a.csv", HEADER + rows(steps));
    put("copy.csv", HEADER + rows(steps));
    assertThat(ledger.told()).isEqualTo(expected);
    assertThat(isCaughtUp()).isTrue();
  }

  @Test
  void aTestGoesOnInTheNextDaysFileAlsoAcrossARestart() throws IOException {
    start(SETTINGS);
    folder.write("1.csv", HEADER + rows("A1a A1b A2a"));
    run(10);
    start(SETTINGS);
    folder.write("2.csv", HEADER);
    for (String step : List.of("A2b", "A2c", "A2d", "A3a")) {
      folder.append("2.csv", rows(step));
      run(20);
    }
    assertThat(isCaughtUp()).isFalse();
    run(20);
    assertThat(ledger.told()).isEqualTo("A1-ab A2-abcd A3-a");
    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void aKeyThatWasClosedAndComesAgainIsHeld() throws IOException {
    start(SETTINGS);
    put("a.csv", HEADER + rows("A1a"));
    folder.append("a.csv", rows("A1b"));
    run(40);
    assertThat(ledger.told()).isEqualTo("A1-a A1-b?");
  }

  @Test
  void twoFilesOfOnePartAreNotTakenForOneTest() throws IOException {
    start(SETTINGS);
    folder.write("first.csv", HEADER + rows("A1a"));
    put("second.csv", HEADER + rows("A1b"));
    assertThat(ledger.told()).isEqualTo("A1-ab?");
  }

  @Test
  void neitherACopyNorALargeFileDisturbsARunningTest() throws IOException {
    start(SETTINGS);
    put("a.csv", HEADER + rows("A1a"));
    folder.append("a.csv", rows("A2a A2b"));
    run(2);
    folder.write("copy.csv", folder.text("a.csv"));
    folder.write(
        "old.csv",
        HEADER
            + IntStream.range(0, 900)
                .mapToObj(n -> rows("B%da B%db".formatted(n, n)))
                .collect(Collectors.joining()));
    run(4);
    folder.append("a.csv", rows("A2c"));
    run(40);
    assertThat(ledger.events).hasSize(902);
    assertThat(ledger.told()).contains("A2-abc").doesNotContain("?");
  }

  @Test
  void aRowThatCannotBeReadHoldsEachPartThatIsTestedInTurn() throws IOException {
    start(SETTINGS);
    put("a.csv", HEADER + rows("A0a A1a A2a A1b A2b") + "A1;\"c\n" + rows("A2c A3a"));
    run(30);
    assertThat(ledger.told()).isEqualTo("A0-a unreadable unreadable A3-a");
  }

  @Test
  void aFileThatIsOverwrittenForEachPartIsNoGapWhileItsKeysFollow() throws IOException {
    start(SETTINGS);
    for (String steps : List.of("A1a A1b", "A2a A2b", "A3a A3b")) {
      folder.write("a.csv", HEADER + rows(steps).strip());
      run(6);
    }
    run(70);
    assertThat(ledger.told()).isEqualTo("A1-ab A2-ab A3-ab");
    assertThat(ledger.gaps).isEmpty();
  }

  /** Read as they come, the second test would find its key closed. */
  @ParameterizedTest
  @CsvSource({"06:00:30, A1-abc", "06:05:00, A1-abc?"})
  void aRetestInABacklogIsNotJoinedToTheFirstTest(String third, String expected)
      throws IOException {
    folder.write(
        "a.csv",
        "serial;step;time\nA1;a;2026-09-28 06:00:00\nA1;b;2026-09-28 06:00:20\nA1;c;2026-09-28 "
            + third
            + "\n");
    start(SETTINGS + ", time: '{time}'");
    run(40);
    assertThat(ledger.told()).isEqualTo(expected);
  }

  @Test
  void aSlowTestThatIsWrittenAtItsEndIsOnePart() throws IOException {
    start(SETTINGS + ", time: '{time}'");
    put("a.csv", "serial;step;time\nA1;a;2026-09-28 06:00:00\n");
    put("b.csv", "serial;step;time\nA2;a;2026-09-28 06:00:00\nA2;b;2026-09-28 06:00:50\n");
    assertThat(ledger.told()).isEqualTo("A1-a A2-ab");
  }
}
