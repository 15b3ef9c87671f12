package linetally.agent.adapter.mqtt;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import linetally.agent.support.Clocks;
import org.jspecify.annotations.Nullable;

/**
 * Finds out when the broker has nothing more queued for a connection. A broker with a backlog keeps
 * its window full. So if fewer messages than that come before the answer to a request, it had no
 * backlog, however slow the link is. The answer also shows that the connection was alive.
 */
final class QueueProbe {
  /**
   * Paho may hand over an answer before the messages in front of it, and a broker may send them
   * just after.
   */
  private static final long GRACE = 50;

  private final Subscription subscription;
  private final Clocks clocks;

  /** The most messages that were unacknowledged at once. The window is at least that. */
  private int window = 1;

  private @Nullable CompletableFuture<?> answer;
  private @Nullable Long answeredAt;
  private @Nullable Long askedAt;
  private long askedAtWall;
  private int arrived;

  QueueProbe(Subscription subscription, Clocks clocks) {
    this.subscription = subscription;
    this.clocks = clocks;
  }

  boolean isWaiting() {
    return answer != null;
  }

  /** Asks, unless it has within the pause. All that was taken must have been acknowledged. */
  void askAfter(long pause) {
    if (answer == null && (askedAt == null || clocks.monotonic() - askedAt >= pause)) {
      askedAt = clocks.monotonic();
      askedAtWall = clocks.wall();
      answeredAt = null;
      arrived = 0;
      answer = subscription.roundTrip();
    }
  }

  /**
   * Takes the next messages, and tells of a time at which the queue was empty, if it has just
   * learned of one.
   */
  List<ReceivedMessage> take(LongConsumer onEmpty) {
    long now = clocks.monotonic();
    if (answer != null && answer.isDone() && answeredAt == null) {
      answeredAt = now;
    }
    List<ReceivedMessage> messages = subscription.take();
    int count = (int) messages.stream().filter(message -> message.id() != 0).count();
    window = Math.max(window, count);
    arrived += count;
    if (answer != null && answeredAt != null && now - answeredAt >= GRACE) {
      if (!answer.isCompletedExceptionally() && arrived < window) {
        onEmpty.accept(askedAtWall);
      }
      answer = null;
    }
    return messages;
  }
}
