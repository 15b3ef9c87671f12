package linetally.agent.adapter.opcua.sources;

import java.io.IOException;
import linetally.agent.adapter.opcua.client.TagSubscription;
import linetally.agent.adapter.opcua.client.Tags;
import linetally.agent.adapter.opcua.client.UaConnection;
import linetally.agent.source.plc.TagChanges;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Has the server watch a counter too, so that a short cut cannot hide a reset. Without that, as
 * with a server that refuses, such a cut is only an unwatched time.
 */
final class CounterHistory {
  /** How long the values from a cut may take to come. */
  private static final long PATIENCE = 5_000;

  /** What the counter has done in a cut that has just ended. */
  enum Since {
    UNKNOWN,
    STILL_COMING,
    NEVER_FELL
  }

  private @Nullable UaConnection connection;
  private @Nullable TagSubscription subscription;
  private long last = Long.MAX_VALUE;
  private boolean fell;

  /** When the cut ended, by the wall clock, or 0. */
  private long resumedAt;

  /** For a reading that was asked for at a time. */
  Since since(Tags tags, Tags.Tag tag, long sampling, long askedAt) {
    try {
      if (!tags.connection().equals(connection)) {
        connection = tags.connection();
        if (subscription == null || !subscription.goesOnIn(tags)) {
          close();
          subscription = new TagSubscription(tags, tag, sampling, () -> {});
          return Since.UNKNOWN;
        }
        resumedAt = askedAt;
      }
      return subscription == null ? Since.UNKNOWN : follow(subscription.take(), askedAt);
    } catch (TagSubscription.NoValue e) {
      resumedAt = 0;
      return Since.UNKNOWN;
    } catch (IOException e) {
      LoggerFactory.getLogger(CounterHistory.class).debug("Only polls watch the counter", e);
      close();
      return Since.UNKNOWN;
    }
  }

  private Since follow(TagChanges.Taken taken, long askedAt) {
    for (TagChanges.Change change : taken.changes()) {
      fell |= change.loss() != TagChanges.Loss.NONE || change.value().asLong() < last;
      last = change.value().asLong();
    }
    boolean whole = resumedAt != 0 && taken.heardUntil() >= resumedAt;
    if (resumedAt != 0 && !whole && !fell && Math.abs(askedAt - resumedAt) < PATIENCE) {
      return Since.STILL_COMING;
    }
    Since since = whole && !fell ? Since.NEVER_FELL : Since.UNKNOWN;
    resumedAt = 0;
    fell = false;
    return since;
  }

  void close() {
    resumedAt = 0;
    if (subscription != null) {
      subscription.close();
      subscription = null;
    }
  }
}
