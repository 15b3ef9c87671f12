package linetally.agent.config;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import linetally.agent.exchange.Export;
import linetally.agent.exchange.Import;
import linetally.agent.exchange.Inbox;
import linetally.agent.exchange.ScheduledExport;
import linetally.agent.exchange.ShareJob;
import linetally.agent.exchange.ShiftExport;
import linetally.agent.ledger.Incident;
import linetally.agent.review.ReviewSettings;
import linetally.agent.upkeep.ScheduledBackup;
import linetally.agent.web.Served;

/** The scheduled visits to shares that the settings ask for. */
final class ShareJobs {
  private static final long LONGEST_PAUSE = Duration.ofMinutes(10).toMillis();

  private ShareJobs() {}

  static List<ShareJob> start(Home home, Served served) {
    List<ShareJob> jobs = new ArrayList<>();
    ReviewSettings review = home.review();
    if (review.export() != null) {
      ScheduledExport export =
          new ScheduledExport(
              served.ledger(),
              new Export(home.site(), home.agent(), review),
              review.export(),
              home.data().resolve("last-export"));
      long settling =
          served.loops().values().stream()
              .mapToLong(loop -> loop.route().policy().reviewAfter())
              .max()
              .orElse(0);
      ShiftExport shifts =
          new ShiftExport(
              served.balances(),
              home.site(),
              home.agent(),
              review.export(),
              Duration.ofMillis(Math.min(settling, Duration.ofDays(1).toMillis())),
              home.data().resolve("last-balance"));
      jobs.add(
          new ShareJob(
              Incident.Kind.EXPORT_FAILS,
              review.export(),
              review.export().every(),
              progress -> {
                export.run(progress);
                if (home.balance().export()) {
                  shifts.run(Instant.now(), progress);
                }
              },
              served.incidents()));
    }
    if (review.inbox() != null) {
      Inbox inbox =
          new Inbox(
              review.inbox().folder(),
              home.agent(),
              new Import(review.encoding(), served.decisions()::decide),
              review.separator());
      jobs.add(
          new ShareJob(
              Incident.Kind.INBOX_FAILS,
              review.inbox(),
              review.inbox().every(),
              inbox::run,
              served.incidents()));
    }
    ReviewSettings.Share share = home.upkeep().backup();
    if (share != null) {
      AtomicBoolean first = new AtomicBoolean(true);
      ScheduledBackup backup =
          new ScheduledBackup(
              served.ledger(), home.data(), home.site(), home.agent(), share, home.upkeep().keep());
      jobs.add(
          new ShareJob(
              Incident.Kind.BACKUP_FAILS,
              share,
              Math.min(LONGEST_PAUSE, share.every()),
              progress -> {
                backup.run(Instant.now(), first.get(), progress);
                first.set(false);
              },
              served.incidents()));
    }
    return jobs;
  }
}
