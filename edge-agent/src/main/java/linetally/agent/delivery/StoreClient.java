package linetally.agent.delivery;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import linetally.agent.event.ActionId;
import linetally.agent.rules.RouteTime;
import org.jspecify.annotations.Nullable;

/**
 * A route's one conversation with its store: one question at a time, and back-off after a failure.
 */
final class StoreClient {
  private static final long LONGEST_BACK_OFF = 30_000;

  /** What to do with an answer: the entries of each id asked for, or why it proves nothing. */
  interface Listener {
    void answered(Map<ActionId, List<StoreEntry>> entries, RouteTime now);

    void failed(String cause, RouteTime now);
  }

  private record Question(
      List<ActionId> ids, CompletableFuture<List<StoreEntry>> answer, Listener listener) {}

  private final @Nullable Store store;
  private final long syncDelay;
  private final RouteMetrics metrics;
  private final Runnable wake;
  private @Nullable Question question;
  private boolean answered;
  private int failures;
  private String cause = "";
  private long askAt;

  StoreClient(Route route, RouteMetrics metrics, Runnable wake) {
    this.metrics = metrics;
    this.store = route.store();
    this.syncDelay = route.policy().syncDelay();
    this.wake = wake;
  }

  boolean free(RouteTime now) {
    return store != null && question == null && now.millis() >= askAt;
  }

  int batchSize() {
    return requireNonNull(store).batchSize();
  }

  /**
   * Asks. Working out the earliest time parses each event, so it is done only for a store that
   * needs it.
   */
  void ask(List<ActionId> ids, Supplier<Instant> since, Listener listener) {
    CompletableFuture<List<StoreEntry>> answer =
        requireNonNull(store).lookUp(ids, store.searchesByTime() ? since.get() : Instant.MIN);
    question = new Question(ids, answer, listener);
    var unused = answer.whenComplete((entries, failure) -> wake.run());
  }

  /** Notices an answer. The clock is read afterwards. */
  void poll() {
    answered = question != null && question.answer().isDone();
  }

  /** Hands over the answer that {@link #poll} noticed, and returns whether there was one. */
  boolean collect(RouteTime now) {
    Question asked = question;
    if (asked == null || !answered) {
      return false;
    }
    question = null;
    answered = false;
    Map<ActionId, List<StoreEntry>> entries;
    try {
      entries = EntryMatcher.group(asked.ids(), asked.answer().join());
    } catch (CompletionException | StoreFault e) {
      cause = Failures.describe(e);
      failures++;
      askAt =
          now.millis()
              + Math.min(
                  Math.min(LONGEST_BACK_OFF, Math.max(1_000, syncDelay)),
                  50L << Math.min(failures, 20));
      asked.listener().failed(cause, now);
      return true;
    }
    metrics.answered(now);
    failures = 0;
    asked.listener().answered(entries, now);
    return true;
  }

  boolean answers() {
    return failures == 0;
  }

  /** Why the store fails, once it is more than a single failure. */
  Optional<String> outage() {
    return failures >= 2 ? Optional.of(cause) : Optional.empty();
  }

  /** Asks again at once, and gives the store one more chance before it counts as down. */
  void tryAgain() {
    askAt = 0;
    failures = Math.min(failures, 1);
  }
}
