package linetally.agent.adapter.opcua.client;

import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import linetally.agent.support.Async;
import org.eclipse.milo.opcua.sdk.client.OpcUaClient;
import org.eclipse.milo.opcua.sdk.client.subscriptions.OpcUaMonitoredItem;
import org.eclipse.milo.opcua.sdk.client.subscriptions.OpcUaSubscription;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;

/** The one subscription of a session, with an item for each tag. A server need allow only two. */
final class SharedSubscription {
  private static final double PUBLISH_EVERY = 50;
  private static final double KEEP_ALIVE = 1_000;

  private final OpcUaSubscription subscription;
  private final Map<OpcUaMonitoredItem, TagSubscription> members = new ConcurrentHashMap<>();
  private boolean created;
  private volatile boolean ended;

  SharedSubscription(OpcUaClient client) {
    subscription = new OpcUaSubscription(client, PUBLISH_EVERY);
    subscription.setTargetKeepAliveInterval(KEEP_ALIVE);
    subscription.setSubscriptionListener(new Listener());
  }

  boolean hasEnded() {
    return ended;
  }

  /**
   * Has the server watch one more tag.
   *
   * @throws CompletionException if it does not
   */
  synchronized void add(OpcUaMonitoredItem item, TagSubscription member) {
    members.put(item, member);
    try {
      if (!created && !ended) {
        UaConnection.bounded(subscription.createAsync().toCompletableFuture());
        created = true;
        outlastACut();
      }
      subscription.addMonitoredItem(item);
      UaConnection.bounded(
          CompletableFuture.supplyAsync(subscription::createMonitoredItems, Async.SHARED));
    } catch (CompletionException e) {
      end(Statuses.cause(e));
      throw e;
    }
    StatusCode result = item.getCreateResult().orElse(StatusCode.BAD);
    if (!result.isGood() || ended) {
      throw new CompletionException(
          ended ? "the subscription has ended" : Statuses.name(result), null);
    }
  }

  /** Milo asks the server to keep it for only five seconds without a request. */
  private void outlastACut() {
    subscription.setLifetimeAndKeepAliveCalculated(false);
    subscription.setLifetimeCount(
        uint(
            (long)
                Math.ceil(
                    2
                        * Math.max(ClientSession.TIMEOUT, 2 * keepAlive())
                        / Math.max(1, publishing()))));
    UaConnection.bounded(
        subscription.modifyAsync().toCompletableFuture().handle((done, refused) -> true));
  }

  /** The session has lost its channel. */
  void cut() {
    members.values().forEach(TagSubscription::cut);
  }

  /** It has a new one. */
  void resumed() {
    members.values().forEach(TagSubscription::resumed);
  }

  synchronized void remove(OpcUaMonitoredItem item) {
    if (members.remove(item) == null) {
      return;
    }
    if (members.isEmpty()) {
      end("it was closed");
    } else if (!ended) {
      subscription.removeMonitoredItem(item);
      Async.SHARED.execute(subscription::deleteMonitoredItems);
    }
  }

  /** Ends it for all its tags. */
  void end(String why) {
    members.values().forEach(member -> member.end(why));
    if (!ended) {
      ended = true;
      Async.whenDone(subscription.deleteAsync().toCompletableFuture(), subscription::reset);
    }
  }

  double publishing() {
    return subscription.getRevisedPublishingInterval().orElse(PUBLISH_EVERY);
  }

  /** For how many milliseconds the server may say nothing. */
  long keepAlive() {
    return (long)
        (publishing() * subscription.getRevisedMaxKeepAliveCount().orElse(uint(1)).longValue());
  }

  /** Milo's own listener does nothing when data is lost. */
  private final class Listener implements OpcUaSubscription.SubscriptionListener {
    @Override
    public void onDataReceived(
        OpcUaSubscription own, List<OpcUaMonitoredItem> items, List<DataValue> values) {
      Map<OpcUaMonitoredItem, List<DataValue>> byItem = new HashMap<>();
      for (int i = 0; i < items.size(); i++) {
        byItem.computeIfAbsent(items.get(i), item -> new ArrayList<>()).add(values.get(i));
      }
      members.forEach((item, member) -> member.hear(byItem.getOrDefault(item, List.of())));
    }

    @Override
    public void onKeepAliveReceived(OpcUaSubscription own) {
      onDataReceived(own, List.of(), List.of());
    }

    @Override
    public void onNotificationDataLost(OpcUaSubscription own) {
      end("a notification was lost");
    }

    @Override
    public void onStatusChanged(OpcUaSubscription own, StatusCode changed) {
      end(Statuses.name(changed));
    }

    @Override
    public void onTransferFailed(OpcUaSubscription own, StatusCode changed) {
      end(Statuses.name(changed));
    }
  }
}
