package linetally.agent.app;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import linetally.agent.app.config.AgentSettings;
import linetally.agent.app.config.Configuration;
import linetally.agent.app.config.ConfiguredRoute;
import linetally.agent.event.Event;
import linetally.agent.ledger.Disk;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.ledger.derby.ClosedLedger;
import linetally.agent.ledger.derby.DerbyLedger;
import linetally.agent.ledger.derby.Salvager;
import linetally.agent.operation.audit.Actor;
import linetally.agent.operation.maintenance.Backup;
import linetally.agent.operation.maintenance.LedgerGaps;
import linetally.agent.support.Clocks;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Puts a sound ledger in a damaged one's place, and treats it as restored. */
public final class Salvage {
  /** The list of lost events, which lies beside the damaged ledger. */
  public static final String LOST_IDS = "lost-action-ids.txt";

  /**
   * What a salvage did.
   *
   * @param backup the one that it used, if any
   * @param aside the data folder that now holds the damaged ledger
   * @param gap what is gone, in words
   * @param holding the routes that hold each new event in doubt until they are resumed
   */
  public record Result(
      Salvager.Result ledger,
      @Nullable Path backup,
      long unfinished,
      Path aside,
      String gap,
      List<String> holding) {}

  private final Configuration configuration;
  private final AgentSettings settings;
  private final Consumer<String> progress;
  private @Nullable Backup used;

  public Salvage(Configuration configuration, Consumer<String> progress) {
    this.configuration = configuration;
    this.settings = configuration.settings();
    this.progress = progress;
  }

  /**
   * Empty if the ledger is sound.
   *
   * @param backups this agent's, newest first
   */
  public Optional<Result> run(List<Backup> backups) throws IOException {
    if (!ClosedLedger.isDamaged(settings.data(), settings.site(), progress)) {
      return Optional.empty();
    }
    try (DraftLedger draft = new DraftLedger(configuration, "salvaging")) {
      checkRoom();
      Path list = Files.createDirectory(draft.data).resolve(LOST_IDS);
      Salvager.Result built;
      try (PrintWriter lostIds = new PrintWriter(Files.newBufferedWriter(list))) {
        built =
            new Salvager(
                    settings.site(),
                    draft.data,
                    this::routeFor,
                    event -> routesFor(event, true),
                    progress)
                .run(settings.data(), data -> copyNewest(backups, data), lostIds::println);
      }
      Gap gap = gap(built);
      try (Ledger ledger = DerbyLedger.open(draft.data, settings.site())) {
        draft.recover(ledger, route -> route.salvaged(built.whole(), progress));
        LedgerGaps.lost(ledger::source, draft.sources(), gap);
        ledger.audit().add(Actor.ofProcess().did("salvage").with("detail", gap.detail()));
        ledger.verify(progress);
      }
      Path aside = draft.putInPlace("damaged");
      if (Files.size(list) > 0) {
        Files.move(list, aside.resolve(LOST_IDS));
      }
      return Optional.of(
          new Result(
              built,
              used == null ? null : used.folder(),
              draft.unfinished(),
              aside,
              gap.detail(),
              draft.holding()));
    }
  }

  /** Two of the copy, its readable rows and the new ledger are there at one time. */
  private void checkRoom() throws IOException {
    long needed =
        2 * FileUtils.sizeOfDirectory(settings.data().resolve("ledger").toFile())
            + 64 * 1024 * 1024;
    long free = settings.data().toFile().getUsableSpace();
    if (free < needed) {
      throw new IOException(
          "A salvage needs %s on the ledger's disk, which has %s free. Free some space, or move the data folder to a larger disk. Nothing was changed."
              .formatted(Disk.words(needed), Disk.words(free)));
    }
  }

  private boolean copyNewest(List<Backup> backups, Path data) throws IOException {
    for (Backup backup : backups) {
      try {
        backup.copyTo(data, progress);
        ClosedLedger.verify(data, settings.site(), progress);
        used = backup;
        return true;
      } catch (IOException | LedgerFault e) {
        LoggerFactory.getLogger(Salvage.class)
            .warn(
                "The backup in {} is damaged or cannot be read, and is left out.", backup.folder());
        FileUtils.deleteDirectory(data.toFile());
      }
    }
    return false;
  }

  private String routeFor(Optional<Event> event) {
    return event
        .flatMap(one -> routesFor(one, false).stream().findFirst())
        .orElse(
            configuration.routes().stream()
                .filter(route -> !route.match().also())
                .findFirst()
                .orElseThrow()
                .name());
  }

  private List<String> routesFor(Event event, boolean also) {
    return configuration.routes().stream()
        .filter(route -> route.match().also() == also && route.match().mayTake(event.fields()))
        .map(ConfiguredRoute::name)
        .toList();
  }

  private static Gap gap(Salvager.Result built) {
    long now = Clocks.SYSTEM.wall();

    long since = built.lostSince();

    String events =
        !built.lostAtMost()
            ? "It lacks at least %d acknowledged events, and cannot tell whether it lacks more. Have the producers repeat their latest."
                .formatted(built.lost())
            : built.lost() == 0
                ? "It has every acknowledged event."
                : "It lacks %d acknowledged events%s. Have the producers repeat them."
                    .formatted(
                        built.lost(),
                        since == 0 ? "" : ", all recorded after " + Instant.ofEpochMilli(since));
    String more =
        built.whole()
            ? ""
            : " The latest decisions and changes to users may be missing."
                + (built.incomplete().isEmpty()
                    ? ""
                    : " These tables had lost rows: "
                        + String.join(", ", built.incomplete())
                        + ".");
    return Gap.of(since, now, "The ledger was damaged, and has been salvaged. " + events + more)
        .missing(built.lost(), built.lostAtMost() ? (Long) built.lost() : null);
  }
}
