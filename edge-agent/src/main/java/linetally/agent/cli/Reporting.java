package linetally.agent.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import linetally.agent.event.Json;
import picocli.CommandLine.Option;

/** A command that reports, for people or as JSON. */
abstract class Reporting extends Configured {
  @Option(names = "--json", description = "Prints JSON.")
  private boolean json;

  boolean json() {
    return json;
  }

  /** Prints the result as JSON if that was asked for, or else in words. Returns exit status 0. */
  int report(JsonNode result, Runnable inWords) {
    if (json) {
      out().println(Json.text(result));
    } else {
      inWords.run();
    }
    return 0;
  }

  int report(JsonNode result, String inWords) {
    return report(result, () -> println(inWords));
  }

  /** Refuses a file that the user has named, unless it can be read. */
  static void requireRegular(Path file) throws IOException {
    requireReadable(file);
    if (!Files.isRegularFile(file)) {
      throw new IOException(file + " is a pipe or a device. Save it as a file first.");
    }
  }

  /** The same for a file that is read only once, and so may be a pipe. */
  static void requireReadable(Path file) throws IOException {
    if (Files.isDirectory(file) || !Files.isReadable(file)) {
      throw new IOException(file + " is not a file that this user can read.");
    }
  }
}
