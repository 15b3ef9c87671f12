package linetally.agent.app;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import linetally.agent.app.config.AgentSettings;
import linetally.agent.ledger.Ledger;
import linetally.agent.operation.fleet.StatusFile;
import linetally.agent.operation.maintenance.ShareJob;
import linetally.agent.review.ReviewSettings;
import linetally.agent.review.files.export.CaseExport;
import linetally.agent.review.files.export.ScheduledExport;
import linetally.agent.review.files.export.ShiftExport;
import linetally.agent.support.Clocks;
import linetally.agent.support.files.ExportFolder;
import linetally.agent.web.server.AgentServices;

/** One visit to the export share: the status file each time, and the exports when they are due. */
final class ExportTask implements ShareJob.Task {
  private static final long STATUS_EVERY = 60_000;

  private final AgentSettings settings;
  private final AgentServices services;
  private final ReviewSettings.Share share;
  private final ScheduledExport cases;
  private final ShiftExport shifts;
  private final StatusFile status;
  private long dueAt = Clocks.SYSTEM.monotonic();

  ExportTask(AgentSettings settings, AgentServices services, ReviewSettings.Share share) {
    this.settings = settings;
    this.services = services;
    this.share = share;
    Ledger ledger = services.ledger();
    cases =
        new ScheduledExport(
            ledger,
            new CaseExport(settings.site(), settings.agent(), settings.review()),
            share,
            settings.data().resolve("last-export"));
    long longest =
        services.loops().values().stream()
            .mapToLong(loop -> loop.policy().reviewAfter())
            .max()
            .orElse(0);
    Duration settling = Duration.ofMillis(Math.min(longest, Duration.ofDays(1).toMillis()));
    shifts =
        new ShiftExport(
            services.balances(),
            settings.site(),
            settings.agent(),
            share,
            settling,
            settings.data().resolve("last-balance"),
            ledger.audit());
    status = new StatusFile(settings.site(), settings.agent(), ledger, share.folder());
  }

  /** In milliseconds, between two visits. */
  long pause() {
    return Math.min(STATUS_EVERY, share.every());
  }

  @Override
  public void run(Consumer<String> progress) throws IOException {
    share.checkMounted();
    status.write(services.status().read(), Instant.now());
    long began = Clocks.SYSTEM.monotonic();
    if (began >= dueAt) {
      cases.run(progress);
      if (settings.balance().export()) {
        shifts.run(Instant.now(), progress);
      }
      if (settings.review().keepExports() != Long.MAX_VALUE) {
        ExportFolder.prune(
            share.folder(),
            settings.agent(),
            Instant.now().minusMillis(settings.review().keepExports()),
            progress);
      }
      dueAt = began + share.every();
    }
  }
}
