package linetally.agent.config;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import linetally.agent.exchange.Export;
import linetally.agent.exchange.Import;
import linetally.agent.exchange.Inbox;
import linetally.agent.exchange.ScheduledExport;
import linetally.agent.exchange.ShareJob;
import linetally.agent.ledger.Incident;
import linetally.agent.review.ReviewSettings;
import linetally.agent.upkeep.ScheduledBackup;
import linetally.agent.web.Api;

/** The scheduled visits to shares that the settings ask for. */
final class ShareJobs {
  private static final long LONGEST_PAUSE = Duration.ofMinutes(10).toMillis();

  private ShareJobs() {}

  static List<ShareJob> start(Home home, Api.Served served) {
    List<ShareJob> jobs = new ArrayList<>();
    ReviewSettings review = home.review();
    if (review.export() != null) {
      ScheduledExport export =
          new ScheduledExport(
              served.ledger(),
              new Export(home.site(), home.agent(), review),
              review.export(),
              home.data().resolve("last-export"));
      jobs.add(
          new ShareJob(
              Incident.Kind.EXPORT_FAILS,
              review.export(),
              review.export().every(),
              export::run,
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
      ScheduledBackup backup =
          new ScheduledBackup(
              served.ledger(), home.data(), home.site(), home.agent(), share, home.upkeep().keep());
      jobs.add(
          new ShareJob(
              Incident.Kind.BACKUP_FAILS,
              share,
              Math.min(LONGEST_PAUSE, share.every()),
              backup::run,
              served.incidents()));
    }
    return jobs;
  }
}
