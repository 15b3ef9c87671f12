package linetally.agent.app;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import linetally.agent.config.AgentSettings;
import linetally.agent.config.Configuration;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.ledger.derby.Ledger;
import linetally.agent.maintenance.Backup;
import linetally.agent.maintenance.LedgerGaps;
import linetally.agent.support.Clocks;
import org.jspecify.annotations.Nullable;

/** Puts a backup in the ledger's place. */
public final class Restore {
  /**
   * What a restore did.
   *
   * @param aside the data folder that now holds the earlier ledger, if there was one
   * @param later how many more events that ledger had, if it could be read
   * @param holding the routes that hold each new event in doubt until they are resumed
   */
  public record Result(
      Instant made,
      long events,
      long unfinished,
      @Nullable Path aside,
      OptionalLong later,
      List<String> holding) {}

  private Restore() {}

  public static Result run(Configuration configuration, Backup backup, Consumer<String> progress)
      throws IOException {
    AgentSettings settings = configuration.settings();
    Instant made = backup.made();
    if (!backup.agent().equals(settings.agent())) {
      throw new IOException(
          "That is a backup of agent %s, and this is %s. Nothing was restored. If this PC takes that one's place, give it that name."
              .formatted(backup.agent(), settings.agent()));
    }
    Ledger.checkOwner(Files.createDirectories(settings.data()));
    boolean replaces = Files.exists(settings.data().resolve("ledger"));
    OptionalLong before = replaces ? eventsInPlace(settings) : OptionalLong.empty();
    try (DraftLedger draft = new DraftLedger(configuration, "restoring")) {
      backup.copyTo(draft.data, progress);
      long events;
      try (Ledger ledger = Ledger.open(draft.data, settings.site())) {
        // A backup of an earlier release was not verified when it was made.
        events = ledger.verify(progress);
        configuration.checkAgainst(ledger);
        draft.recover(ledger, route -> route.restored(made, progress));
        LedgerGaps.restored(ledger::source, draft.sources(), made, Clocks.SYSTEM.wall());
      } catch (LedgerFault.Damaged e) {
        throw new IOException(
            "The ledger in %s is damaged, and nothing was restored. Use another backup."
                .formatted(backup.folder()),
            e);
      }
      Path aside = draft.putInPlace("replaced");
      OptionalLong later = before.stream().map(count -> Math.max(0, count - events)).findFirst();
      return new Result(
          made, events, draft.unfinished(), replaces ? aside : null, later, draft.holding());
    }
  }

  /** Opening the ledger also proves that no agent has it. */
  private static OptionalLong eventsInPlace(AgentSettings settings) {
    try (Ledger ledger = Ledger.open(settings.data(), settings.site())) {
      return OptionalLong.of(events(ledger));
    } catch (LedgerFault.InUse e) {
      throw e;
    } catch (LedgerFault e) {
      return OptionalLong.empty();
    }
  }

  private static long events(Ledger ledger) {
    return ledger.routeNames().stream().mapToLong(name -> ledger.route(name).recorded()).sum();
  }
}
