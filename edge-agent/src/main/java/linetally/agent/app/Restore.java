package linetally.agent.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import linetally.agent.app.config.AgentSettings;
import linetally.agent.app.config.Configuration;
import linetally.agent.app.config.ConfiguredRoute;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.LedgerAudit;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.ledger.derby.ClosedLedger;
import linetally.agent.ledger.derby.DerbyLedger;
import linetally.agent.operation.audit.Actor;
import linetally.agent.operation.audit.AuditHead;
import linetally.agent.operation.maintenance.Backup;
import linetally.agent.operation.maintenance.LedgerGaps;
import linetally.agent.support.Clocks;
import linetally.agent.support.files.Spool;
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
    if (!backup.agent().equals(settings.agent())) {
      throw new IOException(
          "That is a backup of agent %s, and this is %s. Nothing was restored. If this PC takes that one's place, give it that name."
              .formatted(backup.agent(), settings.agent()));
    }
    ClosedLedger.checkOwner(Files.createDirectories(settings.data()));
    boolean replaces = Files.exists(settings.data().resolve("ledger"));
    try (Spool trail = new Spool()) {
      OptionalLong before = replaces ? readInPlace(configuration, trail) : OptionalLong.empty();
      return run(configuration, backup, replaces, before, trail, progress);
    }
  }

  private static Result run(
      Configuration configuration,
      Backup backup,
      boolean replaces,
      OptionalLong before,
      Spool trail,
      Consumer<String> progress)
      throws IOException {
    AgentSettings settings = configuration.settings();
    Instant made = backup.made();
    try (DraftLedger draft = new DraftLedger(configuration, "restoring")) {
      backup.copyTo(draft.data, progress);
      long events;
      try (Ledger ledger = DerbyLedger.open(draft.data, settings.site())) {
        // A backup of an earlier release was not verified when it was made.
        events = ledger.verify(progress);
        configuration.checkAgainst(ledger);
        draft.recover(ledger, route -> route.restored(made, progress));
        LedgerGaps.restored(ledger::source, draft.sources(), made, Clocks.SYSTEM.wall());
        audit(ledger.audit(), trail, made);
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

  /** The trail does not go back with the ledger, as far as the replaced one can still be read. */
  private static void audit(LedgerAudit audit, Spool replaced, Instant made) throws IOException {
    AuditHead atBackup = audit.head();
    for (int i = 0; i < replaced.size(); i++) {
      String line = new String(replaced.get(i), UTF_8);
      // A salvage may have lost lines, so a line's place is not its number.
      if (AuditHead.ofLine(line).filter(head -> head.entries() > atBackup.entries()).isPresent()) {
        audit.continueWith(line);
      }
    }
    audit.add(
        Actor.ofProcess()
            .did("restore")
            .with("backup_made_at", made.toString())
            .with("backup_head", atBackup.toString())
            .with("entries_taken_over", audit.head().entries() - atBackup.entries()));
  }

  /**
   * Keeps its audit trail, and returns how many events it has. Opening it also proves that no agent
   * has it.
   */
  private static OptionalLong readInPlace(Configuration configuration, Spool trail) {
    AgentSettings settings = configuration.settings();
    try (Ledger ledger = DerbyLedger.open(settings.data(), settings.site())) {
      ledger
          .audit()
          .each(
              line -> {
                try {
                  trail.add(line.getBytes(UTF_8));
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
      return OptionalLong.of(events(ledger, configuration));
    } catch (LedgerFault.InUse e) {
      throw e;
    } catch (LedgerFault e) {
      return OptionalLong.empty();
    }
  }

  /** An also route has only further deliveries of the same events. */
  private static long events(Ledger ledger, Configuration configuration) {
    List<String> also =
        configuration.routes().stream()
            .filter(route -> route.match().also())
            .map(ConfiguredRoute::name)
            .toList();
    return ledger.routeNames().stream()
        .filter(name -> !also.contains(name))
        .mapToLong(name -> ledger.route(name).recorded())
        .sum();
  }
}
