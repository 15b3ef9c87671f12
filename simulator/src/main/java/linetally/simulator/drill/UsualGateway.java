package linetally.simulator.drill;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Collectors;
import linetally.simulator.plant.Background;
import linetally.simulator.rig.Http;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One row of a gateway as they are usually built, and built fairly: it stores before it answers,
 * drops a producer's repeats, and connects before it takes events from its queue.
 */
final class UsualGateway {
  private static final int BATCH = 32;

  private final RetryStrategy strategy;
  private final String url;
  private final Http store;
  private final Outbox outbox;
  private @Nullable Channel channel;

  UsualGateway(RetryStrategy strategy, String url, Http store, Outbox outbox) {
    this.strategy = strategy;
    this.url = url;
    this.store = store;
    this.outbox = outbox;
  }

  void run() {
    try {
      // What was at the head of the queue at a kill may have been sent.
      for (boolean afterStart = true; ; afterStart = false) {
        List<JsonNode> batch = outbox.next(BATCH);
        if (batch.isEmpty()) {
          Background.pause(10);
        } else {
          deliver(batch, afterStart);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void deliver(List<JsonNode> batch, boolean afterStart) throws IOException {
    if (strategy == RetryStrategy.NEVER_RETRY) {
      connect();
      outbox.markDone(batch.size());
      send(batch);
      return;
    }
    List<JsonNode> open = afterStart ? batch : send(batch);
    while (!open.isEmpty()) {
      open = strategy == RetryStrategy.RETRY_AFTER_WAIT ? unseenAfterWait(open) : open;
      open = open.isEmpty() ? open : send(open);
    }
    outbox.markDone(batch.size());
  }

  private List<JsonNode> unseenAfterWait(List<JsonNode> events) {
    while (true) {
      Background.pause(DrillRow.SYNC_DELAY);
      try {
        List<String> seen =
            store
                .get(
                    "/entries?action_id="
                        + events.stream()
                            .map(event -> event.path("id").asText())
                            .collect(Collectors.joining(",")))
                .findValuesAsText("action_id");
        return events.stream().filter(event -> !seen.contains(event.path("id").asText())).toList();
      } catch (IOException e) {
        LoggerFactory.getLogger(UsualGateway.class).debug("The store is down", e);
      }
    }
  }

  private List<JsonNode> send(List<JsonNode> events) {
    Channel open = connect();
    List<JsonNode> failed = open.send(events);
    if (!failed.isEmpty()) {
      open.close();
      channel = null;
    }
    return failed;
  }

  private Channel connect() {
    while (channel == null) {
      try {
        channel = Channel.open(url);
      } catch (IOException e) {
        Background.pause(200);
      }
    }
    return channel;
  }
}
