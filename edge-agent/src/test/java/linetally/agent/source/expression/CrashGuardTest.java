package linetally.agent.source.expression;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.nio.file.Path;
import linetally.agent.event.BadEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CrashGuardTest {
  private static final TextNode RECORD = TextNode.valueOf("A1");

  @TempDir Path folder;

  private CrashGuard start() throws IOException {
    CrashGuard guard = new CrashGuard();
    guard.open(folder.resolve("evaluating"));
    return guard;
  }

  @Test
  void aRecordOnWhichTwoRunsHaveEndedIsRefusedAndNoOther() throws IOException, BadEvent {
    start().begin("x", RECORD);
    start().begin("x", RECORD);
    CrashGuard third = start();
    assertThatThrownBy(() -> third.begin("x", RECORD)).hasMessageContaining("ended twice");
    assertThatCode(() -> third.end(third.begin("x", TextNode.valueOf("A2"))))
        .doesNotThrowAnyException();
    assertThatCode(() -> third.end(third.begin("y", RECORD))).doesNotThrowAnyException();
  }

  @Test
  void aRecordThatWasFinishedLeavesNothing() throws IOException, BadEvent {
    for (int run = 0; run < 3; run++) {
      CrashGuard guard = start();
      guard.end(guard.begin("x", RECORD));
    }
    assertThatCode(() -> start().begin("x", RECORD)).doesNotThrowAnyException();
  }
}
