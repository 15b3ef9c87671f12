package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands of docs/tutorial.md as they stand, on the archives, and on its own ports. */
class TutorialInterop {
  /** A command that fails, or a wait that does not end, must leave no server behind. */
  private static final String CLEAN_UP =
      "trap 'kill $(jobs -p) 2>/dev/null || :; pg_ctl stop -D mes -m immediate &>/dev/null || :'"
          + " EXIT\n";

  @TempDir Path folder;

  @Test
  void itsCommandsPrintWhatItShows() throws IOException {
    for (String module : List.of("edge-agent", "simulator")) {
      try (DirectoryStream<Path> archives =
          Files.newDirectoryStream(Path.of("..", module, "target"), "*.tar.gz")) {
        for (Path archive : archives) {
          Files.copy(archive, folder.resolve(archive.getFileName()));
        }
      }
    }
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
    List<String> command = new ArrayList<>(List.of("env", "-C", folder.toString()));
    if (Servers.ROOT) {
      command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
    }
    command.addAll(
        List.of(
            "timeout",
            "170",
            "bash",
            "-ec",
            CLEAN_UP + String.join("", Docs.blocks("tutorial", "sh"))));

    String printed = Servers.run(command.toArray(String[]::new));

    assertThat(withoutTimes(printed))
        .containsSubsequence(
            withoutTimes(String.join("", Docs.blocks("tutorial", "text"))).lines().toList());
  }

  private static String withoutTimes(String text) {
    return text.replaceAll("\\d{4}-\\d\\d-\\d\\dT[\\d:.]+Z +", "");
  }
}
