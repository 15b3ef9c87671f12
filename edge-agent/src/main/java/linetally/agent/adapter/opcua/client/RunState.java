package linetally.agent.adapter.opcua.client;

import com.google.common.collect.Range;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import linetally.agent.support.Async;
import linetally.agent.support.Clocks;
import org.eclipse.milo.opcua.stack.core.AttributeId;
import org.eclipse.milo.opcua.stack.core.NodeIds;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Whether a PLC's program runs. Many servers go on answering while their PLC is in STOP. */
final class RunState {
  /** An S7-1500 has this node by itself. */
  private static final ExpandedNodeId S7_MODE =
      Nodes.parse("nsu=http://www.siemens.com/simatic-s7-opcua;s=OperatingMode");

  /** Its values for STOP with each cause, for start-up and for hold. */
  private static final Range<Integer> S7_NOT_RUNNING = Range.closed(1, 7);

  private static final long EVERY = 1_000;
  private static final long LIFE_SIGN_LASTS = 10_000;

  private final @Nullable ExpandedNodeId lifeSign;
  private final AtomicBoolean reading = new AtomicBoolean();
  private volatile boolean stopped;
  private volatile long readAt = Clocks.SYSTEM.monotonic() - EVERY;
  private @Nullable Object lastSign;
  private long signAt;

  RunState(@Nullable ExpandedNodeId lifeSign) {
    this.lifeSign = lifeSign;
  }

  boolean stopped() {
    return stopped;
  }

  /** Reads it again if that is due. It does not wait for the answer. */
  void update(UaConnection connection) {
    if (Clocks.SYSTEM.monotonic() - readAt >= EVERY && reading.compareAndSet(false, true)) {
      Async.SHARED.execute(() -> read(new Tags(connection, Tags.TIMEOUT)));
    }
  }

  private void read(Tags tags) {
    try {
      // The state of the server itself is 0 while it runs: OPC UA Part 5, ServerState.
      boolean serverStopped =
          tags.attribute(NodeIds.Server_ServerStatus_State, AttributeId.Value)
                  instanceof Integer state
              && state != 0;
      boolean cpuStopped =
          value(tags, S7_MODE) instanceof Integer mode && S7_NOT_RUNNING.contains(mode);
      stopped =
          serverStopped || cpuStopped || (lifeSign != null && standsStill(value(tags, lifeSign)));
    } catch (IOException e) {
      LoggerFactory.getLogger(RunState.class).debug("The PLC's state stays as it was last read", e);
    } finally {
      readAt = Clocks.SYSTEM.monotonic();
      reading.set(false);
    }
  }

  private static @Nullable Object value(Tags tags, ExpandedNodeId node) throws IOException {
    Optional<NodeId> id = tags.connection().resolve(node);
    return id.isEmpty() ? null : tags.attribute(id.get(), AttributeId.Value);
  }

  private boolean standsStill(@Nullable Object sign) {
    if (signAt == 0 || !Objects.deepEquals(sign, lastSign)) {
      signAt = Clocks.SYSTEM.monotonic();
      lastSign = sign;
    }
    return Clocks.SYSTEM.monotonic() - signAt > LIFE_SIGN_LASTS;
  }
}
