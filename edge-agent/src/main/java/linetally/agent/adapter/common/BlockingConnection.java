package linetally.agent.adapter.common;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.primitives.Longs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import linetally.agent.adapter.spi.ConnectionState;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.rules.SendResult;
import linetally.agent.support.Async;
import linetally.agent.support.Failures;
import linetally.agent.support.Words;

/**
 * Makes a target's connection of a client that blocks: with a thread of its own, a deadline for
 * each send, and a test while it is idle. After any failure it is of no more use.
 *
 * @param <M> an event as the client takes it
 */
public final class BlockingConnection<M> implements ConnectionState.Up, Reconnector.Connection {
  private static final int MAX_WINDOW = 512;
  private static final long IDLE = 10_000;

  /** Makes an event ready for the client. */
  public interface Render<M> {
    M of(Fields event) throws BadEvent;
  }

  /** What an adapter implements. */
  public interface Client<M> {
    /** Writes the messages in order, each at most once, and ends each. */
    void write(List<Write<M>> writes) throws IOException;

    /** Fails if the server is gone. It writes nothing. */
    void test() throws IOException;

    /** Closes the socket at once. Another thread calls it. */
    void abort();
  }

  /** One message on its way. */
  public static final class Write<M> {
    private final M message;
    private final CompletableFuture<SendResult> result = new CompletableFuture<>();
    private boolean begun;
    private boolean stopped;

    private Write(M message) {
      this.message = message;
    }

    public M message() {
      return message;
    }

    /** Call this before any byte of it leaves. */
    public synchronized void begin() throws IOException {
      if (stopped) {
        throw new IOException("the send was given up");
      }
      begun = true;
    }

    public void end(SendResult known) {
      result.complete(known);
    }

    private synchronized void stop(String cause) {
      stopped = true;
      result.complete(begun ? SendResult.unknown(cause) : SendResult.notSent(cause));
    }
  }

  private final Client<M> client;
  private final Render<M> render;
  private final long timeout;
  private final ExecutorService thread;
  private final Set<Write<M>> open = ConcurrentHashMap.newKeySet();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private volatile CompletableFuture<Boolean> nextTest = new CompletableFuture<>();
  private volatile boolean used;
  private volatile int window = 1;

  public BlockingConnection(String route, Client<M> client, Render<M> render, long timeout) {
    this.client = client;
    this.render = render;
    this.timeout = timeout;
    this.thread = Executors.newSingleThreadExecutor(work -> Async.daemon("target-" + route, work));
    testLater();
  }

  /** How many messages the server has lately taken in a small part of the timeout. */
  public int window() {
    return window;
  }

  @Override
  public List<CompletableFuture<SendResult>> send(List<Event> events) {
    List<CompletableFuture<SendResult>> results = new ArrayList<>();
    List<Write<M>> writes = new ArrayList<>();
    for (Event event : events) {
      try {
        Write<M> write = new Write<>(render.of(event.fields()));
        writes.add(write);
        results.add(write.result);
      } catch (BadEvent e) {
        results.add(CompletableFuture.completedFuture(SendResult.eventRejected(e.getMessage())));
      }
    }
    if (!writes.isEmpty()) {
      used = true;
      open.addAll(writes);
      start(() -> write(writes));
    }
    return results;
  }

  private void write(List<Write<M>> writes) throws IOException {
    long began = System.nanoTime();
    client.write(writes);
    writes.forEach(open::remove);
    long fitting =
        writes.size() * MILLISECONDS.toNanos(timeout / 8) / Math.max(1, System.nanoTime() - began);
    window = (int) Longs.constrainToRange(fitting, 1, Math.min(MAX_WINDOW, 4L * window));
  }

  private interface Work {
    void run() throws IOException;
  }

  private void start(Work work) {
    CompletableFuture<Boolean> deadline =
        Async.later(timeout, () -> fail("no answer within " + Words.duration(timeout)));
    try {
      thread.execute(
          () -> {
            try {
              work.run();
            } catch (IOException | RuntimeException | LinkageError e) {
              fail(Failures.describe(e));
            } finally {
              deadline.cancel(false);
            }
          });
    } catch (RejectedExecutionException e) {
      deadline.cancel(false);
      fail("the connection was lost");
    }
  }

  private void testLater() {
    nextTest =
        Async.later(
            Math.min(IDLE, timeout),
            () -> {
              if (!ended.isDone()) {
                if (!used && open.isEmpty()) {
                  start(client::test);
                }
                used = false;
                testLater();
              }
            });
  }

  /** The results come last, when no more bytes can leave. */
  private synchronized void fail(String cause) {
    thread.shutdown();
    nextTest.cancel(false);
    if (ended.complete(true)) {
      client.abort();
    }
    // One by one, because a send may be adding more.
    for (Write<M> write : List.copyOf(open)) {
      write.stop(cause);
      open.remove(write);
    }
  }

  @Override
  public CompletableFuture<?> ended() {
    return ended;
  }

  @Override
  public void release() {
    fail("the connection was closed");
  }
}
