package linetally.agent.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskTest {
  private static final long MB = 1024 * 1024;

  @TempDir Path data;
  private long others;

  private Disk disk() {
    return new Disk(
        data, 256 * MB, folder -> 1_000 * MB - others - data.resolve("ballast").toFile().length());
  }

  @Test
  void intakeStopsAtTheReserveAndStartsAgainAboveIt() {
    Disk disk = disk();
    List<Boolean> room = new ArrayList<>();
    for (long free : new long[] {256, 255, 270, 288, 270}) {
      others = (1_000 - free) * MB;
      room.add(disk.hasRoom());
    }
    assertThat(room).containsExactly(true, false, false, true, true);
  }

  @Test
  void pagesThatAPurgeHasFreedCountForHalfTheReserve() {
    Disk disk = disk();
    disk.measured(0, 0, 500 * MB);
    others = 872 * MB;
    assertThat(disk.hasRoom()).isTrue();
    others++;
    assertThat(disk.hasRoom()).isFalse();
  }

  @Test
  void theBallastGoesWhenTheDiskIsFullAndComesBackAfterwards() {
    Disk disk = disk();
    disk.tendBallast();
    assertThat(data.resolve("ballast")).hasSize(64 * MB);
    assertThat(disk.free()).isEqualTo(1_000 * MB);
    others = 936 * MB;
    disk.tendBallast();
    assertThat(data.resolve("ballast")).doesNotExist();
    others = 0;
    disk.tendBallast();
    assertThat(data.resolve("ballast")).hasSize(64 * MB);
  }

  @Test
  void theDaysLeftFollowTheLedgersGrowth() {
    Disk disk = disk();
    disk.measured(0, 10 * MB, 0);
    assertThat(disk.daysLeft()).isEmpty();
    disk.measured(Duration.ofHours(12).toMillis(), 22 * MB, 0);
    assertThat(disk.daysLeft()).hasValue(31);
  }
}
