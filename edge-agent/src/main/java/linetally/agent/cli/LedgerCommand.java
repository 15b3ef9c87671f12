package linetally.agent.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import linetally.agent.app.Adapters;
import linetally.agent.app.Salvage;
import linetally.agent.app.config.AgentSettings;
import linetally.agent.app.config.Configuration;
import linetally.agent.event.Json;
import linetally.agent.ledger.Gaps;
import linetally.agent.ledger.derby.ClosedLedger;
import linetally.agent.operation.maintenance.Backup;
import linetally.agent.review.ReviewSettings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "ledger",
    description = "Finds damage in the ledger, and mends it.",
    subcommands = {LedgerCommand.Verify.class, LedgerCommand.SalvageCommand.class})
final class LedgerCommand {
  /** Has the running agent verify its ledger, and returns how many events that has. */
  static long verify(AgentClient agent, Consumer<String> progress) throws IOException {
    return agent
        .work("/v1/verify", InputStream.nullInputStream(), progress)
        .path("events")
        .asLong();
  }

  @Command(
      name = "verify",
      description =
          "Reads the whole ledger, and says what is damaged. It works whether or not the agent"
              + " runs.")
  static final class Verify extends Reporting {
    @Override
    public Integer call() throws IOException {
      AgentSettings settings = settings();
      long events;
      if (AgentClient.runs(settings)) {
        try (AgentClient agent = AgentClient.running(settings)) {
          events = verify(agent, this::progress);
        }
      } else {
        events = ClosedLedger.verify(settings.data(), settings.site(), this::progress);
      }
      return report(
          Json.object().put("events", events),
          "The ledger is sound. It has %d events.".formatted(events));
    }
  }

  @Command(
      name = "salvage",
      description =
          "Builds a sound ledger from all that can be read of a damaged one, and from the newest"
              + " backup.")
  static final class SalvageCommand extends Reporting {
    @Option(
        names = "--backup",
        paramLabel = "DIR",
        description =
            "A backup, or a folder of backups. Default: backup.folder in the configuration.")
    private @Nullable Path backups;

    @Override
    public Integer call() throws IOException {
      AgentSettings settings = settings();
      if (AgentClient.runs(settings)) {
        throw new IOException(
            "An agent is running on this ledger, so it has found no damage. To look for some, run:"
                + " edge-agent ledger verify");
      }
      Optional<Salvage.Result> done =
          new Salvage(Configuration.read(file(), Adapters.TYPES), this::progress)
              .run(backups(settings));
      if (done.isEmpty()) {
        return report(
            Json.object().put("salvaged", false),
            "The ledger is sound, and was not changed. Start the agent.");
      }
      Salvage.Result result = done.get();
      ObjectNode json =
          Json.object()
              .put("salvaged", true)
              .put("events", result.ledger().events())
              .put("from_backup", result.ledger().fromBackup())
              .put("lost", result.ledger().lost())
              .put("more_may_be_lost", !result.ledger().lostAtMost())
              .put("history_lost", result.ledger().withoutHistory())
              .put("unfinished", result.unfinished())
              .put("damaged_ledger", result.aside().toString());
      result.holding().forEach(json.putArray("holding")::add);
      return report(json, () -> print(result));
    }

    private List<Backup> backups(AgentSettings settings) throws IOException {
      ReviewSettings.Share scheduled = settings.maintenance().backup();
      Path folder = backups != null ? backups : scheduled == null ? null : scheduled.folder();
      List<Backup> found =
          folder != null && Files.isDirectory(folder)
              ? Backup.newestFirst(folder, settings.agent())
              : List.of();
      if (backups != null && found.isEmpty()) {
        throw new IOException(
            "%s has no backup of agent %s. Nothing was changed."
                .formatted(backups, settings.agent()));
      }
      return found;
    }

    private void print(Salvage.Result result) {
      println(result.gap());
      printf(
          "The new ledger has %d events, of which %d were unfinished and are now in doubt.%n",
          result.ledger().events(), result.unfinished());
      if (result.backup() != null) {
        printf(
            "%d events come from the backup in %s.%n",
            result.ledger().fromBackup(), result.backup());
      }
      if (result.ledger().withoutHistory() > 0) {
        printf(
            "%d events have lost their history. Each is a case until the store shows it.%n",
            result.ledger().withoutHistory());
      }
      printf(
          "The damaged ledger is kept in %s.%s%n",
          result.aside(),
          Files.exists(result.aside().resolve(Salvage.LOST_IDS))
              ? " The file " + Salvage.LOST_IDS + " there names lost events."
              : "");
      RestoreCommand.printHolding(result.holding(), out());
      println(
          "Start the agent, unless systemd does, and follow its incidents. What is gone is a gap:"
              + " see edge-agent source gaps "
              + Gaps.OF_LEDGER);
    }
  }
}
