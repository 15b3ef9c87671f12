package linetally.agent.adapter.folder;

import static linetally.agent.event.Event.Arrival.APPEARED;
import static linetally.agent.event.Event.Arrival.FOUND;
import static linetally.agent.event.Event.Arrival.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import linetally.agent.event.Event;
import org.junit.jupiter.api.Test;

/** Which records may be older than the ledger. */
class AgeOfRecordsTest extends FolderRig {
  private static final String ID = "id: '{serial}'";
  private static final String LOG = "serial;result\nA1;OK\n";

  private List<Event.Arrival> arrivals() {
    return ledger.events.values().stream()
        .filter(one -> one.hold() == null)
        .map(one -> one.event().arrival())
        .toList();
  }

  @Test
  void theFirstFileOfAnEmptyFolderIsNew() throws IOException {
    start(ID);
    run(10);
    put("log.csv", LOG);
    assertThat(arrivals()).containsExactly(APPEARED);
  }

  @Test
  void aShareThatIsMountedLateIsOldThoughItsFileHasJustGrown() throws IOException {
    folder.write("log.csv", LOG);
    folder.mounted = false;
    start(ID);
    run(10);
    folder.append("log.csv", "A2;OK\n");
    run(4);
    folder.mounted = true;
    run(40);
    put("log.csv", LOG + "A2;OK\nA3;OK\n");
    assertThat(arrivals()).containsExactly(FOUND, FOUND, APPEARED);
  }

  @Test
  void aFileStaysOldWhenACorrectedSettingMakesItReadable() throws IOException {
    folder.write("log.csv", LOG);
    start("id: '{serail}'");
    run(80);
    put("log.csv", LOG + "A2;OK\n");
    start(ID);
    run(40);
    folder.append("log.csv", "A3;OK\n");
    start(ID);
    run(40);
    assertThat(arrivals()).containsExactly(FOUND, FOUND, WAITING);
  }

  @Test
  void whatCameDuringALongStopMayBeASparePcs() throws IOException {
    start(ID);
    run(10);
    put("log.csv", LOG);
    clock.pass(600_000);
    folder.append("log.csv", "A2;OK\n");
    start(ID);
    run(40);
    folder.append("log.csv", "A3;OK\n");
    run(4);

    assertThat(arrivals()).containsExactly(APPEARED, Event.Arrival.AFTER_LONG_STOP, APPEARED);
  }

  @Test
  void aLastRowStaysOldWhenTheNextOneEndsIt() throws IOException {
    folder.write("log.csv", LOG.strip());
    start(ID);
    run(4);
    for (int part = 2; part < 5; part++) {
      folder.append("log.csv", "\nA" + part + ";OK");
      run(4);
    }

    assertThat(arrivals()).containsExactly(FOUND, APPEARED, APPEARED);
  }

  @Test
  void aWholeDayThatComesAtOnceWithNoTimesIsNotKnownToBeNew() throws IOException {
    start(ID);
    run(10);
    put("log.csv", LOG + "A2;OK\n");
    folder.append("log.csv", "A3;OK\n");
    run(4);

    assertThat(arrivals()).containsExactly(Event.Arrival.GIVEN, Event.Arrival.GIVEN, APPEARED);
  }

  @Test
  void aFileThatTheFirstSettingsLeftOutIsOld() throws IOException {
    folder.write("b.csv", LOG.replace("A1", "B1"));
    folder.write("a.csv", LOG);
    start(ID + ", files: a.csv");
    run(40);
    start(ID + ", files: '*.csv'");
    run(40);
    assertThat(arrivals()).containsExactly(FOUND, FOUND);
  }
}
