package linetally.agent.cli;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import linetally.agent.event.Json;
import picocli.CommandLine.Command;

@Command(
    name = "dump",
    description =
        "Writes the whole ledger to standard output, as JSON Lines. It works whether or not the"
            + " agent runs.")
final class DumpCommand extends Reporting {
  @Override
  public Integer call() throws IOException {
    String last = "";
    try (AgentClient agent = AgentClient.anyway(settings());
        BufferedReader lines = agent.lines("/v1/dump", InputStream.nullInputStream())) {
      long count = 0;
      for (String line = AgentClient.next(lines); line != null; line = AgentClient.next(lines)) {
        out().append(line).append('\n');
        last = line;
        if (++count % 1_000 == 0) {
          checkWritten();
          progress("Wrote " + count + " lines");
        }
      }
    }
    checkWritten();
    if (last.startsWith("{\"kind\":\"fault\"")) {
      throw new IOException(
          "The dump is not whole. " + Json.MAPPER.readTree(last).path("detail").asText());
    }
    if (!last.startsWith("{\"kind\":\"end\"")) {
      throw new IOException(
          "The dump is not whole, because the agent stopped. Give the command again.");
    }
    return 0;
  }

  private void checkWritten() throws IOException {
    if (out().checkError()) {
      throw new IOException("The dump could not be written. Check the free space where it goes.");
    }
  }
}
