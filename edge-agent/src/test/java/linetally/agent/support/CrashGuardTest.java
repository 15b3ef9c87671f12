package linetally.agent.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import linetally.agent.Events;
import linetally.agent.event.BadEvent;
import linetally.agent.source.record.Format;
import linetally.agent.source.record.JsonRecords;
import linetally.agent.source.record.Layout;
import linetally.agent.source.record.RecordMapping;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CrashGuardTest {
  @TempDir Path folder;

  private CrashGuard start() throws IOException {
    CrashGuard guard = new CrashGuard();
    guard.open(folder.resolve("evaluating"));
    return guard;
  }

  private static String finish(CrashGuard guard, String kind, String record) throws IOException {
    return guard.run(kind, record, () -> "done", IOException::new);
  }

  /** Leaves the file as a process does that ends in the middle of the work. */
  private void endIn(String kind, Object record) throws IOException {
    CrashGuard guard = start();
    Path file = folder.resolve("evaluating");
    byte[] left =
        guard.run(
            "outer",
            "A1",
            () -> guard.run(kind, record, () -> Files.readAllBytes(file), IOException::new),
            IOException::new);
    Files.write(file, left);
  }

  @Test
  void aRecordOnWhichTwoRunsHaveEndedIsRefusedAndNoOther() throws IOException {
    endIn("x", "A1");
    assertThat(finish(start(), "x", "A1")).isEqualTo("done");
    endIn("x", "A1");

    CrashGuard next = start();
    assertThatThrownBy(() -> finish(next, "x", "A1")).hasMessageContaining("ended twice");
    assertThat(
            List.of(finish(next, "x", "A2"), finish(next, "y", "A1"), finish(next, "outer", "A1")))
        .containsOnly("done");
  }

  @Test
  void aRecordThatWasFinishedLeavesNothing() throws IOException {
    for (int run = 0; run < 4; run++) {
      assertThat(finish(start(), "x", "A1")).isEqualTo("done");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"XML | <r v='A1'/>", "KEY_VALUE | v=A1", "JSON | {\"v\":\"A1\"}"})
  void parsingIsGuardedToo(Format format, String text) throws IOException, BadEvent {
    Layout layout =
        new RecordMapping(Events.section(folder, "{id: '{v}'}"), ZoneOffset.UTC).layout();
    endIn(format.name(), text);
    endIn(format.name(), text);
    CrashGuard.PROCESS.open(folder.resolve("evaluating"));
    try {
      assertThatThrownBy(() -> read(format, text, layout)).hasMessageContaining("ended twice");
      assertThat(read(format, text.replace("A1", "A2"), layout).path("v").asText()).isEqualTo("A2");
    } finally {
      CrashGuard.PROCESS.open(folder.resolve("empty"));
    }
  }

  private static JsonNode read(Format format, String text, Layout layout) throws BadEvent {
    return format == Format.JSON ? JsonRecords.parse(text) : format.record(text, layout);
  }
}
