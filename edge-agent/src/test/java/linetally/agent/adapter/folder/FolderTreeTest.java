package linetally.agent.adapter.folder;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.IntStream;
import linetally.agent.Events;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FolderTreeTest extends FolderRig {
  private static final String SETTINGS = "files: '**/*.csv', id: '{serial}'";
  private static final int DAYS = 60;
  private static final int PARTS = 50;

  private static String name(int day, int part) {
    return "2026/%02d/%02d/P%d-%d.csv".formatted(1 + day / 28, 1 + day % 28, day, part);
  }

  private void readTree() throws IOException {
    for (int day = 0; day < DAYS; day++) {
      for (int part = 0; part < PARTS; part++) {
        folder.write(name(day, part), "serial\nP" + day + "-" + part + "\n");
      }
    }
    start(SETTINGS);
    run(60);
    assertThat(ledger.events).hasSize(DAYS * PARTS);
    assertThat(context.readUntil()).isGreaterThan(clock.wall() - 30_000);
  }

  @ParameterizedTest
  @CsvSource({
    "*.csv, a.CSV, true",
    "*.csv, d/a.csv, false",
    "**/*.csv, a.csv, true",
    "**/*.csv, d/e/a.csv, true",
    "*/*.csv, a.csv, false",
    "*/*.csv, d/e/a.csv, false",
    "20??/**/ok/*.xml, 2026/ok/a.xml, true",
    "20??/**/ok/*.xml, 2026/9/28/ok/a.xml, true",
    "20??/**/ok/*.xml, 2026/9/nok/a.xml, false",
    "out\\*.csv, Out/a.csv, true",
    "out/**, out/d/a, true",
    "**/*.csv, .trash/a.csv, false",
    "**/*.csv, d/~$a.csv, false",
    "[1].csv, [1].csv, true"
  })
  void aGlobMayNameSubfolders(String glob, String name, boolean taken) {
    Globs globs = Globs.read(Events.section("files: '" + glob + "'"), null);
    assertThat(globs.takes(name)).isEqualTo(taken);
    assertThat(!taken || !globs.isOutside(name)).isTrue();
  }

  @Test
  void aPollListsFewOfTheFilesAlsoAfterARestartAndSeesANewOneAtOnce() throws IOException {
    readTree();
    start(SETTINGS);
    run(10);
    folder.listed = 0;
    run(2);
    assertThat(folder.listed).isLessThan(DAYS * PARTS / 3);
    folder.write(name(DAYS - 1, PARTS), "serial\ntoday\n");
    folder.write(name(3, PARTS), "serial\nlate\n");
    folder.write("2027/01/01/a.csv", "serial\nnext-year\n");
    run(2);
    assertThat(ledger.told()).endsWith(" today late next-year");
    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void aFileThatGrowsInARestingFolderIsFoundInItsTurn() throws IOException {
    readTree();
    folder.append(name(5, 0), "added1\n");
    long addedAt = clock.wall();
    for (int poll = 0; poll < 15; poll++) {
      run(2);
      assertThat(ledger.told().endsWith(" added1") || context.readUntil() <= addedAt)
          .as("no period balances without it")
          .isTrue();
    }
    assertThat(ledger.told()).endsWith(" added1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theGapOfAFileThatIsOverwrittenInARestingFolderCoversThatMoment(boolean restart)
      throws IOException {
    readTree();
    if (restart) {
      start(SETTINGS);
      run(2);
    }
    long overwritten = clock.wall();
    for (int day = 5; day < 50; day += 10) {
      folder.write(name(day, 0), "serial\nagain-" + day + "\n");
    }
    run(60);
    assertThat(ledger.gaps).isNotEmpty().allMatch(gap -> gap.start() <= overwritten);
  }

  @Test
  void whatCameWhileTheAgentWasDownIsReadAndOldFoldersMayGo() throws IOException {
    readTree();
    clock.pass(7_200_000);
    run(2);
    folder.write(name(2, PARTS), "serial\nwhile-down\n");
    start(SETTINGS);
    run(10);
    IntStream.range(0, PARTS).forEach(part -> folder.remove(name(0, part)));
    run(10);
    assertThat(ledger.told()).endsWith(" while-down");
    assertThat(ledger.gaps).isEmpty();
    assertThat(ledger.marks.keySet()).noneMatch(mark -> mark.contains("2026/01/01"));
  }

  @Test
  void aShareThatGoesAwayLosesNoMark() throws IOException {
    readTree();
    int marks = ledger.marks.size();
    folder.mounted = false;
    run(10);
    assertThat(failure).contains("Check that its share is mounted");
    assertThat(isCaughtUp()).isFalse();
    folder.mounted = true;
    long back = clock.wall();
    run(30);
    assertThat(ledger.marks).hasSize(marks);
    assertThat(ledger.gaps).isEmpty();
    assertThat(context.readUntil()).isGreaterThan(back);
  }

  @Test
  void aFileThatMovesToAnotherFolderOfTheTreeIsTheSameFile() throws IOException {
    start(SETTINGS);
    put("new/a.csv", "serial\nA1\n");
    folder.append("new/a.csv", "A2\n");
    folder.rename("new/a.csv", "done/2026/a.csv");
    run(40);
    assertThat(ledger.told()).isEqualTo("A1 A2");
    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void aLargeNewestFolderDoesNotKeepTheNextWaiting() throws IOException {
    IntStream.range(0, 20_001).forEach(part -> folder.write(name(0, part), ""));
    start(SETTINGS);
    run(4);
    folder.write(name(1, 0), "serial\nnext-day\n");
    run(4);
    assertThat(ledger.told()).isEqualTo("next-day");
  }
}
