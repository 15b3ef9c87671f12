package linetally.agent.adapter.opcua.client;

import com.google.common.collect.MapMaker;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import java.nio.channels.ClosedChannelException;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.eclipse.milo.opcua.stack.core.types.UaRequestMessageType;
import org.eclipse.milo.opcua.stack.transport.client.uasc.UascRequest;
import org.jspecify.annotations.Nullable;

/**
 * The last thing that a request passes before Milo encodes it. Milo parks a request during a
 * reconnect and sends it afterwards, whatever its caller does; and no status code says whether a
 * request left. So a gate admits one channel only, lets no other gate's request through, and
 * remembers which of its own went through.
 */
// Netty reports a failed write or close to the request's own promise.
@SuppressWarnings("FutureReturnValueIgnored")
final class RequestGate extends ChannelOutboundHandlerAdapter {
  private final IdentityHashMap<Object, Boolean> watched = new IdentityHashMap<>();
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  private final Map<Object, RequestGate> owners;
  private @Nullable Channel channel;
  private boolean shut;

  RequestGate() {
    this(new MapMaker().weakKeys().makeMap());
  }

  private RequestGate(Map<Object, RequestGate> owners) {
    this.owners = owners;
  }

  /** The gate for the client's next channel. */
  RequestGate next() {
    return new RequestGate(owners);
  }

  synchronized void install(ChannelPipeline pipeline) {
    if (shut || channel != null) {
      pipeline.channel().close();
      return;
    }
    channel = pipeline.channel();
    pipeline.addLast(this);
    channel
        .closeFuture()
        .addListener(
            done -> {
              synchronized (this) {
                shut = true;
              }
              closed.complete(true);
            });
  }

  synchronized void watch(UaRequestMessageType request) {
    watched.put(request, false);
    owners.put(request, this);
  }

  /**
   * Stops watching the request, and says whether it went through. "No" is final once the gate is
   * closed.
   */
  synchronized boolean passed(UaRequestMessageType request) {
    return Boolean.TRUE.equals(watched.remove(request));
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    synchronized (this) {
      if (message instanceof UascRequest request) {
        if (shut || !equals(owners.getOrDefault(request.getRequestMessage(), this))) {
          promise.setFailure(new ClosedChannelException());
          return;
        }
        watched.replace(request.getRequestMessage(), true);
      }
    }
    context.write(message, promise);
  }

  /** Lets nothing more through, and closes the socket. */
  void shut() {
    Channel open;
    synchronized (this) {
      shut = true;
      open = channel;
    }
    if (open == null) {
      closed.complete(true);
    } else {
      // Past Milo's handlers, which would first wait to say goodbye.
      open.eventLoop().execute(() -> open.unsafe().close(open.voidPromise()));
    }
  }

  /** Completes once no more bytes can leave. */
  CompletableFuture<Boolean> closed() {
    return closed;
  }
}
