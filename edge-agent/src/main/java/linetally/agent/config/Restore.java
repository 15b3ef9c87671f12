package linetally.agent.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import linetally.agent.delivery.RouteRecovery;
import linetally.agent.ledger.HostIdentity;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.support.Clocks;
import linetally.agent.upkeep.Backup;
import linetally.agent.upkeep.LedgerGaps;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * Puts a backup in the ledger's place. The work is done on a draft, so a failure changes nothing.
 */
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
    AgentSettings home = configuration.settings();
    Instant made = backup.made();
    if (!backup.agent().equals(home.agent())) {
      throw new IOException(
          "That is a backup of agent %s, and this is %s. Nothing was restored. If this PC takes that one's place, give it that name."
              .formatted(backup.agent(), home.agent()));
    }
    Ledger.checkOwner(Files.createDirectories(home.data()));
    boolean replaces = Files.exists(home.data().resolve("ledger"));
    OptionalLong before = replaces ? eventsInPlace(home) : OptionalLong.empty();
    Path draft = home.data().resolve("restoring");
    FileUtils.deleteDirectory(draft.toFile());
    try {
      backup.copyTo(draft, progress);
      long events;
      long unfinished = 0;
      List<String> holding = new ArrayList<>();
      try (Ledger ledger = Ledger.open(draft, home.site())) {
        configuration.checkAgainst(ledger);
        for (RouteSettings settings : configuration.routes()) {
          RouteRecovery route =
              new RouteRecovery(
                  settings.route(),
                  ledger.route(settings.route().name()),
                  made,
                  Clocks.SYSTEM.wall());
          unfinished += route.run(progress);
          if (route.holdsNewEvents()) {
            holding.add(settings.route().name());
          }
        }
        LedgerGaps.restored(
            ledger::source,
            configuration.sources().stream().map(SourceSettings::name).toList(),
            made,
            Clocks.SYSTEM.wall());
        events = events(ledger);
        ledger.setHost(HostIdentity.here(home.agent(), home.data()));
      }
      Path aside = home.data().resolve("replaced-" + System.currentTimeMillis());
      Ledger.replace(home.data(), draft, aside);
      home.certificates().own();
      return new Result(
          made,
          events,
          unfinished,
          replaces ? aside : null,
          before.stream().map(count -> Math.max(0, count - events)).findFirst(),
          holding);
    } finally {
      FileUtils.deleteQuietly(draft.toFile());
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
