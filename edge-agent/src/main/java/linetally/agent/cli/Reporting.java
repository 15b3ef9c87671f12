package linetally.agent.cli;

import com.fasterxml.jackson.databind.JsonNode;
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
}
