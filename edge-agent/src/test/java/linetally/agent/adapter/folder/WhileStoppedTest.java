package linetally.agent.adapter.folder;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a station does to its files while the agent is stopped, or after it has read them. */
class WhileStoppedTest extends FolderRig {
  private static final String ID = "id: '{serial}'";

  private static String table(String serials) {
    return "serial;angle\n" + serials.replaceAll("(\\S+) ?", "$1;90\n");
  }

  private void stopAndStart(String settings, Runnable meanwhile) throws IOException {
    context.save();
    clock.pass(60_000);
    meanwhile.run();
    clock.pass(60_000);
    start(settings);
    run(40);
  }

  /** Makes it a log, which has been seen to grow. */
  private void grow(String name, String first, String second) {
    put(name, table(first));
    put(name, table(first + " " + second));
  }

  @ParameterizedTest
  @CsvSource({
    "eol1.csv, archive/eol1_0130.csv, archive/eol1_0202.csv",
    "r.csv, archive/r_31Jan.bak, archive/r_01Feb.bak"
  })
  void aSecondRotationIntoAnArchiveIsAGap(String name, String first, String second)
      throws IOException {
    String settings = ID + ", files: './*.csv'";
    start(settings);
    grow(name, "A1", "A2");
    stopAndStart(
        settings,
        () -> {
          folder.rename(name, first);
          folder.write(second, table("A3"));
          folder.write(name, table("A4"));
        });
    assertThat(ledger.told()).isEqualTo("A1 A2 A4");
    assertThat(ledger.gaps).singleElement().asString().contains("rotated a second time");
  }

  @ParameterizedTest
  @CsvSource({
    "A1, A2, A3, false, 0",
    "B2 A1, A2, A3, false, 1",
    "A1, A2, A3, true, 0",
    "A1, A2, B1, true, 1"
  })
  void onlyAnUnbrokenSeriesShowsThatAnOverwrittenFileHadNoMore(
      String first, String second, String next, boolean numbered, int gaps) throws IOException {
    String settings = ID + (numbered ? ", sequence: '{serial}'" : "");
    start(settings);
    grow("a.csv", first, second);
    stopAndStart(settings, () -> folder.write("a.csv", table(next)));
    assertThat(ledger.gaps).hasSize(gaps);
  }

  @ParameterizedTest
  @CsvSource({"true, 1", "false, 0"})
  void aFileWithOnlyItsHeaderMayHaveBeenOverwrittenIfItsStationDoesThat(
      boolean overwrites, int gaps) throws IOException {
    start(ID);
    if (overwrites) {
      grow("a.csv", "A1", "A2");
    }
    put("a.csv", table(""));
    long stopped = clock.wall();
    stopAndStart(ID, () -> folder.write("a.csv", table("A8 A9")));
    assertThat(ledger.gaps)
        .filteredOn(gap -> gap.overlaps(stopped + 1_000, stopped + 2_000))
        .hasSize(gaps);
  }

  @Test
  void aLogThatHadRestedForHoursIsFollowedIntoTheArchive() throws IOException {
    String settings = ID + ", files: './*.csv'";
    start(settings);
    grow("order1.csv", "A1", "A2");
    put("order2.csv", table("B1"));
    run(7_200);
    stopAndStart(
        settings,
        () -> {
          folder.append("order1.csv", "A3;90\n");
          folder.rename("order1.csv", "archive/order1.csv");
        });
    assertThat(ledger.told()).isEqualTo("A1 A2 B1 A3");
  }

  @Test
  void aWriterThatGoesOnInAnArchivedLogIsFollowed() throws IOException {
    start(ID + ", files: './*.csv'");
    put("other.csv", table("B1"));
    grow("a.csv", "A1", "A2");
    folder.rename("a.csv", "archive/a.csv");
    run(600);
    folder.append("archive/a.csv", "A3;90\n");
    run(40);
    assertThat(ledger.told()).isEqualTo("B1 A1 A2 A3");
  }

  @Test
  void aPartsEmptyFileIsACaseThoughAnEarlierFileHasGrown() throws IOException {
    start(ID + ", settle: 2s");
    grow("A1.csv", "A1", "A1b");
    put("A2.csv", table("A2"));
    put("A3.csv", "");
    run(250);
    assertThat(ledger.told()).isEqualTo("A1 A1b A2 unreadable");
  }

  @Test
  void theFirstRowOfANewLogIsHeldWithoutTheLineEndThatItsStationWrites() throws IOException {
    start(ID);
    grow("1.csv", "A1", "A2");
    stopAndStart(ID, () -> folder.write("2.csv", table("") + "A3;9"));
    assertThat(ledger.told()).isEqualTo("A1 A2 A3?");
  }

  @Test
  void theRemovalOfAFileThatWasOldAtTheFirstStartMakesNoGapOfAStop() throws IOException {
    folder.write("old.csv", table("A1 A2"));
    clock.pass(Duration.ofDays(30).toMillis());
    folder.write("new.csv", table("A3 A4"));
    start(ID);
    run(40);
    folder.remove("old.csv");
    put("newer.csv", table("A5 A6"));
    stopAndStart(ID, () -> {});
    assertThat(ledger.gaps).isEmpty();
  }
}
