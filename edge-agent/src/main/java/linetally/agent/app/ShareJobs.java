package linetally.agent.app;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import linetally.agent.config.AgentSettings;
import linetally.agent.incident.Incident;
import linetally.agent.maintenance.ScheduledBackup;
import linetally.agent.maintenance.ShareJob;
import linetally.agent.review.ReviewSettings;
import linetally.agent.review.files.export.CaseExport;
import linetally.agent.review.files.export.ScheduledExport;
import linetally.agent.review.files.export.ShiftExport;
import linetally.agent.review.files.inbox.DecisionImport;
import linetally.agent.review.files.inbox.Inbox;
import linetally.agent.web.server.AgentServices;

/** The scheduled visits to shares that the settings ask for. */
final class ShareJobs {
  private static final long LONGEST_PAUSE = Duration.ofMinutes(10).toMillis();

  private ShareJobs() {}

  static List<ShareJob> start(AgentSettings settings, AgentServices services) {
    List<ShareJob> jobs = new ArrayList<>();
    ReviewSettings review = settings.review();
    if (review.export() != null) {
      ScheduledExport export =
          new ScheduledExport(
              services.ledger(),
              new CaseExport(settings.site(), settings.agent(), review),
              review.export(),
              settings.data().resolve("last-export"));
      long settling =
          services.loops().values().stream()
              .mapToLong(loop -> loop.route().policy().reviewAfter())
              .max()
              .orElse(0);
      ShiftExport shifts =
          new ShiftExport(
              services.balances(),
              settings.site(),
              settings.agent(),
              review.export(),
              Duration.ofMillis(Math.min(settling, Duration.ofDays(1).toMillis())),
              settings.data().resolve("last-balance"));
      jobs.add(
          new ShareJob(
              Incident.Kind.EXPORT_FAILS,
              review.export(),
              review.export().every(),
              progress -> {
                export.run(progress);
                if (settings.balance().export()) {
                  shifts.run(Instant.now(), progress);
                }
              },
              services.incidents()));
    }
    if (review.inbox() != null) {
      Inbox inbox =
          new Inbox(
              review.inbox().folder(),
              settings.agent(),
              new DecisionImport(review.encoding(), services.decisions()::decide),
              review.separator());
      jobs.add(
          new ShareJob(
              Incident.Kind.INBOX_FAILS,
              review.inbox(),
              review.inbox().every(),
              inbox::run,
              services.incidents()));
    }
    ReviewSettings.Share share = settings.maintenance().backup();
    if (share != null) {
      AtomicBoolean first = new AtomicBoolean(true);
      ScheduledBackup backup =
          new ScheduledBackup(
              services.ledger(),
              settings.data(),
              settings.site(),
              settings.agent(),
              share,
              settings.maintenance().keep());
      jobs.add(
          new ShareJob(
              Incident.Kind.BACKUP_FAILS,
              share,
              Math.min(LONGEST_PAUSE, share.every()),
              progress -> {
                backup.run(Instant.now(), first.get(), progress);
                first.set(false);
              },
              services.incidents()));
    }
    return jobs;
  }
}
