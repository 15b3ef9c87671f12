package linetally.agent.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import linetally.agent.app.Adapters;
import linetally.agent.app.Restore;
import linetally.agent.app.config.Configuration;
import linetally.agent.event.Json;
import linetally.agent.ledger.Gaps;
import linetally.agent.operation.maintenance.Backup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "restore",
    description =
        "Puts a backup in the ledger's place, with every unfinished event in doubt. Stop the agent"
            + " first.")
final class RestoreCommand extends Reporting {
  @Parameters(
      paramLabel = "DIR",
      description = "The backup's own folder, or a folder that holds just that one.")
  private Path folder;

  @Override
  public Integer call() throws IOException {
    if (AgentClient.runs(settings())) {
      throw new IOException("An agent is running on this ledger. Stop that agent first.");
    }
    Restore.Result result =
        Restore.run(Configuration.read(file(), Adapters.TYPES), Backup.in(folder), this::progress);
    ObjectNode json =
        Json.object()
            .put("made_at", result.made().toString())
            .put("events", result.events())
            .put("unfinished", result.unfinished())
            .put("earlier_ledger", result.aside() == null ? null : result.aside().toString());
    result.later().ifPresent(count -> json.put("missing", count));
    result.holding().forEach(json.putArray("holding")::add);
    return report(json, () -> print(result));
  }

  private void print(Restore.Result result) {
    printf(
        "Restored the backup of %s: %d events, of which %d were unfinished and are now in"
            + " doubt.%n",
        result.made(), result.events(), result.unfinished());
    if (result.aside() != null) {
      printf(
          "The earlier ledger is kept in %s. %s%n",
          result.aside(),
          result.later().isPresent()
              ? "It has " + result.later().getAsLong() + " more events."
              : "It cannot be read.");
    }
    printHolding(result.holding(), out());
    println(
        "Events, decisions and changes to users made after the backup are missing. Start the"
            + " agent, and follow its incidents. The time since the backup is a gap: see"
            + " edge-agent source gaps "
            + Gaps.OF_LEDGER);
  }

  static void printHolding(List<String> routes, PrintWriter out) {
    for (String route : routes) {
      out.printf(
          "Route %s cannot tell a new event from one that the ledger has sent and lost. It holds"
              + " each new event in doubt until you resume it.%n",
          route);
    }
  }
}
