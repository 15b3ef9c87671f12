package linetally.agent.adapter.opcua.client;

import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import linetally.agent.source.plc.TagChanges;
import linetally.agent.support.Clocks;
import linetally.agent.support.Words;
import org.eclipse.milo.opcua.sdk.client.subscriptions.OpcUaMonitoredItem;
import org.eclipse.milo.opcua.stack.core.AttributeId;
import org.eclipse.milo.opcua.stack.core.NodeIds;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.jspecify.annotations.Nullable;

/**
 * A subscription to one tag, with a queue at the server and one here. It lasts as long as its
 * session, also across a short cut.
 */
public final class TagSubscription implements TagChanges, AutoCloseable {
  private static final int QUEUE = 1_000;

  /** A subscription that says nothing for this long, beyond its keep-alive, is dead. */
  private static final long SILENCE = 5_000;

  /** How long the notifications that were missed in a cut take to come. */
  private static final long CATCHING_UP = 500;

  private record Heard(DataValue value, long at, boolean afterOverflow) {}

  private Tags tags;
  private final Tags.Tag tag;
  private final SharedSubscription subscription;
  private final OpcUaMonitoredItem item;
  private final Runnable wake;
  private final long sampling;
  private final long lag;
  private final long keepAlive;

  /** A server with no queue does not say when it drops a value. */
  private final boolean hasQueue;

  private final List<Heard> queue = new ArrayList<>();

  private long aliveAt = Clocks.SYSTEM.monotonic();
  private String failure = "";

  /** What comes before this time may be only the start of what a cut has kept back. */
  private long wholeFrom = Long.MIN_VALUE;

  private long wholeAt;

  // Only a poll uses these.
  private Loss loss = Loss.NOT_WATCHED;
  private StatusCode status = StatusCode.GOOD;

  /**
   * Subscribes.
   *
   * @param sampling how often the server is to look at the tag, in milliseconds
   * @param wake told, on any thread, when something has come
   */
  public TagSubscription(Tags tags, Tags.Tag tag, long sampling, Runnable wake) throws IOException {
    this.tags = tags;
    this.tag = tag;
    this.wake = wake;
    subscription = tags.connection().subscription();
    item = OpcUaMonitoredItem.newDataItem(tag.id());
    item.setSamplingInterval((double) sampling);
    item.setQueueSize(uint(QUEUE));
    try {
      subscription.add(item, this);
    } catch (CompletionException e) {
      close();
      throw new IOException(
          "the server refuses a subscription to %s (%s). Check its limits, and the tag's rights."
              .formatted(tag.name(), Statuses.cause(e)),
          e);
    }
    lag = (long) (subscription.publishing() + item.getRevisedSamplingInterval().orElse(0.0));
    keepAlive = subscription.keepAlive();
    hasQueue = item.getRevisedQueueSize().orElse(uint(1)).longValue() > 1;
    this.sampling = item.getRevisedSamplingInterval().orElse(0.0).longValue();
  }

  /** What the server has granted that a person should know. */
  public List<String> warnings(long wanted) {
    List<String> warnings = new ArrayList<>();
    if (!hasQueue) {
      warnings.add(
          "The server keeps no queue for "
              + tag.name()
              + ", so it cannot say when it drops a change. Each change is a gap. Raise its queue"
              + " size.");
    }
    if (sampling > Math.max(wanted, 100)) {
      warnings.add(
          "The server looks at %s only every %s. A value that lasts for less can go unnoticed."
              .formatted(tag.name(), Words.duration(sampling)));
    }
    return warnings;
  }

  @Override
  public Taken take() throws IOException {
    List<Heard> heard;
    long until;
    boolean silent;
    boolean resumedInVain;
    String why;
    synchronized (this) {
      heard = List.copyOf(queue);
      queue.clear();
      until = wholeAt == 0 ? 0 : wholeAt - lag;
      silent = failure.isEmpty() && Clocks.SYSTEM.monotonic() - aliveAt > keepAlive + SILENCE;
      resumedInVain = wholeFrom == Long.MAX_VALUE;
      why = silent ? "the server says nothing" : failure;
    }
    if (heard.isEmpty() && !why.isEmpty()) {
      if (silent && !resumedInVain) {
        // A pulled cable shows in no other way. The server keeps the subscription for a resume.
        tags.connection().end(why);
        throw new NoValue(new IOException(why + "."));
      }
      if (silent) {
        subscription.end(why);
      }
      throw new IOException(
          "the subscription to %s has ended (%s). Check the server's state."
              .formatted(tag.name(), why));
    }
    List<Change> changes = new ArrayList<>();
    for (Heard one : heard) {
      DataValue value = tags.connection().types().decoded(one.value());
      JsonNode json = UaValues.json(value.getValue());
      status =
          json.isMissingNode()
              ? new StatusCode(StatusCodes.Bad_DataTypeIdUnknown)
              : value.getStatusCode();
      if (!status.isGood()) {
        loss = loss == Loss.NONE ? Loss.BAD_QUALITY : loss;
        continue;
      }
      boolean dropped = one.afterOverflow() || status.isOverflowSet() || !hasQueue;
      changes.add(
          new Change(
              json, stamp(value), one.at(), loss == Loss.NONE && dropped ? Loss.OVERFLOW : loss));
      loss = Loss.NONE;
    }
    if (changes.isEmpty() && !status.isGood()) {
      throw new NoValue(Tags.noValue(tag, status));
    }
    return new Taken(changes, loss == Loss.NONE ? until : 0);
  }

  /** The tag has no good value just now, and the subscription goes on. */
  public static final class NoValue extends IOException {
    private static final long serialVersionUID = 1;

    NoValue(IOException cause) {
      super(cause.getMessage());
    }
  }

  /** The server's time for a value, in epoch milliseconds, or 0. */
  public static long stamp(DataValue value) {
    return millis(value.getSourceTime(), millis(value.getServerTime(), 0));
  }

  private static long millis(@Nullable DateTime time, long otherwise) {
    return time == null || time.getJavaTime() <= 0 ? otherwise : time.getJavaTime();
  }

  @Override
  public long serverTime() throws IOException {
    return tags.attribute(NodeIds.Server_ServerStatus_CurrentTime, AttributeId.Value)
            instanceof DateTime now
        ? now.getJavaTime() + sampling
        : 0;
  }

  @Override
  public void close() {
    end("it was closed");
    subscription.remove(item);
  }

  /** Whether it lives on in the present connection. It then uses that. */
  public boolean goesOnIn(Tags present) {
    tags = present;
    return present.connection().has(subscription);
  }

  synchronized void cut() {
    wholeFrom = Long.MAX_VALUE;
  }

  synchronized void resumed() {
    aliveAt = Clocks.SYSTEM.monotonic();
  }

  synchronized void end(String why) {
    failure = failure.isEmpty() ? why : failure;
  }

  void hear(List<DataValue> values) {
    keep(values);
    if (!values.isEmpty()) {
      wake.run();
    }
  }

  private synchronized void keep(List<DataValue> values) {
    if (!failure.isEmpty()) {
      return;
    }
    long heardAt = Clocks.SYSTEM.wall();
    aliveAt = Clocks.SYSTEM.monotonic();
    wholeFrom = wholeFrom == Long.MAX_VALUE ? aliveAt + CATCHING_UP : wholeFrom;
    wholeAt = aliveAt >= wholeFrom ? heardAt : wholeAt;
    for (DataValue value : values) {
      if (queue.size() == QUEUE) {
        // The newest value must stay, since it is the tag's present one.
        queue.set(QUEUE - 1, new Heard(value, heardAt, true));
      } else {
        queue.add(new Heard(value, heardAt, false));
      }
    }
  }
}
