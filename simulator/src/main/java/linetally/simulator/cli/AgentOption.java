package linetally.simulator.cli;

import java.io.IOException;
import java.nio.file.Path;
import linetally.simulator.rig.AgentProcess;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** Which agent to run. */
final class AgentOption {
  @Option(
      names = "--agent",
      paramLabel = "FILE",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description =
          "The edge-agent launcher. Default: the one built beside this simulator, or on the PATH.")
  private @Nullable Path launcher;

  Path launcher() throws IOException {
    return launcher == null ? AgentProcess.findLauncher() : launcher.toAbsolutePath();
  }
}
