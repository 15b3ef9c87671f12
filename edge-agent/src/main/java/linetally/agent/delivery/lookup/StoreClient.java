package linetally.agent.delivery.lookup;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import linetally.agent.adapter.spi.Route;
import linetally.agent.adapter.spi.Store;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.delivery.state.RouteMetrics;
import linetally.agent.event.ActionId;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.StoreEntry;
import linetally.agent.support.Async;
import linetally.agent.support.Backoff;
import linetally.agent.support.Failures;
import org.jspecify.annotations.Nullable;

/** Asks a route's store: one query at a time, and back-off after a failure. */
public final class StoreClient {
  /** An idle route asks for this id, which no event has. */
  private static final ActionId UNUSED = ActionId.derive("check", "check", "idle");

  private static final long IDLE = 60_000;

  /** What the store has shown. With a failure it has shown nothing, and proves nothing. */
  public record Answer(
      Map<ActionId, List<StoreEntry>> entries, @Nullable String failure, RouteTime at) {
    public List<StoreEntry> of(ActionId id) {
      return entries.getOrDefault(id, List.of());
    }
  }

  private record Question(
      List<ActionId> ids, CompletableFuture<List<StoreEntry>> answer, Consumer<Answer> then) {}

  private final @Nullable Store store;
  private final Backoff pauses;
  private final RouteMetrics metrics;
  private final Runnable wake;
  private @Nullable Question question;
  private boolean answered;
  private int failures;
  private String cause = "";
  private long askAt;
  private long testAt = RouteTime.NEVER;

  public StoreClient(Route route, RouteMetrics metrics, Runnable wake) {
    this.metrics = metrics;
    this.store = route.store();
    this.pauses =
        new Backoff(50, Longs.constrainToRange(route.policy().syncDelay(), 1_000, 30_000));
    this.wake = wake;
  }

  public boolean free(RouteTime now) {
    return store != null && question == null && now.millis() >= askAt;
  }

  /** Only for a route that has one. */
  public Store store() {
    return requireNonNull(store);
  }

  /** Tests the store after a minute with no lookup, so that a fault shows before the next part. */
  void testIfIdle(RouteTime now) {
    testAt = Math.min(testAt, now.millis() + IDLE);
    if (now.millis() >= testAt) {
      ask(List.of(UNUSED), () -> Instant.ofEpochMilli(now.wall()), answer -> {});
    }
  }

  public void testNow() {
    testAt = 0;
  }

  /**
   * Asks for the entries of each id.
   *
   * @param since parses each event, so it is called only for a store that searches by time
   */
  public void ask(List<ActionId> ids, Supplier<Instant> since, Consumer<Answer> then) {
    CompletableFuture<List<StoreEntry>> answer =
        store().lookUp(ids, store().traits().searchesByTime() ? since.get() : Instant.MIN);
    question = new Question(ids, answer, then);
    Async.whenDone(answer, wake);
  }

  /** Notices an answer. The clock is read afterwards. */
  public void poll() {
    answered = question != null && question.answer().isDone();
  }

  /** Hands over the answer that {@link #poll} noticed, and returns whether there was one. */
  public boolean collect(RouteTime now) {
    Question asked = question;
    if (asked == null || !answered) {
      return false;
    }
    question = null;
    answered = false;
    testAt = now.millis() + IDLE;
    Map<ActionId, List<StoreEntry>> entries;
    try {
      entries = Store.group(asked.ids(), asked.answer().join());
    } catch (CompletionException | StoreFault e) {
      cause = Failures.describe(e);
      failures++;
      askAt = now.millis() + pauses.after(failures);
      // An idle route, too, must soon know whether this is an outage, and when that is over.
      testAt = askAt + (failures < 2 ? 0 : IDLE / 12);
      asked.then().accept(new Answer(Map.of(), cause, now));
      return true;
    }
    metrics.lastAnswer.set(now.wall());
    failures = 0;
    asked.then().accept(new Answer(entries, null, now));
    return true;
  }

  /** Whether its last lookup of this run has worked, or there is no store. */
  public boolean isKnownToAnswer() {
    return store == null || (answers() && metrics.lastAnswer.get() != 0);
  }

  public boolean answers() {
    return failures == 0;
  }

  /** Why the store fails, once it is more than a single failure. */
  public Optional<String> outage() {
    return failures >= 2 ? Optional.of(cause) : Optional.empty();
  }

  /** Asks again at once, and gives the store one more chance before it counts as down. */
  public void tryAgain() {
    askAt = 0;
    failures = Math.min(failures, 1);
  }
}
