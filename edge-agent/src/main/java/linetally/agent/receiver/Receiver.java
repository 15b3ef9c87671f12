package linetally.agent.receiver;

import com.google.common.util.concurrent.AtomicLongMap;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import linetally.agent.support.Backoff;
import linetally.agent.support.Clocks;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes messages, commits them, and only then acknowledges them. */
public final class Receiver implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Receiver.class);
  private static final Backoff PAUSES = new Backoff(50, 2_000);

  /** How often an idle receiver tries its table, and how long a fault lasts before it is logged. */
  private static final long QUIET = 3_000;

  /** With so many undecided messages, it takes no more. */
  private static final int MAX_UNDECIDED = 1_000;

  /** One of the two ends. An outage is logged when it begins and when it ends. */
  public static final class End {
    private final String name;
    private volatile String fault = "not tried yet.";
    private long failingSince = Clocks.SYSTEM.monotonic();
    private boolean logged;

    private End(String name) {
      this.name = name;
    }

    /** What is wrong, or nothing. */
    public String fault() {
      return fault;
    }

    public boolean works() {
      return fault.isEmpty();
    }

    private void failed(IOException cause) {
      failingSince = works() ? Clocks.SYSTEM.monotonic() : failingSince;
      fault = String.valueOf(cause.getMessage());
      if (!logged && Clocks.SYSTEM.monotonic() - failingSince > QUIET) {
        logged = true;
        LOG.warn("An outage of the {} began: {} Nothing is acknowledged meanwhile.", name, fault);
      }
    }

    private void worked() {
      if (logged) {
        LOG.info("The outage of the {} is over.", name);
      }
      logged = false;
      fault = "";
    }
  }

  private final Feed feed;
  private final EventTable table;
  private final End broker = new End("broker");
  private final End database = new End("database");
  private final AtomicLongMap<EventTable.Result> counts = AtomicLongMap.create();
  private final AtomicBoolean moved = new AtomicBoolean();
  private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
  private final Thread thread = new Thread(this::drive, "receiver");
  private volatile boolean stopping;

  /** The messages that are not stored yet, and the acknowledgements that wait for them. */
  private final List<Message> held = new ArrayList<>();

  private final List<Runnable> acknowledgements = new ArrayList<>();

  private long triedAt;
  private boolean undecided;
  private long warnedAt = Long.MIN_VALUE / 2;

  public Receiver(Feed feed, EventTable table) {
    this.feed = feed;
    this.table = table;
    thread.setUncaughtExceptionHandler((dead, cause) -> failure.complete(cause));
  }

  public void start() {
    thread.start();
  }

  private void drive() {
    for (long pause = 0; !stopping; ) {
      // While the database is down, it takes no more. If it only refuses these, others may show
      // why.
      if (held.isEmpty() || (undecided && held.size() < MAX_UNDECIDED)) {
        take();
      }
      store();
      if (held.isEmpty()) {
        acknowledgements.forEach(Runnable::run);
        acknowledgements.clear();
      }
      pause = held.isEmpty() ? 0 : PAUSES.next(pause);
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(pause));
    }
  }

  private void take() {
    try {
      Feed.Batch batch = feed.take();
      broker.worked();
      if (!batch.messages().isEmpty()) {
        held.addAll(batch.messages());
        acknowledgements.add(batch.acknowledge());
      }
    } catch (IOException e) {
      broker.failed(e);
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
    }
  }

  private void store() {
    List<Message> messages = List.copyOf(held);
    moved.set(true);
    long now = Clocks.SYSTEM.monotonic();
    if (messages.isEmpty()
        && triedAt != 0
        && now - triedAt < (database.works() ? QUIET : QUIET / 3)) {
      return;
    }
    triedAt = now;
    try {
      List<EventTable.Result> some = table.store(messages);
      some.forEach(result -> counts.incrementAndGet(result));
      held.clear();
      IntStream.range(0, some.size())
          .filter(i -> some.get(i) == EventTable.Result.UNDECIDED)
          .forEach(i -> held.add(messages.get(i)));
      undecided = !held.isEmpty();
      if (undecided) {
        database.failed(new IOException(table.undecided()));
      } else {
        database.worked();
      }
      if ((some.contains(EventTable.Result.CONFLICT) || some.contains(EventTable.Result.UNREADABLE))
          && now - warnedAt > Duration.ofHours(1).toMillis()) {
        warnedAt = now;
        LOG.warn(
            "A message has gone to the side table, which gives its cause. This is logged at most"
                + " once an hour.");
      }
    } catch (IOException e) {
      undecided = false;
      database.failed(e);
    }
  }

  public End broker() {
    return broker;
  }

  public End database() {
    return database;
  }

  /** How many messages have had this fate in this run. */
  public long count(EventTable.Result result) {
    return counts.get(result);
  }

  /** Whether its loop has come round since the last call. */
  public boolean progressed() {
    return moved.getAndSet(false);
  }

  /** Completes if its loop breaks. The process must then stop. */
  public CompletableFuture<Throwable> failure() {
    return failure;
  }

  @Override
  public void close() {
    stopping = true;
    Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(45));
    feed.close();
    table.close();
  }
}
