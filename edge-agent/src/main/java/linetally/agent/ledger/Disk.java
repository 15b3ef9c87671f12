package linetally.agent.ledger;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalDouble;
import java.util.function.ToLongFunction;
import org.slf4j.LoggerFactory;

/**
 * The room on the ledger's disk. Below the reserve no new event is taken, so that delivery and
 * review can still commit. Part of the reserve is held in a ballast file, which is given up when
 * another program has taken the rest.
 */
public final class Disk {
  /** How many bytes this user may still write in a folder. */
  public static final ToLongFunction<Path> SYSTEM = folder -> folder.toFile().getUsableSpace();

  private static final int MB = 1024 * 1024;

  /** Derby's log grows by files of 16 MB. */
  private static final long TWO_LOG_FILES = 32L * MB;

  private static final long HOUR = Duration.ofHours(1).toMillis();
  private static final int WEEK_OF_HOURS = 168;

  private record Sample(long millis, long used) {}

  private final Path data;
  private final File ballast;
  private final long reserve;
  private final ToLongFunction<Path> gauge;
  private final Deque<Sample> hourly = new ArrayDeque<>();
  private volatile Sample latest = new Sample(0, 0);
  private volatile long reusable;
  private volatile boolean low;

  public Disk(Path data, long reserve, ToLongFunction<Path> gauge) {
    this.data = data;
    this.ballast = data.resolve("ballast").toFile();
    this.reserve = reserve;
    this.gauge = gauge;
  }

  public long reserve() {
    return reserve;
  }

  /** Counting the ballast. */
  public long free() {
    return gauge.applyAsLong(data) + ballast.length();
  }

  /** What the ledger's tables and indexes take up, without the pages that they can use again. */
  public long used() {
    return latest.used();
  }

  /**
   * Whether new events may be recorded. Derby's files never shrink, so the pages that retention has
   * freed count too, for up to half the reserve. The margin keeps the log's growing and shrinking
   * from switching intake on and off.
   */
  public boolean hasRoom() {
    boolean room =
        reserve == 0
            || free() + Math.min(reusable, reserve / 2) >= reserve + (low ? TWO_LOG_FILES : 0);
    low = !room;
    return room;
  }

  public synchronized void measured(long millis, long used, long freeInside) {
    latest = new Sample(millis, used);
    reusable = freeInside;
    if (hourly.isEmpty() || millis - hourly.getLast().millis() >= HOUR) {
      hourly.add(latest);
    }
    if (hourly.size() > WEEK_OF_HOURS) {
      hourly.remove();
    }
  }

  /** How long the ledger can grow as it did in this run's last week. Empty if it did not. */
  public synchronized OptionalDouble daysLeft() {
    Sample first = hourly.isEmpty() ? latest : hourly.getFirst();
    long growth = latest.used() - first.used();
    double days = (double) (latest.millis() - first.millis()) / (24 * HOUR);
    long room = Math.max(0, free() + reusable - reserve);
    return growth <= 0 ? OptionalDouble.empty() : OptionalDouble.of((double) room / growth * days);
  }

  public void freeBallastIfNeeded() {
    if (gauge.applyAsLong(data) < TWO_LOG_FILES && ballast.delete()) {
      LoggerFactory.getLogger(Disk.class)
          .warn("The disk is full, so the agent has given up its ballast file.");
    }
  }

  /** Gives the ballast up if the disk is full, and lays it in if there is room. */
  public void tendBallast() {
    freeBallastIfNeeded();
    long missing = Math.min(2 * TWO_LOG_FILES, reserve / 2) - ballast.length();
    if (missing >= MB && gauge.applyAsLong(data) > reserve + missing) {
      try (OutputStream out = new FileOutputStream(ballast, true)) {
        for (byte[] zeros = new byte[MB]; missing >= MB; missing -= MB) {
          out.write(zeros);
        }
      } catch (IOException e) {
        LoggerFactory.getLogger(Disk.class).debug("The ballast could not be written", e);
      }
    }
  }

  /** A size for people. */
  public static String words(long bytes) {
    return bytes < 10_000L * MB ? bytes / MB + " MB" : bytes / MB / 1024 + " GB";
  }
}
