package linetally.agent.delivery.send;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import linetally.agent.delivery.state.ActiveDelivery;
import linetally.agent.rules.Policy;
import linetally.agent.rules.RouteTime;
import linetally.agent.support.Backoff;

/**
 * Chooses the single events that a silent route sends, to find out whether the path works again.
 * Each source and type has its own pause, and the one with the shortest goes next. So a station
 * that the consumer drops does not lengthen the wait of another.
 */
final class TestSends {
  /** Further sources and types share one pause. */
  private static final int MAX_KINDS = 32;

  private static final Comparator<ActiveDelivery> BY_LAST_SEND =
      Comparator.<ActiveDelivery>comparingLong(
              one -> requireNonNull(one.history().lastAttempt()).start().send())
          .thenComparingLong(ActiveDelivery::position);

  /**
   * How a source and type has fared in this silence.
   *
   * @param pause between any test send and its next one
   * @param last when its last one ended
   */
  private record Tries(long pause, long last, boolean oldestNext) {
    static final Tries NONE = new Tries(0, 0, true);
  }

  private final Backoff pauses;
  private final Map<Object, Tries> tries = new HashMap<>();
  private final boolean inOrder;
  private long lastSent;

  TestSends(Policy policy) {
    // Where repeats are dropped, a test send costs nothing. So they all go, and keep their order.
    this.inOrder = policy.deduplicatesForever();
    this.pauses = new Backoff(policy.syncDelay(), inOrder ? 0 : Duration.ofMinutes(10).toMillis());
  }

  Optional<ActiveDelivery> next(List<ActiveDelivery> waiting, RouteTime now) {
    return waiting.stream()
        .min(
            Comparator.comparing(
                this::triesOf,
                Comparator.comparingLong(Tries::pause).thenComparingLong(Tries::last)))
        .filter(first -> now.millis() >= lastSent + triesOf(first).pause())
        .map(
            first -> among(waiting.stream().filter(one -> kind(one).equals(kind(first))).toList()));
  }

  /** The oldest and the newest take turns. No correction passes another event. */
  private ActiveDelivery among(List<ActiveDelivery> own) {
    List<ActiveDelivery> unsent = own.stream().filter(one -> !one.repeat()).toList();
    boolean oldest = inOrder || triesOf(own.get(0)).oldestNext();
    // A retry would lapse, so it takes the turn of the oldest.
    Optional<ActiveDelivery> retry =
        own.stream().filter(one -> one.history().retry() != null).findFirst();
    if (retry.isPresent() && (oldest || unsent.isEmpty())) {
      return retry.get();
    }
    if (unsent.isEmpty()) {
      return Collections.min(own, BY_LAST_SEND);
    }
    ActiveDelivery newest = unsent.get(unsent.size() - 1);
    return oldest || newest.event().outline().corrects() ? unsent.get(0) : newest;
  }

  private Object kind(ActiveDelivery delivery) {
    Object kind = delivery.event().outline().kind();
    return tries.size() < MAX_KINDS || tries.containsKey(kind) ? kind : "others";
  }

  private Tries triesOf(ActiveDelivery delivery) {
    return tries.getOrDefault(kind(delivery), Tries.NONE);
  }

  /** A test send has ended, and may have had an effect. */
  void sent(ActiveDelivery delivery, RouteTime now) {
    Tries before = triesOf(delivery);
    lastSent = now.millis();
    tries.put(kind(delivery), new Tries(pauses.next(before.pause), lastSent, !before.oldestNext));
  }

  /** Something has changed that may have mended the path. */
  void startPausesAgain() {
    tries.replaceAll((kind, old) -> new Tries(pauses.first(), old.last, old.oldestNext));
  }

  /** The silence is over, or a person wants a test send at once. */
  void reset() {
    tries.clear();
  }
}
