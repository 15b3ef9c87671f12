package linetally.agent.operation.maintenance;

import com.google.common.base.Stopwatch;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import linetally.agent.ledger.Disk;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.operation.incident.Incident;
import linetally.agent.operation.incident.IncidentRegistry;
import linetally.agent.support.Async;
import linetally.agent.support.Clocks;
import linetally.agent.support.settings.Expiry;
import org.slf4j.LoggerFactory;

/** The agent's regular looks at its disk, its ledger and its certificates, and its purges. */
public final class Housekeeping implements AutoCloseable {
  private static final long MINUTE = 60_000;

  private final Ledger ledger;
  private final Semaphore closed = new Semaphore(0);
  private final IncidentRegistry incidents;
  private final Consumer<Throwable> onFailure;

  /** Four, so that a purge, a merge and a verification do not hold up the rest. */
  private final ScheduledExecutorService threads =
      Executors.newScheduledThreadPool(4, work -> Async.daemon("housekeeping", work));

  /**
   * Starts it.
   *
   * @param expiries gives the certificates in use, and tells of those that cannot be read
   * @param onFailure told of a fault in the agent itself. The process must then stop.
   */
  public Housekeeping(
      Ledger ledger,
      LedgerGaps gaps,
      long retention,
      Function<Consumer<String>, List<Expiry>> expiries,
      IncidentRegistry incidents,
      Consumer<Throwable> onFailure) {
    this.ledger = ledger;
    this.incidents = incidents;
    this.onFailure = onFailure;
    Retention purges = new Retention(ledger, retention, Clocks.SYSTEM::monotonic);
    every(1_000, this::watchDisk);
    every(500, gaps::watch);
    every(1_000, ledger::syncMark);
    every(MINUTE / 4, Duration.ofDays(1).toMillis(), this::verify);
    every(MINUTE, this::measure);
    every(2_000, this::merge);
    every(MINUTE, () -> watchCertificates(expiries));
    every(
        Math.max(1_000, Math.min(10 * MINUTE, retention / 10)),
        () -> {
          if (purges.run(() -> !threads.isShutdown()) > 0) {
            measure();
          }
        });
  }

  public void every(long millis, Runnable job) {
    every(0, millis, job);
  }

  private void every(long first, long millis, Runnable job) {
    Async.repeat(
        threads,
        first,
        millis,
        () -> {
          try {
            job.run();
          } catch (LedgerFault | CancellationException e) {
            // The ledger is stopping, or has reported its failure itself.
            LoggerFactory.getLogger(Housekeeping.class)
                .debug("A job must wait for its next turn", e);
          } catch (RuntimeException e) {
            onFailure.accept(e);
          }
        });
  }

  /** It rests after each step, for twenty times as long as that took. */
  private void verify() {
    Stopwatch step = Stopwatch.createStarted();
    long events =
        ledger.verify(
            text -> {
              Async.await(closed, Math.min(5_000, step.elapsed().multipliedBy(20).toMillis()));
              if (threads.isShutdown()) {
                throw new CancellationException("the agent is stopping");
              }
              step.reset().start();
            });
    LoggerFactory.getLogger(Housekeeping.class)
        .info("Verified the ledger, with {} events.", events);
  }

  private void merge() {
    for (String route : ledger.routeNames()) {
      boolean more = true;
      while (more && !threads.isShutdown()) {
        more = ledger.merger().mergeNext(route);
      }
    }
  }

  private void measure() {
    ledger.measure(Clocks.SYSTEM.monotonic());
  }

  private void watchDisk() {
    Disk disk = ledger.disk();
    disk.tendBallast();
    if (disk.hasRoom()) {
      incidents.close(Incident.Kind.DISK_LOW);
    } else {
      incidents.raise(
          Incident.Kind.DISK_LOW,
          "The ledger's disk has %s free, and its reserve is %s. New events are refused and sources are not read. Delivery and review go on. Free some space on it, or shorten disk.retention."
              .formatted(Disk.words(disk.free()), Disk.words(disk.reserve())),
          Clocks.SYSTEM.wall());
    }
  }

  private void watchCertificates(Function<Consumer<String>, List<Expiry>> expiries) {
    List<String> warnings = new ArrayList<>();
    expiries.apply(warnings::add).stream()
        .filter(expiry -> expiry.near(Instant.now()))
        .map(Expiry::warning)
        .forEach(warnings::add);
    if (warnings.isEmpty()) {
      incidents.close(Incident.Kind.CERTIFICATE_EXPIRES);
    } else {
      incidents.raise(
          Incident.Kind.CERTIFICATE_EXPIRES, String.join(" ", warnings), Clocks.SYSTEM.wall());
    }
  }

  @Override
  public void close() {
    threads.shutdown();
    closed.release();
    Async.stop(threads, 5_000);
  }
}
